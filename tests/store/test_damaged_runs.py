"""A damaged run is never taken as whole, and a run from someone else is only data."""

import json
import os
import shutil
import signal

import pytest

from tests.support.commands import rammendo, records, refusal, start, summary, wait_until
from tests.support.service import Service
from tests.support.sites import page

KEY = "made-up-key-for-this-test"
NO_JUDGE = {"judge": False}


@pytest.fixture
def service():
    with Service() as served:
        yield served


@pytest.fixture
def capped(links_scan, service, tmp_path):
    """A run with some answers, and some questions left."""
    limits = ("--max-cost", 0.11, "--concurrency", 1, "--api-key-env", "SHOP_KEY", "--out", tmp_path / "run")
    rammendo("verify", links_scan, "--base-url", service.url, *limits, env={"SHOP_KEY": KEY}, status=3, **NO_JUDGE)
    assert 0 < len(service.payloads) < 12
    service.payloads.clear()
    return tmp_path / "run"


def edit_manifest(run, change):
    manifest = json.loads((run / "run.json").read_text())
    change(manifest)
    (run / "run.json").write_text(json.dumps(manifest))


def test_no_command_opens_a_run_whose_lines_were_cut_off(capped, service, tmp_path):
    (capped / "replies.jsonl").write_text((capped / "replies.jsonl").read_text().splitlines(keepends=True)[0])
    for command in (
        ["resume", capped, "--max-cost", 5],
        ["verify", capped, "--model", "rules"],
        ["show", capped],
        ["patch", capped, "--root", tmp_path],
        ["report", capped, "--format", "csv"],
        ["diff", capped, capped],
        ["baseline", capped],
        ["merge", capped],
    ):
        line = refusal(*command, cwd=tmp_path, env={"SHOP_KEY": KEY}, **NO_JUDGE)
        assert "replies.jsonl does not have the hash" in line, command
    assert not service.payloads
    assert "replies.jsonl does not have the hash" in rammendo("audit", capped, status=1).stdout


def test_a_seal_without_its_hashes_is_no_seal(capped):
    edit_manifest(capped, lambda manifest: manifest["sha256"].clear())
    assert "does not have the hash" in refusal("show", capped)


def test_nothing_is_paid_for_when_a_frozen_page_is_missing(capped, service, tmp_path):
    [frozen] = [listed["frozen"] for listed in records(capped, "pages")]
    next(capped.glob(f"blobs/*/{frozen}.gz")).unlink()
    again = ("verify", capped, "--base-url", service.url, "--out", tmp_path / "again")
    for command in (again, ("resume", capped, "--max-cost", 5)):
        assert "missing or damaged" in refusal(*command, env={"SHOP_KEY": KEY}, **NO_JUDGE)
    assert not service.payloads


def test_a_copied_or_edited_run_may_not_choose_the_key_or_the_server(capped, service, tmp_path):
    where = {"env": {"SHOP_KEY": KEY, "OTHER": KEY}, **NO_JUDGE}
    copy = shutil.copytree(capped, tmp_path / "copy")
    server, key = ("--base-url", service.url), ("--api-key-env", "SHOP_KEY")
    assert refusal("resume", copy, "--max-cost", 5, **where).endswith(" ".join((*server, *key)))
    assert refusal("resume", copy, "--max-cost", 5, *server, **where).endswith(" ".join(key))
    assert refusal("resume", copy, "--max-cost", 5, *key, **where).endswith(" ".join(server))
    edit_manifest(capped, lambda manifest: manifest["settings"]["ask"].update(apiKeyEnv="OTHER", maxCost=900))
    assert "--api-key-env OTHER" in refusal("resume", capped, **where)
    assert "your own --max-cost" in refusal("resume", capped, *server, *key, **where)
    edit_manifest(capped, lambda manifest: manifest["settings"]["ask"]["price"].update(output=0))
    assert "too low" in refusal("resume", capped, "--max-cost", 5, *server, *key, **where)
    assert not service.payloads
    rammendo("resume", copy, "--max-cost", 5, *server, *key, **where)
    assert summary(copy)["funnel"]["verified"] == 12


def test_ones_own_run_can_be_moved_and_resumed(capped, tmp_path):
    rammendo("resume", capped.rename(tmp_path / "moved"), "--max-cost", 5, env={"SHOP_KEY": KEY}, **NO_JUDGE)


def test_a_run_may_not_reach_for_another_folder_through_its_cap(capped):
    edit_manifest(capped, lambda manifest: manifest["settings"]["ask"].update(sharesCapWith=["../run"]))
    assert "not a plain folder" in refusal("resume", capped, "--trust", **NO_JUDGE)


def test_someone_elses_scan_may_not_send_ones_variables_to_its_sites(site, tmp_path):
    run, env = tmp_path / "run", {"SHOP_KEY": KEY}
    url = site.add("/", lambda _: site.closing.wait() and page(""))
    process = start("scan", url, "--dry-run", "--local-only", "--header", "X-Key: ${SHOP_KEY}", "--out", run, env=env)
    wait_until(lambda: site.requests, process)
    process.send_signal(signal.SIGINT)
    process.communicate()
    site.add("/", page(""))
    site.requests.clear()
    copy = shutil.copytree(run, tmp_path / "copy")
    assert "the variable SHOP_KEY" in refusal("resume", copy, env=env)
    assert not site.requests
    rammendo("resume", copy, "--trust", env=env)
    assert KEY in str(site.requests)


@pytest.mark.parametrize("name", ["report.html", "prompt.md", "run.json", ".lock", "blobs/*", "blobs/*/*.gz"])
def test_a_link_in_a_run_is_never_followed(links_scan, tmp_path, name):
    run = shutil.copytree(links_scan, tmp_path / "run")
    (run / "report.html").write_text("Not a report.")
    (run / ".lock").touch()
    inside, outside = next(run.glob(name)), tmp_path / "outside"
    inside.rename(outside)
    inside.symlink_to(outside)
    before = outside.stat().st_mtime_ns
    assert "is a link" in refusal("verify", run, "--model", "rules", "--out", tmp_path / "new", **NO_JUDGE)
    rammendo("report", run, "--output", run / "report.html", status=None)
    assert outside.stat().st_mtime_ns == before


def test_a_pipe_in_a_run_is_not_read(links_scan, tmp_path):
    run = shutil.copytree(links_scan, tmp_path / "run")
    (run / "summary.json").unlink()
    os.mkfifo(run / "summary.json")
    assert "special file" in refusal("show", run)


DEEP = 100_000
NESTED = {
    "deep.json": "[" * DEEP + "]" * DEEP,
    "deep.jsonl": '{"findingId": "a", "text": "", "x": ' + "[" * DEEP + "]" * DEEP + "}",
    "deep.toml": "a = " + "[" * DEEP + "]" * DEEP,
    "dotted.toml": "a" + ".a" * DEEP + " = 1",
    "page.html": page(""),
}


@pytest.mark.parametrize(
    "arguments",
    [
        "scan deep.json --dry-run",
        "scan page.html --dry-run --auth deep.json",
        "scan page.html --dry-run --config deep.toml",
        "scan page.html --dry-run --config dotted.toml",
        "scan page.html --dry-run --prices deep.toml",
        "verify RUN --replies deep.jsonl",
        "diff RUN RUN --waivers deep.toml",
        "diff deep.jsonl RUN",
        "patch RUN --root . --decisions deep.json",
    ],
)
def test_a_file_that_nests_without_end_is_refused_by_name(links_scan, tmp_path, arguments):
    for name, text in NESTED.items():
        (tmp_path / name).write_text(text)
    words = [links_scan if word == "RUN" else word for word in arguments.split()]
    [name] = [word for word in arguments.split() if word.startswith(("deep", "dotted"))]
    assert name in refusal(*words, cwd=tmp_path, **NO_JUDGE)
