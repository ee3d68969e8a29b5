"""The shape of summary.json. Every number in it is counted from a run's other files."""

from pydantic import Field

from rammendo.model.records import Model, Usage
from rammendo.model.settings import FixerKind, RunStatus

Counts = dict[str, int]


class Interval(Model):
    low: float
    high: float


class Rate(Model):
    """report/statistics.py makes these, and report/rate_words.py puts them in words."""

    # Answers, plainly counted. share = count / measured; the two bounds are over measured + unmeasured.
    count: int
    measured: int
    unmeasured: int
    share: float | None
    if_unmeasured_failed: float
    if_unmeasured_passed: float
    # The measured sites and causes. In the mean, each site weighs the same, and so does each cause within its site.
    sites: int
    causes: int
    site_mean: float | None
    effective_size: float
    # The 95% interval of site_mean. None with too few sites: then no conclusion is possible.
    interval: Interval | None
    # For --min-verified: the interval's low end if all lost answers had failed, and its high end if they had passed.
    cautious: Interval


class Rates(Model):
    verified: Rate
    needs_review: Rate


class Funnel(Model):
    """From findings to outcomes. The comments give the sums that must hold."""

    # findings = own + third_party + unknown = out_of_scope + not_sampled + selected
    findings: int = 0
    own: int = 0
    third_party: int = 0
    unknown: int = 0
    out_of_scope: int = 0
    not_sampled: int = 0
    selected: int = 0
    # `due` is one answer for each selected finding and epoch. due = not_asked + not_judged + the classifications
    due: int = 0
    not_asked: int = 0
    not_judged: int = 0
    classification: Counts = Field(default_factory=dict)
    # The classifications = not_triable + untried + the trials
    not_triable: int = 0
    untried: int = 0
    trial: Counts = Field(default_factory=dict)
    # The classifications = verified + needs_review + declined + untried + the faults
    verified: int = 0
    needs_review: int = 0
    declined: int = 0
    fault: Counts = Field(default_factory=dict)
    # What the first attempt alone achieved.
    first_try_verified: int = 0
    first_try_needs_review: int = 0

    @property
    def measured(self) -> int:
        """The answers that say something about the fixer: neither lost to the service or to us, nor left untried."""
        return self.verified + self.needs_review + self.declined + self.fault.get("model", 0)


class SiteFunnel(Funnel):
    pages: int = 0
    pages_scanned: int = 0
    rates: Rates | None = None


class RuleFunnel(Funnel):
    wcag: bool = False
    rates: Rates | None = None


class CheckerFunnel(Funnel):
    rates: Rates | None = None


class FixerInfo(Model):
    name: str
    kind: FixerKind
    # What must be said wherever its numbers are shown.
    caveat: str | None
    # The models that the server named in its answers.
    served_by: Counts


class Spend(Model):
    cap: float
    price_source: str | None
    calls: int
    failed_calls: int
    usage: Usage
    cost: float
    # The worst case of the calls that were cut off, and may have been billed. The cap counts it as spent.
    cost_unknown: float
    cost_per_verified: float | None


class Estimate(Model):
    calls: int
    low: float
    high: float
    worst: float


class Noted(Model):
    count: int
    examples: tuple[str, ...]


class MissedPage(Model):
    url: str
    status: str
    reason: str | None


class Summary(Model):
    status: RunStatus
    stopped: str | None
    dry_run: bool
    fixer: FixerInfo
    epochs: int
    attempts: int
    # Whether --inject-fault was on, and how many calls it failed.
    injected: bool
    injected_calls: int
    pages_listed: int
    # Of the scanned ones, those that --since took over.
    pages_reused: int = 0
    pages: Counts
    not_scanned: tuple[MissedPage, ...]
    frames: Counts
    undecided: int
    source_kind: Counts
    markup_origin: Counts
    shortened: int
    requests: int
    request_warnings: Counts
    # The requests that ask for the description of a picture that they do not hold, and the answers that declined them.
    requests_without_picture: int = 0
    declined_without_picture: int = 0
    funnel: Funnel
    # None where no answer was due, as in a dry run.
    rates: Rates | None = None
    wcag: Funnel
    best_practice: Funnel
    sites: dict[str, SiteFunnel]
    rules: dict[str, RuleFunnel]
    # Apart for axe's rules and for rammendo's, where both ran.
    checkers: dict[str, CheckerFunnel] = Field(default_factory=dict)
    # Those of rammendo's own rules that were not run.
    not_checked: tuple[str, ...] = ()
    # By origin, then by rule.
    third_party: dict[str, Counts]
    controls_tried: int
    controls_passed: int
    spend: Spend
    estimate: Estimate | None
    notes: dict[str, Noted]
    # What makes the numbers untrustworthy, what is missing from them, and what to bear in mind.
    alarms: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
