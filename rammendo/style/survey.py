"""Every text of a page, hidden ones too, in every state that its rules tell apart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rammendo.model.tree import CONTENT, TreeNode
from rammendo.store.blobs import Blobs
from rammendo.style.at_fault import AT_FAULT
from rammendo.style.cascade import PAINTS, Cascade, ComputedStyle, StyleState
from rammendo.style.content import LAYOUT, NEVER_SHOWN, prose_around
from rammendo.style.document import StyledDocument
from rammendo.style.elements import CONTROLS, is_link
from rammendo.style.paint import Paint, paint_of, states_of

# Enough for a sample of a site's pages, and those of two causes.
SURVEYS_KEPT = 36
ICON_CLASS = re.compile(r"icon|^(fa|bi|mdi|ti|ri)[a-z]?(-|$)")


@dataclass(frozen=True)
class Use:
    """One text in one state. It stands for all the texts that are styled alike."""

    survey: "Survey"
    node: int
    style: ComputedStyle
    state: StyleState
    paint: Paint
    # The same text on the same screen while the visitor does nothing.
    resting: Paint


class Survey:
    def __init__(self, document: StyledDocument) -> None:
        self.document, self.tree = document, document.tree
        self.paints, self.layout = Cascade(document, PAINTS), Cascade(document, LAYOUT)
        self.faults = Cascade(document, AT_FAULT)

    @cached_property
    def whole(self) -> Cascade:
        """With every rule, so that fewer elements share a style."""
        return Cascade(self.document)

    @cached_property
    def _texts(self) -> list[int]:
        return [node.number for node in self.tree.elements(skip=(CONTENT, *NEVER_SHOWN)) if self._shows_text(node)]

    def _shows_text(self, node: TreeNode) -> bool:
        if node.tag in CONTROLS:
            return node.attributes.get("type") not in ("hidden", "checkbox", "radio", "range", "color")
        is_icon = not node.children and (node.tag == "i" or any(map(ICON_CLASS.search, node.classes)))
        return is_icon or bool(self.tree.own_text(node.number))

    def _use(self, node: int, style: ComputedStyle, state: StyleState) -> Use:
        idle = StyleState(state.screen, frozenset(one for one in state.on if one.kind != "action"))
        return Use(self, node, style, state, paint_of(style, state), paint_of(style, idle))

    def at_rest(self, node: int) -> Use:
        return self._use(node, self.paints.style(node), self.paints.rest)

    @cached_property
    def uses(self) -> list[Use]:
        styles = {self.paints.style(node): node for node in reversed(self._texts)}
        every = (
            self._use(n, style, s) for style, n in reversed(styles.items()) for s in states_of(style, self.paints.rest)
        )
        distinct: dict[object, Use] = {}
        for use in every:
            distinct.setdefault((use.style, use.paint, use.resting), use)
        return list(distinct.values())

    def compared(self, after: Cascade) -> Iterator[tuple[Use, Use]]:
        """Each use, and the same text in the same state in another cascade of this page."""
        pairs = {(self.paints.style(node), after.style(node)): node for node in reversed(self._texts)}
        for (old, new), node in reversed(pairs.items()):
            if old is new:
                yield from ((use, use) for use in self._uses_by_style[old])
                continue
            for state in dict.fromkeys([*states_of(old, after.rest), *states_of(new, after.rest)]):
                yield self._use(node, old, state), self._use(node, new, state)

    @cached_property
    def _uses_by_style(self) -> dict[ComputedStyle, list[Use]]:
        found = defaultdict(list)
        for use in self.uses:
            found[use.style].append(use)
        return found

    @cached_property
    def plain_links(self) -> list[tuple[TreeNode, TreeNode]]:
        """The links in running text that only their colour marks, each with its block."""
        links = (node for node in self.tree.elements() if is_link(node))
        bare = (link for link in links if "underline" not in self.layout.keyword(link.number, "text-decoration-line"))
        in_prose = ((link, prose_around(self.layout, link)) for link in bare)
        return [(link, block) for link, block in in_prose if block and not self._is_marked(link, block)]

    def _is_marked(self, link: TreeNode, block: TreeNode) -> bool:
        def own(name: str) -> str:
            return self.whole.keyword(link.number, name)

        lined = any(re.search(r"solid|dotted|dashed", own(name)) for name in ("border", "border-bottom"))
        return lined or (own("font-weight") in ("bold", "bolder", "600", "700") and block.tag not in ("th", "dt"))


@lru_cache(maxsize=SURVEYS_KEPT)
def survey_of(blobs: Blobs, frozen: str, frame: int) -> Survey:
    """Tracing causes, writing requests and the built-in rules share what is worked out about a frame."""
    return Survey(StyledDocument.load(blobs, frozen, frame))
