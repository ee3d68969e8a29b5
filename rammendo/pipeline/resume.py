"""Finishes a run in place, with the settings that it was started with."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from rammendo.ask.batches import is_open
from rammendo.ask.providers.keys import key_for
from rammendo.model.records import Call, Page, Verdict
from rammendo.model.settings import FixerKind
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.runner import Runner, workers_for
from rammendo.pipeline.stages.adopt import is_merging
from rammendo.pipeline.stages.ask import open_questions
from rammendo.plan.resume import ResumePlan
from rammendo.scan.secrets import Secrets
from rammendo.store.frozen_check import check_frozen_pages
from rammendo.store.writer import RunWriter
from rammendo.upgrade.runs import upgrade
from rammendo.util.errors import UsageError
from rammendo.util.urls import loopback_hosts
from rammendo.workers.progress import Progress


async def resume_run(plan: ResumePlan, progress: Progress, cancel: bool = False) -> list[Path]:
    """With `cancel`, the open batches are cancelled, what they had answered is judged, and nothing more is sent."""
    with ExitStack() as held:
        runs = []
        for folder in plan.runs:
            runs.append(RunWriter.hold(folder))
            held.callback(runs[-1].release)
            upgrade(runs[-1])
        first = runs[0]
        if cancel and not any(is_open(call) for run in runs for call in run.read(Call)):
            raise UsageError(f"{first.folder} has no batch that is still open.")
        scans, asks = first.manifest.still_scanning, list(plan.runs.values())
        if scans and plan.may_not_scan:
            raise UsageError(plan.may_not_scan)
        pending = [page for page in first.read(Page) if page.pending and scans]
        merging = is_merging(first)
        asking = [run for run in runs if not merging and _may_have_questions(run)]
        for run in asking:
            _check_fixer(run, plan)
        if not first.manifest.settings.dry_run:
            for run in runs:
                check_frozen_pages(run)
        secrets, scan = Secrets(), first.manifest.settings.scan
        if pending:
            secrets.check(scan, (page.address for page in pending if not page.discovered))
            for name in scan.folders.values():
                if not Path(name).is_dir():
                    raise UsageError(f"The folder {name} is gone, and {first.folder} has pages left to scan.")
        hosts = loopback_hosts(page.address for page in first.read(Page))
        setup = replace(replay_setup(first), scans=scans, loopback_hosts=hosts)
        async with workers_for(setup, plan.resources) as workers:
            _refuse_other_browser(first, await workers.browser_version(), scans)
            for run, ask in zip(runs, asks, strict=True):
                run.reopen()
                run.update(settings=run.manifest.settings.model_copy(update={"ask": ask}))
            await Runner(
                workers, plan.resources, progress, secrets, plan.custom, asks=bool(asking), cancels=cancel
            ).finish(runs)
    return [run.folder for run in runs]


def _may_have_questions(run: RunWriter) -> bool:
    manifest = run.manifest
    if manifest.settings.dry_run or manifest.rejudged:
        return False
    return not manifest.planned or manifest.settings.ask.attempts > 1 or bool(open_questions(run, retry_errors=True))


def _check_fixer(run: RunWriter, plan: ResumePlan) -> None:
    ask = plan.runs[run.folder]
    if objection := plan.may_not_ask.get(run.folder):
        raise UsageError(objection)
    if ask.kind is FixerKind.MODEL:
        key_for(ask)
    if ask.kind is FixerKind.CUSTOM and not plan.custom:
        raise UsageError(
            f"{run.folder} has a fixer of your own, so resume it with rammendo.api.resume(run, fixer=...)."
        )


def _refuse_other_browser(run: RunWriter, browser: str, scans: bool) -> None:
    versions = run.manifest.versions
    if not scans and next(run.read(Verdict), None) is None:
        return
    began_with = versions.browser if scans else versions.judge_browser
    # Within a major version, browsers differ by security fixes and not in how they render.
    if began_with and began_with.split(".")[0] != browser.split(".")[0]:
        advice = "Scan again" if scans else f"`verify {run.folder} --rejudge` judges its replies afresh, for free"
        raise UsageError(
            f"{run.folder} began with Chromium {began_with}, and this is {browser}. {advice}, or give --browser."
        )
