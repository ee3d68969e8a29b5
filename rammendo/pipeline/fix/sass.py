"""Dart Sass, for a project that has Sass and no --build.

A project's own build also prefixes and minifies, so its sheets are not replaced by what Dart Sass writes. The sources
are compiled before and after a change, and each colour that differs is carried over to the sheets.
"""

import posixpath
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rammendo.model.colour import Colour
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.project import Project
from rammendo.patch.styles.rules import StyleText, WrittenRule
from rammendo.patch.styles.selectors import value_key
from rammendo.patch.styles.vendors import Vendors
from rammendo.pipeline.build import BuildFailed
from rammendo.style.colours import parse_colour

SASS_FILES = (".scss", ".sass")
COMPILE_DEADLINE = 120
# A sheet is built from an entry file if it has this share of the entry's selectors.
BUILT_FROM = 0.8
# What may be a colour. In the address of a drawing, # is written %23.
SPELLING = re.compile(
    r"(?:#|%23)[0-9a-f]{3,8}\b|\b(?:rgb|hsl)a?\([^()]*\)|(?<![\w./-])[a-z]+(?![\w(.-])", re.IGNORECASE
)
PREFIX = re.compile(r"^-(webkit|moz|ms|o)-")


class Slot(NamedTuple):
    """One property of one selector, which a minifier may put in another rule."""

    at: tuple[str, ...]
    selector: str
    name: str


class NewValue(NamedTuple):
    old: str
    new: str


class DartSass:
    def __init__(self, project: Project) -> None:
        """It must be asked for `outputs` before any of the project's files changes."""
        self._project, self._command = project, shutil.which("sass")

    @cached_property
    def outputs(self) -> dict[str, tuple[StyleText, list[SourceFile]]]:
        """By entry file, what it compiles to and the sheets that were built from it. Empty without the program."""
        vendors = Vendors(self._project)
        own = [path for path in sorted(self._project.style_paths) if not vendors.owns(path)]
        entries = [path for path in own if path.endswith(SASS_FILES) and not posixpath.basename(path).startswith("_")]
        if not (self._command and entries):
            return {}
        files = (self._project.file(path) for path in own if path.endswith(".css"))
        sheets = {file: _selectors(StyleText(file.text)) for file in files}
        found = {}
        for entry in entries:
            try:
                compiled = self._compile(entry)
            except BuildFailed:
                continue  # a part that only another file can import, or one that needs the project's own build
            wanted = _selectors(compiled)
            if built := [file for file, held in sheets.items() if len(wanted & held) > BUILT_FROM * len(wanted)]:
                found[entry] = compiled, built
        return found

    def rebuilt(self) -> dict[SourceFile, bytes]:
        """The sheets with the colours that the sources give as they are on disk now. Raises BuildFailed."""
        texts: dict[SourceFile, str] = {}
        for entry, (before, sheets) in self.outputs.items():
            changed = _changed_values(before, self._compile(entry))
            for file in sheets if changed else ():
                texts[file] = _carried_over(texts.get(file, file.text), changed)
        return {file: file.encode(text) for file, text in texts.items() if text != file.text}

    def _compile(self, entry: str) -> StyleText:
        command = [self._command or "", "--quiet", "--no-source-map", "--load-path=node_modules", f"./{entry}"]
        try:
            done = subprocess.run(
                command, cwd=self._project.root, capture_output=True, timeout=COMPILE_DEADLINE, check=False
            )
        except subprocess.TimeoutExpired:
            raise BuildFailed(f"Dart Sass took over {COMPILE_DEADLINE} s for {entry}.") from None
        if done.returncode:
            raise BuildFailed(f"Dart Sass cannot compile {entry}:\n{done.stderr.decode(errors='replace')}")
        return StyleText(done.stdout.decode(errors="replace"))


def _selectors(sheet: StyleText) -> set[str]:
    return {selector for rule in sheet.rules if rule.key for selector in rule.key.selectors}


def _slots(rule: WrittenRule, name: str) -> Iterator[Slot]:
    if rule.key:
        yield from (Slot(rule.key.at, selector, PREFIX.sub("", name)) for selector in rule.key.selectors)


def _changed_values(before: StyleText, after: StyleText) -> dict[Slot, list[NewValue]]:
    def shape(sheet: StyleText) -> list[object]:
        return [(rule.at, rule.selector, len(rule.statements)) for rule in sheet.rules]

    if shape(before) != shape(after):
        raise BuildFailed("It changes which rules the Sass gives, so only --build can try it.")
    changed = defaultdict(list)
    for was, now in zip(before.rules, after.rules, strict=True):
        for old_span, new_span in zip(was.statements, now.statements, strict=True):
            if before.text[slice(*old_span)] == after.text[slice(*new_span)]:
                continue
            if (old := before.declaration(*old_span)) and (new := after.declaration(*new_span)):
                for slot in _slots(was, old.name):
                    changed[slot].append(NewValue(old.value, new.value))
    return dict(changed)


def _carried_over(text: str, changed: dict[Slot, list[NewValue]]) -> str:
    selectors = {slot.selector for slot in changed}
    rules = [rule for rule in StyleText(text).rules if rule.key and not selectors.isdisjoint(rule.key.selectors)]
    for rule in reversed(rules):
        for one in reversed(rule.declarations):
            changes = (change for slot in sorted(_slots(rule, one.name)) for change in changed.get(slot, ()))
            values = (_respelled(one.value, change) for change in changes)
            value = next((value for value in values if value != one.value), one.value)
            text = text[: one.value_start] + value + text[one.value_start + len(one.value) :]
    return text


def _respelled(value: str, change: NewValue) -> str:
    """Colour by colour, since compilers round and spell them in their own ways."""
    old, new = (list(filter(None, map(_colour, SPELLING.findall(one)))) for one in change)
    if not old or len(old) != len(new):  # such as the bare channels in `--brand-rgb: 13, 110, 253`
        return change.new if value_key(value) == value_key(change.old) else value
    pairs = [(was, now) for was, now in zip(old, new, strict=True) if was != now]

    def respell(found: re.Match[str]) -> str:
        colour = _colour(found[0])
        alike = (now for was, now in pairs if colour and colour.is_near(was) and abs(colour.alpha - was.alpha) < 0.01)
        if (now := next(alike, None)) is None:
            return found[0]
        if now.alpha < 1:
            return f"rgba({', '.join(map(str, now.rgb))}, {round(now.alpha, 3):g})"
        return now.hex.replace("#", "%23") if found[0].startswith("%") else now.hex

    return SPELLING.sub(respell, value)


def _colour(spelling: str) -> Colour | None:
    return parse_colour(spelling.replace("%23", "#"))
