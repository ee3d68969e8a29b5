"""One finding's fix on its way into a patch."""

from dataclasses import dataclass, field
from functools import cached_property

from rammendo.model.fix import Fix
from rammendo.patch.edit.changes import MarkupChange, nodes_of
from rammendo.patch.edit.steps import SourceStep
from rammendo.patch.parse.page import Node, PageTree
from rammendo.patch.parse.source import Element
from rammendo.patch.refusal import Refusal
from rammendo.patch.scanned import FrameKey
from rammendo.patch.selection import Chosen
from rammendo.patch.styles.steps import StyleStep


@dataclass(eq=False)
class Proposal:
    chosen: Chosen
    page: PageTree
    fix: Fix
    changes: list[MarkupChange]
    # The source of the finding's element. A fix that is made elsewhere can be placed without it.
    element: Element | None = None
    steps: list[SourceStep] = field(default_factory=list)
    styles: list[StyleStep] = field(default_factory=list)
    # Why the fix's edits of some other elements are not among the steps.
    omitted: list[Refusal] = field(default_factory=list)
    refusal: Refusal | None = None

    @property
    def frame(self) -> FrameKey:
        return FrameKey.of(self.chosen.finding)

    @property
    def target(self) -> Node:
        return self.page.nodes[self.chosen.finding.node]

    @cached_property
    def is_local(self) -> bool:
        """Whether it changes markup, and only that of the finding's own element."""
        inside = set(self.target.elements())
        return bool(self.changes) and all(inside.issuperset(nodes_of(change)) for change in self.changes)

    @property
    def is_somewhere_in_the_page(self) -> bool:
        """axe blames `<html>` for what a page lacks. Pages that share that tag each mend this in their own content."""
        edited = (node for change in self.changes for node in nodes_of(change))
        return self.target.tag == "html" and all(node.tag not in ("html", "head", "title") for node in edited)

    @property
    def keys(self) -> frozenset[object]:
        return frozenset(step.key for step in self.all_steps)

    @property
    def all_steps(self) -> list[SourceStep | StyleStep]:
        return [*self.steps, *self.styles]

    @property
    def done(self) -> bool:
        return all(step.done for step in self.all_steps)
