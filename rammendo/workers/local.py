"""Runs jobs in lanes on this machine."""

import asyncio
import os
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from rammendo.browser.locate import find_browser
from rammendo.browser.session import Chromium, chromium
from rammendo.checks.catalogue import Catalogue
from rammendo.model.settings import View
from rammendo.scan.folders import serve
from rammendo.store.blobs import Blobs
from rammendo.workers.interface import Job
from rammendo.workers.lane import Lane, WorkerSetup

R = TypeVar("R")


class LocalWorkers:
    def __init__(self, owner: Chromium, lanes: list[Lane]) -> None:
        self._owner, self.lanes = owner, lanes

    @property
    def lost_sandbox(self) -> bool:
        return self._owner.lost_sandbox

    async def browser_version(self) -> str:
        return await self.lanes[0].first_browser.version()

    async def catalogue(self, views: Iterable[View]) -> Catalogue:
        for view in views:
            self._owner.context_options(view)
        # Two lanes start together. More would be wasted on a run of few pages.
        await asyncio.gather(*(lane.first_browser.version() for lane in self.lanes[:2]))
        return await self.lanes[0].checkers.catalogue(self.lanes[0].first_browser)

    async def run(self, jobs: Iterable[Job[R]], blobs: Blobs, take: Callable[[R], None]) -> None:
        waiting = iter(jobs)
        await self._run(lambda: waiting, blobs, take)

    async def run_in_series(self, series: Iterable[Iterable[Job[R]]], blobs: Blobs, take: Callable[[R], None]) -> None:
        unfinished = deque(map(iter, series))

        def jobs_for_a_lane() -> Iterator[Job[R]]:
            while unfinished:
                own = unfinished[0]
                unfinished.rotate(-1)  # the next lane takes another, while there is one
                yield from own
                if own in unfinished:
                    unfinished.remove(own)

        await self._run(jobs_for_a_lane, blobs, take)

    async def _run(
        self, jobs_for_a_lane: Callable[[], Iterator[Job[R]]], blobs: Blobs, take: Callable[[R], None]
    ) -> None:
        async def work(lane: Lane) -> None:
            for job in jobs_for_a_lane():
                if job.frozen:  # the scan is over, and a lane that gets no job now would keep its browser
                    await asyncio.gather(*(one.close_live() for one in self.lanes))
                take(await job.run(lane, blobs))

        try:
            async with asyncio.TaskGroup() as tasks:
                for lane in self.lanes:
                    tasks.create_task(work(lane))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


def default_lanes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2
    return max(2, min(cores, 8))


@asynccontextmanager
async def open_local_workers(
    setup: WorkerSetup, lane_count: int | None, browser: str | None
) -> AsyncIterator[LocalWorkers]:
    executable = find_browser(browser).path
    async with AsyncExitStack() as stack:
        port = stack.enter_context(serve(setup.scan.folders if setup.scans else {}, setup.scan.single_file_hosts))
        owner = await stack.enter_async_context(chromium(executable))
        turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(setup.scan.per_host))
        lanes = [Lane(owner, setup, port, turns) for _ in range(lane_count or default_lanes())]
        try:
            yield LocalWorkers(owner, lanes)
        finally:
            await asyncio.gather(*(lane.close() for lane in lanes))
