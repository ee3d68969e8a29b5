"""The frozen page as a patched source would render it: each step is carried out wherever its element shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from rammendo.patch.edit.splicing import own_words
from rammendo.patch.edit.steps import RenameStep, SetStep, SourceStep, SpliceStep, in_nesting_order
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import APART, Node, Token
from rammendo.patch.parse.source import Mark
from rammendo.patch.parse.values import Slot, comparable, style_spans

SVG = "http://www.w3.org/2000/svg"


class Clash(Exception):
    """The steps cannot all be true of the page."""


class PatchedFrame:
    """`sheets` has the new text of <style> elements by their numbers, and under that of the <head> a further one.

    Raises Clash.
    """

    def __init__(self, finder: SourceFinder, steps: Sequence[SourceStep], sheets: Mapping[int, str]) -> None:
        self.finder, self.page, self._sheets = finder, finder.page, sheets
        self._values: dict[Node, dict[Slot, str | None]] = defaultdict(dict)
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
        # The new number of each element of the frozen page.
        self.numbers: dict[int, int] = {}
        self._write()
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

    def _write(self) -> None:
        stack: list[tuple[Node, int]] = [(self.page.root, -1)]
        text = ""
        for old in self.page.tokens:
            text += old.gap
            kept = [] if old in self._removed else [old]
            for token in (*self._before.get(old, ()), *kept, *self._behind.get(old, ())):
                text += ("" if token is old else token.gap[:1] and " ") + token.word
                if token.kind == "word":
                    continue
                holder, number = stack[-1]
                if holder.number in self._sheets and holder.tag == "style":
                    text = self._sheets[holder.number]
                elif holder.number in self._sheets and token == Token("close", holder):
                    self.entries += [[number, "style", []], [len(self.entries), "#text", self._sheets[holder.number]]]
                if text and len(stack) > 1:
                    self.entries.append([stack[-1][1], "#text", text])
                text = ""
                if token.kind == "open":
                    stack.append((token.node, self._add(token.node, stack[-1][1])))
                elif stack.pop()[0] is not token.node:
                    raise Clash("the elements that they add overlap")

    def _add(self, node: Node, parent: int) -> int:
        if node.number < 0:
            above = self.entries[parent] if parent >= 0 else []
            in_svg = len(above) > 3 and above[3].get("namespace") == SVG and above[1] != "foreignObject"
            attributes = [[node.spelled.get(name, name), value] for name, value in node.attributes.items()]
            entry = [
                node.spelled.get(node.tag, node.tag),
                attributes,
                {"namespace": SVG} if in_svg or node.tag == "svg" else {},
            ]
        else:
            self.numbers[node.number] = len(self.entries)
            entry = self.page.frozen["nodes"][node.number][1:]
            if node in self._tags or node in self._values:
                entry = [self._tags.get(node, entry[0]), _changed(entry[1], self._values.get(node, {})), *entry[2:]]
        self.entries.append([parent, *entry])
        return len(self.entries) - 1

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


def _changed(attributes: list[list[str]], wanted: dict[Slot, str | None]) -> list[list[str]]:
    result = {attribute[0].lower(): list(attribute) for attribute in attributes}
    for (name, key), value in wanted.items():
        old = result.setdefault(name, [name, ""])[1]
        if name == "class":
            value = " ".join([word for word in old.split() if word != key] + [key] * (value is not None))
        elif name == "style":
            kept = {known: old[start:end] for known, _, start, end in style_spans(old)} | {key: value}
            value = "; ".join(f"{known}: {text}" for known, text in kept.items() if text is not None)
        if value is None:
            del result[name]
        else:
            result[name][1] = value
    return list(result.values())
