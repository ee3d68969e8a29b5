"""One exchange with a server that speaks the Messages API, with every way that it can end made explicit."""

import json
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from rammendo.model.records import Answer, Usage
from rammendo.model.settings import AskSettings
from rammendo.util.errors import UsageError, first_line
from rammendo.util.urls import is_loopback, origin_of

if TYPE_CHECKING:
    import httpx2

ANTHROPIC = "https://api.anthropic.com"
KEY_VARIABLE = "ANTHROPIC_API_KEY"
DUMMY_KEY = "rammendo-sends-no-key"
ANSWER_DEADLINE = 600
FATAL = {
    401: "the key was refused",
    402: "the account cannot pay",
    403: "the key may not do this",
    404: "the server knows no such model or endpoint",
}
OUT_OF_MONEY = re.compile(r"credit balance|usage limit|spend_limit|spend limit|billing", re.IGNORECASE)


class Failure(Exception):
    """`billed` is whether the service may have charged for the call all the same."""

    def __init__(
        self, detail: str, status: int | None = None, *, retry: bool = False, fatal: bool = False, billed: bool = False
    ) -> None:
        super().__init__(detail)
        self.status, self.retry, self.fatal, self.billed = status, retry, fatal, billed
        self.wait: float | None = None
        self.injected = False


def key_variable(ask: AskSettings) -> str | None:
    return ask.api_key_env or (None if ask.base_url and origin_of(ask.base_url) != ANTHROPIC else KEY_VARIABLE)


def key_for(ask: AskSettings) -> str:
    if not (name := key_variable(ask)):
        return DUMMY_KEY
    if not (key := os.environ.get(name, "").strip()):
        raise UsageError(
            f"{name} is not set, so no model can be asked. Without a key, `scan --dry-run` writes the requests "
            "and prices them, and `--model rules` fixes offline."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError(f"{name} holds spaces or other characters that a key cannot have.")
    return key


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no UTF-8 file can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def answer_of(message: Any) -> Answer:
    """Raises Failure for a body that is not a message."""
    try:
        blocks = message["content"]
        if message.get("type", "message") != "message" or not isinstance(blocks, list):
            raise TypeError
        usage = message.get("usage") or {}
        counted = {name: usage.get(name) or 0 for name in Usage.model_fields}
        return Answer(
            text=well_formed("".join(block["text"] for block in blocks if block["type"] == "text")),
            stop_reason=message.get("stop_reason"),
            model=message.get("model"),
            usage=Usage(**counted) if "output_tokens" in usage and min(counted.values()) >= 0 else None,
            thinking=any("thinking" in block["type"] for block in blocks),
        )
    except (KeyError, TypeError, AttributeError, ValidationError):
        raise Failure("HTTP 200, but the body is not a message", 200, retry=True, billed=True) from None


@dataclass(frozen=True)
class Batch:
    id: str
    ended: bool
    results_url: str | None


class Service:
    """Bodies are read here, not by the SDK, which hands back a str for HTML and None for missing fields."""

    def __init__(self, ask: AskSettings) -> None:
        import anthropic  # it takes seconds, so only runs that call a model pay for it

        self._key, self._base = key_for(ask), ask.base_url or ANTHROPIC
        # The SDK adds these to every request, wherever it goes, and they may hold credentials.
        ambient = re.findall(r"(?m)^\s*([^:\s]+)\s*:", os.environ.get("ANTHROPIC_CUSTOM_HEADERS", ""))
        self._headers = dict.fromkeys(ambient if self._key == DUMMY_KEY else (), anthropic.omit)
        self._client = anthropic.AsyncAnthropic(
            api_key=self._key,
            base_url=self._base,
            max_retries=0,
            timeout=anthropic.Timeout(ANSWER_DEADLINE, connect=15),
            open_telemetry=False,
            http_client=_http_client(self._base),
        )

    async def close(self) -> None:
        await self._client.close()

    async def message(self, payload: dict[str, Any]) -> Answer:
        create = self._client.messages.with_raw_response.create
        answer = answer_of(await self._json(lambda: create(**payload, extra_headers=self._headers)))
        return answer.model_copy(update={"text": self.scrub(answer.text)})

    async def create_batch(self, payloads: dict[str, Any]) -> Batch:
        requests: Any = [{"custom_id": name, "params": payload} for name, payload in payloads.items()]
        create = self._client.messages.batches.with_raw_response.create
        return _batch_of(await self._json(lambda: create(requests=requests, extra_headers=self._headers)))

    async def look_at_batch(self, batch_id: str) -> Batch:
        retrieve = self._client.messages.batches.with_raw_response.retrieve
        return _batch_of(await self._json(lambda: retrieve(batch_id, extra_headers=self._headers)))

    async def batch_results(self, batch: Batch) -> dict[str, Any]:
        """By custom id. The SDK would take the key to whatever address the batch names."""
        import httpx2

        url = batch.results_url or ""
        url = url if origin_of(url) == origin_of(self._base) else f"/v1/messages/batches/{batch.id}/results"
        options: Any = {"headers": self._headers}
        body = await self._body(lambda: self._client.get(url, cast_to=httpx2.Response, options=options))
        try:
            return {
                line["custom_id"]: line["result"] for line in map(json.loads, filter(bytes.strip, body.split(b"\n")))
            }
        except (ValueError, KeyError, TypeError):
            raise Failure("the batch's results are not JSON Lines", 200, retry=True) from None

    def scrub(self, text: str) -> str:
        """Some servers quote the key in their errors."""
        return text.replace(self._key, "[the key]") if len(self._key) >= 8 else text

    async def _json(self, send: Callable[[], Awaitable[Any]]) -> Any:
        body = await self._body(send)
        try:
            return json.loads(body)
        except ValueError:
            kind = "HTML" if body.lstrip().startswith(b"<") else "broken JSON"
            raise Failure(f"HTTP 200, but the body is {kind}", 200, retry=True, billed=True) from None

    async def _body(self, send: Callable[[], Awaitable[Any]]) -> bytes:
        import anthropic
        import httpx2

        try:
            response = await send()
            return bytes(await getattr(response, "http_response", response).aread())
        except anthropic.APIStatusError as error:
            raise self._refusal(error.response) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            unsent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout)
            what = f"no connection to {origin_of(self._base)}" if unsent else "the answer was cut off"
            raise Failure(self.scrub(f"{what}: {first_line(cause)}"), retry=True, billed=not unsent) from None

    def _refusal(self, response: "httpx2.Response") -> Failure:
        status = response.status_code
        try:
            message = str(response.json()["error"]["message"])
        except (ValueError, KeyError, TypeError):
            message = response.text
        detail = f"HTTP {status}: {well_formed(' '.join(self.scrub(message).split()))[:300]}"
        spent = (status == 400 and OUT_OF_MONEY.search(message)) or (status == 429 and "spend_limit" in response.text)
        if (
            cause := "the account has no credit left"
            if spent
            else "the server redirects"
            if status < 400
            else FATAL.get(status)
        ):
            return Failure(f"{cause} ({detail})", status, fatal=True)
        failure = Failure(detail, status, retry=status in (408, 409, 429) or status >= 500)
        failure.wait = _retry_after(response.headers)
        return failure


def _http_client(base: str) -> "httpx2.AsyncClient":
    import httpx2

    # The SDK's own client follows redirects, and sends even loopback through the environment's proxy.
    return httpx2.AsyncClient(
        follow_redirects=False, trust_env=not is_loopback(base), limits=httpx2.Limits(max_connections=None)
    )


def _batch_of(body: Any) -> Batch:
    if not isinstance(body, dict) or not re.fullmatch(r"[\w-]+", str(body.get("id") or "")):
        raise Failure("HTTP 200, but the body is not a batch", 200, retry=True, billed=True)
    return Batch(body["id"], body.get("processing_status") == "ended", body.get("results_url"))


def _retry_after(headers: "httpx2.Headers") -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max((parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None
