"""Takes runs through their stages, and seals them however that ends."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from rammendo.ask.custom import Fixer
from rammendo.ask.failures import BatchCancelled, ServiceStopped
from rammendo.model.records import Note, Verdict
from rammendo.model.settings import JUDGE_VERSION, RunStatus, StopReason
from rammendo.pipeline.stages.adopt import adopt_answers, is_merging, shards_causes
from rammendo.pipeline.stages.ask import Asker
from rammendo.pipeline.stages.causes import originals_from_sites, record_causes
from rammendo.pipeline.stages.judge import judge_answers
from rammendo.pipeline.stages.pictures import illustrate
from rammendo.pipeline.stages.requests import plan_requests
from rammendo.pipeline.stages.scan import scan_pages
from rammendo.plan.resources import Resources
from rammendo.report.summary import summarise
from rammendo.scan.causes.originals import Originals
from rammendo.scan.secrets import Secrets
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter
from rammendo.util.errors import UsageError, first_line
from rammendo.workers.interface import Workers
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.opening import open_workers
from rammendo.workers.progress import Progress

NO_SANDBOX = Note(kind="no_sandbox", detail="Chromium's sandbox does not work as root, or on this machine")


@dataclass(frozen=True)
class Stop:
    """Why a run ended before its work was done."""

    reason: StopReason
    text: str


def workers_for(setup: WorkerSetup, resources: Resources) -> AbstractAsyncContextManager[Workers]:
    return open_workers(setup, resources.lanes, resources.browser, resources.cluster)


def _record_judge(run: RunWriter, browser: str) -> None:
    """A resumed or merged run keeps the verdicts that it has, and says so if another judge gave them."""
    versions, notes = run.manifest.versions, run.manifest.notes
    if versions.judge not in (None, JUDGE_VERSION) and (kept := sum(1 for _ in run.read(Verdict))):
        detail = f"version {versions.judge}, and this is {JUDGE_VERSION}; `verify RUN --rejudge` judges them afresh"
        notes += (Note(kind="other_judge", detail=detail, count=kept),)
    run.update(versions=versions.model_copy(update={"judge_browser": browser, "judge": JUDGE_VERSION}), notes=notes)


@dataclass
class Runner:
    workers: Workers
    resources: Resources
    progress: Progress
    secrets: Secrets = field(default_factory=Secrets)
    fixer: Fixer | None = None
    asks: bool = True
    cancels: bool = False
    since: StoredRun | None = None

    async def finish(self, runs: Sequence[RunWriter]) -> None:
        """The runs share one cap. Each is sealed and released, whatever happens."""
        stopped: Stop | None = Stop(StopReason.CRASH, "rammendo crashed")
        try:
            stopped = await self._work(runs)
        except asyncio.CancelledError:
            stopped = Stop(StopReason.INTERRUPTED, "it was interrupted")
        except UsageError as error:
            stopped = Stop(StopReason.SETUP, str(error).removesuffix("."))
        except OSError as error:
            stopped = Stop(StopReason.DISK, f"it could not be written: {error.strerror or first_line(error)}")
        finally:
            for run in runs:
                self._seal(run, stopped)

    async def _work(self, runs: Sequence[RunWriter]) -> Stop | None:
        """Returns why the work stopped early, if it did."""
        for run in runs:
            notes = []
            if run.manifest.still_scanning:
                notes = await scan_pages(run, self.workers, self.secrets, self.progress, self.since)
                notes += record_causes(run, originals_from_sites(run.manifest.settings.scan, self.secrets))
                if self.workers.lost_sandbox:
                    notes.append(NO_SANDBOX)
            elif is_merging(run) and not run.manifest.planned:
                notes = record_causes(run, Originals(known=shards_causes(run)))
            if not run.manifest.planned:
                await plan_requests(run, self.workers, self.progress, notes)
            if is_merging(run):
                adopt_answers(run)
        if runs[0].manifest.settings.dry_run:
            return None
        browser = await self.workers.browser_version()
        for run in runs:
            _record_judge(run, browser)
        stopped = await self._ask_and_judge(runs)
        if stopped and stopped.reason is StopReason.SERVICE:
            return stopped
        for run in runs:
            await illustrate(run, self.workers, self.progress)
        return stopped

    async def _ask_and_judge(self, runs: Sequence[RunWriter]) -> Stop | None:
        asker = Asker(runs, self.resources.concurrency, self.progress, self.fixer)
        stopped, first_round = None, True
        while True:
            try:
                asked = self.asks and await asker.ask(self.cancels)
            except BatchCancelled as stop:
                asked, stopped = False, Stop(StopReason.CANCELLED, str(stop))
            except ServiceStopped as stop:
                asked, stopped = False, Stop(StopReason.SERVICE, f"the service stopped it: {stop}")
            for run in runs:
                await judge_answers(run, self.workers, self.progress, retry_crashes=first_round)
            # A further attempt needs the verdict on the one before it.
            has_further_attempts = any(run.manifest.settings.ask.attempts != 1 for run in runs)
            may_have_new_verdicts = asked or first_round
            if stopped or not has_further_attempts or not may_have_new_verdicts:
                break
            first_round = False
        budget = asker.budget
        if budget.refused is not None and not stopped:
            why = f"${budget.spent:.4f} is spent, and the next call could cost ${budget.refused:.4f}"
            return Stop(StopReason.CAP, f"the cap of ${budget.cap:g} was reached: {why}")
        return stopped

    def _seal(self, run: RunWriter, stopped: Stop | None) -> None:
        try:
            if stopped:
                run.seal(RunStatus.INCOMPLETE, stopped.text, summarise, stopped.reason)
            else:
                run.seal(RunStatus.COMPLETE, None, summarise)
        except OSError as error:
            self.progress.say(
                f"{run.folder} could not be sealed: {error.strerror}. What it holds is safe; make room and resume it."
            )
        else:
            if not run.manifest.settings.dry_run:
                from rammendo.report.publish import write_own_report  # a dry run does not pay for the import

                write_own_report(run.folder, self.progress.say)
        finally:
            run.release()
