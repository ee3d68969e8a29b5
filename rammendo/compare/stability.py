"""Which figures hold and which move, over runs that should have come out the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rammendo.compare.changes import Changes, ComparedFinding, compare_sites
from rammendo.compare.fixers import FixerResults, results_of
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Model
from rammendo.report.figures import Summary
from rammendo.store.run import StoredRun


class Repeat(Model):
    name: str
    # What was varied, in words.
    change: str
    run: str


class Figure(Model):
    name: str
    holds: bool
    # By the name of the repeat.
    values: dict[str, int]


class Unstable(Model):
    id: str
    url: str
    rule: str
    html: str
    # What happened to it, by the name of the repeat.
    moves: dict[str, str]


class Stability(Model):
    stable: bool
    fixer: str
    caveat: str | None
    cost: float
    # The first is the one that the others are compared with.
    repeats: tuple[Repeat, ...]
    figures: tuple[Figure, ...]
    unstable: tuple[Unstable, ...]
    gaps: tuple[str, ...]


def _figures(summary: Summary) -> dict[str, int]:
    funnel = summary.funnel
    return {
        "pages scanned": summary.pages["scanned"],
        "frames scanned": summary.frames["scanned"],
        "findings": funnel.findings,
        "third-party findings": funnel.third_party,
        "undecided": summary.undecided,
        "requests": summary.requests,
        "verified": funnel.verified,
        "needs_review": funnel.needs_review,
        "declined": funnel.declined,
        "failed": funnel.fault["model"],
        "unmeasured": funnel.due - funnel.measured,
        "controls passed": summary.controls_passed,
    }


def measure_stability(repeats: Sequence[Repeat], runs: Sequence[StoredRun], gaps: Sequence[str] = ()) -> Stability:
    results = {repeat.name: results_of(run) for repeat, run in zip(repeats, runs, strict=True)}
    counts = {name: _figures(one.summary) for name, one in results.items()}
    first = results[repeats[0].name]
    figures = []
    for figure in counts[repeats[0].name]:
        values = {name: some[figure] for name, some in counts.items()}
        figures.append(Figure(name=figure, holds=len(set(values.values())) == 1, values=values))
    cautions = defaultdict(list)
    for name, one in results.items():
        for line in (*one.summary.alarms, *one.summary.gaps):
            cautions[line].append(name)
    unstable = _unstable(list(results.items()))
    return Stability(
        stable=len(repeats) > 1 and not unstable and all(figure.holds for figure in figures),
        fixer=first.summary.fixer.name,
        caveat=first.summary.fixer.caveat,
        cost=round(sum(one.summary.spend.cost for one in results.values()), 6),
        repeats=tuple(repeats),
        figures=tuple(figures),
        unstable=unstable,
        gaps=(*gaps, *(f"{', '.join(names)}: {line}" for line, names in cautions.items())),
    )


def _unstable(results: Sequence[tuple[str, FixerResults]]) -> tuple[Unstable, ...]:
    (_, first), *others = results
    base, found = snapshot_of(first.run), dict[str, Unstable]()
    for name, other in others:
        for item, what in _moves(compare_sites(base, snapshot_of(other.run)), first, other):
            finding = item.finding
            if finding.id not in found:
                html = item.side.excerpt(finding)
                found[finding.id] = Unstable(id=finding.id, url=item.page.url, rule=finding.rule, html=html, moves={})
            found[finding.id].moves[name] = what
    return tuple(sorted(found.values(), key=lambda one: (-len(one.moves), one.url, one.rule, one.id)))


def _moves(changes: Changes, first: FixerResults, other: FixerResults) -> Iterator[tuple[ComparedFinding, str]]:
    yield from ((item, "appeared") for item in changes.added)
    yield from ((item, "vanished") for item in changes.fixed)
    for item in changes.not_compared:
        yield item, "not looked for" if item.side is changes.old else "appeared where the first run did not look"
    for old, new, page in changes.unchanged:
        was, now = first.outcome(old.id), other.outcome(new.id)
        # Another seed samples other findings, so a finding that was not asked about is not unstable.
        if was != now and old.id in first.outcomes and new.id in other.outcomes:
            yield ComparedFinding(changes.old, page, old), f"{was} became {now}"
        elif old.id != new.id:
            yield ComparedFinding(changes.old, page, old), "its id changed"
