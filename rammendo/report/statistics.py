"""Rates and differences that allow for clustering: a footer on 500 pages is one cause, on one site.

Answers are averaged within a cause, causes within a site, and then the sites. The spread between sites gives an
effective sample size, and that a Wilson interval. tests/report/test_statistics.py checks the coverage by simulation.
"""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, sqrt

from rammendo.model.records import Judgement
from rammendo.model.values import Blame, Trial
from rammendo.report.figures import Interval, Rate, Rates

Z = 1.959964
SIGNIFICANT = 0.05
# Five sites that all agree would do so by chance once in 16 times, which is more often than 5%.
FEWEST_SITES = 6
EXACT_UP_TO = 14
DRAWS = 10_000
DIGITS = 4

# For each site, one number for each of its causes.
Scores = Sequence[Sequence[float]]


@dataclass(slots=True)
class CauseCounts:
    """The answers for one cause, over its occurrences and epochs."""

    due: int = 0
    measured: int = 0
    untried: int = 0
    verified: int = 0
    needs_review: int = 0

    def add(self, verdict: Judgement) -> None:
        self.measured += is_measured(verdict)
        self.untried += verdict.untried
        self.verified += verdict.trial is Trial.VERIFIED
        self.needs_review += verdict.trial is Trial.NEEDS_REVIEW


def is_measured(verdict: Judgement) -> bool:
    """Whether the outcome is the fixer's doing, so that it counts in the rates."""
    return not verdict.untried and verdict.blame in (None, Blame.MODEL)


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series in 1/freedom. From 5 up it is right to three digits."""
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + fsum(term / freedom**power for power, term in enumerate(terms, 1))


def wilson(rate: float, size: float) -> Interval:
    pull = Z * Z / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return Interval(low=round(max(0.0, middle - reach), DIGITS), high=round(min(1.0, middle + reach), DIGITS))


def effective_size(scores: Scores, cause_variance: float | None = None) -> float:
    """How many independent observations the scores are worth: from one for each site to one for each cause."""
    means, sites = [mean(site) for site in scores], len(scores)
    rate = mean(means)
    if sites < FEWEST_SITES or rate in (0, 1):
        return sites  # the spread between sites cannot be estimated, so take the worst
    variance = fsum((value - rate) ** 2 for value in means) / (sites - 1) / sites
    size = rate * (1 - rate) / variance * (Z / student(sites - 1)) ** 2 if variance else float("inf")
    # The effective size of a mean of site means, if all causes were independent.
    most = sites * sites / fsum(1 / len(site) for site in scores)
    if cause_variance:
        most *= max(1, rate * (1 - rate) / cause_variance)
    return max(sites, min(size, most))


def interval(scores: Scores) -> Interval:
    if not scores:
        return Interval(low=0, high=1)
    return wilson(site_mean(scores), effective_size(scores))


def site_mean(scores: Scores) -> float:
    return mean([mean(site) for site in scores])


def rates_of(sites: Iterable[Sequence[CauseCounts]]) -> Rates | None:
    """None if the run was to ask for no answer."""
    asked = [causes for site in sites if (causes := [cause for cause in site if cause.due])]
    if not asked:
        return None
    return Rates(verified=_rate(asked, lambda c: c.verified), needs_review=_rate(asked, lambda c: c.needs_review))


def _rate(sites: Sequence[Sequence[CauseCounts]], hits: Callable[[CauseCounts], int]) -> Rate:
    count, measured, due = (
        sum(part(cause) for site in sites for cause in site) for part in (hits, lambda c: c.measured, lambda c: c.due)
    )
    scores = [some for site in sites if (some := [hits(cause) / cause.measured for cause in site if cause.measured])]
    enough = len(scores) >= FEWEST_SITES

    def assuming(passed: bool) -> Interval:
        # Untried occurrences are left out: those that were tried are a fair sample of their cause.
        def score(cause: CauseCounts) -> float:
            tried = cause.due - cause.untried
            return (hits(cause) + passed * (tried - cause.measured)) / tried if tried else passed

        return interval([[score(cause) for cause in site] for site in sites])

    known = interval(scores)
    worst, best = (known, known) if measured == due else (assuming(False), assuming(True))
    return Rate(
        count=count,
        measured=measured,
        unmeasured=due - measured,
        share=round(count / measured, DIGITS) if measured else None,
        if_unmeasured_failed=round(count / due, DIGITS),
        if_unmeasured_passed=round((count + due - measured) / due, DIGITS),
        sites=len(scores),
        causes=sum(map(len, scores)),
        site_mean=round(site_mean(scores), DIGITS) if scores else None,
        effective_size=round(effective_size(scores), 1) if scores else 0,
        interval=known if enough else None,
        cautious=Interval(low=min(known.low, worst.low), high=max(known.high, best.high)),
    )


def difference_interval(differences: Scores) -> Interval:
    """For paired differences, which run from -1 to 1."""
    scores = [[(value + 1) / 2 for value in site] for site in differences]
    middle = site_mean(scores)
    # Ties vary less than passes and failures do. One win and one loss are added, so ties alone still give a range.
    variance = mean([(value - middle) ** 2 for site in (*scores, (0, 1)) for value in site])
    shifted = wilson(middle, effective_size(scores, variance))
    return Interval(low=round(2 * shifted.low - 1, DIGITS), high=round(2 * shifted.high - 1, DIGITS))


def sign_flip(differences: Scores) -> float:
    """The two-sided p-value of the mean difference, if each site's sign were a coin toss."""
    means = sorted(value for site in differences if (value := mean(site)))
    seen = abs(fsum(means)) - 1e-9
    if len(means) <= EXACT_UP_TO:
        totals = [0.0]
        for value in means:
            totals = [total + sign * value for total in totals for sign in (1, -1)]
        return sum(abs(total) >= seen for total in totals) / len(totals)
    toss = random.Random(0).random
    as_large = sum(abs(sum(value if toss() < 0.5 else -value for value in means)) >= seen for _ in range(DRAWS))
    return (as_large + 1) / (DRAWS + 1)


def by_site(causes: Mapping[tuple[str, str, str], CauseCounts]) -> list[list[CauseCounts]]:
    """Groups causes whose keys start with their site."""
    sites: dict[str, list[CauseCounts]] = {}
    for (site, *_), answers in causes.items():
        sites.setdefault(site, []).append(answers)
    return list(sites.values())
