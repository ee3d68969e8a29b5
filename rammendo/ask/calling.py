"""Asks models many questions at once, in order, under the cap, with bounded retries."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from rammendo.ask.failures import Failure, ServiceStopped, may_be_a_wrong_setting
from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.pacing import Throttle
from rammendo.ask.providers.interface import Provider
from rammendo.ask.providers.keys import is_own_service
from rammendo.ask.providers.thinking import without_thinking
from rammendo.ask.retries import retry_wait
from rammendo.ask.short_context import why_context_was_short
from rammendo.model.conversation import Conversation
from rammendo.model.records import Answer
from rammendo.model.settings import AskSettings

# This many questions in a row with no answer are an outage or a wrong setting, not that many bad answers.
OUTAGE = 8
# After Ctrl-C, calls in flight get this long to bring in what has been paid for.
GRACE = 10


@dataclass
class ModelLine:
    """What is known of one model's service. Each has its own limits, and can fail on its own."""

    ledger: Ledger
    provider: Provider
    throttle: Throttle
    reached: bool = False
    unanswered_in_a_row: int = 0
    # The first rejected question. If the next gets the same error, a setting is wrong. If not, this one is given up.
    suspect: tuple[Question, Failure] | None = None

    def clear_suspect(self) -> None:
        if self.suspect:
            self.ledger.gave_up(*self.suspect)
            self.suspect = None


class Caller:
    def __init__(self, providers: Mapping[Ledger, Provider], concurrency: int, advance: Callable[[], None]) -> None:
        self._lines = {ledger: ModelLine(ledger, one, Throttle(concurrency)) for ledger, one in providers.items()}
        self._slots, self._advance = asyncio.Semaphore(concurrency), advance
        self._stop: BaseException | None = None

    async def ask_all(self, questions: Iterable[tuple[Ledger, Question]]) -> None:
        """Returns early at the cap. Raises ServiceStopped."""
        flying: set[asyncio.Task[None]] = set()
        try:
            for ledger, question in questions:
                line = self._lines[ledger]
                await line.throttle.enter()
                await self._slots.acquire()
                conversation = ledger.conversation(question)
                if self._stop or not await ledger.budget.reserve(ledger.worst(conversation)):
                    break
                task = asyncio.create_task(self._ask(line, question, conversation))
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
        for line in self._lines.values():
            line.clear_suspect()

    async def _ask(self, line: ModelLine, question: Question, conversation: Conversation) -> None:
        try:
            await self._try_until_answered(line, question, conversation)
            self._advance()
        except Exception as error:  # a full disk, say: `ask_all` raises it once the other calls are in
            self._stop = self._stop or error
            line.ledger.budget.abandon()
        finally:
            line.throttle.leave()
            self._slots.release()

    async def _try_until_answered(self, line: ModelLine, question: Question, conversation: Conversation) -> None:
        """The first try's worst case is already reserved."""
        ledger, failures = line.ledger, []
        worst = ledger.worst(conversation)
        while True:
            await line.throttle.sit_out_pause()
            if self._stop:
                return ledger.budget.settle(worst, 0)
            [call] = ledger.open((question, worst))
            try:
                if injected := ledger.injected_failure(question):
                    raise injected
                answer = await line.provider.answer(conversation)
            except Failure as failure:
                failures.append(failure)
                ledger.failed(call, failure)
                if not await self._may_try_again(line, failures, question, worst):
                    return self._give_up(line, question, failure)
            else:
                line.unanswered_in_a_row, line.reached = 0, True
                line.throttle.answered()
                cost = ledger.answered(call, question, _as_meant(answer, conversation, ledger.ask))
                if cost > worst:
                    why = f"a call cost ${cost:.4f}, though its limits allow ${worst:.4f}, so the cap cannot be kept"
                    self._stop_for(line, why)
                return line.clear_suspect()

    async def _may_try_again(self, line: ModelLine, failures: list[Failure], question: Question, worst: float) -> bool:
        """Waits, and reserves the next try's worst case."""
        if (wait := retry_wait(failures, question.subject)) is None:
            return False
        # An unbilled failure keeps its place under the cap, ahead of the questions that are waiting.
        kept = not failures[-1].billed and line.ledger.budget.try_reserve(worst)
        if failures[-1].is_rate_limit:
            line.throttle.limited(wait)
        else:
            await asyncio.sleep(wait)
        return kept or await line.ledger.budget.reserve(worst)

    def _give_up(self, line: ModelLine, question: Question, failure: Failure) -> None:
        unreachable = failure.status is None and failure.retry and not failure.billed and not line.reached
        if failure.fatal or unreachable:
            return self._stop_for(line, str(failure))
        if line.suspect and line.suspect[1].detail == failure.detail:
            return self._stop_for(line, f"every request gets the same error, so a setting is wrong ({failure})")
        line.clear_suspect()
        if may_be_a_wrong_setting(failure) and not line.ledger.has_answers:
            line.suspect = (question, failure)
        else:
            line.ledger.gave_up(question, failure)
            line.throttle.open_up()
        if not (failure.injected or failure.flagged):
            line.unanswered_in_a_row += 1
        if line.unanswered_in_a_row >= OUTAGE:
            self._stop_for(line, f"{OUTAGE} questions in a row got no answer ({failure})")
        return None

    def _stop_for(self, line: ModelLine, why: str) -> None:
        whose = f"{line.ledger.ask.model}: " if len(self._lines) > 1 else ""
        self._stop = self._stop or ServiceStopped(whose + why)


def _as_meant(answer: Answer, conversation: Conversation, ask: AskSettings) -> Answer:
    """Sets apart what other servers leave in an answer: the model's thinking, and the marks of too short a context."""
    if is_own_service(ask):
        return answer
    text = without_thinking(answer.text, conversation)
    error = why_context_was_short(conversation, answer)
    return answer.model_copy(update={"text": text, "thinking": answer.thinking or text != answer.text, "error": error})
