"""Joins the shards of one run. The result holds the records that a single run would."""

from collections.abc import Iterator
from pathlib import Path

from rammendo.model.records import (
    Call,
    Finding,
    Note,
    Page,
    Record,
    Undecided,
)
from rammendo.model.settings import FixerKind, RunStatus
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.runner import Runner, workers_for
from rammendo.pipeline.stages.adopt import stage_answers
from rammendo.plan.merge import MergePlan
from rammendo.store.ownership import is_own
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now, take_blobs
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
        "scanned_at": first.scanned_at or first.created,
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
            take_blobs(folder, shard)
        stage_answers(folder, shards)
        manifest, own = first.model_copy(update=changed), all(is_own(shard.folder) for shard in shards)
        run = RunWriter.create(folder, manifest, shards[0].prompt_text(), _scans_and_calls(shards), own=own)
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
