"""The commands that make or finish a run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rammendo.cli.flags import AsJson, RunName, with_options
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError

if TYPE_CHECKING:
    from rammendo.workers.progress import Progress

SITES_HELP = "List files, URLs, HTML files or folders; - for standard input. Default: sites.txt."
Sites = Annotated[list[str] | None, typer.Argument(metavar="[SITES]...", help=SITES_HELP, show_default=False)]
MinVerified = Annotated[
    str | None,
    typer.Option(metavar="RATE", help="Exit 1 unless the verified rate's whole interval reaches this, such as 0.8."),
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Use the server, variables and files that a run made elsewhere names.")
]
OF_THE_SERVICE = ["provider", "base_url", "api_key_env", "workspace_id"]


def _make(work: Callable[["Progress"], list[Path]], as_json: bool, min_verified: str | None = None) -> None:
    from rammendo.cli.bars import shown_progress
    from rammendo.cli.outcome import conclude
    from rammendo.report.rate_words import read_rate

    least = None if min_verified is None else read_rate(min_verified)
    with shown_progress() as progress:
        folders = work(progress)
    raise typer.Exit(conclude(folders, as_json, least))


DryRun = Annotated[bool, typer.Option("--dry-run", help="Write and price the requests. Call no model.")]


def _refuse_gate_without_verdicts(dry_run: bool, min_verified: str | None) -> None:
    if dry_run and min_verified is not None:
        raise UsageError("--min-verified needs verdicts, and --dry-run makes none.")


@with_options(leave_out=["rejudge"])
def scan(
    options: Options,
    sites: Sites = None,
    dry_run: DryRun = False,
    min_verified: MinVerified = None,
    as_json: AsJson = False,
) -> None:
    """Load pages, run the rules and freeze them; then go on as verify, unless --dry-run."""
    from rammendo.pipeline import commands

    _refuse_gate_without_verdicts(dry_run, min_verified)
    _make(lambda progress: commands.scan(sites or [], options, progress, dry_run), as_json, min_verified)


@with_options()
def verify(
    options: Options,
    sites: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN | SITES...]", help=f"A run, or: {SITES_HELP}", show_default=False),
    ] = None,
    dry_run: DryRun = False,
    min_verified: MinVerified = None,
    as_json: AsJson = False,
) -> None:
    """Ask for fixes and try each in its page, into a new run.

    Given a run, it sends the requests that the run holds and never visits the sites. Given sites, it scans first.
    """
    from rammendo.pipeline import commands

    _refuse_gate_without_verdicts(dry_run, min_verified)
    _make(lambda progress: commands.verify(sites or [], options, progress, dry_run=dry_run), as_json, min_verified)


@with_options(leave_out=["out"], shown=["lanes", "browser", "cluster", "concurrency", "max_cost", *OF_THE_SERVICE])
def resume(
    options: Options, run: RunName, trust: Trust = False, min_verified: MinVerified = None, as_json: AsJson = False
) -> None:
    """Finish an interrupted or capped run in place, and ask again where no answer came."""
    from rammendo.pipeline import commands

    _make(lambda progress: commands.resume(run, options, progress, trust=trust), as_json, min_verified)


@with_options(leave_out=["out"], shown=OF_THE_SERVICE)
def cancel(options: Options, run: RunName, trust: Trust = False, as_json: AsJson = False) -> None:
    """Cancel a run's open batches, and keep what they had answered. `resume` would send the rest again."""
    from rammendo.pipeline import commands

    _make(lambda progress: commands.cancel(run, options, progress, trust), as_json)


@with_options(leave_out=["rejudge"], shown=["out", "model", "lanes", "browser", "base_url", "max_cost"])
def demo(
    options: Options,
    fix: Annotated[bool, typer.Option("--fix", help="Run `fix` on it instead, and print the patch.")] = False,
    min_verified: MinVerified = None,
    as_json: AsJson = False,
) -> None:
    """Verify the bundled example site with the built-in rules. It needs no key and no network."""
    from rammendo.pipeline import commands
    from rammendo.scan.folders import EXAMPLE

    if fix:
        from rammendo.cli.fix import run_fix
        from rammendo.pipeline.fix.command import FixOptions

        if options.replies or min_verified:
            raise UsageError("--fix goes with neither --replies nor --min-verified.")
        site = EXAMPLE / "bakery"
        run_fix([str(site)], replace(options, local_only=True), FixOptions(root=site), as_json, everything=False)
    model = options.model or ([] if options.replies else ["rules"])
    chosen = replace(options, local_only=True, model=model, checks=options.checks or "all")
    _make(lambda progress: commands.verify([str(EXAMPLE / "bakery")], chosen, progress), as_json, min_verified)
