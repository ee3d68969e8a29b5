"""From findings to causes. It reads only the run's frozen pages, so it needs no browser."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple, assert_never

from rammendo.checks.rules import rule_of
from rammendo.model.fix import DOCUMENT
from rammendo.model.records import Cause, Finding, Note, Page
from rammendo.model.values import IMPACTS, CauseKind
from rammendo.scan.causes import elements
from rammendo.scan.causes.colour import trace_contrast, trace_link
from rammendo.scan.causes.originals import Originals
from rammendo.scan.causes.trace import Trace, TracedFrame
from rammendo.scan.causes.wrappers import Wrappers
from rammendo.store.run import StoredRun
from rammendo.style.document import StyledDocument
from rammendo.util.errors import DamagedRunError, first_line
from rammendo.util.seeded import digest

GAIN = {"minor": 1, "moderate": 2, "serious": 4, "critical": 8}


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
    trace: Trace


def trace_causes(run: StoredRun, originals: Originals) -> list[Cause]:
    """Every finding is in exactly one."""
    members = list(_members(run))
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
        name = digest(tuple(group[0].home), first.kind, first.name or first.key, instance)
        taken[name] += 1
        causes.append(_cause(f"cause-{digest(name, taken[name], length=10)}", group, originals))
    return sorted(causes, key=Cause.key)


def _identity(member: Member) -> object:
    return member.home, member.trace.kind, member.trace.key


def _members(run: StoredRun) -> Iterator[Member]:
    pages = {page.url: page for page in run.read(Page)}
    for (url, variant), on_page in groupby(run.read(Finding), lambda finding: (finding.url, finding.variant)):
        by_frame = defaultdict(list)
        for finding in on_page:
            by_frame[finding.frame].append(finding)
        for index, findings in by_frame.items():
            for finding, root, host, trace in _traced(run, pages[url].in_variant(variant), index, findings):
                address = f"{finding.iframe_origin or ''}{finding.traits.frame}"
                home = Partition(finding.site, finding.third_party, address, host)
                yield Member(finding.id, url, finding.rule, finding.impact, (url, variant, index, root), home, trace)


def _traced(
    run: StoredRun, page: Page, index: int, findings: Sequence[Finding]
) -> Iterator[tuple[Finding, int, str, Trace]]:
    """Each finding with its shadow root, that root's host, and its trace."""
    try:
        frame = TracedFrame(StyledDocument.load(run.blobs, page.frozen or "", index))
    except DamagedRunError as error:
        yield from ((finding, DOCUMENT, "", elements.trace_by_markup(finding, str(error))) for finding in findings)
        return
    wrappers = cache(lambda: Wrappers(frame, [one for one in findings if one.node >= 0]))
    outline = cache(lambda: elements.trace_outline(frame, page.identity))
    parent = cache(lambda number: elements.trace_parent(frame, frame.tree[number]))

    def trace(finding: Finding) -> Trace:
        match source := rule_of(finding.rule).cause:
            case "colour":
                return trace_contrast(frame, finding)
            case "link_style":
                return trace_link(frame, finding)
            case "wrapper":
                return wrappers().trace(finding)
            case "outline":
                return outline()
            case "children":
                return parent(finding.node)
            case "parent" | "parent_role":
                return parent(elements.parent_at_fault(frame, finding).number)
            case "component":
                return elements.trace_component(frame, finding)
        assert_never(source)

    for finding in findings:
        if finding.node < 0:
            why = "a script added it while the page was frozen"
            yield finding, DOCUMENT, "", elements.trace_by_markup(finding, why)
            continue
        root = frame.tree.root_of(finding.node)
        try:
            traced = trace(finding)
        except Exception as error:  # one odd page costs its findings their grouping, and not the whole run
            traced = elements.trace_by_markup(finding, f"rammendo failed: {type(error).__name__}: {first_line(error)}")
        yield finding, root, frame.tree.parent_of(root).tag if root != DOCUMENT else "", traced


def _cause(cause_id: str, group: list[Member], originals: Originals) -> Cause:
    first, rules = group[0].trace, Counter(member.rule for member in group)
    written = Counter(member.trace.written for member in group if member.trace.written)
    declarations = tuple(dict.fromkeys(originals.source_of(one) for one, _ in written.most_common()))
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
