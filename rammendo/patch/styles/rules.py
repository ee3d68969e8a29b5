"""The rules of CSS, SCSS or Less text, with their offsets. Nothing is compiled: what code decides has no key."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from rammendo.model.css import Declaration, declarations
from rammendo.model.source_map import position_of
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.source import Location
from rammendo.patch.styles.selectors import condition_key, list_key, nested

STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\(\s*[^\s"')][^)]*\)|\\."""
COMMENT = r"/\*.*?(?:\*/|\Z)"
# Interpolation, and a template's code inside a <style>.
CODE = r"[#@]\{[^{}]*\}|\{\{.*?\}\}|\{%.*?%\}|<\?.*?\?>|<%.*?%>"
CONDITION = re.compile(r"@(media|supports|layer|container|scope|starting-style)\b", re.IGNORECASE)
# Nested properties in Sass, and the mixins and guards of Less.
NO_RULE = re.compile(r".*:\Z|[.#][\w-]+\s*\(|.*\swhen\s*(not\s*)?\(")
# Stands among a rule's conditions for one that code gives, such as a breakpoint's mixin.
COMPUTED = "?"
# The comment above the rules that a patch adds starts with this.
HEADING = "Accessibility fixes"


class Syntax(StrEnum):
    CSS = "css"
    SCSS = "scss"
    # The indented syntax. Its rules are not read, so only a source map can place an edit in it.
    SASS = "sass"
    LESS = "less"


class RuleKey(NamedTuple):
    at: tuple[str, ...]
    selectors: frozenset[str]

    @classmethod
    def of(cls, at: tuple[str, ...], selector: str) -> "RuleKey":
        return cls(tuple(map(condition_key, at)), list_key(selector))


@dataclass(eq=False)
class WrittenRule:
    owner: "StyleText" = field(repr=False)
    at: tuple[str, ...]
    # With those of the rules around it, in Sass and Less. None inside a mixin, a loop or @keyframes.
    selector: str | None
    start: int
    # The offset behind its opening brace.
    inside: int
    statements: list[tuple[int, int]] = field(default_factory=list)

    @cached_property
    def key(self) -> RuleKey | None:
        return RuleKey.of(self.at, self.selector) if self.selector else None

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [one for span in self.statements if (one := self.owner.declaration(*span))]

    def winner(self, name: str) -> Declaration | None:
        """Of several with that name, the one that counts."""
        named = [one for one in self.declarations if one.name == name]
        return max(named, key=lambda one: (one.important, one.start), default=None)


class StyleText:
    """A whole file, the stretch of one from `start` to `end`, or with no file a sheet as it was served."""

    def __init__(
        self,
        text: str,
        syntax: Syntax = Syntax.CSS,
        file: SourceFile | None = None,
        span: tuple[int, int] | None = None,
    ) -> None:
        self.text, self.syntax, self.file = text, syntax, file
        self.start, self.end = span or (int(text.startswith("\ufeff")), len(text))
        self.is_whole = span is None
        self.rules: list[WrittenRule] = []
        # What stands outside every block: imports and variables.
        self.statements: list[tuple[int, int]] = []
        # Whether every block, comment and string ends, so that more can be written behind it.
        self.is_closed = True
        comments = COMMENT if syntax is Syntax.CSS else rf"{COMMENT}|//[^\n]*"
        # The text with spaces for its comments.
        self.bare = " " * self.start + re.sub(rf"(?s)({STRING})|{comments}", self._blank, text[self.start : self.end])
        if syntax is not Syntax.SASS:
            self._read()

    def _blank(self, found: re.Match[str]) -> str:
        self.is_closed &= not found[0].startswith("/*") or found[0].endswith("*/")
        return found[1] or re.sub(r"[^\r\n]", " ", found[0])

    def _read(self) -> None:
        start, stack = self.start, list[WrittenRule]()
        for piece in re.finditer(rf"(?s){STRING}|{CODE}|([{{}};]|\Z)", self.bare):
            if piece[1] is None:
                continue
            words = self.bare[start : piece.start()]
            first = start + len(words) - len(words.lstrip())
            if piece[1] == "{":
                stack.append(self._block(stack[-1] if stack else None, " ".join(words.split()), first, piece.end()))
                if stack[-1].selector != "":  # None, as in a mixin, is still a rule
                    self.rules.append(stack[-1])
            elif words.strip():
                (stack[-1].statements if stack else self.statements).append((first, start + len(words.rstrip())))
            if piece[1] == "}":
                self.is_closed &= bool(stack)
                del stack[-1:]
            start = piece.end()
        self.is_closed &= not stack

    def _block(self, outer: WrittenRule | None, prelude: str, start: int, inside: int) -> WrittenRule:
        """A condition that is in no style rule has "" as its selector."""
        at, selector = (outer.at, outer.selector) if outer else ((), "")
        compiled = self.syntax is not Syntax.CSS
        if selector is None:
            pass
        elif CONDITION.match(prelude) or (compiled and prelude.startswith("@include")):
            known = not compiled or not re.search(
                r"@include|[$@#]", prelude[1:] if CONDITION.match(prelude) else prelude
            )
            at = (*at, prelude if known else COMPUTED)
        elif prelude.startswith(("@", "%")) or re.search(CODE, prelude) or (compiled and NO_RULE.match(prelude)):
            selector = None
        elif compiled:
            selector = ", ".join(nested(nested((), selector), prelude))
        else:
            at, selector = (*at, selector) if selector else at, prelude
        return WrittenRule(self, at, selector, start, inside)

    def declaration(self, start: int, end: int) -> Declaration | None:
        """The one that starts there, with offsets into the whole text."""
        masked = re.sub(f"(?s){CODE}", lambda code: "_" * len(code[0]), self.bare[start:end])
        found = declarations(masked)
        if not found or found[0].start:
            return None
        value_start = start + found[0].value_start
        value = self.bare[value_start : value_start + len(found[0].value)]
        return replace(found[0], value=value, start=start, value_start=value_start, end=start + found[0].end)

    @cached_property
    def by_key(self) -> dict[RuleKey | None, list[WrittenRule]]:
        rules = defaultdict(list)
        for rule in self.rules:
            rules[rule.key].append(rule)
        return dict(rules)

    @cached_property
    def added_from(self) -> int:
        """Where the rules of earlier patches begin. They are no evidence of what a file was built into."""
        found = self.text.find(HEADING, self.start, self.end)
        return found if found >= 0 else self.end

    @cached_property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @cached_property
    def is_minified(self) -> bool:
        is_dense = self.bare.strip().count("\n") < len(self.rules) / 4 and " {" not in self.bare[: self.start + 2000]
        return is_dense and self.syntax is Syntax.CSS

    @property
    def path(self) -> str:
        return self.file.path if self.file else ""

    def location(self, offset: int) -> Location:
        line, column = position_of(self.text, offset)
        return Location(self.path, line + 1, column + 1)
