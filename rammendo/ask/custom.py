"""A fixer that a user of the Python API supplies."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.pages import RunPages
from rammendo.model.records import Answer, Cause, Finding, Request
from rammendo.util.errors import first_line
from rammendo.util.text_files import well_formed


@dataclass(frozen=True)
class Task:
    """What a fixer is asked. `payload` is the Messages API request, with any earlier attempts as further turns."""

    finding: Finding
    payload: dict[str, Any]
    epoch: int
    attempt: int
    # In cause scope: the cause that is asked about. `finding` is then its first.
    cause: Cause | None = None


Fixer = Callable[[Task], str | Awaitable[str]]


async def ask_custom(fixer: Fixer, ledger: Ledger, questions: list[Question], advance: Callable[[], None]) -> None:
    pages = RunPages(ledger.run)
    for question in questions:
        request = ledger.run.at(Request, question.offset)
        finding, cause = pages.finding(request.finding_ids[0]), pages.causes.get(request.cause_id or "")
        try:
            text = fixer(
                Task(finding, ledger.conversation(question).payload(), question.epoch, question.attempt, cause)
            )
            answer = Answer(text=well_formed(text if isinstance(text, str) else await _awaited(text)))
        except Exception as error:  # the user's code: its failure is one api_error, and the run goes on
            answer = Answer(error=f"the fixer raised {type(error).__name__}: {first_line(error)}")
        ledger.reply(question, answer)
        advance()


async def _awaited(result: Awaitable[str]) -> str:
    if not inspect.isawaitable(result):
        raise TypeError(f"it returned {type(result).__name__}, not str")
    return await result
