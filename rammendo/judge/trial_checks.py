"""The steps of the trial. Each returns why it holds, or None."""

from rammendo.browser.replay.page import Misfit
from rammendo.judge import outcomes
from rammendo.judge.case import Case
from rammendo.judge.doubts import doubts_about
from rammendo.judge.harm import first_harm
from rammendo.judge.loopholes import loophole_in
from rammendo.judge.names import filler_in
from rammendo.judge.unsafe import added_risk

DOUBTS_SHOWN = 3


async def adds_code_or_a_remote_resource(case: Case) -> str | None:
    return added_risk(case.finding.html, case.after, case.finding.surroundings)


async def frozen_page_lacks_the_violation(case: Case) -> str | None:
    finding = case.finding
    if (finding.rule, finding.frame, finding.node) in (await case.replay.baseline()).failing:
        return None
    return f"the frozen page does not show {finding.rule} on this element, so the fix could not be tried"


async def cannot_stand_there(case: Case) -> str | None:
    try:
        await case.scene()
    except Misfit as misfit:
        return str(misfit)
    return None


async def does_harm(case: Case) -> str | None:
    return first_harm(await case.scene())


async def rule_still_fails(case: Case) -> str | None:
    failure = outcomes.still_failing(await case.scene(), await case.results())
    return f"{failure.rule} still fails on {failure.element}: {failure.message}" if failure else None


async def rule_does_not_pass(case: Case) -> str | None:
    return outcomes.why_undecided(await case.scene(), await case.results()) or loophole_in(await case.scene())


async def something_else_fails(case: Case) -> str | None:
    if not (failures := outcomes.new_failures(await case.scene(), await case.results())):
        return None
    first, more = failures[0], f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
    return f"{first.rule} now fails on {first.element}{more}: {first.message}"


async def name_is_filler(case: Case) -> str | None:
    return filler_in(await case.scene())


async def asserts_meaning(case: Case) -> str | None:
    if not (doubts := doubts_about(await case.scene())):
        return None
    more = f"; and {len(doubts) - DOUBTS_SHOWN} more" if len(doubts) > DOUBTS_SHOWN else ""
    return f"a person must confirm that {'; and that '.join(doubts[:DOUBTS_SHOWN])}{more}"


async def works(case: Case) -> str:
    return (
        f"{outcomes.how_it_passes(await case.scene(), await case.results())}; nothing is harmed, and nothing new fails"
    )
