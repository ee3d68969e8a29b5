"""Which elements of a frozen tree selectors and style rules match, as Chromium says."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rammendo.browser.matching.questions import MATCHING, Kept
from rammendo.model.fix import DOCUMENT
from rammendo.model.tree import COMMENT, CONTENT, Tree
from rammendo.style.sheets import ParsedSheet
from rammendo.style.switches import Switch

# What freeze.js notes of an element beyond its markup, and a selector can ask about.
PROPERTIES = ("value", "checked", "indeterminate", "defined")


@dataclass(frozen=True)
class Selector:
    """One of a rule's list, in the browser's spelling."""

    text: str
    specificity: int
    switches: frozenset[Switch]


@dataclass(frozen=True)
class Matched:
    """The elements that one selector matches in the same states."""

    # The rule's place in its sheet.
    place: int
    selector: Selector
    # The sets of the selector's switches under which it matches.
    when: frozenset[frozenset[Switch]]
    # The steps from the root of the rule's @scope, if it is in one.
    distance: int | None
    # True if it matches the host of the shadow root that holds the sheet.
    from_inside: bool
    nodes: list[int]


@dataclass(frozen=True)
class DescribedSelector:
    text: str
    specificity: int
    pseudo_element: str
    # Without its pseudo-element, and without the pseudo-classes that may come to hold.
    lasting: str
    # `lasting`, for the elements that it can match in any state.
    widest: str


class SelectorMatcher:
    def __init__(self, tree: Tree, quirks: bool = False) -> None:
        self.tree = tree
        self._page = Kept("makePage", lambda: {"entries": list(_entries(tree)), "quirks": quirks})

    def select(self, selectors: str, root: int = DOCUMENT) -> list[int]:
        """Empty if the selector list is not valid."""
        return list(MATCHING.ask("select", self._page, root, selectors))

    def match(self, sheet: ParsedSheet, root: int, owner: int | None) -> Iterator[Matched]:
        """`owner` is the sheet's <style> or <link>."""
        for found in MATCHING.ask("match", self._page, _kept(sheet), root, owner):
            switches = [Switch(*switch) for switch in found["switches"]]
            selector = Selector(found["text"], found["specificity"], frozenset(switches))
            for group in found["groups"]:
                when = frozenset(frozenset(switches[at] for at in on) for on in group["when"])
                yield Matched(found["place"], selector, when, group["distance"], found["isForHost"], group["nodes"])


@lru_cache(maxsize=20_000)
def describe_selectors(selectors: str) -> tuple[DescribedSelector, ...]:
    """Empty if the browser would drop a rule with this list."""
    return tuple(
        DescribedSelector(one["text"], one["specificity"], one["pseudoElement"], one["lasting"], one["widest"])
        for one in MATCHING.ask("describe", selectors)
    )


@lru_cache(maxsize=256)
def _kept(sheet: ParsedSheet) -> Kept:
    return Kept("makeSheet", lambda: [(rule.resolved, rule.scopes) for rule in sheet.rules])


def _entries(tree: Tree) -> Iterator[tuple[Any, ...]]:
    for node in tree.walk(DOCUMENT, (CONTENT, COMMENT)):
        if node.number != DOCUMENT:
            properties = {name: node.state[name] for name in PROPERTIES if name in node.state}
            yield node.number, node.parent, node.tag, node.namespace, node.attributes, properties
