"""Which fixer did better, on the findings that were measured for both."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from rammendo.compare.changes import MatchedFinding
from rammendo.model.records import Model, Verdict
from rammendo.model.values import Trial
from rammendo.report import statistics
from rammendo.report.figures import Interval, Summary
from rammendo.report.statistics import DIGITS, FEWEST_SITES, SIGNIFICANT, is_measured, mean
from rammendo.report.stored import summary_of
from rammendo.store.run import StoredRun

Conclusion = Literal["better", "worse", "not_shown", "too_few_sites"]


class Score(NamedTuple):
    """The shares of one finding's measured answers that had each outcome. A better outcome gives a higher score."""

    verified: float
    needs_review: float


@dataclass
class FixerResults:
    """A run's verdicts, by finding."""

    run: StoredRun
    summary: Summary
    scores: dict[str, Score] = field(default_factory=dict)
    # Each epoch's outcome. Findings that were judged but not measured are here too.
    outcomes: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def outcome(self, finding_id: str) -> str:
        return _in_words(self.outcomes.get(finding_id, ("not asked",)))


@cache
def _in_words(epochs: tuple[str, ...]) -> str:
    return ", ".join(f"{name}" if len(epochs) == 1 else f"{name} ×{n}" for name, n in sorted(Counter(epochs).items()))


def results_of(run: StoredRun) -> FixerResults:
    results, measured = FixerResults(run, summary_of(run)), dict[str, tuple[Trial | None, ...]]()
    for verdict in run.read(Verdict):
        name, outcome = verdict.finding_id, "untried" if verdict.untried else verdict.trial or verdict.classification
        results.outcomes[name] = (*results.outcomes.get(name, ()), outcome)
        if is_measured(verdict):
            measured[name] = (*measured.get(name, ()), verdict.trial)
    scores = {
        trials: Score(trials.count(Trial.VERIFIED) / len(trials), trials.count(Trial.NEEDS_REVIEW) / len(trials))
        for trials in set(measured.values())
    }
    results.scores = {name: scores[trials] for name, trials in measured.items()}
    return results


class Entrant(Model):
    run: str
    fixer: str
    caveat: str | None
    cautions: tuple[str, ...]
    # Of the findings that are compared. Over several epochs, a finding counts by its share of them.
    verified: float
    needs_review: float
    # Of all its answers, compared or not.
    harmful: int
    # Of the whole run. None where rammendo did not see what the answers cost.
    cost: float | None
    cost_per_verified: float | None


class RateDifference(Model):
    """The rate in NEW minus the rate in OLD, averaged over the sites."""

    difference: float | None
    interval: Interval | None


class Tally(Model):
    wins: int
    losses: int
    ties: int
    unpaired: int


@dataclass(frozen=True, slots=True)
class Flip:
    """It is not a Model, because there can be one for every finding and those are slow to build."""

    id: str
    url: str
    rule: str
    result: Literal["win", "loss"]
    old: str
    new: str


class Contest(Tally):
    """A win is a finding on which NEW did better than OLD."""

    old: Entrant
    new: Entrant
    sites: int
    causes: int
    verified: RateDifference
    needs_review: RateDifference
    # The share of wins less that of losses. The p-value and the conclusion are about this.
    net_wins: RateDifference
    p_value: float | None
    conclusion: Conclusion
    rules: dict[str, Tally]
    flipped: tuple[Flip, ...]


def entrant(results: FixerResults, scores: Sequence[Score]) -> Entrant:
    summary = results.summary
    unseen = summary.fixer.kind in ("replies", "custom") or results.run.manifest.rejudged
    return Entrant(
        run=str(results.run.folder),
        fixer=summary.fixer.name,
        caveat=summary.fixer.caveat,
        cautions=(*summary.alarms, *summary.gaps),
        verified=round(sum(score.verified for score in scores), 2),
        needs_review=round(sum(score.needs_review for score in scores), 2),
        harmful=sum(epochs.count(Trial.HARMFUL) for epochs in results.outcomes.values()),
        cost=None if unseen else summary.spend.cost,
        cost_per_verified=summary.spend.cost_per_verified,
    )


def clusters(pairs: Iterable[MatchedFinding]) -> list[list[list[int]]]:
    """The pairs' positions, by site and then by cause: the same markup that fails the same rule."""
    sites: dict[str, dict[tuple[str, int], list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, pair in enumerate(pairs):
        sites[pair.page.coverage.site][pair.new.rule, pair.new.markup].append(index)
    return [list(causes.values()) for causes in sites.values()]


def by_cause(grouped: Sequence[Sequence[Sequence[int]]], value: Callable[[int], float]) -> list[list[float]]:
    return [[mean([value(index) for index in cause]) for cause in site] for site in grouped]


def result_of(old: Score, new: Score) -> int:
    """1 for a win of NEW, -1 for a loss and 0 for a tie."""
    if new == old:
        return 0
    return 1 if new > old else -1


def rate_difference(differences: statistics.Scores) -> RateDifference:
    return RateDifference(
        difference=round(statistics.site_mean(differences), DIGITS) if differences else None,
        interval=statistics.difference_interval(differences) if len(differences) >= FEWEST_SITES else None,
    )


def conclude(net_wins: statistics.Scores, comparisons: int = 1) -> tuple[Conclusion, float | None]:
    """Both the test and the interval must show a difference. Each further comparison is another chance of a fluke."""
    if len(net_wins) < FEWEST_SITES:
        return "too_few_sites", None
    p_value, span = min(1.0, statistics.sign_flip(net_wins) * comparisons), statistics.difference_interval(net_wins)
    if p_value >= SIGNIFICANT or span.low <= 0 <= span.high:
        return "not_shown", round(p_value, DIGITS)
    return "better" if span.low > 0 else "worse", round(p_value, DIGITS)


def compare_fixers(
    old: FixerResults, new: FixerResults, same: Sequence[MatchedFinding], others: Iterable[tuple[str, str, bool]]
) -> Contest:
    """`others` are the findings that only one run has: each one's id and rule, and whether that run is NEW."""
    pairs, tallies = [], defaultdict[str, Counter[int | None]](Counter)
    for pair in same:
        if pair.old.id in old.scores and pair.new.id in new.scores:
            pairs.append(pair)
        elif pair.old.id in old.outcomes or pair.new.id in new.outcomes:
            tallies[pair.new.rule][None] += 1
    for finding_id, rule, in_new in others:
        if finding_id in (new if in_new else old).outcomes:
            tallies[rule][None] += 1
    were, are = [old.scores[pair.old.id] for pair in pairs], [new.scores[pair.new.id] for pair in pairs]
    results, grouped = list(map(result_of, were, are)), clusters(pairs)
    for pair, result in zip(pairs, results, strict=True):
        tallies[pair.new.rule][result] += 1
    net_wins = by_cause(grouped, results.__getitem__)
    conclusion, p_value = conclude(net_wins)
    return Contest(
        **dict(_tally(sum(tallies.values(), Counter()))),
        old=entrant(old, were),
        new=entrant(new, are),
        sites=len(grouped),
        causes=sum(map(len, grouped)),
        verified=rate_difference(by_cause(grouped, lambda index: are[index].verified - were[index].verified)),
        needs_review=rate_difference(
            by_cause(grouped, lambda index: are[index].needs_review - were[index].needs_review)
        ),
        net_wins=rate_difference(net_wins),
        p_value=p_value,
        conclusion=conclusion,
        rules={rule: _tally(counts) for rule, counts in sorted(tallies.items())},
        flipped=tuple(_flip(old, new, pair, result) for pair, result in zip(pairs, results, strict=True) if result),
    )


def _tally(counts: Counter[int | None]) -> Tally:
    return Tally(wins=counts[1], losses=counts[-1], ties=counts[0], unpaired=counts[None])


def _flip(old: FixerResults, new: FixerResults, pair: MatchedFinding, result: int) -> Flip:
    return Flip(
        id=pair.new.id,
        url=pair.page.url,
        rule=pair.new.rule,
        result="win" if result > 0 else "loss",
        old=old.outcome(pair.old.id),
        new=new.outcome(pair.new.id),
    )
