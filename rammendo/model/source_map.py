"""Reads source maps (ECMA-426), which say where each place of a built style sheet or script was written."""

import base64
import binascii
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

import orjson

DIGITS = {c: n for n, c in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")}
LINK = re.compile(r"(?:/\*|//)[#@]\s*sourceMappingURL=((?:(?!\*/)[^\s\"])+)")
LINE_END = re.compile(r"\r\n|[\n\r]")


class BadSourceMap(ValueError):
    """The message says what is wrong with the map."""


@dataclass(frozen=True)
class Original:
    """A place in a source. Lines and columns count from 0, and columns count UTF-16 units, as in the map."""

    # Relative to the map, with `sourceRoot` in front. A bundler may give a URL, such as webpack:///./src/a.scss.
    source: str
    line: int
    column: int
    # The source's text when the map was made, if the map holds it.
    content: str | None = None


class _Segment(NamedTuple):
    line: int
    column: int
    # None for generated text that has no source.
    original: Original | None


class SourceMap:
    """Raises BadSourceMap."""

    def __init__(self, content: bytes) -> None:
        try:
            fields = orjson.loads(re.sub(rb"\A(\xef\xbb\xbf)?(\)\]\}'[^\n]*\n)?", b"", content))
            self._segments = sorted(_segments(fields), key=lambda segment: segment[:2])
        except BadSourceMap:
            raise
        except orjson.JSONDecodeError as error:
            raise BadSourceMap("it is not JSON") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise BadSourceMap("its fields are not those of a source map") from error

    @property
    def sources(self) -> list[str]:
        """In the order in which the built file first uses them."""
        return list(dict.fromkeys(one.original.source for one in self._segments if one.original))

    @property
    def contents(self) -> list[str]:
        """The texts of those sources that the map holds."""
        return list(
            dict.fromkeys(one.original.content for one in self._segments if one.original and one.original.content)
        )

    def original(self, line: int, column: int) -> Original | None:
        """The start of the mapped stretch that holds this place of the built file."""
        at = bisect_right(self._segments, (line, column), key=lambda segment: segment[:2]) - 1
        return self._segments[at].original if at >= 0 and self._segments[at].line == line else None


def map_address(built: str) -> str | None:
    """What the file's last sourceMappingURL comment names: an address relative to the file, or a data: URL."""
    links = LINK.findall(built)
    return links[-1] if links else None


def inline_map(address: str) -> SourceMap | None:
    """The map that a data: URL holds, or None for any other address. Raises BadSourceMap."""
    if not address.startswith("data:"):
        return None
    kind, _, data = address.partition(",")
    content = unquote_to_bytes(data)
    try:
        return SourceMap(base64.b64decode(content + b"==") if kind.endswith(";base64") else content)
    except binascii.Error as error:
        raise BadSourceMap("its data: URL is not Base64") from error


def position_of(text: str, offset: int) -> tuple[int, int]:
    """The line and column of an offset, as a map counts them."""
    line, start = 0, int(text.startswith("\ufeff"))
    for end in LINE_END.finditer(text, 0, offset):
        line, start = line + 1, end.end()
    return line, len(text[start:offset].encode("utf-16-le", "surrogatepass")) // 2


def offset_of(text: str, line: int, column: int) -> int | None:
    """The reverse of `position_of`. None if the text has no such place."""
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in LINE_END.finditer(text)), len(text)]
    if not 0 <= line < len(starts) - 1:
        return None
    units = text[starts[line] : starts[line + 1]].encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * column <= len(units):
        return None
    return starts[line] + len(units[: 2 * column].decode("utf-16-le", "surrogatepass"))


def _segments(fields: dict[str, Any]) -> Iterator[_Segment]:
    if fields.get("version") != 3:
        raise BadSourceMap("it is not of version 3")
    if "sections" not in fields:
        yield from _mapped(fields)
        return
    for section in fields["sections"]:
        first_line, first_column = section["offset"]["line"], section["offset"]["column"]
        yield _Segment(first_line, first_column, None)
        for line, column, original in _segments(section["map"]):
            # A section's column offset counts only on its first line.
            yield _Segment(first_line + line, first_column + column if line == 0 else column, original)


def _mapped(fields: dict[str, Any]) -> Iterator[_Segment]:
    root = fields.get("sourceRoot") or ""
    names = [name and (name if "://" in name else posixpath.join(root, name)) for name in fields["sources"]]
    contents = dict(enumerate(fields.get("sourcesContent") or ()))
    source = source_line = source_column = 0
    for line, group in enumerate(fields["mappings"].split(";")):
        column = 0
        for segment in filter(None, group.split(",")):
            step, *rest = _numbers(segment)
            column += step
            if rest:
                source, source_line, source_column = source + rest[0], source_line + rest[1], source_column + rest[2]
            names_no_source = bool(rest) and not 0 <= source < len(names)
            if names_no_source or min(column, source_line, source_column) < 0:
                raise BadSourceMap("its mappings point outside its sources")
            known = rest and names[source]
            original = Original(names[source], source_line, source_column, contents.get(source)) if known else None
            yield _Segment(line, column, original)


def _numbers(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits to a digit, lowest first, with a sixth that says that more follow. Bit 0 is the sign."""
    number = shift = 0
    for character in segment:
        if (digit := DIGITS.get(character)) is None:
            raise BadSourceMap("its mappings are not Base64")
        number |= (digit & 31) << shift
        shift += 5
        if not digit & 32:
            yield -(number >> 1) if number & 1 else number >> 1
            number = shift = 0
    if shift:
        raise BadSourceMap("its mappings end in the middle of a number")
