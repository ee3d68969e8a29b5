"""Each of the audit's checks has a damaged run that it must reject, and a sound one that it must accept."""

import hashlib
import json
import shutil

import pytest

from rammendo.audit.verifier import CHECKS, audit_run
from rammendo.report.summary import summarise
from rammendo.store.run import StoredRun
from rammendo.store.writer import pretty
from tests.support.commands import rammendo, records
from tests.support.service import Service


@pytest.fixture(scope="module")
def paid(links_scan, tmp_path_factory):
    run = tmp_path_factory.mktemp("audit") / "run"
    with Service() as service:
        rammendo("verify", links_scan, "--base-url", service.url, "--pictures", 1, "--out", run, judge=False)
    return run


def edit(name, change):
    """Changes a file's records, and then covers its tracks, so that only the check under test can notice."""

    def damage(run):
        lines = records(run, name)
        (run / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in change(lines)))
        if "verdicts" not in name or all(line["trial"] != "perfect" for line in records(run, name)):
            (run / "summary.json").write_bytes(pretty(summarise(StoredRun(run, check_seal=False))))
        rehash(run)

    return damage


def first(**fields):
    return lambda lines: [lines[0] | fields, *lines[1:]]


def rehash(run, **fields):
    manifest = json.loads((run / "run.json").read_text()) | fields
    manifest["sha256"] = {name: hashlib.sha256((run / name).read_bytes()).hexdigest() for name in manifest["sha256"]}
    (run / "run.json").write_text(json.dumps(manifest))


def flatter(run):
    (run / "summary.json").write_text((run / "summary.json").read_text().replace('"verified": 12', '"verified": 13', 1))
    rehash(run)


def unfinish(run):
    rehash(run, status="incomplete")
    edit("pages", list)(run)


def lost_call(lines):
    return [
        *lines,
        lines[0]
        | {"number": 99, "subject": "q0-e1-a1", "status": "error", "httpStatus": 500, "cost": 0, "usage": None},
    ]


DAMAGE = [
    ("causes", edit("causes", lambda lines: [lines[0] | {"findingIds": lines[0]["findingIds"][1:]}, *lines[1:]])),
    ("finished", unfinish),
    ("hashes", lambda run: (run / "prompt.md").write_text("{{element}}")),
    ("records", edit("verdicts", first(trial="perfect"))),
    ("records", edit("verdicts", lambda lines: lines[::-1])),
    ("records", edit("verdicts", first(classification="noop"))),
    ("blobs", lambda run: next(run.glob("blobs/*/*.gz")).unlink()),
    ("pages", edit("pages", first(findings=13))),
    ("answers", edit("verdicts", lambda lines: lines[1:])),
    ("answers", edit("requests", lambda lines: lines[1:])),
    ("summary", flatter),
    ("spend", edit("calls", first(cost=0))),
    ("spend", edit("calls", lambda lines: lines[1:])),
    ("controls", edit("controls", first(trial="verified"))),
    ("controls", edit("controls", lambda _: [])),
    ("server_errors", edit("calls", lost_call)),
    ("server_errors", edit("calls", first(injected=True))),
]


def rewrite_summary(run, change):
    stored = json.loads((run / "summary.json").read_text())
    change(stored)
    (run / "summary.json").write_text(json.dumps(stored))
    rehash(run)


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (lambda stored: stored.pop("rates"), True),
        (lambda stored: stored["funnel"]["trial"].pop("unsafe"), True),
        (lambda stored: stored["funnel"]["trial"].pop("verified"), False),
        (lambda stored: stored.pop("spend"), False),
        (lambda stored: stored["sites"].clear(), False),
        (lambda stored: stored.update(alarms=["Made up."]), False),
    ],
)
def test_a_summary_may_lack_only_what_an_older_version_did_not_write(paid, tmp_path, change, passes):
    run = shutil.copytree(paid, tmp_path / "run")
    rewrite_summary(run, change)
    assert audit_run(StoredRun(run)).passed == passes


def test_a_sound_run_passes_wherever_it_is_moved(paid, tmp_path):
    assert audit_run(StoredRun(shutil.copytree(paid, tmp_path / "moved")), strict=True).passed
    assert {name for name, _ in DAMAGE} == CHECKS.keys()


@pytest.mark.parametrize(("name", "damage"), DAMAGE, ids=[name for name, _ in DAMAGE])
def test_damage_is_caught_by_its_own_check(paid, tmp_path, name, damage):
    run = shutil.copytree(paid, tmp_path / "run")
    damage(run)
    audit = audit_run(StoredRun(run, check_seal=False))
    assert ([check.name for check in audit.checks if check.passed is False], audit.passed) == ([name], False)
