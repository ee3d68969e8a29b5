"""The frozen page as a patched source would render it: each step is carried out wherever its element shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import orjson

from rammendo.model.tree import SVG, TEXT
from rammendo.patch.edit.splicing import own_words
from rammendo.patch.edit.steps import RenameStep, SetStep, SourceStep, SpliceStep, in_nesting_order
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import APART, Node, Token
from rammendo.patch.parse.source import Mark
from rammendo.patch.parse.values import AttributeSlot, comparable, style_spans


class Clash(Exception):
    """The steps cannot all be true of the page."""


@dataclass
class _Made:
    node: Node
    children: "list[_Made | str]" = field(default_factory=list)


class PatchedFrame:
    """`sheets` has the new text of <style> elements by their numbers, and under that of the <head> a further one.

    Raises Clash.
    """

    def __init__(self, finder: SourceFinder, steps: Sequence[SourceStep], sheets: Mapping[int, str]) -> None:
        self.finder, self.page, self._sheets = finder, finder.page, sheets
        self._values: dict[Node, dict[AttributeSlot, str | None]] = defaultdict(dict)
        self._tags: dict[Node, str] = {}
        self._before: dict[Token, list[Token]] = defaultdict(list)
        self._behind: dict[Token, list[Token]] = defaultdict(list)
        self._removed: set[Token] = set()
        for step in steps:
            for node in finder.rendered_from(step.element):
                if isinstance(step, SetStep):
                    self._values[node][step.slot] = step.value
                elif isinstance(step, RenameStep):
                    self._tags[node] = step.tag
        for splice in in_nesting_order([step for step in steps if isinstance(step, SpliceStep)]):
            self._splice(splice)
        self.entries: list[list[Any]] = []
        # For each entry, the number of its twin in the scanned page, or a number that this page does not have.
        self.twins: list[int] = []
        self._fresh, self._reused = count(self.page.tree.next_number), set[int]()
        self._write(self._nested())
        # The place among the entries of each node of the scanned page.
        self.numbers = {twin: number for number, twin in enumerate(self.twins)}
        self._check_ids()

    def _tokens_at(self, mark: Mark) -> Iterator[Token]:
        for node in self.finder.rendered_from(mark.element):
            if mark.kind == "open" or mark.kind == "close":
                yield Token(mark.kind, node)
                continue
            marks = mark.element.document.marks
            twins = [
                marks[n] for n in mark.element.document.mark_numbers["word", mark.element] if marks[n].word == mark.word
            ]
            shown = [token for token in own_words(node) if comparable(token.word) == mark.word]
            yield from shown[twins.index(mark) :][:1]

    def _splice(self, step: SpliceStep) -> None:
        self._removed |= {token for number in step.removed for token in self._tokens_at(step.document.marks[number])}
        for token in self._tokens_at(step.mark):
            if step.behind:
                self._behind[token][:0] = step.new
            else:
                self._before[token] += step.new

    def _nested(self) -> _Made:
        stack, text = [_Made(self.page.root)], ""
        for old in self.page.tokens:
            text += old.gap
            kept = [] if old in self._removed else [old]
            for token in (*self._before.get(old, ()), *kept, *self._behind.get(old, ())):
                text += ("" if token is old else token.gap[:1] and " ") + token.word
                if token.kind == "word":
                    continue
                if text and len(stack) > 1:
                    stack[-1].children.append(text)
                text = ""
                if token.kind == "open":
                    stack[-1].children.append(made := _Made(token.node))
                    stack.append(made)
                elif stack.pop().node is not token.node:
                    raise Clash("the elements that they add overlap")
        return stack[0]

    def _write(self, root: _Made) -> None:
        """Each item is an element, new text, or the number of a text or a comment that stays."""
        stack: list[tuple[_Made | str | int, int]] = [(item, -1) for item in reversed(root.children)]
        while stack:
            item, parent = stack.pop()
            if isinstance(item, _Made):
                twin, entry = item.node.number, self._element(item.node, parent)
                stack += [(child, len(self.entries)) for child in reversed(self._children(item))]
            elif isinstance(item, str):
                twin, entry = self._twin_of_text(item, parent), [TEXT, item]
            else:
                twin, entry = item, self.page.frozen["nodes"][item][1:]
            self.entries.append([parent, *entry])
            self.twins.append(twin if twin >= 0 else next(self._fresh))

    def _children(self, made: _Made) -> Sequence[_Made | str | int]:
        node, sheet = made.node, self._sheets.get(made.node.number)
        if sheet is not None:
            return [sheet] if node.tag == "style" else [*made.children, _Made(Node("style"), [sheet])]
        if node.number < 0 or [c if isinstance(c, str) else c.node for c in made.children] != node.children:
            return made.children
        # Text that no step touches stays in the nodes that it had, with the comments between them.
        inner = {child.node.number: child for child in made.children if isinstance(child, _Made)}
        self._reused.update(self.page.tree[node.number].children)
        return [inner.get(child, child) for child in self.page.tree[node.number].children]

    def _twin_of_text(self, text: str, parent: int) -> int:
        """The same words in the nearest element that is not new, even if they now have a wrapper."""
        tree = self.page.tree
        while parent >= 0 and self.twins[parent] >= tree.next_number:
            parent = self.entries[parent][0]
        for child in tree[self.twins[parent]].children if parent >= 0 else ():
            if tree[child].tag == TEXT and tree[child].data.split() == text.split() and child not in self._reused:
                self._reused.add(child)
                return child
        return -1

    def _element(self, node: Node, parent: int) -> list[Any]:
        if node.number >= 0:
            entry: list[Any] = self.page.frozen["nodes"][node.number][1:]
            if node in self._tags or node in self._values:
                return [self._tags.get(node, entry[0]), _changed(entry[1], self._values.get(node, {})), *entry[2:]]
            return entry
        above = self.entries[parent] if parent >= 0 else []
        in_svg = len(above) > 3 and above[3].get("namespace") == SVG and above[1] != "foreignObject"
        attributes = [[node.spelled.get(name, name), value] for name, value in node.attributes.items()]
        return [
            node.spelled.get(node.tag, node.tag),
            attributes,
            {"namespace": SVG} if in_svg or node.tag == "svg" else {},
        ]

    def _check_ids(self) -> None:
        """axe no longer has a rule for these, and a label would point at the wrong one."""
        before, after = _ids(self.page.frozen["nodes"]), _ids(self.entries)
        if twice := [name for name, count in after.items() if count > max(1, before[name])]:
            raise Clash(f'the id "{twice[0]}" would be used twice')

    def tree(self) -> bytes:
        frozen, numbers = self.page.frozen, self.numbers

        def renumbered(entry: list[Any]) -> list[Any]:
            if len(entry) < 4 or "assigned" not in entry[3]:
                return entry
            return [*entry[:3], {**entry[3], "assigned": [numbers[n] for n in entry[3]["assigned"] if n in numbers]}]

        animations = [{**one, "node": numbers[one["node"]]} for one in frozen["animations"] if one["node"] in numbers]
        changed = {"nodes": [*map(renumbered, self.entries)], "animations": animations}
        return orjson.dumps({**frozen, **changed, "focused": numbers.get(frozen["focused"])})


def _ids(entries: list[list[Any]]) -> Counter[str]:
    elements = (entry for entry in entries if entry[1] not in ("#text", "#comment", *APART))
    return Counter(value for entry in elements for name, value, *_ in entry[2] if name == "id" and value)


def _changed(attributes: list[list[str]], wanted: dict[AttributeSlot, str | None]) -> list[list[str]]:
    result = {attribute[0].lower(): list(attribute) for attribute in attributes}
    for (name, key), value in wanted.items():
        old = result.setdefault(name, [name, ""])[1]
        if name == "class":
            others = [word for word in old.split() if word != key]
            value = " ".join(others if value is None else [*others, key])
        elif name == "style":
            kept = {known: old[start:end] for known, _, start, end in style_spans(old)} | {key: value}
            value = "; ".join(f"{known}: {text}" for known, text in kept.items() if text is not None)
        if value is None:
            del result[name]
        else:
            result[name][1] = value
    return list(result.values())
