"""`rammendo patch`, on runs that a real browser made."""

import json
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from benchmarks.patches import compare, measure
from rammendo.ask.offline import edits_reply
from rammendo.model.settings import FixerKind
from rammendo.patch.decisions import Decisions, read_decisions
from rammendo.patch.locate.locations import locate_findings
from rammendo.patch.parse.project import Project
from rammendo.patch.plan import PatchPlan
from rammendo.patch.selection import select
from rammendo.pipeline.patch import PatchOptions, make_patch
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.seeded import digest
from rammendo.workers.progress import Progress
from tests.conftest import BAKERY
from tests.support import builds
from tests.support.commands import fix_reply, judge, rammendo, records, refusal, scan
from tests.support.plans import write_files
from tests.support.sites import page

SOURCE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Shop</title></head>
<body>
<header><h1>Shop</h1>
<p><input name="a"> <input name="b"></p>
<p><a href="/" tabindex="2" style="color: #aaa">Home</a></p></header>
<div class="one">Wool</div>
<nav aria-label="Shop"><a href="/">Top</a></nav>
<div class="two">Silk</div>
</body></html>
"""
ANSWERS = {
    ("label", 'name="a"'): '<label for="field">First name</label> <input name="a" id="field">',
    ("label", 'name="b"'): '<label for="field">Last name</label> <input name="b" id="field">',
    ("tabindex", "Home"): '<a href="/" style="color: #aaa">Home</a>',
    ("color-contrast", "Home"): '<a href="/" tabindex="2" style="color: #555">Home</a>',
    ("region", "Wool"): '<main><div class="one">Wool</div></main>',
    ("region", "Silk"): '<main><div class="two">Silk</div></main>',
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A run in which each fix passes alone."""
    folder = tmp_path_factory.mktemp("shop")
    write_files(folder, {"site/index.html": SOURCE})
    findings = records(scan(folder / "scan", folder / "site"), "findings")
    chosen = [next(f for f in findings if f["rule"] == rule and part in f["html"]) for rule, part in ANSWERS]
    replies = [(f, fix_reply(f["html"], after)) for f, after in zip(chosen, ANSWERS.values(), strict=True)]
    verdicts = judge(folder / "run", folder / "scan", replies)
    assert {verdict["trial"] for verdict in verdicts} == {"verified", "needs_review"}
    return SimpleNamespace(run=folder / "run", site=folder / "site", ids=[f["id"] for f in chosen], replies=replies)


@pytest.mark.slow
def test_fixes_that_clash_are_dropped_and_named_and_the_rest_is_written_once(shop, tmp_path):
    root = shutil.copytree(shop.site, tmp_path / "site")
    command = ("patch", shop.run, "--root", root, "--include-unreviewed", "--write")
    account = json.loads(rammendo(*command, "--check", "--json").stdout)
    left_out = {fix["findingId"]: fix for fix in account["fixes"] if fix["status"] == "left_out"}
    assert (account["given"], account["placed"], account["leftOut"], account["byReason"]) == (6, 4, 2, {"conflict": 2})
    assert left_out[shop.ids[1]]["detail"] == f'with the fix for {shop.ids[0]}, the id "field" would be used twice'
    assert f"with the fix for {shop.ids[4]}, landmark-" in left_out[shop.ids[5]]["detail"]
    assert left_out[shop.ids[5]]["candidates"] == ["index.html:9"]
    assert (len(account["check"]["gone"]), account["check"]["new"], account["written"]) == (4, [], True)
    expected = SOURCE.replace('<input name="a">', ANSWERS["label", 'name="a"'])
    expected = expected.replace(' tabindex="2" style="color: #aaa"', ' style="color: #555"')
    expected = expected.replace('<div class="one">Wool</div>', ANSWERS["region", "Wool"])
    assert (root / "index.html").read_text() == expected
    again = rammendo(*command)
    assert (again.stdout, (root / "index.html").read_text()) == ("", expected)
    assert "0 placed, 4 already there, 2 left out" in again.stderr


def test_a_check_that_fails_writes_nothing(shop, tmp_path):
    """The style sheet that defeats the fix is not in the frozen page."""
    source = SOURCE.replace("</head>", "<style>header a { color: #aaa !important }</style></head>")
    write_files(tmp_path, {"index.html": source})
    done = rammendo("patch", shop.run, "--root", tmp_path, "--check", "--write", status=1)
    assert f"still there: {shop.ids[3]}" in done.stderr
    assert (tmp_path / "index.html").read_text() == source
    subprocess.run(["git", "apply", "--check"], input=done.stdout.encode(), cwd=tmp_path, check=True)


@pytest.mark.slow
def test_a_judge_that_crashes_leaves_axe_to_decide_and_the_account_says_so(shop, monkeypatch):
    async def crash(*_):
        raise TimeoutError

    monkeypatch.setattr("rammendo.judge.compare_pages.observe", crash)
    _, account = make_patch(StoredRun(shop.run), PatchOptions(root=shop.site, lanes=1), Progress())
    assert account.placed == account.given > 0
    assert account.has_gaps and "TimeoutError" in account.warnings[-1]


def test_decisions_choose_among_the_fixes_that_need_review(shop):
    run, (first, second, *_) = StoredRun(shop.run), shop.ids

    def given(*entries, unreviewed=False):
        plan = PatchPlan(run, Project(shop.site), select(run, Decisions(decisions=entries), unreviewed))
        return {p.chosen.finding.id: p.refusal and p.refusal.reason for p in plan.proposals if p.target.tag == "input"}

    accept = {"findingId": first, "decision": "accept"}
    assert given() == {}
    assert given(accept) == given({**accept, "reply": digest(shop.replies[0][1])}) == {first: None}
    assert given({**accept, "reply": "another"}) == {first: "stale_decision"}
    assert given({**accept, "epoch": 2}) == {}
    assert given({**accept, "decision": "reject"}, unreviewed=True) == {second: None}


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 9, "decisions": []}', '{"decisions": [{"findingId": "a", "decision": "yes"}]}']
)
def test_a_bad_decisions_file_is_named(tmp_path, text):
    (tmp_path / "choice.json").write_text(text)
    with pytest.raises(UsageError, match=r"choice\.json"):
        read_decisions(tmp_path / "choice.json")


def test_a_control_a_dry_run_and_a_missing_root_are_refused(shop, tmp_path):
    assert "no folder" in refusal("patch", shop.run, "--root", tmp_path / "gone")
    with pytest.raises(UsageError, match="dry run"):
        select(StoredRun(shop.run.with_name("scan")), None, True)
    run = StoredRun(shop.run)
    settings = run.manifest.settings
    control = settings.model_copy(update={"ask": settings.ask.model_copy(update={"kind": FixerKind.CONTROL})})
    run.manifest = run.manifest.model_copy(update={"settings": control})
    with pytest.raises(UsageError, match="control"):
        select(run, None, True)


def test_locations_point_at_start_tags_and_leave_out_what_is_not_in_the_source(example_scan):
    locations = locate_findings(StoredRun(example_scan), BAKERY)
    for finding in records(example_scan, "findings"):
        place = locations.get(finding["id"])
        assert (place is None) == bool(finding["thirdParty"] or finding["markupOrigin"] == "script")
        if place:
            line = (BAKERY / place.path).read_text().splitlines()[place.line - 1]
            assert line[place.column - 1 :].startswith(finding["html"].partition(">")[0])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["jinja", "react"])
def test_a_site_that_is_built_patched_and_built_again(kind, tmp_path):
    if tool := builds.missing_tool(kind):
        pytest.skip(f"it needs {tool}")
    row = measure(builds.SOURCES / kind, kind, tmp_path)
    assert (row.new, row.misplaced, row.second_patch_bytes, row.left_out) == (0, 0, 0, "1 computed")
    assert row.gone == row.placed == row.given - 1 >= 9
    # The benchmark's own comparison can fail: with nothing patched, with the patch undone, and with edits nobody meant.
    before, after = StoredRun(tmp_path / "before"), StoredRun(tmp_path / "after")
    assert compare(before, before, {finding["id"] for finding in records(before.folder, "findings")})[0] == 0
    _, new, misplaced = compare(after, before, set())
    assert new >= row.gone and misplaced >= row.gone


@pytest.mark.slow
def test_style_edits_are_judged_and_checked_as_they_are_written(tmp_path):
    head = '<link rel="stylesheet" href="vendor/kit.css"><style>b { color: #aaa; }</style></head>'
    source = page('<p class="soft">Wool</p><p><b>Silk</b></p>').replace("</head>", head)
    write_files(tmp_path / "site", {"index.html": source, "vendor/kit.css": ".soft{color:#aaa}"})
    findings = records(scan(tmp_path / "scan", tmp_path / "site", "--rules", "color-contrast"), "findings")
    texts = (edits_reply([{"css": css, "set": {"color": "#555"}}], "Darker.") for css in (".soft", "b"))
    judge(tmp_path / "run", tmp_path / "scan", list(zip(findings, texts, strict=True)))
    done = rammendo("patch", tmp_path / "run", "--root", tmp_path / "site", "--write", "--check", "--json")
    account = json.loads(done.stdout)
    assert (account["placed"], len(account["check"]["gone"]), account["files"]) == (2, 2, ["index.html"])
    assert re.search(
        r"b \{ color: #555; \}.*\.soft \{\s+color: #555;", (tmp_path / "site/index.html").read_text(), re.DOTALL
    )
