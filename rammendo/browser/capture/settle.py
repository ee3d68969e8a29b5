"""Decides by state when a page is ready. The times here only bound how long a state is waited for."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Request
from playwright.async_api import Error as BrowserError

from rammendo.browser import limits
from rammendo.browser.capture.navigation import Navigations
from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.traffic import CONTENT, Traffic
from rammendo.browser.scripts import ScriptError
from rammendo.browser.world import Sessions, World
from rammendo.model.records import Note
from rammendo.model.values import PageStatus

# A script that is still drawing shows itself within this time and this many animation frames. Both must pass,
# because a busy machine can go the whole time without a frame.
STILL_FOR = 0.06
STILL_FRAMES = 2
POLL = 0.02
DECORATION_PATIENCE = 3.0
RESTLESS_PATIENCE = 1.5
BUSY_FRAME = 2.0


@dataclass(frozen=True)
class Settled:
    how: str
    notes: tuple[Note, ...] = ()


def short(url: str) -> str:
    return url.split("?")[0][:120]


class Settler:
    def __init__(self, sessions: Sessions, traffic: Traffic, timeout: float, check: Callable[[], None]) -> None:
        """`check` raises once the page's response shows that waiting is pointless."""
        self._sessions, self._traffic, self._timeout, self._check = sessions, traffic, timeout, check
        self._patience = max(min(timeout * 0.8, 10), timeout / 3)
        self._worlds: dict[str, World] = {}
        self._busy: set[str] = set()
        self.navigations = Navigations(sessions.main_frame_id)

    async def settle(self, deadline: float) -> Settled:
        parsed_at = idle_since = last_shape = None
        still_since, frames_then = 0.0, 0
        while True:
            self._traffic.changed.clear()
            self._check()
            top = await self._probe_top(deadline)
            now = time.monotonic()
            if top is None or top["loading"] or self._navigating():
                if now >= deadline:
                    raise NotScanned(PageStatus.TIMEOUT, self._still_loading(), transient=True)
                parsed_at = idle_since = last_shape = None
                await self._next_change()
                continue
            parsed_at = parsed_at or now
            frames = [top, *(await self._probe_frames() if len(self._sessions.page.frames) > 1 else [])]
            pending = self._traffic.pending()
            awaited = [request for request, age in pending if age < self._patience_for(request)]
            parsing = any(frame["parsing"] for frame in frames) and now - parsed_at < self._patience
            drawing = any(frame["timers"] or frame["woke"] for frame in frames)
            busy = bool(awaited) or parsing or drawing or self.navigations.under_way
            shape = [(frame["document"], frame["mutations"]) for frame in frames]
            if shape != last_shape or busy:
                last_shape, still_since, frames_then = shape, now, top["painted"]
            idle_since = None if busy else idle_since or now
            scripted = any(frame["scripted"] for frame in frames)
            painted = not top["scripted"] or top["painted"] - frames_then >= STILL_FRAMES
            # A page that has stopped painting altogether is still too.
            unchanged = now - still_since >= (STILL_FOR if painted else RESTLESS_PATIENCE)
            still = not busy and (not scripted or unchanged)
            restless = idle_since is not None and still_since - idle_since >= RESTLESS_PATIENCE
            out_of_time = now >= deadline or now - parsed_at >= 2 * self._patience
            if still or restless or out_of_time:
                unanswered = [request for request, _ in pending]
                if top["undrawn"]:
                    self._refuse_if_hopeless(top["undrawn"], unanswered, now >= deadline)
                elif not top["indicator"] or now >= deadline or now - parsed_at >= self._patience:
                    return _describe(top, unanswered, scripted, still)
            await self._next_change()

    async def has_left(self, documents: int) -> bool:
        """Whether the page has gone on to another document, or is about to, since it had shown that many."""
        with suppress(TimeoutError):
            async with asyncio.timeout(BUSY_FRAME):
                # The answer comes after every event that the page's process has sent so far.
                await self._probe(self._sessions.main, self._sessions.main_frame_id)
        return self.navigations.documents != documents or self._navigating()

    def _patience_for(self, request: Request) -> float:
        return self._patience if request.resource_type in CONTENT else DECORATION_PATIENCE

    def _navigating(self) -> bool:
        return any(self._traffic.is_main(request) for request, _ in self._traffic.pending())

    def _still_loading(self) -> str:
        waiting = [short(request.url) for request, _ in self._traffic.pending() if request.resource_type in CONTENT]
        return f"still loading after {self._timeout:g} s" + (f", waiting for {waiting[-1]}" if waiting else "")

    def _refuse_if_hopeless(self, shown: str, unanswered: list[Request], expired: bool) -> None:
        waiting = [request for request in unanswered if request.resource_type in CONTENT]
        broken = [request for request in self._traffic.broken if request.resource_type in ("script", "fetch", "xhr")]
        errors = self._traffic.errors
        if not waiting and (broken or errors):
            cause = f"{short(broken[0].url)} failed to load" if broken else f"a script threw {min(errors)[:120]}"
            raise NotScanned(PageStatus.FAILED, f"the page shows {shown}, and {cause}", transient=bool(broken))
        if expired:
            cause = f", waiting for {short(waiting[0].url)}" if waiting else ""
            raise NotScanned(PageStatus.TIMEOUT, f"after {self._timeout:g} s the page shows {shown}{cause}")

    async def _next_change(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL):
                await self._traffic.changed.wait()

    async def _probe(self, session: CDPSession, frame_id: str) -> dict[str, Any] | None:
        try:
            if frame_id not in self._worlds:
                self._worlds[frame_id] = await World.open(session, frame_id, "ready")
            return dict(await self._worlds[frame_id].call("probe"))
        except (BrowserError, ScriptError):
            self._worlds.pop(frame_id, None)  # it is between two documents, and is asked again
            return None

    async def _probe_top(self, deadline: float) -> dict[str, Any] | None:
        try:
            async with asyncio.timeout(max(deadline - time.monotonic(), BUSY_FRAME)):
                top = await self._probe(self._sessions.main, self._sessions.main_frame_id)
        except TimeoutError:
            reason = (
                self._still_loading() if self._navigating() else f"the page did not respond within {self._timeout:g} s"
            )
            raise NotScanned(PageStatus.TIMEOUT, reason) from None
        if top and top["elements"] > limits.ELEMENTS:
            raise NotScanned(PageStatus.FAILED, f"it has more than the limit of {limits.ELEMENTS:,} elements")
        return top

    async def _probe_frames(self) -> list[dict[str, Any]]:
        roots = {self._sessions.main_frame_id: self._sessions.main, **await self._sessions.remote()}
        found = await asyncio.gather(
            *(self._probe_process(root, roots[root]) for root in roots if root not in self._busy)
        )
        return [state for states in found for state in states]

    async def _probe_process(self, root: str, session: CDPSession) -> list[dict[str, Any]]:
        is_main = root == self._sessions.main_frame_id
        try:
            async with asyncio.timeout(self._patience if is_main else BUSY_FRAME):
                ids = list(_frame_ids((await session.send("Page.getFrameTree"))["frameTree"]))[is_main : limits.FRAMES]
                return [state for state in await asyncio.gather(*(self._probe(session, i) for i in ids)) if state]
        except TimeoutError:
            self._busy.add(root)  # the scan will try it once more, and record how that ends
        except BrowserError:
            pass  # the frame has gone
        return []


def _frame_ids(tree: dict[str, Any]) -> Iterator[str]:
    yield tree["frame"]["id"]
    for child in tree.get("childFrames", []):
        yield from _frame_ids(child)


def _describe(top: dict[str, Any], unanswered: list[Request], scripted: bool, still: bool) -> Settled:
    notes = []
    if top["indicator"]:
        notes.append(Note(kind="loading_indicator", detail=f"scanned while it still showed {top['indicator']}"))
    if unanswered:
        waiting = ", ".join(sorted({short(request.url) for request in unanswered})[:3])
        return Settled("requests_pending", (*notes, Note(kind="requests_pending", detail=f"no answer from {waiting}")))
    if not still:
        return Settled("restless", (*notes, Note(kind="restless", detail="scanned while scripts kept changing it")))
    return Settled("quiet" if scripted else "static", tuple(notes))
