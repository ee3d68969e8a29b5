"""A merged run takes over its shards' answers. They wait inside the run, so `resume` can finish a killed merge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from rammendo.model.records import Cause, ControlTrial, Note, Picture, Reply, Request, Retried, Verdict
from rammendo.model.settings import FixerKind
from rammendo.pipeline.stages.pictures import pictured_findings
from rammendo.store.files import replace_file
from rammendo.store.run import R, StoredRun, line_of
from rammendo.store.writer import RunWriter
from rammendo.trials.sample import control_sample, first_and_others
from rammendo.util.errors import DamagedRunError
from rammendo.util.seeded import digest

# Each line is the name of a record's file, a space, and the record.
STAGED = ".shard-answers"


def stage_answers(folder: Path, shards: Sequence[StoredRun]) -> None:
    kinds = (Cause, Reply, Retried, Verdict, ControlTrial, Picture)
    records = (record for kind in kinds for shard in shards for record in shard.read(kind))
    replace_file(folder / STAGED, (f"{record.file} ".encode() + line_of(record) for record in records))


def is_merging(run: StoredRun) -> bool:
    return (run.folder / STAGED).exists()


def shards_causes(run: StoredRun) -> Iterator[Cause]:
    """They hold what the shards learnt from source maps, which a merge cannot fetch."""
    return _staged(run, Cause)


def _staged(run: StoredRun, kind: type[R]) -> Iterator[R]:
    prefix = f"{kind.file} ".encode()
    with (run.folder / STAGED).open("rb") as file:
        try:
            yield from (kind.model_validate_json(line[len(prefix) :]) for line in file if line.startswith(prefix))
        except ValueError as error:
            raise DamagedRunError(f"{run.folder / STAGED} is damaged. Merge the shards again.") from error


def adopt_answers(run: RunWriter) -> None:
    """A cause that spans shards was asked about in each. The answer from the shard with its first finding stands.

    Verdicts on the very same text are kept, and the rest are left for the judge.
    It can be repeated after a kill, because a line that is written twice counts once.
    """
    served = {request.id: request.finding_ids for request in run.read(Request)}
    request_of = {finding_id: request_id for request_id, finding_ids in served.items() for finding_id in finding_ids}
    said: dict[tuple[str, int], list[str]] = defaultdict(list)
    # The requests whose findings were all in one shard, which has tried them just as a single run would.
    whole = set[str]()
    for reply in _staged(run, Reply):
        if reply.finding_ids == served.get(reply.request_id):
            whole.add(reply.request_id)
        said[reply.request_id, reply.epoch].append(digest(reply.text, reply.stop_reason, reply.error))
        if reply.request_id in served:
            run.append(reply.model_copy(update={"finding_ids": served[reply.request_id]}))
    most = run.manifest.settings.judge.occurrences
    chosen = {finding_id for finding_ids in served.values() for finding_id in first_and_others(finding_ids, most)}
    for verdict in chain(_staged(run, Retried), _staged(run, Verdict)):
        request_id = request_of[verdict.finding_id]
        # The shard tried an occurrence that a single run would skip, or skipped one that it would try.
        misplaced = verdict.untried if verdict.finding_id in chosen else verdict.trial is not None
        same_answer = said[verdict.request_id, verdict.epoch] == said[request_id, verdict.epoch]
        if same_answer and (request_id in whole or not misplaced):
            run.append(verdict.model_copy(update={"request_id": request_id}))
    for kind, wanted in ((ControlTrial, set(control_sample(run))), (Picture, pictured_findings(run))):
        run.append(*(record for record in _staged(run, kind) if record.finding_id in wanted))  # type: ignore[attr-defined]
    spare = sum(len(texts) for (request_id, _), texts in said.items() if request_id not in served)
    if spare and run.manifest.settings.ask.kind is FixerKind.MODEL:
        detail = "several shards asked about one cause; every call is counted, and the shards keep the other replies"
        note = Note(kind="superseded_replies", detail=detail, count=spare)
        run.update(notes=tuple(dict.fromkeys([*run.manifest.notes, note])))
    (run.folder / STAGED).unlink()
