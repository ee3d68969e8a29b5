"""What is known of one finding's cause, before findings are grouped."""

from dataclasses import dataclass

from rammendo.model.records import ElementSource
from rammendo.model.tree import TreeNode, start_tag
from rammendo.model.values import CauseKind
from rammendo.style.survey import Survey
from rammendo.style.values import Written


@dataclass(frozen=True, slots=True)
class Trace:
    kind: CauseKind
    title: str
    # Findings of a site with equal keys have one cause, so one list of edits must fit all their pages.
    key: tuple[object, ...]
    # What the cause's id is made from, if the key holds something that a rebuild of the site would change.
    name: tuple[object, ...] = ()
    # Set where each element needs an edit of its own. Elements then share a cause if they are on the same pages.
    instance: str | None = None
    written: Written | None = None
    element: ElementSource | None = None
    # Why the cause could not be traced, if it is only a group of findings that look alike.
    untraced: str | None = None


def element_source(
    frame: Survey, node: TreeNode, through: TreeNode | None = None, role: str | None = None
) -> ElementSource:
    selector = frame.document.namer.selector
    return ElementSource(
        selector=selector(node.number),
        through=selector(through.number) if through and through is not node else None,
        start_tag=start_tag(node)[:200],
        role=role,
    )
