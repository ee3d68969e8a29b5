"""Each page load and each attempt to reach a model."""

from typing import ClassVar

from rammendo.model.records.answers import Usage
from rammendo.model.records.base import Record
from rammendo.model.values import (
    CallKind,
    CallStatus,
)


class Call(Record):
    file: ClassVar[str] = "calls.jsonl"

    number: int
    kind: CallKind
    subject: str
    status: CallStatus
    http_status: int | None = None
    detail: str | None = None
    time: str
    seconds: float = 0
    cost: float = 0
    cost_known: bool = True
    usage: Usage | None = None
    batch: bool = False
    batch_id: str | None = None
    # Written before its batch is sent, so that the batch can be found if its id never arrives.
    batch_tag: str | None = None
    injected: bool = False

    def key(self) -> tuple[int]:
        return (self.number,)
