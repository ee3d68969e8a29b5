"""Turns what a development build noted on a frame's elements into places in the site's own files."""

import asyncio
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson
from playwright.async_api import Error as BrowserError
from pydantic import TypeAdapter, ValidationError

from rammendo.browser.world import ScriptError, World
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
    if scripts := {place.script for chain in chains.values() for place in chain if place.script}:
        with suppress(TimeoutError, BrowserError, ScriptError):  # without its map, a script gives no hint
            async with asyncio.timeout(DEADLINE):
                await _read_maps(world, scripts, maps)
    hints = {text: next(filter(None, (_hint(place, maps) for place in chain)), None) for text, chain in chains.items()}
    if found := {node: hint.model_dump(mode="json") for node, text in noted.items() if (hint := hints.get(text))}:
        result["sourceHints"] = found
        result["tree"] = f'{result["tree"][:-1]},"sourceHints":{orjson.dumps(found).decode()}}}'


async def _read_maps(world: World, scripts: set[str], maps: dict[str, tuple[str, SourceMap]]) -> None:
    """The debugger knows the map of every script, also of one that a bundler ran with eval()."""
    links: dict[str, str] = {}

    def note(script: dict[str, Any]) -> None:
        if script["url"] in scripts and script.get("sourceMapURL"):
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
