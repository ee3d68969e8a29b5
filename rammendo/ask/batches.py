"""Asks in batches, under the cap. A batch is in calls.jsonl before it is sent, so a later process can take it over."""

import asyncio
import secrets
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import orjson

from rammendo.ask.batch_tracking import OpenBatch, find, patiently, results_of
from rammendo.ask.calling import GRACE
from rammendo.ask.failures import BatchCancelled, Failure, ServiceStopped, may_be_a_wrong_setting
from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.providers.interface import BatchProvider, CancelledRequest
from rammendo.ask.retries import retry_wait
from rammendo.model.records import Call
from rammendo.model.values import CallStatus

# The service takes 100,000 requests or 256 MB.
MOST_REQUESTS = 100_000
MOST_BYTES = 200_000_000


def is_open(call: Call) -> bool:
    """Whether it is in a batch that the service has, or may have."""
    return call.status is CallStatus.IN_FLIGHT and bool(call.batch_id or call.batch_tag)


class Batcher:
    def __init__(self, provider: BatchProvider, advance: Callable[[], None], say: Callable[[str], None]) -> None:
        self._provider, self._advance, self._say = provider, advance, say
        self._failures: dict[tuple[Ledger, str], list[Failure]] = defaultdict(list)
        self._waiting: deque[tuple[Ledger, Question]] = deque()
        self._known_ids: set[str] = set()
        self._pause = 0.0
        self._stop: ServiceStopped | None = None

    async def ask_all(self, questions: Sequence[tuple[Ledger, Question]], cancel: bool = False) -> None:
        """The cap admits only as many worst cases as fit, so a large run goes in waves. Raises ServiceStopped.

        With `cancel`, the open batches are cancelled, what they had answered is kept, and nothing is sent.
        """
        batches = self._take_over(questions)
        try:
            if cancel:
                for batch in batches:
                    await self._cancel(batch)
            while True:
                for batch in batches:
                    await self._collect(batch)
                if self._stop or cancel or not self._waiting or self._waiting[0][0].budget.refused is not None:
                    break
                await asyncio.sleep(self._pause)
                self._pause = 0
                batches = await self._send_wave()
        except Failure as failure:
            raise ServiceStopped(f"{failure}. The batch stays on record, and `resume` looks for it again") from None
        if self._stop:
            raise self._stop
        if cancel and self._waiting:
            raise BatchCancelled("its batches were cancelled")

    def _take_over(self, questions: Sequence[tuple[Ledger, Question]]) -> list[OpenBatch]:
        """Returns the batches that an earlier process left open. The other questions are put to wait."""
        calls = [(ledger, call) for ledger in {ledger for ledger, _ in questions} for call in ledger.run.read(Call)]
        self._known_ids = {call.batch_id for _, call in calls if call.batch_id}
        sizes = Counter(call.batch_tag for _, call in calls)
        open_calls = {(ledger, call.subject): call for ledger, call in calls if is_open(call)}
        batches: dict[str | None, OpenBatch] = {}
        for ledger, question in questions:
            if call := open_calls.get((ledger, question.subject)):
                ledger.budget.adopt(call.cost)
                empty = OpenBatch(ledger, [], [], sizes[call.batch_tag])
                batch = batches.setdefault(call.batch_tag or call.batch_id, empty)
                batch.questions.append(question)
                batch.calls.append(call)
            else:
                self._waiting.append((ledger, question))
        return list(batches.values())

    async def _send_wave(self) -> list[OpenBatch]:
        """One batch for each model. Each holds the money that it may cost until it is collected."""
        chosen: dict[Ledger, list[tuple[Question, float]]] = defaultdict(list)
        size = 0
        for _ in range(min(MOST_REQUESTS, len(self._waiting))):
            ledger, question = self._waiting[0]
            conversation = ledger.conversation(question)
            worst, size = ledger.worst(conversation), size + len(orjson.dumps(conversation.payload())) + 100
            if chosen and size > MOST_BYTES:
                break
            if not (ledger.budget.try_reserve(worst) if chosen else await ledger.budget.reserve(worst)):
                break
            self._waiting.popleft()
            if injected := ledger.injected_failure(question):
                self._failed(ledger, question, ledger.open((question, worst))[0], injected)
            else:
                chosen[ledger].append((question, worst))
        sent = [await self._send(ledger, some) for ledger, some in chosen.items() if not self._stop]
        return [batch for batch in sent if batch]

    async def _send(self, ledger: Ledger, some: list[tuple[Question, float]]) -> OpenBatch | None:
        """Returns nothing if the batch is known not to exist."""
        calls = ledger.open(*some, batch_tag=secrets.token_hex(6))
        batch = OpenBatch(ledger, [question for question, _ in some], calls, len(calls))
        sending = asyncio.create_task(self._create(batch))
        try:
            return batch if await asyncio.shield(sending) else None
        except asyncio.CancelledError:
            try:
                await asyncio.wait([sending], timeout=GRACE)  # a batch whose id is known can be cancelled
            finally:
                sending.cancel()
            raise

    async def _create(self, batch: OpenBatch) -> bool:
        try:
            conversations = map(batch.ledger.conversation, batch.questions)
            made = await self._provider.send(dict(zip(batch.names(), conversations, strict=True)))
        except Failure as failure:
            if may_exist := failure.billed or failure.status in (500, 503):
                batch.note(http_status=failure.status, detail=str(failure))
            else:
                self._not_sent(batch, failure)
            return may_exist
        batch.note(batch_id=made.id)
        self._known_ids.add(made.id)
        self._say(f"Sent batch {made.id} with {batch.size:,} requests. It is safe to stop here, and `resume` later.")
        return True

    def _not_sent(self, batch: OpenBatch, failure: Failure) -> None:
        """No one request is to blame, so when the tries are used up the run stops, and no question is given up."""
        failures = self._failures[batch.ledger, "sending"]
        failures.append(failure)
        for call in batch.calls:
            batch.ledger.failed(call, failure)
        self._waiting.extendleft((batch.ledger, question) for question in reversed(batch.questions))
        if (wait := retry_wait(failures, "sending")) is None:
            self._stop = self._stop or ServiceStopped(str(failure))
        self._pause = wait or 0

    async def _cancel(self, batch: OpenBatch) -> None:
        if not batch.id:
            return self._say("A batch's id was lost, so it cannot be cancelled. It runs on until it ends.")
        try:
            await patiently(partial(self._provider.cancel, batch.id))
        except Failure as failure:
            if failure.status not in (400, 404):  # it has ended, or is gone: collecting it deals with both
                raise
        return None

    async def _look_for(self, batch: OpenBatch) -> None:
        """Settles whether the service has a batch whose sending was not confirmed."""
        first = batch.calls[0]
        failure = Failure(first.detail or "the sending of its batch was interrupted", first.http_status, retry=True)
        try:
            batch_id = await find(self._provider, batch, self._known_ids, self._say)
        except Failure as listing:
            if listing.status not in (404, 405, 501):
                raise
            why = f"{failure}, and the server does not list its batches. It counts at its worst case"
            return self._not_sent(batch, replace(failure, detail=why, retry=False, billed=True))
        if batch_id is None:
            # Only a 500 or 503 proves that the batch was not made. After any other error it may still appear.
            billed = failure.status not in (500, 503) and batch.may_still_arrive
            return self._not_sent(batch, replace(failure, billed=billed))
        self._known_ids.add(batch_id)
        self._say(f"Found batch {batch_id}, whose sending was not confirmed. It is not sent again.")
        if first.detail:
            batch.ledger.record_beside(batch.calls, failure)
        return batch.note(batch_id=batch_id, http_status=None, detail=None)

    async def _collect(self, batch: OpenBatch) -> None:
        if not batch.id:
            await self._look_for(batch)
        if not batch.id:
            return
        self._failures.pop((batch.ledger, "sending"), None)
        try:
            results = await results_of(self._provider, batch.id)
        except Failure as failure:
            if failure.status != 404:
                raise
            self._gone(batch)
            return
        missing = Failure("the batch's results do not have this request", retry=True, billed=True, cut_off=True)
        ordered = [results.get(name, missing) for name in batch.names()]
        errors = {result.detail for result in ordered if isinstance(result, Failure)}
        all_refused = all(isinstance(result, Failure) and may_be_a_wrong_setting(result) for result in ordered)
        all_alike = len(ordered) > 1 and len(errors) == 1
        wrong_setting = all_refused and all_alike and not batch.ledger.has_answers
        for question, call, result in zip(batch.questions, batch.calls, ordered, strict=True):
            if isinstance(result, CancelledRequest):
                batch.ledger.failed(call, Failure("its batch was cancelled"))
                self._stop = self._stop or BatchCancelled(f"batch {batch.id} was cancelled")
            elif isinstance(result, Failure):
                self._failed(batch.ledger, question, call, replace(result, fatal=result.fatal or wrong_setting))
            else:
                batch.ledger.answered(call, question, result)
                self._advance()

    def _gone(self, batch: OpenBatch) -> None:
        """A key of another workspace gets a 404 too, so the batch is given up only at the second attempt."""
        gone = f"the service does not have batch {batch.id}"
        if batch.calls[0].http_status == 404:
            self._say(f"Given up, and counted at its worst case: {gone}.")
            for question, call in zip(batch.questions, batch.calls, strict=True):
                self._failed(batch.ledger, question, call, Failure(gone, 404, retry=True, billed=True))
            return
        batch.note(http_status=404, detail=gone)
        self._stop = self._stop or ServiceStopped(
            f"{gone}: it was deleted, has expired, or belongs to another key or workspace. "
            "If the next `resume` does not find it either, its questions are asked again"
        )

    def _failed(self, ledger: Ledger, question: Question, call: Call, failure: Failure) -> None:
        ledger.failed(call, failure)
        failures = self._failures[ledger, question.subject]
        failures.append(failure)
        if failure.fatal:
            self._stop = self._stop or ServiceStopped(str(failure))
        elif retry_wait(failures, question.subject) is not None:
            self._waiting.appendleft((ledger, question))
        else:
            ledger.gave_up(question, failure)
            self._advance()
