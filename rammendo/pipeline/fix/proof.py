"""Why a built site may not be given to the user. Fixed means that nothing here objects."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from rammendo.checks.rules import rule_of
from rammendo.compare.changes import Changes, ComparedFinding, compare_sites
from rammendo.compare.judged import Judged
from rammendo.compare.snapshot import RunSnapshot, snapshot_of
from rammendo.model.records import Page
from rammendo.model.values import Trial
from rammendo.patch.parse.project import VENDORED, Project
from rammendo.pipeline.fix.scans import Scanner
from rammendo.pipeline.fix.workspace import Contents, Workspace
from rammendo.pipeline.judge_change import judge_change, with_pages
from rammendo.scan.folders import file_served, pages_in
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun

MOST_BYSTANDERS = 40
# A patch adds styles or changes their values, so a page that keeps less than this share has lost them to its build.
LEAST_SHARE_OF_STYLES = 0.75


def colour_rules(run: StoredRun) -> list[str]:
    return [rule for rule in run.manifest.enabled_rules if rule_of(rule).measure in ("contrast", "link_contrast")]


def words_for(one: ComparedFinding) -> str:
    return f"{one.finding.rule} on {one.page.url}: {one.note or one.side.excerpt(one.finding)}"


def breakages_in(changes: Changes) -> Iterator[str]:
    """Findings also go when the styles that caused them do, and no further round mends that."""
    for url, broken in changes.broken.items():
        yield f"on {url}, {broken.words}"
    for urls in changes.pages_paired:
        was, now = (
            _size_of_sheets(with_pages(side), url) for side, url in zip((changes.old, changes.new), urls, strict=True)
        )
        if now < LEAST_SHARE_OF_STYLES * was:
            yield f"on {urls[1]}, the style sheets shrank from {was:,} to {now:,} bytes"


def _size_of_sheets(side: RunSnapshot, url: str) -> int:
    resources = FrozenPage.load(side.run.blobs, side.records[url].frozen or "").resources.values()
    return sum(len(side.run.blobs.get(one.body)) for one in resources if one.body and "css" in one.content_type)


def faults_in(changes: Changes) -> Iterator[str]:
    """What two scans show without the judge."""
    yield from breakages_in(changes)
    yield from map(words_for, (*changes.added, *changes.worse))
    for url, why in changes.pages_left:
        if any(page.url == url and page.findings for page in changes.old.pages):
            yield f"{url} was {why}"


def harms_in(judged: Judged) -> dict[str, str]:
    """By page, the first."""
    return {page.url: page.reasons[0] for page in judged.pages if page.trial is Trial.HARMFUL}


def judged_pages(changes: Changes, scanner: Scanner, only: str | None = None) -> Judged:
    if only:
        changes = replace(changes, pages_paired=[pair for pair in changes.pages_paired if pair[1] == only])
    return judge_change(changes, scanner.options.lanes, scanner.progress)


class Bystanders:
    """The pages under the root that were not scanned. A change that reaches them must be safe for them too."""

    def __init__(self, first: StoredRun, workspace: Workspace, scanner: Scanner) -> None:
        self._first, self._workspace, self._scanner = first, workspace, scanner
        self._before: dict[tuple[str, ...], StoredRun] = {}

    def faults(self, contents: Contents) -> list[str]:
        """It leaves the workspace showing `contents`."""
        rules, pages = colour_rules(self._first), self._users_of(contents)
        if not (rules and pages):
            return []
        web_root = self._scanner.options.web_root or self._workspace.root
        if pages not in self._before:
            self._workspace.show({})
            self._before[pages] = self._scanner.only(rules, "other-pages", pages, web_root)
        self._workspace.show(contents)
        after = self._scanner.only(rules, "other-pages", pages, web_root)
        return list(faults_in(compare_sites(snapshot_of(self._before[pages]), snapshot_of(after))))

    def _users_of(self, contents: Contents) -> tuple[str, ...]:
        folders = self._first.manifest.settings.scan.folders
        scanned = {file_served(folders, page.address) for page in self._first.read(Page)}
        others = (path for path in self._pages_reached(contents) if self._workspace.moved(path) not in scanned)
        return tuple(map(str, islice(others, MOST_BYSTANDERS)))

    def _pages_reached(self, contents: Contents) -> list[Path]:
        """Through a build, any change may reach any page. Without one, only an edited sheet reaches others."""
        workspace, web_root = self._workspace, self._scanner.options.web_root
        if workspace.build and web_root:
            pages = (web_root.resolve() / page for page in pages_in(web_root) if not VENDORED.search(page.as_posix()))
            return [page for page in pages if workspace.moved(page).is_file()]
        project = Project(workspace.root)
        sheets = [PurePosixPath(file.path).stem.lstrip("_") for file in contents if file.path in project.style_paths]
        users = (path for path in project.plain_pages if any(sheet in project.file(path).text for sheet in sheets))
        return [project.root / path for path in users]
