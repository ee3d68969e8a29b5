"""Compiles the replacement of one element into the smallest edits.

An element that the new markup keeps stays the same node. So frames, shadow roots and form state survive the fix,
and the judge and the patch agree on which element became which.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from rammendo.fix.align import Profile, align, can_become
from rammendo.fix.parsing import is_document_part, parse_in_place, survives_parsing
from rammendo.model import markup
from rammendo.model.fix import DOCUMENT, Create, Edit, Fix, Move, Remove, Retag, SetAttribute
from rammendo.model.records import Finding
from rammendo.model.tree import COMMENT, CONTENT, SHADOW, Tree

# Stands for the element's own children, left exactly as they are.
KEEP = "rammendo: keep"


def compile_replacement(tree: Tree, finding: Finding, after: str) -> Fix:
    """The fix that a reply's AFTER makes. Raises Misfit."""
    return Fix(frame=finding.frame, edits=tuple(replacing(tree, finding.node, after, finding.html)))


def replacing(tree: Tree, number: int, html: str, sent: str = "") -> list[Edit]:
    """`sent` is the element as the fixer saw it, which unlike the tree has the text of its scripts."""
    html = _with_long_values(tree, number, html)
    if html.strip():
        html = _with_children_marked(tree, number, html, markup.inner_html(sent or tree.html(number)))
    return _Replacement(tree, number, parse_in_place(tree, number, html), KEEP in html).edits


def _with_children_marked(tree: Tree, number: int, html: str, inner: str) -> str:
    """Children that were omitted from the request, or that parsing again could change, are not parsed again."""
    if markup.CHILDREN_MARKER.search(html):
        return markup.CHILDREN_MARKER.sub("", markup.CHILDREN_MARKER.sub(f"<!--{KEEP}-->", html, count=1))
    if not inner.strip() or html.count(inner) != 1:
        return html
    if is_document_part(tree, number):
        start, _, end = html.partition(inner)
        unchanged = re.search(rf"<{tree[number].tag}\b[^<]*>\s*\Z", start) and re.fullmatch(r"\s*(</\w+>)?\s*", end)
        return f"{start}<!--{KEEP}-->{end}" if unchanged else html
    return html if survives_parsing(tree, number) else html.replace(inner, f"<!--{KEEP}-->")


def _with_long_values(tree: Tree, number: int, html: str) -> str:
    """Puts back the attribute values that the request left out.

    A marker holds a hash of the value as the browser escaped it. Browsers differ on < and >, so both ways are tried.
    """
    if not markup.VALUE_MARKER.search(html):
        return html
    values = [value for node in tree.elements(number, ()) for value in node.attributes.values() if len(value) > 30]
    escaped = [value.replace("&", "&amp;").replace('"', "&quot;").replace("\xa0", "&nbsp;") for value in values]
    escaped += [value.replace("<", "&lt;").replace(">", "&gt;") for value in escaped]
    whole = "".join(f'<i a="{value}">' for value in escaped)
    return markup.VALUE_MARKER.sub(lambda marker: markup.restore(marker[0], whole), html)


def _as_parsed(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")


class _Replacement:
    def __init__(self, tree: Tree, target: int, made: Tree, keeps_children: bool) -> None:
        self._old, self._target, self._made = tree, target, made
        self._now = tree.edited(())
        self.edits: list[Edit] = []
        olds = [tree[target]] if keeps_children else list(tree.elements(target, (SHADOW,)))
        news = list(made.elements(skip=()))
        self._pairs = align([Profile.of(tree, node) for node in olds], [Profile.of(made, node) for node in news])
        first = news[0] if news and news[0].number not in self._pairs else None
        if first and target not in self._pairs.values() and can_become(tree[target].tag, first.tag):
            self._pairs[first.number] = target
        self._arrange(self._plan())

    def _add(self, edit: Edit) -> None:
        self.edits.append(edit)
        self._now.apply(edit)

    def _plan(self) -> list[tuple[int, list[int]]]:
        """Each parent with the children that it is to have, from the top down."""
        old, made, parent = self._old, self._made, self._old.parent_of(self._target).number
        waiting = deque[tuple[int, int]]()
        tops = self._nodes_for(made[DOCUMENT].children, [], waiting)
        siblings = old[parent].children
        at = siblings.index(self._target)
        plan = [(parent, [*siblings[:at], *tops, *siblings[at + 1 :]])]
        while waiting:
            source, number = waiting.popleft()
            children = made.markup_children(source)
            if self._now[number].tag == "script":
                continue  # its text is not frozen, and a change to it is refused as unsafe before this
            if self._now[number].tag == "html" and any(made[child].data == KEEP for child in children):
                children = [child for child in children if made[child].data == KEEP]  # not the implied head and body
            holder = self._now.holder_of_children(number)
            shadow = [child for child in self._now[holder].children if self._now[child].tag == SHADOW]
            plan.append((holder, shadow + self._nodes_for(children, self._now.markup_children(number), waiting)))
        return plan

    def _nodes_for(self, sources: Sequence[int], had: list[int], waiting: deque[tuple[int, int]]) -> list[int]:
        """Finds or creates a page node for each parsed sibling. Equal text among the old ones, `had`, is reused."""
        spare = defaultdict[tuple[str, str], deque[int]](deque)
        for number in had:
            spare[self._now[number].tag, _as_parsed(self._now[number].data)].append(number)
        numbers = []
        for node in (self._made[source] for source in sources):
            if (node.tag, node.data) == (COMMENT, KEEP):
                numbers += self._old.markup_children(self._target)
            elif node.is_element:
                numbers.append(self._element(node.number))
                waiting.append((node.number, numbers[-1]))
            elif same := spare[node.tag, node.data]:
                numbers.append(same.popleft())
            else:
                numbers.append(self._now.next_number)
                self._add(Create(node=numbers[-1], tag=node.tag, data=node.data))
        return numbers

    def _element(self, source: int) -> int:
        wanted, number = self._made[source], self._pairs.get(source)
        if number is None or (self._old[number].namespace != wanted.namespace and self._old[number].tag != wanted.tag):
            number = self._now.next_number
            self._add(
                Create(node=number, tag=wanted.tag, namespace=wanted.namespace, attributes=dict(wanted.attributes))
            )
            if wanted.tag == "template":
                self._add(Create(node=number + 1, tag=CONTENT))
                self._add(Move(node=number + 1, parent=number))
            return number
        have = self._old[number]
        if have.tag.lower() != wanted.tag.lower():
            self._add(Retag(node=number, tag=wanted.tag))
        # A script can set an attribute with capitals in its name. The parser lowers them, and the page's are kept.
        spelling = {name.lower(): name for name in (*wanted.attributes, *have.attributes)}
        values = {spelling[name.lower()]: value for name, value in wanted.attributes.items()}
        for name in {**have.attributes, **values}:
            before, value = have.attributes.get(name), values.get(name)
            if value != (None if before is None else _as_parsed(before)):
                self._add(SetAttribute(node=number, name=name, value=value))
        return number

    def _arrange(self, plan: list[tuple[int, list[int]]]) -> None:
        """Removal comes last, so that a node that moves is never out of the page."""
        for parent, children in plan:
            wanted, placed = set(children), set[int]()
            standing = deque(child for child in self._now[parent].children if child in wanted)
            for child in children:
                while standing and standing[0] in placed:
                    standing.popleft()
                if not standing or standing[0] != child:
                    self._add(Move(node=child, parent=parent, before=standing[0] if standing else None))
                placed.add(child)
        for parent, children in plan:
            for child in sorted(set(self._now[parent].children) - set(children)):
                self._add(Remove(node=child))
