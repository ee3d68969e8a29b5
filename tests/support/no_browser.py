"""Stands in for the browser in tests of asking and paying, where what the judge says does not matter."""

from contextlib import asynccontextmanager

from rammendo.ask import retries
from rammendo.model.records import Judgement
from rammendo.model.values import Trial
from rammendo.pipeline import runner

REASON = "made up by a test that runs no browser"


class NoBrowser:
    """It passes every fix that reaches it, and fails every control."""

    lost_sandbox = False

    async def browser_version(self):
        return "0.0"

    async def run(self, jobs, blobs, take):
        for job in jobs:
            take([_made_up(record) for record in job.lost(REASON)])


def _made_up(record):
    if not isinstance(record, Judgement):
        return record
    return record.model_copy(update={"trial": Trial.HARMFUL if record.control else Trial.VERIFIED})


@asynccontextmanager
async def _open(*_):
    yield NoBrowser()


def install():
    runner.open_workers = _open
    retries.FIRST_WAIT = 0.01
