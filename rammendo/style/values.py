"""A declaration in its place, and a value together with the declarations that it is made from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rammendo.model.css import Declaration
from rammendo.style.document import PageSheet
from rammendo.style.sheets import StyleRule
from rammendo.style.syntax import calls


class DeclarationSlot(NamedTuple):
    """What one edit sets: a property, in all rules with this selector list under this condition.

    For a style attribute, `at` is INLINE and `selector` names the element.
    """

    at: str
    selector: str
    name: str


INLINE = "style attribute"
Overrides = Mapping[DeclarationSlot, str]
UNCHANGED: Overrides = {}


def slot_of(rule: StyleRule, name: str) -> DeclarationSlot:
    return DeclarationSlot(rule.conditions[-1] if rule.conditions else "", rule.resolved, name)


@dataclass(frozen=True)
class Written:
    """One of the browser's own defaults has no slot."""

    declaration: Declaration
    slot: DeclarationSlot | None = None
    sheet: PageSheet | None = None
    rule: StyleRule | None = None

    @property
    def name(self) -> str:
        return self.declaration.name


@dataclass(frozen=True)
class Value:
    written: Written
    # The custom properties that it names, as they are on the element that it was declared for.
    uses: tuple[tuple[str, "Value"], ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.written, self.uses))

    def text(self, overrides: Overrides = UNCHANGED) -> str:
        """With every var() filled in."""
        slot, own = self.written.slot, self.written.declaration.value
        return self.filled(overrides.get(slot, own) if slot else own, overrides)

    def filled(self, text: str, overrides: Overrides = UNCHANGED) -> str:
        if "var(" not in text.lower():
            return text
        for start, end, inside in reversed(list(calls(text, "var"))):
            name, _, fallback = inside.partition(",")
            used = dict(self.uses).get(name.strip())
            text = (
                text[:start] + (used.text(overrides) if used else self.filled(fallback.strip(), overrides)) + text[end:]
            )
        return text

    @cached_property
    def slots(self) -> frozenset[DeclarationSlot]:
        return frozenset(value.written.slot for value in self.chain() if value.written.slot)

    def chain(self) -> Iterator["Value"]:
        """Itself, and all that it is made from."""
        yield self
        for _, used in self.uses:
            yield from used.chain()
