"""One lane: the browsers on which jobs run, one at a time."""

import asyncio
from dataclasses import dataclass

from rammendo.browser.capture.profiles import Profiles
from rammendo.browser.replay.page import Replay
from rammendo.browser.session import BrowserProcess, Chromium, replay_flags, scan_flags
from rammendo.checks.checkers import Checkers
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
    """It has a browser for live pages and one for frozen pages. Both are open only in a scan with our own rules."""

    def __init__(
        self, owner: Chromium, setup: WorkerSetup, port: int | None, turns: dict[str, asyncio.Semaphore]
    ) -> None:
        self.axe, self.turns = setup.axe, turns
        self.checkers = Checkers(setup.axe)
        self._live = Profiles(BrowserProcess(owner, scan_flags(setup.scan.local_only, port, setup.loopback_hosts)))
        self._frozen = BrowserProcess(owner, replay_flags())
        self._replays: dict[tuple[str, tuple[str, ...]], Replay] = {}
        self._held_replays = False
        self.pages_kept = 1
        self.first_browser = self._live.process if setup.scans else self._frozen

    async def live_profiles(self) -> Profiles:
        while self._replays:
            await self._replays.popitem()[1].discard()
        if self._held_replays:
            self._held_replays = False
            await self._frozen.close()
        return self._live

    async def can_replay(self) -> bool:
        """Whether the browser that holds the kept pages still answers."""
        return await self._frozen.responds()

    def keeps(self, name: str) -> bool:
        return any(name == kept for kept, _ in self._replays)

    async def replay(self, blobs: Blobs, name: str, rules: tuple[str, ...]) -> Replay:
        """The pages that were asked for last stay built."""
        await self.close_live()
        self._held_replays = True
        replay = self._replays.pop((name, rules), None) or self.own_replay(blobs, name, rules)
        self._replays[name, rules] = replay
        while len(self._replays) > self.pages_kept:
            await self._replays.pop(next(iter(self._replays))).discard()
        return replay

    def own_replay(self, blobs: Blobs, name: str, rules: tuple[str, ...]) -> Replay:
        """One that the caller discards."""
        return Replay(self._frozen, blobs, name, self.axe, self.checkers.check, rules)

    async def close_live(self) -> None:
        await self._live.close()

    async def close(self) -> None:
        await asyncio.gather(self._live.close(), self._frozen.close())
        for replay in self._replays.values():
            await replay.discard()
