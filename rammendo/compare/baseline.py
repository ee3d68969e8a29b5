"""A run's findings in one small file that can be committed, and stands in for the run as OLD.

JSON Lines: a header, and then each page followed by its findings. It holds no clock value and no local path.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import orjson
from pydantic import Field, ValidationError

from rammendo.compare.conditions import Conditions
from rammendo.compare.likeness import Likeness, opening_of
from rammendo.compare.measures import UNMEASURED
from rammendo.compare.parts import Parts
from rammendo.compare.snapshot import Coverage, FindingEntry, PageEntry, Snapshot, snapshot_of
from rammendo.model.records import Model
from rammendo.report.output import check_output, write
from rammendo.store.run import StoredRun, explain
from rammendo.upgrade.baselines import upgrade_finding
from rammendo.util.errors import DamagedRunError, UsageError
from rammendo.util.text_files import read_text

KIND = "rammendo baseline"
FORMAT = 1
EXCERPT = 60
# The first clues are the three checksums of its FindingEntry.
ENTRY_CLUES = 3
# A likeness ends with its opening and its parts, which are not among the clues.
CLUES = ENTRY_CLUES + len(Likeness._fields) - 2
PARTS = len(Parts._fields)


class BaselineHeader(Model):
    kind: str
    format: int
    apparatus: Conditions


class BaselineFinding(Model):
    id: str
    rule: str
    impact: str | None = None
    html: str
    frame: str = ""
    third_party: bool | None = False
    # Checksums in hexadecimal: those of its FindingEntry, and its Likeness.
    clues: Annotated[str, Field(pattern=rf"^[0-9a-f]{{0,8}}(\.[0-9a-f]{{0,8}}){{{CLUES - 1}}}$")]
    parts: Annotated[str, Field(pattern=rf"^[0-9a-f]{{0,8}}(\.[0-9a-f]{{0,8}}){{{PARTS - 1}}}$")]
    # By the variants that show it.
    measures: dict[str, float | None] = Field(default=dict(UNMEASURED), min_length=1)
    opened: bool = False


@dataclass
class Baseline(Snapshot):
    # For each finding, its excerpt, clues and parts as they are written.
    written: list[tuple[str, str, str]] = field(default_factory=list)

    def likenesses(self, findings: Iterable[FindingEntry]) -> list[Likeness]:
        return [
            Likeness._make([*_numbers(clues)[ENTRY_CLUES:], opening_of(html), Parts(*_numbers(parts))])
            for html, clues, parts in (self.written[finding.place] for finding in findings)
        ]

    def excerpt(self, finding: FindingEntry) -> str:
        return self.written[finding.place][0]

    def add(self, line: BaselineFinding) -> None:
        markup, exact, name = _numbers(line.clues, ENTRY_CLUES)
        place, measures = len(self.written), tuple(line.measures.items())
        fields = (line.id, line.rule, line.impact, line.third_party, line.frame)
        self.pages[-1].findings.append(FindingEntry(*fields, markup, exact, name, place, measures, line.opened))
        self.written.append((line.html, line.clues, line.parts))


def _numbers(clues: str, most: int = CLUES) -> list[int]:
    return [int(clue or "0", 16) for clue in clues.split(".")[:most]]


def _in_hex(numbers: Iterable[int]) -> str:
    return ".".join(f"{number:x}" if number else "" for number in numbers)


def write_baseline(run: StoredRun, path: Path) -> list[PageEntry]:
    check_output(path)
    if path.is_file() and path.stat().st_size and f'"{KIND}"' not in read_text(path)[:200]:
        raise UsageError(
            f"{path} is there already and is not a baseline, so it is left alone. Choose another --output."
        )
    snapshot = snapshot_of(run)
    write(path, _lines(snapshot))
    return snapshot.pages


def _lines(snapshot: Snapshot) -> Iterator[bytes]:
    def line(model: Model) -> bytes:
        return model.model_dump_json(exclude_defaults=True).encode() + b"\n"

    yield line(BaselineHeader(kind=KIND, format=FORMAT, apparatus=snapshot.apparatus))
    for page in sorted(snapshot.pages, key=lambda page: page.coverage.address):
        yield line(page.coverage)
        for finding, likeness in zip(page.findings, snapshot.likenesses(page.findings), strict=True):
            html = snapshot.excerpt(finding)
            yield line(
                BaselineFinding(
                    id=finding.id,
                    rule=finding.rule,
                    impact=finding.impact,
                    html=html if len(html) <= EXCERPT else html[: EXCERPT - 1] + "…",
                    frame=finding.frame,
                    third_party=finding.third_party,
                    clues=_in_hex((finding.markup, finding.exact, finding.name, *likeness[:-2])),
                    parts=_in_hex(likeness.parts),
                    measures=dict(finding.measures),
                    opened=finding.is_opened,
                )
            )


def read_baseline(path: Path) -> Baseline:
    lines = ((number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip())
    number, first = next(lines, (1, ""))
    if f'"{KIND}"' not in first:
        raise UsageError(f"{path} is neither a run's folder nor a baseline. `rammendo baseline RUN` writes one.")
    try:
        header = orjson.loads(first)
        if isinstance(header, dict) and isinstance(version := header.get("format"), int) and version > FORMAT:
            raise UsageError(f"{path} has format {version}, and this rammendo reads up to {FORMAT}. Upgrade rammendo.")
        baseline = Baseline(str(path), BaselineHeader.model_validate(header).apparatus, [])
        for number, line in lines:  # noqa: B007 (an error names it)
            fields = orjson.loads(line)
            if baseline.pages and isinstance(fields, dict) and "address" not in fields:
                baseline.add(BaselineFinding.model_validate(upgrade_finding(fields)))
            else:
                coverage = Coverage.model_validate(fields)
                baseline.pages.append(PageEntry(coverage.address, coverage))
    except orjson.JSONDecodeError as error:
        raise DamagedRunError(f"{path}, line {number}: it is not JSON ({error.msg}).") from error
    except ValidationError as error:
        raise DamagedRunError(f"{path}, line {number}: {explain(error)}.") from error
    return baseline
