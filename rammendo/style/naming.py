"""Selectors that name one element. They go by ids and classes first, so that pages with one layout share them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain

from rammendo.model.tree import CONTENT, SHADOW, Tree, TreeNode
from rammendo.style.syntax import escaped

PLAIN_NAME = re.compile(r"(?!.*\d{3})[a-zA-Z_][\w-]{0,40}")
# A class that may come and go makes a poor name.
PASSING_CLASS = re.compile(
    r"(is|has)-.+|in|(.+[-_])?(active|show|shown|open|opened|selected|current|checked|disabled|focus|focused|hover"
    r"|expanded|collapsed|toggled|pressed|sticky|scrolled|shrink)"
)
# What CSS modules make of a class. It changes with the file, and the source has another name.
MODULE_CLASS = re.compile(r"_[\w-]+_\w{5}_\d+|[A-Z]\w*_[\w-]+__[\w-]{5}")
TELLING = ("name", "href", "src", "for", "role")


def plain_classes(node: TreeNode) -> list[str]:
    """Without those that name a state or that a build made up."""
    plain = filter(PLAIN_NAME.fullmatch, node.classes)
    return [name for name in plain if not (PASSING_CLASS.fullmatch(name) or MODULE_CLASS.fullmatch(name))]


def label_of(node: TreeNode) -> str:
    """The element as a person would name it, such as div#content or a.nav-link."""
    if PLAIN_NAME.fullmatch(node.attributes.get("id", "")):
        return f"{node.tag}#{node.attributes['id']}"
    return ".".join([node.tag, *plain_classes(node)[:2]])


def _marks(node: TreeNode) -> Iterator[str]:
    """Selectors that match the node, the best first. Two nodes that one matches both yield it."""
    tag = escaped(node.tag)
    if node.tag in ("html", "body", "main"):
        yield tag
    if PLAIN_NAME.fullmatch(node.attributes.get("id", "")):
        yield f"#{node.attributes['id']}"
    yield from (f"{tag}.{name}" for name in dict.fromkeys(plain_classes(node)))
    for name in TELLING:
        if re.fullmatch(r"[^\"\\\x00-\x1f]{1,80}", value := node.attributes.get(name, "")):
            yield f'{tag}[{name}="{value}"]'
    if node.tag not in ("html", "body", "main"):
        yield tag


class Namer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._places = cache(self._places_of_children)
        self._counts: dict[tuple[int, bool], Counter[str]] = {}
        self._names: dict[int, str] = {}
        self._marks = cache(lambda number: tuple(_marks(self._tree[number])))

    def selector(self, number: int) -> str:
        """Matches this element alone, in its document or shadow root."""
        if number not in self._names:
            self._names[number] = self._name(self._tree[number], self._tree.root_of(number))
        return self._names[number]

    def _name(self, node: TreeNode, root: int) -> str:
        if mark := self._unique(node, root):
            return mark
        steps, at = [self._step(node)], self._tree.parent_of(node.number)
        while at.is_element and not (anchor := self._unique(at, root)):
            steps.append(self._step(at))
            at = self._tree.parent_of(at.number)
        if not at.is_element:
            return " > ".join([f"{steps[-1]}:not(* > *)", *reversed(steps[:-1])])
        if mark := self._unique(node, at.number):
            return f"{anchor} {mark}"
        return " > ".join([anchor or "", *reversed(steps)])

    def _step(self, node: TreeNode) -> str:
        parent = self._tree.parent_of(node.number).number
        mark = self._unique(node, parent, children=True)
        return mark or f"{escaped(node.tag)}:nth-child({self._places(parent)[node.number]})"

    def _places_of_children(self, parent: int) -> dict[int, int]:
        elements = (child for child in self._tree[parent].children if self._tree[child].is_element)
        return {child: place for place, child in enumerate(elements, 1)}

    def _unique(self, node: TreeNode, within: int, children: bool = False) -> str | None:
        if (within, children) not in self._counts:
            tree = self._tree
            others = map(tree.__getitem__, tree[within].children) if children else tree.walk(within, (CONTENT, SHADOW))
            marks = (self._marks(other.number) for other in others if other.is_element and other.number != within)
            self._counts[within, children] = Counter(chain.from_iterable(marks))
        return next((mark for mark in self._marks(node.number) if self._counts[within, children][mark] == 1), None)
