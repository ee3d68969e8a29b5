"""Follows an element's text through an edit: which runs are new, and which element now holds each old one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix

from rammendo.markup import quoted

# Some text, and the number of the element that holds it.
Run = tuple[str, int]


@dataclass(frozen=True)
class TextFlow:
    added: tuple[Run, ...] = ()
    # The old holder and the new, for text that is in another element now.
    moved: tuple[tuple[int, int], ...] = ()
    damage: str | None = None


def squeezed(text: str) -> str:
    return text.replace(" ", "")


def follow(before: Sequence[Run], after: Sequence[Run]) -> TextFlow:
    """Characters are compared, not words, so this holds in scripts that are written without spaces."""
    kept = _runs_that_spell("".join(squeezed(text) for text, _ in before), after)
    survivors = [after[index] for index in sorted(kept or ())]
    if kept is None or not (_spaces_kept(before, survivors) and _spaces_kept(survivors, before)):
        return TextFlow(damage=_describe(" ".join(text for text, _ in before), " ".join(text for text, _ in after)))
    holders = ([holder for text, holder in runs for _ in squeezed(text)] for runs in (before, survivors))
    moved = dict.fromkeys((old, new) for old, new in zip(*holders, strict=True) if old != new)
    return TextFlow(tuple(run for index, run in enumerate(after) if index not in kept), tuple(moved))


def _runs_that_spell(wanted: str, runs: Sequence[Run]) -> set[int] | None:
    # By how many characters are spelled so far: the last run used, and the count before it.
    reached: dict[int, tuple[int, int]] = {0: (-1, 0)}
    for index, (text, _) in enumerate(runs):
        piece = squeezed(text)
        for offset in [offset for offset in reached if wanted.startswith(piece, offset)]:
            reached.setdefault(offset + len(piece), (index, offset))
    if len(wanted) not in reached:
        return None
    used, offset = set(), len(wanted)
    while offset:
        index, offset = reached[offset]
        used.add(index)
    return used


def _spaces_kept(one: Sequence[Run], other: Sequence[Run]) -> bool:
    """Whether each space inside a run of `one` is a space, or the end of a run, in `other`."""

    def word_ends(runs: Sequence[Run]) -> set[int]:
        return set(accumulate(len(word) for text, _ in runs for word in text.split(" ")))

    return word_ends(one) - set(accumulate(len(squeezed(text)) for text, _ in one)) <= word_ends(other)


def _describe(old: str, new: str) -> str:
    if not new:
        return f"the text {quoted(old)} is gone"
    start = max(len(commonprefix([old, new])) - 30, 0)
    lead = "…" if start else ""
    return f"the text changed from {quoted(lead + old[start:])} to {quoted(lead + new[start:])}"
