"""The funnel's stages. Each is what the stage before it kept."""

from collections.abc import Iterator
from dataclasses import dataclass

from rammendo.report.figures import Funnel, Summary
from rammendo.report.wording import GROUPS, OUTCOMES, grouped

# A tone, a count and what it counts.
Part = tuple[str, int, str]
OUR_FAULTS = ("not_reproduced", "harness_error")


@dataclass(frozen=True)
class Stage:
    name: str
    # What passed this stage, and what did not.
    kept: list[Part]
    lost: list[Part]
    # The count that a full bar stands for.
    scale: int

    @property
    def shares(self) -> list[tuple[str, int]]:
        return [(tone, count) for tone, count, _ in (*self.kept, *self.lost)]


def shares_of(funnel: Funnel) -> list[tuple[str, int]]:
    return [(GROUPS[group].tone, count) for group, count in grouped(funnel).items()]


def _part(tone: str, count: int, outcome: str) -> Part:
    return tone, count, OUTCOMES[outcome][0].lower()


def stages_of(summary: Summary) -> Iterator[Stage]:
    funnel = summary.funnel
    # With several epochs a finding has several answers, so the answers get a scale of their own.
    answers = round(funnel.findings * funnel.due / funnel.selected) if funnel.selected else 0

    def stage(name: str, count: int, lost: list[Part], scale: int = answers) -> Stage:
        return Stage(name, [("flow", count, "")], [part for part in lost if part[1]], scale)

    yield stage("Findings", funnel.findings, [], funnel.findings)
    aside = [
        ("unknown", funnel.out_of_scope, "third party or owner unknown" if funnel.unknown else "third party"),
        ("unknown", funnel.not_sampled, "not sampled"),
    ]
    yield stage("To be asked about" if summary.dry_run else "Selected", funnel.selected, aside, funnel.findings)
    if not funnel.due:
        return
    if funnel.due != funnel.selected:
        yield stage("Answers wanted", funnel.due, [])
    unanswered = [
        _part("unknown", funnel.not_asked, "not_asked"),
        _part("unknown", funnel.classification["api_error"], "api_error"),
        _part("unknown", funnel.not_judged, "not_judged"),
    ]
    answered = funnel.due - sum(count for _, count, _ in unanswered)
    yield stage("Answered", answered, unanswered)
    tried = sum(funnel.trial.values())
    yield stage("Fit the element", tried + funnel.untried, _unfit(summary, answered - tried - funnel.untried))
    if funnel.untried:
        yield stage("Tried in the page", tried, [("unknown", funnel.untried, "tried on other occurrences only")])
    failures = [
        _part("unknown" if trial in OUR_FAULTS else "bad", count, trial)
        for trial, count in funnel.trial.items()
        if count and trial not in ("verified", "needs_review")
    ]
    kept = [("good", funnel.verified, "verified"), ("review", funnel.needs_review, "needs review")]
    yield Stage("Passed in the page", kept, failures, answers)


def _unfit(summary: Summary, total: int) -> list[Part]:
    counts = summary.funnel.classification
    parts = [_part("neutral", counts["unresolved"], "unresolved")]
    parts += [_part("bad", counts[name], name) for name in ("no_text", "truncated", "noop", "before_mismatch")]
    unread = summary.funnel.fault["ours"] - sum(summary.funnel.trial[trial] for trial in OUR_FAULTS)
    # A reply that crashed the reader is malformed, but counts among the trials.
    malformed = total - unread - sum(count for _, count, _ in parts)
    return [*parts, _part("bad", malformed, "malformed"), _part("unknown", unread, "source_truncated")]
