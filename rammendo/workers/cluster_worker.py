"""What runs on a cluster's worker: the same lanes as on one machine, one for each of its threads."""

import asyncio
import hashlib
import queue
import threading
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from rammendo import __version__
from rammendo.browser.scripts import axe_source
from rammendo.checks.catalogue import Catalogue
from rammendo.model.settings import View
from rammendo.store.blobs import Blobs
from rammendo.util.errors import UsageError
from rammendo.workers.interface import Job
from rammendo.workers.lane import Lane, WorkerSetup
from rammendo.workers.local import open_local_workers

R = TypeVar("R")


@dataclass(frozen=True)
class Toolchain:
    """What must be the same on every machine of a run."""

    rammendo: str
    axe: str
    browser: str
    lost_sandbox: bool = False

    @classmethod
    def here(cls, browser: str, lost_sandbox: bool = False) -> "Toolchain":
        return cls(__version__, hashlib.sha256(axe_source().encode()).hexdigest()[:12], browser, lost_sandbox)

    def difference(self, wanted: "Toolchain") -> str | None:
        for part in ("rammendo", "axe", "browser"):
            if getattr(self, part) != getattr(wanted, part):
                return f"its {part} is {getattr(self, part)}, and this run's is {getattr(wanted, part)}"
        return None


@dataclass(frozen=True)
class Done(Generic[R]):
    result: R
    blobs: list[bytes]


@dataclass(frozen=True)
class WorkerRefusal:
    worker: str
    why: str


class CarriedBlobs(Blobs):
    """Blobs that travel with a job, since a worker has no run folder."""

    def __init__(self, given: dict[str, bytes]) -> None:
        self.given, self.made = given, dict[str, bytes]()

    def get(self, name: str) -> bytes:
        return self.given[name]

    def put(self, content: bytes) -> str:
        name = hashlib.sha256(content).hexdigest()
        self.made[name] = content
        return name


class _WorkerLanes:
    """Local lanes on an event loop of their own, so that no page can stall the worker's heartbeat."""

    def __init__(self, setup: WorkerSetup, lanes: int) -> None:
        for folder in setup.scan.folders.values() if setup.scans else ():
            if not Path(folder).is_dir():
                raise UsageError(f"it has no folder {folder}. Local folders must be at the same path on every worker.")
        self._loop, self._open = asyncio.new_event_loop(), AsyncExitStack()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        try:
            self.local = self.wait(self._open.enter_async_context(open_local_workers(setup, lanes, None)))
            self.toolchain = Toolchain.here(self.wait(self.local.browser_version()), self.local.lost_sandbox)
        except UsageError:
            self.close()
            raise
        self.free: queue.SimpleQueue[Lane] = queue.SimpleQueue()
        for lane in self.local.lanes:
            self.free.put(lane)

    def wait(self, work: Coroutine[Any, Any, R]) -> R:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        self.wait(self._open.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)


_open_lanes: dict[str, _WorkerLanes] = {}
_opening = threading.Lock()


def _worker() -> Any:
    from distributed import get_worker

    return get_worker()


def _lanes_for(token: str, setup: WorkerSetup) -> _WorkerLanes:
    with _opening:
        if token not in _open_lanes:
            _open_lanes[token] = _WorkerLanes(setup, _worker().state.nthreads)
        return _open_lanes[token]


def identity(setup: WorkerSetup) -> WorkerSetup:
    return setup


def describe(token: str, setup: WorkerSetup) -> Toolchain:
    return _lanes_for(token, setup).toolchain


def catalogue(token: str, setup: WorkerSetup, views: list[View]) -> Catalogue:
    worker = _lanes_for(token, setup)
    return worker.wait(worker.local.catalogue(views))


def run_job(
    token: str, setup: WorkerSetup, wanted: Toolchain, job: Job[R], blobs: CarriedBlobs
) -> Done[R] | WorkerRefusal:
    """A worker that joined late is vetted here."""
    try:
        worker = _lanes_for(token, setup)
    except UsageError as error:
        return WorkerRefusal(_worker().address, str(error).removesuffix("."))
    if difference := worker.toolchain.difference(wanted):
        return WorkerRefusal(_worker().address, difference)
    lane = worker.free.get()
    try:
        return Done(worker.wait(job.run(lane, blobs)), list(blobs.made.values()))
    finally:
        worker.free.put(lane)


async def close(token: str) -> None:
    if worker := _open_lanes.pop(token, None):
        await asyncio.to_thread(worker.close)
