"""A run's frozen pages, opened for whoever writes or answers the request about a cause."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rammendo.ask.worked_out import WorkedOut
from rammendo.model.records import Cause, Finding, Page
from rammendo.model.tree import TreeNode
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.style.survey import Survey, survey_of
from rammendo.util.seeded import digest

# The pages of a site that are searched for other uses of a colour, and those of a cause whose findings are read.
SITE_PAGES, CAUSE_PAGES = 20, 8


@dataclass(frozen=True)
class StoredFrame:
    blobs: Blobs
    page: str
    index: int

    @property
    def survey(self) -> Survey:
        return survey_of(self.blobs, self.page, self.index)


@dataclass(frozen=True)
class Located:
    finding: Finding
    frame: StoredFrame

    @cached_property
    def survey(self) -> Survey:
        return self.frame.survey

    @property
    def node(self) -> TreeNode:
        return self.survey.tree[self.finding.node]

    @property
    def root(self) -> int:
        return self.survey.tree.root_of(self.finding.node)

    @property
    def selector(self) -> str:
        return self.survey.document.namer.selector(self.finding.node)

    def find(self, selector: str) -> list[TreeNode]:
        """In the finding's document or shadow root, where its edits would apply."""
        return [self.survey.tree[number] for number in self.survey.document.matcher.select(selector, self.root)]


class RunPages:
    def __init__(self, run: StoredRun, worked_out: WorkedOut | None = None) -> None:
        self.run, self.worked_out = run, worked_out or WorkedOut()
        self._frozen = lru_cache(maxsize=4)(lambda name: FrozenPage.load(run.blobs, name))
        # By cause, where else its declarations are used. That takes long to work out.
        self.uses: dict[str, str] = {}

    @cached_property
    def causes(self) -> dict[str, Cause]:
        return {cause.id: cause for cause in self.run.read(Cause)}

    @cached_property
    def _pages(self) -> dict[str, Page]:
        return {page.url: page for page in self.run.read(Page)}

    @cached_property
    def _findings(self) -> dict[str, tuple[int, str]]:
        return {finding.id: (offset, finding.url) for offset, finding in self.run.located(Finding)}

    @cached_property
    def _sample(self) -> dict[str, list[str]]:
        by_site: dict[str, list[str]] = defaultdict(list)
        for page in sorted(self._pages.values(), key=lambda page: digest(page.identity)):
            if page.frozen:
                by_site[page.site].append(page.frozen)
        return {site: frozen[:SITE_PAGES] for site, frozen in by_site.items()}

    @cached_property
    def _cause_by_finding(self) -> dict[str, Cause]:
        return {found: cause for cause in self.causes.values() for found in cause.finding_ids}

    def cause_of(self, finding: Finding) -> Cause | None:
        return self._cause_by_finding.get(finding.id)

    def frozen(self, finding: Finding) -> FrozenPage:
        return self._frozen(self._frozen_name(finding))

    def _frozen_name(self, finding: Finding) -> str:
        return self._pages[finding.url].in_variant(finding.variant).frozen or ""

    def finding(self, finding_id: str) -> Finding:
        return self.run.at(Finding, self._findings[finding_id][0])

    def located(self, cause: Cause) -> list[Located]:
        """Its findings on some of its pages, the first page among them. Empty if they are not in the frozen pages."""
        urls = {cause.pages[0], *sorted(cause.pages[1:], key=digest)[: CAUSE_PAGES - 1]}
        findings = (self.finding(one) for one in cause.finding_ids if self._findings[one][1] in urls)
        return [self.locate(finding) for finding in findings if finding.node >= 0]

    def locate(self, finding: Finding) -> Located:
        return Located(finding, StoredFrame(self.run.blobs, self._frozen_name(finding), finding.frame))

    def frames_reached(self, cause: Cause, located: list[Located]) -> list[StoredFrame]:
        """The cause's own, and a sample of the site's other pages that load one of its sheets."""
        sheets = {source.sheet for source in cause.declarations} - {None}
        others = (StoredFrame(self.run.blobs, frozen, 0) for frozen in self._sample[cause.site]) if sheets else ()
        sharing = (one for one in others if not sheets.isdisjoint(self._sheets_of(one)))
        return list(dict.fromkeys([*(one.frame for one in located), *sharing]))

    def _sheets_of(self, frame: StoredFrame) -> list[str | None]:
        return self.worked_out.get(
            ("sheets", frame.page, frame.index), lambda: [sheet.url for sheet in frame.survey.document.sheets()]
        )


def distinct_elements(located: list[Located]) -> list[Located]:
    """Without the repeats of an element on further pages."""
    found: dict[str, Located] = {}
    for one in located:
        found.setdefault(one.selector, one)
    return list(found.values())
