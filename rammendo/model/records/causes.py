"""What makes a group of findings, and where that is written."""

from collections.abc import Iterable
from typing import ClassVar

from rammendo.model.records.base import Model, Note, Record
from rammendo.model.values import (
    CauseKind,
)

# What one finding counts for, by its impact.
GAIN = {"minor": 1, "moderate": 2, "serious": 4, "critical": 8}


class OriginalPlace(Model):
    """Where a source map says that a declaration was written."""

    file: str
    line: int
    # The Sass or Less variable that is its whole value there.
    variable: str | None = None


class StyleSource(Model):
    """A declaration that causes findings. Lines and columns count from 1."""

    # The sheet's address. None for a <style>, in whose text `line` then counts, and for a style attribute.
    sheet: str | None = None
    line: int | None = None
    column: int | None = None
    # True for a style attribute. `selector` then names its element.
    inline: bool = False
    at: tuple[str, ...] = ()
    selector: str
    property: str
    value: str
    important: bool = False
    original: OriginalPlace | None = None


class ElementSource(Model):
    """An element that causes findings. The selector finds it on each of the cause's pages."""

    selector: str
    # For a missing landmark: the last of the siblings that belong in it, and the landmark that it looks like.
    through: str | None = None
    role: str | None = None
    start_tag: str


class Cause(Record):
    """What makes some findings. One list of edits can fix them on all of its pages."""

    file: ClassVar[str] = "causes.jsonl"

    id: str
    site: str
    kind: CauseKind
    title: str
    # Ids, from the rule with the most findings down.
    rules: tuple[str, ...]
    # The highest impact among its findings.
    impact: str | None
    # Its findings, weighted by GAIN.
    gain: int
    third_party: bool | None
    finding_ids: tuple[str, ...]
    pages: tuple[str, ...]
    declarations: tuple[StyleSource, ...] = ()
    elements: tuple[ElementSource, ...] = ()
    notes: tuple[Note, ...] = ()

    def key(self) -> tuple[str, str, str]:
        return (self.site, self.kind, self.id)


def by_gain(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (-cause.gain, cause.key()))
