"""Starts a run from sites. All that the user can get wrong is checked before its folder is made."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path

from rammendo import __version__
from rammendo.model.records.findings import AXE
from rammendo.model.settings import Manifest, RunStatus, SoftwareVersions
from rammendo.pipeline.from_run import derive_runs
from rammendo.pipeline.runner import Runner, workers_for
from rammendo.pipeline.stages.scan import list_pages, take_shard
from rammendo.plan.privacy import private_once_scanned, refusal_to_send
from rammendo.plan.scan import ScanPlan
from rammendo.plan.verify import VerifyPlan
from rammendo.store.blobs import Blobs
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.util.errors import UsageError
from rammendo.util.urls import loopback_hosts
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.progress import Progress


async def from_sites(plan: ScanPlan, progress: Progress) -> list[Path]:
    """Returns the folders of the runs: one, or one for each model."""
    settings, scan, axe = plan.settings, plan.settings.scan, plan.axe
    pages, notes = list_pages(plan.sources, scan, plan.secrets)
    if not pages:
        raise UsageError(f"There is no page to scan. {' '.join(f'{note.detail}.' for note in notes[:3])}".strip())
    scan, pages = plan.secrets.withhold_addresses(scan, pages)
    if plan.refuses_private and (private := private_once_scanned(pages, scan, plan.secrets)):
        raise refusal_to_send(private, "`scan --dry-run`, and then `show latest --requests`")
    settings, notes = settings.model_copy(update={"scan": scan}), plan.secrets.redact(notes)
    if settings.shard:
        pages, shard = take_shard(pages, settings.shard, settings.shards_by_site)
        settings = settings.model_copy(update={"shard": shard})

    setup = WorkerSetup(axe, scan, scans=True, loopback_hosts=loopback_hosts(page.address for page in pages))
    async with workers_for(setup, plan.resources) as workers:
        catalogue = await workers.catalogue(scan.views())
        versions = SoftwareVersions(
            rammendo=__version__,
            python=platform.python_version(),
            playwright=version("playwright"),
            browser=await workers.browser_version(),
            axe=catalogue.by_checker[AXE].version,
            axe_sha256=hashlib.sha256(axe.encode()).hexdigest(),
        )
        manifest = Manifest(
            created=now(),
            settings=settings,
            versions=versions,
            enabled_rules=catalogue.select(scan),
            notes=(*notes, *catalogue.notes()),
        )
        folder, verified_in = _make_folders(plan)
        Blobs(folder).put(axe.encode())
        runner = Runner(workers, plan.resources, progress, plan.secrets, plan.answers.custom, since=plan.since)
        await runner.finish([RunWriter.create(folder, manifest, plan.prompt.text, pages)])
        if not plan.in_two_steps or (scanned := StoredRun(folder)).manifest.status is not RunStatus.COMPLETE:
            return [folder]
        second_step = VerifyPlan(scanned, plan.out, plan.resources, plan.answers, settings, plan.prompt.text)
        runs = derive_runs(second_step, verified_in)
        await runner.finish(runs)
        return [run.folder for run in runs]


def _make_folders(plan: ScanPlan) -> tuple[Path, Path | None]:
    """The scan's folder, and where the runs of a second step go. None leaves that to the default."""
    if plan.in_two_steps and len(plan.answers.fixers) > 1:
        top = make_folder(plan.out, "models")
        return make_folder(top / "scan", ""), top
    label = "scan" if plan.settings.dry_run else plan.answers.fixers[0].label
    if plan.in_two_steps:
        return make_folder(None, label), plan.out
    return make_folder(plan.out, label), None
