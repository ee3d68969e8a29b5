"""A source file as a tree with positions, whatever its language. Offsets count characters of the decoded text."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from rammendo.model.tree import RAW_TEXT
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.page import Signature
from rammendo.patch.parse.values import HOLE, WORD, AttributeSlot, comparable, style_spans, unescape_value


class SourceLanguage(StrEnum):
    HTML = "html"
    JINJA = "jinja"
    LIQUID = "liquid"
    HANDLEBARS = "handlebars"
    ERB = "erb"
    PHP = "php"
    JSX = "jsx"
    TSX = "tsx"
    VUE = "vue"
    SVELTE = "svelte"
    # Any style sheet, Sass and Less included.
    CSS = "css"

    @property
    def is_jsx(self) -> bool:
        return self in (SourceLanguage.JSX, SourceLanguage.TSX)

    @property
    def is_component(self) -> bool:
        return self.is_jsx or self in (SourceLanguage.VUE, SourceLanguage.SVELTE)


@dataclass(frozen=True, eq=False)
class Block:
    """Source that may be rendered or not, or many times."""

    loop: bool = False


Scope = tuple[Block, ...]


@dataclass(frozen=True)
class Part:
    """The value of an attribute, or one class or style property in it."""

    value: str
    start: int
    value_start: int
    end: int


@dataclass(eq=False)
class SourceAttribute:
    # As HTML spells it.
    name: str
    start: int
    end: int
    # What stands between the quotes, with code masked by as many holes. None for a bare name.
    raw: str | None = None
    value_start: int = 0
    quote: str = '"'
    # It is written under a condition, so the page may lack it.
    optional: bool = False
    # Its code gives the same value wherever it is rendered, as a path to an asset does.
    constant: bool = False
    # The name, without its ending, of the file that such code points to. A build may add a hash to it.
    asset: str = ""
    # The properties of a JSX style object.
    members: dict[str, Part] | None = None

    @property
    def computed(self) -> bool:
        return HOLE in (self.raw or "")

    @cached_property
    def parts(self) -> dict[str, Part]:
        raw, at = self.raw or "", self.value_start
        if self.members is not None:
            return self.members
        if self.name == "class":
            words = (word for word in WORD.finditer(raw) if HOLE not in word[0])
            return {unescape_value(w[0]): Part("", at + w.start(), at + w.end(), at + w.end()) for w in words}
        if self.name == "style":
            return {
                key: Part(unescape_value(raw[value:end]), at + start, at + value, at + end)
                for key, start, value, end in style_spans(raw, escaped=True)
            }
        return {"": Part(unescape_value(raw), at, at, at + len(raw))}


@dataclass(frozen=True, eq=False)
class Text:
    start: int
    end: int
    scope: Scope = ()


@dataclass(frozen=True, eq=False)
class Hole:
    """Where code may render anything."""

    scope: Scope = ()


@dataclass(eq=False)
class Element:
    """`#root` holds markup whose place in the page this file does not say."""

    tag: str
    document: "Document" = field(repr=False)
    # Of the start tag. An element that the parser implies has none, and -1 here.
    start: int = -1
    end: int = -1
    name_end: int = -1
    attributes: list[SourceAttribute] = field(default_factory=list)
    # Where another attribute can go, and whether code can add some.
    attributes_end: int = -1
    spread: bool = False
    self_closing: bool = False
    # The end tag. An implied one is empty, and None means that it is not in this file or block.
    closing: tuple[int, int] | None = None
    scope: Scope = ()
    # It carries a loop, a condition or a key, which would not cover a wrapper or a new neighbour.
    directed: bool = False
    # A JSX element that is an expression, which cannot have a sibling without a fragment.
    alone: bool = False
    parent: "Element | None" = field(default=None, repr=False)
    children: "list[Element | Text | Hole]" = field(default_factory=list, repr=False)

    def adopt(self, child: "Element") -> "Element":
        child.parent = self
        self.children.append(child)
        return child

    def named(self, name: str) -> list[SourceAttribute]:
        return [attribute for attribute in self.attributes if attribute.name == name]

    @cached_property
    def slots(self) -> dict[AttributeSlot, tuple[SourceAttribute, Part]]:
        """Of two attributes with one name, the first counts."""
        return {(a.name, key): (a, part) for a in reversed(self.attributes) for key, part in a.parts.items()}

    @cached_property
    def signature(self) -> Signature:
        values = {a.name: comparable(unescape_value(a.raw or "")) for a in reversed(self.attributes)}
        return self.tag, tuple(sorted(values.items()))

    @cached_property
    def own_text(self) -> str:
        texts = (self.document.read(child) for child in self.children if isinstance(child, Text))
        return "" if self.tag in RAW_TEXT else comparable("".join(texts))

    @property
    def is_component(self) -> bool:
        return self in self.document.components

    @property
    def in_loop(self) -> bool:
        return any(block.loop for block in self.scope)

    def elements(self) -> Iterator["Element"]:
        stack = [self]
        while stack:
            element = stack.pop()
            if element.tag != "#root":
                yield element
            stack.extend(child for child in reversed(element.children) if isinstance(child, Element))


@dataclass(frozen=True)
class Mark:
    """A tag, a word or a hole of the source. `element` holds a word."""

    kind: Literal["open", "close", "word", "hole"]
    element: Element
    start: int
    end: int
    scope: Scope
    word: str = ""

    @property
    def key(self) -> tuple[Any, ...]:
        """As `Token.key`."""
        if self.kind == "open":
            return (self.kind, *self.element.signature)
        return (self.kind, self.element.tag if self.kind == "close" else self.word)


@dataclass(frozen=True, order=True)
class Location:
    """`path` is relative to the root, with forward slashes. Lines and columns count from 1.

    `kind` says what starts there: the element, the component that renders it, or only an element around it.
    """

    path: str
    line: int
    column: int
    kind: Literal["element", "component", "enclosing"] = field(default="element", compare=False)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Document:
    def __init__(self, file: SourceFile, language: SourceLanguage, static: bool = False) -> None:
        """A `static` one is parsed as a browser would parse it, because it is served as it stands."""
        self.file, self.text, self.language, self.static = file, file.text, language, static
        self.roots: list[Element] = []
        # The start tags of the components that it uses. They are in no root, since another file says what they render.
        self.components: list[Element] = []

    def new_root(self, scope: Scope = ()) -> Element:
        self.roots.append(Element("#root", self, scope=scope))
        return self.roots[-1]

    def read(self, text: Text) -> str:
        return html.unescape(self.text[text.start : text.end])

    @cached_property
    def elements(self) -> list[Element]:
        return [element for root in self.roots for element in root.elements()]

    @cached_property
    def marks(self) -> list[Mark]:
        return [mark for root in self.roots for mark in self._marks(root)]

    @cached_property
    def mark_numbers(self) -> dict[tuple[str, Element], list[int]]:
        """Where in `marks` each element's start tag, end tag and own words are."""
        numbers: dict[tuple[str, Element], list[int]] = {}
        for number, mark in enumerate(self.marks):
            numbers.setdefault((mark.kind, mark.element), []).append(number)
        return numbers

    def _marks(self, root: Element) -> Iterator[Mark]:
        stack: list[tuple[Element | Text | Hole | None, Element]] = [(c, root) for c in reversed(root.children)]
        while stack:
            item, holder = stack.pop()
            if item is None:
                yield Mark("close", holder, *(holder.closing or (-1, -1)), holder.scope)
            elif isinstance(item, Element):
                yield Mark("open", item, item.start, item.end, item.scope)
                stack += [(None, item), *((child, item) for child in reversed(item.children))]
            elif isinstance(item, Hole):
                yield Mark("hole", holder, -1, -1, item.scope)
            elif holder.tag not in RAW_TEXT:
                for word in WORD.finditer(self.text, item.start, item.end):
                    yield Mark("word", holder, *word.span(), item.scope, comparable(html.unescape(word[0])))
        yield Mark("hole", root, -1, -1, root.scope)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [int(self.text.startswith("\ufeff")), *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))]

    def location(self, offset: int) -> Location:
        line = max(1, bisect_right(self._line_starts, offset))
        return Location(self.file.path, line, max(0, offset - self._line_starts[line - 1]) + 1)
