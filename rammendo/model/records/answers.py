"""What was asked, and what came back."""

from typing import Any, ClassVar

from rammendo.model.records.base import Model, Record


class Request(Record):
    file: ClassVar[str] = "requests.jsonl"

    id: str
    site: str
    rule: str
    finding_ids: tuple[str, ...]
    # Set in cause scope, where it serves all the findings of that cause.
    cause_id: str | None = None
    payload: dict[str, Any]
    warnings: tuple[str, ...] = ()
    # True if it asks for the description of a picture that it does not hold.
    lacks_picture: bool = False

    def key(self) -> tuple[str, str, str]:
        return (self.site, self.rule, self.id)


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    # The part of the output tokens that was spent on thinking, where the server says.
    reasoning_tokens: int = 0
    # Where Anthropic ran the model: "global", or "us", which costs more.
    inference_geo: str | None = None

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens

    @property
    def counts(self) -> dict[str, int]:
        return {name: value for name, value in self if isinstance(value, int)}


class Answer(Model):
    """What a fixer said. `error` is set when no answer came."""

    text: str = ""
    stop_reason: str | None = None
    error: str | None = None
    model: str | None = None
    usage: Usage | None = None
    thinking: bool = False
    # The words of a refusal, where the server gives them apart from the text.
    refusal: str | None = None


def subject_of(request_id: str, epoch: int, attempt: int) -> str:
    """Names a question in calls.jsonl, and is a valid custom id for a batch."""
    return f"{request_id}-e{epoch}-a{attempt}"


class Reply(Answer, Record):
    file: ClassVar[str] = "replies.jsonl"

    request_id: str
    finding_ids: tuple[str, ...]
    epoch: int = 1
    attempt: int = 1
    # What the model was told about its previous attempt.
    feedback: str | None = None
    fixer: str
    control: bool = False
    injected: bool = False

    def key(self) -> tuple[str, int, int]:
        return (self.request_id, self.epoch, self.attempt)

    @property
    def subject(self) -> str:
        return subject_of(*self.key())
