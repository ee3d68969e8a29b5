"""The little of a run that a comparison needs. Findings are streamed, and read again only where they have changed."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from pydantic import Field, ValidationError

from rammendo.compare.conditions import Conditions, conditions_of
from rammendo.compare.likeness import Likeness, checksum, likeness_of, quick_keys
from rammendo.model.records import Finding, Model, Page, Target, Undecided
from rammendo.model.settings import ScanSettings
from rammendo.model.values import FrameStatus, PageStatus
from rammendo.scan.config import site_of_address
from rammendo.scan.identity import stable_url
from rammendo.store.run import StoredRun, explain
from rammendo.util.errors import DamagedRunError

EXCERPT = 160
# Notes that say a page was scanned in another state than its usual one.
UNUSUAL = ("covered", "loading_indicator", "resources_missing")


class FindingEntry(NamedTuple):
    """One finding."""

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
    # Where its snapshot keeps the rest.
    place: int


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


@dataclass(eq=False)
class PageEntry:
    """One page with its findings."""

    url: str
    cover: Coverage
    marks: list[FindingEntry] = field(default_factory=list)


@dataclass
class Snapshot:
    name: str
    apparatus: Conditions
    sheets: list[PageEntry]

    def likenesses(self, marks: Iterable[FindingEntry]) -> list[Likeness]:
        raise NotImplementedError

    def excerpt(self, mark: FindingEntry) -> str:
        raise NotImplementedError


@dataclass
class RunSnapshot(Snapshot):
    run: StoredRun

    def likenesses(self, marks: Iterable[FindingEntry]) -> list[Likeness]:
        return list(self._again(marks))

    def _again(self, marks: Iterable[FindingEntry]) -> Iterator[Likeness]:
        with (self.run.folder / Finding.file).open("rb") as file:
            for mark in marks:
                file.seek(mark.place)
                try:
                    yield likeness_of(orjson.loads(file.readline()))
                except (KeyError, TypeError, AttributeError) as error:
                    raise _damage(self.run, mark.place) from error

    def excerpt(self, mark: FindingEntry) -> str:
        try:
            html = " ".join(self.run.at(Finding, mark.place).html.split())
        except ValidationError as error:
            raise _damage(self.run, mark.place) from error
        return html if len(html) <= EXCERPT else html[: EXCERPT - 1] + "…"


def snapshot_of(run: StoredRun) -> RunSnapshot:
    undecided = _undecided(run)
    sheets, frames, due = {}, {}, {}
    for page in run.read(Page):
        frames[page.url], due[page.url] = _frame_names(page), page.findings
        cover = _cover(page, frames[page.url], run.manifest.settings.scan, undecided.get(page.url, {}))
        sheets[page.url] = PageEntry(page.url, cover)
    for place, line in _lines(run):
        try:
            found = orjson.loads(line)
            sheets[found["url"]].marks.append(_mark(found, frames[found["url"]], place))
        except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise _damage(run, place) from error
    for url, sheet in sheets.items():
        # A finding that was lost from the file would pass for a fixed one.
        if len(sheet.marks) < due[url]:
            raise DamagedRunError(
                f"{run.folder / Finding.file} has lost lines: it holds {len(sheet.marks)} of the {due[url]} "
                f"findings that {Page.file} gives for {url}."
            )
    return RunSnapshot(str(run.folder), conditions_of(run.manifest), list(sheets.values()), run)


def _mark(found: dict[str, Any], frames: dict[int, str], place: int) -> FindingEntry:
    impact = found["impact"]
    return FindingEntry(
        "" + found["id"],  # a TypeError, unless it is a string
        sys.intern(found["rule"]),
        impact and sys.intern(impact),
        found["thirdParty"],
        frames[found["frame"]],
        checksum(found["html"]),
        *quick_keys(found),
        place,
    )


def _lines(run: StoredRun) -> Iterator[tuple[int, bytes]]:
    """Building a Finding for each line would take most of a large comparison's time."""
    path, place = run.folder / Finding.file, 0
    if not path.is_file():
        raise DamagedRunError(f"{path} is missing.")
    with path.open("rb", buffering=1 << 20 if run.sealed else -1) as file:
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
    with path.open("rb") as file:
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


def _frame_names(page: Page) -> dict[int, str]:
    """Widgets put session ids in their queries, so a frame goes by its path."""
    names = {0: ""}
    for frame in page.frames:
        path = stable_url(frame.url or "").partition("?")[0].partition("#")[0][:80]
        names[frame.index] = f"{names.get(frame.parent, '')}>{path}"
    return names


def _selector(path: Target) -> str:
    return " > ".join(part if isinstance(part, str) else " ".join(part) for part in path)


def _cover(page: Page, frames: dict[int, str], scan: ScanSettings, undecided: dict[str, int]) -> Coverage:
    site = site_of_address(scan, page.address)
    redirected = page.final_url and _path(page.final_url) != _path(page.address)
    return Coverage(
        address=page.address,
        site=page.site,
        status=page.status,
        final_path=_path(page.final_url or "") if redirected else "",
        frames=tuple(
            FrameCoverage(name=frames[f.index], selector=_selector(f.path), status=f.status) for f in page.frames
        ),
        include=site.include,
        exclude=site.exclude,
        crashed=tuple(note.detail.partition(":")[0] for note in page.notes if note.kind == "rule_crashed"),
        unusual=tuple(sorted({note.kind for note in page.notes}.intersection(UNUSUAL))),
        undecided=undecided,
    )


def _path(url: str) -> str:
    path = stable_url(url).partition("?")[0].partition("#")[0]
    return path.removesuffix(".html").removesuffix("index").rstrip("/") or "/"
