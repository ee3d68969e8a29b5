"""Runs axe on what using a page opened, such as menus and dialogs, so that nobody need write a variant for each.

The frozen page is given the classes and attributes that the action switched. So each finding has an element there.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from rammendo.browser.replay.evidence import Environment
from rammendo.browser.replay.page import Replay
from rammendo.browser.use.actions import Action, Effect
from rammendo.checks.axe import rule_fields
from rammendo.checks.own.pressing import is_pressed
from rammendo.checks.rule import Trait
from rammendo.checks.rules import rule_of
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.words import sentence, words_for
from rammendo.checks.scan_results import Observed, ScanResults, Violation
from rammendo.model.records import Check, Finding, Note
from rammendo.model.records.findings import AXE, Opening, Switch
from rammendo.model.results import Result, Results

# These are about how an element stands among all the others, which a part of the page cannot show.
OF_THE_WHOLE_PAGE = Trait.ABOUT_POSITION | Trait.BLAMES_ONE_OF_A_SET | Trait.UNNAMED_PAGE


async def scan_opened(replay: Replay, rules: Sequence[str], at_rest: ScanResults) -> ScanResults:
    """Each finding is counted once, with the first steps that led to it. Only the top frame is used."""
    page = RunningPage.of(replay, 0)
    has_details = any(one.tag == "details" for one in page.tree.elements())
    if not (page.has_scripts or has_details):
        return ScanResults()
    if why := await page.why_it_does_not_run():
        return ScanResults(notes=(Note(kind="opened_not_scanned", detail=f"nothing was opened, since {why}"),))
    rules = [one for one in rules if not rule_of(one).traits & OF_THE_WHOLE_PAGE and rule_of(one).cause != "outline"]
    known = {(one.rule, one.node) for one in (*at_rest.violations, *at_rest.undecided) if one.frame == 0}
    violations, undecided, left_out = [], [], Counter[str]()
    scanned = set[int | None]()
    for action, effect in (await page.walk(is_pressed)).effects.items():
        appeared = [fact for fact in effect.facts if fact.aspect == "shown" and fact.old is None]
        if any(fact.node is None for fact in appeared):
            left_out["a script makes it as it opens"] += 1
        if not (frozen := {fact.node for fact in appeared} - {None}):
            continue
        if len(action.inputs) > 1:
            if not frozen <= scanned:
                left_out["it opens only inside something else that is opened"] += 1
            continue
        scanned |= frozen
        opening = _opening(action, effect)
        report = await _run(replay, opening, rules, []) or {"violations": [], "undecided": []}
        for result in (*report["violations"], *report["undecided"]):
            if (result["rule"], result["node"]) in known or not await _is_in_scope(replay, result["node"]):
                continue
            known.add((result["rule"], result["node"]))
            fields = await _described(replay, result, opening)
            if result in report["violations"]:
                violations.append(_violation(fields, result, report["rules"][result["rule"]], opening))
            else:
                undecided.append(Observed(**fields))
    notes = tuple(Note(kind="opened_not_scanned", detail=why, count=count) for why, count in left_out.items())
    return ScanResults(violations=tuple(violations), undecided=tuple(undecided), notes=notes)


async def check_opened(replay: Replay, findings: Sequence[Finding]) -> Results:
    """The results for the findings alone, each in the state that shows it."""
    by_opening = defaultdict[Opening, list[Finding]](list)
    for finding in findings:
        if finding.opening:
            by_opening[finding.opening].append(finding)
    found: dict[str, list[Result]] = {"violations": [], "undecided": [], "passes": []}
    for opening, own in by_opening.items():
        wanted = {(one.rule, one.node) for one in own}
        report = await _run(replay, opening, sorted({one.rule for one in own}), [one.node for one in own])
        for name, results in found.items() if report else ():
            results += [_result(one) for one in report[name] if (one["rule"], one["node"]) in wanted]
    return Results.model_validate(found)


def _opening(action: Action, effect: Effect) -> Opening:
    switched = (one for one in effect.switched if one.kind != "pseudo")
    switches = tuple(Switch(one.kind, one.name, one.value, one.on, (one.node,)) for one in switched)
    return Opening(steps=words_for(action), width=action.width, switches=switches)


async def _run(replay: Replay, opening: Opening, rules: Sequence[str], targets: list[int]) -> Any:
    """None if nothing comes into view."""
    await replay.show_in(Environment(width=opening.width))
    report = await replay.call(0, "runAxeOnOpened", [one._asdict() for one in opening.switches], rules, targets)
    await replay.show_in(Environment())
    return report


async def _is_in_scope(replay: Replay, node: int) -> bool:
    return node >= 0 and bool(
        await replay.surface(0).probe("inScope", [node], replay.page.include, replay.page.exclude)
    )


async def _described(replay: Replay, result: dict[str, Any], opening: Opening) -> dict[str, Any]:
    steps = Check(id="steps", message=sentence(f"it comes into view with {opening.steps}"))
    place = {"checker": AXE, "rule": result["rule"], "frame": 0, "node": result["node"]}
    return {**await replay.call(0, "describe", result["node"]), **place, "checks": (*result["checks"], steps)}


def _violation(fields: dict[str, Any], result: dict[str, Any], rule: dict[str, Any], opening: Opening) -> Violation:
    return Violation(**fields, **rule_fields(result, rule), opening=opening)


def _result(result: dict[str, Any]) -> Result:
    checks = result.get("checks", ())
    ratios = (check["data"].get("contrastRatio") for check in checks if isinstance(check["data"], dict))
    return Result(
        rule=result["rule"],
        frame=0,
        node=result["node"],
        element=result.get("brief", ""),
        message="; ".join(check["message"] for check in checks),
        ratio=next(filter(None, ratios), None),
    )
