"""A control may hand its part to a new element in or around it, as a heading does to the button that it now holds.

What moves with that part is not lost. Whether the control still works is found out by using it.
"""

from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair


def is_handed_over(change: c.Change, pair: PagePair) -> bool:
    for old, new in _handovers_around(change.node, pair):
        was, now = pair.old[old].attributes, pair.new[new].attributes
        match change:
            case c.Attribute(name=name, new=None) if change.node == old:
                return name in ("role", "tabindex") or now.get(name) == change.old
            case c.Attribute(name=name) if change.node == new:
                return was.get(name) == change.new or (name, change.new) == ("type", "button")
            case c.Role() | c.Name() | c.Description() | c.TabStop() | c.Added() if change.node in (old, new):
                return True
            case c.Moved() | c.TextMoved():
                return True
    return False


def _handovers_around(node: int, pair: PagePair) -> list[tuple[int, int]]:
    """Each control at or above the node, with its successor: a new Tab stop that has its role and its name."""
    if node not in pair.new:
        return []
    stops = {stop for stop, _ in pair.seen.tab_order[1] if pair.is_new(stop)}
    lineage = (node, *pair.above(node))
    return [
        (old, new)
        for new in stops
        for old in (*pair.above(new), *(one.number for one in pair.after.elements(new)))
        if old in pair.old and (old in lineage or new in lineage) and _takes_its_part(old, new, pair)
    ]


def _takes_its_part(old: int, new: int, pair: PagePair) -> bool:
    (was, is_now), successor = pair.accessible(old), pair.accessible(new)[1]
    return bool(was.role) and was.role != is_now.role and (was.role, was.name) == (successor.role, successor.name)
