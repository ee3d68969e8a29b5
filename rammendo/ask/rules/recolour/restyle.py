"""A planned change to a site's styles, and its spelling as edits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from rammendo.ask.pages import Located
from rammendo.ask.rules.repair import Edit
from rammendo.style.document import PageSheet
from rammendo.style.sheets import ParsedSheet, parse_sheet
from rammendo.style.values import INLINE, DeclarationSlot, Written, slot_of


@dataclass(frozen=True)
class NewRule:
    selector: str
    name: str
    value: str
    at: tuple[str, ...] = ()
    # True if the page has a rule with this selector list, and the declaration is to go into that.
    exists: bool = False

    @property
    def css(self) -> str:
        text = f"{self.selector} {{ {self.name}: {self.value}; }}"
        for condition in reversed(self.at):
            text = f"{condition} {{ {text} }}"
        return text


@dataclass(frozen=True)
class Restyle:
    # New values for declarations that are there.
    changed: dict[Written, str] = field(default_factory=dict)
    added: tuple[NewRule, ...] = ()

    @cached_property
    def overrides(self) -> dict[DeclarationSlot, str]:
        return {written.slot: value for written, value in self.changed.items() if written.slot}

    @cached_property
    def sheets(self) -> list[PageSheet]:
        # The further selector keeps an added rule from being taken for the page's own rule with the same selector.
        text = "\n".join(replace(rule, selector=f"{rule.selector}, #added").css for rule in self.added)
        return [PageSheet(parse_sheet(text))] if text else []

    def __or__(self, other: "Restyle") -> "Restyle":
        return Restyle(self.changed | other.changed, tuple(dict.fromkeys(self.added + other.added)))

    def edits(self, place: Located) -> list[Edit]:
        by_rule: dict[tuple[str, str], dict[str, str]] = {}
        for slot, value in self.overrides.items():
            by_rule.setdefault((slot.at, slot.selector), {})[slot.name] = value
        for rule in (rule for rule in self.added if rule.exists):
            by_rule.setdefault((rule.at[-1] if rule.at else "", rule.selector), {})[rule.name] = rule.value
        edits: list[Edit] = [
            {"css": selector, **({"at": at} if at else {}), "set": values}
            for (at, selector), values in by_rule.items()
            if at != INLINE
        ]
        edits += [self._inline(place, selector) for at, selector in by_rule if at == INLINE]
        return edits + [{"addCss": rule.css} for rule in self.added if not rule.exists]

    def _inline(self, place: Located, selector: str) -> Edit:
        style = place.find(selector)[0].attributes["style"]
        own = {w.declaration: value for w, value in self.changed.items() if w.slot and w.slot[:2] == (INLINE, selector)}
        for declaration in sorted(own, key=lambda one: -one.start):
            end = declaration.value_start + len(declaration.value)
            style = style[: declaration.value_start] + own[declaration] + style[end:]
        return {"select": selector, "set": {"style": style}}


@lru_cache(maxsize=256)
def _rules_in(sheet: ParsedSheet) -> set[tuple[str, str]]:
    return {slot_of(rule, "")[:2] for rule in sheet.rules if not rule.nested}


def can_edit(written: Written, places: Sequence[Located]) -> bool:
    """Whether an edit finds the declaration's rule in each of these places. One that does not fails the reply."""
    if written.slot is None:
        return False
    distinct = {(place.survey, place.root): place for place in places}.values()
    if written.slot.at == INLINE:
        for place in distinct:
            found = place.find(written.slot.selector)
            if len(found) != 1 or written.declaration.value not in found[0].attributes.get("style", ""):
                return False
        return True
    return all(
        any(written.slot[:2] in _rules_in(sheet.parsed) for sheet in place.survey.document.sheets(place.root))
        for place in distinct
    )
