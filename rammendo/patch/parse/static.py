"""Parses a static page into the very tree that a browser builds, with positions.

The HTML parser keeps no positions. So each start tag gets an attribute with its number, each end tag and each run
of text gets a comment, and the parser's tree then says what became of them, however untidy the markup is.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from rammendo.model.markup import VOID
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.lexer import TEXT_ONLY, Tag, TextRun, lex
from rammendo.patch.parse.source import Document, Element, SourceLanguage, Text
from rammendo.patch.parse.values import BLANKS

NUMBER = "data-rammendo-token"
MARKER = re.compile(rf"<!--{NUMBER} (\d+)-->")
HEADING = re.compile("h[1-6]")


def parse_static(file: SourceFile) -> Document:
    document = Document(file, SourceLanguage.HTML, static=True)
    tokens = list(lex(file.text))
    parsed = LexborHTMLParser(
        "".join(_marked(file.text, tokens)), options=LexborDocumentOptions.WO_EVENTS, scripting=True
    )
    stack: list[tuple[LexborNode | None, Element]] = [(parsed.root, document.new_root())]
    while stack:
        node, parent = stack.pop()
        if node is None:
            continue
        stack.append((node.next if parent.tag != "#root" else None, parent))
        if node.is_element_node:
            stack.append((node.child, parent.adopt(_element(node, tokens, document))))
        elif node.is_comment_node and (marker := MARKER.fullmatch(node.html or "")):
            _take(tokens[int(marker[1])], parent)
    _imply_ends(document)
    return document


def _marked(text: str, tokens: list[Tag | TextRun]) -> Iterator[str]:
    position = int(text.startswith("\ufeff"))
    # For each open <template>, whether it is a shadow root.
    open_templates: list[bool] = []
    for number, token in enumerate(tokens):
        marker = f"<!--{NUMBER} {number}-->"
        if isinstance(token, TextRun):
            if not token.raw and text[token.start : token.end].strip(BLANKS):
                yield text[position : token.end] + marker
                position = token.end
            continue
        yield text[position : token.start]
        name, position = text[token.start : token.name_end], token.name_end
        # The parser would put a declarative shadow root out of reach, as the content of a template.
        if token.name == "template":
            if token.is_end:
                is_shadow_root = open_templates.pop() if open_templates else False
            else:
                is_shadow_root = any(attribute.name == "shadowrootmode" for attribute in token.attributes)
                open_templates.append(is_shadow_root)
            if is_shadow_root:
                name += "-root"
        if token.is_end:
            yield name if token.name in TEXT_ONLY else marker + name
        else:
            yield f'{name} {NUMBER}="{number}"'
    yield text[position:]


def _element(node: LexborNode, tokens: list[Tag | TextRun], document: Document) -> Element:
    number = int(node.attributes.get(NUMBER) or -1)
    tag = tokens[number] if number >= 0 else None
    if not isinstance(tag, Tag):
        return Element((node.tag or "").lower(), document)
    element = tag.element(document)
    following = tokens[number + 1 : number + 3]
    if following and isinstance(following[0], TextRun) and following[0].raw:
        element.children.append(Text(following[0].start, following[0].end))
        element.closing = (following[-1].start, following[-1].end) if len(following) > 1 else None
    elif tag.name in VOID or (tag.self_closing and node.child is None):
        element.closing = (tag.end, tag.end)
    else:
        element.self_closing = False
    return element


def _take(token: Tag | TextRun, current: Element) -> None:
    """`current` is the element that was open when the parser came to the token."""
    if isinstance(token, TextRun):
        current.children.append(Text(token.start, token.end))
        return
    element: Element | None = current
    while element and element.tag != token.name and not (HEADING.fullmatch(token.name) and HEADING.match(element.tag)):
        element = element.parent
    if element and element.start >= 0:
        element.closing = (token.start, token.end)


def _imply_ends(document: Document) -> None:
    """An element with no end tag ends with the last thing in it."""
    for element in reversed(document.elements):
        if element.closing is None and element.start >= 0:
            ends = [element.end]
            for child in element.children:
                if isinstance(child, Text):
                    ends.append(child.start + len(document.text[child.start : child.end].rstrip(BLANKS)))
                elif isinstance(child, Element):
                    ends += [
                        inner.closing[1] for inner in ([child] if child.closing else child.elements()) if inner.closing
                    ]
            element.closing = (max(ends), max(ends))
