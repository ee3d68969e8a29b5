"""Where two loads of one frame differ, by the numbers of its frozen tree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rammendo.fix.pairing import NodePairing
from rammendo.model.tree import TEXT, Tree

# What can vary of an element, besides its own TEXT and its attributes.
CHILDREN = "#children"


def twins_in(run: Tree, frozen: Tree) -> Mapping[int, int]:
    """From the elements of a running frame to their numbers in a frozen one."""
    ours, theirs = (list(tree.elements(skip=())) for tree in (run, frozen))
    if [(one.tag, len(one.children)) for one in ours] == [(one.tag, len(one.children)) for one in theirs]:
        return {one.number: twin.number for one, twin in zip(ours, theirs, strict=True)}
    return NodePairing.of(frozen, run).twins


@dataclass(frozen=True)
class Variation:
    # Each is an element, and its TEXT, its CHILDREN or the name of an attribute.
    parts: frozenset[tuple[int, str]] = frozenset()

    @classmethod
    def between(cls, one: Tree, other: Tree, frozen: Tree) -> "Variation":
        """`one` is the frozen tree itself, or another load. What the frozen page lacks counts for its parent."""
        twins = twins_in(other, one)
        numbers = twins_in(one, frozen)
        parts = set()
        for node, part in _differences(one, other, twins):
            holder = next(number for number in (node, *(up.number for up in one.ancestors(node))) if number in numbers)
            parts.add((numbers[holder], part if holder == node else CHILDREN))
        return cls(frozenset(parts))

    def covers(self, tree: Tree, node: int, part: str) -> bool:
        """A carousel's state passes through all its slides, so an attribute that varies does so on its siblings too."""
        if (node, part) in self.parts:
            return True
        if any((above.number, CHILDREN) in self.parts for above in tree.ancestors(node)):
            return True
        return not part.startswith("#") and any((one, part) in self.parts for one in tree.parent_of(node).children)


def _differences(one: Tree, other: Tree, twins: Mapping[int, int]) -> Iterator[tuple[int, str]]:
    """By the numbers of `one`."""
    for number, twin in twins.items():
        was, now = one[twin], other[number]
        if one.own_text(twin) != other.own_text(number):
            yield twin, TEXT
        old = [(child, one[child].tag) for child in was.children if one[child].is_element]
        new = [(twins.get(child), other[child].tag) for child in now.children if other[child].is_element]
        if old != new:
            yield twin, CHILDREN
        yield from ((twin, name) for name, _ in was.attributes.items() ^ now.attributes.items())
