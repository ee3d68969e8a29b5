"""A tab in which a recorded page runs: with its scripts, a clock that we move, and no network."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

import orjson
from playwright.async_api import Dialog
from playwright.async_api import Error as BrowserError

from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.steps import take_step
from rammendo.browser.capture.traffic import without_fragment
from rammendo.browser.scripts import ScriptError, bundle
from rammendo.browser.session import BrowserProcess
from rammendo.browser.use.actions import Action, Input
from rammendo.browser.use.network import RecordedNetwork
from rammendo.browser.world import Sessions, World
from rammendo.model.settings import View
from rammendo.store.blobs import Blobs
from rammendo.store.recording import Recording

POLL = 0.005
STEP_DEADLINE = 5
# Requests that lead to further requests, as polling does, are followed this far.
MOST_ROUND_TRIPS = 30
# In the page's milliseconds: the least that passes, the longest timer that is waited for, and the most that passes.
# Loading waits for the timers that the scan waited for.
LOADING = {"least": 1500, "longestWait": 3000, "most": 10_000, "keepsTimers": True}
LINGERING = {"least": 7000, "longestWait": 0, "most": 7000, "keepsTimers": True}
# A message that goes away by itself stays longer than this.
ACTING = {"least": 1000, "longestWait": 1000, "most": 3000, "keepsTimers": False}


class CannotRun(Exception):
    """The recording does not give the page, or the frame."""


@dataclass(frozen=True)
class FrameAddress:
    url: str
    # How many frames before it have the same address. None for the top frame.
    occurrence: int | None = None


@dataclass(frozen=True, eq=False)
class Performance:
    """One way to run a recording."""

    # What the page's clock shows when it starts, in milliseconds since 1970.
    time: float
    # From the frame's tree as JSON text, the number in the frozen page of each of its nodes that has one.
    number: Callable[[str], Mapping[int, int]]
    # Above 0 it gives other random numbers than the scan's, and a longer wait, to show what the page varies by itself.
    variant: int = 0
    # A fix: in served documents by their addresses, in style sheets as they arrive, and in the page once it has loaded.
    documents: Mapping[str, str] = field(default_factory=dict)
    style_edits: Sequence[Mapping[str, Any]] = ()
    late_edits: Sequence[Mapping[str, Any]] = ()
    # By action, the inputs that are worth trying to undo it. The performances that are made from this one share them.
    ways_back: dict[Action, list[Input | None]] = field(default_factory=dict)


class RunningTab(AsyncExitStack):
    """No call has a time limit: the caller keeps the deadline."""

    def __init__(self, process: BrowserProcess, view: View, recording: Recording, blobs: Blobs) -> None:
        super().__init__()
        self._process, self._view, self._recording, self._blobs = process, view, recording, blobs
        self._scripts: list[str] = []
        self._worlds: dict[str, World] = {}
        # The messages of uncaught errors and of dialogs, in the order in which they came.
        self.errors: list[str] = []
        self.dialogs: list[str] = []

    async def open(self) -> None:
        context = await self.enter_async_context(self._process.context(self._view))
        self.page = await context.new_page()
        self._size = self.page.viewport_size or {"width": self._view.width, "height": self._view.height}
        sessions = await Sessions.attach(self.page)
        self.session, self._top = sessions.main, sessions.main_frame_id
        self.network = RecordedNetwork(self.session, self._recording, self._blobs)
        self.session.on("Runtime.exceptionThrown", self._on_error)
        self.page.on("dialog", self._on_dialog)
        await asyncio.gather(self.network.listen(), *map(self.session.send, ("Runtime.enable", "Page.enable")))

    @property
    def is_alive(self) -> bool:
        """If not, an error is the browser's and says nothing of the page."""
        return self._process.alive

    async def load(self, performance: Performance, frame: FrameAddress, width: int | None) -> World:
        """Returns the frame's world, once the page has come to rest."""
        await self._prepare(performance, frame, width)
        await self._navigate()
        await self._come_to_rest(LOADING)
        if await self._worlds[self._top].call("wake"):
            await self._come_to_rest(LOADING)
        for number, step in enumerate(self._recording.steps, 1):
            try:
                await take_step(self.page, number, step, STEP_DEADLINE)
            except NotScanned as failure:
                raise CannotRun(failure.reason) from None
            await self._come_to_rest(LOADING)
        if performance.variant:
            await self._come_to_rest(LINGERING)
        if self.network.failure:
            raise self.network.failure
        return self._worlds[await self._frame_id(frame)]

    async def settle(self, world: World, draws_anyway: bool = False) -> None:
        """Lets the period of the clock that has begun run out."""
        for _ in range(MOST_ROUND_TRIPS):
            ended = self.network.ended
            is_over = await world.call("settle", draws_anyway)
            await self.network.until_idle()
            if is_over and self.network.ended == ended:
                return
            draws_anyway = True

    async def listeners(self, world: World) -> tuple[dict[int, list[str]], set[str]]:
        """The types of event that are listened for: by each element's place in `listed`, and anywhere at all."""
        root = (await self.session.send("DOM.describeNode", await world.handle("body")))["node"]["backendNodeId"]
        # The browser tells of the listeners of the world that the handle belongs to, and the default is the page's.
        element = (await self.session.send("DOM.resolveNode", {"backendNodeId": root}))["object"]["objectId"]
        found = []
        for holder in ("this.ownerDocument", "this.ownerDocument.defaultView"):
            request = {"objectId": element, "functionDeclaration": f"function () {{ return {holder} }}"}
            handle = (await self.session.send("Runtime.callFunctionOn", request))["result"]["objectId"]
            everywhere = {"objectId": handle, "depth": -1, "pierce": True}
            found += (await self.session.send("DOMDebugger.getEventListeners", everywhere))["listeners"]
        places = {node: index for index, node in enumerate(await world.backend_ids("listed"))}
        by_element = defaultdict(list)
        for listener in found:
            if (index := places.get(listener.get("backendNodeId"))) is not None:
                by_element[index].append(listener["type"])
        return {index: sorted(set(types)) for index, types in by_element.items()}, {one["type"] for one in found}

    async def stop_scripts(self) -> None:
        """Ends a script that would run for ever, so that the tab can be closed without its browser."""
        with suppress(BrowserError, TimeoutError):
            async with asyncio.timeout(STEP_DEADLINE):
                await self.session.send("Runtime.terminateExecution")

    async def _prepare(self, performance: Performance, frame: FrameAddress, width: int | None) -> None:
        if self._worlds:
            # Or going to an address with a fragment would load nothing.
            if "#" in self._recording.address:
                await self.page.goto("about:blank")
            origin = "/".join(self._recording.address.split("/")[:3])
            stores = {"origin": origin, "storageTypes": "cookies,indexeddb"}
            await self.session.send("Storage.clearDataForOrigin", stores)
        size = {"width": width or self._size["width"], "height": self._size["height"]}
        if size != self.page.viewport_size:
            await self.page.set_viewport_size(size)  # type: ignore[arg-type]
        for script in self._scripts:
            await self.session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": script})
        stored = self._recording.stored.model_dump()
        settings = {"time": performance.time, "seedOffset": performance.variant, "stored": stored}
        scripts = [{"source": _call("stand-ins", "install", settings)}]
        if performance.style_edits:
            source = _call("early-styles", "restyleEarly", performance.style_edits, without_fragment(frame.url))
            scripts.append({"source": source, "worldName": "early-styles"})
        added = [await self.session.send("Page.addScriptToEvaluateOnNewDocument", script) for script in scripts]
        self._scripts = [one["identifier"] for one in added]
        self.network.start_over(performance.documents)

    async def _navigate(self) -> None:
        self._worlds, self.errors = {}, []
        started = await self.session.send("Page.navigate", {"url": self._recording.address})
        if started.get("errorText"):
            raise CannotRun(f"its document did not load: {started['errorText']}")
        while (await self._frames())[0]["loaderId"] != started.get("loaderId"):
            await asyncio.sleep(POLL)

    async def _come_to_rest(self, period: Mapping[str, object]) -> None:
        """Each frame has a clock of its own, and one frame's scripts may add another frame."""
        rested: set[str] = set()
        while waiting := [
            frame["id"] for frame in await self._frames() if not (frame["id"] in rested or frame.get("unreachableUrl"))
        ]:
            rested.update(waiting)
            for frame_id in waiting:
                try:
                    await self._frame_to_rest(frame_id, period)
                except (BrowserError, ScriptError):
                    if frame_id == self._top:
                        raise
                    self._worlds.pop(frame_id, None)  # it has gone, or has moved on to another document

    async def _frame_to_rest(self, frame_id: str, period: Mapping[str, object]) -> None:
        await self.network.until_idle()
        if frame_id not in self._worlds:
            self._worlds[frame_id] = await World.open(self.session, frame_id, "use")
        world = self._worlds[frame_id]
        while frame_id == self._top and not await world.call("isLoaded"):
            await asyncio.sleep(POLL)
        await world.call("begin", period)
        await self.settle(world, draws_anyway=frame_id == self._top)

    async def _frame_id(self, frame: FrameAddress) -> str:
        if frame.occurrence is None:
            return self._top
        frames = (await self._frames())[1:]
        alike = [one["id"] for one in frames if one["url"] == without_fragment(frame.url) and one["id"] in self._worlds]
        if len(alike) <= frame.occurrence:
            raise CannotRun("the frame is not there")
        return str(alike[frame.occurrence])

    async def _frames(self) -> list[dict[str, Any]]:
        return list(_flattened((await self.session.send("Page.getFrameTree"))["frameTree"]))

    def _on_error(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        self.errors.append(str(thrown.get("description") or thrown.get("value") or details["text"]).split("\n")[0])

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type != "beforeunload":
            self.dialogs.append(dialog.message)
        with suppress(BrowserError):
            await dialog.accept()


def _call(module: str, name: str, *args: object) -> str:
    return f"{bundle(module)}.{name}(...{orjson.dumps(args).decode()})"


def _flattened(tree: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield tree["frame"]
    for child in tree.get("childFrames", []):
        yield from _flattened(child)
