"""What the stages know of workers. Local lanes and a cluster run the same jobs."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from rammendo.checks.catalogue import Catalogue
from rammendo.model.settings import View
from rammendo.store.blobs import Blobs
from rammendo.workers.lane import Lane

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class Job(Protocol[R_co]):
    # The host that it loads pages from, and the frozen page that it opens, if any.
    @property
    def host(self) -> str | None: ...

    @property
    def frozen(self) -> str | None: ...

    async def run(self, lane: Lane, blobs: Blobs) -> R_co: ...

    def lost(self, reason: str) -> R_co:
        """The record of a job that could not be run to its end."""


class Workers(Protocol):
    async def browser_version(self) -> str: ...

    async def catalogue(self, views: Iterable[View]) -> Catalogue:
        """Also refuses views that the browser cannot show."""

    async def run(self, jobs: Iterable[Job[R]], blobs: Blobs, take: Callable[[R], None]) -> None:
        """Calls `take` once for each job, as it ends."""

    async def run_in_series(self, series: Iterable[Iterable[Job[R]]], blobs: Blobs, take: Callable[[R], None]) -> None:
        """Like `run`, for jobs that are quicker on a lane that has just run another of their series."""

    @property
    def lost_sandbox(self) -> bool: ...
