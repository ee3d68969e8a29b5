"""Spells a new colour in Sass by the variable that the project already has for it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rammendo.model.colour import read_colour
from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.styles.builds import Build

LITERAL = re.compile(r"#[0-9a-f]{6}\b|rgba\(\d+, \d+, \d+, [\d.]+\)")


def by_variables(edit: TextEdit, file: SourceFile, builds: Iterable[Build]) -> TextEdit:
    """Only a variable that is sure to be known there: the file has used it before, or is the one that imports it."""
    names = {}
    for build in (one for one in builds if any(text.file is file for text in one.texts)):
        imports_all = build.entry.file is file and "@use" not in file.text
        for one in reversed(build.definitions):
            is_known = (imports_all and one.text.file is not file) or one.name in file.text[: edit.start]
            is_redefined = one.text.file is file and one.value_start == edit.start
            if (
                is_known
                and not is_redefined
                and build.definition(one.name) is one
                and (colour := read_colour(one.value))
            ):
                names[colour] = one.name

    def named(literal: re.Match[str]) -> str:
        colour = read_colour(literal[0])
        if not (colour and (name := names.get(colour.with_alpha(1)))):
            return literal[0]
        return name if colour.alpha == 1 else f"rgba({name}, {colour.alpha:g})"

    return replace(edit, text=LITERAL.sub(named, edit.text))
