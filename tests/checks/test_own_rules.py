"""Our own rules: what each must find and must leave alone, and the way from a finding to a fix and a comparison."""

import json
import re
import tomllib
from collections import defaultdict

import pytest

from rammendo.checks.rules import rules_run_by
from tests.support.cases import CASES, publish
from tests.support.commands import rammendo, records, refusal, scan, summary
from tests.support.sites import Site, page

PAGES = {one["name"]: one for one in tomllib.loads((CASES / "own-rules.toml").read_text(encoding="utf-8"))["page"]}
OPENER = """<button aria-expanded="false" onclick="this.ariaExpanded = !menu.toggleAttribute('hidden')">Menu</button>
<div id="menu" hidden><p style="color: #aaa">Sold out</p></div>"""
MOUSE_ONLY = """<div id="pay" onclick="alert('Paid')">Pay</div>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Site() as site:
        urls = [publish(site, case) for case in PAGES.values()]
        return scan(tmp_path_factory.mktemp("own") / "run", *urls, "--checks", "all", "--pictures", "0")


def own(run, kind, name):
    return [one for one in records(run, kind) if one["checker"] == "rammendo" and f"/{name}/" in one["url"]]


def ids_by_rule(results):
    found = defaultdict(list)
    for one in results:
        tag = one.get("html") or one["startTag"]
        found[one["rule"]].append((re.match(r'<[^>]* id="([^"]*)"', tag) or [tag, tag])[1])
    return found


@pytest.mark.parametrize("name", PAGES)
def test_a_page_gives_its_findings_and_no_others(run, name):
    case, findings = PAGES[name], own(run, "findings", name)
    assert ids_by_rule(findings) == case.get("fails", {})
    assert ids_by_rule(own(run, "undecided", name)) == case.get("undecided", {})
    if "says" in case:
        assert case["says"] in " ".join(one["checks"][0]["message"] for one in findings)


def test_every_rule_has_a_page_that_fails_it():
    assert {rule for case in PAGES.values() for rule in case.get("fails", {})} == set(rules_run_by("rammendo"))


def test_what_axe_left_undecided_is_settled_both_ways(run):
    assert [
        one for one in records(run, "undecided") if one["rule"] == "color-contrast" and "/grounds/" in one["url"]
    ] == []


def test_one_declaration_is_one_cause(run):
    [cause] = [one for one in records(run, "causes") if ".shifts:focus" in one["title"]]
    assert (cause["kind"], len(cause["findingIds"])) == ("declaration", 2)
    assert (cause["declarations"][0]["property"], cause["declarations"][0]["value"]) == ("outline", "none")


@pytest.mark.slow
def test_a_run_without_them_says_so_and_is_compared_on_what_both_ran(site, tmp_path):
    url = site.add("/", page(MOUSE_ONLY + OPENER))
    printed = rammendo("scan", url, "--dry-run", "--local-only", "--out", tmp_path / "axe").stdout
    assert "--checks all adds them" in printed and records(tmp_path / "axe", "findings") == []

    full = scan(tmp_path / "all", url, "--checks", "all")
    assert {one["rule"] for one in records(full, "findings")} == {"keyboard-operable", "color-contrast"}
    assert summary(full)["notChecked"] == [] and summary(full)["checkers"]["rammendo"]["findings"] == 1
    rammendo("baseline", full, "--output", tmp_path / "baseline")
    for old, new in ((tmp_path / "axe", full), (tmp_path / "baseline", tmp_path / "axe")):
        diff = json.loads(rammendo("diff", old, new, "--json", "--fail-on", "new").stdout)
        assert (diff["new"], diff["fixed"]) == ([], [])


@pytest.mark.slow
def test_rules_and_disable_take_their_names(site, tmp_path):
    url = site.add("/", page(MOUSE_ONLY + '<p style="width: 900px">' + "Baked daily. " * 20))
    named = scan(tmp_path / "named", url, "--rules", "reflow")
    assert [one["rule"] for one in records(named, "findings")] == ["reflow"]
    without = scan(tmp_path / "without", url, "--checks", "all", "--disable", "reflow")
    assert [one["rule"] for one in records(without, "findings")] == ["keyboard-operable"]
    assert "axe or all" in refusal("scan", url, "--dry-run", "--checks", "ours")


def test_a_page_that_was_not_recorded_is_undecided_and_not_clean(site, tmp_path):
    url = site.add("/", page(MOUSE_ONLY))
    run = scan(tmp_path / "run", url, "--rules", "keyboard-operable", "--basic-auth", "baker:crusty-loaf")
    [undecided] = records(run, "undecided")
    assert "no recording" in undecided["reason"] and summary(run)["notes"]["rule_not_run"]["count"] == 1


@pytest.mark.slow
def test_what_opens_is_scanned_by_axe_and_its_fix_is_tried_there(site, tmp_path):
    url = site.add("/", page(OPENER))
    rammendo("verify", url, "--checks", "all", "--model", "rules", "--local-only", "--out", tmp_path / "run")
    [finding], [verdict] = records(tmp_path / "run", "findings"), records(tmp_path / "run", "verdicts")
    assert (finding["rule"], finding["opening"]["steps"]) == ("color-contrast", 'a click on "Menu"')
    assert verdict["trial"] == "verified"


@pytest.mark.slow
def test_the_built_in_repairs_edit_the_sheet_and_pass(site, tmp_path):
    head = """<style>body { font: 1rem/1.2 "Liberation Sans" } .go:focus { outline: 0 } .name { border: 1px solid #ddd }
    .card { width: 280px; height: 42px; overflow: hidden } .hero { color: #fff; background: linear-gradient(#ccc, #eee) }
    </style>"""
    body = """<button class="go">Go</button><label>Name <input class="name"></label><p class="hero">Baked daily</p>
    <div class="card">We mix at dusk, shape at midnight and bake at four, every day.</div>"""
    options = ("--checks", "all", "--scope", "cause", "--model", "rules", "--pictures", "0", "--local-only")
    rammendo("verify", site.add("/", page(body, head)), *options, "--out", tmp_path / "run")
    rules = {one["id"]: one["rule"] for one in records(tmp_path / "run", "findings")}
    assert {rules[one["findingId"]]: one["trial"] for one in records(tmp_path / "run", "verdicts")} == {
        "focus-visible": "verified",
        "control-contrast": "verified",
        "pixel-contrast": "needs_review",
        "text-resize": "verified",
        "text-spacing": "verified",
    }
    assert summary(tmp_path / "run")["controlsPassed"] == 0


@pytest.mark.slow
def test_a_script_that_gives_a_control_its_keys_is_a_verified_change(site, tmp_path):
    url = site.add("/", page(MOUSE_ONLY))
    old = scan(tmp_path / "old", url, "--checks", "all")
    keys = "<script>pay.onkeydown = (event) => { if (event.key === 'Enter') pay.click() }</script>"
    site.add("/", page(MOUSE_ONLY.replace("<div", '<div role="button" tabindex="0"') + keys))
    diff = json.loads(rammendo("diff", old, scan(tmp_path / "new", url, "--checks", "all"), "--judge", "--json").stdout)
    assert [one["trial"] for one in diff["judged"]["findings"]] == ["verified"], diff["judged"]


def test_what_opens_only_inside_something_else_is_counted_as_not_scanned(tmp_path):
    inner = "<details><summary>Abroad</summary><p>Two weeks</p></details>"
    (tmp_path / "site").mkdir()
    for name, inside in (("flat", ""), ("nested", inner)):
        body = f"<details><summary>Delivery</summary><p>Two days</p>{inside}</details>"
        (tmp_path / f"site/{name}.html").write_text(page(body))
    run = scan(tmp_path / "run", tmp_path / "site", "--rules", "image-alt,state-announced")
    assert [[note["kind"] for note in one["notes"]] for one in records(run, "pages")] == [[], ["opened_not_scanned"]]
