"""Finds the answers that have no verdict yet, and judges them page by page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rammendo.ask.controls import CONTROLS
from rammendo.judge.verdict import read
from rammendo.model.records import Answer, ControlTrial, Finding, Reply, Request, Retried, Verdict
from rammendo.model.values import Classification, Trial
from rammendo.pipeline.stages.by_page import findings_by_page, in_jobs
from rammendo.store.writer import RunWriter
from rammendo.util.seeded import digest, spread
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress
from rammendo.workers.replay_jobs import Entry, Judged, TrialJob

CONTROL_SAMPLE = 5


@dataclass(frozen=True, slots=True)
class Due:
    reply_offset: int
    # Whether a later attempt follows it, and whether this occurrence is among those that are tried.
    retried: bool
    chosen: bool


def occurrences_to_try(finding_ids: Sequence[str], most: int) -> set[str]:
    """The one that was asked about, and others by their hash: spread over pages, and the same in any shard."""
    return {finding_ids[0], *sorted(finding_ids[1:], key=digest)[: most - 1 if most else None]}


def control_sample(run: RunWriter) -> list[str]:
    causes = [(request.finding_ids[0], request.rule, request.site) for request in run.read(Request)]
    order = spread(causes, run.manifest.settings.seed, lambda c: c[0], [lambda c: c[1], lambda c: c[2]])
    return [finding_id for finding_id, _, _ in order[:CONTROL_SAMPLE]]


def _due(run: RunWriter, retry_crashes: bool) -> dict[str, list[Due]]:
    judged = {}
    for kind in (Retried, Verdict):
        for offset, verdict in run.located(kind):
            if not (retry_crashes and verdict.trial is Trial.HARNESS_ERROR):
                unanswered = verdict.classification is Classification.API_ERROR
                judged[kind, verdict.finding_id, verdict.epoch, verdict.attempt] = (offset, unanswered)
    replies = [
        (at, r.request_id, r.epoch, r.attempt, r.finding_ids, r.error is not None) for at, r in run.located(Reply)
    ]
    last = {(request_id, epoch): attempt for _, request_id, epoch, attempt, _, _ in replies}
    due = defaultdict(list)
    for offset, request_id, epoch, attempt, finding_ids, unanswered in replies:
        retried = attempt < last[request_id, epoch]
        chosen = occurrences_to_try(finding_ids, run.manifest.settings.judge.occurrences)
        for finding_id in finding_ids:
            final = judged.get((Verdict, finding_id, epoch, attempt))
            if (Retried, finding_id, epoch, attempt) in judged or (final and not retried and final[1] == unanswered):
                continue
            if final and retried:
                run.append(Retried(**dict(run.at(Verdict, final[0]))))
            else:
                due[finding_id].append(Due(offset, retried, finding_id in chosen))
    return due


async def judge_answers(run: RunWriter, workers: Workers, progress: Progress, retry_crashes: bool) -> None:
    due = _due(run, retry_crashes)
    done = {
        trial.key() for trial in run.read(ControlTrial) if not (retry_crashes and trial.trial is Trial.HARNESS_ERROR)
    }
    controls = {f: [name for name in CONTROLS if (f, name) not in done] for f in control_sample(run)}
    if not (total := sum(map(len, due.values())) + sum(map(len, controls.values()))):
        return
    progress.stage("Trying fixes", total)

    def take(records: Sequence[Judged]) -> None:
        for record in records:
            run.append(record)
        progress.advance(len(records))

    def candidates(finding: Finding) -> Iterator[tuple[Judged, str | None]]:
        for one in due.get(finding.id, ()):
            yield _from_text(finding, run.at(Reply, one.reply_offset), one)
        for name in controls.get(finding.id, ()):
            judgement, after = read(finding, Answer(text=CONTROLS[name](finding)))
            yield ControlTrial(**dict(judgement), finding_id=finding.id, fixer=name), after

    def jobs() -> Iterator[TrialJob]:
        manifest = run.manifest
        for frozen, findings in findings_by_page(run, due.keys() | controls.keys()):
            read_out = [(finding, record, after) for finding in findings for record, after in candidates(finding)]
            take([record for _, record, after in read_out if after is None])
            for entries in in_jobs(
                [Entry(finding, after, record) for finding, record, after in read_out if after is not None]
            ):
                yield TrialJob(frozen, manifest.enabled_rules, entries, manifest.settings.judge.thorough)

    await workers.run(jobs(), run.blobs, take)


def _from_text(finding: Finding, reply: Reply, due: Due) -> tuple[Verdict, str | None]:
    judgement, after = read(finding, reply)
    if after is not None and not due.chosen:
        reason = "the fix was tried on other occurrences of the same cause; see --occurrences"
        judgement, after = judgement.model_copy(update={"untried": True, "reason": reason}), None
    verdict = (Retried if due.retried else Verdict)(
        **dict(judgement),
        finding_id=finding.id,
        epoch=reply.epoch,
        attempt=reply.attempt,
        request_id=reply.request_id,
        control=reply.control,
    )
    return verdict, after
