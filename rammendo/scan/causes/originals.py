"""Where a declaration was written before it was built: its Sass or Less file, and the variable that it names."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import urljoin, urlsplit

from rammendo.model.records import Cause, Note, OriginalPlace, StyleSource
from rammendo.model.source_map import BadSourceMap, SourceMap, inline_map, map_address, offset_of, position_of
from rammendo.scan.fetch import FetchError
from rammendo.style.values import INLINE, Written
from rammendo.util.urls import origin_of

VARIABLE = re.compile(r"[\w-]+\s*:\s*(?:#\{)?([$@][\w-]+)\}?\s*(?:!important\s*)?(?:[;}\n]|$)")


class Originals:
    def __init__(self, fetch: Callable[[str], bytes] | None = None, known: Iterable[Cause] = ()) -> None:
        """`fetch` raises FetchError. Without it, only maps inside sheets and what `known` holds are used."""
        self._fetch = fetch
        self._known = {(s.sheet, s.line, s.column): s.original for cause in known for s in cause.declarations}
        self._maps: dict[tuple[str | None, str], tuple[str, SourceMap] | None] = {}
        self.notes: list[Note] = []

    def source_of(self, written: Written) -> StyleSource:
        declaration, sheet, rule = written.declaration, written.sheet, written.rule
        source = StyleSource(
            selector=rule.selector if rule else written.slot.selector if written.slot else "",
            at=rule.at if rule else (),
            property=declaration.name,
            value=declaration.value,
            important=declaration.important,
            inline=bool(written.slot and written.slot.at == INLINE),
        )
        if not (sheet and rule):
            return source
        line, column = sheet.parsed.position(offset := rule.start + declaration.start)
        source = source.model_copy(update={"sheet": sheet.url, "line": line, "column": column})
        return source.model_copy(update={"original": self._original(source, sheet.parsed.text, offset)})

    def confirms(self, source: StyleSource, text: str) -> bool:
        """Whether today's map of the sheet with this text gives a declaration the original that it has."""
        line, column = source.line or 1, source.column or 1
        offset = sum(len(earlier) + 1 for earlier in text.split("\n", line)[: line - 1]) + column - 1
        return source.original == self._original(source, text, offset)

    def _original(self, source: StyleSource, text: str, offset: int) -> OriginalPlace | None:
        sheet = source.sheet
        if sheet and (known := self._known.get((sheet, source.line, source.column))):
            return known
        if (sheet, text) not in self._maps:
            self._maps[sheet, text] = self._read_map(sheet, text)
        if not (mapped := self._maps[sheet, text]):
            return None
        if not (place := mapped[1].original(*position_of(text, offset))):
            return None
        address = urljoin(mapped[0], place.source)
        content = place.content if place.content is not None else self._source_text(address, mapped[0])
        start = offset_of(content, place.line, place.column)
        variable = VARIABLE.match(content, start) if start is not None else None
        file = urlsplit(address).path.lstrip("/") if origin_of(address) else place.source
        return OriginalPlace(file=file, line=place.line + 1, variable=variable[1] if variable else None)

    def _read_map(self, sheet: str | None, text: str) -> tuple[str, SourceMap] | None:
        if not (address := map_address(text[-2_000_000:])):
            return None
        try:
            if inside := inline_map(address):
                return sheet or "", inside
            url = urljoin(sheet or "", address)
            # A page must not be able to make the scanner call a server that it did not load the sheet from.
            if self._fetch and sheet and origin_of(url) == origin_of(sheet):
                return url, SourceMap(self._fetch(url))
        except FetchError:
            return None  # most sites name maps that they do not publish
        except ValueError as error:
            why = error if isinstance(error, BadSourceMap) else "its address is not valid"
            self.notes.append(Note(kind="bad_source_map", detail=f"the map of {sheet or 'a <style>'}: {why}"))
        return None

    def _source_text(self, address: str, map_url: str) -> str:
        if not self._fetch or not origin_of(address) or origin_of(address) != origin_of(map_url):
            return ""
        try:
            return self._fetch(address).decode(errors="replace")
        except FetchError:
            return ""
