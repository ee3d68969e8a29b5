"""A run as the site's owner asks about it: what is wrong, whom it shuts out, and what to fix first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rammendo.checks.rule import Barrier
from rammendo.checks.rules import rule_of
from rammendo.model.records import Cause, Finding, Verdict
from rammendo.model.records.causes import GAIN
from rammendo.model.values import IMPACTS, Trial
from rammendo.render.words import counted
from rammendo.report.cause_list import place_words, sheet_name
from rammendo.report.figures import Summary
from rammendo.report.tokens import Tokens
from rammendo.store.run import StoredRun

FIRST_FEW = 5
# A place so far along a line is of no use to a person.
MINIFIED_FROM_COLUMN = 200


@dataclass
class Problem:
    """One cause, as its site's owner reads it."""

    id: str
    site: str
    rule: str
    impact: str | None
    gain: int
    finding_ids: Sequence[str]
    pages: Sequence[str]
    third_party: bool | None
    # None in a scan that ended before its causes were traced. Its findings are grouped by their rule.
    cause: Cause | None = None
    tokens: Tokens | None = None
    # Its findings, by the best trial that a fix passed.
    fixes: dict[Trial, int] = field(default_factory=dict)

    @property
    def findings(self) -> int:
        return len(self.finding_ids)

    @cached_property
    def token(self) -> str | None:
        """The name of its colour, where the cause's title has none."""
        return self.tokens.of(self.cause) if self.tokens and self.cause else None

    @property
    def barrier(self) -> Barrier:
        return rule_of(self.rule).barrier

    @property
    def origin(self) -> str:
        """What makes it, such as "the text colour #858796 (--secondary)"."""
        return self.origin_named(self.token)

    def origin_named(self, token: str | None) -> str:
        if not (cause := self.cause):
            return f"elements that fail {self.rule}"
        if cause.kind != "component":
            named = f"{cause.title} ({token})" if token and token not in cause.title else cause.title
            # These causes are one to a page, and read alike.
            return f"{named}, on {_file_name(cause.pages[0])}" if cause.kind == "outline" else named
        # The title goes on with axe's description of the rule, which the barrier already gives.
        label = cause.title.partition(": ")[0]
        label = f"<{label}>" if label.isalnum() else label
        return f"{label} elements, which each need a fix" if self.findings > len(self.pages) else f"the element {label}"

    @property
    def written_at(self) -> str | None:
        first = next((one for one in self.cause.declarations if one.sheet), None) if self.cause else None
        if first is None:
            return None
        if first.original:
            return f"{first.original.file}:{first.original.line}"
        return sheet_name(first.sheet) if (first.column or 0) > MINIFIED_FROM_COLUMN else place_words(first)

    @property
    def reach(self) -> str:
        return f"{counted(self.findings, 'finding')} on {counted(len(self.pages), 'page')}"

    @property
    def fix_states(self) -> list[tuple[str, str]]:
        """Each with its tone."""
        named = (("good", Trial.VERIFIED, "Fix ready"), ("review", Trial.NEEDS_REVIEW, "Fix to review"))
        return [
            (tone, words + (f" for {self.fixes[trial]:,}" if self.fixes[trial] < self.findings else ""))
            for tone, trial, words in named
            if self.fixes[trial]
        ]


class Problems:
    def __init__(self, run: StoredRun, summary: Summary, site: str | None = None, written: bool = False) -> None:
        """`written` says that the fixes which passed are in the site's files already."""
        self.summary, self.written = summary, written
        every = [problem for problem in _by_cause(run) if site in (None, problem.site)]
        if sum(problem.findings for problem in every) != summary.funnel.findings:
            every = [problem for problem in _by_rule(run) if site in (None, problem.site)]
        verified, to_review = _passed(run)
        self.to_review = sum(len(to_review.intersection(problem.finding_ids)) for problem in every)
        # The owner cannot fix a third party's findings.
        own = [problem for problem in every if not problem.third_party]
        for problem in own:
            ready = verified.intersection(problem.finding_ids)
            waiting = to_review.intersection(problem.finding_ids) - ready
            problem.fixes = {Trial.VERIFIED: len(ready), Trial.NEEDS_REVIEW: len(waiting)}
        self.ranked = sorted(own, key=lambda one: (-one.gain, one.site, one.id))
        self.ready = sum(problem.fixes[Trial.VERIFIED] for problem in own)
        # Findings, by the people that they affect.
        self.people = Counter[str]()
        for rule, funnel in summary.rules.items():
            if findings := funnel.own + funnel.unknown:
                self.people.update(dict.fromkeys(rule_of(rule).barrier.who, findings))

    @cached_property
    def of(self) -> dict[str, Problem]:
        """By finding id."""
        return {finding_id: problem for problem in self.ranked for finding_id in problem.finding_ids}

    @property
    def first(self) -> list[Problem]:
        return self.ranked[:FIRST_FEW]

    def headline(self) -> str:
        summary, own = self.summary, sum(problem.findings for problem in self.ranked)
        if not summary.pages["scanned"]:
            return "No page was scanned, so nothing is known."
        pages = counted(summary.pages["scanned"], "page")
        missed = ""
        if summary.not_scanned:
            missed = f" {counted(len(summary.not_scanned), 'more page')} could not be scanned."
        if not own:
            but = f", apart from {summary.funnel.third_party:,} in other parties' frames" if summary.third_party else ""
            return f"The automatic checks found no violation on {pages}{but}.{missed}"
        found = f"{counted(own, 'accessibility finding')} on {pages}"
        if len(self.ranked) <= FIRST_FEW:
            return f"{found}, from {counted(len(self.ranked), 'cause')}.{missed}"
        cleared = sum(problem.findings for problem in self.first)
        return f"{found}. Fixing {FIRST_FEW} of their {len(self.ranked):,} causes would clear {cleared:,}.{missed}"

    def affected(self) -> str:
        people = [f"{who} ({counted(count, 'finding')})" for who, count in self.people.most_common()]
        return f"They get in the way of people who {listed(people, 'or')}." if people else ""

    @property
    def state_of_site(self) -> str:
        if self.written:
            return "This shows the site as it was before fixes were written to its files."
        return "The site is unchanged."

    def state_of_fixes(self) -> Iterator[str]:
        """The sentences that follow `state_of_site`."""
        funnel = self.summary.funnel
        if self.summary.dry_run:
            yield "This is a dry run, so no fix was asked for."
        elif not (self.ready or self.to_review):
            yield "No fix passed its trial."
        if self.ready:
            yield f"{counted(self.ready, 'finding has', 'findings have')} a fix ready, tried in a copy of the page."
        if self.to_review:
            yield f"{counted(self.to_review, 'finding has', 'findings have')} a fix that needs a person's review."
        if funnel.not_sampled:
            yield f"Only a sample was put to the fixer: {counted(funnel.not_sampled, 'finding')} not sampled."


def _file_name(url: str) -> str:
    """With its folder, if it is that folder's index."""
    parts = url.rstrip("/").split("/")
    return "/".join(parts[-2:]) if parts[-1].startswith("index.") else parts[-1]


def listed(words: Sequence[str], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def _by_cause(run: StoredRun) -> Iterator[Problem]:
    tokens = Tokens(run)
    for one in run.read(Cause):
        yield Problem(
            one.id,
            one.site,
            one.rules[0],
            one.impact,
            one.gain,
            one.finding_ids,
            one.pages,
            one.third_party,
            one,
            tokens,
        )


def _by_rule(run: StoredRun) -> Iterator[Problem]:
    groups = defaultdict[tuple[str, str, bool | None], list[tuple[str, str, str]]](list)
    for finding in run.read(Finding):
        groups[finding.site, finding.rule, finding.third_party].append((finding.id, finding.url, finding.impact or ""))
    for (site, rule, third_party), findings in groups.items():
        ids, urls, impacts = zip(*findings, strict=True)
        gravest = max((one for one in impacts if one in IMPACTS), key=IMPACTS.index, default=None)
        gain = sum(GAIN.get(one, 1) for one in impacts)
        yield Problem(f"cause-{ids[0]}", site, rule, gravest, gain, ids, list(dict.fromkeys(urls)), third_party)


def _passed(run: StoredRun) -> tuple[set[str], set[str]]:
    """The ids of the findings that have a verified fix, and of those that have one to review."""
    ids = defaultdict[str | None, set[str]](set)
    for verdict in run.fields(Verdict):
        ids[verdict["trial"]].add(verdict["findingId"])
    return ids[Trial.VERIFIED], ids[Trial.NEEDS_REVIEW]
