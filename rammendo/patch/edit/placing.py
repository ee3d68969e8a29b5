"""Turns a fix's changes to the page into steps in the source, or refuses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeGuard

from rammendo.model.markup import VOID
from rammendo.model.tree import RAW_TEXT
from rammendo.patch.edit.attribute_edits import attribute_edits, editable
from rammendo.patch.edit.changes import MarkupChange, Rename, SetValue, Splice
from rammendo.patch.edit.spelling import speller_for
from rammendo.patch.edit.splicing import Splicer
from rammendo.patch.edit.steps import EndTagStep, FragmentStep, RenameStep, SetStep, SourceStep, SpliceStep
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import Node
from rammendo.patch.parse.source import Element
from rammendo.patch.parse.values import HOLE, can_render, comparable_value
from rammendo.patch.refusal import Refusal, RefusalKind

# The same tags end both elements of a pair, so renaming one to the other can leave its end tag implied.
ENDED_ALIKE = ({"td", "th"}, {"dt", "dd"})
# Attributes that a component is likely to hand on. A name such as `title` or `label` is often a property of its own.
HANDED_ON = re.compile(r"aria-\w+|role|id|alt|for|lang|tabindex|scope|autocomplete|class|style")
DEPTH_CHANGE = {"open": 1, "word": 0, "close": -1}


def place(changes: Sequence[MarkupChange], finder: SourceFinder) -> list[SourceStep]:
    """Raises Refusal."""
    steps: list[SourceStep] = []
    for change in changes:
        if isinstance(change, SetValue):
            steps.append(replace(_set(change, finder.find(change.node)), node=change.node))
        elif isinstance(change, Rename):
            steps += (replace(step, node=change.node) for step in _rename(change, finder.find(change.node)))
    spliced = Splicer(finder, [change for change in changes if isinstance(change, Splice)]).steps()
    return [*steps, *_fragments(spliced), *spliced]


def place_in_part(
    changes: Sequence[MarkupChange], finder: SourceFinder, target: Node
) -> tuple[list[SourceStep], list[Refusal]]:
    """Places a fix that serves several findings, and leaves out the edits of other elements that cannot be placed.

    The trial of all the fixes together shows whether the rest still works. Raises Refusal.
    """
    refused: dict[Node, Refusal] = {}
    for change in changes:
        if not isinstance(change, Splice):
            try:
                place([change], finder)
            except Refusal as refusal:
                refused.setdefault(change.node, refusal)
    ids = {change.value for change in changes if _sets_id(change) and change.node in refused}
    for change in changes:  # nothing may point at an id that is not written
        if isinstance(change, SetValue) and ids & set((change.value or "").split()):
            refused.setdefault(change.node, next(iter(refused.values())))
    kept = [change for change in changes if isinstance(change, Splice) or change.node not in refused]
    own = [refused[node] for node in (*target.elements(), *target.ancestors()) if node in refused]
    if own:
        raise own[0]
    if refused and not kept:
        raise next(iter(refused.values()))
    return place(kept, finder), list(refused.values())


def _sets_id(change: MarkupChange) -> TypeGuard[SetValue]:
    return isinstance(change, SetValue) and change.slot[0] == "id"


def _fragments(spliced: Sequence[SourceStep]) -> Iterator[FragmentStep]:
    """A JSX element that is an expression can be wrapped, but needs a fragment to have a sibling."""
    outside = defaultdict[Element, list[SpliceStep]](list)
    for step in spliced:
        if isinstance(step, SpliceStep) and step.element.alone and not step.done:
            marks = [step.document.marks[number] for number in step.removed]
            if any(mark.kind != "word" and mark.element is step.element for mark in marks) or (
                step.mark.kind == ("close" if step.behind else "open")
            ):
                outside[step.element].append(step)
    for element, steps in outside.items():
        kinds = [t.kind for step in steps if not step.behind for t in step.new]
        if not any(step.removed for step in steps):
            kinds.append("word")  # stands for the element itself
        kinds += [t.kind for step in steps if step.behind for t in step.new]
        depths = list(accumulate(DEPTH_CHANGE[kind] for kind in kinds))
        is_one_element = kinds[:1] == ["open"] and 0 not in depths[:-1]
        if not is_one_element:
            yield FragmentStep(element)


def _set(change: SetValue, element: Element) -> SetStep:
    (name, key), old = change.slot, change.node.slots.get(change.slot)
    attribute, part = element.slots.get(change.slot, (editable(element, name), None))
    written = comparable_value(name, part.value) if part else None
    what = f"{key} in {name}" if key else name
    if element.is_component and not (HANDED_ON.fullmatch(name) and (part or old is None)):
        raise Refusal(
            RefusalKind.COMPONENT, f"<{element.tag}> renders it, and may have its own idea of {what}", [element]
        )
    if written == _comparable(name, change.value) and _is_done(change, element, written):
        return SetStep(element, change.slot, change.value, change.spelled, done=True)
    # A class or a declaration can join those that are computed, where there is a list to add it to.
    is_list = key and attribute and (attribute.members is not None or attribute.quote in ("'", '"'))
    is_uncertain = attribute and (attribute.optional or (attribute.computed and not is_list))
    if HOLE in (written or "") or is_uncertain:
        raise Refusal(RefusalKind.COMPUTED, f"the source computes {what}", [element])
    if part is None and old is not None:
        by_script = element.document.static
        raise Refusal(
            RefusalKind.COMPUTED, f"{'a script sets' if by_script else 'the source computes'} {what}", [element]
        )
    if written is not None:
        # A style that a framework sets comes back in the browser's spelling, and cannot be compared.
        respelt = name == "style" and element.document.language.is_component
        agrees = old is not None and (respelt or can_render(written, comparable_value(name, old)))
        if not agrees:
            raise Refusal(RefusalKind.NO_MATCH, f"the source has another {what} than the page had", [element])
    if element.start < 0 and element.tag != "html":
        raise Refusal(RefusalKind.NO_MATCH, f"the file has no <{element.tag}> tag: the browser implies it")
    step = SetStep(element, change.slot, change.value, change.spelled)
    list(attribute_edits([step]))  # refuses what cannot be spelt
    return step


def _comparable(name: str, value: str | None) -> str | None:
    return None if value is None else comparable_value(name, value)


def _is_done(change: SetValue, element: Element, written: str | None) -> bool:
    """Whether the source needs no edit. Called only if it has the new value, white space aside."""
    if written is None:
        return not element.spread and not any(attribute.computed for attribute in element.named(change.slot[0]))
    old = _comparable(change.slot[0], change.node.slots.get(change.slot))
    return written != old or element.slots[change.slot][1].value == change.value


def _rename(change: Rename, element: Element) -> Iterator[SourceStep]:
    tag = change.tag.lower()
    if element.is_component:
        raise Refusal(RefusalKind.COMPONENT, f"<{element.tag}> decides its tag", [element])
    if element.tag == tag:
        yield RenameStep(element, change.tag, done=True)
        return
    if HOLE in element.tag:
        raise Refusal(RefusalKind.COMPUTED, "the source computes the tag's name", [element])
    if element.closing is None or element.start < 0:
        raise Refusal(RefusalKind.UNWRITABLE, f"the end tag of <{element.tag}> is in another file or branch", [element])
    if {tag, element.tag} & RAW_TEXT:
        raise Refusal(RefusalKind.UNWRITABLE, "the content would be parsed in another way", [element])
    speller_for(element.document).tag(change.tag)
    yield RenameStep(element, change.tag)
    implied = element.closing[0] == element.closing[1] and not element.self_closing and tag not in VOID
    if implied and {tag, element.tag} not in ENDED_ALIKE:
        yield EndTagStep(element)
