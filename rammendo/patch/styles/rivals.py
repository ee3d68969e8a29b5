"""What must be repeated behind an override, so that it acts as an edit of the original rule would.

At the end of a sheet, a rule also beats the later rules of its own specificity that used to beat it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.appending import AddedDeclaration, joined
from rammendo.patch.styles.rules import WrittenRule
from rammendo.patch.styles.selectors import overlap, value_key
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.style.matching import DescribedSelector, SelectorMatcher, describe_selectors

# A rule, and the rank of its sheet in the page.
Ranked = tuple[int, ServedSheet, WrittenRule]


class Rivals:
    def __init__(self, pages: ScannedPages) -> None:
        self._matcher = cache(lambda frame: SelectorMatcher(pages.tree(frame).tree))
        self._matches = cache(self._select)

    def of(self, added: AddedDeclaration, later: Sequence[Ranked]) -> Iterator[AddedDeclaration]:
        """The declarations among `later` that would beat it by their order alone, for the selectors that would."""
        own = describe_selectors(added.selector)
        for rank, sheet, rule in later:
            at = (*sheet.conditions, *rule.at)
            if not rule.selector or _layers(at) != _layers(added.at):
                continue
            for one in rule.declarations:
                if one.important != added.important or not overlap(one.name, added.name):
                    continue
                if (one.name, value_key(one.value)) == (added.name, value_key(added.value)):
                    continue
                theirs = describe_selectors(rule.selector)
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

    def _can_meet(self, sheet: ServedSheet, one: DescribedSelector, other: DescribedSelector) -> bool:
        """Whether both can match one element: on this page, or anywhere, as .btn and .btn-danger do."""
        if one.specificity != other.specificity or one.pseudo_element != other.pseudo_element:
            return False
        is_one_class = re.fullmatch(r"\.[\w-]+", one.lasting)
        if one.lasting == other.lasting or (is_one_class and other.lasting.split()[-1].startswith(f"{one.lasting}-")):
            return True
        ours, theirs = (self._matches(sheet.frame, sheet.root, selector.widest) for selector in (one, other))
        return not ours.isdisjoint(theirs)

    def _select(self, frame: FrameKey, root: int, selector: str) -> frozenset[int]:
        return frozenset(self._matcher(frame).select(selector, root))


def _layers(at: Sequence[str]) -> list[str]:
    return [" ".join(rule.split()) for rule in at if rule.startswith("@layer")]
