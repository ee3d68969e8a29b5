import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.compare.fixers import conclude
from rammendo.report import statistics
from rammendo.report.rate_words import gate, percent, read_rate
from rammendo.report.stored import summary_of
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, refusal
from tests.support.made_runs import image, made_run, on_sites

ROUNDS = 1000


def simulated_sites(rng, sites, truth, likeness):
    """Each site has a rate of its own and a number of causes with a long tail. Low `likeness` makes sites differ."""
    rates = (rng.betavariate(truth * likeness, (1 - truth) * likeness) for _ in range(sites))
    return [[rng.random() < rate for _ in range(1 + int(rng.lognormvariate(2, 1)))] for rate in rates]


@pytest.mark.parametrize("sites", [6, 12, 40])
def test_intervals_cover_the_truth_where_plain_ones_do_not(sites):
    clustered, plain = [], []
    for truth, likeness in [(0.5, 2), (0.8, 2), (0.8, 8), (0.95, 4), (0.2, 0.5)]:
        rng, hits, plain_hits = random.Random(1), 0, 0
        for _ in range(ROUNDS):
            scores = simulated_sites(rng, sites, truth, likeness)
            # Each cause stands on one page or many, and the plain interval counts every one.
            pages = [(score, rng.choice((1, 1, 1, 20))) for site in scores for score in site]
            total = sum(count for _, count in pages)
            ours = statistics.interval(scores)
            theirs = statistics.wilson(sum(score * count for score, count in pages) / total, total)
            hits += ours.low <= truth <= ours.high
            plain_hits += theirs.low <= truth <= theirs.high
        clustered.append(hits / ROUNDS)
        plain.append(plain_hits / ROUNDS)
    print(f"{sites} sites: clustered {clustered}, plain {plain}")
    assert min(clustered) >= 0.91
    assert 0.935 <= statistics.mean(clustered) <= 0.98
    assert max(plain) < 0.6


def test_paired_intervals_cover_and_equal_fixers_are_rarely_called_different():
    rng, covered, flukes = random.Random(2), 0, 0
    for _ in range(ROUNDS):
        # Which fixer suits a site varies, but neither is better overall.
        leanings = [rng.uniform(-0.3, 0.3) for _ in range(8)]
        scores = [
            [(rng.random() < 0.5 + lean) - (rng.random() < 0.5) for _ in range(rng.randint(2, 30))] for lean in leanings
        ]
        span = statistics.difference_interval(scores)
        covered += span.low <= 0 <= span.high
        flukes += conclude(scores)[0] != "not_shown"
    print(f"paired: covered {covered}, flukes {flukes}")
    assert covered / ROUNDS >= 0.94
    assert flukes / ROUNDS <= 0.05


def test_known_values():
    assert statistics.wilson(0.5, 100).model_dump() == {"low": 0.4038, "high": 0.5962}
    assert statistics.student(5) == pytest.approx(2.571, abs=0.005)
    assert statistics.sign_flip([[1]] * 5) == 2 / 32
    assert statistics.sign_flip([[1]] * 30) < 0.001
    assert statistics.sign_flip([[1], [-1]] * 15) == 1
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]


@given(st.lists(st.lists(st.floats(0, 1), min_size=1, max_size=8), min_size=1, max_size=12))
def test_an_interval_holds_its_estimate_whatever_the_order(scores):
    span = statistics.interval(scores)
    assert 0 <= span.low <= round(statistics.site_mean(scores), 4) <= span.high <= 1
    assert span == statistics.interval([site[::-1] for site in scores[::-1]])


def summarised(folder, pages, **keywords):
    return summary_of(StoredRun(made_run(folder, pages, **keywords)))


def test_a_footer_on_many_pages_is_one_observation(tmp_path):
    pages = on_sites(6, "verified", "harmful")
    footers = {f"https://site0.example/{n}": {image(0): "verified"} for n in range(500)}
    few, many = (
        summarised(tmp_path / name, some).rates.verified for name, some in (("a", pages), ("b", pages | footers))
    )
    assert (few.count, many.count) == (6, 506)
    assert (many.site_mean, many.interval, many.causes) == (0.5, few.interval, 12)


def test_unmeasured_answers_are_bounds_and_never_passes(tmp_path):
    outcomes = (
        "verified",
        "needs_review",
        "unresolved",
        "harmful",
        "api_error",
        "not_reproduced",
        "untried",
        "verified",
    )
    rates = summarised(tmp_path / "run", on_sites(1, *outcomes)).rates
    rate = rates.verified
    assert (rate.count, rate.measured, rate.unmeasured, rates.needs_review.count) == (2, 5, 3, 1)
    assert (rate.share, rate.if_unmeasured_failed, rate.if_unmeasured_passed) == (0.4, 0.25, 0.625)
    assert rate.interval is None


@pytest.mark.parametrize(
    ("pages", "least", "decision"),
    [
        (on_sites(20, "verified"), 0.8, "go"),
        (on_sites(20, "harmful"), 0.5, "no-go"),
        (on_sites(20, "needs_review"), 0.5, "no-go"),
        (on_sites(8, "verified", "harmful"), 0.5, "undecided"),
        (on_sites(1, *["verified"] * 100), 0.5, "undecided"),
        (on_sites(20, "verified", "api_error", "api_error"), 0.8, "undecided"),
        (on_sites(20, "harmful", "api_error", "api_error"), 0.5, "undecided"),
        (on_sites(20, "api_error"), 0, "undecided"),
    ],
)
def test_the_gate(tmp_path, pages, least, decision):
    assert gate(summarised(tmp_path / "run", pages), least).decision == decision


def test_a_run_with_injected_faults_never_passes_the_gate(tmp_path):
    summary = summarised(tmp_path / "run", on_sites(20, "verified"), faults=[{"where": "api", "share": 0.1}])
    assert gate(summary, 0.1).decision == "undecided"


@pytest.mark.parametrize("text", ["80", "-0.1", "nan", "inf", "", "most", "101%"])
def test_a_bad_rate_is_refused(text):
    with pytest.raises(UsageError, match="from 0 to 1"):
        read_rate(text)


def test_the_gate_sets_the_exit_status(tmp_path):
    run = made_run(tmp_path / "run", on_sites(10, "verified", "verified", "verified", "harmful"))
    shown = rammendo("show", run, "--min-verified", "50%").stdout
    assert "30 of 40 measured (75%)" in shown
    assert "95% interval 60% to 86%" in shown
    assert (
        json.loads(rammendo("show", run, "--min-verified", 0.75, "--json", status=1).stdout)["gate"]["decision"]
        == "undecided"
    )
    assert "--dry-run" in refusal("scan", "--dry-run", "--local-only", "--min-verified", 0.5)
