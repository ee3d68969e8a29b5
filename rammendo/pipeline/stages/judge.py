"""Finds the answers that have no verdict yet, and judges them page by page."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from rammendo.ask.controls import CONTROLS
from rammendo.judge.trial import Depth
from rammendo.judge.verdict import edit_list_in, read
from rammendo.model.records import Answer, ControlTrial, Finding, Reply, Retried, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.values import Classification, Trial
from rammendo.store.writer import RunWriter
from rammendo.trials.planner import Candidate, Judged, Planner
from rammendo.trials.sample import Sample, control_sample
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress


async def judge_answers(run: RunWriter, workers: Workers, progress: Progress, retry_crashes: bool) -> None:
    candidates = [*_unjudged_replies(run, retry_crashes), *_untried_controls(run, retry_crashes)]
    if not candidates:
        return
    progress.stage("Trying fixes", sum(len(candidate.due) for candidate in candidates))

    def keep(record: Judged) -> None:
        run.append(record)
        progress.advance()

    planner = Planner(run, candidates, Sample.of(run.manifest.settings), keep)
    await workers.run(planner.jobs(), run.blobs, planner.take)


def _unjudged_replies(run: RunWriter, retry_crashes: bool) -> list[Candidate]:
    """A verdict on a reply that another attempt has since followed is copied to the retried ones."""
    judged = {}
    for kind in (Retried, Verdict):
        for offset, verdict in run.located(kind):
            if not (retry_crashes and verdict.trial is Trial.HARNESS_ERROR):
                unanswered = verdict.classification is Classification.API_ERROR
                judged[kind, verdict.finding_id, verdict.epoch, verdict.attempt] = (offset, unanswered)
    last_attempts = {(reply.request_id, reply.epoch): reply.attempt for reply in run.read(Reply)}
    # Replies are read again when their turn comes, so that a large run does not hold them all.
    reply_at = lru_cache(maxsize=256)(partial(run.at, Reply))
    candidates = []
    for offset, reply in run.located(Reply):
        is_retried, due = reply.attempt < last_attempts[reply.request_id, reply.epoch], []
        for finding_id in reply.finding_ids:
            if (Retried, finding_id, reply.epoch, reply.attempt) in judged:
                continue
            verdict_at, was_unanswered = judged.get((Verdict, finding_id, reply.epoch, reply.attempt), (None, None))
            if verdict_at is not None and is_retried:
                run.append(Retried(**dict(run.at(Verdict, verdict_at))))
            elif verdict_at is None or was_unanswered != (reply.error is not None):
                due.append(finding_id)
        if due:
            read_for = partial(_read_reply, partial(reply_at, offset), Retried if is_retried else Verdict)
            candidates.append(Candidate(reply.finding_ids, due, read_for, edit_list_in(reply)))
    return candidates


def _read_reply(
    load: Callable[[], Reply], kind: type[Verdict], finding: Finding
) -> tuple[Verdict, Replacement | EditList | None]:
    reply = load()
    judgement, to_try = read(finding, reply)
    verdict = kind(
        **dict(judgement),
        finding_id=finding.id,
        epoch=reply.epoch,
        attempt=reply.attempt,
        request_id=reply.request_id,
        control=reply.control,
    )
    return verdict, to_try


def _untried_controls(run: RunWriter, retry_crashes: bool) -> Iterator[Candidate]:
    done = {one.key() for one in run.read(ControlTrial) if not (retry_crashes and one.trial is Trial.HARNESS_ERROR)}
    for finding_id in control_sample(run):
        for name in CONTROLS:
            if (finding_id, name) not in done:
                yield Candidate([finding_id], [finding_id], partial(_read_control, name), depth=Depth.FROZEN_FIRST)


def _read_control(name: str, finding: Finding) -> tuple[ControlTrial, Replacement | EditList | None]:
    judgement, to_try = read(finding, Answer(text=CONTROLS[name](finding)))
    return ControlTrial(**dict(judgement), finding_id=finding.id, fixer=name), to_try
