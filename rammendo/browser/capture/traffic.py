"""A page's requests: which are still worth waiting for, and the resources that its rendering needs."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, field

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Request, Response

from rammendo.browser import limits
from rammendo.model.records import Note

CONTENT = frozenset({"document", "script", "stylesheet", "fetch", "xhr"})
DECORATION = frozenset({"image", "font"})
RENDERED = frozenset({"stylesheet", "image", "font"})
STREAMS = ("text/event-stream", "multipart/x-mixed-replace")
# The same request, this many times over, is polling.
POLLING_AFTER = 3
BODY_DEADLINE = 10


@dataclass(frozen=True)
class Resource:
    content_type: str = ""
    body: bytes = b""
    redirect: str | None = None


@dataclass
class Recording:
    resources: dict[str, Resource] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def without_fragment(url: str) -> str:
    return url.split("#")[0]


class Traffic:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._started: dict[Request, float] = {}
        self._seen: Counter[tuple[str, bytes | None]] = Counter()
        self._responses: dict[Request, Response] = {}
        self._finished: list[Response] = []
        self.documents: dict[str, Response] = {}
        self.main: Response | None = None
        self.main_failure: str | None = None
        self.broken: list[Request] = []
        self.changed = asyncio.Event()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_failed)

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

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr"):
            # Time stamps and random numbers that defeat caches do not make it another request.
            shape = (re.sub(r"\d*\.\d{6,}|\d{9,}", "", request.url), request.post_data_buffer)
            self._seen[shape] += 1
            if self._seen[shape] > POLLING_AFTER:
                return
        if request.resource_type in CONTENT | DECORATION:
            self._started[request] = time.monotonic()

    def _on_response(self, response: Response) -> None:
        request = response.request
        self._responses[request] = response
        if response.headers.get("content-type", "").startswith(STREAMS):
            self._started.pop(request, None)
        if request.resource_type == "document":
            self.documents[without_fragment(response.url)] = response
        is_redirect = 300 <= response.status < 400 and "location" in response.headers
        if self.is_main(request) and not is_redirect:
            self.main, self.main_failure = response, None
            # The old document's requests end with it, and not always with an event.
            self._started = {request: self._started[request]} if request in self._started else {}
            self.broken.clear()
        elif response.status >= 400:
            self.broken.append(request)
        self.changed.set()

    def _on_finished(self, request: Request) -> None:
        self._started.pop(request, None)
        if response := self._responses.pop(request, None):
            self._finished.append(response)
        self.changed.set()

    def _on_failed(self, request: Request) -> None:
        self._started.pop(request, None)
        if request.failure != "net::ERR_ABORTED":
            if self.is_main(request):
                self.main_failure = request.failure
            elif request not in self.broken:
                self.broken.append(request)
        self.changed.set()

    def scripts(self) -> list[Response]:
        return [response for response in self._finished if response.ok and response.request.resource_type == "script"]

    async def record(self) -> Recording:
        """Bodies and content types only: no cookie or other header is kept."""
        recording, room = Recording(), limits.PAGE_RESOURCE_BYTES
        latest = {without_fragment(r.url): r for r in self._finished if r.ok and _is_rendered(r)}
        wanted = sorted(item for item in latest.items() if item[0].startswith(("http:", "https:")))
        for start in range(0, len(wanted), 16):
            some = wanted[start : start + 16]
            bodies = await asyncio.gather(*(body_of(response, limits.RESOURCE_BYTES) for _, response in some))
            for (url, response), body in zip(some, bodies, strict=True):
                if isinstance(body, str) or len(body) > room:
                    why = (
                        body
                        if isinstance(body, str)
                        else f"the page's resources pass {limits.mb(limits.PAGE_RESOURCE_BYTES)}"
                    )
                    recording.notes.append(Note(kind="resource_not_frozen", detail=f"{url[:200]}: {why}"))
                    continue
                room -= len(body)
                recording.resources[url] = Resource(response.headers.get("content-type", ""), body)
                hop = response.request
                while hop := hop.redirected_from:  # type: ignore[assignment]
                    recording.resources.setdefault(without_fragment(hop.url), Resource(redirect=url))
        return recording


def _is_rendered(response: Response) -> bool:
    # An <object> or <embed> fetches its picture under other resource types.
    is_picture = response.headers.get("content-type", "").startswith("image/")
    kind = response.request.resource_type
    return kind in RENDERED or (is_picture and kind in ("document", "other"))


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
