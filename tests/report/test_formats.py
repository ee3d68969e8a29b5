"""Markdown, CSV, JUnit and SARIF, and what every format must say and must keep to itself."""

import csv
import io
import json
import re
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from rammendo.model.records import RECORD_TYPES, Call, Finding, Page, Reply, Retried, Verdict
from rammendo.model.settings import Fault, FixerKind
from rammendo.model.values import Classification, Trial
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex
from rammendo.report.formats.csv import cell
from rammendo.report.html.funnel import stages_of
from rammendo.report.publish import FORMATS
from rammendo.report.rate_words import span
from rammendo.report.stored import summary_of
from rammendo.store.run import StoredRun
from tests.support.commands import records, summary
from tests.support.reports import altered, clients_run, finding, rendered
from tests.support.sites import page

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
every_format = pytest.mark.parametrize("format_name", FORMATS)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return clients_run(tmp_path_factory)


def rows_of(run, **keywords):
    return list(csv.DictReader(io.StringIO(rendered(run, "csv", **keywords), newline="")))


def with_settings(**changes):
    return lambda writer: writer.update(settings=writer.manifest.settings.model_copy(update=changes))


def test_csv_has_a_row_for_each_finding_and_epoch_and_each_missed_page(run):
    rows = rows_of(run)
    outcomes = {
        name: [row["outcome"] for row in rows if row["findingId"] == finding(run, name)["id"]]
        for name in ("pale", "basket", "size", "awkward", "skipped", "vendor-field")
    }
    assert outcomes == {
        "pale": ["verified"],
        "basket": ["harmful", "needs_review"],
        "size": ["malformed"],
        "awkward": ["unresolved"],
        "skipped": ["not_asked"],
        "vendor-field": ["third_party"],
    }
    assert {row["findingId"] for row in rows} - {""} == {one["id"] for one in records(run, "findings")}
    assert [row["outcome"] for row in rows if row["record"] == "page_not_scanned"] == ["http_error"] * 2
    assert not [value for row in rows for value in row.values() if value.lstrip()[:1] in tuple("=+-@")]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "\n=1", "＝1"])
def test_a_cell_is_never_a_formula(formula):
    assert cell(formula) == f"'{formula}"


def test_other_cells_are_left_alone_unless_too_long_for_a_spreadsheet():
    assert [cell(value) for value in ("a=b", '<a href="#">', False, None)] == ["a=b", '<a href="#">', "false", ""]
    assert cell("x" * 40_000).endswith("x [rammendo: 8000 chars omitted]")


def test_junit_fails_on_findings_and_errs_on_missed_pages(run):
    root, funnel = ElementTree.fromstring(rendered(run, "junit")), summary(run)["funnel"]
    for total, path in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        in_suites = sum(int(suite.get(total)) for suite in root)
        assert int(root.get(total)) == in_suites == len(root.findall(f".//{path}"))
    assert (int(root.get("failures")), int(root.get("skipped"))) == (funnel["own"], funnel["thirdParty"])
    assert len(root.findall(".//error[@type='http_error']")) == 2


def test_sarif_has_each_finding_and_names_its_gaps(run):
    log = json.loads(rendered(run, "sarif"))
    [made] = log["runs"]
    assert log["version"] == "2.1.0"
    ids = [result["partialFingerprints"]["rammendoFindingId/v1"] for result in made["results"]]
    assert sorted(ids) == sorted(one["id"] for one in records(run, "findings"))
    assert [made["results"][end]["level"] for end in (0, -1)] == ["error", "note"]
    for result in made["results"]:
        assert made["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    declined = made["results"][ids.index(finding(run, "awkward")["id"])]["message"]["text"]
    assert r"\[here\](1) {{0}}" in declined
    assert made["results"][ids.index(finding(run, "vendor-field")["id"])]["level"] == "note"
    assert made["invocations"][0]["executionSuccessful"] is True
    assert "error" not in {one["level"] for one in made["invocations"][0]["toolExecutionNotifications"]}
    assert "/missing" in json.dumps(made["invocations"])


def test_markdown_keeps_captured_text_as_text(run):
    html = GITHUB.render(rendered(run, "markdown"))
    allowed = "h2 h3 p strong b blockquote ul li table thead tbody tr th td code pre details summary"
    assert set(re.findall(r"<([a-z!]\w*)", html)) <= set(allowed.split())
    assert "=1+1 &lt;/script&gt;" in html
    assert "@octocat" not in html


def test_markdown_of_a_large_run_fits_in_a_comment_and_counts_the_rest(run, tmp_path):
    def multiply(writer):
        first = next(writer.read(Finding))
        for n in range(300):
            writer.append(first.model_copy(update={"id": f"{n:016}", "node": 900 + n, "html": f"<p>{n}" + "\n" * 5000}))

    text = rendered(altered(run, tmp_path / "large", multiply), "markdown")
    assert len(text) < 65_536
    left_out = int(re.search(r"And (\d+) more entries", text)[1])
    assert text.count("<details>") + left_out == 300 + rendered(run, "markdown").count("<details>")


@every_format
def test_one_clients_report_holds_nothing_of_another(run, tmp_path, format_name):
    ours, theirs = finding(run, "pale"), finding(run, "clinic-field")

    def spend(writer):
        writer.append(Call(number=999, kind="api", subject="q", status="ok", time="", cost=4.56))

    paid = altered(run, tmp_path / "paid", spend, stopped=f"{theirs['url']} broke it")
    secrets = ["clinic", theirs["site"], theirs["id"]]
    whole, own = rendered(paid, format_name), rendered(paid, format_name, site=ours["site"])
    assert all(secret in whole for secret in secrets)
    assert not [secret for secret in [*secrets, "$4.56"] if secret in own]
    assert ours["id"] in own
    assert "incomplete" in own


def test_one_clients_report_holds_only_its_pictures(run):
    pictures = {one["findingId"]: one["before"] for one in records(run, "pictures") if one["before"]}
    sites = {one["id"]: one["site"] for one in records(run, "findings")}
    for site in set(sites.values()):
        html = rendered(run, "html", site=site)
        assert {name for name in pictures.values() if name in html} == {
            name for found, name in pictures.items() if sites[found] == site
        }


@every_format
def test_control_injected_incomplete_and_dry_runs_say_so(run, tmp_path, format_name):
    ask = StoredRun(run).manifest.settings.ask.model_copy(update={"model": "control:hide", "kind": FixerKind.CONTROL})
    odd = with_settings(ask=ask, faults=(Fault(where="api", share=0.5),))
    text = rendered(altered(run, tmp_path / "odd", odd, stopped="it was interrupted"), format_name)
    marks = ["a CONTROL that cheats", "INJECTED:", "CANNOT BE TRUSTED", "it was interrupted"]
    assert [mark for mark in marks if mark in text] == marks
    ordinary = rendered(run, format_name)
    assert not [mark for mark in [*marks, "no model was called"] if mark in ordinary]
    assert "no model was called" in rendered(run.with_name("scan"), format_name)


@every_format
def test_a_run_that_scanned_nothing_is_not_called_clean(run, tmp_path, format_name):
    def empty(writer):
        missed = [one for one in writer.read(Page) if one.status != "scanned"]
        for kind in RECORD_TYPES:
            writer.replace(kind, missed if kind is Page else [])

    text = rendered(altered(run, tmp_path / "empty", empty), format_name)
    assert "not the same as clean" in text
    assert "/missing" in text
    assert "no violation" not in text


def test_a_clean_run_says_so_and_passes(run, tmp_path):
    def clean(writer):
        scanned = [one for one in writer.read(Page) if one.status == "scanned"]
        for kind in RECORD_TYPES:
            writer.replace(kind, scanned if kind is Page else [])

    made = altered(run, tmp_path / "clean", clean)
    assert "found no violation on 3 pages." in rendered(made, "html")
    assert rows_of(made) == []
    assert ElementTree.fromstring(rendered(made, "junit")).attrib.items() >= {"failures": "0", "errors": "0"}.items()
    [log] = json.loads(rendered(made, "sarif"))["runs"]
    assert (log["results"], log["invocations"][0]["executionSuccessful"]) == ([], True)


ENDINGS = [
    *({"classification": value} for value in Classification if value is not Classification.VALID_APPLICABLE),
    *({"classification": Classification.VALID_APPLICABLE, "trial": trial} for trial in Trial),
    {"classification": Classification.VALID_APPLICABLE, "untried": True},
    {"classification": Classification.MALFORMED, "trial": Trial.HARNESS_ERROR},
    {"classification": Classification.SOURCE_TRUNCATED, "trial": Trial.VERIFIED},
    None,
]


def test_every_ending_is_counted_as_the_summary_counts_it(run, tmp_path):
    target = finding(run, "skipped")["id"]

    def every_ending(writer):
        for epoch, ending in enumerate(ENDINGS, 1):
            about = {"request_id": f"q{target}", "epoch": epoch}
            writer.append(*(Reply(**about, attempt=n, finding_ids=(target,), fixer="test") for n in (1, 2)))
            writer.append(Retried(**about, finding_id=target, classification="noop", reason="first"))
            writer.append(*[Verdict(**about, **ending, attempt=2, finding_id=target, reason="last")] if ending else [])

    made = StoredRun(altered(run, tmp_path / "endings", every_ending))
    answers, figures = AnswerIndex(made), summary_of(made)
    results = [result for one in made.read(Finding) for result in answers.results(one)]
    assert Counter(result.group for result in results if result.epoch) == wording.grouped(figures.funnel)
    assert {result.outcome for result in results} <= wording.OUTCOMES.keys()
    stages = list(stages_of(figures))[2:]
    assert [stage.name for stage in stages[:2]] == ["Answers wanted", "Answered"]
    for before, stage in pairwise(stages):
        assert sum(count for _, count in stage.shares) == before.kept[0][1]
    blamed = sum(count for stage in stages for tone, count, _ in stage.lost if tone == "bad")
    assert blamed == figures.funnel.fault["model"]


def test_with_a_root_sarif_has_files_and_lines_and_no_web_address(run, tmp_path):
    served = finding(run, "pale")
    (tmp_path / "my site").mkdir()
    (tmp_path / "my site/index.html").write_text(page(f"\n\n  {served['html']}\n"))
    [log] = json.loads(rendered(run, "sarif", root=tmp_path))["runs"]
    places = {one["properties"]["findingId"]: one["locations"][0]["physicalLocation"] for one in log["results"]}
    assert places[served["id"]] == {
        "artifactLocation": {"uri": "my%20site/index.html", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 3, "startColumn": 3},
    }
    assert not [place for place in places.values() if ":" in place["artifactLocation"]["uri"]]
    [absent] = [one for one in log["results"] if "clinic-field" in one["properties"]["html"]]
    assert absent["properties"]["located"] is False
    assert "not found in the source" in absent["message"]["text"]
    for format_name in ("html", "csv", "markdown"):
        assert "my site/index.html:3:3" in rendered(run, format_name, root=tmp_path)
    assert 'file="my site/index.html" line="3"' in rendered(run, "junit", root=tmp_path)


def test_with_enough_sites_the_rates_have_intervals(run, tmp_path):
    def more_sites(writer):
        pale = next(one for one in writer.read(Finding) if one.rule == "color-contrast")
        [home] = [one for one in writer.read(Page) if one.url == pale.url]
        [reply] = [one for one in writer.read(Reply) if pale.id in one.finding_ids]
        [verdict] = [one for one in writer.read(Verdict) if one.finding_id == pale.id]
        for name in "abcdef":
            where = {"url": f"https://{name}.example/", "site": f"{name}.example"}
            writer.append(home.model_copy(update=where))
            writer.append(pale.model_copy(update={**where, "id": name}))
            writer.append(reply.model_copy(update={"request_id": f"q{name}", "finding_ids": (name,)}))
            writer.append(verdict.model_copy(update={"request_id": f"q{name}", "finding_id": name}))

    made = altered(run, tmp_path / "sites", more_sites)
    figures = summary_of(StoredRun(made))
    for format_name in ("html", "markdown", "junit"):
        text = rendered(made, format_name)
        assert f"95% interval {span(figures.rates.verified.interval)}" in text
        assert "No conclusion" not in text
    assert f"<small>interval {span(figures.rules['color-contrast'].rates.verified.interval)}" in rendered(made, "html")
