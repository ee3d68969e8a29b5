"""Follows an element's text through an edit: which runs are new, and which element now holds each old one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix
from typing import Any

from rammendo.model.markup import quoted

# Some text, and the number of the element that holds it. A leading space parts it from the run before.
Run = tuple[str, int]
# How facts.js spells preformatted white space.
KEPT_SPACE = str.maketrans("␣⇥↵", "   ")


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
    kept = _runs_that_spell(before, after)
    survivors = [after[index] for index in sorted(kept or ())]
    if kept is None or not (_gaps(before) <= _gaps(after, kept) and _splits_no_word(before, survivors)):
        return TextFlow(damage=_describe(*("".join(text for text, _ in runs).strip() for runs in (before, after))))
    holders = zip(_holders(before), _holders(survivors), strict=True)
    moved = dict.fromkeys((old, new) for old, new in holders if old != new)
    added = ((text.translate(KEPT_SPACE).strip(), by) for index, (text, by) in enumerate(after) if index not in kept)
    return TextFlow(tuple(run for run in added if run[0]), tuple(moved))


def _holders(runs: Sequence[Run]) -> list[int]:
    return [holder for text, holder in runs for _ in squeezed(text)]


def _runs_that_spell(before: Sequence[Run], runs: Sequence[Run]) -> set[int] | None:
    """A new title may repeat a heading, so of several ways the one that leaves most text in its place wins."""
    wanted, holders = "".join(squeezed(text) for text, _ in before), _holders(before)
    # By how many characters are spelled so far: how many runs stayed in place, and the runs used, last first.
    reached: dict[int, tuple[int, Any]] = {0: (0, None)}
    remaining = sum(len(squeezed(text)) for text, _ in runs)
    for index, (text, holder) in enumerate(runs):
        piece = squeezed(text)
        reached = {offset: way for offset, way in reached.items() if offset + remaining >= len(wanted)}
        remaining -= len(piece)
        for offset, (in_place, used) in list(reached.items()):
            if piece and wanted.startswith(piece, offset):
                score = in_place + (holders[offset] == holder)
                if score > reached.get(offset + len(piece), (-1,))[0]:
                    reached[offset + len(piece)] = (score, (index, used))
    if len(wanted) not in reached:
        return None
    chosen, used = set(), reached[len(wanted)][1]
    while used:
        index, used = used
        chosen.add(index)
    return chosen


def _gaps(runs: Sequence[Run], kept: set[int] | None = None) -> set[int]:
    """Where the spaces are, counted in the other characters of the kept runs."""
    gaps, offset = {0}, 0
    for index, (text, _) in enumerate(runs):
        for number, word in enumerate(text.split(" ")):
            if number:
                gaps.add(offset)
            offset += len(word) if kept is None or index in kept else 0
    return gaps


def _splits_no_word(before: Sequence[Run], after: Sequence[Run]) -> bool:
    """A new space may stand between two elements, as indenting puts it there, but not inside a run."""
    ends = accumulate(len(squeezed(text)) for text, _ in before)
    return _gaps(after) <= _gaps(before).union(ends)


def _describe(old: str, new: str) -> str:
    if not new:
        return f"the text {quoted(old)} is gone"
    start = max(len(commonprefix([old, new])) - 30, 0)
    lead = "…" if start else ""
    return f"the text changed from {quoted(lead + old[start:])} to {quoted(lead + new[start:])}"
