"""A frozen page as a tree and as a flat run of tags and words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from rammendo.model.records import SourceHint
from rammendo.model.tree import RAW_TEXT, Tree
from rammendo.patch.parse.values import AttributeSlot, comparable, slots_of
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenFrame, parse_frozen

# Shadow roots and the content of a <template>, which are in no element's outerHTML as children.
APART = ("#shadow", "#content")

Signature = tuple[str, tuple[tuple[str, str], ...]]
Kind = Literal["open", "close", "word"]


@dataclass(eq=False)
class Node:
    # Names are in lower case. `spelled` has those that SVG spells otherwise.
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    spelled: dict[str, str] = field(default_factory=dict)
    parent: "Node | None" = field(default=None, repr=False)
    children: "list[Node | str]" = field(default_factory=list, repr=False)
    # Its place in the frozen list. -1 for an element as a fix leaves it.
    number: int = -1

    @classmethod
    def make(cls, tag: str, attributes: dict[str, str], parent: "Node | None", number: int = -1) -> "Node":
        spelled = {name.lower(): name for name in (tag, *attributes) if name != name.lower()}
        node = cls(tag.lower(), {name.lower(): value for name, value in attributes.items()}, spelled, parent)
        node.number = number
        if parent:
            parent.children.append(node)
        return node

    def add_text(self, text: str) -> None:
        if self.children and isinstance(self.children[-1], str):
            text = f"{self.children.pop()}{text}"
        self.children.append(text)

    @cached_property
    def slots(self) -> dict[AttributeSlot, str]:
        return slots_of(self.attributes)

    @cached_property
    def signature(self) -> Signature:
        return self.tag, tuple(sorted((name, comparable(value)) for name, value in self.attributes.items()))

    @cached_property
    def own_text(self) -> str:
        return "" if self.tag in RAW_TEXT else comparable("".join(c for c in self.children if isinstance(c, str)))

    def elements(self, apart: Sequence[str] = APART) -> Iterator["Node"]:
        """Itself and the elements inside it, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            if not node.tag.startswith("#"):
                yield node
            stack.extend(c for c in reversed(node.children) if isinstance(c, Node) and c.tag not in apart)

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


@dataclass(frozen=True)
class Token:
    """A tag of `node`, or the `nth` word of its own text. `gap` is the white space before it."""

    kind: Kind
    node: Node
    nth: int = 0
    word: str = field(default="", compare=False)
    gap: str = field(default="", compare=False)

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for tokens that are written alike."""
        if self.kind == "word":
            return (self.kind, comparable(self.word))
        return (self.kind, *self.node.signature) if self.kind == "open" else (self.kind, self.node.tag)


def tokens_of(items: Sequence[Node | str], parent: Node, apart: Sequence[str] = APART) -> list[Token]:
    tokens, gap, words = [], "", Counter[Node]()
    stack: list[tuple[Node | str | None, Node]] = [(item, parent) for item in reversed(items)]
    while stack:
        item, holder = stack.pop()
        if isinstance(item, str):
            for space, word in re.findall(r"([ \t\n\r\f]*)([^ \t\n\r\f]*)", item):
                gap += space
                if word:
                    tokens.append(Token("word", holder, words[holder], word, gap))
                    words[holder] += 1
                    gap = ""
        elif item is None or item.tag not in apart:
            tokens.append(Token("open", item, gap=gap) if item else Token("close", holder, gap=gap))
            gap = ""
            if item:
                stack += [(None, item), *((child, item) for child in reversed(item.children))]
    return tokens


class PageTree:
    """One frame of a frozen page."""

    def __init__(self, blobs: Blobs, frame: FrozenFrame) -> None:
        self.frame, self.url = frame, frame.url
        self.frozen: dict[str, Any] = parse_frozen(blobs.get(frame.tree))
        self.root = Node("#document")
        self.nodes: dict[int, Node] = {}
        for number, (above, kind, *data) in enumerate(self.frozen["nodes"]):
            parent = self.nodes.get(above, self.root)
            if kind == "#text":
                parent.add_text(data[0])
            elif kind != "#comment":
                attributes = {} if kind in APART else {name: value for name, value, *_ in data[0]}
                self.nodes[number] = Node.make(kind, attributes, parent, number)

    @cached_property
    def elements(self) -> list[Node]:
        return list(self.root.elements(apart=["#content"]))

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.root.children, self.root, apart=())

    @cached_property
    def positions(self) -> dict[Token, int]:
        return {token: index for index, token in enumerate(self.tokens)}

    @cached_property
    def hints(self) -> dict[Node, SourceHint]:
        """From a development build, where each element is written."""
        noted = self.frozen.get("sourceHints", {})
        return {self.nodes[int(number)]: SourceHint.model_validate(hint) for number, hint in noted.items()}

    @cached_property
    def tree(self) -> Tree:
        return Tree.of(self.frozen["nodes"])
