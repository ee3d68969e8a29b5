"""Finishes a run in place, with the settings that it was started with."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.ask.service import key_for
from rammendo.model.records import Page, Verdict
from rammendo.model.settings import FixerKind, Settings
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.runner import Runner
from rammendo.pipeline.stages.ask import open_questions
from rammendo.plan import resolve
from rammendo.plan.options import Options, spelled
from rammendo.scan.secrets import Secrets
from rammendo.store.run import MANIFEST, find_run, is_run, read_manifest
from rammendo.store.writer import RunWriter
from rammendo.util.errors import UsageError
from rammendo.util.urls import loopback_hosts
from rammendo.workers.opening import open_workers
from rammendo.workers.progress import Progress

# These change how fast a run goes or how far, and never what it finds.
FREE = ("lanes", "browser", "cluster", "concurrency", "max_cost", "api_key_env")


def _family(name: str | Path, options: Options) -> list[Path]:
    """The run, and those that share its cap. The folder that holds such runs stands for all of them."""
    inside = sorted(path.parent for path in Path(name).glob(f"*/{MANIFEST}")) if not is_run(Path(name)) else []
    siblings = [folder for folder in inside if read_manifest(folder).settings.ask.shares_cap_with]
    folder = siblings[0] if siblings else find_run(name)
    others = [folder.resolve().parent / other for other in read_manifest(folder).settings.ask.shares_cap_with]
    if (missing := [other.name for other in others if not is_run(other)]) and options.max_cost is None:
        raise UsageError(
            f"{folder} shares its cap with {', '.join(missing)}, which is not beside it. "
            "Give --max-cost for those that are."
        )
    return [folder, *(other for other in others if is_run(other))]


def _refuse_changes(settings: Settings, options: Options, models: list[str]) -> None:
    scan = settings.scan
    stored: dict[str, Any] = {
        name: value
        for part in (scan, scan.discovery, settings.questions, settings.ask, settings.judge)
        for name, value in dict(part).items()
    }
    stored |= {"seed": settings.seed, "inject_fault": settings.faults, "model": sorted(models)}
    spelling: dict[str, Callable[[], object]] = {
        "model": lambda: sorted(options.model),
        "prompt": lambda: Prompt.load(options.prompt).info,
        "base_url": lambda: resolve.base_url(options.base_url),
        "inject_fault": lambda: resolve.faults(options),
    }
    for name, value in options.given().items():
        wanted = (
            spelling[name]()
            if name in spelling
            else resolve.listed(value)
            if isinstance(value, list | tuple)
            else value
        )
        harmless = name in FREE or (name == "local_only" and settings.scan.local_only)
        if not harmless and stored.get(name) != wanted:
            raise UsageError(
                f"{spelled(name)} would change this run's results. Resume without it, or start a new run with it."
            )


async def resume_run(name: str | Path, options: Options, progress: Progress, fixer: Fixer | None = None) -> list[Path]:
    resolve.check(options)
    with ExitStack() as held:
        runs = []
        for folder in _family(name, options):
            runs.append(RunWriter.hold(folder))
            held.callback(runs[-1].release)
        first = runs[0]
        pending = [page for page in first.read(Page) if page.pending]
        scans = not first.manifest.planned and not first.manifest.scanned_in
        options = replace(options, local_only=options.local_only and scans)
        _refuse_changes(first.manifest.settings, options, [run.manifest.settings.ask.model for run in runs])
        changed = {name: value for name, value in options.given().items() if name in ("max_cost", "api_key_env")}
        asks = [run.manifest.settings.ask.model_copy(update=changed) for run in runs]
        for run, ask in zip(runs, asks, strict=True):
            idle = run.manifest.settings.dry_run or run.manifest.rejudged
            will_ask = not idle and (
                not run.manifest.planned or ask.attempts > 1 or open_questions(run, retry_errors=True)
            )
            if will_ask and ask.kind is FixerKind.MODEL:
                key_for(ask)
            if will_ask and ask.kind is FixerKind.CUSTOM and not fixer:
                raise UsageError(
                    f"{run.folder} has a fixer of your own, so resume it with rammendo.api.resume(run, fixer=...)."
                )
        secrets, scan = Secrets(), first.manifest.settings.scan
        for page in pending:
            secrets.site_for(scan, page.address)
        for folder_name in scan.folders.values() if pending else ():
            if not Path(folder_name).is_dir():
                raise UsageError(f"The folder {folder_name} is gone, and {first.folder} has pages left to scan.")
        hosts = loopback_hosts(page.address for page in first.read(Page))
        setup = replace(replay_setup(first), scans=scans, loopback_hosts=hosts)
        async with open_workers(setup, options.lanes, options.browser, options.cluster) as workers:
            _refuse_other_browser(first, await workers.browser_version(), scans)
            for run, ask in zip(runs, asks, strict=True):
                run.reopen()
                run.update(settings=run.manifest.settings.model_copy(update={"ask": ask}))
            await Runner(workers, options, progress, secrets, fixer).finish(runs)
    return [run.folder for run in runs]


def _refuse_other_browser(run: RunWriter, browser: str, scans: bool) -> None:
    versions = run.manifest.versions
    began_with = versions.browser if scans else versions.judge_browser if next(run.read(Verdict), None) else None
    # Within a major version, browsers differ by security fixes and not in how they render.
    if began_with and began_with.split(".")[0] != browser.split(".")[0]:
        way_on = "Scan again" if scans else f"`verify {run.folder} --rejudge` judges its replies afresh, for free"
        raise UsageError(
            f"{run.folder} began with Chromium {began_with}, and this is {browser}. {way_on}, or give --browser."
        )
