"""Starts a run from sites. All that the user can get wrong is checked before its folder is made."""

import hashlib
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from rammendo import __version__
from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.browser.scripts import axe_source
from rammendo.model.settings import Manifest, RunStatus, Versions
from rammendo.pipeline.from_run import Plan, derive_runs, label_of
from rammendo.pipeline.runner import Runner
from rammendo.pipeline.stages.scan import list_pages, take_shard
from rammendo.plan import resolve
from rammendo.plan.options import Options
from rammendo.scan.config import read_config
from rammendo.scan.secrets import Secrets
from rammendo.scan.sources import Sources
from rammendo.store.blobs import Blobs
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.util.errors import UsageError
from rammendo.util.urls import loopback_hosts
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.opening import open_workers
from rammendo.workers.progress import Progress

DEFAULT_LIST = "sites.txt"


async def from_sites(
    sites: Sequence[str], options: Options, progress: Progress, dry_run: bool, fixer: Fixer | None = None
) -> list[Path]:
    """Returns the folders of the runs: one, or one for each model."""
    if options.rejudge:
        raise UsageError("--rejudge needs a run that holds replies: rammendo verify RUN --rejudge.")
    if not sites and not Path(DEFAULT_LIST).is_file():
        raise UsageError(f"Name the pages to scan, or list them in {DEFAULT_LIST}. `rammendo demo` shows an example.")
    prompt, config, sources = Prompt.load(options.prompt), read_config(options.config), Sources(options.web_root)
    sources.read(sites or [DEFAULT_LIST])
    plan = Plan.make(options, None, fixer, dry_run)
    secrets = Secrets()
    scan = secrets.withhold(resolve.scan_settings(options, config, sources))
    for prefix in ("", *scan.sites):
        secrets.site_for(scan, prefix)
    # Several fixers, or replies that name findings, need the scan as a run of its own first.
    in_two_steps = not dry_run and (len(plan.asks) > 1 or plan.replies is not None)
    settings = resolve.new_settings(options, scan, prompt, plan.asks[0], dry_run or in_two_steps)
    axe = axe_source(options.axe_script)
    pages, notes = list_pages(sources, scan, secrets)
    if not pages:
        raise UsageError(f"There is no page to scan. {' '.join(f'{note.detail}.' for note in notes[:3])}".strip())
    if settings.shard:
        pages, shard = take_shard(pages, settings.shard, scan.discovery.crawl)
        settings = settings.model_copy(update={"shard": shard})

    setup = WorkerSetup(axe, scan, scans=True, loopback_hosts=loopback_hosts(page.address for page in pages))
    async with open_workers(setup, options.lanes, options.browser, options.cluster) as workers:
        catalogue = await workers.catalogue(site.view for site in (scan.defaults, *scan.sites.values()))
        versions = Versions(
            rammendo=__version__,
            python=platform.python_version(),
            playwright=version("playwright"),
            browser=await workers.browser_version(),
            axe=catalogue.version,
            axe_sha256=hashlib.sha256(axe.encode()).hexdigest(),
        )
        manifest = Manifest(
            created=now(),
            settings=settings,
            versions=versions,
            enabled_rules=catalogue.select(scan),
            notes=tuple(notes),
        )
        nested = in_two_steps and len(plan.asks) > 1
        label = "models" if nested else "scan" if settings.dry_run else label_of(settings.ask)
        top = make_folder(options.out if nested or not in_two_steps else None, label)
        folder = make_folder(top / "scan", "") if nested else top
        Blobs(folder).put(axe.encode())
        runner = Runner(workers, options, progress, secrets, fixer)
        await runner.finish([RunWriter.create(folder, manifest, prompt.text, pages)])
        if not in_two_steps or (scanned := StoredRun(folder)).manifest.status is not RunStatus.COMPLETE:
            return [folder]
        runs = derive_runs(scanned, plan, options, top if nested else options.out, None)
        await runner.finish(runs)
        return [run.folder for run in runs]
