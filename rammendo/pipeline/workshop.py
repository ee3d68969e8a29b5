"""Where browser work is done. Local lanes and a cluster's workers run the same jobs, on the same kind of bench."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from rammendo.browser.catalogue import Catalogue, read_catalogue
from rammendo.browser.locate import find_browser
from rammendo.browser.replay import Replay
from rammendo.browser.session import Chromium, Lane, chromium, replay_flags, scan_flags
from rammendo.scan.folders import serve
from rammendo.settings import ScanSettings, View
from rammendo.store.blobs import Blobs

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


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


class Job(Protocol[R_co]):
    # The host that it loads pages from, and the frozen page that it opens, if any.
    @property
    def host(self) -> str | None: ...

    @property
    def frozen(self) -> str | None: ...

    async def run(self, bench: Bench, blobs: Blobs) -> R_co: ...

    def lost(self, reason: str) -> R_co:
        """The record of a job that could not be run to its end."""


class Workers(Protocol):
    async def browser_version(self) -> str: ...

    async def catalogue(self, views: Iterable[View]) -> Catalogue:
        """Also refuses views that the browser cannot show."""

    async def run(self, jobs: Iterable[Job[R]], blobs: Blobs, take: Callable[[R], None]) -> None:
        """Calls `take` once for each job, as it ends."""

    @property
    def lost_sandbox(self) -> bool: ...


class Workshop:
    def __init__(self, owner: Chromium, benches: list[Bench]) -> None:
        self._owner, self.benches = owner, benches

    @property
    def lost_sandbox(self) -> bool:
        return self._owner.lost_sandbox

    async def browser_version(self) -> str:
        return await self.benches[0].first_lane.version()

    async def catalogue(self, views: Iterable[View]) -> Catalogue:
        for view in views:
            self._owner.context_options(view)
        # Two lanes start together. More would be wasted on a run of few pages.
        await asyncio.gather(*(bench.first_lane.version() for bench in self.benches[:2]))
        return await read_catalogue(self.benches[0].first_lane, self.benches[0].axe)

    async def run(self, jobs: Iterable[Job[R]], blobs: Blobs, take: Callable[[R], None]) -> None:
        waiting = iter(jobs)

        async def work(bench: Bench) -> None:
            for job in waiting:
                take(await job.run(bench, blobs))

        try:
            async with asyncio.TaskGroup() as lanes:
                for bench in self.benches:
                    lanes.create_task(work(bench))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


def default_lanes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2
    return max(2, min(cores, 8))


@asynccontextmanager
async def open_workshop(apparatus: Apparatus, lanes: int | None, browser: str | None) -> AsyncIterator[Workshop]:
    executable = find_browser(browser).path
    async with AsyncExitStack() as stack:
        port = stack.enter_context(serve(apparatus.scan.folders if apparatus.scans else {}))
        owner = await stack.enter_async_context(chromium(executable))
        turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(apparatus.scan.per_host))
        benches = [Bench(owner, apparatus, port, turns) for _ in range(lanes or default_lanes())]
        try:
            yield Workshop(owner, benches)
        finally:
            await asyncio.gather(*(bench.close() for bench in benches))


def open_workers(
    apparatus: Apparatus, lanes: int | None, browser: str | None, cluster: str | None
) -> AbstractAsyncContextManager[Workers]:
    if cluster:
        from rammendo.pipeline.cluster import open_cluster

        return open_cluster(cluster, apparatus)
    return open_workshop(apparatus, lanes, browser)
