"""The entries of a report's list: findings that share a fix, the gravest and widest first."""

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
    """The findings of one request. Those that no request serves are grouped by their rule and markup."""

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


def ranked_entries(subject: ReportSubject, answers: AnswerIndex) -> list[FindingGroup]:
    entries: dict[int | str, FindingGroup] = {}
    pictured = {picture.finding_id for picture in subject.run.read(Picture) if picture.before or picture.problem}
    for offset, finding in subject.run.located(Finding):
        if not subject.covers(finding.site):
            continue
        request = answers.requests.get(finding.id)
        key = _likeness(finding) if request is None else request
        entry = entries.setdefault(key, FindingGroup(subject.run, finding.rule, request))
        entry.offsets.append(offset)
        entry.pictured |= finding.id in pictured
        if finding.impact in IMPACTS:
            entry.gravity = max(entry.gravity, IMPACTS.index(finding.impact))
    return sorted(
        entries.values(), key=lambda entry: (-entry.gravity, -len(entry.offsets), not entry.pictured, entry.rule)
    )


def _likeness(finding: Finding) -> str:
    return digest(finding.site, finding.rule, finding.html, finding.third_party, finding.iframe_origin, length=24)
