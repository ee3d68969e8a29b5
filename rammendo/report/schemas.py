"""JSON Schemas of a run's files, generated from the models that write them."""

from pathlib import Path
from typing import Any

import orjson

from rammendo.model.records import RECORD_TYPES, Model
from rammendo.model.settings import FORMAT, Manifest
from rammendo.model.tries import TRIES, Try
from rammendo.report.figures import Summary
from rammendo.store.files import replace_file
from rammendo.store.run import MANIFEST, SUMMARY
from rammendo.util.errors import UsageError

MODELS: dict[str, type[Model]] = {MANIFEST: Manifest, SUMMARY: Summary, TRIES: Try}
MODELS |= {kind.file: kind for kind in RECORD_TYPES}


def schema_name(file: str) -> str:
    return f"{Path(file).stem}.schema.json"


def schema_of(file: str) -> dict[str, Any]:
    what = f"One line of {file}" if file.endswith(".jsonl") else file
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **MODELS[file].model_json_schema(mode="serialization"),
        "title": f"{what} in a rammendo run of format {FORMAT}",
    }


def write_schemas(folder: Path) -> list[Path]:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = {folder / schema_name(file): file for file in MODELS}
    for path, file in paths.items():
        replace_file(path, [orjson.dumps(schema_of(file), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)])
    return list(paths)
