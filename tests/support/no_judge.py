"""Stands in for the judge in tests of asking and paying. A browser starts only if there are pages to scan."""

from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import chain

from rammendo.ask import retries
from rammendo.model.records import Judgement
from rammendo.model.values import Trial
from rammendo.pipeline import runner
from rammendo.workers.opening import open_workers
from rammendo.workers.replay_jobs import Attempted

REASON = "made up by a test that runs no judge"


class NoJudge:
    """It passes every fix that reaches it, and fails every control."""

    lost_sandbox = False

    def __init__(self, scanner=None):
        self._scanner = scanner

    async def browser_version(self):
        return "0.0"

    async def catalogue(self, views):
        return await self._scanner.catalogue(views)

    async def run(self, jobs, blobs, take):
        jobs = iter(jobs)
        for job in jobs:
            if job.frozen is None:
                return await self._scanner.run(chain([job], jobs), blobs, take)
            take([_made_up(record) for record in job.lost(REASON)])
        return None


def _made_up(record):
    if isinstance(record, Attempted):
        return replace(record, records=[_made_up(one) for one in record.records], damage=None)
    if not isinstance(record, Judgement):
        return record
    return record.model_copy(update={"trial": Trial.HARMFUL if record.control else Trial.VERIFIED})


@asynccontextmanager
async def _open(setup, *resources):
    if setup.scans:
        async with open_workers(setup, *resources) as scanner:
            yield NoJudge(scanner)
    else:
        yield NoJudge()


def install():
    runner.open_workers = _open
    retries.FIRST_WAIT = 0.01
