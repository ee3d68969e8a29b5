"""One lane: the browsers on which jobs run, one at a time."""

import asyncio
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.browser.session import Chromium, Lane, replay_flags, scan_flags
from rammendo.model.settings import ScanSettings
from rammendo.store.blobs import Blobs


@dataclass(frozen=True)
class Apparatus:
    """All that a bench needs to know of a run."""

    axe: str
    scan: ScanSettings
    # False when only frozen pages will be opened.
    scans: bool
    loopback_hosts: tuple[str, ...] = ()


class Bench:
    """One lane. It has a browser for live pages or one for frozen pages, never both at once."""

    def __init__(
        self, owner: Chromium, apparatus: Apparatus, port: int | None, turns: dict[str, asyncio.Semaphore]
    ) -> None:
        self.axe, self.turns = apparatus.axe, turns
        self._live = Lane(owner, scan_flags(apparatus.scan.local_only, port, apparatus.loopback_hosts))
        self._frozen = Lane(owner, replay_flags())
        self._replay: Replay | None = None
        self.first_lane = self._live if apparatus.scans else self._frozen

    async def live_lane(self) -> Lane:
        await self._frozen.close()
        return self._live

    async def replay(self, blobs: Blobs, name: str, rules: tuple[str, ...]) -> Replay:
        """A page stays built for as long as the next job is about it too."""
        await self._live.close()
        if self._replay is None or self._replay.name != name:
            if self._replay:
                await self._replay.discard()
            self._replay = Replay(self._frozen, blobs, name, self.axe, rules)
        return self._replay

    async def close(self) -> None:
        await asyncio.gather(self._live.close(), self._frozen.close())
        if self._replay:
            await self._replay.discard()
