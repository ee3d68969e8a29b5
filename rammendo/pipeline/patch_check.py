"""`patch --check`: scans a patched copy of a static site and an unpatched one, and compares them element by element."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rammendo.model.records import Finding, Page
from rammendo.model.settings import ScanSettings
from rammendo.patch.account import Rescan
from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.files import write_all
from rammendo.patch.parse.page import PageTree
from rammendo.patch.parse.project import Project, path_of
from rammendo.patch.plan import PatchPlan
from rammendo.patch.proposal import Proposal
from rammendo.scan.findings import Scanned
from rammendo.scan.folders import address_in
from rammendo.scan.secrets import Secrets
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage
from rammendo.util.urls import LOCAL_DOMAIN
from rammendo.workers.local import LocalWorkers
from rammendo.workers.progress import Progress
from rammendo.workers.scan_job import ScanJob, Visited

SIDES = ("before", "after")

Opener = Callable[[ScanSettings], AbstractAsyncContextManager[LocalWorkers]]
# A rule, and an element: by its file and its offset there before the patch, or else by its tag and text.
Mark = tuple[str, str, int | str]


@dataclass(frozen=True)
class Served:
    """A page of the run, as a file in a folder that stands for its web root."""

    url: str
    folder: PurePosixPath
    path: PurePosixPath


async def check_copy(plan: PatchPlan, open_browser: Opener, local_only: bool, progress: Progress) -> Rescan:
    placed = [proposal for proposal in plan.standing if not proposal.done]
    urls = sorted({p.frame[0] for p in placed if p.element and p.element.document.static})
    pages = [served for url in urls if (served := _served(plan, url))]
    with tempfile.TemporaryDirectory(prefix="rammendo-check-") as name:
        top = Path(name).resolve()
        for side in SIDES:
            _copy(plan.project.root, top / side, any("node_modules" in file.text for file in plan.contents()))
        write_all(top / "after", plan.contents())
        scans = await _scan(plan, pages, top, open_browser, local_only, progress)
        edits = {document.file.path: own for document, own in plan.edits().items()}
        projects = {side: Project(top / side) for side in SIDES}
        marks = {
            (side, url): list(_marks(scanned, projects[side], Blobs(top), edits if side == "after" else {}))
            for (side, url), scanned in scans.items()
            if scanned.page.frozen
        }
    failed = {url: scanned.page.reason for (_, url), scanned in scans.items() if not scanned.page.frozen}
    return _compared(placed, [page.url for page in pages if page.url not in failed], marks, failed)


def _served(plan: PatchPlan, url: str) -> Served | None:
    """Links that start with / need the web root, which is as far above the file as the address is deep."""
    finder = plan.finder((url, 0))
    if len(finder.own_files) != 1:
        return None
    parts = PurePosixPath(finder.own_files[0].path).parts
    depth = min(len(parts), max(1, path_of(finder.page.url).count("/")))
    return Served(url, PurePosixPath(*parts[:-depth]), PurePosixPath(*parts[-depth:]))


def _copy(root: Path, copy: Path, with_packages: bool) -> None:
    def left_behind(folder: str, names: list[str]) -> Iterator[str]:
        for name in names:
            path, unserved = Path(folder, name), name.startswith(".") or (name == "node_modules" and not with_packages)
            if name == ".git" or not (path.is_file() or (path.is_dir() and not unserved)) or path == copy.parent:
                yield name

    shutil.copytree(root, copy, symlinks=True, ignore=lambda *found: [*left_behind(*found)], copy_function=_link)
    for folder, _, _ in os.walk(copy):
        Path(folder).chmod(0o700)


def _link(source: str, copy: str) -> None:
    """A patched file replaces its link, so the original is never written to."""
    try:
        os.link(source, copy)
    except OSError:
        shutil.copyfile(source, copy)


async def _scan(
    plan: PatchPlan, pages: Sequence[Served], top: Path, open_browser: Opener, local_only: bool, progress: Progress
) -> dict[tuple[str, str], Scanned]:
    manifest, secrets = plan.run.manifest, Secrets()
    roots = dict.fromkeys(top / side / page.folder for side in SIDES for page in pages)
    hosts = {root: f"copy-{number}.{LOCAL_DOMAIN}" for number, root in enumerate(roots)}
    folders = {host: str(root) for root, host in hosts.items()}
    scan = manifest.settings.scan
    scan = scan.model_copy(update={"folders": folders, "local_only": scan.local_only or local_only})
    settings = manifest.settings.model_copy(update={"scan": scan, "faults": ()})
    scans: dict[tuple[str, str], Scanned] = {}

    def job(side: str, served: Served) -> ScanJob:
        original = plan.pages[served.url]
        address = address_in(hosts[top / side / served.folder], Path(served.path))
        page = Page(url=served.url, address=address, identity=original.identity, site=original.site, listed_in=side)
        prefix = max((prefix for prefix in scan.sites if original.address.startswith(prefix)), key=len, default="")
        # A copy on this machine needs no login.
        site = scan.sites.get(prefix, scan.defaults).model_copy(
            update={"headers": {}, "basic_auth": None, "auth": None}
        )
        return ScanJob(page, site, settings, manifest.enabled_rules, secrets)

    def take(visited: Visited) -> None:
        scans[visited.scanned.page.listed_in, visited.scanned.page.url] = visited.scanned
        progress.advance()

    if pages:
        progress.stage("Scanning the copies", len(pages) * len(SIDES))
        async with open_browser(scan) as workers:
            await workers.run((job(side, page) for page in pages for side in SIDES), Blobs(top), take)
    return scans


def _marks(
    scanned: Scanned, project: Project, blobs: Blobs, edits: Mapping[str, Sequence[TextEdit]]
) -> Iterator[tuple[Mark, Finding]]:
    frames = FrozenPage.load(blobs, scanned.page.frozen or "").frames
    finders = {frame.index: SourceFinder(project, PageTree(blobs, frame), KnownChanges(), []) for frame in frames}
    for finding in scanned.findings:
        finder = finders[finding.frame]
        node = finder.page.nodes.get(finding.node)
        if node and (element := finder.source_of(node)):
            path = element.document.file.path
            offset = -1 if element.tag == "html" else _before(element.start, edits.get(path, ()))
            yield (finding.rule, path, element.tag if offset < 0 else offset), finding
        else:
            yield (finding.rule, "", f"{finding.traits.tag} {finding.traits.text}"), finding


def _before(offset: int, edits: Sequence[TextEdit]) -> int:
    """Where an offset was before the edits. A wrapper takes the place of what it wraps."""
    shift = 0
    for edit in edits:
        if offset < edit.start + shift + len(edit.text):
            return min(offset - shift, edit.start)
        shift += len(edit.text) - (edit.end - edit.start)
    return offset - shift


def _compared(
    placed: Sequence[Proposal],
    urls: Sequence[str],
    marks: Mapping[tuple[str, str], list[tuple[Mark, Finding]]],
    failed: Mapping[str, str | None],
) -> Rescan:
    counts = {key: Counter(mark for mark, _ in found) for key, found in marks.items() if key[1] in urls}
    gone, still_there, not_checked, new = (list[str]() for _ in range(4))
    for proposal in placed:
        finding, element = proposal.chosen.finding, proposal.element
        place = element and ("html" if element.tag == "html" else element.tag if element.start < 0 else element.start)
        mark = (finding.rule, element.document.file.path if element else "", place or 0)
        if mark not in counts.get(("before", finding.url), ()):
            not_checked.append(finding.id)
        else:
            (still_there if mark in counts["after", finding.url] else gone).append(finding.id)
    for url in urls:
        more = counts["after", url] - counts["before", url]
        regions = [f for mark, f in marks["before", url] if f.rule == "region" and mark not in counts["after", url]]
        for mark, finding in marks["after", url]:
            # Once a part of an element is in a landmark, `region` blames the other parts in its place.
            inherited = finding.rule == "region" and any(finding.html in old.html for old in regions)
            if more[mark] > 0 and not inherited:
                more[mark] -= 1
                new.append(f"{finding.rule} on {url}: {finding.html[:100]}")
    problems = [f"{url} could not be scanned: {reason}" for url, reason in sorted(failed.items())]
    return Rescan(
        pages=len(urls),
        gone=tuple(gone),
        still_there=tuple(still_there),
        new=tuple(new),
        not_checked=tuple(not_checked),
        problems=tuple(problems),
    )
