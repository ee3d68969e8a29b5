"""Fixers that need no model. They answer in the same format, and are judged the same way."""

from collections.abc import Callable

from rammendo.ask.prompt import fenced
from rammendo.records import Finding

OfflineFixer = Callable[[Finding], str]


def fix_reply(before: str, after: str, explanation: str) -> str:
    return f"BEFORE:\n{fenced(before)}\nAFTER:\n{fenced(after)}\nEXPLANATION: {explanation}"
