"""A page's requests: which are still worth waiting for, and which have been answered."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Request, Response

from rammendo.browser import limits
from rammendo.store.frozen import FailedRequest
from rammendo.util.errors import first_line
from rammendo.util.urls import LOCAL_DOMAIN, WITHHELD, host_of, origin_of

CONTENT = frozenset({"document", "script", "stylesheet", "fetch", "xhr"})
DECORATION = frozenset({"image", "font"})
FILES = frozenset({"script", "stylesheet", "image", "font"})
STREAMS = ("text/event-stream", "multipart/x-mixed-replace")
# The same request, this many times over, is polling.
POLLING_AFTER = 3
BODY_DEADLINE = 10


def without_cache_busters(url: str) -> str:
    """Time stamps and random numbers that defeat caches do not make it another request."""
    return re.sub(r"\d*\.\d{6,}|\d{9,}", "", url)


def without_fragment(url: str) -> str:
    return url.split("#")[0]


class Traffic:
    """It listens to the page for the length of a `with` block."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._started: dict[Request, float] = {}
        self._seen: Counter[tuple[str, bytes | None]] = Counter()
        self._responses: dict[Request, Response] = {}
        # In the order in which they ended.
        self.finished: list[Response] = []
        # The messages of the errors that the page's scripts did not catch.
        self.errors: set[str] = set()
        self.documents: dict[str, Response] = {}
        self.main: Response | None = None
        self.main_failure: str | None = None
        self.broken: list[Request] = []
        # The files that a page, which was named by itself, asked for and was refused.
        self.withheld: set[str] = set()
        self._error_statuses: dict[Request, int] = {}
        self.has_streams = False
        self.opened_popup = False
        # Every request that has not ended, also those that are not worth waiting for.
        self.unanswered: set[Request] = set()
        # Those of its documents.
        self.origins: set[str | None] = set()
        # Whether the cache may hold one of its frames, or an answer to one of its scripts.
        self.may_have_cached_data = False
        self.changed = asyncio.Event()
        # Why the tab is gone. Calls to it are then never answered.
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._listeners: dict[Any, Callable[[Any], Any]] = {
            "websocket": self._on_stream,
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_finished,
            "requestfailed": self._on_failed,
            "pageerror": lambda error: self.errors.add(first_line(error)),
            "popup": self._on_popup,
            "crash": lambda _: self._lose("the tab crashed"),
            "close": lambda _: self._lose("the browser died, or the page closed itself"),
        }

    def __enter__(self) -> Self:
        for event, listener in self._listeners.items():
            self._page.on(event, listener)
        return self

    def __exit__(self, *_: object) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)

    def is_main(self, request: Request) -> bool:
        try:
            return request.is_navigation_request() and request.frame == self._page.main_frame
        except BrowserError:
            return False  # a frame that Playwright has not announced yet

    def pending(self) -> list[tuple[Request, float]]:
        """The requests that matter and have not ended, each with its age."""
        now = time.monotonic()
        return [(request, now - started) for request, started in self._started.items()]

    def failure_of(self, *urls: str | None) -> str | None:
        """The browser's error for the document that one of these addresses led to."""
        wanted = {without_fragment(url) for url in urls if url}
        for request in reversed(self.broken):
            hop: Request | None = request
            while hop and request.resource_type == "document":
                if without_fragment(hop.url) in wanted:
                    return request.failure
                hop = hop.redirected_from
        return None

    def failed_requests(self) -> tuple[FailedRequest, ...]:
        """Without the query of one that got no answer, since a tracker that is blocked puts random ids there."""
        found = {
            FailedRequest(
                method=request.method,
                url=without_fragment(request.url) if status else request.url.partition("?")[0],
                kind=request.resource_type,
                status=status,
            )
            for request in self.broken
            for status in [self._error_statuses.get(request)]
            if request.url.startswith(("http:", "https:"))
        }
        return tuple(sorted(found, key=lambda one: (one.url, one.method, one.kind, one.status or 0)))

    def _lose(self, reason: str) -> None:
        if not self.lost.done():
            self.lost.set_result(reason)

    async def _on_popup(self, popup: Page) -> None:
        self.opened_popup = True
        with suppress(BrowserError):
            await popup.close()

    def _on_stream(self, _: object) -> None:
        self.has_streams = True

    def _on_request(self, request: Request) -> None:
        self.unanswered.add(request)
        if request.resource_type in ("fetch", "xhr"):
            shape = (without_cache_busters(request.url), request.post_data_buffer)
            self._seen[shape] += 1
            if self._seen[shape] > POLLING_AFTER:
                return
        if request.resource_type in CONTENT | DECORATION:
            self._started[request] = time.monotonic()

    def _on_response(self, response: Response) -> None:
        request = response.request
        self._responses[request] = response
        if response.headers.get("content-type", "").startswith(STREAMS):
            self._on_stream(request)
            self._started.pop(request, None)
        is_redirect = 300 <= response.status < 400 and "location" in response.headers
        if request.resource_type == "document":
            self.documents[without_fragment(response.url)] = response
            if not is_redirect:
                self.origins.add(origin_of(response.url))
        is_data = request.resource_type not in FILES and not (self.is_main(request) and self.main is None)
        if is_data and "no-store" not in response.headers.get("cache-control", ""):
            self.may_have_cached_data = True
        if self.is_main(request) and not is_redirect:
            self.main, self.main_failure = response, None
            # The old document's requests end with it, and not always with an event.
            self._started = {request: self._started[request]} if request in self._started else {}
            self.broken.clear()
            self.errors.clear()
            # The browser may reuse the old document's files without asking. Its other answers are not this page's.
            self.finished = [one for one in self.finished if one.request.resource_type in FILES]
        elif response.status >= 400:
            if response.status == WITHHELD and host_of(response.url).endswith(LOCAL_DOMAIN):
                self.withheld.add(response.url)
            self._error_statuses[request] = response.status
            self.broken.append(request)
        self.changed.set()

    def _on_finished(self, request: Request) -> None:
        self.unanswered.discard(request)
        self._started.pop(request, None)
        if response := self._responses.pop(request, None):
            self.finished.append(response)
        self.changed.set()

    def _on_failed(self, request: Request) -> None:
        self.unanswered.discard(request)
        self._started.pop(request, None)
        if request.failure != "net::ERR_ABORTED":
            if self.is_main(request):
                self.main_failure = request.failure
            elif request not in self.broken:
                self.broken.append(request)
        self.changed.set()


async def body_of(response: Response, limit: int) -> bytes | str:
    """The body, or why it cannot be had."""
    too_large = f"larger than {limits.mb(limit)}"
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        return too_large
    try:
        async with asyncio.timeout(BODY_DEADLINE):
            body = await response.body()
    except (BrowserError, TimeoutError):
        return "the browser no longer had it"
    return body if len(body) <= limit else too_large
