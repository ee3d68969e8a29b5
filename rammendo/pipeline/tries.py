"""Tries one reply on one cause or finding of a run, and makes no new run. Each try is kept in tries.jsonl."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from rammendo.judge.verdict import edit_list_in, read
from rammendo.model.records import Answer, Finding, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.tries import TRIES, Try, TryResult
from rammendo.model.values import Trial, gravity
from rammendo.pipeline.from_run import replay_setup
from rammendo.report.cause_list import find_cause
from rammendo.report.detail import find_finding
from rammendo.store.blobs import ScratchBlobs
from rammendo.store.files import append_lines, refuse_links
from rammendo.store.run import StoredRun
from rammendo.store.writer import now
from rammendo.trials.job import TrialJob
from rammendo.trials.planner import Candidate, Judged, Planner
from rammendo.trials.sample import OTHER_PAGES, PAGES, Sample
from rammendo.util.event_loop import run_to_end
from rammendo.workers.lane import Lane
from rammendo.workers.local import default_lanes, open_local_workers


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
        subject, finding_ids = cause.id, cause.finding_ids
    else:
        subject = find_finding(run, name).id
        finding_ids = (subject,)
    verdicts = await _verdicts(lane, run, finding_ids, Answer(text=text))
    made = _summed_up(subject, text, verdicts)
    refuse_links(run.folder)
    append_lines(run.folder / TRIES, made.model_dump_json().encode() + b"\n", durable=True)
    return made


async def _verdicts(lane: Lane, run: StoredRun, finding_ids: Sequence[str], answer: Answer) -> list[Judged]:
    def read_for(finding: Finding) -> tuple[Verdict, Replacement | EditList | None]:
        judgement, to_try = read(finding, answer)
        return Verdict(**dict(judgement), finding_id=finding.id, request_id="try"), to_try

    verdicts: list[Judged] = []
    candidate = Candidate(finding_ids, finding_ids, read_for, edit_list_in(answer))
    planner = Planner(run, [candidate], Sample(None, PAGES, OTHER_PAGES), verdicts.append)
    # The pages that are still built go first, before others take their places. One page's jobs take turns.
    by_page = defaultdict(list)
    for job in sorted(planner.jobs(), key=lambda job: not lane.keeps(job.frozen)):
        by_page[job.frozen].append(job)
    waiting, blobs = iter(by_page.values()), ScratchBlobs(run.blobs)

    async def run_jobs(jobs: list[TrialJob[int]]) -> None:
        for job in jobs:
            planner.take(await job.run(lane, blobs))

    while pages := list(islice(waiting, default_lanes())):
        await asyncio.gather(*map(run_jobs, pages))
    return verdicts


def _summed_up(subject: str, text: str, verdicts: Sequence[Judged]) -> Try:
    """A reply that does not fit one of the findings has not fixed them all, so that outranks a trial that passes."""

    def rank(verdict: Judged) -> float:
        return gravity(verdict.trial) if verdict.trial else gravity(Trial.APPLY_FAILED) + 0.5

    ordered = sorted((one for one in verdicts if not one.untried), key=lambda one: (rank(one), one.finding_id))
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
        reason_code=worst.reason_code,
        findings=len(verdicts),
        untried=len(verdicts) - len(ordered),
        results=tuple(
            TryResult(outcome=outcome, reason=reason, findings=count, example=examples[outcome, reason])
            for (outcome, reason), count in alike.items()
        ),
    )
