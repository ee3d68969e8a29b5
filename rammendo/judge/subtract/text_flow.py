"""Follows the text from one page to the other: which runs are new, and which element now holds each old one."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate
from os.path import commonprefix
from typing import Any

from rammendo.judge.observe.observation import TextPiece
from rammendo.model.markup import quoted

# How text.js spells preformatted white space.
KEPT_SPACE = str.maketrans("␣⇥↵", "   ")


@dataclass(frozen=True)
class TextFlow:
    added: tuple[TextPiece, ...] = ()
    # The old holder and the new, for text that is in another element now.
    moved: tuple[tuple[int, int], ...] = ()
    # Each place where text was lost or reworded: its old holder, a description, and whether nothing is in its place.
    damage: tuple[tuple[int, str, bool], ...] = ()


def squeezed(text: str) -> str:
    return text.replace(" ", "")


def follow(before: Sequence[TextPiece], after: Sequence[TextPiece]) -> TextFlow:
    """Each stretch that differs is followed by itself, with the run on either side of it."""
    groups = SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1) if before != after else ()
    flows = []
    for group in groups:
        changed = [before[i1][1] for step, i1, i2, _, _ in group if step != "equal" and i1 < i2]
        olds, news = before[group[0][1] : group[-1][2]], after[group[0][3] : group[-1][4]]
        flows.append(_follow(olds, news, changed[0] if changed else (olds or news)[0][1]))
    return TextFlow(
        added=tuple(run for flow in flows for run in flow.added),
        moved=tuple(dict.fromkeys(move for flow in flows for move in flow.moved)),
        damage=tuple(damage for flow in flows for damage in flow.damage),
    )


def _follow(before: Sequence[TextPiece], after: Sequence[TextPiece], holder: int) -> TextFlow:
    """Characters are compared, not words, so this holds in scripts that are written without spaces."""
    kept = _runs_that_spell(before, after)
    survivors = [after[index] for index in sorted(kept or ())]
    if kept is None or not (_gaps(before) <= _gaps(after, kept) and _splits_no_word(before, survivors)):
        old, new = ("".join(text for text, _ in runs).strip() for runs in _without_context(before, after))
        return TextFlow(damage=((holder, _describe(old, new), not new),))
    holders = zip(_holders(before), _holders(survivors), strict=True)
    moved = dict.fromkeys((source, heir) for source, heir in holders if source != heir)
    added = ((text.translate(KEPT_SPACE).strip(), by) for index, (text, by) in enumerate(after) if index not in kept)
    return TextFlow(tuple(run for run in added if run[0]), tuple(moved))


def _without_context(before: Sequence[TextPiece], after: Sequence[TextPiece]) -> list[Sequence[TextPiece]]:
    """Leaves out an unchanged run at either end, if white space parts it from the rest on both pages."""
    sides = [before, after]
    if before[:1] == after[:1] and all(text.startswith(" ") for runs in sides for text, _ in runs[1:2]):
        sides = [runs[1:] for runs in sides]
    if sides[0][-1:] == sides[1][-1:] and all(text.startswith(" ") for text, _ in sides[0][-1:]):
        sides = [runs[:-1] for runs in sides]
    return sides


def _holders(runs: Sequence[TextPiece]) -> list[int]:
    return [holder for text, holder in runs for _ in squeezed(text)]


def _runs_that_spell(before: Sequence[TextPiece], runs: Sequence[TextPiece]) -> set[int] | None:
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


def _gaps(runs: Sequence[TextPiece], kept: set[int] | None = None) -> set[int]:
    """Where the spaces are, counted in the other characters of the kept runs."""
    gaps, offset = {0}, 0
    for index, (text, _) in enumerate(runs):
        for number, word in enumerate(text.split(" ")):
            if number:
                gaps.add(offset)
            offset += len(word) if kept is None or index in kept else 0
    return gaps


def _splits_no_word(before: Sequence[TextPiece], after: Sequence[TextPiece]) -> bool:
    """A new space may stand between two elements, as indenting puts it there, but not inside a run."""
    ends = accumulate(len(squeezed(text)) for text, _ in before)
    return _gaps(after) <= _gaps(before).union(ends)


def _describe(old: str, new: str) -> str:
    if not new:
        return f"the text {quoted(old)} is gone"
    start = max(len(commonprefix([old, new])) - 30, 0)
    lead = "…" if start else ""
    return f"the text changed from {quoted(lead + old[start:])} to {quoted(lead + new[start:])}"
