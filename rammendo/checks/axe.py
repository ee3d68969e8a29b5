"""axe-core as a checker. Only this file and `opened.py` read axe's own results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rammendo.browser.capture.visit import Capture
from rammendo.browser.replay.page import Replay
from rammendo.browser.scripts import ScriptError
from rammendo.browser.session import BrowserProcess
from rammendo.browser.world import Sessions, World
from rammendo.checks.catalogue import ListedRule, RuleList
from rammendo.checks.checker import Checker
from rammendo.checks.scan_results import ElementMarkup, Observed, ScanResults, Violation
from rammendo.model.records import Finding, Note
from rammendo.model.records.findings import AXE
from rammendo.model.results import Results
from rammendo.model.settings import View
from rammendo.model.values import SourceKind
from rammendo.util.errors import UsageError, first_line


@dataclass(frozen=True)
class FrameRun:
    """One run of axe in one frame."""

    context: dict[str, Any]
    partial: str
    children: list[dict[str, Any]]


class Axe(Checker):
    name = AXE

    def __init__(self, script: str) -> None:
        self._script = script

    async def list_rules(self, process: BrowserProcess) -> RuleList:
        """Asks the script itself, so that rule names are checked against the version in use."""
        async with process.context(View()) as context:
            sessions = await Sessions.attach(await context.new_page())
            try:
                world = await World.open(sessions.main, sessions.main_frame_id, "catalogue", self._script)
                found = await world.call("catalogue")
            except ScriptError as error:
                raise UsageError(f"The axe script is not axe-core 4.8 or newer: {first_line(error)}") from error
        rules = (ListedRule(r["id"], tuple(r["tags"]), r["byDefault"], tuple(r["heldBackBy"])) for r in found["rules"])
        notes = (
            Note(kind="tuning_not_applied", detail=f"axe {found['version']} keeps its own {part}, which is slower")
            for part in found["untuned"]
        )
        return RuleList(found["version"], tuple(rules), tuple(notes))

    async def scan(self, capture: Capture, replay: Replay, rules: tuple[str, ...]) -> ScanResults:
        """axe has run already: in the live page, in the same browser task as the freeze."""
        report = capture.results
        return ScanResults(
            violations=tuple(_violation(result, report) for result in report["violations"]),
            undecided=tuple(Observed(**_common_fields(result)) for result in report["undecided"]),
            crashed=report["crashed"],
        )

    async def check(self, replay: Replay, rules: tuple[str, ...], findings: Sequence[Finding]) -> Results:
        """With a fix in the page, and unless the replay is thorough, results that cannot have changed are left out."""
        edited_frame = replay.fix.frame if replay.fix else None
        tried_rules = sorted({finding.rule for finding in findings})
        frame_at = {(one.parent, replay.number(one.parent, one.node)): one.index for one in replay.page.frames}
        unedited_runs: dict[int, FrameRun] = replay.memo.setdefault(Axe, {})
        # axe wants one entry for each frame that it named, depth first, and null for one that was not frozen.
        partials: list[str | None] = []

        async def walk(frame: int, context: dict[str, Any]) -> None:
            run = unedited_runs.get(frame)
            targets = [finding.node for finding in findings if finding.frame == frame]
            # Another frame's result stands unless the edit changed how that frame is shown.
            if run is None or frame == edited_frame or targets or run.context != context:
                found = await replay.call(frame, "runAxe", frame, context, rules, tried_rules, targets, replay.thorough)
                run = FrameRun(context, found["partial"], found["frames"])
            if edited_frame is None and not findings:
                unedited_runs[frame] = run
            partials.append(run.partial)
            for child in run.children:
                if (frame, child["node"]) in frame_at:
                    await walk(frame_at[frame, child["node"]], child["context"])
                else:
                    partials.append(None)

        await walk(0, {"include": replay.page.include, "exclude": replay.page.exclude})
        return Results.model_validate(await replay.call(0, "mergeAxe", partials, rules))


def _common_fields(result: dict[str, Any]) -> dict[str, Any]:
    same_name = {name: result[name] for name in ("rule", "frame", "node", "ancestry", "checks")}
    return {**same_name, "checker": AXE, "start_tag": result["brief"]}


def _violation(result: dict[str, Any], report: dict[str, Any]) -> Violation:
    rule = report["rules"][result["rule"]]
    # A violation that only showed when the frames were merged can be on an element that was not read in time.
    markup = report["described"][f"{result['frame']}:{result['node']}"] or ElementMarkup(
        selector=result["ancestry"], html=result["brief"], source_kind=SourceKind.AXE_FALLBACK
    )
    return Violation(**_common_fields(result), **rule_fields(result, rule), markup=markup)


def rule_fields(result: dict[str, Any], rule: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Violation that say how serious it is and where its rule is explained."""
    return {
        "impact": result["impact"],
        "tags": rule["tags"],
        "help": rule["help"],
        "help_url": rule["helpUrl"].split("?")[0],
    }
