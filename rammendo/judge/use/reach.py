"""Tells the states that a visitor reaches from those that only the style sheets describe."""

from collections.abc import Iterable, Sequence

from rammendo.browser.use.actions import Effect, Switched
from rammendo.model.css import STATE_SELECTOR
from rammendo.model.records.findings import Switch
from rammendo.model.tree import Tree


def needs_use(switch: Switch) -> bool:
    """A pointer or a key brings about any other pseudo-class, on any page."""
    return switch.kind != "pseudo" or switch.name == "target"


def is_reached(switches: Iterable[Switch], effects: Iterable[Effect], tree: Tree) -> bool:
    seen = {one for effect in effects for one in effect.switched}
    return all(any(_is_like(switch, one, tree) for one in seen) for switch in switches if needs_use(switch))


def _is_like(switch: Switch, seen: Switched, tree: Tree) -> bool:
    """Only one or two controls of each kind are used, so an element of the same kind will do."""
    if (switch.kind, switch.name) != (seen.kind, seen.name) or seen.node not in tree:
        return False
    used = tree[seen.node]
    if seen.node in switch.nodes or used.tag in ("html", "body"):
        return True
    own = {*used.classes} - {seen.name}
    others = (tree[node] for node in switch.nodes if node in tree)
    return any(other.tag == used.tag and (own & {*other.classes} or not (own or other.classes)) for other in others)


def is_named_in(switches: Iterable[Switch], selectors: Sequence[str]) -> bool:
    """Whether the state needs one of these classes or attributes."""
    named = [found for selector in selectors if (found := STATE_SELECTOR.fullmatch(selector))]
    return any(
        (switch.kind, switch.name) == (("class", one["class"]) if one["class"] else ("attribute", one["name"]))
        and one["value"] in (None, switch.value)
        for switch in switches
        if switch.on
        for one in named
    )
