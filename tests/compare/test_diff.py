"""The gate, waivers, baselines, formats and bad input."""

import json
import re
import shutil
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.compare.baseline import write_baseline
from rammendo.compare.comparison import as_json, compare, open_side
from rammendo.compare.likeness import Likeness
from rammendo.compare.matching import FindingMatcher
from rammendo.compare.pages import read_moves
from rammendo.compare.parts import Parts
from rammendo.compare.site_outline import outline_of
from rammendo.compare.waivers import read_waivers, rule_on
from rammendo.render.html import as_html
from rammendo.render.markdown import as_markdown
from rammendo.render.terminal import as_text
from rammendo.report.output import check_output
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, records, refusal, scan
from tests.support.made_runs import image, made_run, on_sites

HOME = "https://shop.example/"
HOSTILE = '<img title="`|\\|\x1b[2J [x](y)"><script>document.title="x"</script>'


@pytest.fixture
def old(tmp_path):
    return made_run(tmp_path / "old", {HOME: [image("a"), image("b")]})


@pytest.fixture
def new(tmp_path):
    return made_run(tmp_path / "new", {HOME: [image("b"), image("c")]}, impact="serious")


def compared(old, new, *moves, **keywords):
    return compare(open_side(str(old)), open_side(str(new)), read_moves(moves), **keywords)


def test_exit_statuses(old, new, tmp_path):
    assert "1 new, 1 fixed, 1 unchanged, 0 not compared" in rammendo("diff", old, new).stdout
    assert "gate failed" in rammendo("diff", old, new, "--fail-on", "new", "--min-impact", "serious", status=1).stderr
    rammendo("diff", old, new, "--fail-on", "new", "--min-impact", "critical")
    rammendo("diff", old, made_run(tmp_path / "down", {HOME: None}), "--fail-on", "new", status=3)


def test_what_a_new_page_takes_from_the_template_is_not_new(tmp_path):
    pages = {HOME + "a": [image("logo"), image("rye")], HOME + "b": [image("logo")], HOME + "c": [image("logo")]}
    old, new = made_run(tmp_path / "old", pages), made_run(tmp_path / "new", pages | {HOME + "d": pages[HOME + "a"]})
    changes = compare(open_side(str(old)), open_side(str(new))).changes
    assert [one.side.excerpt(one.finding) for one in changes.added] == [image("rye")]
    assert len(changes.more_of_the_same) == 1


def test_two_spellings_of_an_address_are_one_page(tmp_path):
    runs = (made_run(tmp_path / name, {HOME + path: [image("a")]}) for name, path in [("a", "x/../y"), ("b", "y")])
    assert "0 new, 0 fixed, 1 unchanged, 0 not compared" in rammendo("diff", *runs).stdout


def test_an_added_page_can_fail_the_gate_and_a_dropped_one_is_not_fixed(old, tmp_path):
    result = compared(
        old,
        made_run(tmp_path / "other", {f"{HOME}sale": [image("a")]}, impact=None),
        fail_on=["new"],
        min_impact="critical",
    )
    assert (result.gate, len(result.changes.added), len(result.changes.not_compared)) == ("failed", 1, 2)


@pytest.mark.parametrize(
    ("address", "moves"),
    [
        ("http://shop.example:8080/", []),
        ("https://b.example/", ["https://shop.example=https://b.example/"]),
        ("https://b.example/", ["b.example=shop.example"]),
        ("https://b.example/pr-7/", ["HTTPS://Shop.example:443=https://b.example/pr-7"]),
    ],
)
def test_a_site_can_move(old, tmp_path, address, moves):
    changes = compared(old, made_run(tmp_path / "moved", {address: [image("a")]}), *moves).changes
    assert (len(changes.unchanged), len(changes.fixed)) == (1, 1)
    assert changes.apparatus[0].what.startswith("origin")


def test_it_opens_with_the_apparatus(old, tmp_path):
    other = made_run(tmp_path / "other", {HOME: []}, rules=("label",), axe="4.13.0", browser="157")
    first = outline_of(compared(old, other), None).sections[0]
    assert [row[0].text for row in first.blocks[1].rows] == ["axe", "browser", "rules"]


def waivers(tmp_path, text):
    (tmp_path / "waivers.toml").write_text(f"[[waiver]]\n{text}\n".replace("; ", "\r\n"), encoding="utf-16")
    return read_waivers(tmp_path / "waivers.toml")


@pytest.mark.parametrize(
    ("selector", "today", "waived", "warning"),
    [
        ('id = "{id}"', date(2030, 1, 31), True, ""),
        ('id = "{id}"', date(2030, 2, 1), False, "expired"),
        ('rule = "image-alt"; page = "/*"', date(2030, 1, 1), True, ""),
        ('rule = "image-alt"; page = "/blog/*"', date(2030, 1, 1), False, "covers no new finding"),
        ("third_party = true", date(2030, 1, 1), False, "covers no new finding"),
    ],
)
def test_a_waiver_holds_for_what_it_names_until_it_expires(old, new, tmp_path, selector, today, waived, warning):
    text = selector.format(id=records(new, "findings")[1]["id"]) + '; reason = "Ticket 12"; expires = 2030-01-31'
    ruling = rule_on(compared(old, new).changes, waivers(tmp_path, text), None, today)
    assert (bool(ruling.waived), bool(ruling.failing)) == (waived, not waived)
    assert warning in "".join(ruling.warnings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id = "a"; expires = 2030-01-01', "needs a reason"),
        ('id = "a"; reason = "x"', "needs an expiry"),
        ('id = "a"; reason = "x"; expires = "never"', "needs an expiry"),
        ('reason = "x"; expires = 2030-01-01', "what it covers"),
        ('rules = "a"', "Did you mean 'rule'"),
        ("id = 12", "in quotes"),
        ("id = ", "line 2"),
    ],
)
def test_a_bad_waiver_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        waivers(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("findings.jsonl", lambda text: text[:-20], r"findings\.jsonl, line 2"),
        ("findings.jsonl", lambda text: text.replace('"rule":"image-alt"', '"rule":7'), r"line 1: rule"),
        ("findings.jsonl", lambda text: text.splitlines(True)[0], "changed or damaged"),
        ("pages.jsonl", lambda text: "", r"pages\.jsonl does not have the hash"),
        ("pages.jsonl", lambda text: "[]\n", r"pages\.jsonl, line 1"),
        ("run.json", lambda text: re.sub(r'"format": \d+', '"format": 99', text), "Upgrade"),
    ],
)
def test_a_damaged_run_is_named_by_file_and_line(old, new, name, damage, message):
    (new / name).write_text(damage((new / name).read_text()))
    with pytest.raises(UsageError, match=message):
        compared(old, new)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"format":1', '"format":2'), "Upgrade"),
        (lambda text: text + "<<<<<<< HEAD\n", "line 5"),
        (lambda text: text.replace('"clues":"', '"clues":"z'), "line 3: clues"),
        (lambda text: "{}", "nor a baseline"),
    ],
)
def test_a_damaged_baseline_is_named_by_line(old, tmp_path, damage, message):
    write_baseline(StoredRun(old), file := tmp_path / "base.jsonl")
    file.write_text(damage(file.read_text()))
    with pytest.raises(UsageError, match=message):
        open_side(str(file))


def test_nothing_of_the_users_is_overwritten(old, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="left alone"):
        write_baseline(StoredRun(old), notes)
    with pytest.raises(UsageError, match="overwrite"):
        check_output(old / "summary.json")
    check_output(old / "diff.json")


def test_wrong_usage(old, new, tmp_path):
    assert "not a run" in refusal("diff", old, old / "..")
    assert "Name two runs" in refusal("diff", old)
    assert "OLD=NEW" in refusal("diff", old, new, "--map-origin", "https://a.example")
    assert "Did you mean 'worse'" in refusal("diff", old, new, "--fail-on", "new,worst")
    assert "needs --fail-on" in refusal("diff", old, new, "--min-impact", "minor")


def test_latest_and_a_file_beside_the_json(old, new, tmp_path):
    shutil.copytree(new, tmp_path / "runs/one")
    printed = rammendo("diff", old, "latest", "--json", "--output", "out/pr.md", cwd=tmp_path).stdout
    assert json.loads(printed)["new"] == as_json(compared(old, new))["new"] != []
    assert "**1** new" in (tmp_path / "out/pr.md").read_text()


def test_markup_stays_text(old, tmp_path):
    outline = outline_of(compared(old, made_run(tmp_path / "odd", {f"{HOME}@all|<b>": [HOSTILE]})), None)
    [row] = (line for line in as_markdown(outline).splitlines() if "<script>" in line)
    assert row.replace("\\|", "").count("|") == 5
    assert "`` <img" in row
    assert "@all" not in row
    assert "\x1b" not in as_text(outline) + row
    assert b"<script>" not in b"".join(as_html(outline))


@pytest.mark.slow
def test_the_html_report_has_no_violation(tmp_path):
    one = made_run(tmp_path / "one", on_sites(6, "verified", "harmful", "noop") | {HOME: {image("a"): "noop"}})
    other = made_run(tmp_path / "other", on_sites(7, "harmful", "verified") | {HOME: None}, browser="157")
    rammendo("diff", one, other, "--fail-on", "new", "--output", tmp_path / "site/diff.html", status=1)
    rammendo("diff", one, other, one, "--output", tmp_path / "site/ranking.html")
    checked = scan(tmp_path / "scan", tmp_path / "site")
    assert [page["status"] for page in records(checked, "pages")] == ["scanned"] * 2
    assert [(found["rule"], found["html"]) for found in records(checked, "findings")] == []


CLUE = st.integers(0, 2)
PARTS = st.builds(Parts, *[CLUE] * len(Parts._fields))
LIKENESSES = st.lists(st.builds(Likeness, *[CLUE] * (len(Likeness._fields) - 1), PARTS), max_size=8)


@given(LIKENESSES, LIKENESSES)
def test_no_finding_is_paired_twice_and_each_is_paired_with_itself(old, new):
    pairs = FindingMatcher(old, new, ()).run().pairs
    assert len(set(pairs.values())) == len(pairs) <= min(len(old), len(new))
    assert len(FindingMatcher(old, old[::-1], ()).run().pairs) == len(old)
