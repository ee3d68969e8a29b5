"""What the commands that make a run print at their end, and the status that they exit with."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import orjson

from rammendo.cli import exits
from rammendo.model.settings import RunStatus, StopReason
from rammendo.render.console import console, plain
from rammendo.render.terminal import print_outline, styled
from rammendo.report.figures import Summary
from rammendo.report.problems import Problems
from rammendo.report.rate_words import GateDecision, gate
from rammendo.report.stored import summary_of, was_written
from rammendo.report.summary_outline import brief_outline, cautions_outline, gate_line, summary_outline
from rammendo.store.run import REPORT, StoredRun


def print_json(value: object) -> None:
    print(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def print_summaries(
    runs: Sequence[StoredRun], as_json: bool, everything: bool = False, least: float | None = None, brief: bool = False
) -> list[Summary]:
    summaries = [summary_of(run) for run in runs]
    out, err = console(), console(stderr=True)
    if as_json:
        shaped = [_shaped(run, summary, least) for run, summary in zip(runs, summaries, strict=True)]
        print_json(shaped[0] if len(shaped) == 1 else shaped)
    for run, summary in zip(runs, summaries, strict=True):
        if not as_json:
            problems, name = Problems(run, summary, written=was_written(run)), str(run.folder)
            print_outline(brief_outline(problems, name) if brief else summary_outline(problems, name, everything), out)
        print_outline(cautions_outline(summary), err, wrap=False)
    if len(runs) > 1 and not as_json:
        from rammendo.cli.presenter import Presenter

        out.print()
        Presenter().ranking(runs)
    for run, summary in zip(runs, summaries, strict=True):
        if least is not None:
            (err if as_json else out).print(styled(gate_line(gate(summary, least), str(run.folder))), soft_wrap=True)
    return summaries


def _shaped(run: StoredRun, summary: Summary, least: float | None) -> dict[str, object]:
    decided = {} if least is None else {"gate": gate(summary, least).model_dump(mode="json")}
    return {"run": str(run.folder), **summary.model_dump(mode="json"), **decided}


def status_of(summaries: Sequence[Summary], least: float | None) -> int:
    """The gate passes only if the decision is "go" for every run."""
    if least is not None and any(gate(summary, least).decision is not GateDecision.GO for summary in summaries):
        return exits.GATE_FAILED
    return exits.GAPS if any(summary.gaps for summary in summaries) else exits.DONE


def conclude(folders: Sequence[Path], as_json: bool, least: float | None = None) -> int:
    runs = [StoredRun(folder) for folder in folders]
    summaries = print_summaries(runs, as_json, least=least, brief=True)
    # Resuming one run resumes those that share its cap.
    first = next((index for index, summary in enumerate(summaries) if _is_unfinished(summary)), 0)
    console(stderr=True).print(plain(f"\n{_next_step(runs[first], summaries[first])}", "dim"), soft_wrap=True)
    refused = runs[0].manifest.stopped_by is StopReason.SERVICE
    # A refused key, with nothing scanned, answered or spent, is a wrong set-up and not a run with gaps.
    if refused and all(
        run.manifest.scanned_in and s.funnel.not_asked == s.funnel.due and not s.spend.cost_unknown
        for run, s in zip(runs, summaries, strict=True)
    ):
        console(stderr=True).print(plain(f"Error: {summaries[0].stopped}."), soft_wrap=True)
        return exits.WRONG_USAGE
    return status_of(summaries, least)


def _is_unfinished(summary: Summary) -> bool:
    return summary.status is not RunStatus.COMPLETE or bool(summary.funnel.classification["api_error"])


def _next_step(run: StoredRun, summary: Summary) -> str:
    name = shlex.quote(str(run.folder))
    if _is_unfinished(summary):
        higher = " --max-cost USD" if run.manifest.stopped_by is StopReason.CAP else ""
        return f"To finish it: rammendo resume {name}{higher}"
    steps = {"See all figures": f"rammendo show {name}"}
    if summary.dry_run:
        steps |= {"Read the requests": f"rammendo show {name} --requests", "Send them": f"rammendo verify {name}"}
    if (run.folder / REPORT).is_file():
        steps["Open the report"] = str(run.folder / REPORT)
    if summary.funnel.verified:
        steps["See the patch"] = f"rammendo patch {name} --root DIR"
    return "\n".join(f"{step + ':':<18} {command}" for step, command in steps.items())
