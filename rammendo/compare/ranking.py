"""Several fixers in order, on the findings that were measured for all of them."""

from collections.abc import Sequence

from rammendo.compare.changes import MatchedFinding, compare_sites
from rammendo.compare.conditions import ChangedCondition, asking_of, changed, differences
from rammendo.compare.fixers import (
    Conclusion,
    Entrant,
    FixerResults,
    Score,
    by_cause,
    clusters,
    conclude,
    entrant,
    result_of,
    results_of,
)
from rammendo.compare.pages import Move
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Model
from rammendo.report import statistics
from rammendo.report.figures import Interval
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError


class Standing(Model):
    # Runs that did equally well share a rank. None for a run in which nothing was measured.
    rank: int | None = None
    # The verified rate on the average site.
    site_mean: float | None = None
    interval: Interval | None = None
    # Against the first.
    wins: int = 0
    losses: int = 0
    conclusion: Conclusion | None = None


class Place(Standing, Entrant):
    # Its findings that were judged, but are not among those measured for all.
    left_out: int


class Ranking(Model):
    # Each run against the first that was named.
    apparatus: dict[str, tuple[ChangedCondition, ...]]
    findings: int
    causes: int
    sites: int
    ranking: tuple[Place, ...]


def rank(runs: Sequence[StoredRun], moves: Sequence[Move] = ()) -> Ranking:
    for run in runs:
        if run.manifest.settings.dry_run:
            raise UsageError(f"{run.folder} is a dry run, so it has no fixes to rank. To compare scans, name two.")
    everyone = [results_of(run) for run in runs]
    entered = [results for results in everyone if results.scores]
    pairs, scores, apparatus = _common(entered, moves) if entered else ([], [], {})
    grouped = clusters(pairs)
    places = [
        Place(**dict(entrant(entered[n], scores[n])), **dict(standing), left_out=len(entered[n].outcomes) - len(pairs))
        for n, standing in (standings(scores, grouped) if pairs else ())
    ]
    places += (
        Place(**dict(entrant(results, ())), left_out=len(results.outcomes))
        for results in everyone
        if not (pairs and results.scores)
    )
    return Ranking(
        apparatus=apparatus,
        findings=len(pairs),
        causes=sum(map(len, grouped)),
        sites=len(grouped),
        ranking=tuple(places),
    )


def _common(
    entered: Sequence[FixerResults], moves: Sequence[Move]
) -> tuple[list[MatchedFinding], list[list[Score]], dict[str, tuple[ChangedCondition, ...]]]:
    """The findings that every run measured, and each run's scores on them in that order."""
    first, apparatus = snapshot_of(entered[0].run), {}
    by_first_id = [entered[0].scores]
    for results in entered[1:]:
        other = snapshot_of(results.run)
        same = compare_sites(first, other, moves).unchanged
        by_first_id.append({pair.old.id: results.scores[pair.new.id] for pair in same if pair.new.id in results.scores})
        asking = changed(asking_of(first.run.manifest), asking_of(results.run.manifest))
        if found := (*differences(first.apparatus, other.apparatus), *(one for one in asking if one.what != "model")):
            apparatus[other.name] = found
    pairs = [
        MatchedFinding(finding, finding, page)
        for page in first.pages
        for finding in page.findings
        if all(finding.id in scores for scores in by_first_id)
    ]
    return pairs, [[scores[pair.old.id] for pair in pairs] for scores in by_first_id], apparatus


def standings(scores: list[list[Score]], grouped: list[list[list[int]]]) -> list[tuple[int, Standing]]:
    """Best first, each with its place in `scores`."""

    def rates(own: list[Score]) -> Score:
        verified = statistics.site_mean(by_cause(grouped, lambda index: own[index].verified))
        review = statistics.site_mean(by_cause(grouped, lambda index: own[index].needs_review))
        return Score(round(verified, statistics.DIGITS), round(review, statistics.DIGITS))

    rated = list(map(rates, scores))
    order = sorted(range(len(scores)), key=rated.__getitem__, reverse=True)

    def standing(number: int) -> Standing:
        own = scores[number]
        results = list(map(result_of, scores[order[0]], own))
        # The best run was chosen after seeing the results, so the correction counts every pair of runs.
        conclusion, _ = conclude(by_cause(grouped, results.__getitem__), len(order) * (len(order) - 1) // 2)
        enough = len(grouped) >= statistics.FEWEST_SITES
        return Standing(
            rank=1 + sum(other > rated[number] for other in rated),
            site_mean=rated[number].verified,
            interval=statistics.interval(by_cause(grouped, lambda index: own[index].verified)) if enough else None,
            wins=results.count(1),
            losses=results.count(-1),
            conclusion=None if number == order[0] else conclusion,
        )

    return [(number, standing(number)) for number in order]
