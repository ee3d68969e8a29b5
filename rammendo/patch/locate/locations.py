"""Where in the source each finding's element is."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from rammendo.model.records import Finding, Page
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.page import PageTree
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Element, Location
from rammendo.patch.refusal import location_of
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun

__all__ = ["Location", "locate_findings"]


def locate_findings(run: StoredRun, root: Path) -> dict[str, Location]:
    """By finding id, the start tag of its element. A finding with no one sure place in the source is not among them."""
    return {finding.id: location_of(element) for finding, element in _sources(run, Project(root))}


def _sources(run: StoredRun, project: Project) -> Iterator[tuple[Finding, Element]]:
    pages = {page.url: page for page in run.read(Page) if page.frozen}
    urls = [page.final_url or page.address for page in pages.values()]
    for url, findings in groupby(run.read(Finding), key=lambda finding: finding.url):
        frames = {frame.index: frame for frame in FrozenPage.load(run.blobs, pages[url].frozen or "").frames}
        finders: dict[int, SourceFinder] = {}
        for finding in findings:
            if finding.third_party or finding.frame not in frames:
                continue
            if finding.frame not in finders:
                finders[finding.frame] = SourceFinder(
                    project, PageTree(run.blobs, frames[finding.frame]), KnownChanges(), urls
                )
            finder = finders[finding.frame]
            if (node := finder.page.nodes.get(finding.node)) and (element := finder.source_of(node)):
                yield finding, element
