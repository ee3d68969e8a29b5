"""Does the tools' work on a thread of its own, one call at a time, and tells the client how it goes.

The server's loop stays free to send progress while a step computes. And work that is cancelled can clean up, which it
could not under the SDK, where every later `await` is cancelled too.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from rammendo.workers.progress import Progress

T = TypeVar("T")
Notify = Callable[[float, float | None, str], Awaitable[None]]
SECONDS_BETWEEN_NOTES = 1


class LatestStep(Progress):
    def __init__(self) -> None:
        self._name, self._done, self._total = "Waiting for the call before it", 0, 0

    def stage(self, name: str, total: int) -> None:
        if name != self._name:
            self._name, self._done, self._total = name, 0, 0
        self._total += total

    def advance(self, steps: int = 1) -> None:
        self._done += steps

    def __str__(self) -> str:
        return f"{self._name}: {self._done:,} of {self._total:,}" if self._total else self._name


class WorkThread:
    def __init__(self) -> None:
        self._loop, self._turn = asyncio.new_event_loop(), asyncio.Lock()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def run(self, work: Callable[[Progress], Awaitable[T]], notify: Notify | None = None) -> T:
        """Cancelling this cancels the work. The next call waits until that has cleaned up."""
        step = LatestStep()

        async def in_turn() -> T:
            async with self._turn:
                step.stage("Starting", 0)
                return await work(step)

        outcome = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(in_turn(), self._loop))
        try:
            # The stages are not known beforehand, and progress must always grow, so it counts the notes.
            for notes in count(1):
                await asyncio.wait([outcome], timeout=SECONDS_BETWEEN_NOTES)
                if outcome.done():
                    break
                if notify:
                    await notify(notes, None, str(step))
            return outcome.result()
        finally:
            outcome.cancel()
