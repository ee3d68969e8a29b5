"""`rammendo report` as a user meets it, and the report that each run holds."""

import json
import shutil

import pytest

from rammendo.report import publish
from rammendo.report.subject import ReportSubject
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, refusal
from tests.support.reports import clients_run, finding, rendered


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return clients_run(tmp_path_factory)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run, tmp_path / "runs/copy")


def test_verify_writes_the_report_that_the_command_makes(run):
    assert (run / "report.html").read_bytes().decode() == rendered(run, "html")


def test_latest_goes_to_a_file_whose_suffix_names_the_format(copy, tmp_path):
    done = rammendo("report", "latest", "--output", "new/out.sarif", cwd=tmp_path)
    assert json.loads((tmp_path / "new/out.sarif").read_bytes())["version"] == "2.1.0"
    assert "2 pages not scanned" in done.stderr


def test_without_a_file_it_prints_and_a_site_may_be_named_by_its_address(run):
    clinic = finding(run, "clinic-field")
    text = rammendo("report", run, "--format", "markdown", "--site", clinic["url"]).stdout
    assert text.startswith(f"## Accessibility report for {clinic['site']}\n")


def test_a_damaged_line_is_named_and_the_old_file_stays(copy, tmp_path):
    lines = (copy / "verdicts.jsonl").read_bytes().splitlines(keepends=True)
    (copy / "verdicts.jsonl").write_bytes(b"".join([lines[0], b"{broken\n", *lines[2:]]))
    (tmp_path / "out.csv").write_text("old")
    assert "verdicts.jsonl, line 2" in refusal("report", copy, "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"


def test_a_killed_run_is_reported_as_far_as_it_got(copy):
    manifest = json.loads((copy / "run.json").read_bytes())
    (copy / "run.json").write_text(json.dumps(manifest | {"status": "running", "sha256": {}}))
    (copy / "summary.json").unlink()
    (copy / "verdicts.jsonl").write_bytes(b'{"torn')
    text = rendered(copy, "markdown")
    assert "still running, or was killed" in text
    assert "No fix was measured" in text


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda run: publish.choose_format("sarrif", None), "Did you mean 'sarif'"),
        (lambda run: publish.choose_format(None, run / "out.pdf"), "Give --format"),
        (lambda run: ReportSubject.of(StoredRun(run), site="nobody"), "has no site 'nobody'. It has: 127.0.0.1:"),
        (lambda run: ReportSubject.of(StoredRun(run), root=run / "absent"), "is not a folder"),
        (lambda run: publish.write_report(ReportSubject.of(StoredRun(run)), "csv", run), "is a folder"),
        (
            lambda run: publish.write_report(ReportSubject.of(StoredRun(run)), "csv", run / "findings.jsonl"),
            "run's own file",
        ),
        (lambda run: publish.write_report(ReportSubject.of(StoredRun(run)), "csv", run / "run.json/x"), "Cannot write"),
    ],
)
def test_wrong_usage_is_named(copy, attempt, message):
    with pytest.raises(UsageError, match=message):
        attempt(copy)


def test_a_report_that_cannot_be_made_does_not_fail_the_run(copy):
    (copy / "report.html").unlink()
    shutil.rmtree(copy / "blobs")
    said = []
    publish.write_own_report(copy, said.append)
    assert "The run is safe" in said[0]
    assert not list(copy.glob("*report.html*"))
