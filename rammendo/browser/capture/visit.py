"""One visit to one page: load it, wait until it is ready, take the site's steps, scan it and record it."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, cast

from playwright.async_api import Error as BrowserError
from playwright.async_api import TimeoutError as BrowserTimeout

from rammendo.browser.capture import walls
from rammendo.browser.capture.frames import CapturedFrame, FrameScan
from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.profiles import BlankTab, Profiles, ProfileSettings
from rammendo.browser.capture.responses import Answered, Resource, read_responses
from rammendo.browser.capture.settle import Settled, Settler, short
from rammendo.browser.capture.steps import send_headers, take_step
from rammendo.browser.scripts import ScriptError
from rammendo.browser.world import World
from rammendo.model.records import Note
from rammendo.model.settings import SiteSettings, Step
from rammendo.model.values import PageStatus
from rammendo.store.frozen import FailedRequest
from rammendo.util.errors import first_line
from rammendo.util.urls import origin_of

# How long an error page gets to show whether it is a bot check.
ERROR_PAGE_DEADLINE = 3
# How often a page may go on to another document after it seemed ready.
LATE_NAVIGATIONS = 3


@dataclass(frozen=True)
class VisitSettings:
    """What to visit, and how. `site` has its secrets filled in."""

    address: str
    site: SiteSettings
    axe: str
    # Only axe runs in the live page. Other checkers get the frozen one.
    axe_rules: tuple[str, ...]
    timeout: float
    local_only: bool
    # Sent to the address's origin and no other.
    headers: dict[str, str] = field(default_factory=dict)
    agent_suffix: str = ""
    # Playwright's storage state.
    login: dict[str, Any] | None = None
    # Whether to keep what the page needs to run again.
    records: bool = True
    # Names the scan. Files may change between two scans, so those never share a cache.
    scan: str = ""


@dataclass
class Capture:
    final_url: str
    http_status: int | None
    settled: str
    frames: list[CapturedFrame]
    # What `finish` in capture.js returned. Only checks/axe.py reads it.
    results: dict[str, Any]
    resources: dict[str, Resource]
    notes: list[Note]
    # Each as its name and value. They are never stored, and tell which values in the page are secrets.
    cookies: list[tuple[str, str]] = field(default_factory=list)
    # These make its recording. Without any answers it has none.
    answered: list[Answered] = field(default_factory=list)
    steps_in_page: tuple[Step, ...] = ()
    errors: tuple[str, ...] = ()
    failed_requests: tuple[FailedRequest, ...] = ()
    has_streams: bool = False


async def visit(
    profiles: Profiles, order: VisitSettings, turn: AbstractAsyncContextManager[Any] | None = None
) -> Capture:
    """Raises NotScanned. `turn` is held while the page loads, to limit the loads at once from one host."""
    try:
        async with profiles.tab(_profile_for(order)) as blank:
            return await Tab(blank, order).run(turn or nullcontext())
    except ScriptError as error:
        raise NotScanned(PageStatus.FAILED, f"the scan threw in the page: {first_line(error)}") from error
    except (BrowserError, TimeoutError) as error:
        reason = f"the browser failed: {first_line(error)}" if profiles.process.alive else "the browser died"
        raise NotScanned(PageStatus.FAILED, reason, transient=True) from error


def _profile_for(order: VisitSettings) -> ProfileSettings:
    """A login, headers and steps all leave more in a profile than a wipe removes."""
    is_plain = not (order.login or order.headers or order.site.steps)
    shared_by = (order.scan, origin_of(order.address)) if is_plain else None
    return ProfileSettings(order.site.view, order.agent_suffix, order.site.insecure, order.login, shared_by)


class Tab:
    def __init__(self, blank: BlankTab, order: VisitSettings) -> None:
        self._page, self._sessions, self._order = blank.sessions.page, blank.sessions, order
        self._traffic, self._known_files = blank.traffic, blank.files
        self._settler = Settler(self._sessions, self._traffic, order.timeout, self._check_response)
        # The site's steps that were taken since the last document came.
        self._steps_in_page: list[Step] = []

    async def run(self, turn: AbstractAsyncContextManager[Any]) -> Capture:
        # Calls to a crashed tab are never answered, so the work races against its loss.
        work: asyncio.Future[Any] = asyncio.ensure_future(self._work(turn))
        try:
            await asyncio.wait([work, self._traffic.lost], return_when=asyncio.FIRST_COMPLETED)
            if self._traffic.lost.done():
                raise NotScanned(PageStatus.FAILED, self._traffic.lost.result(), transient=True)
            return cast(Capture, work.result())
        except NotScanned as refusal:
            if response := self._traffic.main:
                refusal.final_url, refusal.http_status = response.url, response.status
            raise
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _work(self, turn: AbstractAsyncContextManager[Any]) -> Capture:
        order = self._order
        async with turn:
            settled = await self._load()
            for number, step in enumerate(order.site.steps, 1):
                document = self._traffic.main
                await take_step(self._page, number, step, order.timeout)
                settled = await self._settler.settle(time.monotonic() + order.timeout)
                self._steps_in_page = [*self._steps_in_page, step] if self._traffic.main is document else []
        for _ in range(LATE_NAVIGATIONS):
            if capture := await self._scan_unless_it_leaves(settled):
                return capture
            settled = await self._settler.settle(time.monotonic() + order.timeout)
        raise NotScanned(PageStatus.FAILED, "it kept going on to another page while it was scanned")

    async def _scan_unless_it_leaves(self, settled: Settled) -> Capture | None:
        """None if another document came meanwhile. Then neither a result nor an error can be trusted."""
        documents = self._settler.navigations.documents
        try:
            capture = await self._scan(settled)
        except (NotScanned, BrowserError, ScriptError):
            if await self._settler.has_left(documents):
                return None
            self._check_response()
            raise
        return None if self._settler.navigations.documents != documents else capture

    async def _scan(self, settled: Settled) -> Capture:
        order, notes = self._order, list[Note]()
        face = await self._face(order.timeout)
        if (
            wall := walls.bot_check(face)
            or walls.login_wall(order.address, face)
            or walls.error_page(order.address, face)
        ):
            raise wall
        scan = FrameScan(self._sessions, self._traffic, order.axe, order.axe_rules, order.local_only)
        results = await scan.run(order.site.include, order.site.exclude)
        self._check_response()
        if (served := scan.frames[0].served) is not None and not served.strip():
            main = self._traffic.main
            error = main and walls.refusal_in_response(main.status, main.headers)
            raise error or NotScanned(PageStatus.NOT_HTML, "it is empty")
        responses = await read_responses(self._traffic.finished, order.records, self._known_files)
        missing = sorted({short(r.url) for r in self._traffic.broken if r.resource_type in ("stylesheet", "script")})
        if missing:
            more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
            notes.append(Note(kind="resources_missing", detail=f"{missing[0]}{more} did not load"))
        if withheld := self._traffic.withheld:
            detail = f"it asked for {short(min(withheld))}; to allow that, name its folder or give --web-root"
            notes.append(Note(kind="file_withheld", detail=detail))
        status = self._traffic.main.status if self._traffic.main else None
        if status in order.site.accept_status:
            notes.append(Note(kind="error_status_accepted", detail=f"it was served with HTTP {status}"))
        if order.site.insecure and self._page.url.startswith("https:"):
            notes.append(Note(kind="certificate_not_checked", detail="--insecure accepts any TLS certificate"))
        return Capture(
            final_url=scan.frames[0].url or self._page.url,
            http_status=status,
            settled=settled.how,
            frames=scan.frames,
            results=results,
            resources=responses.resources,
            notes=[*notes, *settled.notes, *responses.notes],
            cookies=[(cookie["name"], cookie["value"]) for cookie in await self._page.context.cookies()],
            answered=responses.answered,
            steps_in_page=tuple(self._steps_in_page),
            errors=tuple(sorted(self._traffic.errors)),
            failed_requests=self._traffic.failed_requests(),
            has_streams=self._traffic.has_streams,
        )

    async def _load(self) -> Settled:
        order = self._order
        await self._settler.navigations.listen(self._sessions.main)
        await send_headers(self._sessions.main, order.address, order.headers)
        deadline = time.monotonic() + order.timeout
        try:
            await self._navigate()
            return await self._settler.settle(deadline)
        except NotScanned as refusal:
            main = self._traffic.main
            if refusal.status is PageStatus.HTTP_ERROR and main and main.status in (403, 429, 503):
                with suppress(BrowserError, ScriptError, TimeoutError):  # then it stays an HTTP error
                    await self._page.wait_for_load_state("domcontentloaded", timeout=ERROR_PAGE_DEADLINE * 1000)
                    face = await self._face(ERROR_PAGE_DEADLINE)
                    refusal = walls.bot_check(face) or refusal
            raise refusal from None

    async def _navigate(self) -> None:
        order = self._order
        try:
            await self._page.goto(order.address, wait_until="commit", timeout=order.timeout * 1000)
        except BrowserTimeout:
            raise NotScanned(PageStatus.TIMEOUT, f"no answer within {order.timeout:g} s", transient=True) from None
        except BrowserError as error:
            self._check_response()
            if "Download is starting" in error.message:
                raise NotScanned(PageStatus.NOT_HTML, "it is a download") from None
            if "ERR_INVALID_AUTH_CREDENTIALS" in error.message:
                raise walls.refusal_in_response(401, {}) or error from None
            if "net::ERR_" in error.message:
                raise walls.network_failure(error.message, order.local_only) from None
            if "interrupted by another navigation" not in error.message:
                raise

    def _check_response(self) -> None:
        main, failure = self._traffic.main, self._traffic.main_failure
        # For an error status with no body, the browser may fail the request and show a page of its own.
        accepted = () if failure else self._order.site.accept_status
        if main and (refusal := walls.refusal_in_response(main.status, main.headers, accepted)):
            raise refusal
        if failure and "AUTH_CREDENTIALS" not in failure:
            raise walls.network_failure(failure, self._order.local_only)

    async def _face(self, deadline: float) -> dict[str, Any]:
        async with asyncio.timeout(deadline):
            world = await World.open(self._sessions.main, self._sessions.main_frame_id, "face")
            face = dict(await world.call("face"))
        # Some bot checks are an empty page around one frame that fills the window.
        if face["onlyAFrame"] and (frames := self._page.main_frame.child_frames):
            with suppress(BrowserError, TimeoutError):  # the scan records a frame that does not answer
                async with asyncio.timeout(ERROR_PAGE_DEADLINE):
                    text = await frames[0].inner_text("body")
                face |= {"text": text[:2000], "textLength": len(text)}
        return face
