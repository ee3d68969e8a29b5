"""The published JSON Schemas are current, and describe what a run really holds."""

import json

import pytest
from jsonschema import Draft202012Validator

from rammendo.report.schemas import MODELS, schema_name
from tests.support.commands import ROOT, rammendo
from tests.support.reports import clients_run

PUBLISHED = ROOT / "docs/schemas"


def validator(file):
    return Draft202012Validator(json.loads((PUBLISHED / schema_name(file)).read_bytes()))


def test_they_are_current(tmp_path):
    rammendo("schemas", tmp_path)
    made, published = ({path.name: path.read_text() for path in at.iterdir()} for at in (tmp_path, PUBLISHED))
    assert made == published, "Run `scripts/run schemas`."


@pytest.mark.parametrize("file", [file for file in MODELS if file != "tries.jsonl"])
def test_a_real_run_is_valid(tmp_path_factory, file):
    run, check = clients_run(tmp_path_factory), validator(file)
    check.check_schema(check.schema)
    for folder in (run, run.with_name("scan")):
        content = (folder / file).read_bytes()
        for document in content.splitlines() if file.endswith(".jsonl") else [content]:
            check.validate(json.loads(document))


def test_a_wrong_record_is_not():
    verdict = {"findingId": "a", "requestId": "qa", "classification": "noop", "reason": ""}
    assert validator("verdicts.jsonl").is_valid(verdict)
    assert not validator("verdicts.jsonl").is_valid(verdict | {"trial": "fine"})
    assert not validator("verdicts.jsonl").is_valid({"reason": ""})
