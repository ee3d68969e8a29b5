"""A Sass, Less or CSS entry file with all that it imports, and its variables."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rammendo.model.css import Declaration
from rammendo.patch.styles.rules import StyleText, Syntax, WrittenRule
from rammendo.style.colours import parse_colour

IMPORT = re.compile(r"@(import|use|forward)\b\s*(?:\([^)]*\)\s*)?(.*)", re.DOTALL)
DEFINITION = re.compile(r"[$@]([\w-]+)\s*:\s*(.*?)(\s*!default)?\s*\Z", re.DOTALL)
VARIABLE = re.compile(r"(?:(?:[\w-]+\.)?\$|@)([\w-]+)")
LONGEST_CHAIN = 20


@dataclass(frozen=True)
class Definition:
    text: StyleText
    name: str
    value: str
    value_start: int
    is_default: bool


class Build:
    """`read` gives the parsed file at a path, or None if there is none."""

    def __init__(self, entry: StyleText, read: Callable[[str], StyleText | None]) -> None:
        self.entry, self._read = entry, read
        self.texts: list[StyleText] = []
        # In the order in which they are compiled.
        self.rules: list[WrittenRule] = []
        self._definitions: dict[str, list[Definition]] = {}
        # False if it imports something that is not under the root, and that may use any variable.
        self.is_complete = entry.syntax is not Syntax.SASS
        self._take(entry)

    def _take(self, text: StyleText) -> None:
        self.texts.append(text)
        rules = list(reversed(text.rules))
        self.is_complete &= not any(IMPORT.match(text.bare, *span) for rule in rules for span in rule.statements)
        for start, end in text.statements:
            while rules and rules[-1].start < start:
                self.rules.append(rules.pop())
            if found := IMPORT.match(text.bare, start, end):
                for name in _imported(found[1], found[2]):
                    inner = self._resolve(text, name)
                    self.is_complete &= inner is not None
                    if inner and inner not in self.texts:
                        self._take(inner)
            elif text.syntax is not Syntax.CSS and (found := DEFINITION.match(text.bare, start, end)):
                definition = Definition(text, found[0][0] + found[1], found[2], found.start(2), bool(found[3]))
                self._definitions.setdefault(_plain(found[1]), []).append(definition)
        self.rules += reversed(rules)

    def _resolve(self, importer: StyleText, name: str) -> StyleText | None:
        endings = dict.fromkeys((f".{importer.syntax}", "", ".scss", ".sass", ".css"))
        for folder in dict.fromkeys(posixpath.dirname(text.path) for text in (importer, self.entry)):
            parent, stem = posixpath.split(posixpath.normpath(posixpath.join(folder, name)))
            for spelling in (stem, f"_{stem}", f"{stem}/_index", f"{stem}/index"):
                for ending in endings:
                    if text := self._read(posixpath.join(parent, spelling + ending)):
                        return text
        return None

    @property
    def definitions(self) -> list[Definition]:
        return [one for named in self._definitions.values() for one in named]

    def definition(self, value: str) -> Definition | None:
        """The one that counts, if the value is one variable and its definitions leave no doubt."""
        found = VARIABLE.fullmatch(value)
        definitions = self._definitions.get(_plain(found[1]), []) if found else []
        firm = [definition for definition in definitions if not definition.is_default]
        return None if len(firm) > 1 else next(iter(firm or definitions), None)

    def resolved(self, value: str) -> str:
        """Through variables that only name one another. What is computed stays as it is written."""
        for _ in range(LONGEST_CHAIN):
            if (definition := self.definition(value)) is None:
                break
            value = definition.value
        return value

    def uses(self, definition: Definition) -> int:
        """How often the variable is named, outside its definitions."""
        name = _plain(definition.name[1:])
        return self._mentions.count(name) - len(self._definitions[name])

    @cached_property
    def _mentions(self) -> list[str]:
        return [_plain(name) for text in self.texts for name in re.findall(r"(?:\$|@\{?)([\w-]+)", text.bare)]


@dataclass(frozen=True)
class SourcePlace:
    """A declaration of a source, or with None the rule that is to get one."""

    build: Build
    text: StyleText
    rule: WrittenRule | None
    declaration: Declaration | None


def is_code(value: str) -> bool:
    return bool(re.search(r"[$@]|[#{]\{|\{%|<[?%]", value))


def is_computed(value: str) -> bool:
    """In Sass and Less any function may be the compiler's, unless it only spells a colour."""
    return is_code(value) or ("(" in value and parse_colour(value) is None)


def _plain(name: str) -> str:
    """To Sass, a hyphen and an underscore are the same."""
    return name.replace("_", "-")


def _imported(keyword: str, rest: str) -> Iterator[str]:
    names = re.findall(r"""["']([^"']+)["']""", rest)
    return (name for name in names[: None if keyword == "import" else 1] if not re.match(r"sass:|(https?:)?//", name))
