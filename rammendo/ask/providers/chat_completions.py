"""OpenAI's Chat Completions API, which Ollama, vLLM, llama.cpp and OpenRouter speak too."""

import base64
import io
from typing import Any

import openai
from PIL import Image

from rammendo.ask.failures import Failure, cut_off, unreadable
from rammendo.ask.providers.keys import is_own_service, withheld_headers
from rammendo.ask.providers.transport import TIMEOUT, Transport
from rammendo.model.conversation import Conversation, ImagePart, Part, TextPart, Turn
from rammendo.model.records import Answer, Usage
from rammendo.model.settings import AskSettings

# A run has one set of stop reasons, whoever answered. Any other is kept as the server gave it.
STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal", "tool_calls": "tool_use"}
THINKING_FIELDS = ("reasoning", "reasoning_content")
ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")
NEW_LIMIT, OLD_LIMIT = "max_completion_tokens", "max_tokens"


class ChatCompletions:
    def __init__(self, ask: AskSettings) -> None:
        self._transport, self._own_service = Transport(ask, openai.APIError), is_own_service(ask)
        # OpenAI's reasoning models refuse the old name. Other servers may ignore the new one, and answer without limit.
        self._limit_name = NEW_LIMIT if self._own_service else OLD_LIMIT
        withheld = [*withheld_headers(ask), *(() if self._own_service else ACCOUNT_HEADERS)]
        self._headers: dict[str, Any] = dict.fromkeys(withheld, openai.omit)
        self._client = openai.AsyncOpenAI(
            api_key=self._transport.key,
            base_url=self._transport.url,
            max_retries=0,
            timeout=TIMEOUT,
            http_client=self._transport.client,
        )

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, conversation: Conversation) -> Answer:
        request: dict[str, Any] = {
            "model": conversation.model,
            "messages": [self._message(turn) for turn in (conversation.system, *conversation.turns) if turn.parts],
            self._limit_name: conversation.max_tokens,
            **({"reasoning_effort": conversation.effort} if conversation.effort else {}),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        create = self._client.chat.completions.with_raw_response.create
        try:
            completion = await self._transport.json(
                lambda: create(**request, extra_headers=self._headers), self._joined
            )
        except Failure as failure:
            if failure.status == 400 and NEW_LIMIT in failure.detail and OLD_LIMIT in request:
                self._limit_name, failure.retry, failure.wait = NEW_LIMIT, True, 0  # a gateway in front of OpenAI
            raise
        try:
            return self._answer_of(completion)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise unreadable("not a chat completion") from None

    def _message(self, turn: Turn) -> dict[str, Any]:
        if all(isinstance(part, TextPart) for part in turn.parts):
            return {"role": turn.role, "content": turn.text}
        return {"role": turn.role, "content": [self._block(part) for part in turn.parts]}

    def _block(self, part: Part) -> dict[str, Any]:
        if isinstance(part, TextPart):
            return {"type": "text", "text": part.text}
        image = part if self._own_service else _as_png(part)
        return {"type": "image_url", "image_url": {"url": f"data:{image.media_type};base64,{image.base64}"}}

    def _joined(self, chunks: list[Any]) -> Any:
        pieces: dict[str, list[str]] = {field: [] for field in ("content", "refusal", *THINKING_FIELDS)}
        completion, finish_reason = dict[str, Any](), None
        for chunk in chunks:
            self._raise_error_in(chunk)
            completion |= {field: chunk[field] for field in ("model", "usage") if chunk.get(field)}
            for choice in (chunk.get("choices") or [])[:1]:
                finish_reason = choice.get("finish_reason") or finish_reason
                for field, texts in pieces.items():
                    texts.append((choice.get("delta") or {}).get(field) or "")
        if not finish_reason:
            raise cut_off("the stream ended before the answer did")
        message = {field: "".join(texts) for field, texts in pieces.items()}
        return completion | {"choices": [{"message": message, "finish_reason": finish_reason}]}

    def _raise_error_in(self, body: dict[str, Any]) -> None:
        """A server that has sent status 200 can only report a later error in the body."""
        if error := body.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            failure = self._transport.failure(code if isinstance(code, int) and 400 <= code < 600 else 500, error)
            failure.billed = True
            raise failure

    def _answer_of(self, completion: Any) -> Answer:
        self._raise_error_in(completion)
        choice = completion["choices"][0]
        message, finish_reason = choice["message"], choice.get("finish_reason")
        if finish_reason == "error":
            raise cut_off("the server ended it with an error")
        usage = _usage_of(completion.get("usage") or {})
        thought_apart = any(message.get(field) for field in THINKING_FIELDS)
        return self._transport.answer(
            text=message.get("content") or "",
            stop_reason="refusal" if message.get("refusal") else STOP_REASONS.get(finish_reason, finish_reason),
            refusal=message.get("refusal") or None,
            model=completion.get("model"),
            usage=usage,
            thinking=bool(thought_apart or (usage and usage.reasoning_tokens)),
        )


def _usage_of(usage: dict[str, Any]) -> Usage | None:
    prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if not isinstance(prompt, int) or not isinstance(completion, int):
        return None
    details = (usage.get("prompt_tokens_details") or {}) | (usage.get("completion_tokens_details") or {})
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    counted = Usage(
        # This API counts cached tokens within the prompt's, and a run counts them apart.
        input_tokens=max(prompt - read - written, 0),
        cache_read_input_tokens=read,
        cache_creation_input_tokens=written,
        # Some servers leave reasoning out of the completion's count, but not out of the total.
        output_tokens=max(completion, (usage.get("total_tokens") or 0) - prompt),
        reasoning_tokens=details.get("reasoning_tokens") or 0,
    )
    return counted if min(prompt, *counted.counts.values()) >= 0 else None


def _as_png(image: ImagePart) -> ImagePart:
    """A run's pictures are WebP, which llama.cpp cannot read."""
    try:
        converted = io.BytesIO()
        Image.open(io.BytesIO(base64.b64decode(image.base64)), formats=["WEBP", "PNG", "JPEG"]).save(converted, "PNG")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Failure("the request's picture cannot be read, so nothing was sent") from None
    return ImagePart("image/png", base64.b64encode(converted.getvalue()).decode())
