"""The judge in a browser: what it observes, with and without its short cuts, and what it does when it cannot."""

import asyncio

import pytest

from rammendo.judge import assessment
from tests.support.trials import FIXES, on_replays, scan_cases, try_case

# One page for each way of observing: states, windows, pixels, scripts, shadow roots, frames and the Tab order.
SAMPLE = (
    "inside-own-frame",
    "inside-shadow-root",
    "positive-tabindex",
    "outline-button",
    "dark-scheme",
    "link-in-text",
)
SAMPLED = {name: case for name, case in FIXES.items() if case.page["name"] in SAMPLE}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return scan_cases(tmp_path_factory.mktemp("trials") / "scan", SAMPLED.values())


def misses(run, cases, ways):
    found = {}

    async def work(name, case, findings, replay):
        verdicts = set()
        # A short cut can only miss something, so it is the fixes that pass that are tried without them too.
        for replay.thorough in ways if case.label in ("verified", "accepted", "needs_review") else ways[:1]:
            outcomes = await try_case(case, findings, replay)
            verdicts.add(tuple(outcome.trial for outcome in outcomes))
            found[name] = found.get(name) or case.miss(outcomes, by_reason=False)
        found[name] = found[name] or (len(verdicts) > 1 and f"the short cuts change the verdict: {verdicts}")

    asyncio.run(on_replays(run, cases, work))
    assert found.keys() == cases.keys()
    return {name: miss for name, miss in found.items() if miss}


def test_a_sample_of_fixes_get_their_verdicts(sample):
    assert {case.page["name"] for case in SAMPLED.values()} == {*SAMPLE}
    assert not misses(sample, SAMPLED, [False])


@pytest.mark.slow
@pytest.mark.parametrize("remedy", sorted({case.remedy for case in FIXES.values()}))
def test_every_fix_gets_its_verdict_with_and_without_short_cuts(remedy, tmp_path):
    cases = {name: case for name, case in FIXES.items() if case.remedy == remedy}
    assert not misses(scan_cases(tmp_path / "scan", cases.values()), cases, [False, True])


def test_a_finding_that_the_frozen_page_lacks_and_a_check_that_crashes_are_our_fault(sample, monkeypatch):
    found = []

    async def work(_, case, findings, replay):
        found.extend(await try_case(case, [findings[0].model_copy(update={"rule": "link-name"})], replay))
        with monkeypatch.context() as patch:
            patch.setattr(assessment, "best_claim", lambda *_: 1 / 0)
            found.extend(await try_case(case, findings, replay))
        found.extend(await try_case(case, findings, replay))

    name = next(
        name for name, case in SAMPLED.items() if name.startswith("positive-tabindex") and case.label == "verified"
    )
    asyncio.run(on_replays(sample, {name: SAMPLED[name]}, work))
    assert [outcome.trial for outcome in found] == ["not_reproduced", "harness_error", "verified"]
