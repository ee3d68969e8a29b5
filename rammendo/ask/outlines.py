"""The structure of a page as plain text: its blocks, its headings, and a parent's children."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby

from rammendo.ask.evidence import MOST_RULES, listing, written_text
from rammendo.ask.pages import Located
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.markup import quoted
from rammendo.model.tree import TreeNode
from rammendo.style.content import Heading, body_of, headings, is_announced, landmark_of
from rammendo.style.survey import Survey

MOST_HEADINGS, MOST_BLOCKS, DEEPEST_BLOCK, LONGEST_RUN = 60, 50, 6, 12
WORDLESS_CONTENT = ("img", "svg", "video", "iframe", "canvas", "a", "button", "input", "select", "textarea")
# A block with this share of the page's words is a wrapper, and its own blocks are listed too.
WRAPPER_SHARE = 0.6
# The properties in which the browser's own styles for h1 to h6 differ, and those that sites most often add.
HEADING_LOOK = re.compile(r"font|margin|color|line-height|text-transform|letter-spacing|display|border|padding")


@lru_cache(maxsize=4)
def _headings_of(survey: Survey) -> list[Heading]:
    return list(headings(survey.layout))


def heading_outline(located: Sequence[Located]) -> str:
    """Of a long outline, the part around the first heading that fails."""
    survey, failing = located[0].survey, {one.finding.node for one in located if one.survey is located[0].survey}
    every = _headings_of(survey)
    first = next((at for at, one in enumerate(every) if one.node.number in failing), 0)
    start = max(min(first - MOST_HEADINGS // 2, len(every) - MOST_HEADINGS), 0)
    lines = (
        f"{'FAILS ' if one.node.number in failing else ''}level {one.level} {quoted(one.text, 50)}: "
        + survey.document.namer.selector(one.node.number)
        for one in every[start:]
    )
    earlier = f"({start:,} earlier headings are left out)\n" if start else ""
    return earlier + listing(lines, MOST_HEADINGS, "headings") or "(the page has no headings)"


def heading_styles(located: Sequence[Located]) -> str:
    """What another tag would change. A finding about the whole page stands for the page's first heading."""
    survey = located[0].survey
    known = [one.node.number for one in _headings_of(survey)]
    chosen = [one.finding.node for one in located if one.survey is survey and one.finding.node in known] or known[:1]
    lines = [
        written_text(written)
        for number in chosen
        for name, written in survey.whole.style(number).declared(survey.whole.rest).items()
        if HEADING_LOOK.match(name)
    ]
    by_tag = "Where these set no size, weight or margin, the tag gives it, and another tag would change it."
    return (
        "\n".join(filter(None, [listing(lines, MOST_RULES, "declarations") or "(no rule)", by_tag])) if chosen else ""
    )


def body_outline(located: Sequence[Located]) -> str:
    """The page's landmarks, its main blocks, and the blocks that lead to the findings."""
    survey = located[0].survey
    return _BodyOutline(_blocks_of(survey), [one for one in located if one.survey is survey]).text()


class _Blocks:
    """What all the outlines of one page share."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.tree, self.body = survey, survey.tree, body_of(survey.tree)
        self.landmarks = {node.number: role for node in self.tree.elements() if (role := landmark_of(self.tree, node))}
        self.holds_landmark = {above.number for number in self.landmarks for above in self.tree.ancestors(number)}
        self.selector, self.content = survey.document.namer.selector, cache(self._content)
        self.shown_children, self.words = cache(self._shown_children), cache(lambda n: len(self.tree.text(n).split()))

    def _shown_children(self, number: int) -> list[TreeNode]:
        children = (self.tree[child] for child in self.tree[number].children)
        return [one for one in children if one.is_element and one.tag != "br" and is_announced(self.survey.layout, one)]

    def _content(self, number: int) -> str:
        if words := self.words(number):
            return f"{words} words, {quoted(self.tree.text(number), 60)}"
        tags = dict.fromkeys(f"<{one.tag}>" for one in self.tree.elements(number) if one.tag in WORDLESS_CONTENT)
        return f"no words, but {' and '.join(tags)}" if tags else "empty"

    def is_wrapper(self, number: int) -> bool:
        """Whether it holds most of the page's words, outside any landmark."""
        in_landmark = any(one.number in self.landmarks for one in (self.tree[number], *self.tree.ancestors(number)))
        return bool(self.body and self.words(number) > WRAPPER_SHARE * self.words(self.body.number) and not in_landmark)


_blocks_of = lru_cache(maxsize=4)(_Blocks)


class _BodyOutline:
    def __init__(self, blocks: _Blocks, located: Sequence[Located]) -> None:
        self._blocks = blocks
        self._failing = {one.finding.node for one in located}
        strays = (one.node for one in located if has_trait(one.finding.rule, Trait.BLAMES_OUTERMOST))
        self._strays_inside = Counter(above.number for node in strays for above in blocks.tree.ancestors(node.number))

    def text(self) -> str:
        """Of a large page, the deepest blocks are left out first, so that its end still shows."""
        lines = list(self._lines(self._blocks.body, 0)) if self._blocks.body else []
        depths = sorted(depth for depth, _ in lines)
        too_deep = max(depths[MOST_BLOCKS], 1) if len(lines) > MOST_BLOCKS else math.inf
        kept = ["  " * depth + line for depth, line in lines if depth < too_deep]
        deeper = [f"({len(lines) - len(kept):,} deeper blocks are left out)"] if len(kept) < len(lines) else []
        return "\n".join([listing(kept, MOST_BLOCKS, "blocks"), *deeper])

    def _lines(self, parent: TreeNode, depth: int) -> Iterator[tuple[int, str]]:
        blocks = self._blocks
        # Of a long run of plain blocks, the first and the last are enough to wrap them all.
        for is_plain, group in groupby(blocks.shown_children(parent.number), lambda node: self._is_plain(node, depth)):
            run = list(group)
            is_cut = is_plain and len(run) > LONGEST_RUN
            for node in [*run[:3], *run[-2:]] if is_cut else run:
                if is_cut and node is run[-2]:
                    tags = ", ".join(f"{count} <{tag}>" for tag, count in Counter(n.tag for n in run[3:-2]).items())
                    yield depth, f"(left out before {blocks.selector(node.number)}: {tags})"
                yield depth, f"<{node.tag}> {blocks.selector(node.number)}: {', '.join(self._facts(node))}"
                if self._is_opened(node, depth):
                    yield from self._lines(self._innermost(node), depth + 1)

    def _innermost(self, node: TreeNode) -> TreeNode:
        """An only child, such as a layout table's <tbody>, says nothing that its parent has not."""
        while len(children := self._blocks.shown_children(node.number)) == 1:
            [child] = children
            if child.number in self._blocks.landmarks or child.number in self._failing:
                break
            if not self._blocks.shown_children(child.number):
                break
            node = child
        return node

    def _is_plain(self, node: TreeNode, depth: int) -> bool:
        is_marked = node.number in self._blocks.landmarks or node.number in self._strays_inside
        is_the_finding = self._failing == {node.number}
        return not (is_marked or is_the_finding or self._is_opened(node, depth))

    def _is_opened(self, node: TreeNode, depth: int) -> bool:
        number, blocks = node.number, self._blocks
        leads_to_finding = depth == 0 and number in self._strays_inside
        return (
            number in blocks.holds_landmark or leads_to_finding or (depth < DEEPEST_BLOCK and blocks.is_wrapper(number))
        )

    def _facts(self, node: TreeNode) -> Iterator[str]:
        if node.number in self._failing:
            yield "FAILS"
        if role := self._blocks.landmarks.get(node.number):
            name = node.attributes.get("aria-label") or node.attributes.get("aria-labelledby")
            yield f"{role} landmark" + (f" named {name[:40]!r}" if name else "")
        if count := self._strays_inside[node.number]:
            yield f"holds {count} of the findings"
        yield self._blocks.content(node.number)


def children_outline(place: Located, parent: TreeNode) -> str:
    tree, namer = place.survey.tree, place.survey.document.namer
    children = [tree[child] for child in parent.children if tree[child].is_element]
    odd = [child for child in children if child.tag != "li" or "role" in child.attributes]
    roles = Counter(
        one.attributes["role"] for c in children for one in tree.elements(c.number) if "role" in one.attributes
    )
    inside = ", ".join(f"{count} {role}" for role, count in roles.items()) or "none"
    lines = [
        f"{len(children) - len(odd)} plain <li>; roles inside: {inside}",
        *(f"<{child.tag}> {namer.selector(child.number)}: {quoted(tree.text(child.number), 40)}" for child in odd),
    ]
    return listing(lines, MOST_BLOCKS, "children")
