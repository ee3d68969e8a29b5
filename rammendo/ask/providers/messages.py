"""Anthropic's Messages API."""

from typing import Any

import anthropic

from rammendo.ask.failures import Failure, cut_off, unreadable
from rammendo.ask.providers.keys import withheld_headers
from rammendo.ask.providers.transport import TIMEOUT, Transport
from rammendo.model.conversation import Conversation
from rammendo.model.records import Answer, Usage
from rammendo.model.settings import AskSettings

# An error inside a stream or a batch has a type and no HTTP status.
STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
COUNTED = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Messages:
    def __init__(self, ask: AskSettings) -> None:
        self._transport = Transport(ask, anthropic.APIError)
        self._headers: dict[str, Any] = dict.fromkeys(withheld_headers(ask), anthropic.omit)
        if ask.workspace_id:
            self._headers["anthropic-workspace-id"] = ask.workspace_id
        self._client = anthropic.AsyncAnthropic(
            api_key=self._transport.key,
            base_url=self._transport.url,
            max_retries=0,
            timeout=TIMEOUT,
            open_telemetry=False,
            http_client=self._transport.client,
        )

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, conversation: Conversation) -> Answer:
        """It is always streamed, because networks drop a connection that is silent for minutes."""
        create, payload = self._client.messages.with_raw_response.create, conversation.payload()
        message = await self._transport.json(
            lambda: create(**payload, stream=True, extra_headers=self._headers), self._joined
        )
        return self._answer_of(message)

    def _joined(self, events: list[Any]) -> Any:
        message: Any = None
        for event in events:
            match event["type"]:
                case "error":
                    failure = self._failure_of(event["error"])
                    failure.billed = message is not None
                    raise failure
                case "message_start":
                    message = {**event["message"], "content": []}
                case "content_block_start":
                    message["content"].append(event["content_block"])
                case "content_block_delta" if event["delta"]["type"] == "text_delta":
                    message["content"].append({"type": "text", "text": event["delta"]["text"]})
                case "message_delta":
                    # Its counts are totals so far. The first event's count of output tokens is never the last word.
                    before = {k: v for k, v in (message.get("usage") or {}).items() if k != "output_tokens"}
                    after = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
                    message |= {"stop_reason": event["delta"].get("stop_reason"), "usage": before | after}
        if not message or not message.get("stop_reason"):
            raise cut_off("the stream ended before the answer did")
        return message

    def _failure_of(self, error: dict[str, Any]) -> Failure:
        return self._transport.failure(STATUS_OF_ERROR.get(str(error.get("type")), 500), error)

    def _answer_of(self, message: Any) -> Answer:
        try:
            blocks = message["content"]
            if message.get("type", "message") != "message" or not isinstance(blocks, list):
                raise TypeError
            usage = message.get("usage") or {}
            counted = {name: usage.get(name) or 0 for name in COUNTED}
            counted["reasoning_tokens"] = (usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0
            used = Usage(**counted, inference_geo=usage.get("inference_geo"))
            return self._transport.answer(
                text="".join(block["text"] for block in blocks if block["type"] == "text"),
                stop_reason=message.get("stop_reason"),
                model=message.get("model"),
                usage=used if "output_tokens" in usage and min(counted.values()) >= 0 else None,
                thinking=any("thinking" in block["type"] for block in blocks),
            )
        except (KeyError, TypeError, AttributeError, ValueError):
            raise unreadable("not a message") from None
