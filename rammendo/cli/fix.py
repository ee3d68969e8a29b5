"""The command that goes from sites to a patch."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rammendo.cli import exits
from rammendo.cli.flags import with_options
from rammendo.plan.options import Options

if TYPE_CHECKING:
    from rammendo.pipeline.fix.command import FixOptions

SITES_HELP = "List files, URLs, HTML files or folders. Default: sites.txt."


@with_options(leave_out=["rejudge", "scope", "shard", "sample", "epochs"])
def fix(
    options: Options,
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="[SITES]...", help=SITES_HELP, show_default=False)
    ] = None,
    root: Annotated[Path, typer.Option(metavar="DIR", help="The folder of source files.")] = Path(),
    write: Annotated[bool, typer.Option("--write", help="Also apply the patch.")] = False,
    build: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Builds the site. Each change is tried in a copy that it builds."),
    ] = None,
    include_unreviewed: Annotated[
        bool, typer.Option("--include-unreviewed", help="Also take the fixes that are needs_review.")
    ] = False,
    rounds: Annotated[int, typer.Option(metavar="N", min=1, help="The most rounds of fixing.")] = 3,
    everything: Annotated[bool, typer.Option("--all", help="List every cause.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the account as JSON, with the diff in it.")] = False,
) -> None:
    """Scan, fix each cause, and make a patch of the source files.

    The built-in rules go first, and a --model gets only what they leave. In a pipe, standard output is the patch.
    """
    from rammendo.pipeline.fix.command import FixOptions

    wanted = FixOptions(root=root, write=write, build=build, include_unreviewed=include_unreviewed, rounds=rounds)
    run_fix(sites or [], options, wanted, as_json, everything)


def run_fix(sites: Sequence[str], options: Options, wanted: "FixOptions", as_json: bool, everything: bool) -> None:
    from rammendo.cli.bars import shown_progress
    from rammendo.cli.outcome import print_json
    from rammendo.patch.edit.diff import as_fields
    from rammendo.pipeline.build import BuildFailed
    from rammendo.pipeline.fix.command import PATCH, fix_sites
    from rammendo.pipeline.fix.outline import fix_outline
    from rammendo.render.console import console, printable
    from rammendo.render.terminal import print_outline
    from rammendo.store.run import REPORT

    try:
        with shown_progress() as progress:
            diff, account = fix_sites(sites, options, wanted, progress)
    except BuildFailed as failure:
        typer.echo(f"Error: {printable(str(failure))}", err=True)
        raise typer.Exit(exits.GATE_FAILED) from None
    if as_json:
        print_json({**account.model_dump(mode="json"), **as_fields(diff)})
    elif not sys.stdout.isatty():
        sys.stdout.buffer.write(diff)
    sys.stdout.flush()
    files = [("The patch:", str(Path(account.folder) / PATCH))] if diff else []
    if account.rounds:
        files += [("The report:", str(Path(run) / REPORT)) for run in account.rounds[0].runs]
    print_outline(fix_outline(account, files, everything), console(stderr=True), wrap=False)
    raise typer.Exit(exits.GATE_FAILED if account.failed else exits.GAPS if account.gaps else exits.DONE)
