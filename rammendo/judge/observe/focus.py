"""Measures how clearly a page shows which element has the focus."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from rammendo.browser.replay.evidence import Look
from rammendo.judge.observe.marks import contrast_of_mark, lines_of
from rammendo.judge.observe.observation import FocusSign
from rammendo.judge.observe.side import Measured, Side, Styles
from rammendo.judge.thresholds import FOCUS_WRAPPER_LEVELS, GREATEST_CONTRAST
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.records.findings import Switch

# With these, the focus shows by a shape, which is as clear as the content that has it.
SHAPING = re.compile(r"text-decoration-line|font-(weight|style)|background-image|filter")
NO_SIGN = FocusSign(1)


def focused_by(switches: Iterable[Switch]) -> tuple[int, ...]:
    return next((one.nodes for one in switches if (one.kind, one.name, one.on) == ("pseudo", "focus", True)), ())


def wrappers_of_focus(side: Side, switches: Iterable[Switch]) -> set[int]:
    """The elements that may draw a ring around one that has the focus."""
    focused = side.elements.intersection(focused_by(switches))
    return {one.number for node in focused for one in islice(side.tree.ancestors(node), FOCUS_WRAPPER_LEVELS)}


def compared_signs(
    sides: Sequence[Side],
    switches: Iterable[Switch],
    nodes: set[int],
    rest: Sequence[Measured],
    now: Sequence[Measured],
) -> dict[int, tuple[FocusSign, FocusSign]]:
    """`rest` and `now` hold each side without the focus and with it."""
    if not (focused := focused_by(switches)):
        return {}
    old, new = (_signs(side, focused, nodes, *states) for side, *states in zip(sides, rest, now, strict=True))
    kept = sorted(old.keys() & new.keys())
    return {node: (old[node], new[node]) for node in kept if old[node] != new[node] or old[node].comes_into_view}


def _signs(
    side: Side, focused: Collection[int], nodes: set[int], rest: Measured, now: Measured
) -> dict[int, FocusSign]:
    """For each focused element, the clearest of the differences that its focus makes to `nodes`."""
    # The state is forced on both pages, though on one of them the element may be unable to take the focus.
    looks = {node: now.looks[node] for node in nodes & side.elements & {*focused}}
    signs = {node: NO_SIGN for node, look in looks.items() if look.shown and look.tabbable}
    held: dict[int, list[int]] = {}
    for node in signs:
        for wrapper in islice(side.tree.ancestors(node), FOCUS_WRAPPER_LEVELS):
            held.setdefault(wrapper.number, []).append(node)
    for node in nodes & side.elements:
        found = [*_colour_signs(rest.looks[node], now.looks[node])]
        if rest.looks[node].seen != now.looks[node].seen:
            found.append(FocusSign(GREATEST_CONTRAST, by_shape=True, comes_into_view=now.looks[node].seen))
        elif _is_reshaped(rest.styles[node], now.styles[node]):
            found.append(FocusSign(GREATEST_CONTRAST, by_shape=True))
        for owner in _owners(side, node, signs, held) if found else ():
            signs[owner] = max(signs[owner], *found)
    return signs


def _owners(side: Side, node: int, focused: Collection[int], held: Mapping[int, list[int]]) -> list[int]:
    """Whose focus a difference shows: that of the element around it, or else of those in the nearest wrapper."""
    around = [node, *(one.number for one in side.tree.ancestors(node))]
    if own := [one for one in around if one in focused]:
        return own[:1]
    return next((held[one] for one in around if one in held), [])


def _colour_signs(rest: Look, now: Look) -> Iterator[FocusSign]:
    if not now.shown:
        return
    # Lines are counted, because a ring may have the colour and the width of a border that is always there.
    at_rest, focused = (Counter((line.ink, line.size) for line in lines_of(look)) for look in (rest, now))
    for line in lines_of(now):
        if focused[line.ink, line.size] > at_rest[line.ink, line.size]:
            # Where the focus also changes the ground, the line is a change from the ground that was there.
            on_old_ground = line._replace(ground=rest.ground) if line.ground == now.ground else line
            yield FocusSign(max(map(contrast_of_mark, (line, on_old_ground))), line.plain, thickness=line.size)
    for old, new in ((rest.ground, now.ground), (rest.ink, now.ink)):
        if old and new and old != new:
            yield FocusSign(contrast(rgb_of(old), rgb_of(new)), now.plain)


def _is_reshaped(rest: Styles, now: Styles) -> bool:
    return any(SHAPING.fullmatch(name) for name, _ in rest[""].items() ^ now[""].items())
