"""Tries one reply on one cause or finding of a run, and makes no new run. Each try is kept in tries.jsonl."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rammendo.judge.bystanders import style_edits
from rammendo.judge.verdict import read
from rammendo.model.records import Answer, Finding, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.tries import TRIES, Try, TryResult
from rammendo.model.values import Trial, gravity
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.stages.by_page import findings_by_page
from rammendo.pipeline.stages.judge import PAGES_FOR_EDITS
from rammendo.pipeline.stages.shared_sheets import SharedSheets
from rammendo.report.cause_list import find_cause
from rammendo.report.detail import find_finding
from rammendo.store.blobs import ScratchBlobs
from rammendo.store.files import append_lines, refuse_links
from rammendo.store.run import StoredRun
from rammendo.store.writer import now
from rammendo.util.event_loop import run_to_end
from rammendo.util.seeded import digest
from rammendo.workers.lane import Lane
from rammendo.workers.local import default_lanes, open_local_workers
from rammendo.workers.replay_jobs import Attempt, Attempted, TrialJob

SHARED_AS = "try"
Subject = tuple[Finding, Verdict]


def try_once(run: StoredRun, name: str, text: str) -> Try:
    async def in_a_new_browser() -> Try:
        async with open_local_workers(replay_setup(run), 1, None) as workers:
            workers.lanes[0].pages_kept = default_lanes()
            return await try_reply(workers.lanes[0], run, name, text)

    return run_to_end(in_a_new_browser())


async def try_reply(lane: Lane, run: StoredRun, name: str, text: str) -> Try:
    """`name` is the id of a cause or a finding, or its start. The lane must keep a page for each core."""
    if name.startswith("cause-"):
        cause = find_cause(run.causes(), name)
        subject, finding_ids = cause.id, set(cause.finding_ids)
    else:
        subject = find_finding(run, name).id
        finding_ids = {subject}
    verdicts, reply, by_page = [], None, defaultdict[str, list[Subject]](list)
    for frozen, findings in findings_by_page(run, finding_ids):
        for finding in findings:
            judgement, fix = read(finding, Answer(text=text))
            verdict = Verdict(**dict(judgement), finding_id=finding.id, request_id=SHARED_AS)
            if fix is None:
                verdicts.append(verdict)
            else:
                reply = fix
                by_page[frozen].append((finding, verdict))
    chosen = sorted(by_page, key=digest)[:PAGES_FOR_EDITS]
    if reply:
        verdicts += await _tried(lane, run, reply, {frozen: by_page[frozen] for frozen in chosen})
    made = _summed_up(subject, text, verdicts, len(finding_ids))
    refuse_links(run.folder)
    append_lines(run.folder / TRIES, made.model_dump_json().encode() + b"\n", durable=True)
    return made


async def _tried(
    lane: Lane, run: StoredRun, reply: Replacement | EditList, by_page: dict[str, list[Subject]]
) -> list[Verdict]:
    shared, blobs, at_once = SharedSheets(run), ScratchBlobs(run.blobs), default_lanes()
    # The pages that are still built go first, before others take their places.
    jobs = sorted(_jobs(run, shared, reply, by_page), key=lambda job: not lane.keeps(job.frozen))
    shared.expect(SHARED_AS, len(jobs))
    ended: list[list[Attempted]] = []
    for start in range(0, len(jobs), at_once):
        ended += await asyncio.gather(*(job.run(lane, blobs) for job in jobs[start : start + at_once]))
    records = (record for some in ended for attempted in some for record in shared.take(attempted))
    return [record for record in records if isinstance(record, Verdict)]


def _jobs(
    run: StoredRun, shared: SharedSheets, reply: Replacement | EditList, by_page: dict[str, list[Subject]]
) -> Iterator[TrialJob]:
    rules, restyles = run.manifest.enabled_rules, isinstance(reply, EditList) and bool(style_edits(reply))
    urls = {frozen: subjects[0][0].url for frozen, subjects in by_page.items()}
    for frozen, subjects in by_page.items():
        groups = [subjects] if isinstance(reply, EditList) else [[subject] for subject in subjects]
        attempts = tuple(Attempt(reply, tuple(group), SHARED_AS if restyles else None) for group in groups)
        yield TrialJob(urls[frozen], frozen, rules, attempts, False, shared.blind_spot(urls[frozen], frozen))
    for url in shared.other_pages(SHARED_AS, set(urls.values())) if restyles else ():
        yield TrialJob(url, shared.pages[url].frozen or "", rules, (Attempt(reply, (), SHARED_AS),), False)


def _summed_up(subject: str, text: str, verdicts: Sequence[Verdict], findings: int) -> Try:
    """A reply that does not fit one of the findings has not fixed them all, so that outranks a trial that passes."""

    def rank(verdict: Verdict) -> float:
        return gravity(verdict.trial) if verdict.trial else gravity(Trial.APPLY_FAILED) + 0.5

    ordered = sorted(verdicts, key=lambda verdict: (rank(verdict), verdict.finding_id))
    alike = Counter((verdict.trial or verdict.classification, verdict.reason) for verdict in ordered)
    examples = {(one.trial or one.classification, one.reason): one.finding_id for one in reversed(ordered)}
    worst = ordered[0]
    return Try(
        at=now(),
        subject=subject,
        reply=text,
        classification=worst.classification,
        trial=worst.trial,
        reason=worst.reason,
        findings=findings,
        untried=findings - len(verdicts),
        results=tuple(
            TryResult(outcome=outcome, reason=reason, findings=count, example=examples[outcome, reason])
            for (outcome, reason), count in alike.items()
        ),
    )
