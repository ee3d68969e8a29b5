"""One element of a template renders many. Refuses a fix for one of them that would be wrong for the others."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rammendo.patch.edit.steps import RenameStep, SetStep, SourceStep, SpliceStep
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import Node, tokens_of
from rammendo.patch.parse.source import Element
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Refusal, RefusalKind
from rammendo.patch.scanned import FrameKey, Instance

# Values that are true of one element only.
PARTICULAR = frozenset(
    """alt title aria-label aria-labelledby aria-describedby aria-description aria-controls id for headers placeholder
    value label summary lang href src name accesskey autocomplete""".split()
)
# Values that say which image, link or field an element is.
SUBJECT = ("src", "srcset", "href", "data", "name", "id")
WHOLE_PAGE = ("html", "head", "body", "main")


@dataclass(frozen=True)
class Sharing:
    instances: Callable[[Element], Sequence[Instance]]
    # The rules that each element fails, and the fixes that were given or would be, had they been tried there.
    failing: set[tuple[FrameKey, int, str]]
    offered: dict[tuple[FrameKey, int, str], Proposal]

    def check(self, proposal: Proposal, finder: SourceFinder) -> None:
        """Raises Refusal."""
        for step in proposal.steps:
            if step.element.in_loop and _is_one_to_a_page(step):
                detail = "a page may have only one such element, and the loop can make several"
                raise Refusal(RefusalKind.IN_LOOP, detail, [step.element])
        if proposal.is_local and proposal.element:
            self._check_local(proposal, proposal.element, finder)
        else:
            for step in proposal.steps:
                self._check_elsewhere(proposal, step, finder)

    @cached_property
    def _made_for(self) -> set[tuple[object, Node | None]]:
        return {(step.key, step.node) for proposal in self.offered.values() for step in proposal.steps}

    def _in_variant(self, element: Element, proposal: Proposal) -> list[Instance]:
        """Its instances in the proposal's own variant. The other variants would only repeat them."""
        return [one for one in self.instances(element) if one[0].page.variant == proposal.frame.page.variant]

    def _check_elsewhere(self, proposal: Proposal, step: SourceStep, finder: SourceFinder) -> None:
        """A step away from the finding's element may reach only elements that some fix changes in the same way."""
        if step.node is None or step.done:
            return
        element, instances = step.element, self._in_variant(step.element, proposal)
        others = [(frame, node) for frame, node in instances if (step.key, node) not in self._made_for]
        if any(frame == proposal.frame or _restyles(step) for frame, _ in others):
            detail = "the same source renders elements that the fix leaves alone, and would change those too"
            raise Refusal(RefusalKind.IN_LOOP if element.in_loop else RefusalKind.SHARED, detail, [element])
        if _is_particular(step):
            self._check_wording(proposal, element, step, finder, step.node)

    def _check_local(self, proposal: Proposal, element: Element, finder: SourceFinder) -> None:
        rule = proposal.chosen.finding.rule
        others = [(frame, node) for frame, node in self._in_variant(element, proposal) if node is not proposal.target]
        restyles = any(map(_restyles, proposal.steps))
        for frame, node in others:
            if (frame == proposal.frame or restyles) and (frame, node.number, rule) not in self.failing:
                detail = f"the same source renders elements that do not fail {rule}, and would change those too"
                raise Refusal(RefusalKind.IN_LOOP if element.in_loop else RefusalKind.SHARED, detail, [element])
        self._check_inside(proposal)
        for step in filter(_is_particular, proposal.steps):
            named = step.element if isinstance(step, SetStep) else element
            self._check_wording(proposal, named, step, finder, proposal.target)

    def _check_inside(self, proposal: Proposal) -> None:
        """An edit to a loop inside the fixed element is allowed only if the fix makes it in every round."""
        inside, taken = set(proposal.target.elements()), Counter(step.key for step in proposal.steps)
        for step in proposal.steps:
            if not step.done and sum(node in inside for _, node in self.instances(step.element)) > taken[step.key]:
                detail = "it changes some of the elements that one piece of source renders, and not all alike"
                raise Refusal(RefusalKind.IN_LOOP, detail, [step.element])

    def _check_wording(
        self, proposal: Proposal, element: Element, step: SourceStep, finder: SourceFinder, target: Node
    ) -> None:
        """Words that describe one element must not reach others that show something else."""
        instances = self._in_variant(element, proposal)
        here = [node for frame, node in instances if frame == proposal.frame]
        own = next((node for node in here if node is target or target in node.ancestors()), None)
        varies = any(_computes_subject(inner) for inner in _with_pictures(element))
        if element.in_loop or step.element.in_loop or len(here) > 1:
            agreed = len(here) > 1 and all(self._has_step(proposal, node, step) for node in here)
            if varies or not agreed:
                where = "in a loop" if element.in_loop or step.element.in_loop else f"{len(here)} times on the page"
                detail = f"its wording is for one element, and the source is rendered {where}"
                raise Refusal(RefusalKind.IN_LOOP, detail, [element])
        same_everywhere = len(instances) > 1 and len({tuple(_subject(node)) for _, node in instances}) == 1
        if varies and not (same_everywhere or finder.serves_only_this_page(element)):
            detail = "its wording is for one image, link or field, and the source computes which"
            raise Refusal(RefusalKind.COMPUTED, detail, [element])
        of_the_page = isinstance(step, SpliceStep) and element.tag in WHOLE_PAGE and not element.document.static
        for frame, node in instances:
            if frame != proposal.frame and own and (of_the_page or _shows_something_else(node, own, step)):
                other = self.offered.get((frame, node.number, proposal.chosen.finding.rule))
                if (step.key, node) not in self._made_for and (other is None or step.key not in other.keys):
                    raise Refusal(
                        RefusalKind.SHARED, "its wording is for one page, and other pages share the source", [element]
                    )

    def _has_step(self, proposal: Proposal, node: Node, step: SourceStep) -> bool:
        if (step.key, node) in self._made_for:
            return True
        keys = ((proposal.frame, above.number, proposal.chosen.finding.rule) for above in (node, *node.ancestors()))
        return any(step.key in self.offered[key].keys for key in keys if key in self.offered)


def _is_one_to_a_page(step: SourceStep) -> bool:
    if isinstance(step, SetStep):
        return (step.slot[0], step.value) in (("role", "main"), ("aria-level", "1"))
    return isinstance(step, RenameStep) and step.tag.lower() in ("main", "h1")


def _restyles(step: SourceStep) -> bool:
    return isinstance(step, SetStep) and step.slot[0] in ("style", "class")


def _is_particular(step: SourceStep) -> bool:
    if isinstance(step, SetStep):
        return step.slot[0] in PARTICULAR and step.value is not None and step.element.tag != "html"
    tokens = step.new if isinstance(step, SpliceStep) else ()
    return any(t.kind == "word" or (t.kind == "open" and PARTICULAR & t.node.attributes.keys()) for t in tokens)


def _with_pictures(element: Element) -> Iterator[Element]:
    """A link or a button is known by the picture in it too."""
    return element.elements() if element.tag in ("a", "button") else iter([element])


def _computes_subject(element: Element) -> bool:
    return element.spread or any(a.name in SUBJECT and a.computed and not a.constant for a in element.attributes)


def _shows_something_else(other: Node, own: Node, step: SourceStep) -> bool:
    """Another image, link or field, or a block that lacks the words from which the name was taken."""
    name = " ".join((step.value or "").split()) if isinstance(step, SetStep) else ""
    return _subject(other) != _subject(own) or (name in _words(own) and name not in _words(other))


def _words(node: Node) -> str:
    return " ".join(token.word for token in tokens_of(node.children, node) if token.kind == "word")


def _subject(node: Node) -> list[str]:
    """Which image, link or field it is. Only the end of an address counts, as relative ones differ by page."""
    inside = node.elements() if node.tag in ("a", "button") else [node]
    return [inner.attributes.get(name, "").rstrip("/").rpartition("/")[2] for inner in inside for name in SUBJECT]
