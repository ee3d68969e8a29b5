import json

import pytest

from rammendo.compare.comparison import compare, open_side
from rammendo.compare.fixer_outline import ranking_outline
from rammendo.compare.ranking import rank
from rammendo.compare.site_outline import outline_of
from rammendo.render.markdown import as_markdown
from rammendo.render.terminal import as_text
from rammendo.store.run import StoredRun
from tests.support.commands import rammendo
from tests.support.made_runs import image, made_run, on_sites


def compared(tmp_path, old, new):
    return compare(
        *(open_side(str(made_run(tmp_path / name, pages, name))) for name, pages in (("a", old), ("b", new)))
    )


def test_wins_losses_ties_and_unpaired(tmp_path):
    old = on_sites(1, "harmful", "needs_review", "verified", "unresolved", "verified", "untried", "verified")
    new = on_sites(1, "needs_review", "verified", "noop", "harmful", "api_error", "verified")
    contest = compared(tmp_path, old, new).contest
    assert (contest.wins, contest.losses, contest.ties, contest.unpaired) == (2, 1, 1, 3)
    assert contest.rules["image-alt"].unpaired == 3
    assert [(flip.result, flip.old, flip.new) for flip in contest.flipped] == [
        ("win", "harmful", "needs_review"),
        ("win", "needs_review", "verified"),
        ("loss", "verified", "noop"),
    ]


@pytest.mark.parametrize(
    ("sites", "old", "new", "conclusion", "words"),
    [
        (8, "harmful", "verified", "better", "NEW (b) is better than OLD (a)"),
        (8, "verified", "harmful", "worse", "NEW (b) is worse"),
        (8, "verified", "verified", "not_shown", "does not make them equal"),
        (5, "harmful", "verified", "too_few_sites", "No conclusion is possible"),
        (8, "api_error", "verified", "too_few_sites", "no finding was measured in both"),
    ],
)
def test_conclusions(tmp_path, sites, old, new, conclusion, words):
    result = compared(tmp_path, on_sites(sites, *[old] * 20), on_sites(sites, *[new] * 20))
    assert result.contest.conclusion == conclusion
    assert words in as_markdown(outline_of(result, 1))


def test_one_footer_does_not_win_a_comparison(tmp_path):
    def with_footer(outcome):
        return on_sites(8, "verified") | {f"https://site0.example/{n}": {image("f"): outcome} for n in range(200)}

    contest = compared(tmp_path, with_footer("harmful"), with_footer("verified")).contest
    assert (contest.wins, contest.conclusion, contest.verified.difference) == (200, "not_shown", 0.0625)
    assert contest.verified.interval.low < 0


def test_a_ranking_goes_by_the_findings_that_all_measured(tmp_path):
    outcomes = {
        "lost": ("api_error", "api_error", "api_error"),
        "lucky": ("harmful", "verified", "api_error"),
        "best": ("verified", "verified", "harmful"),
        "same": ("verified", "verified", "verified"),
    }
    ranking = rank([StoredRun(made_run(tmp_path / name, on_sites(10, *some), name)) for name, some in outcomes.items()])
    assert [(place.rank, place.fixer, place.conclusion) for place in ranking.ranking] == [
        (1, "best", None),
        (1, "same", "not_shown"),
        (3, "lucky", "worse"),
        (None, "lost", None),
    ]
    assert "not shown to be better than same" in as_text(ranking_outline(ranking))
    assert json.loads(rammendo("diff", tmp_path, "--json").stdout)["findings"] == ranking.findings == 20


@pytest.mark.slow
def test_several_models_end_with_their_ranking(example_scan, tmp_path):
    models = ("--model", "control:echo", "--model", "rules", "--sample", 6, "--pictures", 0)
    done = rammendo("verify", example_scan, *models, "--min-verified", 0.99, "--out", tmp_path / "both", status=1)
    ranking = done.stdout.split("Fixers ranked")[1]
    assert ranking.index("rules") < ranking.index("control:echo")
    assert "a CONTROL that cheats" in ranking
    assert "no-go" in ranking


def test_it_says_who_won_on_these_pages_and_shows_the_elements(tmp_path):
    old, new = (made_run(tmp_path / name, on_sites(1, *[name] * 22), "replies") for name in ("harmful", "verified"))
    text = as_markdown(outline_of(compare(open_side(str(old)), open_side(str(new))), 1))
    assert "On these pages NEW (verified) beat OLD (harmful): better on 22 findings, and worse on 0." in text
    assert "| OLD | replies" in text and "| 0 of 22 | 0 of 22 | 22 |" in text
    assert f"`{image(0)}`" in text and "| Harmful<br>made up | Verified<br>made up |" in text


def test_no_winner_is_named_against_the_difference_on_the_average_site(tmp_path):
    def run(name, large, small):
        return made_run(tmp_path / name, on_sites(3, small) | on_sites(1, *[large] * 9), "replies")

    old, new = run("a", "verified", "harmful"), run("b", "harmful", "verified")
    text = as_markdown(outline_of(compare(open_side(str(old)), open_side(str(new))), 1))
    assert "the result is mixed. OLD (a) did better on more findings, 9 against 2" in text and "+33.3 points" in text


@pytest.mark.parametrize(("fixer", "compared"), [("rules", False), ("other", True)])
def test_a_changed_site_ends_with_the_fixers_only_if_they_differ(tmp_path, fixer, compared):
    old = made_run(tmp_path / "a", on_sites(1, "verified", "harmful"), "rules")
    new = made_run(tmp_path / "b", on_sites(1, "verified"), fixer)
    outline = outline_of(compare(open_side(str(old)), open_side(str(new))), 1)
    assert ("fixers" in [section.id for section in outline.sections]) is compared
