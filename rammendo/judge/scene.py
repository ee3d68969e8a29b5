"""The changes between two pages, seen from the findings that they are meant to fix."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from rammendo.judge.subtract.changes import Change
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.records import Finding
from rammendo.model.results import Results

C = TypeVar("C", bound=Change)
T = TypeVar("T")
NAMING = ("alt", "aria-label", "aria-labelledby", "title")


@dataclass(frozen=True)
class Scene:
    pair: PagePair
    changes: Sequence[Change]
    # All of one rule, in the frame that `pair` shows.
    findings: Sequence[Finding]
    # axe's results for the first page.
    baseline: Results
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """For what a remedy would otherwise work out again for each change."""
        if key not in self._memo:
            self._memo[key] = work()
        found: T = self._memo[key]
        return found

    @property
    def rule(self) -> str:
        return self.findings[0].rule

    @cached_property
    def targets(self) -> frozenset[int]:
        return frozenset(finding.node for finding in self.findings)

    @cached_property
    def failing(self) -> frozenset[int]:
        """Every element of the frame that failed the rule. A fix may mend more than it was asked about."""
        frame = self.findings[0].frame
        return self.targets | {
            one.node for one in self.baseline.violations if (one.rule, one.frame) == (self.rule, frame)
        }

    @cached_property
    def around_failing(self) -> frozenset[int]:
        """The failing elements and those that hold them, before or after."""
        trees = ((self.pair.before, self.pair.old), (self.pair.after, self.pair.new))
        return self.failing | {
            one.number for tree, has in trees for n in self.failing if n in has for one in tree.ancestors(n)
        }

    def is_inside_failing(self, node: int) -> bool:
        """Whether it is a failing element, or inside one."""
        return node in self.failing or not self.failing.isdisjoint(self.pair.above(node))

    def is_near_failing(self, node: int) -> bool:
        return node in self.around_failing or self.is_inside_failing(node)

    @cached_property
    def flagged(self) -> frozenset[str]:
        """The ARIA attributes that axe's messages name."""
        messages = " ".join(f"{check.message} {check.data}" for finding in self.findings for check in finding.checks)
        return frozenset(re.findall(r"aria-[\w-]*", messages))

    @cached_property
    def _by_node(self) -> dict[int, list[Change]]:
        found: dict[int, list[Change]] = {}
        for change in self.changes:
            found.setdefault(change.node, []).append(change)
        return found

    def of(self, kind: type[C], node: int | None = None) -> Iterator[C]:
        """The changes of one kind, to one element or to any."""
        return (one for one in (self.changes if node is None else self._by_node.get(node, ())) if isinstance(one, kind))

    def has(self, kind: type[Change], node: int | None = None) -> bool:
        return next(self.of(kind, node), None) is not None

    def wraps(self, node: int) -> bool:
        """Whether a new element holds something that was there before."""
        return any(
            one.number in self.pair.old or one.number in self.pair.heirs for one in self.pair.after.elements(node)
        )


def scenes_of(
    pair: PagePair, changes: Sequence[Change], findings: Sequence[Finding], baseline: Results
) -> dict[str, Scene]:
    """By rule."""
    rules = dict.fromkeys(finding.rule for finding in findings)
    return {rule: Scene(pair, changes, [one for one in findings if one.rule == rule], baseline) for rule in rules}
