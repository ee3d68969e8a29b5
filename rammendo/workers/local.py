"""Runs jobs in lanes on this machine."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from rammendo.browser.catalogue import Catalogue, read_catalogue
from rammendo.browser.locate import find_browser
from rammendo.browser.session import Chromium, chromium
from rammendo.model.settings import View
from rammendo.scan.folders import serve
from rammendo.store.blobs import Blobs
from rammendo.workers.interface import Job
from rammendo.workers.lane import Apparatus, Bench

R = TypeVar("R")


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
