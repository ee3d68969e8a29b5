"""The cap. A call's worst case is set aside before it is made, and replaced by its real cost afterwards."""

import asyncio


class Budget:
    def __init__(self, cap: float, spent: float = 0) -> None:
        self.cap, self.spent = cap, spent
        # The worst case of the first call that did not fit. No later call is let in, even a cheaper one,
        # so the questions that were asked are the first ones of their order, and a fair sample.
        self.refused: float | None = None
        self._held: list[float] = []
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    def try_reserve(self, worst: float) -> bool:
        if fits := worst == 0 or self.spent + sum(self._held) + worst <= self.cap:
            self._held.append(worst)
        return fits

    async def reserve(self, worst: float) -> bool:
        """Waits while calls in flight may yet leave room. False once the cap is reached."""
        async with self._queue:
            while self.refused is None:
                if self.try_reserve(worst):
                    return True
                if not self._held:
                    self.refused = worst
                    break
                self._settled.clear()
                await self._settled.wait()
        return False

    def abandon(self) -> None:
        """Refuses all further calls. One has failed without settling, and others would wait for it for ever."""
        self.refused = self.refused or 0.0
        self._settled.set()

    def adopt(self, worst: float) -> None:
        """Takes over a reservation that an earlier process made, and that was counted as spent."""
        self.spent -= worst
        self._held.append(worst)

    def settle(self, worst: float, cost: float) -> None:
        self._held.remove(worst)
        self.spent += cost
        self._settled.set()
