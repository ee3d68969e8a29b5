"""What the judge says of a change to a site: of each finding that is gone, and of each page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from rammendo.compare.broken import Breakage
from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.model.reasons import ReasonCode
from rammendo.model.records import DEFAULT_VARIANT, Model, Note
from rammendo.model.values import Trial, gravity
from rammendo.render.words import counted
from rammendo.report.cautions import NOTE_TITLES

if TYPE_CHECKING:  # a plain diff does not load the browser
    from rammendo.judge.trial import TrialResult

MOST_REASONS = 20


class PageCopy(NamedTuple):
    # The page's URL in NEW.
    url: str
    variant: str


class JudgedFinding(Model):
    # The finding's id in OLD.
    finding_id: str
    trial: Trial
    reason: str
    reason_code: ReasonCode
    # The state that showed the harm, such as "on hover".
    state: str | None = None
    # Whether its element could not be followed into NEW.
    unpaired: bool = False


class OtherChange(Model):
    trial: Trial
    what: str
    reason_code: ReasonCode


class JudgedPage(Model):
    url: str
    # None if nothing changed.
    trial: Trial | None
    reasons: tuple[str, ...]
    # The changes that belong to no fixed finding, the gravest first.
    other_changes: tuple[OtherChange, ...] = ()
    # Why it was not used with its scripts, or not fully.
    notes: tuple[Note, ...] = ()


class Judged(Model):
    findings: tuple[JudgedFinding, ...]
    pages: tuple[JudgedPage, ...]
    pictures: dict[str, tuple[bytes, bytes]] = Field(default_factory=dict, exclude=True)

    @property
    def harmful(self) -> set[str]:
        return {one.finding_id for one in self.findings if one.trial is Trial.HARMFUL}

    @property
    def harmed_pages(self) -> list[str]:
        """Those with harm that belongs to no finding."""
        return [page.url for page in self.pages if any(one.trial is Trial.HARMFUL for one in page.other_changes)]

    @property
    def pages_with_harm(self) -> list[str]:
        return [page.url for page in self.pages if page.trial is Trial.HARMFUL]

    def fallbacks(self) -> Iterator[str]:
        by_kind = defaultdict[str, list[Note]](list)
        for note in (note for page in self.pages for note in page.notes):
            by_kind[note.kind].append(note)
        for kind, notes in sorted(by_kind.items()):
            yield f"{NOTE_TITLES[kind].capitalize()} ({sum(note.count for note in notes):,}): {notes[0].detail}."

    def blind_spots(self) -> Iterator[str]:
        """Where harm could have gone unseen."""
        unjudged = (one for one in self.findings if one.unpaired or one.trial is Trial.NOT_REPRODUCED)
        if findings := sum(1 for _ in unjudged):
            yield f"{counted(findings, 'fixed finding')} could not be judged, so harm there could be missed."
        unknown = (Trial.HARNESS_ERROR, Trial.CANNOT_TELL)
        if pages := sum(any(one.trial in unknown for one in page.other_changes) for page in self.pages):
            yield f"The changes to {counted(pages, 'page')} could not be judged."


def joined(changes: Changes, results: "Mapping[PageCopy, TrialResult]") -> Judged:
    """Joins the variants of each page, and adds what the gate found there."""
    by_page, failing = (
        defaultdict[str, dict[str, "TrialResult"]](dict),
        defaultdict[str, list[tuple[str, ComparedFinding]]](list),
    )
    for copy in sorted(results, key=lambda one: (one.url, one.variant != DEFAULT_VARIANT, one.variant)):
        by_page[copy.url][copy.variant] = results[copy]
    for word, items in (("new", changes.added), ("worse", changes.worse)):
        for item in items:
            failing[item.page.url].append((word, item))
    verdicts = {
        url: [
            JudgedFinding(
                finding_id=name,
                trial=outcome.trial,
                reason=outcome.reason,
                reason_code=outcome.reason_code,
                state=outcome.state,
                unpaired=outcome.reason_code is ReasonCode.UNPAIRED,
            )
            for result in own.values()
            for name, outcome in sorted(result.outcomes.items())
        ]
        for url, own in by_page.items()
    }
    return Judged(
        findings=tuple(verdict for own in verdicts.values() for verdict in own),
        pages=tuple(
            _page(url, own, verdicts[url], failing[url], changes.broken.get(url)) for url, own in by_page.items()
        ),
        pictures={name: both for result in results.values() for name, both in result.pictures.items()},
    )


def _page(
    url: str,
    by_variant: "Mapping[str, TrialResult]",
    verdicts: list[JudgedFinding],
    failing: list[tuple[str, ComparedFinding]],
    broken: Breakage | None,
) -> JudgedPage:
    others: dict[str, OtherChange] = {}
    if broken and broken.is_loss:
        others[broken.words] = OtherChange(trial=Trial.HARMFUL, what=broken.words, reason_code=ReasonCode.RESOURCE_LOST)
    for variant, result in by_variant.items():
        for trial, reason in result.page:
            where = "" if variant == DEFAULT_VARIANT else f"in the variant {variant}, "
            others.setdefault(
                reason.words, OtherChange(trial=trial, what=where + reason.words, reason_code=reason.code)
            )
    # Harm that is already a finding's reason is not listed again, so that waiving the finding covers it.
    told = {verdict.reason for verdict in verdicts}
    listed = sorted(
        (one for what, one in others.items() if what not in told or one.trial is not Trial.HARMFUL),
        key=lambda one: gravity(one.trial),
    )
    kinds = Counter((word, item.finding.rule) for word, item in failing)
    reasons = [
        (Trial.NEW_VIOLATIONS, f"{counted(n, f'{word} finding')} of {rule}") for (word, rule), n in kinds.items()
    ]
    reasons += [(verdict.trial, verdict.reason) for verdict in verdicts] + [(one.trial, one.what) for one in listed]
    reasons.sort(key=lambda reason: gravity(reason[0]))
    distinct = list(dict.fromkeys(text for _, text in reasons))
    more = [f"and {len(distinct) - MOST_REASONS:,} more"] if len(distinct) > MOST_REASONS else []
    return JudgedPage(
        url=url,
        trial=reasons[0][0] if reasons else None,
        reasons=(*distinct[:MOST_REASONS], *more),
        other_changes=tuple(listed),
        notes=tuple(note for result in by_variant.values() for note in result.notes),
    )
