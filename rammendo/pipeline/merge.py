"""Joins the shards of one run. The result holds the records that a single run would."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rammendo.model.records import (
    Call,
    Cause,
    ControlTrial,
    Finding,
    Note,
    Page,
    Picture,
    Record,
    Reply,
    Request,
    Retried,
    Undecided,
    Verdict,
)
from rammendo.model.settings import FixerKind, RunStatus
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.runner import Runner, workers_for
from rammendo.pipeline.stages.causes import record_causes
from rammendo.pipeline.stages.judge import control_sample, occurrences_to_try
from rammendo.pipeline.stages.pictures import gravest_causes
from rammendo.pipeline.stages.requests import plan_requests
from rammendo.plan.merge import MergePlan
from rammendo.scan.causes.originals import Originals
from rammendo.store.blobs import Blobs
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.util.seeded import digest
from rammendo.workers.progress import Progress


async def merge_shards(plan: MergePlan, progress: Progress) -> list[Path]:
    shards = plan.shards
    first = shards[0].manifest
    ask = first.settings.ask
    if ask.kind is FixerKind.MODEL and not first.settings.dry_run:  # each shard spent under a cap of its own
        ask = ask.model_copy(
            update={"max_cost": sum(shard.manifest.settings.ask.max_cost for shard in shards), "shares_cap_with": ()}
        )
    changed = {
        "status": RunStatus.RUNNING,
        "created": now(),
        "merged_from": tuple(shard.folder.resolve().name for shard in shards),
        "settings": first.settings.model_copy(update={"shard": None, "ask": ask}),
        "notes": tuple(dict.fromkeys(note for shard in shards for note in _own_notes(shard))),
        "planned": False,
        "sha256": {},
    }
    async with workers_for(replay_setup(shards[0]), plan.resources) as workers:
        await workers.browser_version()
        folder = make_folder(plan.out, "merged")
        for shard in shards:
            Blobs(folder).take_all(shard.blobs)
        run = RunWriter.create(
            folder, first.model_copy(update=changed), shards[0].prompt_text(), _scans_and_calls(shards)
        )
        notes = record_causes(run, Originals(known=(cause for shard in shards for cause in shard.read(Cause))))
        await plan_requests(run, workers, progress, notes)
        _adopt_answers(run, shards)
        await Runner(workers, plan.resources, progress, asks=False).finish([run])
    return [folder]


def _own_notes(shard: StoredRun) -> Iterator[Note]:
    """Without the counts that tracing the merged run gives afresh."""
    return (note for note in shard.manifest.notes if note.kind != "cause_not_traced")


def _scans_and_calls(shards: list[StoredRun]) -> Iterator[Record]:
    for kind in (Page, Finding, Undecided):
        for shard in shards:
            yield from shard.read(kind)
    for number, call in enumerate((call for shard in shards for call in shard.read(Call)), 1):
        yield call.model_copy(update={"number": number})


def _adopt_answers(run: RunWriter, shards: list[StoredRun]) -> None:
    """A cause that spans shards was asked about in each. The answer from the shard with its first finding stands.

    Verdicts on the very same text are kept, and the rest are left for the judge.
    """
    served = {request.id: request.finding_ids for request in run.read(Request)}
    request_of = {finding_id: request_id for request_id, finding_ids in served.items() for finding_id in finding_ids}
    said: dict[tuple[str, int], list[str]] = defaultdict(list)
    for reply in (reply for shard in shards for reply in shard.read(Reply)):
        said[reply.request_id, reply.epoch].append(digest(reply.text, reply.stop_reason, reply.error))
        if reply.request_id in served:
            run.append(reply.model_copy(update={"finding_ids": served[reply.request_id]}))
    most = run.manifest.settings.judge.occurrences
    chosen = {finding_id for finding_ids in served.values() for finding_id in occurrences_to_try(finding_ids, most)}
    for verdict in (verdict for shard in shards for kind in (Retried, Verdict) for verdict in shard.read(kind)):
        request_id = request_of[verdict.finding_id]
        misplaced = verdict.untried if verdict.finding_id in chosen else verdict.trial is not None
        if said[verdict.request_id, verdict.epoch] == said[request_id, verdict.epoch] and not misplaced:
            run.append(verdict.model_copy(update={"request_id": request_id}))
    for kind, wanted in ((ControlTrial, set(control_sample(run))), (Picture, set(gravest_causes(run)))):
        run.append(*(record for shard in shards for record in shard.read(kind) if record.finding_id in wanted))  # type: ignore[attr-defined]
    spare = sum(len(texts) for (request_id, _), texts in said.items() if request_id not in served)
    if spare and run.manifest.settings.ask.kind is FixerKind.MODEL:
        detail = "several shards asked about one cause; every call is counted, and the shards keep the other replies"
        run.update(notes=(*run.manifest.notes, Note(kind="superseded_replies", detail=detail, count=spare)))
