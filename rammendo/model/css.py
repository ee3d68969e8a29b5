"""Reads CSS declarations, with tinycss2. Whatever in rammendo takes a declaration list apart does it here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import tinycss2

# tinycss2 counts each of these as one line end.
LINE_END = re.compile(r"\r\n|[\n\r\f]")
# One class, or one attribute with or without a value.
STATE_SELECTOR = re.compile(r"""\.(?P<class>[\w-]+)|\[(?P<name>[\w-]+)(=["']?(?P<value>[^"'\]]*)["']?)?\]""")
IMPORTANT = re.compile(r"\s*!\s*important\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Declaration:
    # In lower case, unless it is a custom property.
    name: str
    # As it is written, without !important.
    value: str
    important: bool
    # The offsets of its name, of its value, and of its end, which is past !important and before any semicolon.
    start: int
    value_start: int
    end: int


@lru_cache(maxsize=20_000)
def declarations(text: str) -> tuple[Declaration, ...]:
    """Those of a style attribute, or of the inside of a rule's braces, in order. Anything else is skipped."""
    line_starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def offset(token: Any) -> int:
        return int(line_starts[token.source_line - 1] + token.source_column - 1)

    tokens = tinycss2.parse_component_value_list(text)
    ends = [*map(offset, tokens[1:]), len(text)]
    found = []
    # The tokens since the last semicolon, each with the offset of its end.
    pending: list[tuple[Any, int]] = []
    for token, end in zip([*tokens, None], [*ends, 0], strict=False):
        if token is None or token == ";":
            starts_with_name_and_colon = len(pending) >= 2 and pending[0][0].type == "ident" and pending[1][0] == ":"
            if starts_with_name_and_colon:
                name, last = pending[0][0].value, pending[-1][1]
                value_start = offset(pending[2][0]) if len(pending) > 2 else last
                value, important = IMPORTANT.subn("", text[value_start:last])
                name = name if name.startswith("--") else name.lower()
                found.append(Declaration(name, value, bool(important), offset(pending[0][0]), value_start, last))
            pending = []
        elif token.type == "{} block" and pending and not str(getattr(pending[0][0], "value", "")).startswith("--"):
            pending = []  # a nested rule
        elif token.type not in ("whitespace", "comment"):
            pending.append((token, end))
    return tuple(found)


def urls_in(css: str) -> Iterator[str]:
    """The addresses that the CSS would fetch, with its escapes read."""

    def inside(tokens: Iterable[Any], strings_are_urls: bool) -> Iterator[str]:
        importing = False
        for token in tokens:
            if token.type == "url" or (token.type == "string" and (strings_are_urls or importing)):
                yield token.value
            elif token.type == "function":
                yield from inside(token.arguments, token.lower_name.endswith(("url", "src", "image-set", "image")))
            elif token.type.endswith("block"):
                yield from inside(token.content, False)
            if token.type not in ("whitespace", "comment"):
                importing = token.type == "at-keyword" and token.lower_value == "import"

    return inside(tinycss2.parse_component_value_list(css), False)


def classes_in(selector: str) -> set[str]:
    """The class names that a selector spells, inside `:is()` and the like too."""
    found, waiting = set(), [tinycss2.parse_component_value_list(selector)]
    for tokens in waiting:
        found |= {token.value for before, token in pairwise(tokens) if before == "." and token.type == "ident"}
        waiting.extend(token.arguments for token in tokens if token.type == "function")
    return found


def with_priority(value: str, important: bool) -> str:
    return f"{value} !important" if important else value
