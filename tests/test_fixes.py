"""The judge on real pages: bad fixes are rejected, good ones accepted, and no check can be done without."""

import asyncio
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

from rammendo.judge import chain, doubts, harm
from rammendo.judge.case import Case
from rammendo.judge.remedies import REMEDIES
from rammendo.judge.verdict import read, tried
from rammendo.model.records import Answer, Finding, Page
from rammendo.model.values import PASSING, Trial
from rammendo.pipeline.from_run import replay_setup
from rammendo.store.run import StoredRun
from rammendo.workers.local import open_local_workers
from tests.support.cases import CASES, publish
from tests.support.commands import fix_reply, scan
from tests.support.sites import Site

PAGES = [page for file in sorted(CASES.glob("fixes*.toml")) for page in tomllib.loads(Path(file).read_text())["page"]]
RIGHT = {
    "accepted": lambda trial: trial in PASSING,
    "doubtful": lambda trial: trial != Trial.VERIFIED,
    "rejected": lambda trial: trial not in (*PASSING, Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR),
    **{outcome.value: lambda trial, outcome=outcome: trial == outcome for outcome in Trial},
}
FIXES = {
    f"{page['name']}/{name}": (page, expected, fix)
    for page in PAGES
    for expected in RIGHT
    for name, fix in page.get(expected, {}).items()
}


@dataclass
class Judged:
    quick: object
    thorough: object
    # The checks of harm and of doubt that had something to say.
    harms: list
    doubts: list


async def on_replays(run, work):
    """Calls `work(finding, replay)` for the finding of each page's rule. The site is gone by then."""
    frozen = {page.url: page.frozen for page in run.read(Page)}
    async with open_local_workers(replay_setup(run), 1, None) as local:
        for finding in run.read(Finding):
            name = finding.url.split("/")[-2]
            if any(page["name"] == name and page["rule"] == finding.rule for page in PAGES):
                await work(
                    name,
                    finding,
                    lambda url=finding.url: local.lanes[0].replay(run.blobs, frozen[url], run.manifest.enabled_rules),
                )


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    with Site() as site:
        return StoredRun(scan(tmp_path_factory.mktemp("fixes") / "scan", *(publish(site, page) for page in PAGES)))


async def judge_one(finding, after, replay, expected):
    judgement, whole = read(finding, Answer(text=fix_reply(finding.html, after)))
    if whole is None:
        return Judged(judgement, judgement, [], [])
    replay.thorough = False
    both = [await tried(finding, judgement, whole, replay)] * 2
    # These end a trial before axe runs again, which is where the short cuts are.
    if both[0].trial not in (Trial.UNSAFE, Trial.APPLY_FAILED, Trial.HARMFUL):
        replay.thorough = True
        both[1] = await tried(finding, judgement, whole, replay)
    if both[0].trial != expected or expected not in ("harmful", "needs_review"):
        return Judged(*both, [], [])
    async with Case(finding, whole, replay) as case:
        scene = await case.scene()
        return Judged(
            *both, *([check for check in checks if any(check(scene))] for checks in (harm.HARMS, doubts.DOUBTS))
        )


@pytest.fixture(scope="module")
def judged(scanned):
    found = {}

    async def work(page_name, finding, open_replay):
        for name, (page, expected, fix) in FIXES.items():
            if page["name"] == page_name:
                after = fix if isinstance(fix, str) else finding.html.replace(*fix, 1)
                found[name] = await judge_one(finding, after, await open_replay(), expected)

    asyncio.run(on_replays(scanned, work))
    return found


@pytest.mark.parametrize("name", FIXES)
def test_a_fix_gets_its_verdict_with_and_without_short_cuts(judged, name):
    verdict = judged[name].quick
    assert verdict.trial, verdict.reason
    assert RIGHT[FIXES[name][1]](verdict.trial), f"{verdict.trial}: {verdict.reason}"
    assert verdict == judged[name].thorough


@pytest.mark.parametrize("check", harm.HARMS, ids=lambda check: check.__name__)
def test_each_check_of_harm_is_the_only_one_to_catch_some_fix(judged, check):
    assert [name for name, result in judged.items() if result.harms == [check] and FIXES[name][1] == "harmful"]


@pytest.mark.parametrize("check", doubts.DOUBTS, ids=lambda check: check.__name__)
def test_each_doubt_is_the_only_one_to_hold_back_some_fix(judged, check):
    assert [name for name, result in judged.items() if result.doubts == [check] and FIXES[name][1] == "needs_review"]


def test_the_trial_has_the_documented_order_and_a_case_for_each_step():
    steps = [outcome for outcome, _ in chain.TRIAL]
    assert steps == [outcome for outcome in Trial if outcome is not Trial.HARNESS_ERROR]
    assert set(steps) - {expected for _, expected, _ in FIXES.values()} == {Trial.NOT_REPRODUCED}


def test_reasons_and_names_can_be_acted_on(judged):
    assert 'the src of the <img> changed from "chart.png" to "other.png"' in judged["chart/other-source"].quick.reason
    own, made_up = judged["untitled-page/titled"].quick, judged["icon-button/labelled"].quick
    assert (made_up.name_before, made_up.name_after, made_up.name_from_page) == ("", "Search", False)
    assert (own.name_after, own.name_from_page) == ("Rye bread", True)


def test_a_finding_that_the_frozen_page_lacks_and_a_check_that_crashes_are_our_fault(scanned, monkeypatch):
    found = []

    async def work(page_name, finding, open_replay):
        if page_name == "positive-tabindex":
            after = finding.html.replace('"5"', '"0"')
            judgement, replay = read(finding, Answer(text=fix_reply(finding.html, after)))[0], await open_replay()
            found.append(await tried(finding.model_copy(update={"rule": "link-name"}), judgement, after, replay))
            with monkeypatch.context() as patch:
                patch.setattr(harm, "HARMS", [lambda _: 1 / 0])
                found.append(await tried(finding, judgement, after, replay))
            found.append(await tried(finding, judgement, after, replay))

    asyncio.run(on_replays(scanned, work))
    assert [(verdict.trial, verdict.blame) for verdict in found] == [
        ("not_reproduced", "ours"),
        ("harness_error", "ours"),
        ("verified", None),
    ]


def test_every_default_rule_has_a_row_of_remedies(scanned):
    assert len(scanned.manifest.enabled_rules) > 80
    assert set(scanned.manifest.enabled_rules) <= REMEDIES.keys()
