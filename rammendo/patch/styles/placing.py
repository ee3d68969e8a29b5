"""Decides where each style edit of a fix is written: at its declaration, at a variable, or in an override."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rammendo.model.fix import AddCss, Fix, SetDeclaration
from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.refusal import Refusal, RefusalKind
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.appending import check_writable
from rammendo.patch.styles.builds import Definition, SourcePlace, is_code
from rammendo.patch.styles.homes import Home, Homes
from rammendo.patch.styles.overrides import Overrides
from rammendo.patch.styles.restyle import DeclarationChange, counterpart, edits_in
from rammendo.patch.styles.rules import RuleKey, StyleText, Syntax, WrittenRule
from rammendo.patch.styles.selectors import overlap, selector_key, split_list, value_key
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.patch.styles.sources import in_sources
from rammendo.patch.styles.steps import StyleStep
from rammendo.style.colours import parse_colour

PAINTS = ("color", "background", "opacity")


class _NotWritten(Exception):
    """No file of the site's own has the declaration in a form that can be edited. The message says why."""


@dataclass(frozen=True)
class _Part:
    """What one text needs for a change."""

    text: StyleText
    start: int
    edits: list[TextEdit]
    note: str = ""


class StylePlacer:
    def __init__(self, pages: ScannedPages) -> None:
        self.homes = Homes(pages)
        self.sheets, self.home, self._overrides = self.homes.sheets, self.homes.of, Overrides(self.homes)
        self._written = cache(lambda change, home: in_sources(change, home, self.homes) if home.builds else None)
        self._placed: dict[tuple[FrameKey, int], tuple[Fix, list[StyleStep] | Refusal]] = {}

    def place(self, frame: FrameKey, fix: Fix) -> list[StyleStep]:
        """Raises Refusal."""
        if (key := (frame, id(fix))) not in self._placed:  # one Fix serves many findings of a page
            try:
                self._placed[key] = fix, list(self._steps(frame, fix))
            except Refusal as refusal:
                self._placed[key] = fix, refusal
        if isinstance(placed := self._placed[key][1], Refusal):
            raise placed
        return placed

    def _steps(self, frame: FrameKey, fix: Fix) -> Iterator[StyleStep]:
        last = {(edit.rule, edit.name): edit for edit in fix.edits if isinstance(edit, SetDeclaration)}
        changes = [self.restyle(frame, edit) for edit in last.values()]
        variables = self._safe_variables(changes)
        removed = {change.name for _, change in changes if change.value is None}
        for sheet, change in changes:
            # A reply sets a property in every rule for its selector. An override of one that never wins is clutter.
            needless = change.name not in removed and self._overrides.is_shadowed(sheet, change)
            if not needless or self._is_editable(sheet, change):
                yield self._step(sheet, change, variables)
        added = (step for e in fix.edits if isinstance(e, AddCss) for step in self._overrides.new_rules(frame, e))
        yield from {step.place: step for step in added}.values()

    def _is_editable(self, sheet: ServedSheet, change: DeclarationChange) -> bool:
        if not (home := self.home(sheet)).builds:
            return bool(home)
        written = self._written(change, home)
        return written is not None and not self.homes.vendors.owns(written.text.path)

    def restyle(self, frame: FrameKey, edit: SetDeclaration) -> tuple[ServedSheet, DeclarationChange]:
        place = edit.rule
        if (sheet := self.sheets.holding(frame, place)) is None:
            raise Refusal(RefusalKind.NO_MATCH, f"the rule for {place.selector} is in a sheet that a script made")
        rules = sheet.served.by_key.get(RuleKey.of(place.at, place.selector), [])
        # Lists that differ only in their order have one key, but the browser counts them apart.
        rules = [rule for rule in rules if _in_order(rule.selector or "") == _in_order(place.selector)]
        if len(rules) <= place.occurrence:
            raise Refusal(RefusalKind.NO_MATCH, f"no rule for {place.selector} was found in the text of {sheet.name}")
        rule = rules[place.occurrence]
        if edit.value is None and any(
            one.name != edit.name and overlap(one.name, edit.name) for one in rule.declarations
        ):
            raise Refusal(
                RefusalKind.UNWRITABLE, f"it removes {edit.name}, which another property of the rule sets too"
            )
        return sheet, DeclarationChange(rule, edit.name, edit.value, edit.important)

    def _safe_variables(self, changes: Sequence[tuple[ServedSheet, DeclarationChange]]) -> set[Definition]:
        """Those that feed only declarations to which this fix gives one value."""
        fed = Counter[tuple[Definition, str | None, int]]()
        for sheet, change in dict.fromkeys(changes):
            written = self._written(change, self.home(sheet))
            if written and written.declaration and written.build.is_complete and change.value is not None:
                definition = written.build.definition(written.declaration.value)
                if definition and change.important == written.declaration.important:
                    # Another entry file that imports the variable may use it for something else.
                    uses = max(
                        build.uses(definition) for build in self.homes.builds_with(definition.text, written.build)
                    )
                    fed[definition, change.value, uses] += 1
        return {
            one for (one, _, uses), count in fed.items() if count == uses and not self.homes.vendors.owns(one.text.path)
        }

    def _step(self, sheet: ServedSheet, change: DeclarationChange, variables: set[Definition]) -> StyleStep:
        if not (home := self.home(sheet)):
            why = "is a vendor's" if home.is_vendors else "is not under the root"
            return self._overrides.in_last_sheet(sheet, change, f"{sheet.name} {why}")
        if self._overrides.has(home, sheet, change):
            return self._overrides.in_own_sheet(sheet, change, "")
        try:
            parts = list(self._in_copies(home, change))
            if home.builds:
                parts.insert(0, self._in_source(home, change, variables))
        except _NotWritten as why:
            return self._overrides.in_own_sheet(sheet, change, str(why))
        for part in parts:
            check_writable(part.text, [change.name, change.value or ""])
        edits = tuple((part.text, edit) for part in parts for edit in part.edits)
        step = StyleStep(
            sheet=home.key,
            place=(home.key, change.place),
            key=(home.key, change.place, change.value, change.important),
            location=parts[0].text.location(parts[0].start),
            done=not edits,
            change=change,
            edits=edits,
            in_place=True,
            note=parts[0].note if edits else "",
        )
        # A minifier may have joined the rule with others. That file is built, so the next build replaces its override.
        if joined := [text for text in home.copies if text not in (part.text for part in parts)]:
            override = self._overrides.in_own_sheet(sheet, change, f"{joined[0].path} has the rule in another form")
            ends = tuple(text for text in override.ends if text in joined)
            return replace(step, added=override.added, ends=ends, done=not (edits or ends))
        return step

    def _in_copies(self, home: Home, change: DeclarationChange) -> Iterator[_Part]:
        for text in home.copies:
            if rule := counterpart(change, text.rules):
                held = change.held_by(rule)
                edits = list(edits_in(text, rule, held, change))
                if edits and text is home.copies[0] and _paints(rule, change) - _paints(change.rule, change):
                    raise Refusal(
                        RefusalKind.NO_MATCH, f"the rule for {change.rule.selector} in {text.path} has changed"
                    )
                yield _Part(text, (held or rule).start, edits)
            elif text is home.copies[0] and change.rule.owner.is_minified == text.is_minified:
                raise Refusal(RefusalKind.NO_MATCH, f"the rule for {change.rule.selector} in {text.path} has changed")
            elif text is home.copies[0] or not (home.builds or text.is_minified):
                raise _NotWritten(f"{text.path} has the rule in another form")

    def _in_source(self, home: Home, change: DeclarationChange, variables: set[Definition]) -> _Part:
        if (written := self._written(change, home)) is None:
            raise _NotWritten(f"a mixin, a loop or a package makes the rule{self._likely_variable(home, change)}")
        text, held, selector = written.text, written.declaration, change.rule.selector
        definition = written.build.definition(held.value) if held else None
        if definition and definition in variables:
            return _Part(definition.text, definition.value_start, list(_variable_edits(written, definition, change)))
        feeds = _feeds(definition) if definition and not self.homes.vendors.owns(definition.text.path) else ""
        if self.homes.vendors.owns(text.path):
            more = f", and {feeds}" if feeds else self._likely_variable(home, change)
            raise _NotWritten(f"the rule is in a vendor's file{more}")
        if held and text.syntax is Syntax.CSS and is_code(held.value):
            raise Refusal(RefusalKind.COMPUTED, f"{text.path} computes {change.name} for {selector}")
        start = held.start if held else written.rule.start if written.rule else text.start
        note = feeds and f"Given a value of their own, since {feeds}"
        return _Part(text, start, list(edits_in(text, written.rule, held, change)), note)

    def _likely_variable(self, home: Home, change: DeclarationChange) -> str:
        """A maintainer may rather change it, and judge the rest of what it feeds by eye."""
        same = (one for build in home.builds for one in build.definitions if change.is_old(one.value))
        own = [one for one in same if not self.homes.vendors.owns(one.text.path)]
        return f", and {_feeds(own[0])}" if len(own) == 1 and parse_colour(own[0].value) else ""


def _paints(rule: WrittenRule, change: DeclarationChange) -> set[tuple[str, str]]:
    """What a new colour in the rule is seen against. The fix was judged with those that the scan saw."""
    others = (one for one in rule.declarations if not overlap(one.name, change.name))
    is_colour = change.name.startswith(("color", "background"))
    return {(one.name, value_key(one.value)) for one in others if is_colour and one.name.startswith(PAINTS)}


def _variable_edits(written: SourcePlace, definition: Definition, change: DeclarationChange) -> Iterator[TextEdit]:
    if change.value is not None and not change.is_new(written.build.resolved(definition.value)):
        yield TextEdit(definition.value_start, definition.value_start + len(definition.value), change.value)


def _feeds(definition: Definition) -> str:
    return f"{definition.name} ({definition.text.location(definition.value_start)}) may feed more than was judged"


def _in_order(selectors: str) -> list[str]:
    return [selector_key(selector) for selector in split_list(selectors)]
