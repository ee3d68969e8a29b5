"""Asks through Message Batches. A batch's id is in calls.jsonl, so a later process can wait for it instead."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from itertools import count
from typing import Any, TypeVar

import orjson

from rammendo.ask.calling import ServiceStopped
from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.retries import LONGEST_WAIT, retry_wait
from rammendo.ask.service import OUT_OF_MONEY, Failure, Service, answer_of, well_formed
from rammendo.model.records import Call
from rammendo.model.values import CallStatus

T = TypeVar("T")

# The service takes 100,000 requests or 256 MB.
MOST_REQUESTS = 100_000
MOST_BYTES = 200_000_000
FIRST_LOOK = 0.25
STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}

Sent = dict[str, tuple[Ledger, Question, Call]]


class Batcher:
    def __init__(self, service: Service, advance: Callable[[], None], say: Callable[[str], None]) -> None:
        self._service, self._advance, self._say = service, advance, say
        self._tries: dict[tuple[Ledger, str], int] = defaultdict(int)
        self._waiting: deque[tuple[Ledger, Question]] = deque()
        self._fatal: Failure | None = None

    async def ask_all(self, questions: Sequence[tuple[Ledger, Question]]) -> None:
        """The cap admits only as many worst cases as fit, so a large run goes in waves. Raises ServiceStopped."""
        batches = self._adopt(questions)
        try:
            while not self._fatal and (batches or (batches := await self._send_wave()) or self._can_go_on()):
                for batch_id, sent in batches.items():
                    await self._collect(batch_id, sent)
                batches = {}
        except Failure as failure:
            self._fatal = failure
        if self._fatal:
            raise ServiceStopped(str(self._fatal))

    def _can_go_on(self) -> bool:
        return bool(self._waiting) and self._waiting[0][0].budget.refused is None

    def _adopt(self, questions: Sequence[tuple[Ledger, Question]]) -> dict[str, Sent]:
        open_calls = {
            (ledger, call.subject): call
            for ledger in {ledger for ledger, _ in questions}
            for call in ledger.run.read(Call)
            if call.status is CallStatus.IN_FLIGHT and call.batch_id
        }
        batches: dict[str, Sent] = defaultdict(dict)
        for ledger, question in questions:
            if call := open_calls.get((ledger, question.subject)):
                ledger.budget.adopt(call.cost)
                batches[call.batch_id or ""][question.subject] = (ledger, question, call)
            else:
                self._waiting.append((ledger, question))
        return batches

    async def _send_wave(self) -> dict[str, Sent]:
        chosen: dict[Ledger, list[tuple[Question, float, dict[str, Any]]]] = defaultdict(list)
        size = 0
        for _ in range(min(MOST_REQUESTS, len(self._waiting))):
            ledger, question = self._waiting[0]
            payload = ledger.payload(question)
            worst, size = ledger.worst(payload), size + len(orjson.dumps(payload)) + 100
            if chosen and size > MOST_BYTES:
                break
            if not (ledger.budget.try_reserve(worst) if chosen else await ledger.budget.reserve(worst)):
                break
            self._waiting.popleft()
            if injected := ledger.injected_failure(question):
                self._failed(ledger, question, ledger.open((question, worst))[0], injected)
            else:
                chosen[ledger].append((question, worst, payload))
        return dict([await self._send(ledger, some) for ledger, some in chosen.items()])

    async def _send(self, ledger: Ledger, some: list[tuple[Question, float, dict[str, Any]]]) -> tuple[str, Sent]:
        calls = ledger.open(*((question, worst) for question, worst, _ in some))
        payloads = {question.subject: payload for question, _, payload in some}
        try:
            # If the answer was lost the batch may exist, and sending it again would pay twice.
            batch = await self._patiently(lambda: self._service.create_batch(payloads), repeatable=False)
        except Failure as failure:
            for call in calls:
                ledger.failed(call, failure)
            raise
        calls = [call.model_copy(update={"batch_id": batch.id}) for call in calls]
        ledger.run.append(*calls, durable=True)
        self._say(f"Sent batch {batch.id} with {len(calls):,} requests. It is safe to stop here, and `resume` later.")
        return batch.id, {call.subject: (ledger, entry[0], call) for entry, call in zip(some, calls, strict=True)}

    async def _collect(self, batch_id: str, sent: Sent) -> None:
        wait = FIRST_LOOK
        while not (batch := await self._patiently(lambda: self._service.look_at_batch(batch_id))).ended:
            await asyncio.sleep(wait)
            wait = min(wait * 1.5, LONGEST_WAIT)
        results = await self._patiently(lambda: self._service.batch_results(batch))
        for subject, (ledger, question, call) in sent.items():
            try:
                answer = answer_of(self._message_in(results.get(subject)))
            except Failure as failure:
                self._failed(ledger, question, call, failure)
            else:
                ledger.answered(call, question, answer.model_copy(update={"text": self._service.scrub(answer.text)}))
                self._advance()

    def _message_in(self, result: Any) -> Any:
        if not isinstance(result, dict):
            raise Failure("the batch's results do not have this request", retry=True, billed=True)
        if result.get("type") == "succeeded":
            return result.get("message")
        error = result.get("error")
        while isinstance(error, dict) and "error" in error:
            error = error["error"]
        if not isinstance(error, dict):
            raise Failure(f"the request was {result.get('type')} in the batch", retry=True)
        status = STATUS_OF_ERROR.get(str(error.get("type")), 500)
        detail = well_formed(self._service.scrub(f"{error.get('type')}: {error.get('message')}"))[:300]
        fatal = status in (401, 402, 403, 404) or (status == 400 and bool(OUT_OF_MONEY.search(detail)))
        raise Failure(detail, status, retry=status >= 429, fatal=fatal)

    def _failed(self, ledger: Ledger, question: Question, call: Call, failure: Failure) -> None:
        ledger.failed(call, failure)
        self._tries[ledger, question.subject] += 1
        if failure.fatal:
            self._fatal = failure
        elif retry_wait(failure, self._tries[ledger, question.subject], question.subject) is not None:
            self._waiting.appendleft((ledger, question))
        else:
            ledger.gave_up(question, failure)
            self._advance()

    async def _patiently(self, send: Callable[[], Awaitable[T]], repeatable: bool = True) -> T:
        for tries in count(1):
            try:
                return await send()
            except Failure as failure:
                if (wait := retry_wait(failure, tries, "batch")) is None or (failure.billed and not repeatable):
                    raise
                await asyncio.sleep(wait)
        raise AssertionError
