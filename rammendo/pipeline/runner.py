"""Takes runs through their stages, and seals them however that ends."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from rammendo.ask.custom import Fixer
from rammendo.model.records import Note
from rammendo.model.settings import RunStatus, StopReason
from rammendo.pipeline.stages.adopt import adopt_answers, is_merging, shards_causes
from rammendo.pipeline.stages.causes import originals_from_sites, record_causes
from rammendo.pipeline.stages.requests import plan_requests
from rammendo.pipeline.stages.scan import scan_pages
from rammendo.pipeline.stop import Stop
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


def workers_for(setup: WorkerSetup, resources: Resources) -> AbstractAsyncContextManager[Workers]:
    return open_workers(setup, resources.lanes, resources.browser, resources.cluster)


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
                await plan_requests(run, self.workers, self.progress, notes, self.since)
            if is_merging(run):
                adopt_answers(run)
        if runs[0].manifest.settings.dry_run:
            return None
        # A dry run does not pay for importing these, or the judge.
        from rammendo.pipeline.answering import answer
        from rammendo.pipeline.stages.ask import Asker

        asker = Asker(runs, self.resources.concurrency, self.progress, self.fixer)
        return await answer(runs, asker, self.workers, self.progress, self.asks, self.cancels)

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
