"""Follows one batch from the intent to send it to its results, so that it is never paid for twice.

The service has no idempotency key, and a batch has no label. So each batch gets a random tag, which is written to
calls.jsonl before it is sent and is part of each request's name. If the service's answer is lost, to a gateway, Ctrl-C
or a kill, the batch is looked for among the service's recent ones, and known by that tag.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from rammendo.ask.failures import Failure
from rammendo.ask.ledger import Ledger, Question
from rammendo.ask.providers.interface import BatchProvider, BatchResult
from rammendo.ask.retries import TRIES, back_off, retry_wait
from rammendo.model.records import Call

T = TypeVar("T")

# How far our clock may be from the service's.
CLOCK_MARGIN = timedelta(hours=1)
# A batch that is not listed this long after it was sent never arrived.
SURELY_LISTED = timedelta(minutes=15)


@dataclass
class OpenBatch:
    """Calls that are written down as in flight, and whose worst cases are reserved."""

    ledger: Ledger
    questions: list[Question]
    calls: list[Call]
    # How many requests were sent, of which some may have been collected before a kill.
    size: int

    @property
    def id(self) -> str | None:
        return next((call.batch_id for call in self.calls if call.batch_id), None)

    @property
    def sent_at(self) -> datetime:
        return datetime.fromisoformat(self.calls[0].time).astimezone(UTC)

    @property
    def may_still_arrive(self) -> bool:
        return datetime.now(UTC) - self.sent_at < SURELY_LISTED

    def names(self) -> list[str]:
        return [f"{call.subject}-{call.batch_tag}" if call.batch_tag else call.subject for call in self.calls]

    def note(self, **fields: Any) -> None:
        self.calls = [call.model_copy(update=fields) for call in self.calls]
        self.ledger.run.append(*self.calls, durable=True)


async def patiently(send: Callable[[], Awaitable[T]]) -> T:
    """For calls that cost nothing, and so may be repeated whatever became of the last try."""
    failures: list[Failure] = []
    while True:
        try:
            return await send()
        except Failure as failure:
            failures.append(replace(failure, cut_off=False))
            if (wait := retry_wait(failures, "batch")) is None:
                raise
            await asyncio.sleep(wait)


async def results_of(provider: BatchProvider, batch_id: str) -> dict[str, BatchResult]:
    looks = 0
    while not (await patiently(partial(provider.look, batch_id))).ended:
        looks += 1
        await asyncio.sleep(back_off(looks, batch_id))
    return await patiently(partial(provider.results, batch_id))


async def find(provider: BatchProvider, batch: OpenBatch, others: set[str], say: Callable[[str], None]) -> str | None:
    """The id of a batch whose sending was not confirmed. `others` are known to be other batches."""
    seen = set(others)
    for looks in range(1, TRIES + 1):
        listed = await patiently(partial(provider.made_since, batch.sent_at - CLOCK_MARGIN))
        alike = [one for one in listed if one.id not in seen and one.size in (None, batch.size)]
        for candidate in sorted(alike, key=lambda one: not one.ended):
            seen.add(candidate.id)
            if not candidate.ended:
                say(f"Batch {candidate.id} may be the one that was sent. Its results will tell, once it has ended.")
            try:
                if batch.names()[0] in await results_of(provider, candidate.id):
                    return candidate.id
            except Failure as failure:
                if failure.status != 404:  # its owner may have deleted it since it was listed
                    raise
        if not batch.may_still_arrive or looks == TRIES:
            break
        await asyncio.sleep(back_off(looks, "listing"))
    return None
