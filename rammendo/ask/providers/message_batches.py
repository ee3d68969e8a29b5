"""Anthropic's Message Batches API."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import httpx2

from rammendo.ask.failures import Failure, unreadable
from rammendo.ask.providers.interface import Batch, BatchResult, CancelledRequest
from rammendo.ask.providers.messages import Messages
from rammendo.model.conversation import Conversation
from rammendo.util.nesting import parse_json

PAGE_SIZE = 100


class MessageBatches(Messages):
    async def send(self, conversations: Mapping[str, Conversation]) -> Batch:
        requests = [{"custom_id": name, "params": asked.payload()} for name, asked in conversations.items()]
        return _batch_of(await self._call("create", requests=requests))

    async def look(self, batch_id: str) -> Batch:
        return _batch_of(await self._call("retrieve", batch_id))

    async def cancel(self, batch_id: str) -> None:
        await self._call("cancel", batch_id)

    async def made_since(self, time: datetime) -> list[Batch]:
        found: dict[str, Batch] = {}
        while True:
            page = await self._call("list", limit=PAGE_SIZE, **({"after_id": next(reversed(found))} if found else {}))
            if not isinstance(page, dict) or not isinstance(page.get("data"), list):
                raise unreadable("not a list of batches")
            # The newest come first, so the first one that is too old ends the search.
            batches = [batch for batch in map(_batch_of, page["data"]) if batch.id not in found]
            recent = [batch for batch in batches if batch.created is None or batch.created >= time]
            found |= {batch.id: batch for batch in recent}
            if not page.get("has_more") or not recent or len(recent) < len(batches):
                return list(found.values())

    async def results(self, batch_id: str) -> dict[str, BatchResult]:
        """They are fetched from the server itself. The SDK would take the key to whatever address the batch names."""
        options: Any = {"headers": self._headers}
        path = f"/v1/messages/batches/{_checked(batch_id)}/results"
        response = await self._transport.response(
            lambda: self._client.get(path, cast_to=httpx2.Response, options=options)
        )
        try:
            lines = map(parse_json, filter(bytes.strip, response.content.split(b"\n")))
            return {line["custom_id"]: self._result_of(line["result"]) for line in lines}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise unreadable("not the results of a batch") from None

    def _result_of(self, result: dict[str, Any]) -> BatchResult:
        if result.get("type") == "canceled":
            return CancelledRequest()
        if result.get("type") == "succeeded":
            try:
                return self._answer_of(result.get("message"))
            except Failure as failure:
                return failure
        error = result.get("error")
        while isinstance(error, dict) and "error" in error:
            error = error["error"]
        if isinstance(error, dict):
            return self._failure_of(error)
        return Failure(self._transport.scrub(f"the request was {result.get('type')} in the batch")[:300], retry=True)

    async def _call(self, method: str, *batch_id: str, **arguments: Any) -> Any:
        call = getattr(self._client.messages.batches.with_raw_response, method)
        return await self._transport.json(
            partial(call, *map(_checked, batch_id), **arguments, extra_headers=self._headers)
        )


def _checked(batch_id: Any) -> str:
    """An id becomes part of an address."""
    if not isinstance(batch_id, str) or not re.fullmatch(r"[\w-]+", batch_id, re.ASCII):
        raise unreadable("not a batch")
    return batch_id


def _batch_of(body: Any) -> Batch:
    batch_id = _checked(body.get("id") if isinstance(body, dict) else None)
    size = created = None
    with suppress(KeyError, TypeError, AttributeError):
        size = sum(body["request_counts"].values())
    with suppress(KeyError, TypeError, ValueError):
        created = datetime.fromisoformat(body["created_at"]).astimezone(UTC)
    return Batch(batch_id, body.get("processing_status") == "ended", size, created)
