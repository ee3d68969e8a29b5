"""The steps of the trial. Each returns why it holds, or None."""

from rammendo.judge import outcomes
from rammendo.judge.experiment import Experiment
from rammendo.judge.names import filler_in
from rammendo.model.records import Finding

SHOWN = 3


async def adds_code_or_a_remote_resource(_: Finding, trial: Experiment) -> str | None:
    return await trial.risk()


async def frozen_page_is_not_the_live_one(finding: Finding, trial: Experiment) -> str | None:
    return await trial.not_reproduced(finding)


async def cannot_stand_there(_: Finding, trial: Experiment) -> str | None:
    return await trial.prepare()


async def does_harm(finding: Finding, trial: Experiment) -> str | None:
    return next((harm for _, harm in trial.assessment(finding).harms), None)


async def rule_still_fails(finding: Finding, trial: Experiment) -> str | None:
    failure = outcomes.still_failing(finding, trial.scenes[finding.rule], await trial.results())
    return f"{failure.rule} still fails on {failure.element}: {failure.message}" if failure else None


async def rule_does_not_pass(finding: Finding, trial: Experiment) -> str | None:
    return outcomes.why_undecided(finding, trial.scenes[finding.rule], await trial.results())


async def something_else_fails(finding: Finding, trial: Experiment) -> str | None:
    if not (failures := await trial.new_failures(finding)):
        return None
    first, more = failures[0], f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
    return f"{first.rule} now fails on {first.element}{more}: {first.message}"


async def name_is_filler(finding: Finding, trial: Experiment) -> str | None:
    return filler_in(trial.scenes[finding.rule], finding.node, finding.surroundings.resources)


async def leaves_something_to_a_person(finding: Finding, trial: Experiment) -> str | None:
    found = trial.assessment(finding)
    parts = [
        found.to_confirm and f"a person must confirm that {listed(found.to_confirm, '; and that ')}",
        found.unexplained and f"no remedy explains that {listed(found.unexplained, '; or that ')}",
    ]
    return "; and ".join(part for part in parts if part) or None


def listed(reasons: list[str], separator: str) -> str:
    return separator.join(reasons[:SHOWN]) + f" (and {len(reasons) - SHOWN} more)" * (len(reasons) > SHOWN)


async def works(finding: Finding, trial: Experiment) -> str:
    how = outcomes.how_it_passes(finding, trial.scenes[finding.rule], await trial.results())
    return f"{how}; its remedy explains every change, and nothing new fails"
