"""What must be repeated behind an override, so that it acts as an edit of the original rule would.

At the end of a sheet, a rule also beats the later rules of its own specificity that used to beat it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from rammendo.model.tree import CONTENT, SHADOW
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.appending import AddedDeclaration, joined
from rammendo.patch.styles.rules import WrittenRule
from rammendo.patch.styles.selectors import overlap, value_key
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.style.matching import SelectorMatcher
from rammendo.style.selectors import Selector, Simple, parse_selectors

# Pseudo-classes that depend on the markup alone.
STRUCTURAL = re.compile(r"(first|last|only)-(child|of-type)|nth-[\w-]+|root")
# A rule, and the rank of its sheet in the page.
Ranked = tuple[int, ServedSheet, WrittenRule]


class Rivals:
    def __init__(self, pages: ScannedPages) -> None:
        self._matcher = cache(lambda frame: SelectorMatcher(pages.tree(frame).tree))
        self._matches = cache(self._select)

    def of(self, added: AddedDeclaration, later: Sequence[Ranked]) -> Iterator[AddedDeclaration]:
        """The declarations among `later` that would beat it by their order alone, for the selectors that would."""
        own = parse_selectors(added.selector)
        for rank, sheet, rule in later:
            at = (*sheet.conditions, *rule.at)
            if not rule.selector or _layers(at) != _layers(added.at):
                continue
            theirs = parse_selectors(rule.selector)
            if not {one.specificity for one in theirs} & {one.specificity for one in own}:
                continue
            for one in rule.declarations:
                same = (one.name, value_key(one.value)) == (added.name, value_key(added.value))
                if same or one.important != added.important or not overlap(one.name, added.name):
                    continue
                if tied := [other.text for other in theirs if any(self._can_meet(sheet, s, other) for s in own)]:
                    order = (rank, rule.start, one.start)
                    yield AddedDeclaration(at, ", ".join(tied), one.name, one.value, one.important, order, rule)

    def repeated(self, added: AddedDeclaration, later: Sequence[Ranked], most: int) -> list[AddedDeclaration]:
        """Its rivals, their rivals and so on. It stops once there are more than `most`."""
        found: dict[tuple[float, ...], AddedDeclaration] = {}
        waiting = [added]
        while waiting and len(found) <= most:
            current = waiting.pop()
            for rival in self.of(current, [one for one in later if (one[0], one[2].start) > current.order[:2]]):
                if (merged := joined(found.get(rival.order), rival)) != found.get(rival.order):
                    found[rival.order] = merged
                    waiting.append(merged)
        return list(found.values())

    def _can_meet(self, sheet: ServedSheet, one: Selector, other: Selector) -> bool:
        """Whether both can match one element: on this page, or anywhere, as .btn and .btn-danger do."""
        if one.specificity != other.specificity or _pseudo_element(one) != _pseudo_element(other):
            return False
        ours, theirs = _in_any_state(one), _in_any_state(other)
        is_modifier = len(one.compounds) == 1 and one.key.startswith(".") and other.key.startswith(f"{one.key}-")
        if ours.compounds == theirs.compounds or (is_modifier and len(ours.compounds[0][1]) == 1):
            return True
        return not self._matches(sheet.frame, sheet.root, ours).isdisjoint(
            self._matches(sheet.frame, sheet.root, theirs)
        )

    def _select(self, frame: FrameKey, root: int, selector: Selector) -> frozenset[int]:
        matcher = self._matcher(frame)
        inside = matcher.tree.elements(root, (CONTENT, SHADOW))
        return frozenset(node.number for node in inside if matcher.matches(selector, node, selector.switches))


@lru_cache(maxsize=20_000)
def _in_any_state(selector: Selector) -> Selector:
    """Without its pseudo-element, and without the pseudo-classes that may come to hold."""

    def lasts(simple: Simple) -> bool:
        return simple.kind != "element" and (simple.kind != "pseudo" or bool(STRUCTURAL.fullmatch(simple.name)))

    return Selector(selector.text, tuple((link, tuple(filter(lasts, own))) for link, own in selector.compounds))


def _pseudo_element(selector: Selector) -> list[str]:
    return [simple.name for simple in selector.compounds[-1][1] if simple.kind == "element"]


def _layers(at: Sequence[str]) -> list[str]:
    return [" ".join(rule.split()) for rule in at if rule.startswith("@layer")]
