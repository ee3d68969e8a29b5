"""Measures how time and memory grow: with pages in a scan, findings in a run that is read, and findings of one cause.

Usage: python benchmarks/scale.py (pages | findings | cause) [--size N]
It runs on Linux only.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from harness import RAMMENDO, generate, print_table, timed

from rammendo.model.records import Call, Cause, ControlTrial, Finding, Page, Record, Reply, Request, Verdict
from rammendo.model.settings import RunStatus
from rammendo.report.summary import summarise
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter


def _family(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _family(int(child))


def _megabytes(pid: int) -> float:
    """Proportional set size, which counts memory that processes share once."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1000
    return 0


def measured(*args: object, every: float) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the process with all its descendants."""
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [*RAMMENDO, *map(str, args)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.returncode is None:
            peak = max(peak, sum(map(_megabytes, _family(process.pid))))
            with suppress(subprocess.TimeoutExpired):
                process.wait(every)
    if process.returncode:
        sys.exit(f"rammendo {args[0]} exited {process.returncode}")
    return time.perf_counter() - started, peak


def pages(scratch: Path, size: int) -> None:
    rows = []
    for count in (size // 10, size):
        folder = generate(scratch / f"site{count}", count)
        seconds, peak = measured("scan", folder, "--dry-run", "--local-only", "--out", scratch / f"run{count}", every=1)
        rows.append((f"{count:,}", f"{seconds:.0f}", f"{seconds / count:.3f}", f"{peak:,.0f}"))
    print_table(("Pages", "Seconds", "Seconds a page", "Peak MB, browsers included"), *rows)


def _copies(source: StoredRun, times: int) -> Iterator[Record]:
    """The run's records over and over, as if of that many sites, so that a large run needs no large scan."""
    calls = 0
    for kind in (Page, Finding, Cause, Request, Reply, Verdict, ControlTrial, Call):
        originals: Sequence[Record] = list(source.read(kind))
        for copy in range(1 if kind is ControlTrial else times):
            for record in originals:
                fields = dict(record)
                names = ("id", "request_id", "finding_id", "url", "address", "identity", "subject", "site")
                changed: dict[str, object] = {name: f"{fields[name]}-{copy}" for name in names if name in fields}
                if "finding_ids" in fields:
                    changed["finding_ids"] = tuple(f"{finding_id}-{copy}" for finding_id in fields["finding_ids"])
                if kind is Call:
                    changed["number"] = (calls := calls + 1)
                yield record.model_copy(update=changed)


def findings(scratch: Path, size: int) -> None:
    site = generate(scratch / "site", 10, 49)
    timed([*RAMMENDO, "verify", site, "--model", "rules", "--local-only", "--pictures", 0, "--out", scratch / "seed"])
    seed, large = StoredRun(scratch / "seed"), scratch / "large"
    large.mkdir()
    manifest = seed.manifest.model_copy(update={"status": RunStatus.RUNNING})
    times = -(-size // sum(1 for _ in seed.read(Finding)))
    writer = RunWriter.create(large, manifest, seed.prompt_text(), _copies(seed, times), seed)
    writer.seal(RunStatus.COMPLETE, None, summarise)
    writer.release()
    twin = shutil.copytree(large, scratch / "twin")
    last = max(finding.id for finding in seed.read(Finding)) + f"-{times - 1}"
    commands = {"show": [large], "show FINDING": [large, last], "diff": [large, twin], "audit": [large]}
    rows = [
        (name, *(f"{value:.1f}" for value in measured(name.split()[0], *args, every=0.1)))
        for name, args in commands.items()
    ]
    print_table((f"On {summarise(StoredRun(large)).funnel.findings:,} findings", "Seconds", "Peak MB"), *rows)


def cause(scratch: Path, size: int) -> None:
    """One page, scanned and verified, on which one declaration makes every finding."""
    rows = []
    for count in (size // 10, size):
        page, run = scratch / f"page{count}.html", scratch / f"run{count}"
        lines = [f'<p class="hint">Loaf {number}</p>' for number in range(count)]
        shelves = "".join(f"<div>{''.join(lines[start : start + 50])}</div>" for start in range(0, count, 50))
        page.write_text(
            '<!doctype html><html lang="en"><title>Shelves</title><style>.hint { color: #999 }</style>'
            f"<main><h1>Shelves</h1>{shelves}</main></html>"
        )
        options = ("--scope", "cause", "--model", "rules", "--local-only", "--out", run)
        seconds, peak = measured("verify", page, *options, every=0.5)
        verified = summarise(StoredRun(run)).funnel.verified
        rows.append((f"{count:,}", f"{verified:,}", f"{seconds:.0f}", f"{peak:,.0f}"))
    print_table(("Findings", "Verified", "Seconds", "Peak MB, browsers included"), *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["pages", "findings", "cause"])
    parser.add_argument("--size", type=int, help="Default: 2,000 pages, 100,000 findings, or 5,000 of one cause.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "pages":
            pages(Path(scratch), options.size or 2000)
        elif options.what == "cause":
            cause(Path(scratch), options.size or 5000)
        else:
            findings(Path(scratch), options.size or 100_000)


if __name__ == "__main__":
    main()
