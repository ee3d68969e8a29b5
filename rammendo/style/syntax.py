"""Splitting CSS text at the top level, outside strings and brackets."""

import re
from collections.abc import Iterator

# An escape, a string, or one character that may be a bracket or a separator.
PIECE = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\\"'\w-]""", re.DOTALL)
DEPTH_CHANGE = {"(": 1, "[": 1, ")": -1, "]": -1}
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def split(text: str, separators: str) -> list[str]:
    """The parts between separators, stripped, without the empty ones."""
    parts, depth, start = [], 0, 0
    for piece in PIECE.finditer(text):
        depth += DEPTH_CHANGE.get(piece[0], 0)
        if depth == 0 and len(piece[0]) == 1 and piece[0] in separators:
            parts.append(text[start : piece.start()])
            start = piece.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def words(text: str) -> list[str]:
    return split(text, " \t\r\n\f")


def closing(text: str, opening: int) -> int:
    """Where the bracket at `opening` closes. The end of the text closes whatever is open."""
    depth = 0
    for piece in PIECE.finditer(text, opening):
        depth += DEPTH_CHANGE.get(piece[0], 0)
        if depth == 0:
            return piece.start()
    return len(text)


def calls(text: str, name: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and arguments of each outermost call of the functions that the pattern names."""
    end = 0
    for call in re.finditer(rf"(?<![\w-])(?:{name})\(", text, re.IGNORECASE):
        if call.start() >= end:
            end = closing(text, call.end() - 1) + 1
            yield call.start(), end, text[call.end() : end - 1]


def escaped(name: str) -> str:
    """As an identifier."""
    text = re.sub(r"[^\w-]", lambda found: f"\\{found[0]}" if found[0] > " " else f"\\{ord(found[0]):x} ", name)
    return re.sub(r"^(-?)(\d)", lambda found: f"{found[1]}\\3{found[2]} ", text) if text != "-" else "\\-"
