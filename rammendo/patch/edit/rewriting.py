"""Carries out steps on a file's text, and parses the result again to see that it means what was intended."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rammendo.patch.edit.attribute_edits import attribute_edits
from rammendo.patch.edit.spelling import speller_for
from rammendo.patch.edit.steps import (
    EndTagStep,
    FragmentStep,
    RenameStep,
    SetStep,
    SourceStep,
    SpliceStep,
    TextEdit,
    in_nesting_order,
)
from rammendo.patch.parse.page import Token
from rammendo.patch.parse.project import parse
from rammendo.patch.parse.source import Document, Mark
from rammendo.patch.parse.values import comparable


class Overlap(Exception):
    """Two edits want the same characters."""


def distinct(steps: Iterable[SourceStep]) -> list[SourceStep]:
    seen: dict[object, SourceStep] = {}
    for step in steps:
        seen.setdefault(step.key, step)
    return list(seen.values())


def edits_for(document: Document, steps: Sequence[SourceStep]) -> list[TextEdit]:
    """The steps are distinct, and none is done. Raises Overlap."""
    sets = defaultdict(list)
    for step in steps:
        if isinstance(step, SetStep):
            sets[step.element.start].append(step)
    edits = [edit for own in sets.values() for edit in attribute_edits(own)]
    edits += [*_tag_edits(document, steps), *_splice_edits(document, [s for s in steps if isinstance(s, SpliceStep)])]
    edits.sort(key=lambda edit: (edit.start, edit.end, edit.order))
    if any(one.end > other.start for one, other in pairwise(edits)):
        raise Overlap
    return edits


def _tag_edits(document: Document, steps: Sequence[SourceStep]) -> Iterator[TextEdit]:
    speller = speller_for(document)
    names = {step.element: speller.tag(step.tag, step.element) for step in steps if isinstance(step, RenameStep)}
    for step in steps:
        element = step.element
        start, end = element.closing or (0, 0)
        if isinstance(step, RenameStep):
            yield TextEdit(element.start + 1, element.name_end, names[element])
            if start < end:
                yield TextEdit(start + 2, start + 2 + element.name_end - element.start - 1, names[element])
        elif isinstance(step, EndTagStep):
            if element.self_closing:
                yield TextEdit(element.attributes_end, element.end, ">")
            name = names.get(element) or document.text[element.start + 1 : element.name_end]
            yield TextEdit(end, end, f"</{name}>", (document.mark_numbers["close", element][0], 0))
        elif isinstance(step, FragmentStep):
            yield TextEdit(element.start, element.start, "<>", (-1, 0))
            yield TextEdit(end, end, "</>", (len(document.marks), 0))


def _splice_edits(document: Document, steps: list[SpliceStep]) -> Iterator[TextEdit]:
    """Edits at one offset are ordered by mark. A quarter more or less puts one behind or before its own mark."""
    for rank, step in enumerate(in_nesting_order(steps)):
        mark = step.mark
        if step.removed:
            yield TextEdit(mark.start, document.marks[step.removed[-1]].end, step.text, (step.anchor, 0))
        elif step.behind:
            yield TextEdit(mark.end, mark.end, step.text, (step.anchor + 0.25, -rank))
        else:
            yield TextEdit(mark.start, mark.start, step.text, (step.anchor - 0.25, rank))


def edited(text: str, edits: Sequence[TextEdit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def is_sound(document: Document, steps: Sequence[SourceStep]) -> bool:
    """Whether the edited file has the structure that the steps describe, and no other change."""
    try:
        text = edited(document.text, edits_for(document, steps))
    except Overlap:
        return False
    if document.language.is_jsx:
        from rammendo.patch.parse.jsx import has_syntax_error

        if has_syntax_error(text, document.language) and not has_syntax_error(document.text, document.language):
            return False
    again = parse(replace(document.file, text=text), document.language, document.static)
    return "".join(map(_outline, again.marks)) == "".join(_intended(document, steps))


def _outline(item: Mark | Token, tag: str | None = None) -> str:
    if item.kind in ("word", "hole"):
        return comparable(item.word)
    name = tag or (item.element.tag if isinstance(item, Mark) else item.node.tag)
    return f"<{name}>" if item.kind == "open" else f"</{name}>"


def _intended(document: Document, steps: Sequence[SourceStep]) -> Iterator[str]:
    names = {step.element: step.tag.lower() for step in steps if isinstance(step, RenameStep)}
    pieces = [_outline(mark, names.get(mark.element)) for mark in document.marks]
    before, behind = defaultdict[int, str](str), defaultdict[int, str](str)
    for step in in_nesting_order([step for step in steps if isinstance(step, SpliceStep)]):
        new = "".join(map(_outline, step.new))
        for number in step.removed:
            pieces[number] = new if number == step.anchor else ""
        if step.behind:
            behind[step.anchor] = new + behind[step.anchor]
        elif not step.removed:
            before[step.anchor] += new
    return (before.get(number, "") + piece + behind.get(number, "") for number, piece in enumerate(pieces))
