"""One fix on its way into a patch."""

from dataclasses import dataclass, field
from functools import cached_property

from rammendo.patch.edit.changes import Change, changes_between
from rammendo.patch.edit.steps import SourceStep
from rammendo.patch.parse.page import Node, PageTree, parse_after
from rammendo.patch.parse.source import Element
from rammendo.patch.refusal import Refusal
from rammendo.patch.selection import Chosen

# A frame of a page: the page's URL as it was listed, and the frame's number.
FrameKey = tuple[str, int]


@dataclass(eq=False)
class Proposal:
    chosen: Chosen
    page: PageTree
    # Set once it is placed.
    element: Element | None = None
    steps: list[SourceStep] = field(default_factory=list)
    refusal: Refusal | None = None

    @property
    def frame(self) -> FrameKey:
        return self.chosen.finding.url, self.chosen.finding.frame

    @property
    def target(self) -> Node:
        return self.page.nodes[self.chosen.finding.node]

    @cached_property
    def after(self) -> Node:
        return parse_after(self.chosen.after, self.target, self.chosen.finding.surroundings)

    @cached_property
    def changes(self) -> list[Change]:
        return changes_between(self.target, self.after)

    @property
    def keys(self) -> frozenset[object]:
        return frozenset(step.key for step in self.steps)

    @property
    def done(self) -> bool:
        return all(step.done for step in self.steps)
