"""What the rest of ask/ knows of a provider. Every method raises Failure, and makes one try."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from rammendo.ask.failures import Failure
from rammendo.model.conversation import Conversation
from rammendo.model.records import Answer


class Provider(Protocol):
    async def answer(self, conversation: Conversation) -> Answer: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Batch:
    id: str
    ended: bool
    # How many requests it holds, and when it was made, if the server says.
    size: int | None = None
    created: datetime | None = None


@dataclass(frozen=True)
class CancelledRequest:
    """It was not processed, and is not billed."""


BatchResult = Answer | Failure | CancelledRequest


class BatchProvider(Protocol):
    async def send(self, conversations: Mapping[str, Conversation]) -> Batch:
        """Each under a name of up to 64 letters, digits and hyphens, which its result will have."""

    async def look(self, batch_id: str) -> Batch: ...

    async def made_since(self, time: datetime) -> list[Batch]:
        """The batches of this key's workspace, whoever sent them."""

    async def results(self, batch_id: str) -> dict[str, BatchResult]: ...

    async def cancel(self, batch_id: str) -> None: ...

    async def close(self) -> None: ...
