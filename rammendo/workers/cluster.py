"""`--cluster`: hands jobs to the workers of a Dask scheduler. The run, the key and the cap stay here."""

import asyncio
import logging
import time
import uuid
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from itertools import zip_longest
from typing import Any, TypeVar

from rammendo.checks.catalogue import Catalogue
from rammendo.model.settings import View
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage
from rammendo.util.errors import UsageError, first_line
from rammendo.workers import cluster_worker
from rammendo.workers.interface import Job
from rammendo.workers.lane import WorkerSetup

R = TypeVar("R")

CONNECT_DEADLINE = 15
NO_WORKER_DEADLINE = 120
# Jobs sent ahead for each thread, so that none waits for the coordinator.
AHEAD = 2
MOST_HELD_BACK = 1000


class Cluster:
    def __init__(self, client: Any, setup: WorkerSetup) -> None:
        self._client, self._per_host, self._token = client, setup.scan.per_host, uuid.uuid4().hex
        # Dask sends a task's result to each worker only once, and makes it again if the worker that held it dies.
        self._shared = client.submit(cluster_worker.identity, setup, pure=False)
        self._refused: set[str] = set()
        self.lost_sandbox = False

    async def _workers(self) -> dict[str, int]:
        threads: dict[str, int] = await self._client.nthreads()
        return {address: count for address, count in threads.items() if address not in self._refused}

    async def vet(self) -> None:
        """Waits for a first worker, and refuses a cluster whose workers would not measure alike."""
        deadline = time.monotonic() + NO_WORKER_DEADLINE
        while not (workers := sorted(await self._workers())):
            if time.monotonic() > deadline:
                raise UsageError(f"No worker joined the cluster within {NO_WORKER_DEADLINE} s.")
            await asyncio.sleep(0.1)
        asked = [
            self._client.submit(cluster_worker.describe, self._token, self._shared, workers=[w], pure=False)
            for w in workers
        ]
        toolchains = {}
        for worker, future in zip(workers, asked, strict=True):
            try:
                toolchains[worker] = await asyncio.wait_for(future, NO_WORKER_DEADLINE)
            except (UsageError, ImportError, TimeoutError) as error:
                raise UsageError(f"The worker {worker} cannot be used: {first_line(error)}") from error
        self._toolchain = cluster_worker.Toolchain.here(toolchains[workers[0]].browser)
        for worker, toolchain in toolchains.items():
            if difference := toolchain.difference(self._toolchain):
                raise UsageError(f"The worker {worker} is refused: {difference}.")
        self.lost_sandbox = any(toolchain.lost_sandbox for toolchain in toolchains.values())

    async def browser_version(self) -> str:
        return self._toolchain.browser

    async def catalogue(self, views: Iterable[View]) -> Catalogue:
        catalogue: Catalogue = await self._client.submit(
            cluster_worker.catalogue, self._token, self._shared, list(views), pure=False
        )
        return catalogue

    async def run(self, jobs: Iterable[Job[R]], blobs: Blobs, take: Callable[[R], None]) -> None:
        queue, flying = _Queue(jobs, self._per_host), dict[asyncio.Task[R], Job[R]]()
        last_seen = time.monotonic()
        try:
            while True:
                workers = await self._workers()
                while len(flying) < max(AHEAD * sum(workers.values()), 1) and (job := queue.next(flying.values())):
                    flying[asyncio.create_task(self._run_one(job, blobs))] = job
                if not flying:
                    return
                last_seen = time.monotonic() if workers else last_seen
                if time.monotonic() - last_seen > NO_WORKER_DEADLINE:
                    raise UsageError(f"the cluster has had no usable worker for {NO_WORKER_DEADLINE} s")
                for task in (await asyncio.wait(flying, timeout=1, return_when=asyncio.FIRST_COMPLETED))[0]:
                    del flying[task]
                    take(task.result())
        except ConnectionError as error:
            raise UsageError(f"the scheduler was lost: {first_line(error)}") from error
        finally:
            for task in flying:
                task.cancel()
            await asyncio.gather(*flying, return_exceptions=True)

    async def run_in_series(self, series: Iterable[Iterable[Job[R]]], blobs: Blobs, take: Callable[[R], None]) -> None:
        """Dask chooses the worker. The series take turns, so that workers do not queue for one host."""
        await self.run((job for turn in zip_longest(*series) for job in turn if job), blobs, take)

    async def _run_one(self, job: Job[R], blobs: Blobs) -> R:
        """Dask runs a job again when its worker dies. Only this process writes, so nothing is counted twice."""
        from distributed import KilledWorker

        names = [job.frozen, *FrozenPage.load(blobs, job.frozen).blob_names()] if job.frozen else []
        given = cluster_worker.CarriedBlobs({name: blobs.get(name) for name in names})
        while True:
            allowed = sorted(await self._workers()) if self._refused else None
            if allowed == []:
                await asyncio.sleep(0.5)
                continue
            future = self._client.submit(
                cluster_worker.run_job,
                self._token,
                self._shared,
                self._toolchain,
                job,
                given,
                workers=allowed,
                pure=False,
            )
            try:
                outcome: cluster_worker.Done[R] | cluster_worker.WorkerRefusal = await future
            except KilledWorker:
                return job.lost("every worker that took this job died")
            except Exception as error:  # Dask raises the worker's error, or its own when the scheduler goes
                raise UsageError(f"the cluster failed: {type(error).__name__}: {first_line(error)}") from error
            if isinstance(outcome, cluster_worker.WorkerRefusal):
                if outcome.worker not in self._refused:
                    logging.getLogger("rammendo").warning("The worker %s is refused: %s.", outcome.worker, outcome.why)
                self._refused.add(outcome.worker)
                continue
            for content in outcome.blobs:
                blobs.put(content)
            return outcome.result

    async def close(self) -> None:
        with suppress(OSError, TimeoutError, RuntimeError):  # a worker that is gone has no browser left to close
            await asyncio.wait_for(
                self._client.run(cluster_worker.close, self._token, on_error="ignore"), CONNECT_DEADLINE
            )


class _Queue:
    """The next job whose host is not busy enough already."""

    def __init__(self, jobs: Iterable[Job[Any]], per_host: int) -> None:
        self._jobs: Iterator[Job[Any]] = iter(jobs)
        self._per_host, self._held = per_host, deque[Job[Any]]()

    def next(self, flying: Iterable[Job[Any]]) -> Job[Any] | None:
        busy = Counter(job.host for job in flying if job.host)
        for job in self._held:
            if busy[job.host or ""] < self._per_host:
                self._held.remove(job)
                return job
        while len(self._held) < MOST_HELD_BACK and (fresh := next(self._jobs, None)):
            if busy[fresh.host or ""] < self._per_host:
                return fresh
            self._held.append(fresh)
        return None


@asynccontextmanager
async def open_cluster(address: str, setup: WorkerSetup) -> AsyncIterator[Cluster]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--cluster needs Dask: install rammendo[cluster].") from error
    connect: Any = Client
    try:
        client = await connect(address, asynchronous=True, timeout=CONNECT_DEADLINE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}: {first_line(error)}") from error
    cluster = Cluster(client, setup)
    try:
        await cluster.vet()
        yield cluster
    finally:
        await cluster.close()
        await client.close()
