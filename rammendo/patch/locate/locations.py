"""Where in the source each finding's element is."""

from itertools import groupby
from pathlib import Path

from rammendo.model.records import Finding
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Location
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.store.run import StoredRun

__all__ = ["Location", "locate_findings"]


def locate_findings(run: StoredRun, root: Path, enclosing: bool = False) -> dict[str, Location]:
    """By finding id, the start tag of its element, or of the component that renders it.

    With `enclosing`, a finding that has neither gets the nearest element around it that has one.
    """
    pages, found = ScannedPages(run, Project(root)), {}
    for key, findings in groupby(sorted(run.read(Finding), key=FrameKey.of), key=FrameKey.of):
        if key.page in pages.records and any(frame.index == key.frame for frame in pages.frozen(key.page).frames):
            for finding in (finding for finding in findings if not finding.third_party):
                node = pages.tree(key).nodes.get(finding.node)
                if node and (place := pages.finder(key).location(node)) and (enclosing or place.kind != "enclosing"):
                    found[finding.id] = place
            pages.forget(key)
    return found
