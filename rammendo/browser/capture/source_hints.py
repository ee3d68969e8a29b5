"""Turns what a development build noted on a frame's elements into places in the site's own files."""

import asyncio
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson
from playwright.async_api import Error as BrowserError
from pydantic import TypeAdapter, ValidationError

from rammendo.browser.scripts import ScriptError
from rammendo.browser.world import World
from rammendo.model.records import Model, SourceHint
from rammendo.model.source_map import SourceMap, inline_map, offset_of
from rammendo.util.urls import origin_of

DEADLINE = 10
TAG = re.compile(r"<([A-Za-z][\w.:-]*)")


class _Noted(Model):
    """One place that source-hints.js gave: in a file, or in a served script."""

    framework: str
    of_component: bool
    file: str = ""
    script: str = ""
    line: int | None = None
    column: int | None = None
    tag: str | None = None


_CHAIN = TypeAdapter(list[_Noted])


async def add_source_hints(world: World, result: dict[str, Any]) -> None:
    """Leaves them in `result` by node number, and in its frozen tree, since a fix may edit any element."""
    noted, chains = result.pop("noted"), {}
    for text in set(noted.values()):
        with suppress(ValidationError):  # the page can send anything
            chains[text] = _CHAIN.validate_json(text)
    maps: dict[str, tuple[str, SourceMap]] = {}
    places = [place for chain in chains.values() for place in chain]
    if any(place.framework == "react" for place in places):
        with suppress(TimeoutError, BrowserError, ScriptError):  # without its map, a script gives no hint
            async with asyncio.timeout(DEADLINE):
                await _read_maps(world, places, maps)
    chains = _without_headers(chains, maps)
    hints = {text: next(filter(None, (_hint(place, maps) for place in chain)), None) for text, chain in chains.items()}
    if found := {node: hint.model_dump(mode="json") for node, text in noted.items() if (hint := hints.get(text))}:
        result["sourceHints"] = found
        result["tree"] = f'{result["tree"][:-1]},"sourceHints":{orjson.dumps(found).decode()}}}'


async def _read_maps(world: World, places: list[_Noted], maps: dict[str, tuple[str, SourceMap]]) -> None:
    """The debugger knows the map of every script, also of one that a bundler ran with eval()."""
    links: dict[str, str] = {}
    scripts, files = {place.script for place in places} - {""}, {place.file for place in places}

    def note(script: dict[str, Any]) -> None:
        is_wanted = script["url"] in scripts or any(_is_served_as(file, script["url"]) for file in files)
        if is_wanted and script.get("sourceMapURL"):
            links[script["url"]] = script["sourceMapURL"]

    world.session.on("Debugger.scriptParsed", note)
    try:
        # Sent together, so that a `debugger` statement cannot hold the page.
        await asyncio.gather(world.session.send("Debugger.enable"), world.session.send("Debugger.disable"))
    finally:
        world.session.remove_listener("Debugger.scriptParsed", note)
    for script, link in links.items():
        with suppress(ValueError):  # a damaged map or address
            if inline := inline_map(link):
                maps[script] = script, inline
            elif origin_of(url := urljoin(script, link)) == origin_of(script):
                maps[script] = url, SourceMap((await world.call("ownText", url)).encode())


def _is_served_as(file: str, url: str) -> bool:
    path = url.partition("://")[2].partition("/")[2].partition("?")[0]
    return bool(path) and file.endswith(f"/{path}")


def _without_headers(
    chains: dict[str, list[_Noted]], maps: dict[str, tuple[str, SourceMap]]
) -> dict[str, list[_Noted]]:
    """React 18 counts the lines that a bundler put above the file. They are the fewest that put each place on a tag."""
    places = [place for chain in chains.values() for place in chain if place.file and place.line and place.column]
    headers = {}
    for file in {place.file for place in places}:
        own = {(place.line or 0, place.column or 0) for place in places if place.file == file}
        for text in (text for url, (_, found) in maps.items() if _is_served_as(file, url) for text in found.contents):
            fitting = (n for n in range(min(own)[0]) if all(_written_at(text, a - 1 - n, b - 1)[0] for a, b in own))
            headers[file] = next(fitting, 0)

    def moved(place: _Noted) -> _Noted:
        return place.model_copy(update={"line": place.line - headers.get(place.file, 0)}) if place.line else place

    return {text: list(map(moved, chain)) for text, chain in chains.items()}


def _hint(place: _Noted, maps: dict[str, tuple[str, SourceMap]]) -> SourceHint | None:
    known: dict[str, Any] = {"framework": place.framework[:20], "of_component": place.of_component}
    if not place.script:
        return SourceHint(file=place.file[:1000], line=place.line, column=place.column, tag=place.tag, **known)
    if place.script not in maps or not (place.line and place.column):
        return None
    address, source_map = maps[place.script]
    original = source_map.original(place.line - 1, place.column - 1)
    if original is None or "node_modules" in original.source:
        return None
    file = original.source
    with suppress(ValueError):
        file = urlsplit(urljoin(address, file)).path if "://" not in file and origin_of(address) else file
    tag, rank = _written_at(original.content or "", original.line, original.column)
    return SourceHint(file=file, line=original.line + 1, column=original.column + 1, tag=tag, rank=rank, **known)


def _written_at(content: str, line: int, column: int) -> tuple[str | None, tuple[int, int] | None]:
    """Compilers point at the `<` or at the name behind it."""
    start = offset_of(content, line, column)
    found = None if start is None else TAG.match(content, start) or TAG.match(content, max(0, start - 1))
    if found is None:
        return None, None
    starts = [other.start() for other in TAG.finditer(content) if other[1] == found[1]]
    return found[1], (starts.index(found.start()), len(starts))
