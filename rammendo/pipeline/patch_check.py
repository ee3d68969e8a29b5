"""`patch --check`: scans an unpatched and a patched copy of a static site, and compares the runs as `diff` does."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from rammendo.compare.changes import compare_sites
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Page
from rammendo.model.settings import Discovery, Manifest, RunStatus
from rammendo.patch.account import Rescan
from rammendo.patch.check.copies import StaticPage, copy_project, static_pages, write_to_copy
from rammendo.patch.plan import PatchPlan
from rammendo.pipeline.runner import workers_for
from rammendo.pipeline.stages.scan import scan_pages
from rammendo.plan.resources import Resources
from rammendo.report.summary import summarise
from rammendo.scan.addresses import is_under
from rammendo.scan.secrets import Secrets
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.util.urls import LOCAL_DOMAIN, host_of, origin_of
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.progress import Progress

NO_LOGIN: dict[str, object] = {"headers": {}, "basic_auth": None, "auth": None}


async def check_copies(plan: PatchPlan, resources: Resources, local_only: bool, progress: Progress) -> Rescan:
    pages, contents = static_pages(plan), plan.contents()
    with tempfile.TemporaryDirectory(prefix="rammendo-check-") as name:
        top, runs = Path(name).resolve(), []
        for side in ("before", "after"):
            copy_project(plan.project.root, top / side, by_links=True)
            write_to_copy(top / side, {file.path: new for file, new in contents.items() if side == "after"})
            runs.append(await _scan(plan.run, pages, top / side, resources, local_only, progress))
        return _compared(plan, pages, *runs)


def _hosts(pages: Sequence[StaticPage]) -> dict[str, str]:
    """By a page's URL, the host that its copy is served under. A folder that was scanned keeps the one that it had."""
    roots = list(dict.fromkeys(page.web_root for page in pages))
    hosts = {page.web_root: host for page in pages if (host := host_of(page.record.address)).endswith(LOCAL_DOMAIN)}
    if len(set(hosts.values())) < len(hosts):
        hosts = {}
    return {p.record.url: hosts.get(p.web_root, f"copy-{roots.index(p.web_root)}.{LOCAL_DOMAIN}") for p in pages}


async def _scan(
    original: StoredRun,
    pages: Sequence[StaticPage],
    copy: Path,
    resources: Resources,
    local_only: bool,
    progress: Progress,
) -> StoredRun:
    settings, hosts, secrets = original.manifest.settings, _hosts(pages), Secrets()
    records, sites = [], {}
    for page in pages:
        old = page.record
        address = urlsplit(old.address)._replace(scheme="http", netloc=hosts[old.url]).geturl()
        records.append(
            Page(url=old.url, address=address, identity=old.identity, site=old.site, listed_in=old.listed_in)
        )
        prefix = max((one for one in settings.scan.sites if is_under(old.address, one)), key=len, default="")
        # A copy on this machine needs no login.
        sites[address] = settings.scan.sites.get(prefix, settings.scan.defaults).model_copy(update=NO_LOGIN)
    scan = settings.scan.model_copy(
        update={
            "folders": {hosts[page.record.url]: str(copy / page.web_root) for page in pages},
            "local_only": settings.scan.local_only or local_only,
            "discovery": Discovery(),
            "defaults": settings.scan.defaults.model_copy(update=NO_LOGIN),
            "sites": sites,
        }
    )
    manifest = Manifest(
        created=now(),
        settings=settings.model_copy(update={"scan": scan, "faults": (), "shard": None, "dry_run": True}),
        versions=original.manifest.versions,
        enabled_rules=original.manifest.enabled_rules,
    )
    axe = original.blobs.get(manifest.versions.axe_sha256)
    run = RunWriter.create(make_folder(copy.with_name(f"{copy.name}-run"), ""), manifest, "", records)
    try:
        async with workers_for(WorkerSetup(axe.decode(), scan, scans=True), resources) as workers:
            await scan_pages(run, workers, secrets, progress)
        run.seal(RunStatus.COMPLETE, None, summarise)
    finally:
        run.release()
    return StoredRun(run.folder)


def _compared(plan: PatchPlan, pages: Sequence[StaticPage], before: StoredRun, after: StoredRun) -> Rescan:
    hosts, unpatched = _hosts(pages), snapshot_of(before)
    moves = {(origin_of(page.record.address) or "", f"http://{hosts[page.record.url]}") for page in pages}
    again = compare_sites(snapshot_of(plan.run), unpatched, sorted(moves))
    in_copy = {found.old.id: found.new.id for found in again.unchanged}
    changes = compare_sites(unpatched, snapshot_of(after))
    gone, stay = {item.finding.id for item in changes.fixed}, {found.old.id for found in changes.unchanged}
    placed = [proposal.chosen.finding.id for proposal in plan.standing if not proposal.done]
    return Rescan(
        pages=changes.pages_compared,
        gone=tuple(one for one in placed if in_copy.get(one) in gone),
        still_there=tuple(one for one in placed if in_copy.get(one) in stay),
        new=tuple(f"{new.finding.rule} on {new.page.url}: {new.side.excerpt(new.finding)}" for new in changes.added),
        worse=tuple(f"{one.finding.rule} on {one.page.url}: {one.note}" for one in changes.worse),
        not_checked=tuple(one for one in placed if in_copy.get(one) not in gone and in_copy.get(one) not in stay),
        problems=(*(f"{url} was {why}" for url, why in changes.pages_left), *changes.gaps),
    )
