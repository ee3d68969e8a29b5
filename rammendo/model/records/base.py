"""What all records are built on."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

# One selector for each frame on the way; a list in place of a selector passes through shadow roots.
Target = tuple[str | tuple[str, ...], ...]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


class Record(Model):
    file: ClassVar[str]

    def key(self) -> tuple[str | int, ...]:
        """Sorts the finished file. While a run is written, a later line replaces an earlier one with its key."""
        raise NotImplementedError


class Note(Model):
    """A fallback or blind spot. The summary counts these by kind."""

    kind: str
    detail: str
    count: int = 1
