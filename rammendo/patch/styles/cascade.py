"""What must be repeated behind an override, so that it acts as an edit of the original rule would.

At the end of a sheet, a rule also beats the later rules of its own specificity that used to beat it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from rammendo.model.fix import DOCUMENT
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.appending import Added, joined
from rammendo.patch.styles.rules import StyleRule
from rammendo.patch.styles.selectors import in_any_state, overlap, selector_key, specificity, split_list, value_key
from rammendo.patch.styles.sheets import PageSheet

# A rule, and the rank of its sheet in the page.
Ranked = tuple[int, PageSheet, StyleRule]


class Cascade:
    def __init__(self, pages: ScannedPages) -> None:
        self._page = cache(lambda key: LexborHTMLParser("<!doctype html>" + _html(pages, key)))
        self._matches = cache(self._select)

    def rivals(self, added: Added, later: Sequence[Ranked]) -> Iterator[Added]:
        """The declarations among `later` that would beat it by their order alone, for the selectors that would."""
        own = split_list(added.selector)
        for rank, sheet, rule in later:
            at = (*sheet.conditions, *rule.at)
            if not rule.selector or _layers(at) != _layers(added.at):
                continue
            theirs = split_list(rule.selector)
            if not {*map(specificity, theirs)} & {*map(specificity, own)}:
                continue
            for one in rule.declarations:
                same = (one.name, value_key(one.value)) == (added.name, value_key(added.value))
                if same or one.important != added.important or not overlap(one.name, added.name):
                    continue
                if tied := [other for other in theirs if any(self._can_meet(sheet, s, other) for s in own)]:
                    order = (rank, rule.start, one.start)
                    yield Added(at, ", ".join(tied), one.name, one.value, one.important, order, rule)

    def repeated(self, added: Added, later: Sequence[Ranked], most: int) -> list[Added]:
        """Its rivals, their rivals and so on. It stops once there are more than `most`."""
        found: dict[tuple[float, ...], Added] = {}
        waiting = [added]
        while waiting and len(found) <= most:
            current = waiting.pop()
            for rival in self.rivals(current, [one for one in later if (one[0], one[2].start) > current.order[:2]]):
                if (merged := joined(found.get(rival.order), rival)) != found.get(rival.order):
                    found[rival.order] = merged
                    waiting.append(merged)
        return list(found.values())

    def _can_meet(self, sheet: PageSheet, one: str, other: str) -> bool:
        """Whether both can match one element: on this page, or anywhere, as .btn and .btn-danger do."""
        (ours, our_part), (theirs, their_part) = in_any_state(one), in_any_state(other)
        if specificity(one) != specificity(other) or our_part != their_part:
            return False
        if selector_key(ours) == selector_key(theirs) or (
            re.fullmatch(r"\.[\w-]+", ours) and theirs.startswith(f"{ours}-")
        ):
            return True
        matches = [self._matches(sheet.frame, selector) for selector in (ours, theirs)]
        if sheet.root != DOCUMENT or matches[0] is None or matches[1] is None:
            return True
        return not matches[0].isdisjoint(matches[1])

    def _select(self, frame: FrameKey, selector: str) -> frozenset[int] | None:
        try:
            return frozenset(node.mem_id for node in self._page(frame).css(selector))
        except SelectolaxError:
            return None


def _layers(at: Sequence[str]) -> list[str]:
    return [" ".join(rule.split()) for rule in at if rule.startswith("@layer")]


def _html(pages: ScannedPages, key: FrameKey) -> str:
    tree = pages.tree(key).tree
    return "".join(map(tree.html, tree[DOCUMENT].children))
