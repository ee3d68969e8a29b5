"""The command that judges the working tree against a git revision."""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import exits
from rammendo.cli.compare import Everything, Format, MinImpact, Output, Waivers, check_gate, exit_status
from rammendo.cli.flags import AsJson, with_options
from rammendo.plan.options import JUDGE, MODEL, QUESTIONS, Options

COMMENT, REPORT = "comment.md", "diff.html"
ABOUT_FIXES = [option.name for option in fields(Options) if option.metadata["group"] in (QUESTIONS, MODEL, JUDGE)]
SITES_HELP = "The folders or HTML files that hold the built site, or a list of them. Default: sites.txt."


@with_options(leave_out=[*ABOUT_FIXES, "shard", "cluster", "since", "inject_fault"])
def gate(
    options: Options,
    base: Annotated[
        str, typer.Option(metavar="REF", help="The branch or commit that the change is for.", show_default=False)
    ],
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="[SITES]...", help=SITES_HELP, show_default=False)
    ] = None,
    build: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Builds the site. It runs in a copy of each side.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Build and scan the base even if its run was kept.")] = False,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Some of new, worse and harmful. Default: all.")
    ] = None,
    min_impact: MinImpact = None,
    waivers: Waivers = None,
    form: Format = None,
    output: Output = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Build, scan and judge the working tree against a git revision. Exits 1 on anything new, worse or harmful.

    It leaves the checkout as it is, and writes a comment for the pull request.
    """
    from rammendo.cli.bars import shown_progress
    from rammendo.cli.presenter import Presenter
    from rammendo.compare import comparison
    from rammendo.compare.snapshot import snapshot_of
    from rammendo.compare.waivers import read_waivers
    from rammendo.pipeline.build import BuildFailed
    from rammendo.pipeline.gate.sides import HEAD_NAME, GateOptions, scan_sides
    from rammendo.pipeline.judge_change import judge_change
    from rammendo.render.console import printable

    gates = comparison.read_gates(fail_on or comparison.GATES)
    check_gate(2, True, min_impact, waivers)
    presenter = Presenter.make(form, output, as_json, everything, inputs=[waivers] if waivers else [])
    waived = read_waivers(waivers) if waivers else ()
    try:
        with shown_progress() as progress:
            sides = scan_sides(sites or [], options, GateOptions(base=base, build=build, fresh=fresh), progress)
            old, new = snapshot_of(sides.base), snapshot_of(sides.head)
            old.name, new.name = sides.base_name, HEAD_NAME
            judging = partial(judge_change, lanes=options.lanes, progress=progress, pictures=True)
            compared = comparison.compare(old, new, (), gates, min_impact, waived, judging)
    except BuildFailed as failure:
        typer.echo(f"Error: {printable(str(failure))}", err=True)
        raise typer.Exit(exits.WRONG_USAGE) from None
    presenter.comparison(compared, also=[Path(sides.folder, COMMENT), Path(sides.folder, REPORT)])
    raise typer.Exit(exit_status(compared))
