"""A reply that edits a style sheet reaches every page that uses it. This finds those pages, and joins their results."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache

from rammendo.judge.describe import untried_rule
from rammendo.judge.rule_use import untried_selectors
from rammendo.judge.trial import TrialResult
from rammendo.judge.verdict import Outcome
from rammendo.model.reasons import MAY_BE_HARM, Reason, ReasonCode
from rammendo.model.records import Page
from rammendo.model.values import PASSING, Trial, gravity
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest

# What one page shows of these holds the reply back on every page.
DAMAGE = (Trial.HARMFUL, Trial.NEW_VIOLATIONS, Trial.HARNESS_ERROR)


class SheetUsers:
    def __init__(self, run: StoredRun) -> None:
        self.pages = {page.url: page for page in run.read(Page) if page.frozen}
        self._sheets = cache(lambda url: _sheets_of(FrozenPage.load(run.blobs, self.pages[url].frozen or "")))

    def others(self, urls: Collection[str]) -> list[str]:
        """The other pages of the same sites that share a sheet with these, in an order that can be sampled."""
        sites, sheets = {self.pages[url].site for url in urls}, {sheet for url in urls for sheet in self._sheets(url)}
        same_site = (url for url, page in self.pages.items() if sheets and page.site in sites and url not in urls)
        return sorted((url for url in same_site if not sheets.isdisjoint(self._sheets(url))), key=digest)


def _sheets_of(page: FrozenPage) -> frozenset[str]:
    return frozenset(url for url, resource in page.resources.items() if "css" in resource.content_type)


@dataclass
class JoinedTrials:
    """The trials of one reply on all its pages."""

    # What is said of the pages that were left out.
    left_out: str = ""
    # Each with its page's URL.
    results: list[tuple[str, TrialResult]] = field(default_factory=list)

    def outcomes(self) -> Iterator[tuple[str, Outcome]]:
        """By finding id."""
        damage = min(self._damage(), key=lambda one: (gravity(one[0]), one[1].words), default=None)
        untried = untried_selectors(result.rule_use for _, result in self.results)
        doubt = min(self._doubts(), default=None)
        notes = tuple(sorted({note for _, result in self.results for note in result.notes}, key=lambda one: one.detail))
        for _, result in self.results:
            for finding_id, outcome in result.outcomes.items():
                trial, reason = outcome.trial, Reason(outcome.reason_code, outcome.reason + self.left_out)
                if trial in PASSING and damage:
                    trial, reason = damage
                elif trial is Trial.VERIFIED and doubt:
                    trial, reason = Trial.NEEDS_REVIEW, doubt
                elif trial in PASSING and untried:
                    why = untried_rule(untried[0], "it matches nothing on any page") + self.left_out
                    words = why if trial is Trial.VERIFIED else f"{outcome.reason}; and {why}"
                    trial, reason = Trial.NEEDS_REVIEW, Reason(ReasonCode.STYLE_RULE_NOT_TRIED, words)
                joined = {"trial": trial, "reason": reason.words, "reason_code": reason.code, "notes": notes}
                yield finding_id, outcome.model_copy(update=joined)

    def _doubts(self) -> Iterator[Reason]:
        """What may be harm on any page is for a person to decide, on every page."""
        for url, result in self.results:
            of_findings = [Reason(one.reason_code, one.reason) for one in result.outcomes.values()]
            for reason in (*of_findings, *(reason for _, reason in result.page)):
                if reason.code in MAY_BE_HARM:
                    yield reason.led_by(f"on {url}, which the same edits reach:")

    def _damage(self) -> Iterator[tuple[Trial, Reason]]:
        for url, result in self.results:
            of_findings = [(one.trial, Reason(one.reason_code, one.reason)) for one in result.outcomes.values()]
            for trial, reason in (*of_findings, *result.page[:1]):
                if trial in DAMAGE:
                    yield trial, reason.led_by(f"on {url}, which the same edits reach:")
