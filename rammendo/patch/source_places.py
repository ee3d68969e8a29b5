"""Where in the source files a cause is written, and which lines a fix has to edit."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from rammendo.model.fix import AddCss, Create, Fix, Move, SetDeclaration
from rammendo.model.records import Cause, Finding, StyleSource
from rammendo.model.source_map import offset_of
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Location
from rammendo.patch.refusal import Refusal
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.styles.builds import LONGEST_CHAIN, Build
from rammendo.patch.styles.placing import StylePlacer
from rammendo.patch.styles.restyle import DeclarationChange, counterpart
from rammendo.patch.styles.rules import RuleKey
from rammendo.patch.styles.sheets import ServedSheet
from rammendo.patch.styles.sources import in_sources
from rammendo.patch.styles.vendors import Vendors
from rammendo.patch.tokens import find_tokens
from rammendo.store.run import StoredRun
from rammendo.style.colours import colours_in

# A cause is written in few places, so its first pages show them all.
MOST_FRAMES = 8
ELEMENT_WORDS = {"element": "", "component": "the component that renders ", "enclosing": "an element around "}


@dataclass(frozen=True)
class WrittenAt:
    location: Location
    # What stands there, such as "$gray-600: #858796" or "<div>".
    written: str
    # The Sass or Less variable that is defined there.
    token: str | None = None

    def __str__(self) -> str:
        return f"{self.location}  {self.written}"


class SourcePlaces:
    def __init__(self, run: StoredRun, project: Project) -> None:
        self._run, self._pages = run, ScannedPages(run, project)
        self._styles, self._vendors = StylePlacer(self._pages), Vendors(project)
        self._tokens_for = cache(lambda colours: find_tokens(project, colours))

    def of_cause(self, cause: Cause) -> list[WrittenAt]:
        """Its tokens and declarations, or else its elements."""
        by_frame = self._nodes_by_frame(cause)
        in_sheets, places = [source for source in cause.declarations if not source.inline], self.declarations_of(cause)
        if all(self._vendors.owns(place.location.path) for place in places):
            places = [*self._tokens_that_spell(in_sheets), *places]
        if not in_sheets or cause.elements:
            places += (place for frame, nodes in by_frame.items() for place in self._of_nodes(frame, nodes))
        return list(dict.fromkeys(places))

    def declarations_of(self, cause: Cause) -> list[WrittenAt]:
        """Those of its declarations in sheets that are found in the source, each after its variables."""
        in_sheets = [source for source in cause.declarations if not source.inline]
        sheets = [
            sheet for frame in self._nodes_by_frame(cause) if in_sheets for sheet in self._styles.sheets.of(frame)
        ]
        places: list[WrittenAt] = []
        for source in in_sheets:
            held = ((sheet, change) for sheet in sheets if (change := _served_declaration(source, sheet)))
            places += next(filter(None, (self._of_declaration(*one) for one in held)), [])
        return places

    def _nodes_by_frame(self, cause: Cause) -> dict[FrameKey, list[int]]:
        by_frame = defaultdict(list)
        for _, frame, node in sorted(filter(None, map(self._frozen_findings.get, cause.finding_ids))):
            by_frame[frame].append(node)
        return dict(islice(by_frame.items(), MOST_FRAMES))

    @cached_property
    def _frozen_findings(self) -> dict[str, tuple[int, FrameKey, int]]:
        """By id, each one's place in the run, its frame and its node."""
        findings = enumerate(self._run.read(Finding))
        return {one.id: (at, FrameKey.of(one), one.node) for at, one in findings if self._is_frozen(one)}

    def of_fix(self, finding: Finding, fix: Fix, only: Collection[int] | None = None) -> list[WrittenAt]:
        """The declarations and elements that it changes. With `only`, of the elements only those."""
        if not self._is_frozen(finding):
            return []
        frame, places, nodes = FrameKey.of(finding), list[WrittenAt](), dict[int, None]()
        for edit in fix.edits:
            if isinstance(edit, SetDeclaration):
                with suppress(Refusal):  # a script made its sheet
                    places += self._of_declaration(*self._styles.restyle(frame, edit))
            elif not isinstance(edit, AddCss | Create):
                is_new = isinstance(edit, Move) and edit.node not in self._pages.tree(frame).tree
                nodes[edit.parent if isinstance(edit, Move) and is_new else edit.node] = None
        return list(dict.fromkeys([*places, *self._of_nodes(frame, [n for n in nodes if only is None or n in only])]))

    def _tokens_that_spell(self, sources: list[StyleSource]) -> Iterator[WrittenAt]:
        """Only a build shows whether one of them reaches the page."""
        for token in self._tokens_for(frozenset(colour for one in sources for _, colour in colours_in(one.value))):
            yield WrittenAt(token.location, f"{token.name}: {token.colour.hex} (the same colour)", token.name)

    def _is_frozen(self, finding: Finding) -> bool:
        return finding.node >= 0 and FrameKey.of(finding).page in self._pages.records

    def _of_nodes(self, frame: FrameKey, numbers: list[int]) -> Iterator[WrittenAt]:
        for number in numbers:
            node = self._pages.tree(frame).nodes.get(number)
            if node and (place := self._pages.finder(frame).location(node)):
                yield WrittenAt(place, f"{ELEMENT_WORDS[place.kind]}<{node.tag}>")

    def _of_declaration(self, sheet: ServedSheet, change: DeclarationChange) -> list[WrittenAt]:
        def words(value: str) -> str:
            rule = " ".join([*change.rule.at, change.rule.selector or ""])
            return f"{rule[:200]} {{ {change.name}: {value[:200]} }}"

        home = self._styles.home(sheet)
        if home.builds and (place := in_sources(change, home, self._styles.homes)) and (held := place.declaration):
            return [*_tokens(held.value, place.build), WrittenAt(place.text.location(held.start), words(held.value))]
        for text in sorted(home.copies, key=lambda text: text.is_minified):
            if (rule := counterpart(change, text.rules)) and (held := change.held_by(rule)):
                return [WrittenAt(text.location(held.start), words(held.value))]
        return []


def _served_declaration(source: StyleSource, sheet: ServedSheet) -> DeclarationChange | None:
    """As a change that leaves its value alone, which is how the patcher looks for a declaration."""
    if sheet.url != source.sheet:
        return None
    rules = sheet.served.by_key.get(RuleKey.of(source.at, source.selector), [])
    offset = offset_of(sheet.served.text, (source.line or 1) - 1, (source.column or 1) - 1) or 0
    changes = (DeclarationChange(rule, source.property, source.value, source.important) for rule in rules)
    holding = [change for change in changes if change.is_old(source.value)]
    return min(holding, key=lambda change: abs(change.old.start - offset) if change.old else 0, default=None)


def _tokens(value: str, build: Build) -> list[WrittenAt]:
    """The Sass or Less variables that the value goes through, from the one that spells it."""
    chain: list[WrittenAt] = []
    while len(chain) < LONGEST_CHAIN and (one := build.definition(value)):
        value = one.value
        chain.append(WrittenAt(one.text.location(one.value_start), f"{one.name}: {value[:200]}", one.name))
    return chain[::-1]
