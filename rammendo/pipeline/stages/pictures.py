"""Pictures of elements, before and after their fixes."""

from collections.abc import Callable, Mapping

from rammendo.model.records import Finding, Picture, Reply, Request, Verdict
from rammendo.model.reply import Replacement, read_reply
from rammendo.model.values import IMPACTS, Trial
from rammendo.pipeline.stages.by_page import findings_by_page, in_jobs
from rammendo.store.writer import RunWriter
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress
from rammendo.workers.replay_jobs import PictureJob

NEVER_APPLIED = (None, Trial.UNSAFE, Trial.NOT_REPRODUCED, Trial.APPLY_FAILED, Trial.HARNESS_ERROR)


async def take_pictures(
    run: RunWriter,
    workers: Workers,
    progress: Progress,
    afters: Mapping[str, str | None],
    keep: Callable[[Picture], None],
) -> None:
    """`afters` holds the findings to show, each with the AFTER to show too, if any."""

    def take(pictures: list[Picture]) -> None:
        for picture in pictures:
            keep(picture)
        progress.advance(len(pictures))

    jobs = (
        PictureJob(frozen, run.manifest.enabled_rules, tuple((finding, afters[finding.id]) for finding in some))
        for frozen, findings in findings_by_page(run, afters)
        for some in in_jobs(findings)
    )
    await workers.run(jobs, run.blobs, take)


def gravest_causes(run: RunWriter) -> list[str]:
    """The first finding of each cause that the report has pictures for, by impact and then by reach."""
    reach = {request.finding_ids[0]: len(request.finding_ids) for request in run.read(Request)}
    ranks = [
        (-IMPACTS.index(finding.impact) if finding.impact in IMPACTS else 1, -reach[finding.id], finding.id)
        for finding in run.read(Finding)
        if finding.id in reach
    ]
    return [finding_id for *_, finding_id in sorted(ranks)[: run.manifest.settings.judge.pictures]]


async def illustrate(run: RunWriter, workers: Workers, progress: Progress) -> None:
    if not run.manifest.settings.judge.pictures:
        return
    chosen = set(gravest_causes(run))
    applied = {
        v.finding_id
        for v in run.read(Verdict)
        if v.finding_id in chosen and v.epoch == 1 and v.trial not in NEVER_APPLIED
    }
    done = {p.finding_id for p in run.read(Picture) if p.problem or bool(p.after) == (p.finding_id in applied)}
    afters: dict[str, str | None] = dict.fromkeys(chosen - done)
    if not afters:
        return
    sent = {finding.id: finding.html for finding in run.read(Finding) if finding.id in applied}
    for reply in run.read(Reply):  # later attempts come later, and win
        for finding_id in applied.intersection(reply.finding_ids if reply.epoch == 1 else ()) - done:
            fix = read_reply(reply.text, sent[finding_id])
            afters[finding_id] = fix.after if isinstance(fix, Replacement) else None
    progress.stage("Taking pictures", len(afters))
    await take_pictures(run, workers, progress, afters, run.append)
