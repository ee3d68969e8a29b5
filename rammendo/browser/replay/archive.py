"""Stands in for the network in a replay: what the run recorded is served, and everything else is refused."""

import base64
from typing import Any

from playwright.async_api import CDPSession

from rammendo.browser.interception import answer_paused
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage

NO_SCRIPTS = {"Content-Security-Policy": "script-src 'none'"}


class Archive:
    def __init__(self, session: CDPSession, page: FrozenPage, blobs: Blobs) -> None:
        self._session, self._page, self._blobs = session, page, blobs
        # The URL that a frame is about to be sent to. Once it is there, it is kept from leaving.
        self.expected: dict[str, str] = {}
        self.built: set[str] = set()
        self.failure: Exception | None = None

    async def answer(self, event: dict[str, Any]) -> None:
        try:
            response = self._response(event)
        except Exception as error:  # raised again by the replay, which could not otherwise see it
            self.failure, response = error, None
        encoded = (response[0], response[1], base64.b64encode(response[2]).decode()) if response else None
        await answer_paused(self._session, event["requestId"], encoded)

    def _response(self, event: dict[str, Any]) -> tuple[int, dict[str, str], bytes] | None:
        url, frame_id = event["request"]["url"], event["frameId"]
        resource = self._page.resources.get(url)
        if event["resourceType"] == "Document":
            if frame_id in self.built:
                return 204, {}, b""
            if url == self.expected.get(frame_id) or not resource:
                return 200, {"Content-Type": "text/html; charset=utf-8", **NO_SCRIPTS}, b""
        if resource is None:
            return None
        origin = event["request"]["headers"].get("Origin", "*")
        headers = {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true", **NO_SCRIPTS}
        if resource.body is None:
            return 302, {**headers, "Location": resource.redirect or ""}, b""
        kind = resource.content_type.split(";")[0].strip()
        if kind.startswith("text/"):
            kind += "; charset=utf-8"  # the browser handed text over decoded
        return 200, {**headers, **({"Content-Type": kind} if kind else {})}, self._blobs.get(resource.body)
