"""Findings grouped by cause, the gravest and widest first."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rammendo.model.records import Finding, Picture, Request
from rammendo.model.values import IMPACTS
from rammendo.report.answers import AnswerIndex
from rammendo.report.subject import ReportSubject
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest


@dataclass(slots=True)
class FindingGroup:
    """The findings of one request. Those that no request serves share a cause if their rule and markup are alike."""

    run: StoredRun
    rule: str
    request_offset: int | None
    gravity: int = -1
    pictured: bool = False
    offsets: list[int] = field(default_factory=list)

    @property
    def impact(self) -> str | None:
        return IMPACTS[self.gravity] if self.gravity >= 0 else None

    def findings(self) -> Iterator[Finding]:
        return (self.run.at(Finding, offset) for offset in self.offsets)

    def request(self) -> Request | None:
        return None if self.request_offset is None else self.run.at(Request, self.request_offset)


def ranked_causes(subject: ReportSubject, answers: AnswerIndex) -> list[FindingGroup]:
    causes: dict[int | str, FindingGroup] = {}
    pictured = {picture.finding_id for picture in subject.run.read(Picture)}
    for offset, finding in subject.run.located(Finding):
        if not subject.covers(finding.site):
            continue
        request = answers.requests.get(finding.id)
        key = _likeness(finding) if request is None else request
        cause = causes.setdefault(key, FindingGroup(subject.run, finding.rule, request))
        cause.offsets.append(offset)
        cause.pictured |= finding.id in pictured
        if finding.impact in IMPACTS:
            cause.gravity = max(cause.gravity, IMPACTS.index(finding.impact))
    return sorted(
        causes.values(), key=lambda cause: (-cause.gravity, -len(cause.offsets), not cause.pictured, cause.rule)
    )


def _likeness(finding: Finding) -> str:
    return digest(finding.site, finding.rule, finding.html, finding.third_party, finding.iframe_origin, length=24)
