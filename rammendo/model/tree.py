"""One frame of a frozen page as a tree of numbered nodes, and what a fix makes of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

from rammendo.model.fix import DOCUMENT, Create, Edit, Move, Remove, Retag, SetAttribute
from rammendo.model.markup import VOID

TEXT, COMMENT, SHADOW, CONTENT = "#text", "#comment", "#shadow", "#content"
SVG, MATHML = "http://www.w3.org/2000/svg", "http://www.w3.org/1998/Math/MathML"
RAW_TEXT = frozenset("iframe noembed noframes noscript plaintext script style xmp".split())


@dataclass(frozen=True, slots=True)
class TreeNode:
    """An element, or by its `tag` a text, a comment, a shadow root or the content of a <template>."""

    number: int
    tag: str
    # None for a node that is not in the tree: one that was removed, or has just been created.
    parent: int | None = None
    children: tuple[int, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    data: str = ""
    # None for HTML.
    namespace: str | None = None
    # What markup does not hold, as freeze.js wrote it.
    state: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_element(self) -> bool:
        return not self.tag.startswith("#")

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    @property
    def label(self) -> str:
        return f"<{self.tag}>"


class Tree:
    def __init__(self, nodes: dict[int, TreeNode], next_number: int) -> None:
        self.nodes, self.next_number = nodes, next_number

    @classmethod
    def of(cls, entries: list[list[Any]]) -> "Tree":
        """From the list of nodes that freeze.js wrote."""
        children: dict[int, list[int]] = {number: [] for number in range(DOCUMENT, len(entries))}
        for number, entry in enumerate(entries):
            children[entry[0]].append(number)
        nodes = {DOCUMENT: TreeNode(DOCUMENT, "#document", None, tuple(children[DOCUMENT]))}
        for number, (parent, tag, *rest) in enumerate(entries):
            own = tuple(children[number])
            if tag.startswith("#"):
                nodes[number] = TreeNode(number, tag, parent, own, data=rest[0] if tag in (TEXT, COMMENT) else "")
            else:
                state = rest[1] if len(rest) > 1 else {}
                attributes = {name: value for name, value, *_ in rest[0]}
                nodes[number] = TreeNode(number, tag, parent, own, attributes, "", state.get("namespace"), state)
        return cls(nodes, len(entries))

    def __getitem__(self, number: int) -> TreeNode:
        return self.nodes[number]

    def __contains__(self, number: int) -> bool:
        """Whether the node is in the tree, which one that was removed is not."""
        node = self.nodes.get(number)
        while node and node.parent is not None:
            node = self.nodes[node.parent]
        return node is not None and node.number == DOCUMENT

    def walk(self, number: int = DOCUMENT, skip: tuple[str, ...] = ()) -> Iterator[TreeNode]:
        """The node and all inside it, in document order, without entering nodes whose tag is in `skip`."""
        stack = [number]
        while stack:
            yield (node := self.nodes[stack.pop()])
            stack.extend(child for child in reversed(node.children) if self.nodes[child].tag not in skip)

    def elements(self, number: int = DOCUMENT, skip: tuple[str, ...] = (CONTENT,)) -> Iterator[TreeNode]:
        return (node for node in self.walk(number, skip) if node.is_element)

    def parent_of(self, number: int) -> TreeNode:
        """Of a node that is in the tree."""
        parent = self.nodes[number].parent
        return self.nodes[DOCUMENT if parent is None else parent]

    def ancestors(self, number: int) -> Iterator[TreeNode]:
        """The elements around the node, innermost first, stepping out of shadow roots."""
        node = self.nodes[number]
        while node.parent is not None:
            node = self.nodes[node.parent]
            if node.is_element:
                yield node

    def root_of(self, number: int) -> int:
        """The shadow root that holds the node, or DOCUMENT."""
        node = self.nodes[number]
        while node.tag != SHADOW and node.parent is not None:
            node = self.nodes[node.parent]
        return node.number

    def holder_of_children(self, number: int) -> int:
        """The node itself, or for a <template> its content."""
        return next((child for child in self.nodes[number].children[:1] if self.nodes[child].tag == CONTENT), number)

    def markup_children(self, number: int) -> list[int]:
        """The children that stand between the element's tags in its markup."""
        return [child for child in self[self.holder_of_children(number)].children if self[child].tag != SHADOW]

    def own_text(self, number: int) -> str:
        node = self.nodes[number]
        parts = (self.nodes[child].data for child in node.children if self.nodes[child].tag == TEXT)
        return "" if node.tag in RAW_TEXT else " ".join(" ".join(parts).split())

    def text(self, number: int) -> str:
        """All the text inside the node, with its white space collapsed."""
        inside = self.walk(number, (CONTENT, *RAW_TEXT))
        return " ".join("".join(node.data for node in inside if node.tag == TEXT).split())

    def html(self, number: int) -> str:
        """The node's markup, without the text of scripts, which is never frozen."""
        parts: list[str] = []
        stack: list[int | str] = [number]
        while stack:
            if isinstance(item := stack.pop(), str):
                parts.append(item)
            elif (node := self.nodes[item]).tag == TEXT:
                raw = node.parent is not None and self.nodes[node.parent].tag in RAW_TEXT
                parts.append(node.data if raw else escape(node.data, quote=False))
            elif node.tag == COMMENT:
                parts.append(f"<!--{node.data}-->")
            else:
                parts.append(start_tag(node))
                if node.namespace or node.tag not in VOID:
                    stack += [f"</{node.tag}>", *reversed(self.markup_children(item))]
        return "".join(parts)

    def renumbered(self, numbers: Sequence[int] | None) -> "Tree":
        """With `numbers[n]` in the place of each n."""
        if numbers is None:
            return self

        def new(number: int) -> int:
            return number if number == DOCUMENT else numbers[number]

        nodes = (
            replace(
                node,
                number=new(node.number),
                parent=None if node.parent is None else new(node.parent),
                children=tuple(map(new, node.children)),
            )
            for node in self.nodes.values()
        )
        return Tree({node.number: node for node in nodes}, max(numbers, default=-1) + 1)

    def edited(self, edits: Iterable[Edit]) -> "Tree":
        """A new tree, which shares the nodes that the edits leave alone."""
        tree = Tree(dict(self.nodes), self.next_number)
        for edit in edits:
            tree.apply(edit)
        return tree

    def apply(self, edit: Edit) -> None:
        """Changes this tree. Edits of style sheets leave it as it is."""
        match edit:
            case SetAttribute(node=number, name=name, value=value):
                attributes = {**self.nodes[number].attributes, name: value}
                self._change(number, attributes={key: text for key, text in attributes.items() if text is not None})
            case Retag(node=number, tag=tag):
                self._change(number, tag=tag)
            case Create(node=number):
                self.nodes[number] = TreeNode(number, edit.tag, None, (), edit.attributes, edit.data, edit.namespace)
                self.next_number = max(self.next_number, number + 1)
            case Remove(node=number):
                self._detach(number)
            case Move(node=number, parent=parent, before=before):
                self._detach(number)
                siblings = self.nodes[parent].children
                at = len(siblings) if before is None else siblings.index(before)
                self._change(parent, children=(*siblings[:at], number, *siblings[at:]))
                self._change(number, parent=parent)

    def _detach(self, number: int) -> None:
        if (parent := self.nodes[number].parent) is not None:
            self._change(parent, children=tuple(child for child in self.nodes[parent].children if child != number))
            self._change(number, parent=None)

    def _change(self, number: int, **fields: Any) -> None:
        self.nodes[number] = replace(self.nodes[number], **fields)


def start_tag(node: TreeNode) -> str:
    values = ((name, value.replace("&", "&amp;").replace('"', "&quot;")) for name, value in node.attributes.items())
    return f"<{node.tag}" + "".join(f' {name}="{value}"' for name, value in values) + ">"
