"""Attribute values and text, in the form in which a page and its source are compared."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from rammendo.model.css import declarations
from rammendo.model.values import REDACTED

# Stands for whatever a template computes. No decoded file holds it, as it is half of a surrogate pair.
HOLE = "\udfff"
BLANKS = " \t\n\r\f"
WORD = re.compile(r"[^ \t\n\r\f]+")
ENTITY = re.compile(r"&(#\w+;?|\w+;|\w+(?![\w=]))")
WINDOWS_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}

# An attribute's name, with a property for `style`, one class for `class`, and otherwise "".
AttributeSlot = tuple[str, str]


def unescape_value(raw: str) -> str:
    """Unlike text, a value keeps `&copy=1` as it is."""

    def decoded(found: re.Match[str]) -> str:
        text = html.unescape(found[0])
        return text if found[1][0] == "#" or len(text) <= 2 else found[0]

    return ENTITY.sub(decoded, raw) if "&" in raw else raw


def comparable(text: str) -> str:
    """Without white space, and mended if a server let the browser read UTF-8 as Windows-1252."""
    text = "".join(WORD.findall(text))
    if HOLE in text:
        return HOLE.join(map(comparable, re.split(f"{HOLE}+", text)))
    if text.isascii():
        return text
    try:
        return text.translate(WINDOWS_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return text


def ascii_only(text: str) -> str:
    return re.sub(f"[^\0-\x7f{HOLE}]", "", text)


def can_render(pattern: str, text: str) -> bool:
    """Whether filling the pattern's holes can give the text. Both are `comparable`."""
    if "\ufffd" in text:  # the browser could not decode these characters
        pattern, text = ascii_only(pattern), ascii_only(text)
    if HOLE not in pattern:
        # The run holds REDACTED where the source has a secret written out.
        return pattern == text or (REDACTED in text and can_render(text.replace(REDACTED, HOLE), pattern))
    first, *middle, last = pattern.split(HOLE)
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text[position:].endswith(last)


def style_spans(style: str, escaped: bool = False) -> Iterator[tuple[str, int, int, int]]:
    """Each property of a style attribute, with the offsets of its name, of its value and of its end.

    `escaped` text is still in its file's spelling, where the semicolon of a character reference ends nothing.
    """
    masked = ENTITY.sub(lambda found: "_" * len(found[0]), style) if escaped else style
    for one in declarations(masked.replace(HOLE, "_")):
        if HOLE not in style[one.start : one.value_start]:
            yield one.name, one.start, one.value_start, one.end


def slots_of(attributes: dict[str, str]) -> dict[AttributeSlot, str]:
    """Classes and style properties stand alone, so that two fixes can each change one of them."""
    slots: dict[AttributeSlot, str] = {}
    for name, value in attributes.items():
        if name == "class":
            slots |= {(name, word): "" for word in WORD.findall(value)}
        elif name == "style":
            slots |= {(name, key): value[start:end] for key, _, start, end in style_spans(value)}
        else:
            slots[name, ""] = value
    return slots


@lru_cache(maxsize=20_000)
def comparable_value(name: str, value: str) -> str:
    """A style that a script sets comes back from the browser with its colours as rgb()."""
    if name != "style":
        return comparable(value)

    def as_rgb(found: re.Match[str]) -> str:
        digits = found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
        return f"rgb({','.join(map(str, bytes.fromhex(digits)))})"

    return comparable(re.sub(r"#([0-9a-f]{6}|[0-9a-f]{3})\b", as_rgb, value.lower()))
