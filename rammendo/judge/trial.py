"""The one trial: a page before, a page after, and the findings at stake. A bystander is a page with none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from rammendo.browser.replay.evidence import Pose
from rammendo.browser.replay.page import Replay
from rammendo.checks.poses import pose_of
from rammendo.checks.running.running_page import RunningPage
from rammendo.fix.parsing import Misfit
from rammendo.judge import fidelity
from rammendo.judge.after.interface import After, Unsafe, Versions
from rammendo.judge.compare_pages import PageComparison
from rammendo.judge.experiment import Experiment
from rammendo.judge.rule_use import RuleUse
from rammendo.judge.trial_checks import new_failure_in
from rammendo.judge.verdict import Outcome, outcome_of
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding, Note
from rammendo.model.values import PASSING, Trial, gravity
from rammendo.store.frozen import store_fix
from rammendo.util.errors import first_line

REBUILT = Reason(ReasonCode.REBUILT, "most of the page was rebuilt or emptied, so its changes cannot be followed")


class Depth(Enum):
    FULL = "full"
    # A control need only be rejected. So actions are repeated on the running page only if it passes without them.
    FROZEN_FIRST = "frozen first"
    # Running the rules costs a fraction of a full trial, and shows most clashes between fixes.
    RULES_FIRST = "rules first"
    RULES_ONLY = "rules only"


@dataclass(frozen=True)
class Attempt:
    after: After
    findings: tuple[Finding, ...] = ()
    depth: Depth = Depth.FULL
    # Of how many findings to take pictures.
    pictures: int = 0


@dataclass
class TrialResult:
    # By finding id. If only the rules were run, a finding that passes its rule has none.
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    # What else changed on the page, the gravest first. A reply's findings answer for all of it, and leave none.
    page: list[tuple[Trial, Reason]] = field(default_factory=list)
    # Whether it ended once the rules were run.
    rules_only: bool = False
    # Why the page was not used, or not fully.
    notes: list[Note] = field(default_factory=list)
    rule_use: RuleUse = field(default_factory=RuleUse)
    # By finding id, WebP images before and after.
    pictures: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)

    @classmethod
    def lost(cls, attempt: Attempt, words: str) -> "TrialResult":
        reason = Reason(ReasonCode.CRASHED, words)
        outcomes = {finding.id: Outcome.of(Trial.HARNESS_ERROR, reason) for finding in attempt.findings}
        return cls(outcomes, [(Trial.HARNESS_ERROR, reason)])


async def try_change(page: Replay, attempt: Attempt) -> TrialResult:
    """A trial that crashes is our fault, and is recorded as such. A browser that was lost gets one more chance."""
    for last_chance in (False, True):
        try:
            result = await _try(page, attempt)
            if attempt.depth is Depth.FROZEN_FIRST and any(one.trial in PASSING for one in result.outcomes.values()):
                return await _try(page, replace(attempt, depth=Depth.FULL))
            return result
        except Exception as error:  # never a pass, and never the fixer's fault
            words = f"rammendo could not finish the trial: {type(error).__name__}: {first_line(error)}"
            await page.discard()
            if last_chance or not page.may_recover(error):
                break
    return TrialResult.lost(attempt, words)


async def _try(page: Replay, attempt: Attempt) -> TrialResult:
    findings, experiment = attempt.findings, Experiment(attempt.after.is_reply)
    if attempt.after.is_reply:
        await _learn_states(page.original, page)
    try:
        async with attempt.after.opened(page, findings) as versions:
            return await _compare(versions, attempt, experiment)
    except Unsafe as risk:
        experiment.risk = str(risk)
    except Misfit as misfit:
        baseline = await page.baseline(findings)
        unfaithful = {finding.frame: await fidelity.differences(page, finding.frame) for finding in findings}
        experiment.not_reproduced = fidelity.not_reproduced(findings, page, baseline, unfaithful)
        experiment.misfit = str(misfit)
    return TrialResult({finding.id: outcome_of(finding, experiment) for finding in findings})


async def _compare(versions: Versions, attempt: Attempt, experiment: Experiment) -> TrialResult:
    unpaired = {name: Outcome.of(Trial.CANNOT_TELL, reason) for name, reason in versions.unpaired.items()}
    if not versions.trees:
        return TrialResult(unpaired)
    findings = [finding for finding in attempt.findings if finding.id not in unpaired]
    if not experiment.is_reply and attempt.depth is not Depth.RULES_ONLY:
        await _learn_states(versions.before, versions.after)
    comparison = PageComparison(versions, findings, experiment)
    await comparison.build()
    if attempt.depth in (Depth.FULL, Depth.FROZEN_FIRST):
        await comparison.observe(repeats_actions=attempt.depth is Depth.FULL)
        if not _is_decided_by_harm(experiment):
            await comparison.run_rules()
    else:
        await comparison.run_rules()
        early = _by_rules_alone(findings, experiment)
        if early.outcomes or early.page or attempt.depth is Depth.RULES_ONLY:
            return early
        await comparison.observe()
    result = TrialResult(unpaired | {finding.id: _outcome(finding, experiment, versions) for finding in findings})
    for frame in experiment.frames.values():
        result.rule_use.note(frame.pair.seen.rules)
        result.notes += frame.pair.seen.use.notes
    if not (experiment.is_reply and findings):
        result.page = sorted(dict.fromkeys(_of_the_page(experiment, versions)), key=lambda one: gravity(one[0]))
    for finding in _gravest_of_each_kind(findings, result)[: attempt.pictures]:
        result.pictures[finding.id] = await _pictures(finding, versions)
    return result


async def _learn_states(before: Replay, after: Replay) -> None:
    """A reply's edits are made as its page is opened, so for a reply this must come first."""
    switched = await RunningPage.of(before, 0).switched_names()
    before.take_as_states(switched)
    after.take_as_states(switched)


def _is_decided_by_harm(experiment: Experiment) -> bool:
    return experiment.is_reply and any(frame.whole.harms for frame in experiment.frames.values())


def _by_rules_alone(findings: Sequence[Finding], experiment: Experiment) -> TrialResult:
    result = TrialResult(rules_only=True)
    for finding in findings:
        if failure := experiment.results.failing.get((finding.rule, finding.frame, finding.node)):
            reason = Reason(ReasonCode.STILL_FAILS, f"{failure.rule} fails again on {failure.element}")
            result.outcomes[finding.id] = Outcome.of(Trial.STILL_FAILING, reason)
    if experiment.new_failures:
        result.page.append((Trial.NEW_VIOLATIONS, new_failure_in(experiment.new_failures)))
    return result


def _of_the_page(experiment: Experiment, versions: Versions) -> Iterator[tuple[Trial, Reason]]:
    if versions.rebuilt:
        # An error is harm, whichever element has become which.
        harms = (harm.reason for frame in experiment.frames.values() for harm in frame.whole.harms)
        yield from ((Trial.HARMFUL, reason) for reason in harms if reason.code is ReasonCode.NEW_ERROR)
        yield Trial.CANNOT_TELL, REBUILT
        return
    for frame in experiment.frames.values():
        yield from frame.of_the_page()
    # The comparison of two scans lists their new findings itself.
    if experiment.new_failures and not versions.is_second_scan:
        yield Trial.NEW_VIOLATIONS, new_failure_in(experiment.new_failures)


def _outcome(finding: Finding, experiment: Experiment, versions: Versions) -> Outcome:
    """A reply's outcome names its fix, and the state in which that did harm, so that both can be shown later."""
    outcome, page = outcome_of(finding, experiment), versions.after
    if page.fix is None or outcome.trial is Trial.NOT_REPRODUCED:
        return outcome
    pose = _pose_of_harm(finding, experiment) if outcome.state else None
    pose_blob = page.blobs.put(pose.model_dump_json().encode()) if pose else None
    return outcome.model_copy(update={"fix": store_fix(page.blobs, page.fix), "pose": pose_blob})


def _pose_of_harm(finding: Finding, experiment: Experiment) -> Pose | None:
    """Several states share a label, such as one for each element in hover."""
    change = experiment.assessment(finding).harms[0].change
    views = [view for view in experiment.scene(finding).pair.seen.states if view.label == change.state]
    showing = [view for view in views if change.node in (*view.looks, *view.cues_lost, *view.focus_signs)]
    for view in showing or views:
        return Pose(node=change.node, label=view.label, environment=view.environment, switches=view.switches)
    return None


def _gravest_of_each_kind(findings: Sequence[Finding], result: TrialResult) -> list[Finding]:
    kinds = {(gravity(result.outcomes[one.id].trial), one.rule): one for one in reversed(findings)}
    return [kinds[kind] for kind in sorted(kinds)]


async def _pictures(finding: Finding, versions: Versions) -> tuple[bytes, bytes]:
    """Where the element has gone, the second picture shows the nearest one that held it."""
    old, new = versions.trees[finding.frame]
    around = (finding.node, *(one.number for one in old.ancestors(finding.node)))
    pose, heir = pose_of(finding), next(node for node in around if node in new)
    after = await versions.after.picture(finding.frame, pose.model_copy(update={"node": heir}))
    return await versions.before.picture(finding.frame, pose), after
