"""A fix's changes in terms of the source. Equal steps of several fixes are one edit."""

from dataclasses import dataclass, field
from typing import Any

from rammendo.patch.parse.page import Node, Token
from rammendo.patch.parse.source import Document, Element, Mark
from rammendo.patch.parse.values import AttributeSlot


@dataclass(frozen=True)
class TextEdit:
    start: int
    end: int
    text: str
    # Among edits at one offset.
    order: tuple[float, int] = (0, 0)


@dataclass(frozen=True, eq=False)
class SourceStep:
    element: Element
    # The source has it already, from an earlier patch or by hand.
    done: bool = field(default=False, kw_only=True)
    # The element of the page that it was made for. The same source may render others.
    node: Node | None = field(default=None, kw_only=True)

    @property
    def document(self) -> Document:
        return self.element.document

    @property
    def place(self) -> tuple[Any, ...]:
        """Two steps with one place must agree."""
        return (self.document.file.path, self.element.start, type(self).__name__)

    @property
    def key(self) -> tuple[Any, ...]:
        """Steps with the same key make the same edit."""
        return self.place


@dataclass(frozen=True, eq=False)
class SetStep(SourceStep):
    slot: AttributeSlot
    value: str | None
    spelled: str

    @property
    def place(self) -> tuple[Any, ...]:
        return (*super().place, self.slot)

    @property
    def key(self) -> tuple[Any, ...]:
        return (*self.place, self.value)


@dataclass(frozen=True, eq=False)
class RenameStep(SourceStep):
    tag: str

    @property
    def key(self) -> tuple[Any, ...]:
        return (*self.place, self.tag)


class EndTagStep(SourceStep):
    """Writes out an end tag that was implied, or that `/>` stood for."""


class FragmentStep(SourceStep):
    """Puts a JSX expression in <> and </>, so that it can have siblings."""


@dataclass(frozen=True, eq=False)
class SpliceStep(SourceStep):
    """Puts `new` behind or before the mark numbered `anchor`, and takes out the marks in `removed`."""

    anchor: int
    behind: bool
    removed: tuple[int, ...]
    new: tuple[Token, ...]
    text: str
    # How many tokens of the page lie between the fix's first splice and its last. The wider wrapper goes outside.
    span: int

    @property
    def mark(self) -> Mark:
        return self.document.marks[self.anchor]

    @property
    def place(self) -> tuple[Any, ...]:
        written = tuple(token.key for token in self.new)
        return (self.document.file.path, self.anchor, self.behind, self.removed, written)


def in_nesting_order(steps: list[SpliceStep]) -> list[SpliceStep]:
    """Outermost first. Behind an anchor they are written the other way round."""
    return sorted(steps, key=lambda step: -step.span)
