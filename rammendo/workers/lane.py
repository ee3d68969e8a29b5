"""One lane: the browsers on which jobs run, one at a time."""

import asyncio
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.browser.session import BrowserProcess, Chromium, replay_flags, scan_flags
from rammendo.model.settings import ScanSettings
from rammendo.store.blobs import Blobs


@dataclass(frozen=True)
class WorkerSetup:
    """All that a lane needs to know of a run."""

    axe: str
    scan: ScanSettings
    # False when only frozen pages will be opened.
    scans: bool
    loopback_hosts: tuple[str, ...] = ()


class Lane:
    """It has a browser for live pages or one for frozen pages, never both at once."""

    def __init__(
        self, owner: Chromium, setup: WorkerSetup, port: int | None, turns: dict[str, asyncio.Semaphore]
    ) -> None:
        self.axe, self.turns = setup.axe, turns
        self._live = BrowserProcess(owner, scan_flags(setup.scan.local_only, port, setup.loopback_hosts))
        self._frozen = BrowserProcess(owner, replay_flags())
        self._replay: Replay | None = None
        self.first_browser = self._live if setup.scans else self._frozen

    async def live_browser(self) -> BrowserProcess:
        await self._frozen.close()
        return self._live

    async def replay(self, blobs: Blobs, name: str, rules: tuple[str, ...]) -> Replay:
        """A page stays built for as long as the next job is about it too."""
        await self._live.close()
        if self._replay is None or self._replay.name != name:
            if self._replay:
                await self._replay.discard()
            self._replay = await self.own_replay(blobs, name, rules)
        return self._replay

    async def own_replay(self, blobs: Blobs, name: str, rules: tuple[str, ...]) -> Replay:
        """One that the caller discards."""
        await self._live.close()
        return Replay(self._frozen, blobs, name, self.axe, rules)

    async def close(self) -> None:
        await asyncio.gather(self._live.close(), self._frozen.close())
        if self._replay:
            await self._replay.discard()
