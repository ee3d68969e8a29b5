"""From findings to causes. It reads only the run's frozen pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from rammendo.model.records import Cause, Finding, Note, Page
from rammendo.model.records.causes import GAIN
from rammendo.model.values import IMPACTS, CauseKind
from rammendo.scan.causes.originals import Originals
from rammendo.scan.causes.tracing import PageTracer, TracedFinding
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest

# Takes the URL and the traces of each page that has findings.
Keep = Callable[[str, list[TracedFinding]], None]


class Partition(NamedTuple):
    """Findings that differ in any of these never share a cause."""

    site: str
    third_party: bool | None
    frame_address: str
    shadow_host: str


@dataclass(frozen=True, slots=True)
class Member:
    """The little that is kept of a finding while all are traced."""

    id: str
    url: str
    rule: str
    impact: str | None
    # Its page, variant, frame and shadow root: where one list of edits applies.
    place: tuple[str, str, int, int]
    home: Partition
    trace: TracedFinding


def trace_causes(run: StoredRun, originals: Originals, keep: Keep | None = None) -> list[Cause]:
    """Every finding is in exactly one."""
    members = list(_members(run, originals, keep))
    places: dict[object, set[object]] = defaultdict(set)
    for member in members:
        places[_identity(member), member.trace.instance].add(member.place)
    # Each distinct set of places gets a number, which is cheaper to group by than a set of many pages.
    numbered: dict[frozenset[object], int] = {}
    shared = {key: numbered.setdefault(frozenset(found), len(numbered)) for key, found in places.items()}
    groups: dict[object, list[Member]] = defaultdict(list)
    for member in members:
        groups[_identity(member), shared[_identity(member), member.trace.instance]].append(member)
    taken: Counter[str] = Counter()
    causes = []
    for group in groups.values():
        first = group[0].trace
        instance = first.instance and (first.element.selector if first.element else first.instance)
        name = digest(tuple(group[0].home), first.kind, first.name, instance)
        taken[name] += 1
        causes.append(_cause(f"cause-{digest(name, taken[name], length=10)}", group))
    return sorted(causes, key=Cause.key)


def _identity(member: Member) -> object:
    return member.home, member.trace.kind, member.trace.key


def _members(run: StoredRun, originals: Originals, keep: Keep | None) -> Iterator[Member]:
    pages, tracer = {page.url: page for page in run.read(Page)}, PageTracer(run, originals)
    for url, on_page in groupby(run.read(Finding), lambda finding: finding.url):
        findings = {finding.id: finding for finding in on_page}
        traced = tracer.trace(pages[url], list(findings.values()))
        if keep:
            keep(url, traced)
        for trace in traced:
            finding = findings[trace.id]
            address = f"{finding.iframe_origin or ''}{finding.traits.frame}"
            home = Partition(finding.site, finding.third_party, address, trace.shadow_host)
            place = (url, finding.variant, finding.frame, trace.root)
            yield Member(finding.id, url, finding.rule, finding.impact, place, home, trace)


def _cause(cause_id: str, group: list[Member]) -> Cause:
    first, rules = group[0].trace, Counter(member.rule for member in group)
    written = Counter(member.trace.declaration for member in group if member.trace.declaration)
    declarations = tuple(one for one, _ in written.most_common())
    title = first.title
    variables = {source.original and source.original.variable for source in declarations}
    if first.kind in (CauseKind.TEXT_COLOUR, CauseKind.BACKGROUND_COLOUR) and len(variables) == 1 and all(variables):
        title = re.sub(r"(?<=colour )#\w+", lambda colour: f"{variables.pop()} ({colour[0]})", title, count=1)
    found = {one.selector: one for member in reversed(group) if (one := member.trace.element)}
    untraced = Counter(member.trace.untraced for member in group if member.trace.untraced)
    return Cause(
        id=cause_id,
        site=group[0].home.site,
        kind=first.kind,
        title=title,
        rules=tuple(rule for rule, _ in rules.most_common()),
        impact=max((member.impact for member in group if member.impact in IMPACTS), key=IMPACTS.index, default=None),
        gain=sum(GAIN.get(member.impact or "", 1) for member in group),
        third_party=group[0].home.third_party,
        finding_ids=tuple(member.id for member in group),
        pages=tuple(dict.fromkeys(member.url for member in group)),
        declarations=declarations,
        elements=tuple(reversed(found.values())),
        notes=tuple(Note(kind="cause_not_traced", detail=why, count=count) for why, count in untraced.items()),
    )
