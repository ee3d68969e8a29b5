"""Splits HTML into tags and text by the rules of the standard's tokenizer, and keeps their positions.

A template comes with its code masked by holes, so that a quote or a > in the code ends nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rammendo.model.tree import RAW_TEXT
from rammendo.patch.parse.source import Document, Element, SourceAttribute
from rammendo.patch.parse.values import HOLE

MARKUP = re.compile(
    rf"<!--(?:-?>|.*?(?:--!?>|\Z))|<(/?)([a-zA-Z{HOLE}][^ \t\n\r\f/>]*)|<(?:[!?]|/(?=.))[^>]*>?", re.DOTALL
)
ATTRIBUTE = re.compile(
    rf"""[ \t\n\r\f/]*(?:(?P<end>>|\Z)|(?P<name>{HOLE}+|[^ \t\n\r\f/>][^ \t\n\r\f/>={HOLE}]*)"""
    r"""(?:[ \t\n\r\f]*=[ \t\n\r\f]*(?:"(?P<double>[^"]*)"?|'(?P<single>[^']*)'?|(?P<bare>[^ \t\n\r\f>]*)))?)"""
)
# In a script, <!--<script> keeps the next </script> from ending it.
SCRIPT_TURN = re.compile(r"<!(?=--)|-->|</?script(?=[ \t\n\r\f/>])", re.IGNORECASE)
TEXT_ONLY = RAW_TEXT | {"title", "textarea"}
QUOTES = {"double": '"', "single": "'", "bare": ""}


@dataclass
class Tag:
    name: str
    start: int
    name_end: int
    is_end: bool
    end: int = 0
    attributes: list[SourceAttribute] = field(default_factory=list)
    attributes_end: int = 0
    spread: bool = False
    self_closing: bool = False

    def element(self, document: Document) -> Element:
        element = Element(self.name, document, self.start, self.end, self.name_end, self.attributes)
        element.attributes_end, element.spread, element.self_closing = (
            self.attributes_end,
            self.spread,
            self.self_closing,
        )
        return element


@dataclass(frozen=True)
class TextRun:
    start: int
    end: int
    # The content of an element that can hold no markup.
    raw: bool = False


def lex(text: str, components: bool = False) -> Iterator[Tag | TextRun]:
    """Comments and the doctype are passed over. With `components`, any tag can close itself and case counts."""
    position, foreign = int(text.startswith("\ufeff")), 0
    while found := MARKUP.search(text, position):
        if found.start() > position:
            yield TextRun(position, found.start())
        position = found.end()
        if not found[2]:
            continue
        if (tag := _read_tag(text, found, components)) is None:
            return
        yield tag
        position = tag.end
        if tag.name in ("svg", "math") and not tag.self_closing:
            foreign = max(0, foreign + (-1 if tag.is_end else 1))
        closed = tag.is_end or (tag.self_closing and (foreign or components))
        if tag.name in TEXT_ONLY and not closed:
            end = _raw_end(text, position, tag.name)
            yield TextRun(position, end, raw=True)
            position = end
    if position < len(text):
        yield TextRun(position, len(text))


def _read_tag(text: str, opening: re.Match[str], components: bool) -> Tag | None:
    # In <li{% if x %} class="a"{% endif %}> the code is no part of the name, but in <h{{ n }}> it is.
    name = re.sub(f"{HOLE}+", HOLE, opening[2])
    if not re.fullmatch(f"[hH]?{HOLE}.*", name):
        name = name.partition(HOLE)[0]
    name_end = opening.end() if HOLE in name else opening.start(2) + len(name)
    tag = Tag(name if components else name.lower(), opening.start(), name_end, bool(opening[1]))
    position = tag.attributes_end = name_end
    while (found := ATTRIBUTE.match(text, position)) and found["end"] is None:
        position = tag.attributes_end = found.end()
        if HOLE in found["name"]:
            tag.spread = True
            continue
        attribute = SourceAttribute(found["name"].lower(), found.start("name"), found.end())
        for group, quote in QUOTES.items():
            if found[group] is not None:
                attribute.raw, attribute.value_start, attribute.quote = found[group], found.start(group), quote
        if components and not attribute.quote and text.startswith(f"{HOLE}/>", position - 2):
            position = tag.attributes_end = attribute.end = position - 1
            attribute.raw = text[attribute.value_start : position]
        tag.attributes.append(attribute)
    if not found or not found["end"]:
        return None
    tag.end, tag.self_closing = found.end(), found[0].endswith("/>")
    return tag


def _raw_end(text: str, position: int, name: str) -> int:
    if name != "script":
        end = re.compile(rf"</{name}(?=[ \t\n\r\f/>])", re.IGNORECASE).search(text, position)
        return end.start() if end and name != "plaintext" else len(text)
    # The standard's "script data escaped" and "double escaped" states.
    escaped = double_escaped = False
    for turn in SCRIPT_TURN.finditer(text, position):
        if turn[0] == "<!":
            escaped = True
        elif turn[0] == "-->":
            escaped = double_escaped = False
        elif turn[0][1] != "/":
            double_escaped = escaped
        elif double_escaped:
            double_escaped = False
        else:
            return turn.start()
    return len(text)
