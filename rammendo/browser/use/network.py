"""Stands in for the network of a running page. What the scan recorded is served, and nothing else is sent."""

import asyncio
import base64
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from playwright.async_api import CDPSession

from rammendo.browser.capture.traffic import without_cache_busters
from rammendo.browser.interception import answer_paused
from rammendo.store.blobs import Blobs
from rammendo.store.recording import Exchange, Recording
from rammendo.util.urls import origin_of

# What a script sends on purpose. Pictures and fonts are fetched once, whichever action first needs them.
SENT_BY_SCRIPTS = ("Fetch", "XHR", "Ping")
WAITED_FOR = ("Fetch", "XHR", "Script", "Stylesheet")
# The browser may keep these between loads of one tab.
KEPT = ("Script", "Stylesheet", "Image", "Font")


class RecordedNetwork:
    def __init__(self, session: CDPSession, recording: Recording, blobs: Blobs) -> None:
        self._session = session
        self._body = lru_cache(maxsize=256)(lambda name: base64.b64encode(blobs.get(name)).decode())
        self._answers = defaultdict[tuple[str, str], list[Exchange]](list)
        for exchange in recording.exchanges:
            for url in {exchange.url, without_cache_busters(exchange.url)}:
                self._answers[exchange.method, url].append(exchange)
        self._times_asked = Counter[tuple[str, str]]()
        self._documents: Mapping[str, str] = {}
        self._pending: set[str] = set()
        self._idle = asyncio.Event()
        # The frames that show their document, and are kept from leaving it.
        self._arrived: set[str] = set()
        self._origin = origin_of(recording.address) or ""
        # How many requests have ended. Then those that scripts sent, and those for code or data that was not recorded.
        self.ended = 0
        self.sent: list[str] = []
        self.unanswered: list[str] = []
        self.failure: Exception | None = None

    async def listen(self) -> None:
        self._session.on("Fetch.requestPaused", self._answer)
        self._session.on("Network.requestWillBeSent", self._on_request)
        for ended in ("Network.loadingFinished", "Network.loadingFailed"):
            self._session.on(ended, self._on_end)
        no_bodies = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0}
        await asyncio.gather(self._session.send("Fetch.enable"), self._session.send("Network.enable", no_bodies))

    def start_over(self, documents: Mapping[str, str]) -> None:
        """`documents` are served, by their addresses, in the place of the recorded ones."""
        self._documents, self._arrived = documents, set()
        self._times_asked.clear()
        self._pending.clear()

    async def until_idle(self) -> None:
        while self._pending:
            self._idle.clear()
            await self._idle.wait()

    def _on_request(self, event: dict[str, Any]) -> None:
        request = event["request"]
        # A worker reports the end of its own script's request, and not to this session.
        if request["url"].startswith("http") and event.get("loaderId") and event.get("type") not in ("Other", "Media"):
            self._pending.add(event["requestId"])
        if event.get("type") in SENT_BY_SCRIPTS:
            self.sent.append(self._spelled(request))

    def _spelled(self, request: dict[str, Any]) -> str:
        """Its method and address. What is sent to another site often describes the element that was clicked."""
        url = request["url"]
        address = url.removeprefix(self._origin) if origin_of(url) == self._origin else url.split("?")[0]
        return f"{request['method']} {address}"

    def _on_end(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._pending:
            self._pending.remove(event["requestId"])
            self.ended += 1
        self._idle.set()

    async def _answer(self, event: dict[str, Any]) -> None:
        try:
            response = self._response(event)
        except Exception as error:  # raised again by the player, which could not otherwise see it
            self.failure, response = error, None
        await answer_paused(self._session, event["requestId"], response)
        # A body that no script reads is never reported as finished.
        if event["resourceType"] == "Ping" or (response and response[0] >= 400):
            self._on_end({"requestId": event.get("networkId")})

    def _response(self, event: dict[str, Any]) -> tuple[int, dict[str, str], str] | None:
        request, kind = event["request"], event["resourceType"]
        origin = request["headers"].get("Origin", "*")
        allowed = {"access-control-allow-origin": origin, "access-control-allow-credentials": "true"}
        if asked_for := request["headers"].get("Access-Control-Request-Method"):
            headers = request["headers"].get("Access-Control-Request-Headers", "")
            return (
                204,
                allowed | {"access-control-allow-methods": asked_for, "access-control-allow-headers": headers},
                "",
            )
        if kind == "Document" and event["frameId"] in self._arrived:
            return 204, {}, ""
        if (exchange := self._next_exchange(request["method"], request["url"], kind)) is None:
            if kind in WAITED_FOR and request["method"] == "GET":
                self.unanswered.append(self._spelled(request))
            return None
        headers = exchange.headers | allowed | {"cache-control": "max-age=86400" if kind in KEPT else "no-store"}
        if exchange.body is None:
            return exchange.status, headers, ""
        if kind == "Document":
            self._arrived.add(event["frameId"])
            if edited := self._documents.get(exchange.url):
                return exchange.status, headers, base64.b64encode(edited.encode()).decode()
        return exchange.status, headers, self._body(exchange.body)

    def _next_exchange(self, method: str, url: str, kind: str) -> Exchange | None:
        """The recorded answers in turn, and then the last again. A page that a form led to is now simply opened."""
        keys = [(method, url), (method, without_cache_busters(url))]
        if kind == "Document":
            keys.append(("POST", url))
        for key in keys:
            if answers := self._answers.get(key):
                self._times_asked[key] += 1
                return answers[min(self._times_asked[key], len(answers)) - 1]
        return None
