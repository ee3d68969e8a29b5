"""The job of trying changes on one frozen page."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from rammendo.judge.trial import Attempt, TrialResult, try_change
from rammendo.store.blobs import Blobs
from rammendo.workers.lane import Lane

Key = TypeVar("Key")


@dataclass(frozen=True)
class TrialJob(Generic[Key]):
    frozen: str
    rules: tuple[str, ...]
    # Each with the key under which its result comes back.
    attempts: tuple[tuple[Key, Attempt], ...]
    thorough: bool
    scanned: datetime
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[tuple[Key, TrialResult]]:
        page = await lane.replay(blobs, self.frozen, self.rules)
        page.thorough, page.scanned = self.thorough, self.scanned
        return [(key, await try_change(page, attempt)) for key, attempt in self.attempts]

    def lost(self, reason: str) -> list[tuple[Key, TrialResult]]:
        return [(key, TrialResult.lost(attempt, reason)) for key, attempt in self.attempts]
