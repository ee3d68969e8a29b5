"""Markup as trees parsed in context, and shortening that says what it left out."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from rammendo.model.records import Surroundings

VOID = frozenset(
    """area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr""".split()
)
PREFORMATTED = frozenset("""listing plaintext pre script style textarea xmp""".split())
# White space next to the tags of these elements never shows.
BLOCKS = frozenset(
    """address article aside base blockquote body br caption center col colgroup dd details dialog div dl
    dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr
    html legend li link main menu meta nav ol optgroup option p pre search section summary table tbody
    td tfoot th thead title tr ul""".split()
)
# The fragment parser drops these tags, so they are parsed as documents.
DOCUMENT_PARTS = frozenset({"html", "head", "body", "frameset"})

SPACE = re.compile(r"[ \t\n\r\f]+")
# These two read the browser's own serialisation, in which every value stands in double quotes.
START_TAG = re.compile(r'<([a-zA-Z][^\s/>]*)((?:\s+[^\s=>]+(?:="[^"]*")?)*)\s*/?>')
ATTRIBUTE = re.compile(r'\s+([^\s=>]+)(?:="([^"]*)")?')

CHILDREN_MARKER = re.compile(r"<!--\s*rammendo: children omitted \(\d+ chars\)\s*-->")
VALUE_MARKER = re.compile(r"\[rammendo: \d+ chars omitted #[0-9a-f]{8}\]")
LONG_VALUE = 200
KEPT_OF_VALUE = 48

Token = tuple[str, str, tuple[tuple[str, str], ...]]


def parse(html: str, where: Surroundings) -> list[LexborNode]:
    """The top-level nodes that the markup makes inside the parent that `where` describes."""
    options = LexborDocumentOptions.WO_EVENTS
    opening = re.match(r"\s*(?:(?:<!doctype[^>]*>|<!--.*?-->)\s*)*<([a-z]+)", html, re.IGNORECASE | re.DOTALL)
    if where.parent_tag in ("", "html") and opening and opening[1].lower() in DOCUMENT_PARTS:
        root = LexborHTMLParser(html, options=options, scripting=True).root
        return [root] if root else []
    context = _context_for(where.parent_tag, where.parent_namespace)
    # Only a script can put a cell in a <div> or a form in a form. There the parser would drop the tag.
    if opening and where.parent_namespace == "html" and _is_dropped(opening[1].lower(), context):
        context = "template"
    node = LexborHTMLParser(
        html,
        is_fragment=True,
        fragment_tag=context,
        fragment_namespace=where.parent_namespace,
        options=options,
        scripting=True,
    ).root
    nodes = []
    while node is not None:
        nodes.append(node)
        node = node.next
    return nodes


@cache
def _context_for(tag: str, namespace: str) -> str:
    """The parser refuses a context that it does not know, such as a custom element. Those parse as plain ones do."""
    plain = "div" if namespace == "html" else namespace
    try:
        LexborHTMLParser("", is_fragment=True, fragment_tag=tag, fragment_namespace=namespace)
    except ValueError:
        return plain
    return plain if tag in ("", "html") else tag


@cache
def _is_dropped(tag: str, context: str) -> bool:
    return LexborHTMLParser(f"<{tag}>", is_fragment=True, fragment_tag=context).root is None


def walk(nodes: list[LexborNode]) -> Iterator[tuple[LexborNode, bool]]:
    """Every node in document order, with True as it opens and, for elements, False as it closes."""
    stack = [(node, True) for node in reversed(nodes)]
    while stack:
        node, opening = stack.pop()
        yield node, opening
        if opening and node.is_element_node:
            stack.append((node, False))
            if node.tag == "template":
                inner = inner_html(node.html or "")
                stack.extend((child, True) for child in reversed(parse(inner, Surroundings(parent_tag="template"))))
            child = node.last_child
            while child is not None:
                stack.append((child, True))
                child = child.prev


def elements(html: str, where: Surroundings) -> Iterator[LexborNode]:
    return (node for node, opening in walk(parse(html, where)) if opening and node.is_element_node)


def attributes(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def canonical(html: str, where: Surroundings) -> list[Token]:
    """Equal for two spellings of the same markup, and different wherever a user could tell them apart."""
    tokens: list[Token] = []
    preformatted = int(where.preformatted)
    for node, opening in walk(parse(html.strip(" \t\n\r\f"), where)):
        if node.is_element_node:
            tag = node.tag or ""
            if tag in PREFORMATTED:
                preformatted += 1 if opening else -1
            found = attributes(node) if opening else {}
            if "class" in found:
                found["class"] = " ".join(sorted(set(SPACE.split(found["class"])) - {""}))
            tokens.append(("open" if opening else "close", tag, tuple(sorted(found.items()))))
        elif node.is_text_node:
            text = node.text_content or ""
            tokens.append(("verbatim", text, ()) if preformatted else ("text", SPACE.sub(" ", text), ()))
        else:
            tokens.append(("comment", SPACE.sub(" ", node.comment_content or "").strip(), ()))
    return list(_without_unseen_space(tokens))


def _without_unseen_space(tokens: list[Token]) -> Iterator[Token]:
    """Drops the white space beside a block's tags, and at either end."""

    def at_block_edge(index: int, step: int) -> bool:
        while 0 <= index < len(tokens) and (tokens[index][0] == "comment" or tokens[index][:2] == ("text", " ")):
            index += step
        return not 0 <= index < len(tokens) or (tokens[index][0] in ("open", "close") and tokens[index][1] in BLOCKS)

    for index, token in enumerate(tokens):
        if token[0] != "text":
            yield token
            continue
        text = token[1].lstrip(" ") if at_block_edge(index - 1, -1) else token[1]
        text = text.rstrip(" ") if at_block_edge(index + 1, 1) else text
        if text:
            yield ("text", text, ())


def difference(one: str, other: str, where: Surroundings) -> str | None:
    """None if the two are the same markup, else the first place where `one` departs from `other`."""
    ours, theirs = canonical(one, where), canonical(other, where)
    if ours == theirs:
        return None
    for mine, yours in zip(ours, theirs, strict=False):
        if mine == yours:
            continue
        if mine[:2] == yours[:2]:
            have, want = dict(mine[2]), dict(yours[2])
            name = min(name for name in have.keys() | want.keys() if have.get(name) != want.get(name))
            shown = [quoted(side[name]) if name in side else "absent" for side in (have, want)]
            return f"{name} on <{mine[1]}> is {shown[0]}, not {shown[1]}"
        return f"it has {_spell(mine)} in place of {_spell(yours)}"
    if len(ours) > len(theirs):
        return f"it goes on with {_spell(ours[len(theirs)])}"
    return f"it lacks {_spell(theirs[len(ours)])}"


def _spell(token: Token) -> str:
    kind, value, _ = token
    return {"open": f"<{value}>", "close": f"</{value}>", "comment": "a comment"}.get(kind, quoted(value))


def quoted(text: str, limit: int = 80) -> str:
    return '"' + (text if len(text) <= limit else text[: limit - 1] + "…") + '"'


def split_element(html: str) -> tuple[str, str, str]:
    """The start tag, content and end tag of one serialised element."""
    start = START_TAG.match(html)
    if not start:
        return "", html, ""
    end = f"</{start[1]}>"
    rest = html[start.end() :]
    return (start[0], rest.removesuffix(end), end) if rest.endswith(end) else (start[0], rest, "")


def inner_html(html: str) -> str:
    return split_element(html)[1]


@dataclass(frozen=True)
class Shortened:
    html: str
    children_omitted: bool = False
    attributes_elided: bool = False


def shorten(html: str, cap: int) -> Shortened:
    """Fits an element under the cap: huge attribute values go first, then the children, each behind a marker.

    The element's own tags always stay, so a start tag of very many short attributes can still exceed the cap.
    """
    if len(html) <= cap:
        return Shortened(html)
    elided = _elide(html, cap, max(LONG_VALUE, cap // 6))
    if len(elided) <= cap:
        return Shortened(elided, attributes_elided=True)
    start, inner, end = split_element(html)
    marker = f"<!-- rammendo: children omitted ({len(inner)} chars) -->"
    omit = len(inner) > len(marker)
    rest = (marker if omit else inner) + end
    short_start = _elide(start, cap - len(rest), LONG_VALUE)
    return Shortened(short_start + rest, children_omitted=omit, attributes_elided=short_start != start)


def _long_values(html: str, longer_than: int) -> Iterator[tuple[int, int]]:
    """The part of each long attribute value that would be cut, as offsets."""
    for tag in START_TAG.finditer(html):
        for attribute in ATTRIBUTE.finditer(html, tag.start(2), tag.end(2)):
            if len(attribute[2] or "") > longer_than:
                kept = re.sub(r"&[^;]*$", "", attribute[2][:KEPT_OF_VALUE])  # never half an entity
                yield attribute.start(2) + len(kept), attribute.end(2)


def _value_marker(omitted: str) -> str:
    return f"[rammendo: {len(omitted)} chars omitted #{hashlib.sha256(omitted.encode()).hexdigest()[:8]}]"


def _elide(html: str, room: int, longer_than: int) -> str:
    """Elides the longest values until the markup fits or none is left."""
    cuts, length = [], len(html)
    for start, end in sorted(_long_values(html, longer_than), key=lambda span: span[1] - span[0], reverse=True):
        if length <= room:
            break
        marker = _value_marker(html[start:end])
        cuts.append((start, end, marker))
        length -= end - start - len(marker)
    pieces, position = [], 0
    for start, end, marker in sorted(cuts):
        pieces += [html[position:start], marker]
        position = end
    return "".join(pieces) + html[position:]


def restore(edited: str, whole: str) -> str:
    """Puts back what `shorten` left out of `whole`, wherever the edited markup kept a marker."""
    omitted = {_value_marker(whole[start:end]): whole[start:end] for start, end in _long_values(whole, LONG_VALUE)}
    # The value may now stand in single quotes.
    edited = VALUE_MARKER.sub(lambda marker: omitted.get(marker[0], marker[0]).replace("'", "&#39;"), edited)
    return CHILDREN_MARKER.sub(lambda _: inner_html(whole), edited)
