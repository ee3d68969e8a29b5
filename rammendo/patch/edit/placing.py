"""Turns a fix's changes to the page into steps in the source, or refuses."""

from collections.abc import Iterator, Sequence

from rammendo.model.markup import VOID
from rammendo.patch.edit.attribute_edits import attribute_edits, editable
from rammendo.patch.edit.changes import Change, Rename, Set, Splice
from rammendo.patch.edit.spelling import speller_for
from rammendo.patch.edit.splicing import Splicer
from rammendo.patch.edit.steps import EndTagStep, FragmentStep, RenameStep, SetStep, SourceStep
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.parse.page import RAW_TEXT, Node
from rammendo.patch.parse.source import Element
from rammendo.patch.parse.values import HOLE, can_render, comparable_value
from rammendo.patch.refusal import Reason, Refusal

# Each is ended by the same things as its partner, so an implied end tag can stay implied.
ENDED_ALIKE = ({"td", "th"}, {"dt", "dd"})


def place(target: Node, after: Node, changes: Sequence[Change], finder: SourceFinder) -> list[SourceStep]:
    """Raises Refusal."""
    element = finder.find(target)
    steps: list[SourceStep] = []
    try:
        for change in changes:
            if isinstance(change, Set):
                steps.append(_set(change, finder.find(change.node)))
            elif isinstance(change, Rename):
                steps += _rename(change, finder.find(change.node))
        spliced = Splicer(finder, target).steps([change for change in changes if isinstance(change, Splice)])
    except Refusal as refusal:
        raise (refusal if refusal.candidates else Refusal(refusal.reason, refusal.detail, [element])) from None
    tops = [child for child in after.children if isinstance(child, Node) or child.strip()]
    if element.alone and not (len(tops) == 1 and isinstance(tops[0], Node)) and not all(s.done for s in spliced):
        steps.append(FragmentStep(element))
    return [*steps, *spliced]


def _set(change: Set, element: Element) -> SetStep:
    (name, key), old = change.slot, change.node.slots.get(change.slot)
    attribute, part = element.slots.get(change.slot, (editable(element, name), None))
    written = comparable_value(name, part.value) if part else None
    what = f"{key} in {name}" if key else name
    if written == _comparable(name, change.value) and _is_done(change, element, written):
        return SetStep(element, change.slot, change.value, change.spelled, done=True)
    # A class or a declaration can join those that are computed, where there is a list to add it to.
    is_list = key and attribute and (attribute.members is not None or attribute.quote in ("'", '"'))
    if HOLE in (written or "") or (attribute and (attribute.optional or (attribute.computed and not is_list))):
        raise Refusal(Reason.COMPUTED, f"the source computes {what}", [element])
    if part is None and old is not None:
        by_script = element.document.static
        raise Refusal(Reason.COMPUTED, f"{'a script sets' if by_script else 'the source computes'} {what}", [element])
    respelt = name == "style" and element.document.language.is_component
    if written is not None and (old is None or not (respelt or can_render(written, comparable_value(name, old)))):
        raise Refusal(Reason.NO_MATCH, f"the source has another {what} than the page had", [element])
    if element.start < 0 and element.tag != "html":
        raise Refusal(Reason.NO_MATCH, f"the file has no <{element.tag}> tag: the browser implies it")
    step = SetStep(element, change.slot, change.value, change.spelled)
    list(attribute_edits([step]))  # refuses what cannot be spelt
    return step


def _comparable(name: str, value: str | None) -> str | None:
    return None if value is None else comparable_value(name, value)


def _is_done(change: Set, element: Element, written: str | None) -> bool:
    """Given that the source has the new value, white space aside."""
    if written is None:
        return not element.spread and not any(attribute.computed for attribute in element.named(change.slot[0]))
    old = _comparable(change.slot[0], change.node.slots.get(change.slot))
    return written != old or element.slots[change.slot][1].value == change.value


def _rename(change: Rename, element: Element) -> Iterator[SourceStep]:
    tag = change.tag.lower()
    if element.tag == tag:
        yield RenameStep(element, change.tag, done=True)
        return
    if HOLE in element.tag:
        raise Refusal(Reason.COMPUTED, "the source computes the tag's name", [element])
    if element.closing is None or element.start < 0:
        raise Refusal(Reason.UNWRITABLE, f"the end tag of <{element.tag}> is in another file or branch", [element])
    if {tag, element.tag} & RAW_TEXT:
        raise Refusal(Reason.UNWRITABLE, "the content would be parsed in another way", [element])
    speller_for(element.document).tag(change.tag)
    yield RenameStep(element, change.tag)
    implied = element.closing[0] == element.closing[1] and not element.self_closing and tag not in VOID
    if implied and {tag, element.tag} not in ENDED_ALIKE:
        yield EndTagStep(element)
