"""Finds where in the source tags and words go in or come out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from rammendo.model.markup import BLOCKS, VOID
from rammendo.patch.edit.changes import Splice
from rammendo.patch.edit.spelling import is_spaced, speller_for
from rammendo.patch.edit.steps import EndTagStep, SourceStep, SpliceStep
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import Node, Token, tokens_of
from rammendo.patch.parse.source import Document, Element, Mark
from rammendo.patch.parse.values import BLANKS, comparable
from rammendo.patch.refusal import Refusal, RefusalKind

# How far from its anchor an earlier patch's markup is looked for, in tokens.
REACH = 40


@dataclass(frozen=True)
class Spot:
    """A place just behind or before a mark of the source. `token` is what that mark became in the page."""

    document: Document
    number: int
    behind: bool
    token: Token

    @property
    def mark(self) -> Mark:
        return self.document.marks[self.number]

    @property
    def is_outside(self) -> bool:
        return self.mark.kind == ("close" if self.behind else "open")

    @property
    def container(self) -> Element | None:
        return self.mark.element.parent if self.is_outside else self.mark.element


def own_words(node: Node) -> list[Token]:
    return tokens_of([child if isinstance(child, str) else " " for child in node.children], node)


class Splicer:
    def __init__(self, finder: SourceFinder, splices: Sequence[Splice]) -> None:
        self.finder, self.splices = finder, splices
        beside = [finder.page.positions[t] for splice in splices for t in (splice.left, *splice.old, splice.right) if t]
        self.span = max(beside, default=0) - min(beside, default=0)
        self.why: Refusal | None = None

    def steps(self) -> list[SourceStep]:
        """A fix's splices are in the source all together, or not at all."""
        if not (splices := self.splices):
            return []
        # An end tag alone does not show whether the source has the fix already.
        telling = [s for s in splices if s.old or any(token.kind != "close" for token in s.new)]
        if not (telling and all(map(self._is_done, telling))):
            chosen = zip(self._choose(splices), splices, strict=True)
            return [step for spot, splice in chosen for step in self._at(spot, splice)]
        # What was put in still counts when fixes are tried together. What was taken out can no longer be found.
        if not any(splice.old for splice in splices):
            with suppress(Refusal):
                chosen = zip(self._choose(splices), splices, strict=True)
                return [self._step(spot, splice, (), "", done=True) for spot, splice in chosen]
        return [SourceStep(next(self._beside(telling[0])).mark.element, done=True)]

    def _choose(self, splices: Sequence[Splice]) -> list[Spot]:
        options = [self._options(splice) for splice in splices]
        for first, last in _wrapping(splices):
            fitting = (pair for pair in product(options[first], options[last]) if self._can_wrap(*pair))
            if (pair := next(fitting, None)) is None:
                detail = "the new element would start and end in different files, branches or rounds of a loop"
                raise Refusal(RefusalKind.UNWRITABLE, detail)
            options[first], options[last] = [pair[0]], [pair[1]]
        return [spots[0] for spots in options]

    def _spot(self, token: Token, behind: bool) -> Spot:
        """Raises Refusal."""
        element = self.finder.find(token.node)
        if element.is_component:
            raise Refusal(RefusalKind.COMPONENT, f"<{element.tag}> renders the markup that it changes", [element])
        document = element.document
        numbers = document.mark_numbers.get((token.kind, element), [])
        if token.kind != "word":
            if document.marks[numbers[0]].start < 0:
                raise Refusal(
                    RefusalKind.UNWRITABLE, f"a tag of <{element.tag}> is implied, or is in another file", [element]
                )
            return Spot(document, numbers[0], behind, token)
        written = [number for number in numbers if document.marks[number].word == comparable(token.word)]
        shown = [word for word in own_words(token.node) if word.key == token.key]
        if len(written) != len(shown):
            raise Refusal(RefusalKind.COMPUTED, "the text that it changes is not written in the source", [element])
        return Spot(document, written[shown.index(token)], behind, token)

    def _beside(self, splice: Splice) -> Iterator[Spot]:
        sides = [(splice.left, True), (splice.right, False)]
        for token, behind in sides if splice.follows_left or splice.old else reversed(sides):
            try:
                if token:
                    yield self._spot(token, behind)
            except Refusal as refusal:
                self.why = refusal

    def _options(self, splice: Splice) -> list[Spot]:
        if splice.old:
            return [self._spot(splice.old[0], behind=False)]
        spots = list(self._beside(splice))
        if not spots:
            raise self.why or Refusal(RefusalKind.NO_MATCH, "nothing beside the new markup is in the source")
        if not (free := [spot for spot in spots if not (spot.is_outside and spot.mark.element.directed)]):
            detail = "the element carries a loop, a condition or a key, which new markup around it would lack"
            raise Refusal(RefusalKind.UNWRITABLE, detail, [spots[0].mark.element])
        # The least nested spot comes first, so that new markup does not land in a neighbour's loop or condition.
        return sorted(free, key=lambda spot: len(spot.mark.scope)) if _is_balanced(splice.new) else free

    def _can_wrap(self, first: Spot, last: Spot) -> bool:
        """Whether a new element can start at one spot and end at the other."""
        container = first.container
        if first.number > last.number or first.mark.scope != last.mark.scope or container is not last.container:
            return first.document.static and first.document is last.document and first.number <= last.number
        if container is None or not any(block.loop for block in first.mark.scope[len(container.scope) :]):
            return True
        page = self.finder.page
        inside = page.tokens[page.positions[first.token] + first.behind : page.positions[last.token] + last.behind]
        # Inside a loop, it must not span several rounds.
        alike = (token for token in inside if token.kind == first.token.kind)
        return sum(self.finder.source_of(token.node) is first.mark.element for token in alike) <= 1

    def _at(self, spot: Spot, splice: Splice) -> Iterator[SourceStep]:
        removed = self._removed(splice)
        if not removed and _needs_end_tag(spot):
            yield EndTagStep(spot.mark.element)
        yield self._step(spot, splice, removed, _laid_out(spot, splice))

    def _step(self, spot: Spot, splice: Splice, removed: tuple[int, ...], text: str, done: bool = False) -> SpliceStep:
        element, node = spot.mark.element, spot.token.node
        return SpliceStep(element, spot.number, spot.behind, removed, splice.new, text, self.span, done=done, node=node)

    def _removed(self, splice: Splice) -> tuple[int, ...]:
        spots = [self._spot(token, behind=False) for token in splice.old]
        for spot in spots:
            element = spot.mark.element
            coded = element.spread or element.directed or any(a.computed or a.optional for a in element.attributes)
            written = spot.document.text[element.start : element.end]
            has_handler = spot.document.language.is_component and re.search(r"[{@]|\sv-|\sref=", written)
            if spot.mark.kind == "open" and (coded or has_handler):
                raise Refusal(
                    RefusalKind.COMPUTED, f"it would take out a <{element.tag}> that has code in it", [element]
                )
        for one, other in pairwise(spots):
            between = one.document.text[one.mark.end : other.mark.start]
            if one.document is not other.document or other.number != one.number + 1 or between.strip(BLANKS):
                raise Refusal(RefusalKind.COMPUTED, "there is code in the markup that it replaces", [one.mark.element])
        return tuple(spot.number for spot in spots)

    def _is_done(self, splice: Splice) -> bool:
        """Whether the source has, beside an anchor, what the fix puts there and the page did not have."""
        page = self.finder.page
        for spot in self._beside(splice):
            way = 1 if spot.behind else -1
            other = splice.right if spot.behind else splice.left
            wanted = [_loosely(token.key) for token in splice.new[::way]] or ([_loosely(other.key)] if other else [])
            at = page.positions[spot.token]
            length = len(wanted) + REACH
            shown = [_loosely(token.key) for token in _onwards(page.tokens, at, way, length)]
            written = []
            for mark in _onwards(spot.document.marks, spot.number, way, length):
                if mark.kind == "hole":
                    break
                written.append(_loosely(mark.key))
            if wanted and _repeats(written, wanted) > _repeats(shown, wanted):
                return True
            # Another fix's markup may stand between the two.
            inserted = next((n for n, key in enumerate(written) if shown and key[:2] == shown[0][:2]), 0)
            if splice.new and any(written[n : n + len(wanted)] == wanted for n in range(inserted)):
                return True
        return False


def _needs_end_tag(spot: Spot) -> bool:
    """Markup can go inside `<a />`, or after an implied end tag, only once the end tag is written out."""
    mark = spot.mark
    if mark.kind == "word":
        return False
    if mark.element.self_closing:
        return not spot.is_outside
    is_implied = mark.kind == "close" and mark.start == mark.end and mark.element.tag not in VOID
    return is_implied and spot.behind


def _onwards(items: Sequence[Any], at: int, way: int, length: int) -> Sequence[Any]:
    """The items after the one at `at`, or with a `way` of -1 those before it, nearest first."""
    return items[at + 1 : at + 1 + length] if way > 0 else items[max(0, at - length) : at][::-1]


def _repeats(keys: list[Any], wanted: list[Any]) -> int:
    """How many times in a row `wanted` stands at the start of `keys`."""
    count = 0
    while keys[count * len(wanted) : (count + 1) * len(wanted)] == wanted:
        count += 1
    return count


def _loosely(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """The key without the style attribute, which JSX spells in its own way."""
    return (*key[:2], tuple(pair for pair in key[2] if pair[0] != "style")) if key[0] == "open" else key


def _is_balanced(tokens: Sequence[Token]) -> bool:
    return {t.node for t in tokens if t.kind == "open"} == {t.node for t in tokens if t.kind == "close"}


def _wrapping(splices: Sequence[Splice]) -> Iterator[tuple[int, int]]:
    """For each new element whose start and end tags are in different splices, the indexes of those two."""
    opened = {token.node: at for at, splice in enumerate(splices) for token in splice.new if token.kind == "open"}
    for at, splice in enumerate(splices):
        yield from ((opened[t.node], at) for t in splice.new if t.kind == "close" and opened[t.node] != at)


def _laid_out(spot: Spot, splice: Splice) -> str:
    """The new markup with the white space that it needs, on a line of its own where its neighbour has one."""
    if not splice.new:
        return ""
    document, mark, new = spot.document, spot.mark, splice.new
    speller, text = speller_for(document), document.text
    body = speller.markup(new, mark.element)
    # The white space that the source has already, on each side of the new markup.
    gap = splice.right.gap if splice.right else ""
    if splice.old:
        had_before, had_after = splice.old[0].gap, gap
    elif spot.behind:
        had_before, had_after = "", gap
    else:
        had_before, had_after = gap, ""
    lead = is_spaced(splice.left, new[0].gap, new[0]) and not had_before
    trail = is_spaced(new[-1], splice.gap, splice.right) and not had_after
    if not splice.old and _is_balanced(new) and new[0].kind == "open" and mark.kind != "word":
        spaced, is_block = lead if spot.behind else trail, new[0].node.tag in BLOCKS or mark.element.tag in BLOCKS
        # In JSX a line break is no space, and elsewhere it is one.
        if is_block or spaced != document.language.is_jsx:
            rest = re.compile(r"[ \t]*\r?\n([ \t]*)").match(text, mark.end)
            before = text[text.rfind("\n", 0, mark.element.start) + 1 : mark.element.start]
            indent = before[: len(before) - len(before.lstrip(" \t"))]
            if spot.behind and rest:
                return speller.newline + (rest[1] if mark.kind == "open" else indent) + body
            if not spot.behind and mark.kind == "open" and before == indent:
                return body + speller.newline + indent
    if not splice.old and len(new) == 1 and new[0].kind != "word" and spot.is_outside and new[0].node.tag in BLOCKS:
        # One tag of a wrapper, around blocks that start on lines of their own.
        before = text[text.rfind("\n", 0, mark.start) + 1 : mark.start]
        if mark.element.tag in BLOCKS and not before.strip(" \t") and _spans_lines(mark.element):
            return speller.newline + before + body if spot.behind else body + speller.newline + before
    return (" " if lead else "") + body + (" " if trail else "")


def _spans_lines(element: Element) -> bool:
    return element.closing is not None and "\n" in element.document.text[element.start : element.closing[0]]
