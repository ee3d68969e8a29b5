"""Runs axe in each frame of a loaded page, and merges the results in the top one."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as BrowserError

from rammendo.browser import limits
from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.source_hints import add_source_hints
from rammendo.browser.capture.traffic import Traffic, body_of, without_fragment
from rammendo.browser.capture.walls import HTML_TYPES, network_failure
from rammendo.browser.scripts import ScriptError
from rammendo.browser.world import Sessions, World
from rammendo.model.records import Target
from rammendo.model.values import FrameStatus, PageStatus
from rammendo.util.errors import first_line

ANSWER_DEADLINE = 8
LAZY_DEADLINE = 4
MOST_LAZY_IMAGES = 60


@dataclass
class CapturedFrame:
    parent: int
    # The frame's element in its parent.
    node: int = -1
    path: Target = ()
    src: str | None = None
    url: str | None = None
    status: FrameStatus = FrameStatus.SCANNED
    reason: str | None = None
    policy: str = ""
    written: bool = False
    # The address that its document came from. An app may have changed `url` since.
    loaded_from: str = ""
    # The HTML that the server sent, if the browser still had it.
    served: bytes | None = None
    # What capture.js returned.
    result: dict[str, Any] = field(default_factory=dict)


class FrameRefused(Exception):
    def __init__(self, status: FrameStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class FrameScan:
    def __init__(
        self, sessions: Sessions, traffic: Traffic, axe: str, rules: tuple[str, ...], local_only: bool
    ) -> None:
        self._sessions, self._traffic, self._axe, self._rules = sessions, traffic, axe, rules
        self._local_only = local_only
        self.frames: list[CapturedFrame] = []
        # axe wants one entry for each frame that it named, depth first, and null for one that failed.
        self._partials: list[str | None] = []

    async def run(self, include: tuple[str, ...], exclude: tuple[str, ...]) -> dict[str, Any]:
        top = CapturedFrame(parent=-1)
        self.frames.append(top)
        try:
            async with asyncio.timeout(limits.analysis_seconds(0)):
                world = await World.open(self._sessions.main, self._sessions.main_frame_id, "capture", self._axe)
                state = await world.call("state")
                if problem := await world.call("checkSelectors", include, exclude):
                    raise NotScanned(PageStatus.FAILED, problem)
            await self._capture(world, top, state, {"include": include, "exclude": exclude})
            await self._descend(world, top, 0)
            async with asyncio.timeout(limits.analysis_seconds(state["elements"])):
                return dict(await world.call("finish", self._partials, self._rules))
        except FrameRefused as refusal:
            status = PageStatus.NOT_HTML if refusal.status is FrameStatus.NOT_HTML else PageStatus.FAILED
            raise NotScanned(status, str(refusal), transient=refusal.status is FrameStatus.NOT_LOADED) from None
        except TimeoutError:
            raise NotScanned(PageStatus.TIMEOUT, "the page stopped responding while axe ran") from None

    async def _capture(
        self, world: World, frame: CapturedFrame, state: dict[str, Any], context: dict[str, Any]
    ) -> None:
        # An app may have changed its URL since, and a document that a script wrote was never loaded from its own.
        loaded = state["loadedFrom"].startswith("http")
        frame.written = frame.parent >= 0 and not loaded and state["url"].startswith("http")
        response = self._traffic.documents.get(without_fragment(state["loadedFrom"]))
        if state["url"].startswith("chrome-error:"):
            raise self._not_loaded(frame, state["loadedFrom"])
        awaited = not (frame.src or "about:").startswith(("about:", "javascript:"))
        if state["url"] == "about:blank" and awaited and not state["hasContent"]:
            raise FrameRefused(FrameStatus.NOT_LOADED, "its document had not arrived, or may not be loaded")
        frame.url, frame.loaded_from = state["url"], state["loadedFrom"]
        # The page's own status is checked by the visit, which knows the statuses that the site's settings accept.
        if response and response.status >= 400 and frame.parent >= 0:
            raise FrameRefused(FrameStatus.HTTP_ERROR, f"HTTP {response.status}")
        if state["contentType"] not in HTML_TYPES:
            raise FrameRefused(FrameStatus.NOT_HTML, f"it is {state['contentType']}")
        # A frame that a script wrote and never closed is `loading` for good, though it is all there.
        if state["loading"] and (loaded or not state["hasContent"]):
            raise FrameRefused(FrameStatus.NOT_LOADED, "its document was still loading")
        if state["elements"] > limits.ELEMENTS:
            raise FrameRefused(FrameStatus.SKIPPED, f"it has more than the limit of {limits.ELEMENTS:,} elements")
        if response:
            frame.policy = response.headers.get("content-security-policy", "")
        elif frame.parent >= 0:
            frame.policy = self.frames[frame.parent].policy
        async with asyncio.timeout(limits.analysis_seconds(state["elements"])):
            frame.result = await world.call("capture", len(self.frames) - 1, context, self._rules)
        await add_source_hints(world, frame.result)
        await self._load_what_waits(world)
        if response and isinstance(served := await body_of(response, limits.DOCUMENT_BYTES), bytes):
            frame.served = served

    async def _load_what_waits(self, world: World) -> None:
        """Lazy images, and style sheets that are switched off. One that comes too late is only missing later."""
        with suppress(TimeoutError, BrowserError, ScriptError):
            async with asyncio.timeout(2 * LAZY_DEADLINE + 1):
                arrived = await world.call("loadLazyImages", MOST_LAZY_IMAGES, LAZY_DEADLINE * 1000)
                arrived += await world.call("loadDormantSheets", LAZY_DEADLINE * 1000)
                while any(request.url in arrived for request, _ in self._traffic.pending()):
                    self._traffic.changed.clear()
                    await self._traffic.changed.wait()

    def _not_loaded(self, frame: CapturedFrame, loaded_from: str) -> FrameRefused:
        """Why a frame shows the browser's own error page."""
        response = self._traffic.documents.get(without_fragment(loaded_from))
        if response and response.status >= 400:
            return FrameRefused(FrameStatus.HTTP_ERROR, f"HTTP {response.status}")
        failure = self._traffic.failure_of(loaded_from, frame.src)
        reason = network_failure(failure, self._local_only).reason if failure else "the browser would not load it"
        return FrameRefused(FrameStatus.NOT_LOADED, reason)

    async def _descend(self, world: World, parent: CapturedFrame, depth: int) -> None:
        parent_index = len(self.frames) - 1
        for child in parent.result["frames"]:
            selector = child["selector"] if isinstance(child["selector"], str) else tuple(child["selector"])
            frame = CapturedFrame(parent_index, child["node"], (*parent.path, selector), child["src"], child["src"])
            self.frames.append(frame)
            if child["context"] is None:
                hidden = (FrameStatus.HIDDEN, "axe does not enter a frame that is hidden from assistive technology")
                frame.status, frame.reason = (
                    hidden if child["hidden"] else (FrameStatus.EXCLUDED, "outside the selectors")
                )
                continue
            inner = await self._enter(world, frame, child["context"], depth + 1)
            self._partials.append(frame.result.pop("partial") if inner else None)
            if inner:
                await self._descend(inner, frame, depth + 1)

    async def _enter(self, parent: World, frame: CapturedFrame, context: dict[str, Any], depth: int) -> World | None:
        try:
            if len(self._partials) >= limits.FRAMES or depth > limits.FRAME_DEPTH:
                reason = f"past the limit of {limits.FRAMES} frames, {limits.FRAME_DEPTH} deep"
                raise FrameRefused(FrameStatus.SKIPPED, reason)
            async with asyncio.timeout(ANSWER_DEADLINE):
                frame_id = (await parent.describe(frame.node)).get("frameId")
                if not frame_id:
                    raise FrameRefused(FrameStatus.NOT_LOADED, "it had no document, or was removed during the scan")
                world = await self._sessions.open_child(parent.session, frame_id, "capture", self._axe)
                state = await world.call("state")
            await self._capture(world, frame, state, context)
        except FrameRefused as refusal:
            frame.status, frame.reason = refusal.status, str(refusal)
        except TimeoutError:
            frame.status, frame.reason = FrameStatus.TIMEOUT, "it did not respond"
        except (BrowserError, ScriptError) as error:
            frame.status, frame.reason = FrameStatus.FAILED, first_line(error)
        else:
            return world
        return None
