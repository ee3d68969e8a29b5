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
OF_A_MARK = 3
# A likeness ends with its opening and its parts, which are not among the clues.
CLUES = OF_A_MARK + len(Likeness._fields) - 2
PARTS = len(Parts._fields)


class Header(Model):
    kind: str
    format: int
    apparatus: Conditions


class Known(Model):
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


@dataclass
class Baseline(Snapshot):
    rest: list[tuple[str, str, str]] = field(default_factory=list)

    def likenesses(self, marks: Iterable[FindingEntry]) -> list[Likeness]:
        return [
            Likeness._make([*_numbers(clues)[OF_A_MARK:], opening_of(html), Parts(*_numbers(parts))])
            for html, clues, parts in (self.rest[mark.place] for mark in marks)
        ]

    def excerpt(self, mark: FindingEntry) -> str:
        return self.rest[mark.place][0]

    def add(self, known: Known) -> None:
        markup, exact, name = _numbers(known.clues, OF_A_MARK)
        mark = FindingEntry(
            known.id, known.rule, known.impact, known.third_party, known.frame, markup, exact, name, len(self.rest)
        )
        self.sheets[-1].marks.append(mark._replace(measures=tuple(known.measures.items())))
        self.rest.append((known.html, known.clues, known.parts))


def _numbers(clues: str, most: int = CLUES) -> list[int]:
    return [int(clue or "0", 16) for clue in clues.split(".")[:most]]


def _written(numbers: Iterable[int]) -> str:
    return ".".join(f"{number:x}" if number else "" for number in numbers)


def write_baseline(run: StoredRun, path: Path) -> list[PageEntry]:
    check_output(path)
    if path.is_file() and path.stat().st_size and f'"{KIND}"' not in read_text(path)[:200]:
        raise UsageError(
            f"{path} is there already and is not a baseline, so it is left alone. Choose another --output."
        )
    snapshot = snapshot_of(run)
    write(path, _lines(snapshot))
    return snapshot.sheets


def _lines(snapshot: Snapshot) -> Iterator[bytes]:
    def line(model: Model) -> bytes:
        return model.model_dump_json(exclude_defaults=True).encode() + b"\n"

    yield line(Header(kind=KIND, format=FORMAT, apparatus=snapshot.apparatus))
    for sheet in sorted(snapshot.sheets, key=lambda sheet: sheet.cover.address):
        yield line(sheet.cover)
        for mark, likeness in zip(sheet.marks, snapshot.likenesses(sheet.marks), strict=True):
            html = snapshot.excerpt(mark)
            yield line(
                Known(
                    id=mark.id,
                    rule=mark.rule,
                    impact=mark.impact,
                    html=html if len(html) <= EXCERPT else html[: EXCERPT - 1] + "…",
                    frame=mark.frame,
                    third_party=mark.third_party,
                    clues=_written((mark.markup, mark.exact, mark.name, *likeness[:-2])),
                    parts=_written(likeness.parts),
                    measures=dict(mark.measures),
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
        baseline = Baseline(str(path), Header.model_validate(header).apparatus, [])
        for number, line in lines:  # noqa: B007 (an error names it)
            fields = orjson.loads(line)
            if baseline.sheets and isinstance(fields, dict) and "address" not in fields:
                baseline.add(Known.model_validate(upgrade_finding(fields)))
            else:
                cover = Coverage.model_validate(fields)
                baseline.sheets.append(PageEntry(cover.address, cover))
    except orjson.JSONDecodeError as error:
        raise DamagedRunError(f"{path}, line {number}: it is not JSON ({error.msg}).") from error
    except ValidationError as error:
        raise DamagedRunError(f"{path}, line {number}: {explain(error)}.") from error
    return baseline
