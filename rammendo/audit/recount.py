"""Compares a stored summary with a recount. A field that has a default may be absent."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from rammendo.report.figures import Summary
from rammendo.store.run import SUMMARY
from rammendo.util.errors import DamagedRunError
from rammendo.util.nesting import parse_json

# Versions word these differently, so the audit checks only whether there are any.
SENTENCES = ("summary.alarms", "summary.gaps", "summary.fixer.caveat")
# Advice, which a later version may give more of.
ADVICE = "summary.warnings"


@dataclass
class SummaryComparison:
    # By path: what is stored, and what the records give.
    unequal: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @property
    def differences(self) -> list[str]:
        return [
            f"{path} is {str(stored)[:100]}, but the records give {str(recounted)[:100]}"
            for path, (stored, recounted) in self.unequal.items()
            if not (path == ADVICE or (path in SENTENCES and bool(stored) == bool(recounted)))
        ]

    def add(self, stored: Any, recounted: Any, path: str) -> None:
        if isinstance(stored, dict) and isinstance(recounted, BaseModel):
            fields = {info.alias or name: (name, info) for name, info in type(recounted).model_fields.items()}
            for key in sorted(stored.keys() | fields.keys()):
                if key in stored or fields[key][1].is_required():
                    value = getattr(recounted, fields[key][0]) if key in fields else None
                    self.add(stored.get(key), value, f"{path}.{key}")
        elif isinstance(stored, dict) and isinstance(recounted, dict):
            for key in sorted(stored.keys() | recounted.keys()):
                if key in stored or recounted[key] != 0:  # a value that an enum gained later is counted as 0
                    self.add(stored.get(key), recounted.get(key), f"{path}.{key}")
        elif isinstance(stored, list) and isinstance(recounted, tuple | list) and len(stored) == len(recounted):
            for number, (one, other) in enumerate(zip(stored, recounted, strict=True)):
                self.add(one, other, path if isinstance(other, str) else f"{path}.{number}")
        elif stored != (plain := to_jsonable_python(recounted, by_alias=True)):
            self.unequal[path] = (stored, plain)


def compare_summary(folder: Path, recount: Summary) -> SummaryComparison:
    try:
        stored = parse_json((folder / SUMMARY).read_bytes())
    except (OSError, ValueError) as error:
        raise DamagedRunError(f"{SUMMARY} cannot be read: {error}") from error
    comparison = SummaryComparison()
    comparison.add(stored, recount, "summary")
    return comparison
