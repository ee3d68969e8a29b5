"""The frozen pages of a run, each with the finder of its source."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from rammendo.model.records import Finding, Page
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.page import Node, PageTree
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Element
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun


class PageKey(NamedTuple):
    """One frozen page. `url` is as it was listed."""

    url: str
    variant: str


class FrameKey(NamedTuple):
    page: PageKey
    frame: int

    @classmethod
    def of(cls, finding: Finding) -> "FrameKey":
        return cls(PageKey(finding.url, finding.variant), finding.frame)


# An element of a scanned page.
Instance = tuple[FrameKey, Node]


class ScannedPages:
    def __init__(self, run: StoredRun, project: Project) -> None:
        self.run, self.project = run, project
        self.records = {
            PageKey(page.url, variant): page.in_variant(variant)
            for page in run.read(Page)
            for variant in page.frozen_copies()
        }
        self.frozen = cache(lambda key: FrozenPage.load(run.blobs, self.records[key].frozen or ""))
        # Set before the first finder is made.
        self.known = KnownChanges()
        # The frames that have a fix.
        self.fixed: set[FrameKey] = set()
        self._urls = list(dict.fromkeys(page.final_url or page.address for page in self.records.values()))
        self._trees: dict[FrameKey, PageTree] = {}
        self._finders: dict[FrameKey, SourceFinder] = {}
        self._instances: dict[Element, list[Instance]] = {}

    def tree(self, key: FrameKey) -> PageTree:
        if key not in self._trees:
            frame = next(frame for frame in self.frozen(key.page).frames if frame.index == key.frame)
            self._trees[key] = PageTree(self.run.blobs, frame)
        return self._trees[key]

    def finder(self, key: FrameKey) -> SourceFinder:
        if key not in self._finders:
            self._finders[key] = SourceFinder(self.project, self.tree(key), self.known, self._urls)
        return self._finders[key]

    def forget(self, key: FrameKey) -> None:
        self._trees.pop(key, None)
        self._finders.pop(key, None)

    @cached_property
    def own_frames(self) -> list[FrameKey]:
        return [key for page in self.records for key in self._frames_of(page)]

    def _frames_of(self, page: PageKey) -> Iterator[FrameKey]:
        foreign = {frame.index for frame in self.records[page].frames if frame.third_party}
        keys = (FrameKey(page, frame.index) for frame in self.frozen(page).frames)
        return (key for key in keys if key.frame not in foreign or key in self.fixed)

    def instances(self, element: Element) -> list[Instance]:
        """Every element of the scanned pages that comes from it."""
        if element not in self._instances:
            frames = self.own_frames
            if element.document.static:  # only the pages with a fix, to spare a large site the reading of all others
                urls = {key.page.url for key in self.fixed}
                frames = [key for key in frames if key.page.url in urls]
            self._instances[element] = [(key, n) for key in frames for n in self.finder(key).rendered_from(element)]
        return self._instances[element]
