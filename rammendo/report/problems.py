"""A run as the site's owner asks about it: what is wrong, whom it shuts out, and what to fix first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rammendo.checks.rule import Barrier
from rammendo.checks.rules import rule_of
from rammendo.model.records import Cause, Finding, Verdict
from rammendo.model.values import IMPACTS, PASSING, Trial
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
    # None for findings that the run holds no cause for, which are grouped by their rule.
    cause: Cause | None = None
    # The name of its colour, where the cause's title has none.
    token: str | None = None
    findings: int = 0
    pages: set[str] = field(default_factory=set)
    gravity: int = -1
    gain: int = 0
    # Its findings, by the best trial that a fix passed.
    fixes: Counter[Trial] = field(default_factory=Counter)

    @property
    def impact(self) -> str | None:
        return IMPACTS[self.gravity] if self.gravity >= 0 else None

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
        self.summary, self.written, self._tokens = summary, written, Tokens(run)
        # By finding id. A third party's findings have none: the owner cannot fix them.
        self.of: dict[str, Problem] = {}
        # Findings, by the people that they affect.
        self.people = Counter[str]()
        causes = {found: cause for cause in run.causes() for found in cause.finding_ids}
        passed, self.to_review = _passed(run.read(Verdict)), 0
        problems: dict[tuple[str, str], Problem] = {}
        for finding in run.read(Finding):
            if site not in (None, finding.site):
                continue
            trials = passed.get(finding.id, set())
            if Trial.NEEDS_REVIEW in trials:
                self.to_review += 1
            if not finding.third_party:
                self._add(problems, finding, causes.get(finding.id), trials)
        self.ranked = sorted(problems.values(), key=lambda one: (-one.gain, one.site, one.id))
        self.ready = sum(problem.fixes[Trial.VERIFIED] for problem in self.ranked)

    def _add(
        self, problems: dict[tuple[str, str], Problem], finding: Finding, cause: Cause | None, trials: set[Trial]
    ) -> None:
        key = (finding.site, cause.id if cause else finding.rule)
        if key not in problems:
            name, rule = (cause.id, cause.rules[0]) if cause else (f"cause-{finding.id}", finding.rule)
            problems[key] = Problem(name, finding.site, rule, cause, self._tokens.of(cause) if cause else None)
        problem = self.of[finding.id] = problems[key]
        gravity = IMPACTS.index(finding.impact) if finding.impact in IMPACTS else -1
        problem.findings += 1
        problem.pages.add(finding.url)
        problem.gravity = max(problem.gravity, gravity)
        problem.gain += 2 ** max(gravity, 0)  # as in Cause.gain
        if trials:
            problem.fixes[Trial.VERIFIED if Trial.VERIFIED in trials else Trial.NEEDS_REVIEW] += 1
        self.people.update(rule_of(finding.rule).barrier.who)

    @property
    def first(self) -> list[Problem]:
        return self.ranked[:FIRST_FEW]

    def headline(self) -> str:
        summary, own = self.summary, len(self.of)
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


def _passed(verdicts: Iterable[Verdict]) -> dict[str, set[Trial]]:
    trials = defaultdict(set)
    for verdict in verdicts:
        if verdict.trial and verdict.trial in PASSING:
            trials[verdict.finding_id].add(verdict.trial)
    return trials
