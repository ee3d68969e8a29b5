"""Answers a request that the browser has paused, in the place of a server."""

from contextlib import suppress

from playwright.async_api import CDPSession
from playwright.async_api import Error as BrowserError


async def answer_paused(session: CDPSession, request_id: str, response: tuple[int, dict[str, str], str] | None) -> None:
    """`response` is a status, headers and a body in Base64. None refuses the request."""
    with suppress(BrowserError):  # the page dropped the request
        if response is None:
            await session.send("Fetch.failRequest", {"requestId": request_id, "errorReason": "BlockedByClient"})
            return
        status, headers, body = response
        listed = [{"name": name, "value": value} for name, value in headers.items()]
        answer = {"requestId": request_id, "responseCode": status, "responseHeaders": listed, "body": body}
        await session.send("Fetch.fulfillRequest", answer)
