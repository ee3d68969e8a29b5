"""What the terminal summary and SARIF say, on runs that need no browser."""

import gzip
import json
from io import StringIO

import pytest
from rich.console import Console

from rammendo.model.records import Reply, Request, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import SetAttributes
from rammendo.model.reply_wording import reworded, wordings_of
from rammendo.render.terminal import print_outline
from rammendo.report.formats import sarif
from rammendo.report.problems import Problems
from rammendo.report.stored import summary_of
from rammendo.report.summary_outline import summary_outline
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest
from tests.support.made_runs import image, made_run, on_sites
from tests.support.reports import altered, rendered


def printed(folder, width=80):
    run, out = StoredRun(folder), Console(file=StringIO(), width=width)
    print_outline(summary_outline(Problems(run, summary_of(run)), "run"), out)
    return out.file.getvalue()


def test_the_summary_leads_with_the_site_and_fits_80_columns(tmp_path):
    pages = {f"https://{'long-name-' * 4}{n}.example/": {image(0): "verified", image(1): "untried"} for n in range(2)}
    text = printed(made_run(tmp_path / "run", pages))
    assert text.splitlines()[2].startswith("4 accessibility findings on 2 pages")
    assert text.index("The site is unchanged") < text.index("Images have no description") < text.index("measured")
    assert text.count("Unmeasured") == 2
    assert " due" not in text.lower()


def test_a_sampled_run_says_what_it_left_out(tmp_path):
    def sample(writer):
        for kind in (Request, Reply, Verdict):
            writer.replace(kind, list(writer.read(kind))[:1])

    run = altered(made_run(tmp_path / "all", on_sites(1, *["verified"] * 4)), tmp_path / "some", sample)
    for text in (printed(run, 200), rendered(run, "html"), rendered(run, "markdown")):
        assert "3 findings not sampled" in text
        assert "a sample of 1 of 4 findings" in text


def sarif_of(run):
    text = rendered(run, "sarif")
    [log] = json.loads(text)["runs"]
    notices = log["invocations"][0]["toolExecutionNotifications"]
    return log, " ".join(one["message"]["text"] for one in notices), len(gzip.compress(text.encode()))


@pytest.mark.parametrize(("scanned", "successful"), [([image(0)], True), (None, False)])
def test_sarif_is_unsuccessful_only_if_nothing_was_scanned(tmp_path, scanned, successful):
    log, notices, _ = sarif_of(made_run(tmp_path / "run", {"https://a.example/": scanned, "https://b.example/": None}))
    assert log["invocations"][0]["executionSuccessful"] is successful
    assert "https://b.example/" in notices


def test_sarif_keeps_within_githubs_limits_and_counts_the_rest(tmp_path, monkeypatch):
    noise = ["".join(digest(n, part, length=60) for part in range(40)) for n in range(200)]
    run = made_run(tmp_path / "run", {"https://a.example/": list(map(image, noise))})
    assert "left out" not in sarif_of(run)[1]
    monkeypatch.setattr(sarif, "MOST_RESULTS", 150)
    log, notices, _ = sarif_of(run)
    assert len(log["results"]) == 150 and "50 of 200 findings are left out" in notices
    monkeypatch.setattr(sarif, "MOST_COMPRESSED_BYTES", 60_000)
    log, notices, size = sarif_of(run)
    assert size < 120_000 and f"{200 - len(log['results'])} of 200 findings" in notices


def test_only_new_words_can_be_corrected_and_they_stay_words():
    before = "<a title='a > b' href=x><img src=y> Home<!-- alt='no' --></a>"
    reply = Replacement(before, before.replace("<img", "<span> Go &amp; see </span><IMG ALT=bambo"), "")
    assert [(one.holder, one.words) for one in wordings_of(reply)] == [("text", "Go & see"), ("alt", "bambo")]
    assert reworded(reply, {}) == reply
    expected = before.replace("<img", '<span> &lt;b&gt; </span><IMG ALT="&quot; onload=&quot;x"')
    assert reworded(reply, {1: "<b>", 2: '" onload="x'}).after == expected
    edits = EditList(tuple(SetAttributes(name, {"role": "img", "aria-label": "Icon"}) for name in "ab"), "")
    assert [edit.set["aria-label"] for edit in reworded(edits, {2: "Help"}).edits] == ["Icon", "Help"]
