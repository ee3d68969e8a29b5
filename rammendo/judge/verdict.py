"""Runs the two lists of chain.py on one answer. A check that crashes is our fault, and is recorded as such."""

from collections.abc import Awaitable, Callable, Sequence

from rammendo.browser.replay.evidence import Pose
from rammendo.browser.replay.page import Replay
from rammendo.judge import chain
from rammendo.judge.experiment import Experiment, ReplyExperiment
from rammendo.judge.names import is_from_page, new_wording
from rammendo.judge.rule_use import RuleUse
from rammendo.judge.text_checks import Submission
from rammendo.model.records import Answer, Finding, Judgement
from rammendo.model.reply import EditList, Replacement
from rammendo.model.values import Classification, SourceKind, Trial
from rammendo.store.frozen import store_fix
from rammendo.util.errors import first_line

NAME_KEPT = 500
# The fields of a Judgement that a trial fills in.
Outcome = dict[str, object]


def read(finding: Finding, answer: Answer) -> tuple[Judgement, Replacement | EditList | None]:
    """What the text alone shows, and the reply if it is to be tried in the page."""
    submission = Submission(finding, answer)
    try:
        classification, reason = chain.classify(submission)
    except Exception as error:  # whatever it is, it must end as a record
        reason = f"rammendo could not read the answer: {type(error).__name__}: {first_line(error)}"
        return Judgement(classification=Classification.MALFORMED, trial=Trial.HARNESS_ERROR, reason=reason), None
    judgement, reply = Judgement(classification=classification, reason=reason), submission.reply
    if classification not in (Classification.VALID_APPLICABLE, Classification.SOURCE_TRUNCATED):
        return judgement, None
    readable = isinstance(reply, Replacement) and finding.source_kind is not SourceKind.AXE_FALLBACK
    return judgement, reply if isinstance(reply, Replacement | EditList) and (
        readable or isinstance(reply, EditList)
    ) else None


async def tried(
    findings: Sequence[Finding],
    reply: Replacement | EditList,
    replay: Replay,
    blind: str = "",
    rule_use: RuleUse | None = None,
) -> list[Outcome]:
    """One trial for findings of one document or shadow root."""

    async def trial() -> list[Outcome]:
        async with ReplyExperiment(findings, reply, replay, blind, rule_use) as experiment:
            outcomes = [await outcome_of(finding, experiment) for finding in findings]
        fix = store_fix(replay.blobs, experiment.fix) if experiment.fix and experiment.scenes else None
        poses = [
            _pose(finding, experiment) if one.get("state") else None
            for finding, one in zip(findings, outcomes, strict=True)
        ]
        return [{**outcome, "fix": fix, "pose": pose} for outcome, pose in zip(outcomes, poses, strict=True)]

    return await guarded(trial, replay, len(findings))


def _pose(finding: Finding, experiment: ReplyExperiment) -> str | None:
    """Stores the state that showed the first harm. Several states share a label, one for each element in hover."""
    change = experiment.assessment(finding).harms[0][0]
    views = [view for view in experiment.scenes[finding.rule].pair.seen.states if view.label == change.state]
    if view := next((one for one in views if change.node in (*one.looks, *one.cues_lost)), next(iter(views), None)):
        pose = Pose(node=change.node, label=view.label, environment=view.environment, switches=view.switches)
        return experiment.replay.blobs.put(pose.model_dump_json().encode())
    return None


async def guarded(trial: Callable[[], Awaitable[list[Outcome]]], replay: Replay, count: int) -> list[Outcome]:
    """A trial that crashes ends as `count` errors of ours. A browser that was lost gets one more chance."""
    for last_chance in (False, True):
        try:
            return await trial()
        except Exception as error:  # never a pass, and never the model's fault
            reason = f"rammendo could not finish the trial: {type(error).__name__}: {first_line(error)}"
            await replay.discard()
            if last_chance or not replay.may_recover(error):
                break
    return [{"trial": Trial.HARNESS_ERROR, "reason": reason}] * count


async def outcome_of(finding: Finding, experiment: Experiment) -> Outcome:
    trial, reason = await chain.try_in_page(finding, experiment)
    fields: Outcome = {"trial": trial, "reason": reason[:1000]}
    if trial in (Trial.UNSAFE, Trial.NOT_REPRODUCED, Trial.APPLY_FAILED) or not experiment.scenes:
        return fields
    scene = experiment.scenes[finding.rule]
    old, new = scene.pair.accessible(finding.node)
    wording = next((name for name, _ in new_wording(scene, finding.node)), None)
    if trial is Trial.HARMFUL and (harms := experiment.assessment(finding).harms):
        fields["state"] = harms[0][0].state or None
    return fields | {
        "name_before": old.name[:NAME_KEPT],
        "name_after": (wording or new.name)[:NAME_KEPT] if finding.node in scene.pair.new else None,
        "name_from_page": is_from_page(wording, scene.pair.before) if wording else None,
    }
