"""Where in the source files a cause is written: its declarations, the tokens that they name, and its elements."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rammendo.model.records import Cause, Finding, StyleSource
from rammendo.model.source_map import offset_of
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Location
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.builds import LONGEST_CHAIN, Build
from rammendo.patch.styles.homes import Homes
from rammendo.patch.styles.restyle import DeclarationChange, counterpart
from rammendo.patch.styles.rules import RuleKey
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.patch.styles.sources import in_sources
from rammendo.store.run import StoredRun

# A cause is written in few places, so its first pages show them all.
MOST_FRAMES = 8


@dataclass(frozen=True)
class CausePlace:
    location: Location
    # What stands there, such as "$gray-600: #858796" or "<div>".
    written: str

    def __str__(self) -> str:
        return f"{self.location}  {self.written}"


def places_of(run: StoredRun, cause: Cause, project: Project) -> list[CausePlace]:
    pages, wanted = ScannedPages(run, project), set(cause.finding_ids)
    by_frame: dict[FrameKey, list[Finding]] = {}
    for finding in run.read(Finding):
        if finding.id in wanted and finding.node >= 0 and FrameKey.of(finding).page in pages.records:
            by_frame.setdefault(FrameKey.of(finding), []).append(finding)
    frames = list(islice(by_frame, MOST_FRAMES))
    in_sheets = [source for source in cause.declarations if not source.inline]
    homes = Homes(pages)
    sheets = [sheet for frame in frames if in_sheets for sheet in homes.sheets.of(frame)]
    places = [place for source in in_sheets for place in _declaration_places(source, sheets, homes)]
    if not in_sheets or cause.elements:
        places += (place for frame in frames for place in _element_places(by_frame[frame], frame, pages))
    return list(dict.fromkeys(places))


def _element_places(findings: list[Finding], frame: FrameKey, pages: ScannedPages) -> Iterator[CausePlace]:
    for finding in findings:
        node = pages.tree(frame).nodes.get(finding.node)
        if node and (place := pages.finder(frame).location(node)):
            words = {"element": "", "component": "the component that renders ", "enclosing": "an element around "}
            yield CausePlace(place, f"{words[place.kind]}<{node.tag}>")


def _declaration_places(source: StyleSource, sheets: list[ServedSheet], homes: Homes) -> Iterator[CausePlace]:
    for sheet in sheets:
        if not (change := _served_declaration(source, sheet)):
            continue
        home = homes.of(sheet)
        if home.builds and (place := in_sources(change, home, homes)) and (written := place.declaration):
            yield from _tokens(written.value, place.build)
            yield CausePlace(place.text.location(written.start), _words(source, written.value))
            return
        for text in sorted(home.copies, key=lambda text: text.is_minified):
            if (rule := counterpart(change, text.rules)) and (held := change.held_by(rule)):
                yield CausePlace(text.location(held.start), _words(source, held.value))
                return


def _served_declaration(source: StyleSource, sheet: ServedSheet) -> DeclarationChange | None:
    """As a change that leaves its value alone, which is how the patcher looks for a declaration."""
    if sheet.url != source.sheet:
        return None
    rules = sheet.served.by_key.get(RuleKey.of(source.at, source.selector), [])
    offset = offset_of(sheet.served.text, (source.line or 1) - 1, (source.column or 1) - 1) or 0
    changes = (DeclarationChange(rule, source.property, source.value, source.important) for rule in rules)
    holding = [change for change in changes if change.is_old(source.value)]
    return min(holding, key=lambda change: abs(change.old.start - offset) if change.old else 0, default=None)


def _tokens(value: str, build: Build) -> list[CausePlace]:
    """The Sass or Less variables that the value goes through, from the one that spells it."""
    chain: list[CausePlace] = []
    while len(chain) < LONGEST_CHAIN and (definition := build.definition(value)):
        value = definition.value
        chain.append(CausePlace(definition.text.location(definition.value_start), f"{definition.name}: {value[:200]}"))
    return chain[::-1]


def _words(source: StyleSource, value: str) -> str:
    return f"{' '.join([*source.at, source.selector])[:200]} {{ {source.property}: {value[:200]} }}"
