"""The commands that compare measurements."""

from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import completion, exits
from rammendo.cli.flags import AsJson, RunName, with_options
from rammendo.cli.measure import Sites
from rammendo.model.values import IMPACTS
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError

Everything = Annotated[bool, typer.Option("--all", help="Do not shorten long lists.")]
RUNS_HELP = "Two runs; a baseline file will do as OLD. Three or more, or a folder of runs, give a ranking."


def diff(
    runs: Annotated[
        list[str], typer.Argument(metavar="OLD NEW", help=RUNS_HELP, show_default=False, autocompletion=completion.runs)
    ],
    map_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Pages at one origin, URL prefix or folder moved to another."),
    ] = None,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Exit 1 on a finding that is new or worse, and 3 on a gap.")
    ] = None,
    min_impact: Annotated[
        str | None,
        typer.Option(
            metavar="LEVEL",
            help=f"The least that fails the gate: {', '.join(IMPACTS)}.",
            autocompletion=completion.impacts,
        ),
    ] = None,
    waivers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="New findings to let through, each with a reason and an expiry.")
    ] = None,
    form: Annotated[
        str | None,
        typer.Option("--format", metavar="FORMAT", help="text, markdown, html or json. Default: by --output."),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a .html, .md or .json file.")] = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Compare runs: what changed on the site, and which fixer did better."""
    import gc

    from rammendo.cli.presenter import Presenter
    from rammendo.compare import comparison
    from rammendo.compare.pages import read_moves
    from rammendo.compare.waivers import read_waivers
    from rammendo.store.run import StoredRun

    gates = comparison.read_gates(fail_on or ())
    _check_gate(len(runs), bool(gates), min_impact, waivers)
    presenter = Presenter.make(form, output, as_json, everything, inputs=[*runs, *filter(None, [waivers])])
    moves, waived = read_moves(map_origin or ()), read_waivers(waivers) if waivers else ()
    gc.disable()  # nothing here forms a cycle, and looking for one takes a third of a large comparison's time
    if len(runs) != 2:
        return presenter.ranking(
            comparison.runs_in(runs[0]) if len(runs) == 1 else list(map(StoredRun.open, runs)), moves
        )
    old, new = map(comparison.open_side, runs)
    compared = comparison.compare(old, new, moves, gates, min_impact, waived)
    presenter.comparison(compared)
    raise typer.Exit({"failed": exits.GATE_FAILED, "incomplete": exits.GAPS}.get(compared.gate or "", exits.DONE))


def _check_gate(runs: int, gated: bool, min_impact: str | None, waivers: Path | None) -> None:
    if min_impact not in (None, *IMPACTS):
        raise UsageError(f"--min-impact is one of {', '.join(IMPACTS)}, not {min_impact!r}.")
    if min_impact and not gated:
        raise UsageError("--min-impact sets the level of a gate, so it needs --fail-on.")
    if runs != 2 and (gated or waivers):
        raise UsageError("--fail-on and --waivers need exactly two runs: OLD and NEW.")


def baseline(
    run: RunName = "latest",
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path("rammendo-baseline.jsonl"),
) -> None:
    """Write a run's findings to a small file to commit, which `diff` takes as OLD."""
    from rammendo.compare.baseline import write_baseline
    from rammendo.report.cautions import counted
    from rammendo.report.console import printable
    from rammendo.store.run import StoredRun

    sheets = write_baseline(StoredRun.open(run), output)
    missed = [sheet for sheet in sheets if sheet.cover.status != "scanned"]
    findings, pages = sum(len(sheet.marks) for sheet in sheets), len(sheets) - len(missed)
    print(printable(f"Wrote {output}: {counted(findings, 'finding')} on {counted(pages, 'page')}."))
    if missed:
        typer.echo(f"Gap: {counted(len(missed), 'page')} not scanned, so nothing there can be compared.", err=True)
        raise typer.Exit(exits.GAPS)


@with_options(
    leave_out=["rejudge", "replies", "shard"], shown=["out", "local_only", "lanes", "model", "sample", "max_cost"]
)
def sweep(
    options: Options,
    sites: Sites = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Some of: reload, lanes, order, markup-cap, viewport, seed. Default: all."),
    ] = None,
    reloads: Annotated[int, typer.Option(metavar="N", min=1, max=100, help="How often to load the pages again.")] = 1,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if anything moves.")] = False,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Repeat a measurement while varying what should not matter, and show what moves.

    It uses the built-in rules unless --model names another fixer, and takes the other options of `verify`.
    """
    from rammendo.cli.bars import shown_progress
    from rammendo.cli.presenter import Presenter
    from rammendo.pipeline.sweep import run_sweep

    with shown_progress() as progress:
        result = run_sweep(sites or [], options, vary or (), reloads, progress)
    Presenter.make(None, None, as_json, everything).sweep(result)
    raise typer.Exit(exits.GATE_FAILED if strict and not result.stable else exits.GAPS if result.gaps else exits.DONE)
