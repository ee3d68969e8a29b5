"""A run of each released format opens, whole. Never change the runs in tests/runs; add one for a new format."""

import json
import shutil

import pytest

from rammendo import api
from rammendo.browser.scripts import axe_source
from rammendo.model.records import RECORD_TYPES
from rammendo.model.settings import FORMAT
from rammendo.store.run import StoredRun
from tests.support.commands import ROOT, rammendo, records

FORMATS = range(1, FORMAT + 1)


@pytest.fixture(params=FORMATS)
def stored(request, tmp_path):
    run = shutil.copytree(ROOT / f"tests/runs/format-{request.param}", tmp_path / "run")
    # A run holds its axe script, which is not this project's to keep. The installed one stands in.
    manifest = json.loads((run / "run.json").read_text())
    manifest["versions"]["axeSha256"] = StoredRun(run).blobs.put(axe_source().encode())
    (run / "run.json").write_text(json.dumps(manifest))
    return run


def holds(now, then):
    return (
        all(key in now and holds(now[key], value) for key, value in then.items())
        if isinstance(then, dict)
        else now == then
    )


def test_every_record_is_read_with_every_field(stored):
    for kind in filter(StoredRun(stored).has, RECORD_TYPES):
        lines = records(stored, kind.file.removesuffix(".jsonl"))
        assert lines, kind.file
        assert all(
            holds(record.model_dump(mode="json"), line)
            for record, line in zip(StoredRun(stored).read(kind), lines, strict=True)
        )


def test_it_can_be_shown_audited_reported_and_judged_again(stored, tmp_path):
    assert "1 verified, 1 needs_review" in rammendo("show", stored).stdout
    rammendo("audit", stored)
    assert "Rye loaf" in rammendo("report", stored, "--format", "csv").stdout
    again = api.verify(stored, api.Options(rejudge=True, pictures=0, out=tmp_path / "again"))
    assert [verdict.trial for verdict in again.verdicts()] == [
        verdict["trial"] for verdict in records(stored, "verdicts")
    ]
