"""Judges what changed between two scans, from their frozen pages. The sites are never visited."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rules_with
from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.judged import Judged, PageCopy, joined
from rammendo.compare.snapshot import RunSnapshot, Snapshot
from rammendo.judge.after.second_scan import SecondScan
from rammendo.judge.pairing.scans import Scan
from rammendo.judge.trial import Attempt, TrialResult
from rammendo.model.records import Finding
from rammendo.pipeline.from_run import replay_setup
from rammendo.scan.identity import stable_url
from rammendo.trials.job import TrialJob
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end
from rammendo.workers.interface import Workers
from rammendo.workers.local import open_local_workers
from rammendo.workers.progress import Progress

PICTURES_A_PAGE, MOST_PICTURES = 4, 40


def with_pages(side: Snapshot) -> RunSnapshot:
    if not isinstance(side, RunSnapshot):
        raise UsageError(
            f"{side.name} is a baseline, which holds no pages, so --judge has nothing to compare. Keep the whole "
            "folder of the run instead, or scan the base commit again. Without --judge, a baseline still gates."
        )
    return side


def judge_change(changes: Changes, lanes: int | None, progress: Progress, pictures: bool = False) -> Judged:
    async def judge() -> Judged:
        setup = replay_setup(with_pages(changes.old).run)
        async with open_local_workers(setup, lanes, None) as workers:
            return await judged_on(workers, changes, progress, pictures)

    return run_to_end(judge())


async def judged_on(workers: Workers, changes: Changes, progress: Progress, pictures: bool = False) -> Judged:
    """`workers` must be on this machine, since a job reads both runs."""
    old, new = with_pages(changes.old), with_pages(changes.new)
    fixed, added = _by_place(changes.fixed), _by_place(changes.added)
    times = [side.run.manifest.scan_time for side in (old, new)]
    copies = [
        (was, now, variant, frozen, others[variant])
        for was, now in changes.pages_paired
        for others in [new.records[now].frozen_copies()]
        for variant, frozen in old.records[was].frozen_copies().items()
        if variant in others
    ]
    # A page that was taken over, or that froze to the very same copy, cannot have changed.
    results = {
        PageCopy(now, variant): TrialResult()
        for was, now, variant, before, after in copies
        if before == after and not fixed[was, variant]
    }
    copies = [copy for copy in copies if PageCopy(*copy[1:3]) not in results]

    def jobs() -> Iterator[TrialJob[PageCopy]]:
        for was, now, variant, before, after in copies:
            room = MOST_PICTURES - sum(len(result.pictures) for result in results.values()) if pictures else 0
            second_scan = SecondScan(
                Scan(old.run.blobs, before, times[0]),
                Scan(new.run.blobs, after, times[1]),
                tuple(new.run.at(Finding, place) for place in added[now, variant]),
                stable_url,
            )
            gone = tuple(old.run.at(Finding, place) for place in fixed[was, variant])
            attempt = Attempt(second_scan, gone, pictures=max(min(room, PICTURES_A_PAGE), 0))
            attempts = ((PageCopy(now, variant), attempt),)
            yield TrialJob(before, _rules_to_run_again(gone), attempts, thorough=False, scanned=times[0])

    def take(ended: list[tuple[PageCopy, TrialResult]]) -> None:
        results.update(ended)
        progress.advance()

    progress.stage("Judging pages", len(copies))
    await workers.run(jobs(), old.run.blobs, take)
    return joined(changes, results)


def _rules_to_run_again(fixed: Sequence[Finding]) -> tuple[str, ...]:
    """Both scans have run every rule on the live pages, so only those that are said to be fixed are run again."""
    rules = {finding.rule for finding in fixed}
    if any(has_trait(rule, Trait.ABOUT_PICTURE) for rule in rules):
        rules.update(rules_with(Trait.UNNAMED_CONTROL))
    return tuple(sorted(rules))


def _by_place(items: list[ComparedFinding]) -> defaultdict[tuple[str, str], list[int]]:
    """Where the findings stand in their file, by page and by the variant whose frozen copy holds them."""
    places = defaultdict[tuple[str, str], list[int]](list)
    for item in items:
        places[item.page.url, item.finding.variants[0]].append(item.finding.place)
    return places
