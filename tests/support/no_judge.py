"""Stands in for the judge in tests of asking and paying. A browser starts only if there are pages to scan."""

from contextlib import asynccontextmanager

from rammendo.ask import retries
from rammendo.judge.trial import TrialResult
from rammendo.judge.verdict import Outcome
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.values import Trial
from rammendo.pipeline import runner
from rammendo.trials.job import TrialJob
from rammendo.trials.planner import Planner
from rammendo.workers.opening import open_workers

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

    async def run_in_series(self, series, blobs, take):
        await self._scanner.run_in_series(series, blobs, take)

    async def run(self, jobs, blobs, take):
        for job in jobs:
            take([(key, _passed(one)) for key, one in job.attempts] if isinstance(job, TrialJob) else job.lost(REASON))


def _passed(attempt):
    outcome = Outcome.of(Trial.VERIFIED, Reason(ReasonCode.PASSES, REASON))
    return TrialResult({finding.id: outcome for finding in attempt.findings})


def _finish_failing_controls(planner, candidate, outcomes, finish=Planner._finish):
    for finding_id, outcome in outcomes.items():
        if planner._pending[candidate, finding_id].record.control:
            outcomes[finding_id] = outcome.model_copy(update={"trial": Trial.HARMFUL})
    finish(planner, candidate, outcomes)


@asynccontextmanager
async def _open(setup, *resources):
    if setup.scans:
        async with open_workers(setup, *resources) as scanner:
            yield NoJudge(scanner)
    else:
        yield NoJudge()


def install():
    runner.open_workers = _open
    Planner._finish = _finish_failing_controls
    retries.FIRST_WAIT = 0.01
