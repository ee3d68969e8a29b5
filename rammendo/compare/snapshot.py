"""The parts of a run that a comparison needs. Findings are streamed, and read again only where they have changed."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from pydantic import Field, ValidationError

from rammendo.compare.conditions import Conditions, conditions_of
from rammendo.compare.likeness import Likeness, checksum, likeness_of, quick_keys
from rammendo.compare.measures import UNMEASURED, Measures, measures_of
from rammendo.compare.places import TreePlace, TreePlaces
from rammendo.model.records import DEFAULT_VARIANT, Finding, Frame, Model, Page, Target, Undecided
from rammendo.model.settings import ScanSettings
from rammendo.model.tree import Tree
from rammendo.model.values import FrameStatus, PageStatus
from rammendo.scan.config import site_of_address
from rammendo.scan.identity import stable_url
from rammendo.store.frozen import FrozenPage, parse_frozen
from rammendo.store.run import StoredRun, explain
from rammendo.util.errors import DamagedRunError

EXCERPT = 160
# Notes that say a page was scanned in another state than its usual one.
UNUSUAL = ("covered", "loading_indicator", "requests_pending", "resources_missing")


class FindingEntry(NamedTuple):
    """The little of a finding that a comparison keeps in memory."""

    id: str
    rule: str
    impact: str | None
    third_party: bool | None
    # Names its document; empty for the page itself.
    frame: str
    # Checksums: of its markup, and its quick_keys.
    markup: int
    exact: int
    name: int
    # Where its snapshot finds the whole finding: an offset in findings.jsonl, or an index in a baseline.
    place: int
    measures: Measures = UNMEASURED
    # Whether axe found it in something that was opened.
    is_opened: bool = False

    @property
    def variants(self) -> list[str]:
        return [variant for variant, _ in self.measures]


class FrameCoverage(Model):
    name: str
    selector: str
    status: FrameStatus


class Coverage(Model):
    """What was looked at on one page. Only there can a finding be called new or fixed."""

    address: str
    site: str
    status: PageStatus
    final_path: str = ""
    frames: tuple[FrameCoverage, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    crashed: tuple[str, ...] = ()
    unusual: tuple[str, ...] = ()
    # How many elements axe could not decide, by rule and tag.
    undecided: dict[str, int] = Field(default_factory=dict)
    # The further variants that were scanned, each with its frames, and those that could not be.
    variants: dict[str, tuple[FrameCoverage, ...]] = Field(default_factory=dict)
    variants_missed: tuple[str, ...] = ()

    @property
    def variants_scanned(self) -> list[str]:
        return [DEFAULT_VARIANT, *self.variants]

    def in_variant(self, name: str) -> "Coverage":
        return self.model_copy(update={"frames": self.variants[name]}) if name in self.variants else self


@dataclass(eq=False)
class PageEntry:
    """One page with its findings."""

    url: str
    coverage: Coverage
    findings: list[FindingEntry] = field(default_factory=list)


@dataclass
class Snapshot:
    name: str
    apparatus: Conditions
    pages: list[PageEntry]

    def likenesses(self, findings: Iterable[FindingEntry]) -> list[Likeness]:
        raise NotImplementedError

    def excerpt(self, finding: FindingEntry) -> str:
        raise NotImplementedError

    def element_name(self, finding: FindingEntry) -> str:
        """As a person would point it out, if the snapshot knows enough of it."""
        return self.excerpt(finding)

    def frozen_name(self, page: PageEntry) -> str | None:
        return None

    def frozen(self, page: PageEntry) -> FrozenPage | None:
        """None for a baseline, and for a frozen page that cannot be read."""
        return None

    def places_around(self, finding: FindingEntry) -> list[TreePlace]:
        """The places of its ancestors. Empty for a baseline, which has no frozen pages."""
        return []

    def related(self, finding: FindingEntry) -> Counter[str]:
        """The start tags of the other elements that axe names in the finding, if the snapshot has those."""
        return Counter()


@dataclass
class RunSnapshot(Snapshot):
    run: StoredRun
    # The lines of pages.jsonl, by URL.
    records: dict[str, Page] = field(default_factory=dict)
    # The pages whose frozen copies could not be read, so that their findings have no place in a tree.
    unreadable: set[str] = field(default_factory=set)
    # The documents of the page that was read last, by its URL, the variant and the frame.
    _trees: dict[tuple[str, str, int], TreePlaces] = field(default_factory=dict)

    def likenesses(self, findings: Iterable[FindingEntry]) -> list[Likeness]:
        return list(self._read_likenesses(findings))

    def _read_likenesses(self, findings: Iterable[FindingEntry]) -> Iterator[Likeness]:
        with self.run.open_records(Finding) as file:
            for finding in findings:
                file.seek(finding.place)
                try:
                    found = orjson.loads(file.readline())
                    tree = self._tree(found["url"], finding.variants[0], found["frame"])
                    yield likeness_of(found, tree.of(found["node"]))
                except (KeyError, TypeError, AttributeError) as error:
                    raise _damage(self.run, finding.place) from error

    def element_name(self, finding: FindingEntry) -> str:
        from rammendo.judge.subtract.nouns import noun_phrase  # slow to load

        record = self.run.at(Finding, finding.place)
        nodes = self._nodes(self.records[record.url].in_variant(record.variant), record.frame)
        if not 0 <= record.node < len(nodes):
            return self.excerpt(finding)
        return f"the {noun_phrase(Tree.of(nodes), record.node, '')}"

    def frozen_name(self, page: PageEntry) -> str | None:
        return self.records[page.url].frozen

    def frozen(self, page: PageEntry) -> FrozenPage | None:
        try:
            return FrozenPage.load(self.run.blobs, name) if (name := self.frozen_name(page)) else None
        except DamagedRunError:
            self.unreadable.add(page.url)
            return None

    def places_around(self, finding: FindingEntry) -> list[TreePlace]:
        record = self.run.at(Finding, finding.place)
        return self._tree(record.url, record.variant, record.frame).around(record.node)

    def related(self, finding: FindingEntry) -> Counter[str]:
        return Counter(tag for check in self.run.at(Finding, finding.place).checks for tag in check.related)

    def _tree(self, url: str, variant: str, frame: int) -> TreePlaces:
        if (url, variant, frame) not in self._trees:
            self._trees = {key: tree for key, tree in self._trees.items() if key[0] == url}
            self._trees[url, variant, frame] = TreePlaces(self._nodes(self.records[url].in_variant(variant), frame))
        return self._trees[url, variant, frame]

    def _nodes(self, page: Page, frame: int) -> list[list[Any]]:
        try:
            frames = FrozenPage.load(self.run.blobs, page.frozen).frames if page.frozen else ()
            trees = (parse_frozen(self.run.blobs.get(one.tree)) for one in frames if one.index == frame)
            return next((tree["nodes"] for tree in trees), [])
        except DamagedRunError:
            self.unreadable.add(page.url)
            return []

    def excerpt(self, finding: FindingEntry) -> str:
        try:
            html = " ".join(self.run.at(Finding, finding.place).html.split())
        except ValidationError as error:
            raise _damage(self.run, finding.place) from error
        return html if len(html) <= EXCERPT else html[: EXCERPT - 1] + "…"


def snapshot_of(run: StoredRun) -> RunSnapshot:
    undecided, records = _undecided(run), {record.url: record for record in run.read(Page)}
    pages, frames = {}, {}
    for url, record in records.items():
        frames[url] = {DEFAULT_VARIANT: _frame_names(record.frames)}
        frames[url] |= {variant.name: _frame_names(variant.frames) for variant in record.variants}
        pages[url] = PageEntry(url, _coverage_of(record, run.manifest.settings.scan, undecided.get(url, {})))
    for place, line in _lines(run):
        try:
            found = orjson.loads(line)
            pages[found["url"]].findings.append(_entry_of(found, frames[found["url"]], place))
        except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise _damage(run, place) from error
    for url, page in pages.items():
        # A finding that was lost from the file would pass for a fixed one.
        if len(page.findings) < records[url].findings:
            raise DamagedRunError(
                f"{run.folder / Finding.file} has lost lines: it holds {len(page.findings)} of the "
                f"{records[url].findings} findings that {Page.file} gives for {url}."
            )
    return RunSnapshot(str(run.folder), conditions_of(run.manifest), list(pages.values()), run, records)


def _entry_of(found: dict[str, Any], frames: dict[str, dict[int, str]], place: int) -> FindingEntry:
    if not isinstance(found["id"], str):
        raise TypeError("the id is not a string")
    impact, measures = found["impact"], measures_of(found)
    return FindingEntry(
        found["id"],
        sys.intern(found["rule"]),
        impact and sys.intern(impact),
        found["thirdParty"],
        frames[measures[0][0]][found["frame"]],
        checksum(found["html"]),
        *quick_keys(found),
        place,
        measures,
        bool(found.get("opening")),
    )


def _lines(run: StoredRun) -> Iterator[tuple[int, bytes]]:
    """Building a Finding for each line would take most of a large comparison's time."""
    place = 0
    with run.open_records(Finding, buffering=1 << 20 if run.sealed else -1) as file:
        if run.sealed:
            for line in file:
                yield place, line
                place += len(line)
        else:
            for place, _ in run.located(Finding):
                file.seek(place)
                yield place, file.readline()


def _damage(run: StoredRun, place: int) -> DamagedRunError:
    path = run.folder / Finding.file
    with run.open_records(Finding) as file:
        number = 1
        while file.tell() < place and file.readline():
            number += 1
        try:
            Finding.model_validate_json(file.readline())
        except ValidationError as error:
            return DamagedRunError(f"{path}, line {number}: {explain(error)}.")
    return DamagedRunError(f"{path}, line {number}: a field is missing, or {Page.file} lacks its page or frame.")


def _undecided(run: StoredRun) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = {}
    for result in run.read(Undecided):
        counts.setdefault(result.url, Counter())[undecided_kind(result.rule, result.start_tag)] += 1
    return {url: dict(sorted(kinds.items())) for url, kinds in counts.items()}


def undecided_kind(rule: str, html: str) -> str:
    return f"{rule} {html[1:40].replace('>', ' ').partition(' ')[0].lower()}"


def _frame_names(frames: Iterable[Frame]) -> dict[int, str]:
    """Widgets put session ids in their queries, so a frame goes by its path."""
    names = {0: ""}
    for frame in frames:
        path = stable_url(frame.url or "").partition("?")[0].partition("#")[0][:80]
        names[frame.index] = f"{names.get(frame.parent, '')}>{path}"
    return names


def _selector(path: Target) -> str:
    return " > ".join(part if isinstance(part, str) else " ".join(part) for part in path)


def _frames_covered(frames: tuple[Frame, ...]) -> tuple[FrameCoverage, ...]:
    names = _frame_names(frames)
    return tuple(FrameCoverage(name=names[f.index], selector=_selector(f.path), status=f.status) for f in frames)


def _coverage_of(page: Page, scan: ScanSettings, undecided: dict[str, int]) -> Coverage:
    site = site_of_address(scan, page.address)
    redirected = page.final_url and page_path(page.final_url) != page_path(page.address)
    return Coverage(
        address=page.address,
        site=page.site,
        status=page.status,
        final_path=page_path(page.final_url or "") if redirected else "",
        frames=_frames_covered(page.frames),
        include=site.include,
        exclude=site.exclude,
        crashed=tuple(
            note.detail.partition(":")[0] for note in page.notes if note.kind in ("rule_crashed", "rule_not_run")
        ),
        unusual=tuple(sorted({note.kind for note in page.notes}.intersection(UNUSUAL))),
        undecided=undecided,
        variants={one.name: _frames_covered(one.frames) for one in page.variants if one.status is PageStatus.SCANNED},
        variants_missed=tuple(one.name for one in page.variants if one.status is not PageStatus.SCANNED),
    )


def page_path(url: str) -> str:
    path = stable_url(url).partition("?")[0].partition("#")[0]
    return path.removesuffix(".html").removesuffix("index").rstrip("/") or "/"
