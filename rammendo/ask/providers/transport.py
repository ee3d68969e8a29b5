"""One HTTP exchange through an SDK, with every way that it can end made explicit.

Bodies are read here and not by the SDKs, which hand back a str for HTML and None for a missing field.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from rammendo.ask.failures import Failure, cut_off, refusal, unreadable
from rammendo.ask.providers.keys import key_for, server_of
from rammendo.model.records import Answer
from rammendo.model.settings import AskSettings
from rammendo.util.errors import UsageError, first_line
from rammendo.util.nesting import parse_json
from rammendo.util.text_files import well_formed
from rammendo.util.urls import is_loopback, origin_of

# Answers are streamed, so this limits a silence and not a whole answer.
TIMEOUT = httpx2.Timeout(600, connect=15)
LONGEST_CALL = 2 * 3600
UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)

Send = Callable[[], Awaitable[Any]]


class Transport:
    def __init__(self, ask: AskSettings, sdk_error: type[Exception]) -> None:
        self.key, self.url, self._sdk_error = key_for(ask), server_of(ask), sdk_error
        try:
            # An SDK's own client follows redirects, and sends even loopback through the environment's proxy.
            self.client = httpx2.AsyncClient(
                follow_redirects=False, trust_env=not is_loopback(self.url), limits=httpx2.Limits(max_connections=None)
            )
        except (ValueError, httpx2.InvalidURL) as error:
            raise UsageError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY must be an http, https or socks5 address."
            ) from error

    async def json(self, send: Send, join_events: Callable[[list[Any]], Any] | None = None) -> Any:
        """The body. A stream of events becomes the body that an unstreamed call would have had."""
        response = await self.response(send)
        try:
            if join_events and "text/event-stream" in response.headers.get("content-type", ""):
                data = (event.data for event in httpx2.EventSource(response) if event.data)
                return join_events([parse_json(text) for text in data if text.strip() != "[DONE]"])
            return parse_json(response.content)
        except (ValueError, httpx2.HTTPError):
            raise unreadable("HTML" if response.content.lstrip().startswith(b"<") else "broken JSON") from None
        except (LookupError, TypeError, AttributeError):
            raise unreadable("not the stream of an answer") from None

    async def response(self, send: Send) -> httpx2.Response:
        """With its whole body read."""
        try:
            async with asyncio.timeout(LONGEST_CALL):
                sent = await send()
                response: httpx2.Response = sent if isinstance(sent, httpx2.Response) else sent.http_response
                try:
                    await response.aread()
                finally:
                    await response.aclose()
                return response
        except (self._sdk_error, httpx2.HTTPError, TimeoutError) as error:
            if refused := getattr(error, "response", None):
                raise self._refusal(refused) from None
            cause = error if isinstance(error, UNSENT) else error.__cause__ or error
            why = self.scrub(first_line(cause))
            if isinstance(cause, UNSENT):
                raise Failure(f"no connection to {origin_of(self.url)}: {why}", retry=True) from None
            raise cut_off(why) from None

    def scrub(self, text: str) -> str:
        """Some servers quote the key."""
        return well_formed(text.replace(self.key, "[the key]") if len(self.key) >= 8 else text)

    def answer(self, **fields: Any) -> Answer:
        """Raises ValueError if the server gave a field of the wrong type."""
        return Answer(
            **{name: self.scrub(value) if isinstance(value, str) else value for name, value in fields.items()}
        )

    def failure(self, status: int, error: Any, wait: float | None = None) -> Failure:
        """`error` is the object that both APIs put under that key, or else any text."""
        message = error.get("message", error) if isinstance(error, dict) else error
        return refusal(status, self.scrub(str(message)), str(error), _retry_delay(error) if wait is None else wait)

    def _refusal(self, response: httpx2.Response) -> Failure:
        try:
            text = response.text
        except httpx2.ResponseNotRead:
            text = ""
        try:
            body = parse_json(text)
            body = body[0] if isinstance(body, list) else body  # Gemini puts its error in a list
            error = body.get("error", body)
        except (ValueError, AttributeError, IndexError):
            error = text
        return self.failure(response.status_code, error, _retry_after(response.headers))


def _retry_delay(error: Any) -> float | None:
    """Google's RetryInfo. It is rounded down to whole seconds, so one more is added."""
    details = error.get("details") if isinstance(error, dict) else None
    for detail in details if isinstance(details, list) else ():
        if isinstance(detail, dict) and (delay := re.fullmatch(r"(\d+(?:\.\d+)?)s", str(detail.get("retryDelay")))):
            return float(delay[1]) + 1
    return None


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max((parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None
