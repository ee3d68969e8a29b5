"""Fixers that need no model. They answer in the same format, and are judged the same way."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from rammendo.ask.wording import fenced
from rammendo.model.records import Answer, Finding
from rammendo.util.errors import first_line

T = TypeVar("T")

OfflineFixer = Callable[[Finding], str]


def answer_offline(fixer: Callable[[T], str], subject: T) -> Answer:
    try:
        return Answer(text=fixer(subject))
    except Exception as error:  # one odd element is one unanswered finding, not the end of the run
        return Answer(error=f"the built-in fixer crashed: {type(error).__name__}: {first_line(error)}")


def fix_reply(before: str, after: str, explanation: str) -> str:
    """A reply in the format that the judge reads."""
    return f"BEFORE:\n{fenced(before)}\nAFTER:\n{fenced(after)}\nEXPLANATION: {explanation}"


def edits_reply(edits: Iterable[Mapping[str, Any]], explanation: str) -> str:
    """A reply in the EDITS format, with one edit on each line."""
    lines = ",\n ".join(json.dumps(edit, ensure_ascii=False) for edit in edits)
    return f"EDITS:\n```json\n[{lines}]\n```\nEXPLANATION: {' '.join(explanation.split())}"


def edits_in(reply: str) -> list[dict[str, Any]]:
    """The edits from which `edits_reply` made this reply."""
    edits: list[dict[str, Any]] = json.JSONDecoder().raw_decode(reply, reply.index("["))[0]
    return edits
