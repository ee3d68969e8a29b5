"""`--replies`: answers that were made elsewhere."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rammendo.ask.service import well_formed
from rammendo.model.records import Reply
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.nesting import parse_json
from rammendo.util.text_files import read_text

KEYS = ("findingId", "text", "stopReason")


@dataclass(frozen=True)
class GivenReplies:
    path: Path
    # Each with its line number.
    lines: tuple[tuple[int, dict[str, str | None]], ...]

    @classmethod
    def read(cls, path: Path) -> "GivenReplies":
        lines = []
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if line.strip():
                lines.append((number, _fields(line, f"{path}, line {number}")))
        if not lines:
            raise UsageError(f"{path} holds no replies.")
        return cls(path, tuple(lines))

    def check_against(self, finding_ids: Iterable[str]) -> None:
        unknown = {fields["findingId"] for _, fields in self.lines}.difference(finding_ids)
        for number, fields in self.lines:
            if fields["findingId"] in unknown:
                raise UsageError(f"{self.path}, line {number}: the run has no finding {fields['findingId']!r}.")

    def records(self) -> Iterator[Reply]:
        """A line serves its own finding only, so its request is named after that finding."""
        epochs: Counter[str] = Counter()
        for _, fields in self.lines:
            finding_id = fields["findingId"] or ""
            epochs[finding_id] += 1
            yield Reply(
                request_id=f"q{finding_id}",
                finding_ids=(finding_id,),
                epoch=epochs[finding_id],
                text=fields["text"] or "",
                stop_reason=fields["stopReason"],
                fixer="replies",
            )


def _fields(line: str, where: str) -> dict[str, str | None]:
    try:
        given = parse_json(line)
    except json.JSONDecodeError as error:
        raise UsageError(f"{where}: not valid JSON ({error.msg}). Each line must be one object.") from error
    if not isinstance(given, dict):
        raise UsageError(f"{where}: each line must be one object with findingId and text.")
    # Other keys are the user's own, but a misspelt stop reason would let a cut answer pass as whole.
    for key in given.keys() - {*KEYS}:
        if meant := next((k for k in KEYS if k.lower() == key.replace("_", "").lower() and k not in given), None):
            raise UsageError(f"{where}: unknown key {key!r}.{suggestion(meant, KEYS)}")
    for key in KEYS:
        if not isinstance(given.get(key), str) and (key != "stopReason" or given.get(key) is not None):
            raise UsageError(f"{where}: {key} must be {'a string' if key in given else 'given'}.")
    return {key: given.get(key) and well_formed(given[key]) for key in KEYS}
