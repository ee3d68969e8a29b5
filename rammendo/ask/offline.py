"""Fixers that need no model. They answer in the same format, and are judged the same way."""

from collections.abc import Callable

from rammendo.ask.prompt import fenced
from rammendo.model.records import Answer, Finding
from rammendo.util.errors import first_line

OfflineFixer = Callable[[Finding], str]


def answer_offline(fixer: OfflineFixer, finding: Finding) -> Answer:
    try:
        return Answer(text=fixer(finding))
    except Exception as error:  # one odd element is one unanswered finding, not the end of the run
        return Answer(error=f"the built-in fixer crashed: {type(error).__name__}: {first_line(error)}")


def fix_reply(before: str, after: str, explanation: str) -> str:
    """A reply in the format that the judge reads."""
    return f"BEFORE:\n{fenced(before)}\nAFTER:\n{fenced(after)}\nEXPLANATION: {explanation}"
