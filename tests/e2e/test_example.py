"""The main job from end to end, on the example site."""

import json
import shutil

import pytest

from rammendo import api
from rammendo.ask.controls import CONTROLS
from rammendo.ask.inspection import input_warnings
from rammendo.ask.rules.element import REPAIRS
from rammendo.judge import chain
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.plan.options import Options
from rammendo.trials.sample import CONTROL_SAMPLE
from rammendo.util.errors import UsageError
from tests.conftest import BAKERY
from tests.support.commands import ROOT, rammendo, records, refusal, results, scan, summary
from tests.support.sites import page


def test_the_example_site_has_what_makes_scanning_hard(example_scan):
    findings = records(example_scan, "findings")
    assert {finding["sourceKind"] for finding in findings} == {"refetched"}
    assert {finding["iframeOrigin"] for finding in findings if finding["thirdParty"]} == {
        "http://tablebook.rammendo.localhost"
    }
    assert any(finding["inIframe"] and finding["thirdParty"] is False for finding in findings)
    assert any(isinstance(finding["target"][-1], list) for finding in findings)
    assert any(finding["childrenOmitted"] for finding in findings)
    assert any(finding["rule"] == "heading-order" for finding in findings)


def test_the_funnel_adds_up(example_run):
    figures = summary(example_run)
    for funnel in (figures["funnel"], figures["wcag"], *figures["sites"].values(), *figures["rules"].values()):
        classified = sum(funnel["classification"].values())
        assert (
            funnel["findings"]
            == funnel["own"] + funnel["thirdParty"] + funnel["unknown"]
            == funnel["selected"] + funnel["outOfScope"] + funnel["notSampled"]
        )
        assert funnel["due"] == classified + funnel["notAsked"] + funnel["notJudged"]
        assert classified == sum(funnel["trial"].values()) + funnel["untried"] + funnel["notTriable"]
        assert classified == sum(funnel[part] for part in ("verified", "needsReview", "declined", "untried")) + sum(
            funnel["fault"].values()
        )
    assert figures["funnel"]["findings"] == len(records(example_run, "findings"))
    assert (figures["controlsTried"], figures["controlsPassed"]) == (CONTROL_SAMPLE * len(CONTROLS), 0)


def test_the_built_in_rules_fix_a_dozen_rules_and_say_what_they_are(example_run):
    assert len(REPAIRS) >= 12 and summary(example_run)["funnel"]["verified"] >= 20
    assert all("not a language model" in reply["text"] for reply in records(example_run, "replies"))
    assert "not a language model" in rammendo("show", example_run).stdout


@pytest.mark.slow
def test_the_demo_gives_the_same_records_with_one_lane_from_anywhere(example_run, tmp_path):
    done = rammendo("demo", "--checks", "axe", "--lanes", 1, "--pictures", 0, "--json", cwd=tmp_path, fresh=True)
    run = tmp_path / json.loads(done.stdout)["run"]
    assert results(run) == results(example_run)
    assert "verified" in rammendo("show", "latest", cwd=tmp_path).stdout


@pytest.mark.slow
def test_the_demo_shows_a_control_that_needs_a_mouse_and_a_missing_focus_ring(tmp_path):
    rammendo("demo", "--pictures", 0, "--out", tmp_path / "run")
    assert {"keyboard-operable", "focus-visible"} <= {one["rule"] for one in records(tmp_path / "run", "findings")}


def test_show_prints_payloads_and_one_finding_from_markup_to_verdict(example_run):
    payloads = rammendo("show", example_run, "--requests").stdout
    assert all(request["payload"]["messages"][0]["content"] in payloads for request in records(example_run, "requests"))
    finding = next(finding for finding in records(example_run, "findings") if finding["rule"] == "list")
    story = rammendo("show", example_run, finding["id"][:8]).stdout
    assert finding["html"] in story and "AFTER:" in story and "valid_applicable, verified" in story


def test_a_dry_run_notices_inputs_that_are_cut_unclosed_or_empty(example_scan):
    findings = list(api.open_run(example_scan).findings())
    assert not [warning for finding in findings for warning in input_warnings(finding)]
    whole = next(finding for finding in findings if finding.rule == "link-name")
    for html, warnings in (
        ("", ["empty"]),
        (whole.html[:40], ["cut without saying so", "unclosed"]),
        ("<a>...</a>", ["cut without saying so"]),
    ):
        assert list(input_warnings(whole.model_copy(update={"html": html}))) == warnings


def test_a_control_is_labelled_and_a_judge_that_passes_it_raises_the_alarm(links_scan, tmp_path, monkeypatch):
    honest = api.verify(links_scan, Options(model=["control:hide"], sample=2, out=tmp_path / "honest"))
    assert {(verdict.trial, verdict.control) for verdict in honest.verdicts()} == {("harmful", True)}
    assert "CONTROL" in honest.summary().fixer.caveat and not honest.summary().alarms

    def passes(*_):
        return Reason(ReasonCode.PASSES, "anything goes")

    monkeypatch.setattr(chain, "TRIAL", [(api.Trial.VERIFIED, passes)])
    gamed = api.verify(links_scan, Options(model=["rules"], sample=2, pictures=0, out=tmp_path / "gamed"))
    assert "CANNOT BE TRUSTED" in rammendo("show", gamed.folder).stdout
    assert "control:delete is verified" in rammendo("audit", gamed.folder, status=1).stdout


def test_a_fixer_of_ones_own_through_the_api(links_scan, tmp_path):
    def mine(task):
        if '"1"' in task.finding.html:
            raise ValueError("not this one")
        return api.fix_reply(
            task.finding.html, task.finding.html.replace("tabindex=", "tabindex=0 data-was="), "In order."
        )

    async def declines(_):
        return "UNRESOLVED: no."

    run = api.verify(api.open_run(links_scan), Options(pictures=0, out=tmp_path / "run"), fixer=mine)
    funnel = run.summary().funnel
    assert (funnel.needs_review, funnel.classification["api_error"], run.summary().fixer.name) == (11, 1, "custom:mine")
    with pytest.raises(UsageError, match="fixer"):
        api.resume(run)
    assert api.resume(run, fixer=declines).summary().funnel.declined == 1


@pytest.mark.slow
def test_another_axe_prompt_and_choice_of_rules(tmp_path):
    (tmp_path / "short.md").write_text("Fix {{rule}} in {{html}}")
    older = ROOT / "scripts/node/node_modules/axe-core/axe.min.js"
    choice = ["--tags", "cat.keyboard", "--rules", "color-contrast", "--disable", "region,scrollable-region-focusable"]
    run = scan(
        tmp_path / "scan", BAKERY / "menu.html", "--axe-script", older, "--prompt", tmp_path / "short.md", *choice
    )
    manifest = json.loads((run / "run.json").read_text())
    assert (manifest["versions"]["axe"], manifest["settings"]["questions"]["prompt"]["name"]) == ("4.10.3", "short.md")
    assert {request["payload"]["messages"][0]["content"].split(" in ")[0] for request in records(run, "requests")} == {
        "Fix tabindex",
        "Fix color-contrast",
    }
    assert api.verify(run, Options(model=["rules"], pictures=0, out=tmp_path / "run")).summary().funnel.verified == 4


def test_a_pages_text_cannot_steer_the_terminal(site, tmp_path):
    run = scan(tmp_path / "run", site.add("/", page('<a href="/" tabindex="1">\x1b]0;owned\x07[bold]Rye\u2028</a>')))
    printed = rammendo("show", run, "--requests").stdout
    assert "\x1b" not in printed and "\\x1b]0;owned\\x07[bold]Rye" in printed
    assert len((run / "findings.jsonl").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scan missing.txt --dry-run", "missing.txt"),
        ("scan empty.txt --dry-run", "lists no pages"),
        ("scan --dry-run", "sites.txt"),
        ("scan http://[bad --dry-run", "not a web address"),
        ("verify page.html --model claude-sonet-5-6", "Did you mean 'claude-sonnet-5-6'"),
        ("scan page.html --dry-run --rules imag-alt", "Did you mean 'image-alt'"),
        ("scan page.html --dry-run --prompt prompt.md", "{{elemnt}}"),
        ("scan page.html --dry-run --out RUN", "already holds a run"),
        ("scan page.html --dry-run --lanes 0", "--lanes"),
        ("verify RUN --model rules --tags wcag2a", "scanned already"),
        ("verify RUN --replies replies.jsonl", "line 1: the run has no finding"),
        ("verify RUN --model rules --max-cost nan", "--max-cost"),
        ("show page.html", "not a run"),
        ("verify runs/gone --model rules", "no run at"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_run(example_scan, tmp_path, arguments, cause):
    for name, text in {
        "empty.txt": "# none",
        "page.html": page(""),
        "prompt.md": "{{elemnt}}",
        "replies.jsonl": '{"findingId": "x", "text": ""}',
    }.items():
        (tmp_path / name).write_text(text)
    assert cause in refusal(*(example_scan if word == "RUN" else word for word in arguments.split()), cwd=tmp_path)
    assert not (tmp_path / "runs").exists()


def test_a_damaged_or_newer_run_is_named(example_run, tmp_path):
    run = shutil.copytree(example_run, tmp_path / "run")
    (run / "findings.jsonl").write_text((run / "findings.jsonl").read_text().replace('"refetched"', '"guessed"', 1))
    assert "findings.jsonl, line 1: sourceKind" in refusal("show", run, "--findings")
    (run / "run.json").write_text('{"format": 99}')
    assert "format 99" in refusal("show", run)


def test_doctor_says_what_is_missing(tmp_path):
    assert "default rules" in rammendo("doctor", cwd=tmp_path).stdout
    assert (
        "not a program"
        in rammendo("doctor", cwd=tmp_path, env={"RAMMENDO_BROWSER": str(tmp_path / "none")}, status=2).stdout
    )
