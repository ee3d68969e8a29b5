"""Finds a served declaration in the Sass, Less or CSS that its sheet is built from."""

import re

from rammendo.model.source_map import offset_of, position_of
from rammendo.patch.styles.builds import SourcePlace, is_computed
from rammendo.patch.styles.homes import Home, Homes
from rammendo.patch.styles.restyle import DeclarationChange, counterpart
from rammendo.patch.styles.rules import Syntax


def in_sources(change: DeclarationChange, home: Home, homes: Homes) -> SourcePlace | None:
    """Where the declaration is written: by the source map if that still fits, and otherwise by the rule's selector."""
    if mapped := _by_map(change, home, homes):
        return mapped
    builds = {rule: build for build in home.builds for rule in build.rules}
    rule = counterpart(change, list(builds), home.builds[0] if len(home.builds) == 1 else None)
    return SourcePlace(builds[rule], rule.owner, rule, change.held_by(rule, builds[rule])) if rule else None


def _by_map(change: DeclarationChange, home: Home, homes: Homes) -> SourcePlace | None:
    served, old, source_map = change.rule.owner, change.old, home.map
    original = source_map.original(*position_of(served.text, old.start)) if source_map and old else None
    path = original and homes.project.path_for(original.source, home.map_folder)
    if not (source_map and old and original and path and (text := homes.read(path))):
        return None
    if (start := offset_of(text.text, original.line, original.column)) is None:
        return None
    rule = next((rule for rule in text.rules if any(span[0] == start for span in rule.statements)), None)
    if rule:
        written = next((one for one in rule.declarations if one.start == start), None)
    else:
        line = re.compile(r"[^\r\n]*").match(text.bare, start)
        written = text.declaration(*line.span()) if line and text.syntax is Syntax.SASS else None
    build = next((b for b in home.builds if text in b.texts or b.entry.syntax is Syntax.SASS), None)
    if not (build and written and written.name == old.name):
        return None
    value = build.resolved(written.value)
    if not (is_computed(value) or change.is_old(value) or change.is_new(value)):
        return None
    # A mixin or a loop makes many declarations of one.
    alike = (one for other in served.rules for one in other.declarations if one.name == old.name)
    if (rule is None or rule.key is None or rule.key != change.rule.key) and sum(
        source_map.original(*position_of(served.text, one.start)) == original for one in alike
    ) > 1:
        return None
    return SourcePlace(build, text, rule, written)
