"""Boils the changes of a commit down for a reviewer: each is said once, and the gravest come first."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from rammendo.judge.describe import describe, describe_styles
from rammendo.judge.scene import NAMING
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.subtract.text_flow import squeezed
from rammendo.model.reasons import Reason

# What a visitor may miss, then what the page says, then how it was done. A kind that is not listed comes before all.
ORDER = (
    c.Visibility | c.Impaired | c.Exposure | c.TabStop,
    c.Role | c.Name | c.Description | c.AriaState | c.Field | c.TabOrder,
    c.ContrastFell | c.MarkFaded | c.CueLost | c.LooksAlike | c.StrikeLost | c.LinkBlends | c.Overflow,
    c.Removed | c.TextChanged,
    c.Attribute,
    c.Added | c.TextAdded | c.Generated | c.Retagged | c.Moved | c.TextMoved | c.Reordered | c.ListMarker,
    c.Style,
    c.Declared | c.ClassName | c.UnshownContent | c.UntriedRule | c.Blind,
)
SIDE = re.compile(r"-(top|right|bottom|left)(?=-|$)")
# What every new element brings with it.
PARTS_OF_AN_ELEMENT = c.Attribute | c.ClassName | c.Declared | c.Style | c.TextAdded | c.Role | c.Name | c.TabStop
# An attribute, and the change that says what came of it.
EFFECTS: dict[str, type[c.Change]] = {
    "role": c.Role,
    "tabindex": c.TabStop,
    "hidden": c.Visibility,
    "aria-hidden": c.Exposure,
    "aria-describedby": c.Description,
    **dict.fromkeys(("for", "form", "disabled", "type", "value"), c.Field),
    **dict.fromkeys(NAMING, c.Name),
}


def digest(changes: Sequence[c.Change], pair: PagePair, told: Iterable[c.Change] = ()) -> list[Reason]:
    """A change is left out only where another one says it: one that is listed, or one that is `told` elsewhere."""
    listed, groups = _Listed([*changes, *told], pair), dict[Hashable, list[c.Change]]()
    for change in sorted(changes, key=_rank):
        if not listed.says_already(change):
            groups.setdefault(_sameness(change), []).append(change)
    # The properties that changed on the very same elements are said together.
    together = dict[Hashable, list[list[c.Change]]]()
    for key, group in groups.items():
        first, nodes = group[0], frozenset(change.node for change in group)
        together.setdefault((nodes, first.state, first.pseudo) if isinstance(first, c.Style) else key, []).append(group)
    return [_described_as_one(some, pair) for some in together.values()]


def _rank(change: c.Change) -> int:
    return next((rank for rank, kinds in enumerate(ORDER) if isinstance(change, kinds)), -1)


def _sameness(change: c.Change) -> Hashable:
    """One edit of a style sheet or a template does the same to many elements."""
    match change:
        case c.Style():
            return c.Style, change.state, change.pseudo, SIDE.sub("", change.name), change.old, change.new
        case c.ClassName():
            return c.ClassName, change.name, change.added
        case c.ContrastFell():
            return c.ContrastFell, change.state, round(change.old, 1), round(change.new, 1)
    return change


def _described_as_one(groups: Sequence[Sequence[c.Change]], pair: PagePair) -> Reason:
    of_styles = ([change for change in group if isinstance(change, c.Style)] for group in groups)
    styles = [_without_side(group) for group in of_styles if group]
    reason = describe_styles(styles, pair) if len(styles) > 1 else describe(styles[0] if styles else groups[0][0], pair)
    others = len({change.node for change in groups[0]}) - 1
    return Reason(reason.code, f"{reason.words} (and {others:,} more like it)") if others else reason


def _without_side(group: Sequence[c.Style]) -> c.Style:
    """One change for several sides of a box."""
    first = group[0]
    return replace(first, name=SIDE.sub("", first.name)) if len({one.name for one in group}) > 1 else first


class _Listed:
    def __init__(self, changes: Sequence[c.Change], pair: PagePair) -> None:
        self._pair = pair
        self._kinds = {(type(change), change.node) for change in changes}
        self._attributes = {(one.node, one.name) for one in changes if isinstance(one, c.Attribute)}
        self._has_new_text = any(isinstance(one, c.TextChanged | c.TextAdded) for one in changes)

    def says_already(self, change: c.Change) -> bool:
        pair, node = self._pair, change.node
        match change:
            case c.Added() | c.Removed():
                return self._is_inside(type(change), node) and not self._is_wrapped(change)
            case c.TextChanged() if node not in pair.new:
                return change.is_removal and (c.Removed, node) in self._kinds
            case _ if isinstance(change, PARTS_OF_AN_ELEMENT) and (c.Added, node) in self._kinds:
                return True
            case c.Attribute(name=name) if name in EFFECTS:
                return (EFFECTS[name], node) in self._kinds
            case c.Declared():
                return (c.Style, node) in self._kinds
            case c.AriaState(name=name):
                return (node, f"aria-{name.lower()}") in self._attributes
            case c.Name(new=new):
                is_own_text = squeezed(new).casefold() == squeezed(pair.after.text(node)).casefold()
                return is_own_text and (self._has_new_text or (c.Role, node) in self._kinds)
        return False

    def _is_inside(self, kind: type[c.Change], node: int) -> bool:
        return any((kind, parent) in self._kinds for parent in self._pair.above(node)[:1])

    def _is_wrapped(self, change: c.Change) -> bool:
        """Whether its parent is only a wrapper that came or went, and so does not stand for what it holds."""
        pair = self._pair
        tree, other_side = (pair.after, pair.old) if isinstance(change, c.Added) else (pair.before, pair.new)
        return any(child in other_side for child in tree.parent_of(change.node).children)
