"""A frozen page, rebuilt in the browser. No page script runs, and every request is answered from the run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error as BrowserError

from rammendo.browser import limits
from rammendo.browser.capture.traffic import without_fragment
from rammendo.browser.replay.archive import Archive
from rammendo.browser.replay.camera import photograph
from rammendo.browser.replay.evidence import AxeResults, Observation
from rammendo.browser.session import BrowserProcess
from rammendo.browser.world import ScriptError, Sessions, World, checked
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenFrame, FrozenPage

DEFINE = "function (names) { for (const name of names) customElements.define(name, class extends HTMLElement {}); }"
POLL = 0.005


class Misfit(Exception):
    """AFTER cannot stand in the element's place."""


@dataclass(frozen=True)
class FrameResult:
    context: dict[str, Any]
    partial: str
    children: list[dict[str, Any]]


class Replay:
    """Use `async with`. The page is built on first use, and again whenever an edit could not be undone exactly."""

    def __init__(self, process: BrowserProcess, blobs: Blobs, name: str, axe: str, rules: tuple[str, ...]) -> None:
        self._process, self._blobs, self.name, self._axe, self._rules = process, blobs, name, axe, rules
        self._open = AsyncExitStack()
        self._worlds: dict[int, World] = {}
        self._scans: dict[int, FrameResult] = {}
        self._words: dict[int, str] = {}
        self._baseline: AxeResults | None = None
        self._deadline = limits.analysis_seconds(0)
        self._intact = False
        self.thorough = False

    async def __aenter__(self) -> "Replay":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.discard()

    async def discard(self) -> None:
        self._worlds, self._scans, self._baseline, self._intact = {}, {}, None, False
        await self._open.aclose()

    def may_recover(self, error: Exception) -> bool:
        """Whether the error was the browser's, so that a new one might do better."""
        return isinstance(error, BrowserError) or not self._process.alive

    async def build(self) -> None:
        if self._intact:
            return
        await self.discard()
        self._page = FrozenPage.load(self._blobs, self.name)
        trees = {frame.index: self._blobs.get(frame.tree).decode() for frame in self._page.frames}
        # A node takes some fifty characters.
        self._deadline = limits.analysis_seconds(sum(map(len, trees.values())) // 50) + 2 * len(trees)
        async with asyncio.timeout(self._deadline):
            await self._build(trees)
        self._intact = True

    async def baseline(self) -> AxeResults:
        """axe's results for the page as it was frozen."""
        await self.build()
        if self._baseline is None:
            async with asyncio.timeout(self._deadline):
                self._baseline = await self._scan(edited=None)
        return self._baseline

    async def picture(self, frame: int, node: int, after: str | None = None) -> bytes:
        """A WebP image of the element, outlined, in its surroundings; with `after`, as edited. Raises Misfit."""
        await self.build()
        world, self._intact = self._worlds[frame], False
        async with asyncio.timeout(self._deadline):
            if misfit := await world.call("pose", node, after):
                self._intact = True
                raise Misfit(misfit)
            image = await photograph(world)
            self._intact = await world.call("unpose")
        return image

    async def markup(self, frame: int, node: int) -> str:
        await self.build()
        async with asyncio.timeout(self._deadline):
            return str(await self._worlds[frame].call("markup", node))

    async def words(self, frame: int) -> str:
        if frame not in self._words:
            async with asyncio.timeout(self._deadline):
                self._words[frame] = await self._worlds[frame].call("words")
        return self._words[frame]

    @asynccontextmanager
    async def edited(self, frame: int, node: int, after: str) -> AsyncIterator[Observation]:
        """Applies the edit for the length of the block. Raises Misfit."""
        world = self._worlds[frame]
        async with asyncio.timeout(self._deadline):
            observed = await world.call("apply", node, after)
        if "misfit" in observed:
            raise Misfit(observed["misfit"])
        exact = False
        try:
            yield Observation.model_validate(observed)
            async with asyncio.timeout(self._deadline):
                exact = await world.call("undo")
        finally:
            self._intact = exact

    async def rescan(self, frame: int, rule: str) -> AxeResults:
        """axe's results while `frame` is edited. Unless `thorough`, those that cannot have changed may be left out."""
        async with asyncio.timeout(self._deadline):
            return await self._scan(edited=frame, rule=rule)

    async def _scan(self, edited: int | None, rule: str = "") -> AxeResults:
        children = {(frame.parent, frame.node): frame.index for frame in self._page.frames}
        partials: list[str | None] = []

        async def walk(index: int, context: dict[str, Any]) -> None:
            scan = self._scans.get(index)
            # Another frame's result stands unless the edit changed how that frame is shown.
            if scan is None or index == edited or scan.context != context:
                found = await self._worlds[index].call("scan", index, context, self._rules, rule, self.thorough)
                scan = FrameResult(context, found["partial"], found["frames"])
            if edited is None:
                self._scans[index] = scan
            partials.append(scan.partial)
            for child in scan.children:
                if (index, child["node"]) in children:
                    await walk(children[index, child["node"]], child["context"])
                else:
                    partials.append(None)

        await walk(0, self._page.axe_context())
        return AxeResults.model_validate(await self._worlds[0].call("merge", partials, self._rules))

    async def _build(self, trees: dict[int, str]) -> None:
        context = await self._open.enter_async_context(self._process.context(self._page.view))
        sessions = await Sessions.attach(await context.new_page())
        self._session = session = sessions.main
        archive = Archive(session, self._page, self._blobs)
        session.on("Fetch.requestPaused", archive.answer)
        await session.send("Fetch.enable")
        for frame in self._page.frames:
            frame_id = sessions.main_frame_id
            if frame.parent >= 0:
                frame_id = (await self._worlds[frame.parent].describe(frame.node))["frameId"]
            await self._navigate(archive, frame_id, _replay_url(frame))
            world = self._worlds[frame.index] = await World.open(session, frame_id, "replay", self._axe)
            if custom := await world.call("thaw", trees[frame.index], frame.policy):
                await self._define(world, custom)
            await _until_loaded(world)
            await world.call("wake")
            await _until_loaded(world)
        if archive.failure:
            raise archive.failure

    async def _navigate(self, archive: Archive, frame_id: str, url: str) -> None:
        archive.expected[frame_id] = without_fragment(url)
        started = await self._session.send("Page.navigate", {"frameId": frame_id, "url": url})
        if started.get("errorText"):
            raise ScriptError(f"the replay could not open {url}: {started['errorText']}")
        while started.get("loaderId") not in _loaders((await self._session.send("Page.getFrameTree"))["frameTree"]):
            await asyncio.sleep(POLL)
        archive.built.add(frame_id)

    async def _define(self, world: World, names: list[str]) -> None:
        """`:defined` needs real definitions, and an isolated world has no registry."""
        root = (await world.describe(0))["backendNodeId"]
        handle = (await self._session.send("DOM.resolveNode", {"backendNodeId": root}))["object"]["objectId"]
        request = {"objectId": handle, "functionDeclaration": DEFINE, "arguments": [{"value": names}]}
        checked(await self._session.send("Runtime.callFunctionOn", request))


def _replay_url(frame: FrozenFrame) -> str:
    url = next((url for url in (frame.url, frame.base) if url.startswith("http")), "http://frame.invalid/")
    if frame.parent < 0:
        return url
    # A frame may not have its ancestor's URL, and going to the URL that it already has may load nothing.
    address = without_fragment(url)
    return f"{address}{'&' if '?' in address else '?'}rammendo-frame={frame.index}"


def _loaders(tree: dict[str, Any]) -> list[str]:
    return [tree["frame"]["loaderId"], *(loader for child in tree.get("childFrames", []) for loader in _loaders(child))]


async def _until_loaded(world: World) -> None:
    while not await world.call("isLoaded"):
        await asyncio.sleep(POLL)
