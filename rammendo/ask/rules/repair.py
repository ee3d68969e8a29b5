"""What every repair has in common."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any

from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding

# The replacement, and one sentence that explains it.
Repaired = tuple[ElementText | str, str]
Repair = Callable[[ElementText, Finding], Repaired]
# One edit of an EDITS reply, and a list of them with its explanation.
Edit = dict[str, Any]
Edited = tuple[list[Edit], str]


class Decline(Exception):
    """The repair would be a guess."""


def measured(finding: Finding, key: str) -> Any:
    for check in finding.checks:
        if isinstance(check.data, dict) and check.data.get(key) is not None:
            return check.data[key]
    raise Decline(f"the checker did not report {key}")


def closest(word: str, known: Iterable[str]) -> str | None:
    """The word that was meant, if a slip of the keys explains the difference."""
    return next(iter(get_close_matches(word.lower(), sorted(known), n=1, cutoff=0.8)), None)
