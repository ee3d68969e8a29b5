"""A judged change as a reviewer reads it: findings by their cause, and what several pages share said once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.judged import Judged, JudgedFinding, OtherChange
from rammendo.compare.snapshot import RunSnapshot, Snapshot
from rammendo.model.reasons import GAINS, ReasonCode
from rammendo.model.records import Cause
from rammendo.model.values import PASSING, Trial, gravity


@dataclass
class Harm:
    """One harm, however many pages it is done on."""

    words: str
    code: ReasonCode
    # URLs in NEW.
    pages: list[str] = field(default_factory=list)
    # The findings of OLD that it made disappear.
    silenced: list[ComparedFinding] = field(default_factory=list)


class CauseGroup(NamedTuple):
    # None where the side does not know it.
    cause: Cause | None
    findings: list[ComparedFinding]


class GoneGroup(NamedTuple):
    """The findings of one cause that are gone with the same trial."""

    trial: Trial
    group: CauseGroup
    reasons: list[str]


class SharedChanges(NamedTuple):
    """The changes that exactly these pages have."""

    pages: tuple[str, ...]
    changes: list[OtherChange]


@dataclass
class Review:
    harms: list[Harm]
    new: list[CauseGroup]
    worse: list[CauseGroup]
    fixed: list[GoneGroup]
    # Gone without harm, and without credit: given filler, retired with its section, or not shown to be fixed.
    not_fixed: list[GoneGroup]
    # By kind, the words of each improvement with its pages.
    gains: dict[ReasonCode, dict[str, list[str]]]
    # The gravest first.
    others: list[SharedChanges]


def review_of(changes: Changes, judged: Judged) -> Review:
    items = {item.finding.id: item for item in changes.fixed}
    harmless = [one for one in judged.findings if one.trial is not Trial.HARMFUL]
    gains, pages_of = defaultdict[ReasonCode, dict[str, list[str]]](dict), defaultdict[OtherChange, list[str]](list)
    for page in judged.pages:
        for change in page.other_changes:
            if change.reason_code in GAINS:
                gains[change.reason_code].setdefault(change.what, []).append(page.url)
            elif change.trial is not Trial.HARMFUL:
                pages_of[change].append(page.url)
    old_causes, new_causes = (
        _causes_of(changes.old, changes.fixed),
        _causes_of(changes.new, changes.added + changes.worse),
    )
    return Review(
        harms=_harms(changes, judged, items),
        new=_by_cause(changes.added, new_causes),
        worse=_by_cause(changes.worse, new_causes),
        fixed=_gone([one for one in harmless if is_fixed(one)], items, old_causes),
        not_fixed=_gone([one for one in harmless if not is_fixed(one)], items, old_causes),
        gains=dict(gains),
        others=_shared(pages_of),
    )


def is_fixed(verdict: JudgedFinding) -> bool:
    return verdict.trial in PASSING and verdict.reason_code is not ReasonCode.RETIRED


def _harms(changes: Changes, judged: Judged, items: Mapping[str, ComparedFinding]) -> list[Harm]:
    harms, url_in_new = dict[str, Harm](), dict(changes.pages_paired)
    for verdict in judged.findings:
        if verdict.trial is Trial.HARMFUL:
            harm = harms.setdefault(verdict.reason, Harm(verdict.reason, verdict.reason_code))
            item = items[verdict.finding_id]
            harm.pages.append(url_in_new[item.page.url])
            harm.silenced.append(item)
    for page in judged.pages:
        for change in page.other_changes:
            if change.trial is Trial.HARMFUL:
                harms.setdefault(change.what, Harm(change.what, change.reason_code)).pages.append(page.url)
    for harm in harms.values():
        harm.pages = list(dict.fromkeys(harm.pages))
    return sorted(harms.values(), key=lambda harm: (-len(harm.pages), harm.pages))


def _causes_of(side: Snapshot, items: list[ComparedFinding]) -> dict[str, Cause]:
    """By finding id."""
    if not (items and isinstance(side, RunSnapshot)):
        return {}
    return {name: cause for cause in side.run.read(Cause) for name in cause.finding_ids}


def _by_cause(items: Iterable[ComparedFinding], causes: Mapping[str, Cause]) -> list[CauseGroup]:
    groups: dict[object, CauseGroup] = {}
    for item in items:
        cause = causes.get(item.finding.id)
        key = (item.finding.rule, cause.title if cause else item.finding.markup)
        groups.setdefault(key, CauseGroup(cause, [])).findings.append(item)
    return sorted(groups.values(), key=lambda group: -len(group.findings))


def _gone(
    verdicts: list[JudgedFinding], items: Mapping[str, ComparedFinding], causes: Mapping[str, Cause]
) -> list[GoneGroup]:
    reasons = {one.finding_id: one.reason for one in verdicts}
    return [
        GoneGroup(trial, group, list(dict.fromkeys(reasons[item.finding.id] for item in group.findings)))
        for trial in sorted({one.trial for one in verdicts}, key=lambda one: (one is not Trial.VERIFIED, gravity(one)))
        for group in _by_cause((items[one.finding_id] for one in verdicts if one.trial is trial), causes)
    ]


def _shared(pages_of: Mapping[OtherChange, list[str]]) -> list[SharedChanges]:
    groups = defaultdict[tuple[str, ...], list[OtherChange]](list)
    for change in sorted(pages_of, key=urgency):
        groups[tuple(pages_of[change])].append(change)
    shared = (SharedChanges(pages, changes) for pages, changes in groups.items())
    return sorted(shared, key=lambda one: (urgency(one.changes[0]), -len(one.pages), one.pages))


# Changes that a reviewer can be told of in sum, the more telling first. The words follow "3 changes".
ROUTINE = {
    ReasonCode.OTHER_MEANING: "to what is announced or reached",
    ReasonCode.OTHER_TEXT: "to the wording",
    ReasonCode.OTHER_LOOK: "to what is shown",
    ReasonCode.OTHER_MARKUP: "to the markup",
    ReasonCode.OTHER_STYLE: "to styles",
    ReasonCode.TO_CONFIRM: "to confirm",
    ReasonCode.STYLE_RULE_NOT_TRIED: "to style rules that could not be tried",
    ReasonCode.NOT_OBSERVED: "that could not be measured",
}


def urgency(change: OtherChange) -> tuple[int, int]:
    """Lower is graver. Whatever is not routine, such as harm that may be done, comes before all that is."""
    code = change.reason_code
    return gravity(change.trial), list(ROUTINE).index(code) if code in ROUTINE else -1
