"""How many calls go out at once."""

import asyncio
import time


class Throttle:
    """The calls allowed at once: halved by a 429, and regained step by step with each answer.

    It is one until the first answer, so that a wrong key costs one call and the rest find the prompt in the cache.
    """

    def __init__(self, most: int) -> None:
        self._most, self.allowed, self._active = most, 1.0, 0
        self._proven = False
        self._paused_until = 0.0
        self._changed = asyncio.Event()

    async def enter(self) -> None:
        while self._active >= int(self.allowed):
            self._changed.clear()
            await self._changed.wait()
        self._active += 1

    def leave(self) -> None:
        self._active -= 1
        self._changed.set()

    async def sit_out_pause(self) -> None:
        while (left := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(left)

    def open_up(self) -> None:
        """Allows all the calls at once, now that the first question has shown that the set-up works."""
        if not self._proven:
            self.allowed, self._proven = self._most, True

    def answered(self) -> None:
        self.open_up()
        self.allowed = min(self.allowed + 1 / self.allowed, self._most)
        self._changed.set()

    def limited(self, wait: float) -> None:
        """The limit is the account's, so every call waits, not only the one that was turned away."""
        self._proven = True
        if time.monotonic() >= self._paused_until:
            self.allowed = max(self.allowed / 2, 1)
        self._paused_until = max(self._paused_until, time.monotonic() + wait)
