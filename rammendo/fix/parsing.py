"""Parses new markup where it will stand, and says when the HTML parser would not leave it there."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from rammendo.model import markup
from rammendo.model.fix import DOCUMENT
from rammendo.model.records import Surroundings
from rammendo.model.tree import COMMENT, CONTENT, MATHML, SVG, TEXT, Tree

START, END = "<!--rammendo:start-->", "<!--rammendo:end-->"
# Inside these, the children of an SVG or MathML element are HTML again.
HOLD_HTML = frozenset("foreignObject desc title mi mo mn ms mtext annotation-xml".split())


class Misfit(Exception):
    """The fix cannot stand in that place."""


def is_document_part(tree: Tree, number: int) -> bool:
    return tree[number].tag in markup.DOCUMENT_PARTS and len(list(tree.ancestors(number))) <= 1


def parse_in_place(tree: Tree, number: int, html: str) -> Tree:
    """Parses the markup as if it replaced the element. Its nodes are the top level of a new tree. Raises Misfit."""
    node = tree[number]
    if is_document_part(tree, number):
        return _tree_of([_document_part(node.tag, html)], None)
    if re.match(r"\s*<(!doctype|(html|body|head)[\s>])", html, re.IGNORECASE):
        raise Misfit(f"the new markup is a whole document, but it must stand in for one {node.label}")
    parent = tree.parent_of(number)
    namespace = None if parent.tag in HOLD_HTML else parent.namespace
    where = Surroundings(
        parent_tag=parent.tag if parent.is_element else "div",
        parent_namespace={SVG: "svg", MATHML: "math"}.get(namespace or "", "html"),
    )
    made = _tree_of(markup.parse(html, where), namespace)
    # A script can put an element where no markup could. Its replacement is then not blamed for standing there.
    bare = f"<{node.tag}></{node.tag}>" if node.tag not in markup.VOID else f"<{node.tag}>"
    problem = _displacement(tree, number, html, made)
    if problem and not _displacement(tree, number, bare, _tree_of(markup.parse(bare, where), namespace)):
        raise Misfit(problem)
    return made


def survives_parsing(tree: Tree, number: int) -> bool:
    """Whether the element's markup, read by a browser in its place, would give the same elements again."""
    if is_document_part(tree, number):
        return True
    between = _parsed_between(tree, number, tree.html(number))
    return between is not None and _shape(between, DOCUMENT) == f"<{tree[number].tag}>{_shape(tree, number)}</>"


def _document_part(tag: str, html: str) -> LexborNode:
    if not html.strip():
        raise Misfit(f"a document cannot do without its <{tag}>")
    if not re.match(rf"\s*(?:(?:<!doctype[^>]*>|<!--.*?-->)\s*)*<{tag}[\s>]", html, re.IGNORECASE | re.DOTALL):
        raise Misfit(f"the new markup must be one <{tag}> element")
    [root] = markup.parse(html, Surroundings(parent_tag=""))
    return next(node for node, _ in markup.walk([root]) if node.tag == tag)


def _tree_of(nodes: list[LexborNode], namespace: str | None) -> Tree:
    entries: list[list[object]] = []
    # Each open element, with the namespace of its children.
    above = [(DOCUMENT, namespace)]
    for node, opening in markup.walk(nodes):
        parent, inherited = above[-1]
        if not opening:
            above.pop()
        elif node.is_text_node:
            entries.append([parent, TEXT, node.text_content or ""])
        elif not node.is_element_node:
            entries.append([parent, COMMENT, (node.html or "")[4:-3]])
        else:
            tag = node.tag or ""
            own = {"svg": SVG, "math": MATHML}.get(tag, inherited)
            entries.append([parent, tag, list(markup.attributes(node).items()), {"namespace": own}])
            if tag == "template":
                entries.append([len(entries) - 1, CONTENT])
            above.append((len(entries) - 1, None if tag in HOLD_HTML else own))
    return Tree.of(entries)


def _shape(tree: Tree, number: int) -> str:
    """The tags inside the node, without attributes or text."""
    parts: list[str] = []
    stack: list[int | None] = [*reversed(tree.markup_children(number))]
    while stack:
        if (child := stack.pop()) is None:
            parts.append("</>")
        elif tree[child].is_element:
            parts.append(f"<{tree[child].tag}>")
            stack += [None, *reversed(tree.markup_children(child))]
    return "".join(parts)


def _open_tags(tree: Tree, number: int) -> Iterator[str]:
    """Innermost first, as far as the document or shadow root."""
    node = tree[number]
    while (node := tree.parent_of(node.number)).is_element and node.tag != "html":
        yield node.tag


def _parsed_between(tree: Tree, number: int, html: str) -> Tree | None:
    """Parses the markup inside the tags of the element's ancestors. None if it does not end where it began."""
    opening = "".join(f"<{tag}>" for tag in reversed(list(_open_tags(tree, number))))
    body = "" if opening.startswith(("<head>", "<body>", "<frameset>")) else "<body>"
    text = f"<!doctype html>{body}{opening}{START}{html}{END}"
    root = LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS, scripting=True).root
    comments = (node for node, _ in markup.walk([root] if root else []) if node.is_comment_node)
    node, between = next((comment for comment in comments if comment.html == START), None), list[LexborNode]()
    while node is not None and (node := node.next) is not None:
        if node.is_comment_node and node.html == END:
            return _tree_of(between, None)
        between.append(node)
    return None


def _displacement(tree: Tree, number: int, html: str, made: Tree) -> str | None:
    """How a browser would drop or move the markup if it stood in the element's place. None if it would not."""
    place = f"<{next(_open_tags(tree, number), 'shadow root')}>"
    written = re.match(r"\s*<([a-z][^\s/>]*)", html, re.IGNORECASE)
    first = next((node.tag.lower() for node in made.elements()), None)
    if written and (tag := written[1].lower()) != first:
        # The parser puts a row or a cell into the table parts that it implies, so one of those comes first.
        is_in_implied_part = first is not None and tag in ("tr", "td", "th", "col")
        if not is_in_implied_part:
            return f"the HTML parser drops <{tag}> inside {place}"
    if (between := _parsed_between(tree, number, html)) is None:
        return f"the new markup leaves a tag open or closes one around it, which would displace what follows in {place}"
    if (_shape(between, DOCUMENT), between.text(DOCUMENT)) != (_shape(made, DOCUMENT), made.text(DOCUMENT)):
        return f"the HTML parser would move the new markup out of its place inside {place}"
    return None
