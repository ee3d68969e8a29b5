"""Builds a frozen frame's nodes in a tab, with every request answered from the run."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from playwright.async_api import CDPSession

from rammendo.browser.capture.traffic import without_fragment
from rammendo.browser.replay.archive import Archive
from rammendo.browser.scripts import ScriptError, checked
from rammendo.browser.world import World
from rammendo.model.fix import DOCUMENT
from rammendo.store.frozen import FrozenFrame

DEFINE = """function (names) {
  for (const name of names) {
    customElements.define(name, class extends HTMLElement {
      constructor() {
        super();
        const { states = [], aria = {} } = JSON.parse(this.getAttribute("rammendo-internals") ?? "{}");
        const internals = Object.assign(this.attachInternals(), aria);
        for (const state of states) internals.states.add(state);
      }
    });
  }
}"""
POLL = 0.005


async def open_frame(session: CDPSession, archive: Archive, frame_id: str, frame: FrozenFrame, axe: str) -> World:
    """An empty document at the frame's own address, so that its relative addresses mean what they did."""
    url = _replay_url(frame)
    archive.expected[frame_id] = without_fragment(url)
    started = await session.send("Page.navigate", {"frameId": frame_id, "url": url})
    if started.get("errorText"):
        raise ScriptError(f"the replay could not open {url}: {started['errorText']}")
    while started.get("loaderId") not in _loaders((await session.send("Page.getFrameTree"))["frameTree"]):
        await asyncio.sleep(POLL)
    archive.built.add(frame_id)
    return await World.open(session, frame_id, "replay", axe)


async def thaw(world: World, tree: str, policy: str, numbering: Sequence[int] | None, switched: Sequence[str]) -> None:
    if custom := await world.call("thaw", tree, policy, numbering):
        await _define(world, custom)
    await until_loaded([world])
    await world.call("wake", switched)
    await until_loaded([world])


async def until_loaded(worlds: Iterable[World]) -> None:
    for world in worlds:
        while not await world.call("isLoaded"):
            await asyncio.sleep(POLL)


async def _define(world: World, names: list[str]) -> None:
    """`:defined` needs real definitions, and an isolated world has no registry."""
    root = (await world.describe(DOCUMENT))["backendNodeId"]
    handle = (await world.session.send("DOM.resolveNode", {"backendNodeId": root}))["object"]["objectId"]
    request = {"objectId": handle, "functionDeclaration": DEFINE, "arguments": [{"value": names}]}
    checked(await world.session.send("Runtime.callFunctionOn", request))


def _replay_url(frame: FrozenFrame) -> str:
    url = next((url for url in (frame.url, frame.base) if url.startswith("http")), "http://frame.invalid/")
    if frame.parent < 0:
        return url
    # A frame may not have its ancestor's URL, and going to the URL that it already has may load nothing.
    address = without_fragment(url)
    return f"{address}{'&' if '?' in address else '?'}rammendo-frame={frame.index}"


def _loaders(tree: dict[str, Any]) -> list[str]:
    return [tree["frame"]["loaderId"], *(loader for child in tree.get("childFrames", []) for loader in _loaders(child))]
