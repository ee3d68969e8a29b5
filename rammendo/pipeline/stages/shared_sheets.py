"""A fix that edits a style sheet reaches every page that uses it. This finds those pages, and joins their results."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from rammendo.judge.describe import untried_rule
from rammendo.judge.rule_use import untried_selectors
from rammendo.model.records import Page
from rammendo.model.values import PASSING, Trial
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest
from rammendo.workers.replay_jobs import Attempted, Judged

# How many pages without its findings a fix is also tried on, unless all occurrences are asked for.
OTHER_PAGES = 10
DAMAGE = (Trial.HARMFUL, Trial.NEW_VIOLATIONS, Trial.HARNESS_ERROR)


class SharedSheets:
    def __init__(self, run: StoredRun) -> None:
        self.pages = {page.url: page for page in run.read(Page) if page.frozen}
        self._blobs = run.blobs
        self._most = OTHER_PAGES if run.manifest.settings.judge.occurrences else None
        self._sheets = cache(lambda url: _sheets_of(FrozenPage.load(run.blobs, self.pages[url].frozen or "")))
        self._waiting = Counter[str]()
        self._ended = defaultdict[str, list[Attempted]](list)
        self._sampled: dict[str, str] = {}

    def other_pages(self, name: str, urls: Collection[str]) -> list[str]:
        """A sample of the site's pages that share a sheet with these."""
        sites, sheets = {self.pages[url].site for url in urls}, {sheet for url in urls for sheet in self._sheets(url)}
        same_site = (url for url, page in self.pages.items() if sheets and page.site in sites and url not in urls)
        others = sorted((url for url in same_site if not sheets.isdisjoint(self._sheets(url))), key=digest)
        if len(others[: self._most]) < len(others):
            self._sampled[name] = f"; of {len(others):,} other pages that use these sheets, {self._most} were tried"
        return others[: self._most]

    def blind_spot(self, url: str, frozen: str) -> str:
        """A run of format 1 says that a page has a closed shadow root, but not where."""
        if url not in self.pages or all(note.kind != "closed_shadow_root" for note in self.pages[url].notes):
            return ""
        if FrozenPage.load(self._blobs, frozen).frames[0].evidence:
            return ""
        return "a closed shadow root may draw around it; this run does not record where, so scan again"

    def expect(self, name: str, attempts: int) -> None:
        self._waiting[name] += attempts

    def take(self, attempted: Attempted) -> Iterator[Judged]:
        """The records that are final. Those of a shared fix wait until all its pages have ended."""
        if (name := attempted.shared_as) is None:
            yield from attempted.records
            return
        self._ended[name].append(attempted)
        self._waiting[name] -= 1
        if self._waiting[name]:
            return
        ended = self._ended.pop(name)
        results = [(one.url, record.trial, record.reason) for one in ended for record in one.records]
        results += [(one.url, one.damage["trial"], one.damage["reason"]) for one in ended if one.damage]  # type: ignore[misc]
        damage = min(
            ((DAMAGE.index(trial), url, reason) for url, trial, reason in results if trial in DAMAGE), default=None
        )
        untried, sampled = untried_selectors(one.rule_use for one in ended), self._sampled.get(name, "")
        for record in (record for one in ended for record in one.records):
            if record.trial in PASSING and damage:
                reason = f"on {damage[1]}, which the same edits reach: {damage[2]}"
                yield record.model_copy(update={"trial": DAMAGE[damage[0]], "reason": reason})
            elif record.trial in PASSING and untried:
                doubt = untried_rule(untried[0], "it matches nothing on any page")
                reason = doubt if record.trial is Trial.VERIFIED else f"{record.reason}; and {doubt}"
                yield record.model_copy(update={"trial": Trial.NEEDS_REVIEW, "reason": reason + sampled})
            else:
                yield record.model_copy(update={"reason": record.reason + sampled})


def _sheets_of(page: FrozenPage) -> frozenset[str]:
    return frozenset(url for url, resource in page.resources.items() if "css" in resource.content_type)
