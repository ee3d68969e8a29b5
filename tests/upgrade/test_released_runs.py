"""What each release stored opens, whole. tests/runs/README.md says how those runs were made."""

import json
import shutil

import pytest

from rammendo import api
from rammendo.browser.scripts import axe_source
from rammendo.model.records import RECORD_TYPES, Page, Verdict
from rammendo.model.settings import FORMAT, JUDGE_VERSION
from rammendo.store import writer
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.upgrade.runs import open_run, upgrade
from tests.support.commands import ROOT, fix_reply, rammendo, records, refusal, summary

RUNS = ROOT / "tests/runs"
SHOP = RUNS / "tea-shop"
FORMATS = [f"format-{number}" for number in range(1, FORMAT + 1)]
WITH_FIRST_SCAN = ["format-1", "format-2-rejudged"]
# The names of blobs, which an upgrade may make or replace.
BLOB_FIELDS = ("frozen", "fix")


def copied(source, target):
    run = shutil.copytree(source, target)
    # A run holds its axe script, which is not this project's to keep. The installed one stands in.
    manifest = json.loads((run / "run.json").read_text())
    manifest["versions"]["axeSha256"] = StoredRun(run).blobs.put(axe_source().encode())
    (run / "run.json").write_text(json.dumps(manifest))
    return run


@pytest.fixture(params=[*FORMATS, "format-2-rejudged"])
def release(request):
    return SHOP / request.param


@pytest.fixture
def run(release, tmp_path):
    return copied(release / "run", tmp_path / "run")


@pytest.fixture
def first(tmp_path):
    return copied(SHOP / "format-1/run", tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def holds(now, then):
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items() if key not in BLOB_FIELDS)
    return now == then


def assert_current(folder):
    """It is whole without any upgrade."""
    stored = StoredRun(folder)
    assert stored.manifest.format == FORMAT
    assert stored.causes()
    for page in stored.read(Page):
        assert FrozenPage.load(stored.blobs, page.frozen).evidence(stored.blobs, 0)
    rammendo("audit", folder)


@pytest.mark.parametrize("name", FORMATS)
def test_every_record_is_read_with_every_field(name):
    opened = open_run(RUNS / name)
    for kind in RECORD_TYPES:
        read = [record.model_dump(mode="json") for record in opened.read(kind)]
        assert read, kind.file
        if (RUNS / name / kind.file).exists():
            lines = records(RUNS / name, kind.file.removesuffix(".jsonl"))
            assert all(holds(now, then) for now, then in zip(read, lines, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMATS)
def test_a_run_with_frames_and_retries_is_judged_again_alike(name, tmp_path):
    stored = copied(RUNS / name, tmp_path / "run")
    assert "1 verified, 1 needs_review" in rammendo("show", stored).stdout
    rammendo("audit", stored)
    again = api.verify(stored, api.Options(rejudge=True, pictures=0, out=tmp_path / "again"))
    assert [verdict.trial for verdict in again.verdicts()] == [one["trial"] for one in records(stored, "verdicts")]


def test_reading_a_run_leaves_it_as_it_is(run):
    before = contents(run)
    assert "needs_review" in rammendo("show", run).stdout
    assert ".note" in rammendo("show", run, "--causes").stdout
    rammendo("audit", run)
    assert "Open every day" in rammendo("report", run, "--format", "html").stdout
    assert contents(run) == before


def test_a_run_and_its_baseline_match_the_same_site_in_another_format(release):
    for old in (release / "run", release / "baseline.jsonl"):
        done = rammendo("diff", old, SHOP / FORMATS[-1] / "run", "--fail-on", "new", "--json")
        found = json.loads(done.stdout)
        assert (len(found["unchanged"]), found["new"], found["fixed"]) == (6, [], [])


def test_a_scan_without_evidence_is_not_accused_of_changes(first, tmp_path):
    newest = copied(SHOP / FORMATS[-1] / "run", tmp_path / "newest")
    for sides in ((first, newest), (newest, first)):
        judged = json.loads(rammendo("diff", *sides, "--judge", "--json").stdout)["judged"]
        assert [page["trial"] for page in judged["pages"]] == [None, None]


@pytest.mark.slow
def test_its_decisions_reach_the_patch(release, run):
    patch = rammendo("patch", run, "--root", SHOP / "site", "--decisions", release / "decisions.json").stdout
    added = "".join(line for line in patch.splitlines() if line.startswith("+"))
    assert 'autocomplete="tel"' in added and "#aaa" not in added and "Two pots" in added


@pytest.mark.parametrize("name", WITH_FIRST_SCAN)
def test_evidence_that_was_never_recorded_says_so(name):
    opened = open_run(SHOP / name / "run")
    plain, widget = (FrozenPage.load(opened.blobs, page.frozen).evidence(opened.blobs, 0) for page in opened.read(Page))
    assert (plain.rendering, plain.closed_roots) == ({}, ())
    assert widget.closed_roots == (0,)


def test_the_first_format_gains_its_fixes_and_its_judges_version():
    opened = open_run(SHOP / "format-1/run")
    assert opened.manifest.versions.judge == 1
    assert [bool(verdict.fix) for verdict in opened.read(Verdict) if verdict.trial] == [True] * 5


@pytest.mark.slow
def test_judging_again_gives_a_run_of_todays_format_and_minds_the_closed_root(first, tmp_path):
    again = api.verify(first, api.Options(rejudge=True, pictures=0, out=tmp_path / "again"))
    on_widget = {finding.id for finding in again.findings() if "widget" in finding.url}
    [verdict] = [verdict for verdict in again.verdicts() if verdict.finding_id in on_widget]
    assert verdict.trial == "needs_review" and "closed shadow root" in verdict.reason
    assert again.summary().funnel.verified == 3
    assert_current(again.folder)


def test_a_reply_can_be_tried(first):
    [finding] = [one for one in records(first, "findings") if one["rule"] == "tabindex"]
    reply = fix_reply(finding["html"], finding["html"].replace('"3"', '"0"'))
    assert api.try_fix(first, finding["id"], reply).trial == "verified"


@pytest.mark.parametrize("command", ["resume", "merge"])
def test_going_on_writes_todays_format_and_says_who_judged(first, tmp_path, command):
    trials = [verdict["trial"] for verdict in records(first, "verdicts")]
    result = first if command == "resume" else tmp_path / "merged"
    manifest = json.loads((first / "run.json").read_text())
    manifest["versions"]["judgeBrowser"] = "" if command == "resume" else manifest["versions"]["judgeBrowser"]
    manifest["versions"]["judge"] = 1
    (first / "run.json").write_text(json.dumps(manifest))  # so that any Chromium may resume it
    rammendo(command, first, *(["--out", result] if command == "merge" else []))
    assert [verdict["trial"] for verdict in records(result, "verdicts")] == trials
    [example] = summary(result)["notes"]["other_judge"]["examples"]
    assert f"version 1, and this is {JUDGE_VERSION}" in example
    assert_current(result)


def test_a_resume_that_is_cut_short_while_it_upgrades_loses_nothing(first, monkeypatch):
    expected = {kind: list(open_run(first).read(kind)) for kind in RECORD_TYPES}
    replace_file = writer.replace_file

    def until_the_disk_is_full(path, chunks):
        if path.name == "causes.jsonl":
            raise OSError
        replace_file(path, chunks)

    monkeypatch.setattr(writer, "replace_file", until_the_disk_is_full)
    held = writer.RunWriter.hold(first)
    upgrade(held)
    with pytest.raises(OSError):
        held.reopen()
    held.release()
    assert {kind: list(open_run(first).read(kind)) for kind in RECORD_TYPES} == expected


def test_the_seal_is_checked_before_the_upgrade(first):
    (first / "pages.jsonl").write_text((first / "pages.jsonl").read_text().replace("Timer", "Clock"))
    assert "changed or damaged after it was sealed" in refusal("show", first)


def test_a_missing_frozen_page_is_reported_and_stops_nothing_else(first):
    StoredRun(first).blobs.path(records(first, "pages")[0]["frozen"]).unlink()
    assert "Open every day" in rammendo("report", first, "--format", "csv").stdout
    assert "is missing or damaged" in rammendo("audit", first, status=1).stdout
    assert "Scan again" in refusal("verify", first, "--rejudge", "--out", first.with_name("again"))
