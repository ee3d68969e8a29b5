"""The steps of the trial. Each returns why it holds, or None."""

from collections.abc import Sequence

from rammendo.judge import outcomes
from rammendo.judge.experiment import Experiment
from rammendo.judge.names import filler_in
from rammendo.model.reasons import MAY_BE_HARM, Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.results import Result

SHOWN = 3


def adds_code_or_a_remote_resource(_: Finding, trial: Experiment) -> Reason | None:
    return Reason(ReasonCode.ADDS_CODE, trial.risk) if trial.risk else None


def frozen_page_is_not_the_live_one(finding: Finding, trial: Experiment) -> Reason | None:
    return trial.not_reproduced.get(finding.id)


def cannot_stand_there(_: Finding, trial: Experiment) -> Reason | None:
    return Reason(ReasonCode.MISFIT, trial.misfit) if trial.misfit else None


def does_harm(finding: Finding, trial: Experiment) -> Reason | None:
    return next((harm.reason for harm in trial.assessment(finding).harms), None)


def rule_still_fails(finding: Finding, trial: Experiment) -> Reason | None:
    if failure := outcomes.still_failing(finding, trial.scene(finding), trial.results):
        return Reason(ReasonCode.STILL_FAILS, f"{failure.rule} still fails on {failure.element}: {failure.message}")
    return None


def rule_does_not_pass(finding: Finding, trial: Experiment) -> Reason | None:
    if trial.assessment(finding).retired:
        return None
    return outcomes.why_undecided(finding, trial.scene(finding), trial.results)


def something_else_fails(finding: Finding, trial: Experiment) -> Reason | None:
    failures = trial.new_failures_of(finding)
    return new_failure_in(failures) if failures else None


def name_is_filler(finding: Finding, trial: Experiment) -> Reason | None:
    if trial.assessment(finding).retired:
        return None
    why = filler_in(trial.scene(finding), finding.node, finding.surroundings.resources)
    return Reason(ReasonCode.FILLER, why) if why else None


def leaves_something_to_a_person(finding: Finding, trial: Experiment) -> Reason | None:
    found, parts = trial.assessment(finding), []
    if found.retired:
        return found.retired
    if found.to_confirm:
        words = _listed(found.to_confirm, "; and that ")
        parts.append(Reason(ReasonCode.TO_CONFIRM, f"a person must confirm that {words}"))
    doubts = [reason for reason in found.unexplained if reason.code in MAY_BE_HARM]
    if doubts:
        parts.append(Reason(doubts[0].code, _listed([reason.words for reason in doubts], "; and ")))
    if others := [reason for reason in found.unexplained if reason not in doubts]:
        words = _listed([reason.words for reason in others], "; or that ")
        parts.append(Reason(others[0].code, f"no remedy explains that {words}"))
    if not parts:
        return None
    # The code is that of the least expected part.
    return Reason((doubts[0] if doubts else parts[-1]).code, "; and ".join(part.words for part in parts))


def works(finding: Finding, trial: Experiment) -> Reason:
    how = outcomes.how_it_passes(finding, trial.scene(finding), trial.results)
    return Reason(ReasonCode.PASSES, f"{how}; its remedy explains every change, and nothing new fails")


def new_failure_in(failures: Sequence[Result]) -> Reason:
    first, more = failures[0], _and_more(len(failures) - 1)
    return Reason(ReasonCode.NEW_FAILURE, f"{first.rule} now fails on {first.element}{more}: {first.message}")


def _listed(reasons: list[str], separator: str) -> str:
    return separator.join(reasons[:SHOWN]) + _and_more(len(reasons) - SHOWN)


def _and_more(count: int) -> str:
    return f" (and {count} more)" if count > 0 else ""
