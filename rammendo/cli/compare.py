"""The commands that compare measurements."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rammendo.cli import completion, exits
from rammendo.cli.flags import AsJson, RunName, with_options
from rammendo.cli.measure import Sites
from rammendo.model.values import IMPACTS
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError

if TYPE_CHECKING:
    from rammendo.cli.presenter import Presenter
    from rammendo.compare.comparison import Comparison

Everything = Annotated[bool, typer.Option("--all", help="Do not shorten long lists.")]
MinImpact = Annotated[
    str | None,
    typer.Option(
        metavar="LEVEL", help=f"The least that fails the gate: {', '.join(IMPACTS)}.", autocompletion=completion.impacts
    ),
]
Waivers = Annotated[
    Path | None, typer.Option(metavar="FILE", help="New findings to let through, each with a reason and an expiry.")
]
Format = Annotated[
    str | None, typer.Option("--format", metavar="FORMAT", help="text, markdown, html or json. Default: by --output.")
]
Output = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a .html, .md or .json file.")]
RUNS_HELP = "Two runs; a baseline file will do as OLD. More runs, or a folder of runs, give a ranking."


def diff(
    runs: Annotated[
        list[str], typer.Argument(metavar="OLD NEW", help=RUNS_HELP, show_default=False, autocompletion=completion.runs)
    ],
    judge: Annotated[
        bool,
        typer.Option("--judge", help="Say whether each finding that is gone was really fixed, and what else changed."),
    ] = False,
    map_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Pages at one origin, URL prefix or folder moved to another."),
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Any of new, worse and harmful. Exit 1 on one, and 3 on a gap."),
    ] = None,
    min_impact: MinImpact = None,
    waivers: Waivers = None,
    form: Format = None,
    output: Output = None,
    lanes: Annotated[int | None, typer.Option(metavar="N", min=1, help="Browsers for --judge.")] = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Compare runs: what changed on the site, and which fixer did better."""
    import gc

    from rammendo.cli.presenter import Presenter
    from rammendo.compare import comparison
    from rammendo.compare.agents import rank_agents
    from rammendo.compare.pages import read_moves
    from rammendo.compare.waivers import read_waivers
    from rammendo.upgrade.runs import open_run

    gates = comparison.read_gates(fail_on or ())
    check_gate(len(runs), bool(gates), min_impact, waivers)
    presenter = Presenter.make(form, output, as_json, everything, inputs=[*runs, *filter(None, [waivers])])
    moves, waived = read_moves(map_origin or ()), read_waivers(waivers) if waivers else ()
    if judge or "harmful" in gates:
        from rammendo.cli.bars import shown_progress
        from rammendo.pipeline import judge_change

        if len(runs) < 2:
            raise UsageError("--judge needs OLD, and one or more runs of the changed site.")
        sides = [judge_change.with_pages(comparison.open_side(name)) for name in runs]
        with shown_progress() as progress:
            pictures = presenter.shows_pictures and len(runs) == 2
            judging = partial(judge_change.judge_change, lanes=lanes, progress=progress, pictures=pictures)
            judged = [comparison.compare(sides[0], new, moves, gates, min_impact, waived, judging) for new in sides[1:]]
        if len(judged) > 1:
            return presenter.agents(rank_agents([(one.changes, one.judged) for one in judged if one.judged]))
        return _finish(presenter, judged[0])
    gc.disable()  # nothing here forms a cycle, and looking for one takes a third of a large comparison's time
    if len(runs) != 2:
        return presenter.ranking(comparison.runs_in(runs[0]) if len(runs) == 1 else list(map(open_run, runs)), moves)
    old, new = map(comparison.open_side, runs)
    return _finish(presenter, comparison.compare(old, new, moves, gates, min_impact, waived))


def _finish(presenter: "Presenter", compared: "Comparison") -> None:
    presenter.comparison(compared)
    raise typer.Exit(exit_status(compared))


def exit_status(compared: "Comparison") -> int:
    return {"failed": exits.GATE_FAILED, "incomplete": exits.GAPS}.get(compared.gate or "", exits.DONE)


def check_gate(runs: int, gated: bool, min_impact: str | None, waivers: Path | None) -> None:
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
    from rammendo.render.console import printable
    from rammendo.render.words import counted
    from rammendo.upgrade.runs import open_run

    listed = write_baseline(open_run(run), output)
    missed = [page for page in listed if page.coverage.status != "scanned"]
    findings, pages = sum(len(page.findings) for page in listed), len(listed) - len(missed)
    print(printable(f"Wrote {output}: {counted(findings, 'finding')} on {counted(pages, 'page')}."))
    if missed:
        typer.echo(f"Gap: {counted(len(missed), 'page')} not scanned, so nothing there can be compared.", err=True)
        raise typer.Exit(exits.GAPS)


@with_options(
    leave_out=["rejudge", "replies", "shard", "since"],
    shown=["out", "local_only", "lanes", "model", "sample", "max_cost"],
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
