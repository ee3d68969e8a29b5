"""A fix's edits of style sheets, in terms of the files. Equal steps of several fixes are one edit."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.source import Location
from rammendo.patch.styles.appending import AddedDeclaration, appended, joined
from rammendo.patch.styles.restyle import DeclarationChange
from rammendo.patch.styles.rules import StyleText
from rammendo.patch.styles.selectors import overlap


@dataclass(frozen=True, eq=False, kw_only=True)
class StyleStep:
    # The texts of the sheet that changes, by which the pages that use it are found.
    sheet: frozenset[StyleText]
    # Two steps with one place must agree.
    place: Hashable
    key: Hashable
    location: Location
    done: bool
    # None for a rule that the fix adds.
    change: DeclarationChange | None = None
    # Whether the change is made where it is written, by `edits`.
    in_place: bool = False
    edits: tuple[tuple[StyleText, TextEdit], ...] = ()
    # The declarations to add at the end of the texts in `ends`: its own first, and then those that must be repeated.
    added: tuple[AddedDeclaration, ...] = ()
    ends: tuple[StyleText, ...] = ()
    # For a reviewer: why the change is not where one might expect it.
    note: str = ""


def additions(own: Iterable[StyleStep], everything: Sequence[StyleStep]) -> list[AddedDeclaration]:
    """In the order of the cascade. A declaration that is repeated takes the value that another step gives it."""
    changes = [step.change for step in everything if step.change]
    found: dict[object, AddedDeclaration] = {}
    for one in (one for step in own for one in step.added):
        key = (one.origin, one.name) if one.origin else one
        found[key] = joined(found.get(key), one)
    for one in list(found.values()):
        for change in (c for c in changes if c.rule is one.origin and overlap(c.name, one.name)):
            if change.value is None:
                found.pop((one.origin, change.name), None)
            else:
                order = (*one.order[:2], float("inf"))
                changed = replace(one, name=change.name, value=change.value, important=change.important, order=order)
                found[one.origin, change.name] = joined(changed, found.get((one.origin, change.name), one))
    return sorted(found.values(), key=lambda one: one.order)


def file_edits(steps: Sequence[StyleStep]) -> dict[SourceFile, list[TextEdit]]:
    edits = defaultdict(list)
    for text, edit in dict.fromkeys(_text_edits(steps)):
        if text.file:
            edits[text.file].append(edit)
    return dict(edits)


def _text_edits(steps: Sequence[StyleStep]) -> Iterator[tuple[StyleText, TextEdit]]:
    yield from (edit for step in steps for edit in step.edits)
    for text in dict.fromkeys(text for step in steps for text in step.ends):
        yield text, appended(text, additions((step for step in steps if text in step.ends), steps))
