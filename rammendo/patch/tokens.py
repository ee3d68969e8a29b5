"""Finds where a project gives a colour a name, in a file of any language: a variable, a setting or a theme's key."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from rammendo.model.colour import Colour, read_colour
from rammendo.model.source_map import position_of
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Location
from rammendo.patch.styles.vendors import Vendors

COLOUR = r"#(?:[0-9a-f]{6}|[0-9a-f]{3})\b|(?:rgb|hsl|oklch)\([\d.,%\sdeg]+\)"
# A name with a sign before it, or a name whose value is in quotes. `color: #999` is a use, and matches neither.
TOKEN = re.compile(
    rf"""(?P<variable>(?:\$|@|--)[\w-]+|"[\w-]+"|'[\w-]+')\s*[:=]\s*(?P<bare>{COLOUR})"""
    rf"""|(?P<key>[\w$@-]+)["']?\s*[:=]\s*(?P<quote>["'`])(?P<quoted>{COLOUR})(?P=quote)""",
    re.IGNORECASE,
)
# A colour where it is used: the last word of a declaration, or a utility class's own value.
LITERAL = re.compile(rf"(?P<name>[\w-]+)(?::[ \t]*(?:[\w.]+[ \t]+)*|-\[)(?P<value>{COLOUR}|[a-z]+\b)", re.IGNORECASE)
# Larger files, and those with longer lines, are built or are data.
LARGEST_FILE, LONGEST_LINE = 300_000, 2000
PICTURES = (".svg", ".map")


@dataclass(frozen=True)
class Token:
    file: SourceFile
    name: str
    colour: Colour
    # Where its value stands in the file's text.
    start: int
    end: int

    @property
    def location(self) -> Location:
        line, column = position_of(self.file.text, self.start)
        return Location(self.file.path, line + 1, column + 1)

    def spelling_of(self, colour: Colour) -> str:
        """In the manner of its own value."""
        old = self.file.text[self.start : self.end]
        if old.lower().startswith("rgb"):
            return f"{old[:3]}({(', ' if ',' in old else ' ').join(map(str, colour.rgb))})"
        return colour.hex.upper() if old.isupper() else colour.hex


def find_tokens(project: Project, colours: Collection[Colour]) -> list[Token]:
    """Whether one of them reaches a page, only a build can show."""
    found = []
    for file in _own_files(project) if colours else ():
        for match in TOKEN.finditer(file.text):
            value = "bare" if match["bare"] else "quoted"
            if (colour := read_colour(match[value])) and colour in colours:
                found.append(Token(file, (match["variable"] or match["key"]).strip("\"'"), colour, *match.span(value)))
    return found


def find_literals(project: Project, colours: Collection[Colour]) -> list[Token]:
    """Where one of the colours is spelled without a name of its own."""
    found = []
    for file in _own_files(project) if colours else ():
        for match in LITERAL.finditer(file.text):
            if (colour := read_colour(match["value"])) and colour in colours:
                found.append(Token(file, match["name"], colour, *match.span("value")))
    return found


def find_class(project: Project, name: str, colour: Colour) -> list[Token]:
    """The uses of a utility class. One behind a variant, such as dark:, is another class."""
    pattern = re.compile(rf"(?<![\w:./-]){re.escape(name)}(?![\w/-])")
    files = _own_files(project)
    return [Token(file, name, colour, *match.span()) for file in files for match in pattern.finditer(file.text)]


def _own_files(project: Project) -> Iterator[SourceFile]:
    vendors = Vendors(project)
    for path in project.listed:
        if not (path.endswith(PICTURES) or (project.root / path).stat().st_size > LARGEST_FILE or vendors.owns(path)):
            file = project.file(path)
            if "\0" not in file.text and max(map(len, file.text.split("\n"))) <= LONGEST_LINE:
                yield file


def respelled(spellings: Mapping[Token, str]) -> dict[SourceFile, bytes]:
    texts: dict[SourceFile, str] = {}
    for token in sorted(spellings, key=lambda one: -one.start):
        text = texts.get(token.file, token.file.text)
        texts[token.file] = text[: token.start] + spellings[token] + text[token.end :]
    return {file: file.encode(text) for file, text in texts.items()}
