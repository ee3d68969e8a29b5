"""`--replies`: answers that were made elsewhere."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rammendo.ask.requests import request_id_for
from rammendo.model.records import Cause, Finding, Reply, Request
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.nesting import parse_json
from rammendo.util.text_files import read_text, well_formed

SUBJECTS = ("findingId", "causeId", "requestId")
KEYS = (*SUBJECTS, "text", "stopReason")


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

    def records(self, run: StoredRun, causes: Iterable[Cause]) -> list[Reply]:
        """A line serves what it names and nothing else. Further lines about a finding are its further epochs."""
        served: dict[tuple[str, str], tuple[str, ...]] = {("findingId", one.id): (one.id,) for one in run.read(Finding)}
        for cause in causes:
            served["causeId", cause.id] = served["requestId", request_id_for(cause.id)] = cause.finding_ids
        served |= {("requestId", request.id): request.finding_ids for request in run.read(Request)}
        epochs: dict[str, int] = {}
        replies = []
        for number, fields in self.lines:
            key, name = next((key, fields[key] or "") for key in SUBJECTS if key in fields)
            if not (finding_ids := served.get((key, name))):
                raise UsageError(f"{self.path}, line {number}: the run has no {key.removesuffix('Id')} {name!r}.")
            epoch = 1 + max(epochs.get(finding_id, 0) for finding_id in finding_ids)
            epochs.update(dict.fromkeys(finding_ids, epoch))
            replies.append(
                Reply(
                    request_id=name if key == "requestId" else request_id_for(name),
                    finding_ids=finding_ids,
                    epoch=epoch,
                    text=fields["text"] or "",
                    stop_reason=fields["stopReason"],
                    fixer="replies",
                )
            )
        return replies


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
    # The narrowest wins, so a line that was made from a verdict, with its requestId too, still names one finding.
    subject = next((key for key in SUBJECTS if key in given), None)
    if subject is None:
        raise UsageError(f"{where}: findingId must be given, or causeId or requestId in its place.")
    keys = (subject, "text", "stopReason")
    for key in keys:
        is_left_out = key == "stopReason" and given.get(key) is None
        if not is_left_out and not isinstance(given.get(key), str):
            raise UsageError(f"{where}: {key} must be {'a string' if key in given else 'given'}.")
    return {key: given.get(key) and well_formed(given[key]) for key in keys}
