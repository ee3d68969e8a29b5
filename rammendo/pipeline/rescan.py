"""Scans the pages of a run again, in the same way, into a new dry run. Pages that its folders have gained are added."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from rammendo.model.records import Page
from rammendo.model.settings import Discovery, Manifest, ScanSettings
from rammendo.model.values import PageStatus
from rammendo.pipeline.resume import resume_run
from rammendo.plan.options import Options
from rammendo.plan.resume import plan_resume
from rammendo.plan.trust import scan_objection
from rammendo.scan.folders import address_in, pages_in
from rammendo.scan.page_list import PageList
from rammendo.store.ownership import is_own
from rammendo.store.run import PROMPT, StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.util.errors import UsageError
from rammendo.util.text_files import read_text
from rammendo.workers.progress import Progress


async def rescan(source: StoredRun, options: Options, progress: Progress) -> StoredRun:
    """Of the options, only `out`, `lanes` and `local_only` are used."""
    old, own = source.manifest, is_own(source.folder)
    if not own and (objection := scan_objection(source.folder, old.settings.scan)):
        raise UsageError(objection)
    scan = old.settings.scan.model_copy(
        update={"discovery": Discovery(), "local_only": options.local_only or old.settings.scan.local_only}
    )
    questions = old.settings.questions.model_copy(update={"only_causes": None, "screenshots": False, "text_only": True})
    settings = old.settings.model_copy(update={"dry_run": True, "scan": scan, "questions": questions, "shard": None})
    versions = old.versions.model_copy(update={"judge": None, "judge_browser": None})
    manifest = Manifest(created=now(), settings=settings, versions=versions, enabled_rules=old.enabled_rules)
    # A page that was left out on purpose stays out.
    pages = [
        page if page.status is PageStatus.SKIPPED else Page(**{name: getattr(page, name) for name in Page.LISTING})
        for page in source.read(Page)
    ]
    added = [] if old.settings.shard else _added_pages(pages, scan)
    folder = make_folder(options.out, "rescan")
    run = RunWriter.create(folder, manifest, read_text(source.folder / PROMPT), [*pages, *added], own=own)
    run.blobs.put(source.blobs.get(old.versions.axe_sha256))
    run.release()
    await resume_run(plan_resume(folder, Options(lanes=options.lanes)), progress)
    return StoredRun(folder)


def _added_pages(pages: list[Page], scan: ScanSettings) -> list[Page]:
    known, added = PageList(pages), []
    for address, name in scan.listed_folders.items():
        host, inner = urlsplit(address).netloc, Path(unquote(urlsplit(address).path, errors="surrogateescape")[1:])
        for file in pages_in(Path(scan.folders[host]) / inner):
            url = f"{name.rstrip('/')}/{file.as_posix()}".encode(errors="replace").decode()
            if page := known.add(url, name, address_in(host, inner / file)):
                added.append(page)
    return added
