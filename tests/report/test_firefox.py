"""The review, in Firefox."""

import json

import pytest

from tests.support.firefox import ENTER, EXECUTABLE, firefox, until
from tests.support.reports import finding, gallery_run, rendered

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not EXECUTABLE, reason="Firefox is not installed")]


def test_a_reviewer_can_finish(tmp_path_factory, tmp_path):
    run, report, saved = gallery_run(tmp_path_factory), tmp_path / "report.html", tmp_path / "decisions.json"
    report.write_text(rendered(run, "html"), encoding="utf-8")
    panda = finding(run, "panda")["id"]
    with firefox(tmp_path) as browser:

        def progress_says(words):
            until(lambda: words in browser.evaluate("document.querySelector('#review-progress').textContent"), 30)

        browser.call("Navigate", url=f"{report.as_uri()}#findings?finding={panda}")
        progress_says("3 findings to review")
        browser.type("e")
        browser.evaluate("document.activeElement.select()")
        browser.type(f"A panda eating bamboo{ENTER}")
        progress_says("1 fix accepted")
        browser.click(".decide:focus [data-decision=accept]")
        browser.type("au")
        progress_says("1 finding to review. 2 fixes accepted")
        browser.type("r")
        browser.call("Refresh")
        progress_says("0 findings to review. 2 fixes accepted, 1 rejected")
        browser.click("#review-save")
        decisions = json.loads(until(lambda: saved.exists() and saved.read_text(), 30))["decisions"]
    assert sorted(line["decision"] for line in decisions) == ["accept", "accept", "reject"]
    [corrected] = [line for line in decisions if "corrections" in line]
    assert (corrected["findingId"], corrected["corrections"][0]["now"]) == (panda, "A panda eating bamboo")
