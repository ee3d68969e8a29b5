"""Asks a model many questions at once, in order, under the cap, with bounded retries."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.pacing import Throttle
from rammendo.ask.retries import retry_wait
from rammendo.ask.service import Failure, Service

# This many questions in a row with no answer are an outage or a wrong setting, not that many bad answers.
OUTAGE = 8
# After Ctrl-C, calls in flight get this long to bring in what has been paid for.
GRACE = 10


class ServiceStopped(Exception):
    """Asking on would only fill the run with errors."""


class Caller:
    def __init__(self, service: Service, concurrency: int, advance: Callable[[], None]) -> None:
        self._service, self._throttle, self._advance = service, Throttle(concurrency), advance
        self._unanswered = 0
        self._ever_answered = False
        self._stop: BaseException | None = None

    async def ask_all(self, questions: Iterable[tuple[Ledger, Question]]) -> None:
        """Returns early at the cap. Raises ServiceStopped."""
        flying: set[asyncio.Task[None]] = set()
        try:
            for ledger, question in questions:
                await self._throttle.enter()
                payload = ledger.payload(question)
                if self._stop or not await ledger.budget.reserve(ledger.worst(payload)):
                    self._throttle.leave()
                    break
                task = asyncio.create_task(self._ask(ledger, question, payload))
                flying.add(task)
                task.add_done_callback(flying.discard)
            if flying:
                await asyncio.wait(flying)
        except asyncio.CancelledError as interruption:
            self._stop = interruption
            if flying:
                await asyncio.wait(flying, timeout=GRACE)
            raise
        finally:
            for task in flying:
                task.cancel()
            await asyncio.gather(*flying, return_exceptions=True)
        if self._stop:
            raise self._stop

    async def _ask(self, ledger: Ledger, question: Question, payload: dict[str, Any]) -> None:
        try:
            await self._try_until_answered(ledger, question, payload)
            self._advance()
        except Exception as error:  # a full disk, say: `ask_all` raises it once the other calls are in
            self._stop = self._stop or error
            ledger.budget.abandon()
        finally:
            self._throttle.leave()

    async def _try_until_answered(self, ledger: Ledger, question: Question, payload: dict[str, Any]) -> None:
        """The first try's worst case is already reserved."""
        worst = ledger.worst(payload)
        tries = 0
        while True:
            tries += 1
            await self._throttle.sit_out_pause()
            if self._stop:
                return ledger.budget.settle(worst, 0)
            [call] = ledger.open((question, worst))
            try:
                if injected := ledger.injected_failure(question):
                    raise injected
                answer = await self._service.message(payload)
            except Failure as failure:
                wait = retry_wait(failure, tries, question.subject)
                again = wait is not None
                # An unbilled failure keeps its place under the cap, ahead of the questions that are waiting.
                ledger.failed(call, failure)
                kept = again and not failure.billed and ledger.budget.try_reserve(worst)
                if wait is not None:
                    await self._back_off(failure, wait)
                if not (kept or (again and await ledger.budget.reserve(worst))):
                    return self._give_up(ledger, question, failure)
            else:
                self._unanswered, self._ever_answered = 0, True
                self._throttle.answered()
                return ledger.answered(call, question, answer)

    async def _back_off(self, failure: Failure, wait: float) -> None:
        if failure.status == 429:
            self._throttle.limited(wait)
        else:
            await asyncio.sleep(wait)

    def _give_up(self, ledger: Ledger, question: Question, failure: Failure) -> None:
        unreachable = failure.status is None and not failure.billed and not self._ever_answered
        if failure.fatal or unreachable:
            self._stop = self._stop or ServiceStopped(str(failure))
            return
        ledger.gave_up(question, failure)
        self._throttle.open_up()
        self._unanswered += not failure.injected
        if self._unanswered >= OUTAGE:
            self._stop = self._stop or ServiceStopped(f"{OUTAGE} questions in a row got no answer ({failure})")
