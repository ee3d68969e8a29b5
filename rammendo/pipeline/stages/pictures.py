"""Pictures of elements, before and after their fixes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import islice

from rammendo.ask.brief import MOST_INSTANCES
from rammendo.browser.replay.evidence import Pose
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.model.fix import Fix
from rammendo.model.records import Finding, Picture, Request, Verdict, by_gain
from rammendo.model.values import IMPACTS, Trial
from rammendo.pipeline.stages.whole_pages import picture_whole_pages
from rammendo.report.problems import FIRST_FEW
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


def gravest_entries(run: RunWriter) -> list[str]:
    """The first finding of each request that the report has pictures for.

    One for each of the causes that head a site's report comes first, and the rest go by impact and then by reach.
    """
    reach = {request.finding_ids[0]: len(request.finding_ids) for request in run.read(Request)}
    causes = by_gain(cause for cause in run.causes() if not cause.third_party)
    heads = [
        cause
        for site in {one.site for one in causes}
        for cause in [one for one in causes if one.site == site][:FIRST_FEW]
    ]
    leading = {next((name for name in cause.finding_ids if name in reach), None) for cause in heads}
    ranks = [
        (one.id not in leading, -IMPACTS.index(one.impact) if one.impact in IMPACTS else 1, -reach[one.id], one.id)
        for one in run.read(Finding)
        if one.id in reach
    ]
    return [finding_id for *_, finding_id in sorted(ranks)[: run.manifest.settings.judge.pictures]]


def pictured_findings(run: RunWriter) -> set[str]:
    entries = set(gravest_entries(run))
    return entries | _worded_one_by_one(run, entries)


def _worded_one_by_one(run: RunWriter, entries: Collection[str]) -> set[str]:
    """The further elements of those requests whose wording a person must confirm, each beside its own picture."""
    served = {one.id for one in run.read(Request) if one.cause_id and one.finding_ids[0] in entries}
    doubted = {
        v.finding_id: v.request_id
        for v in run.read(Verdict)
        if v.request_id in served and v.trial is Trial.NEEDS_REVIEW
    }
    distinct: dict[str, dict[object, str]] = defaultdict(dict)
    for finding in run.read(Finding):
        if finding.id in doubted and has_trait(finding.rule, Trait.NEEDS_WORDS):
            distinct[doubted[finding.id]].setdefault((finding.target, finding.html), finding.id)
    return {name for names in distinct.values() for name in islice(names.values(), MOST_INSTANCES)}


async def illustrate(run: RunWriter, workers: Workers, progress: Progress) -> None:
    if not run.manifest.settings.judge.pictures:
        return
    entries = set(gravest_entries(run))
    fixes = {v.finding_id: v for v in run.read(Verdict) if v.finding_id in entries and v.epoch == 1 and v.fix}
    done = {p.finding_id for p in run.read(Picture) if p.problem or bool(p.after) == (p.finding_id in fixes)}
    if wanted := {name: fixes.get(name) for name in pictured_findings(run) - done}:
        progress.stage("Taking pictures", len(wanted))
        await take_pictures(run, workers, progress, wanted, run.append)
    await picture_whole_pages(run, workers, progress)
