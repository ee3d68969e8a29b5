"""Starts runs from the scan that another run holds. The sites are never visited."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from rammendo.ask.requests import addressed
from rammendo.model.records import Finding, Page, Record, Reply, Request, Undecided
from rammendo.model.settings import AskSettings, Manifest
from rammendo.pipeline.runner import Runner, workers_for
from rammendo.plan.answers import PlannedFixer
from rammendo.plan.verify import VerifyPlan
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, make_folder, now
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.progress import Progress


def replay_setup(run: StoredRun) -> WorkerSetup:
    manifest = run.manifest
    return WorkerSetup(run.blobs.get(manifest.versions.axe_sha256).decode(), manifest.settings.scan, scans=False)


async def from_run(plan: VerifyPlan, progress: Progress) -> list[Path]:
    """Returns the folders of the new runs: one, or one for each model."""
    async with workers_for(replay_setup(plan.source), plan.resources) as workers:
        await workers.browser_version()  # a browser that cannot start must leave no folder behind
        top = make_folder(plan.out, "models") if len(plan.answers.fixers) > 1 else plan.out
        runs = derive_runs(plan, top)
        await Runner(workers, plan.resources, progress, fixer=plan.answers.custom).finish(runs)
    return [run.folder for run in runs]


def derive_runs(plan: VerifyPlan, out: Path | None) -> list[RunWriter]:
    """With several fixers, `out` is the folder that holds a run for each."""
    source, answers = plan.source, plan.answers
    causes = source.causes()
    replies = answers.replies.records(source, causes) if answers.replies else []
    copied: list[type[Record]] = [Page, Finding, Undecided]
    if answers.rejudge:
        copied += [Request, Reply]
    runs = []
    for fixer in answers.fixers:
        folder = make_folder(
            out / fixer.label if out and len(answers.fixers) > 1 else out, "questions" if plan.dry_run else fixer.label
        )
        requests = () if plan.new_questions or answers.rejudge else _readdressed(source, fixer.ask)
        records = chain[Record](causes, requests, replies)
        runs.append(RunWriter.create(folder, _manifest(plan, fixer), plan.prompt_text, records, source, copied))
    return runs


def _readdressed(source: StoredRun, ask: AskSettings) -> Iterable[Request]:
    return (request.model_copy(update={"payload": addressed(request.payload, ask)}) for request in source.read(Request))


def _manifest(plan: VerifyPlan, fixer: PlannedFixer) -> Manifest:
    old = plan.source.manifest
    return Manifest(
        created=now(),
        scanned_in=old.scanned_in or plan.source.folder.resolve().name,
        scanned_at=old.scanned_at or old.created,
        rejudged=plan.answers.rejudge,
        settings=plan.settings.model_copy(update={"dry_run": plan.dry_run, "ask": fixer.ask, "judge": fixer.judge}),
        versions=old.versions,
        enabled_rules=old.enabled_rules,
        notes=tuple(note for note in old.notes if note.kind != "other_judge"),  # no verdict is copied
        planned=not plan.new_questions,
    )
