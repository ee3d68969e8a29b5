"""Weighs a template's element as the source of a page's, by its content, its neighbours and its ancestors.

Whatever the template always renders with the element must be in the page, in the same order. Each such value, run of
text or neighbour is a hit if the page has it, and a miss if not. Whatever no code could have added is a miss too.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rammendo.model.tree import RAW_TEXT
from rammendo.patch.locate.likeness import KnownChanges, agreement, same_tag
from rammendo.patch.parse.page import Node
from rammendo.patch.parse.source import Element, Hole, Scope, Text
from rammendo.patch.parse.values import HOLE, can_render, comparable

# Builds and scripts add and drop these freely.
UNSEEN = frozenset("script style link meta noscript template base #shadow #content".split())
# The browser puts these in where the source leaves them out.
IMPLIED = frozenset("tbody colgroup".split())
DEEPEST = 60
TABLE_CELLS = 40_000

Item = Element | str


class Fit(NamedTuple):
    misses: int = 0
    hits: int = 0

    def plus(self, other: "Fit") -> "Fit":
        return Fit(self.misses + other.misses, self.hits + other.hits)

    @property
    def cost(self) -> tuple[int, int]:
        return self.misses, -self.hits


class Weighed(NamedTuple):
    element: Element
    own: Fit
    # With its neighbours and ancestors.
    whole: Fit


class Scorer:
    """For one page."""

    def __init__(self, known: KnownChanges) -> None:
        self.known = known
        self._fits: dict[tuple[Element, Node], Fit | None] = {}

    def own_fit(self, element: Element, node: Node) -> Fit | None:
        return self._fit(element, node, 0) if same_tag(element, node, self.known) else None

    def weigh(self, element: Element, node: Node) -> Weighed | None:
        if (own := self.own_fit(element, node)) is None:
            return None
        whole, scope, source, shown = own, element.scope, element, node
        while (parent := self._source_parent(source)) and (holder := self._page_parent(shown)):
            ours, theirs = list(self._rendered(parent, scope, source)), list(self._shown(holder, shown))
            i, j = ours.index(source), theirs.index(shown)
            edge: list[Item] = [HOLE] if parent.tag == "#root" else []
            whole = whole.plus(self._compare([*edge, *ours[:i]], theirs[:j], 0))
            whole = whole.plus(self._compare([*ours[i + 1 :], *edge], theirs[j + 1 :], 0))
            if parent.tag == "#root":
                break
            if not same_tag(parent, holder, self.known):
                return None
            hits = agreement(parent, holder, self.known)
            # A direct parent with other attributes rules it out, except <html> and <body>, which scripts often change.
            if hits is None and source is element and holder.tag not in ("html", "body"):
                return None
            whole = whole.plus(Fit(misses=1) if hits is None else Fit(hits=hits + 1))
            source, shown = parent, holder
        return Weighed(element, own, whole)

    def _is_passed_over(self, item: Element | Node) -> bool:
        """A wrapper that a fix adds or removes is looked through on both sides."""
        return item.tag in IMPLIED or item.signature in self.known.elements

    def _source_parent(self, element: Element) -> Element | None:
        parent = element.parent
        while parent and self._is_passed_over(parent):
            parent = parent.parent
        return parent

    def _page_parent(self, node: Node) -> Node | None:
        return next((above for above in node.ancestors() if not self._is_passed_over(above)), None)

    def _rendered(self, parent: Element, scope: Scope, kept: Element | None = None) -> Iterator[Item]:
        """The children that are sure to be rendered when `scope` is, with a hole for the others."""
        for child in parent.children:
            if isinstance(child, Hole) or (child is not kept and child.scope != scope[: len(child.scope)]):
                yield HOLE
            elif isinstance(child, Text):
                yield parent.document.read(child)
            elif child is not kept and self._is_passed_over(child):
                yield from self._rendered(child, scope, kept)
            elif child is kept or child.tag not in UNSEEN or (kept and kept in child.elements()):
                yield child

    def _shown(self, parent: Node, kept: Node | None = None) -> Iterator[Node | str]:
        for child in parent.children:
            if isinstance(child, str) or child is kept:
                yield child
            elif self._is_passed_over(child):
                yield from self._shown(child, kept)
            elif child.tag not in UNSEEN:
                yield child

    def _fit(self, element: Element, node: Node, depth: int) -> Fit | None:
        if (element, node) not in self._fits:
            hits = agreement(element, node, self.known)
            if hits is None and element.tag == node.tag and node.tag in ("html", "body"):
                hits = 0
            fit = None if hits is None else Fit(hits=hits)
            if fit is not None and depth < DEEPEST and node.tag not in RAW_TEXT and node.tag != "textarea":
                ours = list(self._rendered(element, element.scope))
                fit = fit.plus(self._compare(ours, list(self._shown(node)), depth + 1))
            self._fits[element, node] = fit
        return self._fits[element, node]

    def _compare(self, ours: Sequence[Item], theirs: Sequence[Node | str], depth: int) -> Fit:
        elements = [item for item in ours if isinstance(item, Element) or item == HOLE]
        nodes = [item for item in theirs if isinstance(item, Node)]
        texts = [item for item in ours if isinstance(item, str)]
        return self._texts(texts, "".join(item for item in theirs if isinstance(item, str))).plus(
            self._elements(elements, nodes, depth)
        )

    def _texts(self, pieces: list[str], shown: str) -> Fit:
        pattern, text = comparable("".join(pieces)), comparable(shown)
        if not can_render(pattern, text):
            pattern, text = self.known.without_words(pattern), self.known.without_words(text)
        if not can_render(pattern, text):
            return Fit(misses=1)
        return Fit(hits=sum(len(piece) > 1 for piece in pattern.split(HOLE)))

    def _elements(self, items: list[Item], nodes: list[Node], depth: int) -> Fit:
        """The pairing in order with the fewest misses, found like an edit distance. A hole matches any nodes."""
        if len(items) * len(nodes) > TABLE_CELLS and len(items) == len(nodes):
            half = len(items) // 2
            first = self._elements(items[:half], nodes[:half], depth)
            return first.plus(self._elements(items[half:], nodes[half:], depth))
        miss = Fit(misses=1)
        # A framework, or the browser, makes a <head> where the source has none.
        extras = [Fit() if node.tag == "head" else miss for node in nodes]
        row = list(accumulate(extras, Fit.plus, initial=Fit()))
        for item in items:
            above, row = row, [row[0] if isinstance(item, str) else row[0].plus(miss)]
            for index, node in enumerate(nodes):
                if isinstance(item, str):
                    ways = [above[index + 1], row[index]]
                else:
                    ways = [above[index + 1].plus(miss), row[index].plus(extras[index])]
                    if (fit := self._fit(item, node, depth)) is not None:
                        ways.append(above[index].plus(Fit(min(fit.misses, 2), fit.hits + 1)))
                row.append(min(ways, key=lambda way: way.cost))
        return row[-1]
