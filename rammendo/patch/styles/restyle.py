"""Changes one declaration of one rule, and finds that rule again in a copy or a source of its sheet."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from rammendo.model.css import Declaration
from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.styles.builds import Build, is_computed
from rammendo.patch.styles.rules import COMPUTED, StyleText, WrittenRule
from rammendo.patch.styles.selectors import overlap, value_key
from rammendo.style.colours import parse_colour


@dataclass(frozen=True)
class DeclarationChange:
    """What a fix does to a rule of a served sheet. A value of None removes the declaration."""

    rule: WrittenRule
    name: str
    value: str | None
    important: bool

    def held_by(self, rule: WrittenRule, build: Build | None = None) -> Declaration | None:
        """The declaration whose value can be replaced: the last word that the rule has on the property."""
        rivals = [one for one in rule.declarations if overlap(one.name, self.name)]
        last = max(rivals, key=lambda one: (one.important, one.start), default=None)
        if last is None or last.name == self.name:
            return last
        # `background: teal` stays one declaration.
        is_colour = parse_colour(build.resolved(last.value) if build else last.value) and parse_colour(self.value or "")
        return last if (last.name, self.name) == ("background", "background-color") and is_colour else None

    @property
    def place(self) -> Hashable:
        """Within its sheet."""
        return self.rule.key, self.rule.owner.by_key[self.rule.key].index(self.rule), self.name

    @property
    def old(self) -> Declaration | None:
        return self.held_by(self.rule)

    def is_old(self, value: str) -> bool:
        return self.old is not None and value_key(value) == value_key(self.old.value)

    def is_new(self, value: str) -> bool:
        return self.value is not None and value_key(value) == value_key(self.value)


def counterpart(
    change: DeclarationChange, rules: Sequence[WrittenRule], build: Build | None = None
) -> WrittenRule | None:
    """The rule among `rules` that the served one was made from, or is a copy of, if there is no doubt."""
    served, old = change.rule, change.old

    def value_in(rule: WrittenRule) -> str | None:
        held = change.held_by(rule, build)
        return None if held is None else build.resolved(held.value) if build else held.value

    def fits(rule: WrittenRule) -> bool:
        if (value := value_in(rule)) is None:
            return old is None or change.value is None
        return old is None or change.is_old(value) or change.is_new(value) or (build is not None and is_computed(value))

    ours, theirs = served.owner.by_key[served.key], [rule for rule in rules if rule.key == served.key]
    if not theirs and served.at and served.key:  # the source may give the condition by a mixin or a variable
        selectors = served.key.selectors
        theirs = [rule for rule in rules if COMPUTED in rule.at and rule.key and rule.key.selectors == selectors]
        ours = [rule for rule in served.owner.rules if rule.at and rule.key and rule.key.selectors == selectors]
    theirs = [rule for rule in theirs if rule.statements]
    if len(ours) != len(theirs) and old:
        ours, theirs = [r for r in ours if change.held_by(r)], [r for r in theirs if value_in(r) is not None]
    if len(ours) != len(theirs) and old:
        ours = [rule for rule in ours if (held := change.held_by(rule)) and change.is_old(held.value)]
        theirs = [r for r in theirs if change.is_old(value_in(r) or "") or change.is_new(value_in(r) or "")]
    return found if len(ours) == len(theirs) and fits(found := theirs[ours.index(served)]) else None


def edits_in(
    text: StyleText, rule: WrittenRule | None, held: Declaration | None, change: DeclarationChange
) -> Iterator[TextEdit]:
    """None at all, if the text says it already."""
    if change.value is None:
        named = [one for one in rule.declarations if one.name == change.name] if rule else [held] if held else []
        yield from (_removal(text, one) for one in named)
        return
    important = "!important" if text.is_minified else " !important"
    if held and not (change.is_new(held.value) and held.important == change.important):
        value = change.value + important if change.important and not held.important else change.value
        yield TextEdit(held.value_start, held.value_start + len(held.value), value)
    elif rule and not held:
        yield _addition(rule, change.name, change.value + important if change.important else change.value)


def _removal(text: StyleText, declaration: Declaration) -> TextEdit:
    before = text.text[: declaration.start].rstrip(" \t")
    rest = re.compile(r"[ \t]*;?[ \t]*(\r?\n)?").match(text.text, declaration.end)
    end, has_own_line = rest.end() if rest else declaration.end, before.endswith("\n") and rest and rest[1]
    if has_own_line:
        return TextEdit(len(before), end, "")
    return TextEdit(declaration.start, end - len(rest[1] or "" if rest else ""), "")


def _addition(rule: WrittenRule, name: str, value: str) -> TextEdit:
    """Behind the rule's last statement, and laid out as that one is."""
    text = rule.owner
    if text.is_minified:
        at = rule.statements[-1][1] if rule.statements else rule.inside
        return TextEdit(at, at, f";{name}:{value}" if rule.statements else f"{name}:{value};")
    if not rule.statements:
        return TextEdit(rule.inside, rule.inside, f" {name}: {value};")
    start, end = rule.statements[-1]
    indent = re.search(r"\n([ \t]*)\Z", text.text[max(0, start - 200) : start])
    space = text.newline + indent[1] if indent else " "
    # A comment at the end of the line stays with what it is about.
    if ended := re.compile(r"\s*;(?:[ \t]*(?=\r?\n))?" if indent else r"\s*;").match(text.bare, end):
        return TextEdit(ended.end(), ended.end(), f"{space}{name}: {value};")
    return TextEdit(end, end, f";{space}{name}: {value}")
