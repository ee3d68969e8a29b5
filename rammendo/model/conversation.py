"""A question as a model reads it. The cap, the reports and the providers use this, and never a payload's keys."""

from dataclasses import dataclass, replace
from typing import Any

from rammendo.util.errors import DamagedRunError


@dataclass(frozen=True)
class TextPart:
    text: str
    # Whether it is marked for the provider's prompt cache.
    cached: bool = False


@dataclass(frozen=True)
class ImagePart:
    media_type: str
    base64: str


Part = TextPart | ImagePart


@dataclass(frozen=True)
class Turn:
    role: str
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        """For a person to read: a picture is named by its type and size."""
        return "\n".join(
            part.text if isinstance(part, TextPart) else f"[{part.media_type}, {len(part.base64) * 3 // 4:,} bytes]"
            for part in self.parts
        )


@dataclass(frozen=True)
class Conversation:
    model: str
    max_tokens: int
    effort: str | None
    system: Turn
    turns: tuple[Turn, ...]

    @classmethod
    def of(cls, payload: dict[str, Any]) -> "Conversation":
        """Reads a request's stored payload. Whatever else a payload holds is never sent."""
        try:
            return cls(
                model=payload.get("model", ""),
                max_tokens=max(int(payload.get("max_tokens", 0)), 0),
                effort=payload.get("output_config", {}).get("effort"),
                system=Turn("system", _parts(payload.get("system", []))),
                turns=tuple(Turn(turn["role"], _parts(turn["content"])) for turn in payload.get("messages", ())),
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise DamagedRunError("A payload in requests.jsonl holds more than text and pictures.") from error

    def payload(self) -> dict[str, Any]:
        """The stored form, which is that of the Messages API."""
        effort = {"output_config": {"effort": self.effort}} if self.effort else {}
        system = {"system": [_block(part) for part in self.system.parts]} if self.system.parts else {}
        messages = [{"role": turn.role, "content": _content(turn.parts)} for turn in self.turns]
        return {"model": self.model, "max_tokens": self.max_tokens, **effort, **system, "messages": messages}

    @property
    def parts(self) -> list[Part]:
        return [part for turn in (self.system, *self.turns) for part in turn.parts]

    def followed_by(self, role: str, text: str) -> "Conversation":
        return replace(self, turns=(*self.turns, Turn(role, (TextPart(text),))))


def _parts(content: Any) -> tuple[Part, ...]:
    if isinstance(content, str):
        return (TextPart(content),)
    return tuple(map(_part, content))


def _part(block: Any) -> Part:
    match block:
        case {"type": "image", "source": {"media_type": str(media_type), "data": str(data)}}:
            return ImagePart(media_type, data)
        case {"type": kind, "text": str(text)} if kind != "image":
            return TextPart(text, cached="cache_control" in block)
    raise TypeError("a block is neither text nor a picture")


def _content(parts: tuple[Part, ...]) -> str | list[dict[str, Any]]:
    match parts:
        case [TextPart(text, cached=False)]:
            return text
    return [_block(part) for part in parts]


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, ImagePart):
        return {"type": "image", "source": {"type": "base64", "media_type": part.media_type, "data": part.base64}}
    return {"type": "text", "text": part.text, **({"cache_control": {"type": "ephemeral"}} if part.cached else {})}
