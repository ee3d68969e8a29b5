"""Waivers, which let a known new finding through the gate for a stated reason and a limited time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.judged import Judged
from rammendo.compare.snapshot import PageEntry
from rammendo.model.records import DEFAULT_VARIANT
from rammendo.model.values import IMPACTS
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.nesting import parse_toml
from rammendo.util.text_files import read_text
from rammendo.util.urls import origin_of

SELECTORS = {"id": str, "rule": str, "page": str, "third_party": bool}
KEYS = (*SELECTORS, "reason", "expires")


@dataclass(frozen=True)
class Waiver:
    number: int
    reason: str
    # The last day on which it holds.
    expires: date
    id: str | None = None
    rule: str | None = None
    page: str | None = None
    third_party: bool | None = None

    def covers(self, item: ComparedFinding) -> bool:
        finding = item.finding
        if self.id not in (None, finding.id) or self.rule not in (None, finding.rule):
            return False
        return self._is_for(item.page) and self.third_party in (None, finding.third_party)

    def covers_all_of(self, page: PageEntry) -> bool:
        return (self.id, self.rule, self.third_party) == (None, None, None) and self._is_for(page)

    def _is_for(self, page: PageEntry) -> bool:
        address = page.coverage.address
        spellings = (page.url, address, address.removeprefix(origin_of(address) or ""))
        return self.page is None or any(self.page == url or fnmatchcase(url, self.page) for url in spellings)

    def __str__(self) -> str:
        return f"Waiver {self.number} ({self.reason})"


def read_waivers(path: Path) -> list[Waiver]:
    try:
        document = parse_toml(read_text(path))
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    tables = document.pop("waiver", [])
    if document or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError(f"{path} may hold only [[waiver]] tables.")
    return [_waiver(table, number, f"{path}, waiver {number}") for number, table in enumerate(tables, 1)]


def _waiver(table: dict[str, Any], number: int, where: str) -> Waiver:
    for key, value in table.items():
        if key not in KEYS:
            raise UsageError(f"{where}: unknown key {key!r}.{suggestion(key, KEYS)}")
        if not isinstance(value, SELECTORS.get(key, object)):
            raise UsageError(f"{where}: {key} must be {'true or false' if key == 'third_party' else 'in quotes'}.")
    if not table.keys() & SELECTORS:
        raise UsageError(f"{where} must say what it covers, by one or more of: {', '.join(SELECTORS)}.")
    if not isinstance(table.get("reason"), str) or not table["reason"].strip():
        raise UsageError(f"{where} needs a reason.")
    try:
        expires = datetime.fromisoformat(str(table["expires"])).date()
    except (KeyError, ValueError):
        raise UsageError(f"{where} needs an expiry date, like expires = 2027-03-31.") from None
    return Waiver(number, **{**table, "expires": expires})


@dataclass
class Ruling:
    """Each finding that the gate looks at is failing, too slight or waived."""

    min_impact: str | None
    failing: list[ComparedFinding] = field(default_factory=list)
    too_slight: list[ComparedFinding] = field(default_factory=list)
    waived: dict[str, Waiver] = field(default_factory=dict)
    # The pages that fail the gate for harm that belongs to no finding.
    harmed_pages: list[str] = field(default_factory=list)
    # The pages that NEW should have, and that no waiver retires.
    missing_pages: list[PageEntry] = field(default_factory=list)
    waived_pages: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def notes_on(self, item: ComparedFinding) -> list[str]:
        finding, waiver = item.finding, self.waived.get(item.finding.id)
        notes = (
            item.note,
            "in a third party's frame" if finding.third_party else "",
            f"only in {', '.join(finding.variants)}" if DEFAULT_VARIANT not in finding.variants else "",
            f"waived until {waiver.expires}: {waiver.reason}" if waiver else "",
        )
        return [note for note in notes if note]


def rule_on(
    changes: Changes,
    waivers: Sequence[Waiver],
    min_impact: str | None,
    today: date,
    fail_on: Sequence[str] = (),
    judged: Judged | None = None,
) -> Ruling:
    """Without a gate it rules on the new findings, so that a reader sees which are waived."""
    ruling, used = Ruling(min_impact), set[Waiver]()
    # A finding whose impact is unknown is never too slight.
    slight = IMPACTS[: IMPACTS.index(min_impact)] if min_impact else ()
    harmful = judged.harmful if judged else set()
    lists = {
        "new": changes.added,
        "worse": changes.worse,
        "harmful": [i for i in changes.fixed if i.finding.id in harmful],
    }
    gated = [name for name in lists if name in (fail_on or ["new"])]
    for item in (item for name in gated for item in lists[name]):
        covering = [waiver for waiver in waivers if waiver.expires >= today and waiver.covers(item)]
        used.update(covering)
        if covering:
            ruling.waived[item.finding.id] = covering[0]
        else:
            # The impact of a finding says nothing about the harm that its fix does.
            is_slight = item.finding.impact in slight and item.side is changes.new
            (ruling.too_slight if is_slight else ruling.failing).append(item)
    harmed = set(judged.harmed_pages) if judged and "harmful" in gated else set()
    for page in (page for page in changes.new.pages if page.url in harmed):
        covering = [waiver for waiver in waivers if waiver.expires >= today and waiver.covers_all_of(page)]
        used.update(covering)
        if covering:
            ruling.waived_pages.add(page.url)
        else:
            ruling.harmed_pages.append(page.url)
    for page in changes.missing:
        covering = [waiver for waiver in waivers if waiver.expires >= today and waiver.covers_all_of(page)]
        used.update(covering)
        if not covering:
            ruling.missing_pages.append(page)
    for waiver in waivers:
        if waiver.expires < today:
            ruling.warnings.append(f"{waiver} expired on {waiver.expires}, and no longer counts.")
        elif waiver not in used:
            ruling.warnings.append(f"{waiver} covers no {' or '.join(gated) or 'new'} finding.")
    return ruling
