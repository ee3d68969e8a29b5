"""`try`, `patch` and `fix` plan their trials as `verify` does."""

import pytest

from rammendo.ask.offline import edits_reply
from rammendo.patch.decisions import Decisions
from rammendo.patch.selection import select
from rammendo.pipeline.fix.command import FixOptions, fix_sites
from rammendo.pipeline.patch_trials import FurtherTrials
from rammendo.pipeline.tries import try_once
from rammendo.plan.options import Options
from rammendo.store.run import StoredRun
from rammendo.trials import job
from rammendo.workers.progress import Progress
from tests.support.commands import judge, records, scan
from tests.support.plans import write_files
from tests.support.sites import page

pytestmark = pytest.mark.slow

SHEET = '<link rel="stylesheet" href="site.css">'
# A <header> inside an <article> is no landmark, so when `region` comes to blame it, that is no new failure.
ARTICLE = """<!doctype html><html lang="en"><title>News</title>
<article><header><p>Rye is back</p></header><div id="story"><h1>News</h1><p>From Monday.</p></div></article></html>"""
SHOP = {
    "site.css": ".hint { color: #aaa }",
    "index.html": page('<p class="hint">Prices include tax</p><input id="town">', SHEET),
    "other.html": page("<p>Closed on Mondays</p>", SHEET),
    "news.html": ARTICLE,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write_files(folder / "site", SHOP)
    run = scan(
        folder / "scan", folder / "site", "--thorough", "--rules", "color-contrast,label,region,landmark-one-main"
    )
    return run, {finding["rule"]: finding for finding in records(run, "findings")}


@pytest.fixture
def trials(monkeypatch):
    """For each trial in this process: how many findings were at stake, and whether it took no short cuts."""
    made, try_change = [], job.try_change

    async def noting(replay, attempt, *rest):
        made.append((len(attempt.findings), replay.thorough))
        return await try_change(replay, attempt, *rest)

    monkeypatch.setattr(job, "try_change", noting)
    return made


def test_try_is_as_thorough_as_its_run_and_does_not_round_a_contrast_up(shop, trials):
    run, findings = shop
    # 4.497:1 on white.
    reply = edits_reply([{"select": ".hint", "set": {"style": "color: #71787a"}}], "Darker.")
    made = try_once(StoredRun(run), findings["color-contrast"]["id"], reply)
    assert (made.trial, trials) == ("still_failing", [(1, True)])


def test_a_header_inside_an_article_is_no_landmark(shop):
    run, findings = shop
    reply = edits_reply([{"select": "#story", "set": {"role": "main"}}], "The story is the main part.")
    assert try_once(StoredRun(run), findings["landmark-one-main"]["id"], reply).trial == "needs_review"


def test_patch_tries_a_corrected_fix_on_the_other_pages_of_its_sheet(shop, tmp_path, trials):
    scanned, findings = shop
    edits = [{"select": "#town", "set": {"aria-label": "Town"}}, {"css": ".hint", "set": {"color": "#555"}}]
    judge(tmp_path / "run", scanned, [(findings["label"], edits_reply(edits, "Named."))])
    run, name = StoredRun(tmp_path / "run"), findings["label"]["id"]
    decisions = Decisions(
        decisions=[{"findingId": name, "decision": "accept", "corrections": [{"was": "Town", "now": "City"}]}]
    )
    verdicts = FurtherTrials(run, select(run, decisions, False), decisions, False).settle(1, None, Progress())
    assert verdicts[name].trial == "needs_review"
    assert sorted(findings for findings, _ in trials) == [0, 1]


def test_fix_tries_the_occurrences_that_its_run_left_untried(tmp_path, monkeypatch):
    monkeypatch.setattr("rammendo.trials.sample.PAGES", 1)
    link = '<p><a href="/rye" tabindex="5">Rye</a></p>'
    needs_it = '<style>a:not([tabindex="5"]) { display: none }</style>'
    write_files(tmp_path / "site", {"a.html": page(link), "b.html": page(link), "c.html": page(link, needs_it)})
    options = Options(local_only=True, pictures=0, lanes=1, rules=["tabindex"], out=tmp_path / "out")
    _, account = fix_sites([str(tmp_path / "site")], options, FixOptions(root=tmp_path / "site", rounds=1), Progress())
    assert sum(verdict["untried"] for verdict in records(tmp_path / "out/rules-1", "verdicts")) == 2
    assert (account.files, account.fixed, account.left) == (("a.html", "b.html"), 2, 1)
