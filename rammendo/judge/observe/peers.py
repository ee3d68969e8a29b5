"""Finds the items of one kind, such as tabs or steps, that a page told apart by their look and no longer does."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import combinations, islice

from rammendo.browser.replay.evidence import Look
from rammendo.judge import thresholds
from rammendo.judge.observe.marks import lines_of
from rammendo.judge.observe.side import Measured, Side
from rammendo.model.colour import rgb_of
from rammendo.model.tree import Tree, TreeNode

# The elements of one item, itself first.
Item = tuple[int, ...]
# The current item of a menu is often a <span> or the like among links.
INTERCHANGEABLE = frozenset("a b button span strong".split())
# Side by side, these differ in emphasis and not in state, unless an attribute says that they do.
PROSE = frozenset("blockquote dd dt figcaption h1 h2 h3 h4 h5 h6 p small td th".split())
STATES = ("aria-current", "aria-selected", "aria-pressed", "aria-checked", "aria-disabled", "disabled", "data-state")
SHAPING = ("text-decoration-line", "font-style", "font-weight", "font-size", "background-image")


def peer_groups(before: Side, after: Side, changed: Collection[int]) -> list[list[Item]]:
    """Siblings that are built alike and marked up differently, of which some are or hold a `changed` element."""
    tree, kept = before.tree, before.elements & after.elements
    lineages = ([tree[node], *islice(tree.ancestors(node), thresholds.MOST_ITEM_LEVELS)] for node in kept & {*changed})
    groups = []
    for parent in sorted({one.parent for lineage in lineages for one in lineage if one.parent is not None}):
        for by_marking in _items_in(tree, parent, kept):
            items = [item for same in by_marking.values() for item in same[: thresholds.MOST_EQUAL_ITEMS]]
            if len(by_marking) > 1 and any(node in changed for item in items for node in item):
                groups.append(items[: thresholds.MOST_ITEMS])
    return groups


def _items_in(tree: Tree, parent: int, kept: set[int]) -> Iterable[dict[Hashable, list[Item]]]:
    """For each build, the children that have it, by their marking."""
    builds: dict[Hashable, dict[Hashable, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for child in filter(kept.__contains__, tree[parent].children):
        elements = list(islice(tree.elements(child), thresholds.MOST_ITEM_ELEMENTS + 1))
        item = tuple(one.number for one in elements)
        if len(item) <= thresholds.MOST_ITEM_ELEMENTS and kept.issuperset(item) and tree.text(child):
            build = tuple("inline" if one.tag in INTERCHANGEABLE else one.tag for one in elements)
            builds[build][_marking(tree, item)].append(item)
    return builds.values()


def _marking(tree: Tree, item: Item) -> Hashable:
    """What in its markup the styles can tell an item by. Stripes that go by position alone mean nothing."""

    def of(element: TreeNode) -> Hashable:
        names = STATES if tree[item[0]].tag in PROSE else (*STATES, "class", "style", "id")
        return element.tag, *(element.attributes.get(name) for name in names)

    return tuple(of(tree[node]) for node in item)


def now_alike(tree: Tree, items: list[Item], old: Measured, new: Measured) -> tuple[int, int] | None:
    """The first two items that could be told apart, and now cannot."""
    shown = [item for item in sorted(items) if all(any(side.looks[node].seen for node in item) for side in (old, new))]
    for one, other in combinations(shown, 2):
        if _marking(tree, one) == _marking(tree, other) or _are_unrelated(tree[one[0]], tree[other[0]]):
            continue
        was = _difference(one, other, old)
        if was >= 1 and _difference(one, other, new) < min(1, thresholds.LEAST_DIFFERENCE_SHARE * was):
            return one[0], other[0]
    return None


def _are_unrelated(one: TreeNode, other: TreeNode) -> bool:
    """Any two things may be boxed in a <div>, so those are of one kind only if a class or a role says so."""
    return one.tag == "div" and "role" not in one.attributes and {*one.classes}.isdisjoint(other.classes)


def _difference(one: Item, other: Item, page: Measured) -> float:
    """The clearest cue between two items. At 1 it is just enough to tell them apart."""
    return max(cue for nodes in zip(one, other, strict=True) for cue in _cues(*nodes, page))


def _cues(one: int, other: int, page: Measured) -> Iterator[float]:
    first, second = page.looks[one], page.looks[other]
    is_shaped_alike = all(page.styles[one][""].get(name) == page.styles[other][""].get(name) for name in SHAPING)
    if not is_shaped_alike or first.visible != second.visible or bool(first.generated) != bool(second.generated):
        yield 1
    if first.ink and second.ink:
        yield _colour_gap(first.ink, second.ink) / thresholds.DISTINCT_INK_GAP
    yield _colour_gap(first.ground, second.ground) / thresholds.DISTINCT_GROUND_GAP
    yield from _unmatched_lines(first, second)
    yield from _unmatched_lines(second, first)


def _unmatched_lines(look: Look, other: Look) -> Iterator[float]:
    for line in lines_of(look):
        matches = [line.ground, *(one.ink for one in lines_of(other) if one.size == line.size)]
        yield min(_colour_gap(line.ink, colour) for colour in matches) / thresholds.DISTINCT_INK_GAP


def _colour_gap(one: str, other: str) -> float:
    return 0 if one == other else math.dist(rgb_of(one).coordinates("oklab"), rgb_of(other).coordinates("oklab"))
