"""A style sheet serves many pages. A rule that a fix writes has been tried if it matches something on any of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rammendo.judge.observe.observation import RuleChange


@dataclass
class RuleUse:
    """Both sets hold a rule's selector, followed by the conditions around it."""

    written: set[tuple[str, ...]] = field(default_factory=set)
    matched: set[tuple[str, ...]] = field(default_factory=set)

    def note(self, rules: Iterable[RuleChange]) -> None:
        for rule in rules:
            if rule.edited:
                (self.matched if rule.nodes else self.written).add((rule.selector, *rule.at))


def untried_selectors(uses: Iterable[RuleUse]) -> list[str]:
    written, matched = set[tuple[str, ...]](), set[tuple[str, ...]]()
    for use in uses:
        written |= use.written
        matched |= use.matched
    return sorted(selector for selector, *_ in written - matched)
