"""Turns what the browser captured and the checkers found into records."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rammendo.browser.capture.visit import Capture
from rammendo.checks.scan_results import ScanResults
from rammendo.model import markup
from rammendo.model.records import Finding, Frame, Note, Page, Undecided
from rammendo.model.values import FrameStatus, MarkupOrigin, PageStatus, SourceKind
from rammendo.scan.identity import traits_of
from rammendo.scan.ownership import Owner, owners
from rammendo.scan.provenance import served_documents
from rammendo.util.seeded import digest

DECLARED_CLOSED = re.compile(rb"""<template[^>]*\sshadowrootmode\s*=\s*["']?closed""", re.IGNORECASE)


@dataclass(frozen=True)
class Scanned:
    page: Page
    findings: tuple[Finding, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    # By finding id, its path of tags from the top of the page. Variants are joined by it.
    places: dict[str, str] = field(default_factory=dict)


def records_of(
    page: Page, capture: Capture, results: ScanResults, own_origins: tuple[str, ...], cap: int, frozen: str
) -> Scanned:
    whose = owners(capture.frames, own_origins)
    findings = tuple(_findings(page, capture, results, whose, cap))
    undecided = tuple(
        Undecided(
            url=page.url,
            checker=result.checker,
            rule=result.rule,
            target=(*capture.frames[result.frame].path, result.ancestry),
            frame=result.frame,
            node=result.node,
            start_tag=result.start_tag,
            reason="; ".join(check.message for check in result.checks),
        )
        for result in results.undecided
    )
    frames = [
        Frame(
            index=index,
            parent=frame.parent,
            path=frame.path,
            url=frame.url and frame.url[:2000],
            status=frame.status,
            reason=frame.reason,
            third_party=whose[index].third_party,
        )
        for index, frame in enumerate(capture.frames)
    ]
    ended = page.ended(
        PageStatus.SCANNED,
        None,
        final_url=capture.final_url,
        http_status=capture.http_status,
        title=capture.frames[0].result["title"],
        settled=capture.settled,
        frames=tuple(frames[1:]),
        notes=(*page.notes, *capture.notes, *_notes(capture, results)),
        findings=len(findings),
        undecided=len(undecided),
        frozen=frozen,
    )
    paths = {(result.frame, result.node): result.ancestry for result in results.violations}
    return Scanned(ended, findings, undecided, {f.id: str((f.frame_path, paths[f.frame, f.node])) for f in findings})


def _notes(capture: Capture, results: ScanResults) -> Iterator[Note]:
    yield from results.notes
    for crash in results.crashed:
        yield Note(kind="rule_crashed", detail=f"{crash.rule}: {crash.message[:200]}")
    for frame in capture.frames:
        if frame.status is FrameStatus.SCANNED:
            yield from (Note(**spot) for spot in frame.result["blindSpots"])
            # No script can see that the parser made one.
            if closed := len(DECLARED_CLOSED.findall(frame.served or b"")):
                yield Note(
                    kind="closed_shadow_root",
                    detail="axe cannot see inside a closed declarative shadow root",
                    count=closed,
                )
    if overlay := capture.frames[0].result["overlay"]:
        step = f"; this step closes it: {{ click = {overlay['closer']!r} }}" if overlay["closer"] else ""
        yield Note(kind="covered", detail=f"{overlay['what']} covers the page{step}")


def _frame_urls(capture: Capture, index: int) -> list[str]:
    frame = capture.frames[index]
    return [*_frame_urls(capture, frame.parent), "" if frame.written else frame.url or ""] if index > 0 else []


def _findings(page: Page, capture: Capture, results: ScanResults, whose: list[Owner], cap: int) -> Iterator[Finding]:
    twins: Counter[str] = Counter()
    served = served_documents(capture.frames)
    for result in sorted(results.violations, key=lambda result: (result.frame, result.node)):
        index, element, surroundings = result.frame, result.markup, result.markup.surroundings
        frame, owner = capture.frames[index], whose[index]
        traits = traits_of(element.html, surroundings, _frame_urls(capture, index))
        likeness = digest(page.identity, result.rule, traits.model_dump())
        twins[likeness] += 1
        shortened = markup.shorten(element.html, cap)
        ill_formed = Note(kind="ill_formed_text", detail="half of a surrogate pair was replaced by U+FFFD")
        yield Finding(
            id=digest(likeness, twins[likeness], length=16),
            url=page.url,
            site=page.site,
            checker=result.checker,
            rule=result.rule,
            impact=result.impact,
            tags=result.tags,
            help=result.help,
            help_url=result.help_url,
            target=(*frame.path, element.selector),
            html=shortened.html,
            html_length=len(element.html),
            source_kind=element.source_kind,
            markup_origin=served[index].origin_of(result.node, element.html, surroundings)
            if element.source_kind != SourceKind.AXE_FALLBACK
            else MarkupOrigin.UNKNOWN,
            children_omitted=shortened.children_omitted,
            attributes_elided=shortened.attributes_elided,
            in_iframe=index > 0,
            frame_path=frame.path,
            iframe_src=frame.src,
            iframe_origin=owner.origin if index else None,
            page_origin=whose[0].origin,
            third_party=owner.third_party,
            origin_note=owner.note,
            frame=index,
            node=result.node,
            checks=result.checks,
            opening=result.opening,
            surroundings=surroundings,
            traits=traits,
            source_hint=frame.result.get("sourceHints", {}).get(str(result.node)),
            notes=(ill_formed,) if element.ill_formed else (),
        )
