"""rammendo from Python. Every other module is internal, and may change in any release. See docs/api.md."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rammendo.ask.custom import Fixer, Task
from rammendo.ask.offline import edits_reply, fix_reply
from rammendo.model.records import Call, Cause, Finding, Page, Reply, Request, Verdict
from rammendo.model.tries import Try
from rammendo.model.values import Classification, PageStatus, Trial
from rammendo.pipeline import commands
from rammendo.pipeline.tries import try_once
from rammendo.plan.options import Options
from rammendo.report.figures import Summary
from rammendo.report.stored import summary_of
from rammendo.upgrade import runs
from rammendo.util.errors import UsageError
from rammendo.workers.progress import Progress

__all__ = [
    "Call", "Cause", "Classification", "Finding", "Fixer", "Options", "Page", "PageStatus", "Progress", "Reply",
    "Request", "Run", "Summary", "Task", "Trial", "Try", "UsageError", "Verdict", "edits_reply", "fix_reply",
    "open_run", "resume", "scan", "try_fix", "verify",
]  # fmt: skip


class Run:
    """A run folder. Its records are read from disk one by one, each time that they are asked for."""

    def __init__(self, folder: str | Path) -> None:
        self._run = runs.open_run(folder)
        self.folder: Path = self._run.folder

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def summary(self) -> Summary:
        """Its `gaps` and `alarms` say what the command line's exit status 3 and red boxes would."""
        return summary_of(self._run)

    def pages(self) -> Iterator[Page]:
        return self._run.read(Page)

    def findings(self) -> Iterator[Finding]:
        return self._run.read(Finding)

    def causes(self) -> list[Cause]:
        """Those that gain most first."""
        return self._run.causes()

    def requests(self) -> Iterator[Request]:
        return self._run.read(Request)

    def replies(self) -> Iterator[Reply]:
        return self._run.read(Reply)

    def verdicts(self) -> Iterator[Verdict]:
        return self._run.read(Verdict)

    def calls(self) -> Iterator[Call]:
        return self._run.read(Call)


Sites = str | Path | Sequence[str | Path]


def open_run(folder: str | Path = "latest") -> Run:
    return Run(folder)


def scan(sites: Sites, options: Options | None = None, *, progress: Progress | None = None) -> Run:
    """A dry run: it scans, freezes and writes the requests, and calls no model."""
    [folder] = commands.scan(_names(sites), options or Options(), progress or Progress(), dry_run=True)
    return Run(folder)


def verify(
    source: Run | Sites, options: Options | None = None, *, fixer: Fixer | None = None, progress: Progress | None = None
) -> Run:
    """Asks `fixer`, or else the options' model, and judges the answers into a new run."""
    options = options or Options()
    if len(options.model) + (fixer is not None) > 1 or (fixer and (options.replies or options.rejudge)):
        raise UsageError("verify() takes one fixer or model. To compare several, call it with the same scan for each.")
    names = _names(source.folder if isinstance(source, Run) else source)
    [folder] = commands.verify(names, options, progress or Progress(), fixer)
    return Run(folder)


def resume(
    run: Run | str | Path,
    options: Options | None = None,
    *,
    fixer: Fixer | None = None,
    progress: Progress | None = None,
    trust: bool = False,
) -> Run:
    """Finishes a run in place. One that was started with a fixer needs it again. `trust` is `resume --trust`."""
    folder = run.folder if isinstance(run, Run) else run
    return Run(commands.resume(folder, options or Options(), progress or Progress(), fixer, trust)[0])


def try_fix(run: Run | str | Path, subject: str, reply: str) -> Try:
    """Judges one reply for the cause or finding with this id, and adds the result to the run's tries.jsonl."""
    return try_once(runs.open_run(run.folder if isinstance(run, Run) else run), subject, reply)


def _names(sites: Sites) -> list[str]:
    return [str(sites)] if isinstance(sites, str | Path) else [str(site) for site in sites]
