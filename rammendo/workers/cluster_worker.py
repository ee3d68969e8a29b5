"""What runs on a cluster's worker: the same workshop as on one machine, with a lane for each of its threads."""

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
from rammendo.browser.catalogue import Catalogue
from rammendo.browser.scripts import axe_source
from rammendo.model.settings import View
from rammendo.store.blobs import Blobs
from rammendo.util.errors import UsageError
from rammendo.workers.interface import Job
from rammendo.workers.lane import Apparatus, Bench
from rammendo.workers.local import open_workshop

R = TypeVar("R")


@dataclass(frozen=True)
class Kit:
    """What must be the same on every machine of a run."""

    rammendo: str
    axe: str
    browser: str
    lost_sandbox: bool = False

    @classmethod
    def here(cls, browser: str, lost_sandbox: bool = False) -> "Kit":
        return cls(__version__, hashlib.sha256(axe_source().encode()).hexdigest()[:12], browser, lost_sandbox)

    def difference(self, wanted: "Kit") -> str | None:
        for part in ("rammendo", "axe", "browser"):
            if getattr(self, part) != getattr(wanted, part):
                return f"its {part} is {getattr(self, part)}, and this run's is {getattr(wanted, part)}"
        return None


@dataclass(frozen=True)
class Done(Generic[R]):
    result: R
    blobs: list[bytes]


@dataclass(frozen=True)
class Refusal:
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


class _Outpost:
    """A workshop on an event loop of its own, so that no page can stall the worker's heartbeat."""

    def __init__(self, apparatus: Apparatus, lanes: int) -> None:
        for folder in apparatus.scan.folders.values() if apparatus.scans else ():
            if not Path(folder).is_dir():
                raise UsageError(f"it has no folder {folder}. Local folders must be at the same path on every worker.")
        self._loop, self._open = asyncio.new_event_loop(), AsyncExitStack()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        try:
            self.workshop = self.wait(self._open.enter_async_context(open_workshop(apparatus, lanes, None)))
            self.kit = Kit.here(self.wait(self.workshop.browser_version()), self.workshop.lost_sandbox)
        except UsageError:
            self.close()
            raise
        self.free: queue.SimpleQueue[Bench] = queue.SimpleQueue()
        for bench in self.workshop.benches:
            self.free.put(bench)

    def wait(self, work: Coroutine[Any, Any, R]) -> R:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        self.wait(self._open.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)


_outposts: dict[str, _Outpost] = {}
_opening = threading.Lock()


def _worker() -> Any:
    from distributed import get_worker

    return get_worker()


def _outpost(token: str, apparatus: Apparatus) -> _Outpost:
    with _opening:
        if token not in _outposts:
            _outposts[token] = _Outpost(apparatus, _worker().state.nthreads)
        return _outposts[token]


def identity(apparatus: Apparatus) -> Apparatus:
    return apparatus


def describe(token: str, apparatus: Apparatus) -> Kit:
    return _outpost(token, apparatus).kit


def catalogue(token: str, apparatus: Apparatus, views: list[View]) -> Catalogue:
    outpost = _outpost(token, apparatus)
    return outpost.wait(outpost.workshop.catalogue(views))


def run_job(token: str, apparatus: Apparatus, wanted: Kit, job: Job[R], blobs: CarriedBlobs) -> Done[R] | Refusal:
    """A worker that joined late is vetted here."""
    try:
        outpost = _outpost(token, apparatus)
    except UsageError as error:
        return Refusal(_worker().address, str(error).removesuffix("."))
    if difference := outpost.kit.difference(wanted):
        return Refusal(_worker().address, difference)
    bench = outpost.free.get()
    try:
        return Done(outpost.wait(job.run(bench, blobs)), list(blobs.made.values()))
    finally:
        outpost.free.put(bench)


async def close(token: str) -> None:
    if outpost := _outposts.pop(token, None):
        await asyncio.to_thread(outpost.close)
