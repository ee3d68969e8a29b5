"""Where in the source each finding's element is."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from rammendo.model.records import Finding
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Element, Location
from rammendo.patch.refusal import location_of
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.store.run import StoredRun

__all__ = ["Location", "locate_findings"]


def locate_findings(run: StoredRun, root: Path) -> dict[str, Location]:
    """By finding id, the start tag of its element. A finding with no one sure place in the source is not among them."""
    return {finding.id: location_of(element) for finding, element in _sources(run, Project(root))}


def _sources(run: StoredRun, project: Project) -> Iterator[tuple[Finding, Element]]:
    pages = ScannedPages(run, project)
    for key, findings in groupby(sorted(run.read(Finding), key=FrameKey.of), key=FrameKey.of):
        if key.page in pages.records and any(frame.index == key.frame for frame in pages.frozen(key.page).frames):
            for finding in (finding for finding in findings if not finding.third_party):
                finder = pages.finder(key)
                if (node := finder.page.nodes.get(finding.node)) and (element := finder.source_of(node)):
                    yield finding, element
            pages.forget(key)
