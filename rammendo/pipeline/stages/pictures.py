"""Pictures of elements, before and after their fixes."""

from collections.abc import Callable, Mapping
from functools import cache

from rammendo.browser.replay.evidence import Pose
from rammendo.model.fix import Fix
from rammendo.model.records import Finding, Picture, Request, Verdict
from rammendo.model.values import IMPACTS
from rammendo.store.frozen import load_fix
from rammendo.store.writer import RunWriter
from rammendo.trials.by_page import findings_by_page, in_jobs
from rammendo.workers.interface import Workers
from rammendo.workers.picture_job import PictureJob, PictureSubject
from rammendo.workers.progress import Progress


async def take_pictures(
    run: RunWriter,
    workers: Workers,
    progress: Progress,
    verdicts: Mapping[str, Verdict | None],
    keep: Callable[[Picture], None],
) -> None:
    """`verdicts` holds the findings to show, each with the verdict whose fix is to be shown too, if any."""

    def take(pictures: list[Picture]) -> None:
        for picture in pictures:
            keep(picture)
        progress.advance(len(pictures))

    @cache
    def load(name: str | None) -> Fix | None:
        return load_fix(run.blobs, name) if name else None

    def subject(finding: Finding) -> PictureSubject:
        if (verdict := verdicts[finding.id]) is None:
            return PictureSubject(finding)
        pose = Pose.model_validate_json(run.blobs.get(verdict.pose)) if verdict.pose else None
        return PictureSubject(finding, load(verdict.fix), pose)

    jobs = (
        PictureJob(frozen, run.manifest.enabled_rules, tuple(map(subject, some)))
        for frozen, findings in findings_by_page(run, verdicts)
        for some in in_jobs(findings)
    )
    await workers.run(jobs, run.blobs, take)


def gravest_causes(run: RunWriter) -> list[str]:
    """The first finding of each request that the report has pictures for, by impact and then by reach."""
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
    fixes = {v.finding_id: v for v in run.read(Verdict) if v.finding_id in chosen and v.epoch == 1 and v.fix}
    done = {p.finding_id for p in run.read(Picture) if p.problem or bool(p.after) == (p.finding_id in fixes)}
    if wanted := {finding_id: fixes.get(finding_id) for finding_id in chosen - done}:
        progress.stage("Taking pictures", len(wanted))
        await take_pictures(run, workers, progress, wanted, run.append)
