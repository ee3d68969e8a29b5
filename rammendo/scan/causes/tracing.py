"""Traces the findings of each page. That is slow, so the result is stored, for the runs that take the page over."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import assert_never

from pydantic import JsonValue, TypeAdapter
from pydantic_core import to_jsonable_python

from rammendo.checks.rules import rule_of
from rammendo.model.fix import DOCUMENT
from rammendo.model.records import ElementSource, Finding, Model, Page, StyleSource
from rammendo.model.values import CauseKind
from rammendo.scan.causes import elements
from rammendo.scan.causes.colour import trace_contrast, trace_link
from rammendo.scan.causes.declarations import trace_declaration
from rammendo.scan.causes.originals import Originals
from rammendo.scan.causes.trace import Trace
from rammendo.scan.causes.wrappers import Wrappers
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.style.document import sheet_text
from rammendo.style.survey import survey_of
from rammendo.util.errors import DamagedRunError, first_line
from rammendo.util.seeded import digest


class TracedFinding(Model):
    """A finding's Trace, as it is stored."""

    id: str
    # Its shadow root, and the tag of that root's host.
    root: int
    shadow_host: str
    kind: CauseKind
    title: str
    # A hash of the trace's key.
    key: str
    # What the cause's id is made from.
    name: JsonValue
    instance: str | None
    declaration: StyleSource | None
    element: ElementSource | None
    untraced: str | None


STORED = TypeAdapter(list[TracedFinding])


class PageTracer:
    def __init__(self, run: StoredRun, originals: Originals) -> None:
        self._run = run
        self._source_of, self._confirms = cache(originals.source_of), cache(originals.confirms)

    def trace(self, page: Page, findings: Sequence[Finding]) -> list[TracedFinding]:
        """In the order in which causes list their findings: by variant and frame."""
        if stored := self._stored(page, findings):
            return stored
        by_frame = defaultdict(list)
        for finding in findings:
            by_frame[finding.variant, finding.frame].append(finding)
        return [
            self._record(*one)
            for (variant, index), some in by_frame.items()
            for one in _traced(self._run, page.in_variant(variant), index, some)
        ]

    def _stored(self, page: Page, findings: Sequence[Finding]) -> list[TracedFinding] | None:
        """A source map can change while its sheet does not, so today's maps must confirm each declaration."""
        blobs = self._run.blobs
        try:
            stored = STORED.validate_json(blobs.get(page.traces)) if page.traces else []
            if {one.id for one in stored} != {finding.id for finding in findings}:
                return None
            frozen = FrozenPage.load(blobs, page.frozen or "")
            for source in {one.declaration for one in stored if one.declaration}:
                text = sheet_text(blobs, frozen, source.sheet) if source.sheet else ""
                if source.sheet and not (text and self._confirms(source, text)):
                    return None
        except (DamagedRunError, ValueError):
            return None
        return stored

    def _record(self, finding: Finding, root: int, shadow_host: str, trace: Trace) -> TracedFinding:
        return TracedFinding(
            id=finding.id,
            root=root,
            shadow_host=shadow_host,
            kind=trace.kind,
            title=trace.title,
            key=digest(to_jsonable_python(trace.key), length=32),
            name=to_jsonable_python(trace.name or trace.key),
            instance=trace.instance,
            declaration=self._source_of(trace.written) if trace.written else None,
            element=trace.element,
            untraced=trace.untraced,
        )


def _traced(
    run: StoredRun, page: Page, index: int, findings: Sequence[Finding]
) -> Iterator[tuple[Finding, int, str, Trace]]:
    """Each finding with its shadow root, that root's host, and its trace."""
    try:
        frame = survey_of(run.blobs, page.frozen or "", index)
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
            case "focus_ring" | "field_edge" | "box" | "ink":
                return trace_declaration(frame, finding, source)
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
