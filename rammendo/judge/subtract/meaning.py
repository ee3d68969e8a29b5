"""Changes to what assistive technology is told, to what the keyboard reaches, and to what fields hold."""

from collections.abc import Iterator

from rammendo.browser.replay.evidence import Box, Control
from rammendo.judge.subtract.changes import (
    AriaState,
    Change,
    Description,
    Exposure,
    Field,
    ListMarker,
    Name,
    Role,
    TabOrder,
    TabStop,
)
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.subtract.text_flow import squeezed


def changes(pair: PagePair) -> Iterator[Change]:
    flipped = {
        node: now.exposed for node, (was, now) in pair.rest.looks.items() if was and now and was.exposed != now.exposed
    }
    for node, exposed in flipped.items():
        # What is hidden from everyone is a change of visibility.
        if flipped.get(next(iter(pair.above(node)), node - 1)) != exposed and all(
            look and look.shown for look in pair.looks(node)
        ):
            yield Exposure(node, exposed)
    for node in pair.seen.accessible:
        if node in pair.new and flipped.keys().isdisjoint([node, *pair.above(node)]):
            yield from _announced(pair, node)
    for node, (was, now) in pair.seen.controls.items():
        for name in Control._fields if was and now else ():
            if getattr(was, name) != getattr(now, name):
                yield Field(node, name, getattr(was, name), getattr(now, name))
    yield from _tab_order(pair)


def _announced(pair: PagePair, node: int) -> Iterator[Change]:
    old, new = pair.accessible(node)
    if old.role != new.role:
        yield Role(node, old.role, new.role)
    # A name that only comes or goes with a role, and is the element's own text, was there to be read all along.
    by_role = old.role != new.role and squeezed(old.name + new.name) == squeezed(pair.after.text(node))
    if squeezed(old.name) != squeezed(new.name) and not by_role:
        yield Name(node, old.name, new.name)
    if old.description != new.description:
        yield Description(node, old.description, new.description)
    if old.marker != new.marker:
        yield ListMarker(node, old.marker, new.marker)
    was, now = dict(old.states), dict(new.states)
    # Each role brings its own states, so those are compared only while the role stays.
    for name in sorted(was | now) if old.role == new.role and node in pair.old else ():
        if was.get(name, "false") != now.get(name, "false"):
            yield AriaState(node, name, was.get(name), now.get(name))


def _tab_order(pair: PagePair) -> Iterator[Change]:
    before, after = (dict(side) for side in pair.seen.tab_order)
    yield from (TabStop(node, reached=False) for node in before if node not in after and node in pair.new)
    yield from (TabStop(node, reached=True) for node in after if node not in before)
    old_rank = {node: rank for rank, node in enumerate(before)}
    common = [node for node in after if node in before]
    if common == [node for node in before if node in after]:
        return
    reindexed = [n for n in common if pair.old[n].attributes.get("tabindex") != pair.new[n].attributes.get("tabindex")]
    first_moved = next(
        n for n, other in zip(common, sorted(common, key=old_rank.__getitem__), strict=True) if n != other
    )
    for node in reindexed or [first_moved]:
        passed = (other for other in common[: common.index(node)] if old_rank[other] > old_rank[node])
        yield TabOrder(
            node, next((other for other in passed if _reads_before(pair, node, after[node], after[other])), None)
        )


def _reads_before(pair: PagePair, node: int, one: Box, other: Box) -> bool:
    """Whether the first box is higher on the page, or earlier in the same line."""
    same_line = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1]) > min(one[3], other[3]) / 2
    if not same_line:
        return one[1] < other[1]
    directions = (pair.after[above].attributes.get("dir") for above in pair.above(node))
    return one[0] > other[0] if next(filter(None, directions), "") == "rtl" else one[0] < other[0]
