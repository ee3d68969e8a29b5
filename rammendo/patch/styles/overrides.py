"""Rules at the end of one of the site's own sheets: those that a fix adds, and those that stand in for an edit."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from rammendo.model.css import urls_in
from rammendo.model.fix import AddCss
from rammendo.patch.refusal import Refusal, RefusalKind
from rammendo.patch.scanned import FrameKey
from rammendo.patch.styles.appending import AddedDeclaration, check_writable, joined
from rammendo.patch.styles.homes import Home, Homes
from rammendo.patch.styles.restyle import DeclarationChange
from rammendo.patch.styles.rivals import Ranked, Rivals
from rammendo.patch.styles.rules import RuleKey, StyleText
from rammendo.patch.styles.selectors import short_selector
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.patch.styles.steps import StyleStep

# An override that drags more declarations behind it than this is no longer a patch that one would merge.
MOST_REPEATED = 8
LAST = float("inf")


class Overrides:
    """Each method that gives steps raises Refusal."""

    def __init__(self, homes: Homes) -> None:
        self.homes, self.rivals = homes, Rivals(homes.pages)
        self._repeated = cache(self._repeated_everywhere)

    def has(self, home: Home, sheet: ServedSheet, change: DeclarationChange) -> bool:
        """Whether an earlier patch made the change by an override."""
        return change.value is not None and _added(change, (), 0).is_in(home.ends[0], sheet.served)

    def is_shadowed(self, sheet: ServedSheet, change: DeclarationChange) -> bool:
        """Whether a later rule for the same selectors has the last word, so that the change would show nowhere."""
        sheets, key = self._sheets(sheet.frame, sheet.root), change.rule.key
        for other in sheets[sheets.index(sheet) :]:
            for rule in other.served.by_key.get(key, ()) if other.conditions == sheet.conditions else ():
                last = rule.winner(change.name) if other is not sheet or rule.start > change.rule.start else None
                if last and last.important >= change.important:
                    return True
        return False

    def in_own_sheet(self, sheet: ServedSheet, change: DeclarationChange, why: str) -> StyleStep:
        return self._override(sheet, sheet, change, why)

    def in_last_sheet(self, sheet: ServedSheet, change: DeclarationChange, why: str) -> StyleStep:
        sheets = self._sheets(sheet.frame, sheet.root)
        if (target := self._last_own(sheets[sheets.index(sheet) + 1 :])) is None:
            raise Refusal(
                RefusalKind.VENDOR, f"{why}, and no sheet of the site's own comes after it to hold an override"
            )
        return self._override(sheet, target, change, why)

    def new_rules(self, frame: FrameKey, edit: AddCss) -> Iterator[StyleStep]:
        sheets, given = self._sheets(frame, edit.root), StyleText(edit.css)
        if (target := self._last_own(sheets)) is None:
            raise Refusal(
                RefusalKind.NO_MATCH, "the page has no style sheet under the root that could hold the new rules"
            )
        if given.statements or not given.is_closed or not all(rule.selector for rule in given.rules):
            raise Refusal(RefusalKind.UNWRITABLE, "it adds other CSS than style rules and their conditions")
        behind = _ranked(sheets, sheets.index(target) + 1, len(sheets))
        for rule in given.rules:
            for one in rule.declarations:
                added = AddedDeclaration(rule.at, rule.selector or "", one.name, one.value, one.important, (LAST,))
                if rival := next(self.rivals.of(added, behind), None):
                    detail = f"{rival.selector} comes after {target.name}, and would beat the new rule there"
                    raise Refusal(RefusalKind.VENDOR, detail)
                yield self._step(target, (RuleKey.of(added.at, added.selector), one.name), [added])

    def _sheets(self, frame: FrameKey, root: int) -> list[ServedSheet]:
        return [sheet for sheet in self.homes.sheets.of(frame) if sheet.root == root]

    def _last_own(self, sheets: Sequence[ServedSheet]) -> ServedSheet | None:
        """A file comes before a <style>, which serves one page only, and that before a new <style>."""
        usable = [s for s in sheets if s.conditions in ((), ("@media screen",)) and self.homes.of(s)]
        files = [sheet for sheet in usable if self.homes.of(sheet).ends[0].is_whole]
        return next(reversed(files or [sheet for sheet in usable if not sheet.is_spare] or usable), None)

    def _override(self, sheet: ServedSheet, target: ServedSheet, change: DeclarationChange, why: str) -> StyleStep:
        what = f"{change.name} for {short_selector(change.rule.selector or '')}"
        if change.value is None:
            raise Refusal(RefusalKind.VENDOR, f"{why}, and an override cannot remove {what}")
        conditions = () if sheet is target else sheet.conditions
        rank = self._sheets(sheet.frame, sheet.root).index(sheet)
        added = _added(change, conditions, rank)
        repeated = self._repeated(conditions, change, self.homes.of(target).key, sheet is target)
        if len(repeated) > MOST_REPEATED:
            detail = f"{why}, and an override of {what} would beat more than {MOST_REPEATED} later rules"
            raise Refusal(RefusalKind.VENDOR, detail)
        moved = [added, *repeated]
        if "@layer" in added.at or any(any(urls_in(one.value)) for one in moved):
            raise Refusal(
                RefusalKind.VENDOR, f"{why}, and an override of {what} would mean something else in its place"
            )
        note = f"Overridden at the end of {self.homes.of(target).ends[0].path}, since {why}"
        return self._step(target, (sheet is target or sheet.name, change.place), moved, change, note)

    def _repeated_everywhere(
        self, conditions: tuple[str, ...], change: DeclarationChange, key: frozenset[StyleText], own: bool
    ) -> list[AddedDeclaration]:
        """On every scanned page that has both the rule and the sheet that is to hold the override."""
        found: dict[object, AddedDeclaration] = {}
        for target in self.homes.users.get(key, ()):
            sheets = self._sheets(target.frame, target.root)
            end = sheets.index(target) + 1
            for rank in (rank for rank in range(end) if sheets[rank].served is change.rule.owner):
                later = _ranked(sheets, rank, end, own)
                for one in self.rivals.repeated(_added(change, conditions, rank), later, MOST_REPEATED):
                    found[one.origin, one.name] = joined(found.get((one.origin, one.name)), one)
        return list(found.values())

    def _step(
        self,
        target: ServedSheet,
        place: Hashable,
        added: Sequence[AddedDeclaration],
        change: DeclarationChange | None = None,
        note: str = "",
    ) -> StyleStep:
        home = self.homes.of(target)
        ends = tuple(text for text in home.ends if not added[0].is_in(text, target.served))
        for text in ends:
            if not text.is_closed or (
                text.syntax != "css" and not all(at.startswith("@") for one in added for at in one.at)
            ):
                raise Refusal(
                    RefusalKind.UNWRITABLE, f"a rule that is added at the end of {text.path} would not stand alone"
                )
            for one in added:
                check_writable(text, [*(at.removeprefix("@") for at in one.at), one.selector, one.name, one.value])
        return StyleStep(
            sheet=home.key,
            place=(home.key, place),
            key=(home.key, place, added[0].value, added[0].important),
            location=home.ends[0].location(max(home.ends[0].start, home.ends[0].end - 1)),
            done=not ends,
            change=change,
            added=tuple(added),
            ends=ends,
            note=note if ends else "",
        )


def _added(change: DeclarationChange, conditions: tuple[str, ...], rank: int) -> AddedDeclaration:
    rule = change.rule
    at = (*conditions, *rule.at)
    return AddedDeclaration(
        at, rule.selector or "", change.name, change.value or "", change.important, (rank, rule.start, LAST), rule
    )


def _ranked(sheets: Sequence[ServedSheet], first: int, end: int, own: bool = False) -> list[Ranked]:
    """Within its `own` sheet a rule needs none of that sheet's conditions."""
    chosen = [(rank, replace(sheets[rank], conditions=()) if own else sheets[rank]) for rank in range(first, end)]
    return [(rank, sheet, rule) for rank, sheet in chosen for rule in sheet.served.rules]
