"""Opens what the user named, and compares it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from rammendo.compare.baseline import read_baseline
from rammendo.compare.changes import Changes, ComparedFinding, compare_sites
from rammendo.compare.conditions import asking_of, changed
from rammendo.compare.fixers import Contest, compare_fixers, results_of
from rammendo.compare.judged import Judged
from rammendo.compare.pages import Move
from rammendo.compare.snapshot import RunSnapshot, Snapshot, snapshot_of
from rammendo.compare.waivers import Ruling, Waiver, rule_on
from rammendo.model.settings import RunStatus
from rammendo.render.words import counted
from rammendo.store.run import MANIFEST, RUNS, StoredRun, is_run
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError, suggestion

# What --fail-on takes.
GATES = ("new", "worse", "harmful")


@dataclass
class Comparison:
    changes: Changes
    # None unless both are runs with verdicts.
    contest: Contest | None
    ruling: Ruling
    fail_on: tuple[str, ...]
    # None without --judge.
    judged: Judged | None = None

    @property
    def gate(self) -> str | None:
        if not self.fail_on:
            return None
        if self.ruling.failing or self.ruling.harmed_pages:
            return "failed"
        return "incomplete" if self.changes.gaps else "passed"

    @property
    def warnings(self) -> list[str]:
        return [*self.changes.warnings, *self.ruling.warnings]


def read_gates(texts: Sequence[str]) -> tuple[str, ...]:
    """The values of --fail-on, which can be repeated or hold a list."""
    names = [name.strip() for text in texts for name in text.split(",")]
    for name in names:
        if name not in GATES:
            raise UsageError(
                f"--fail-on takes {', '.join(GATES)} or a list of them, not {name!r}.{suggestion(name, GATES)}"
            )
    return tuple(gate for gate in GATES if gate in names)


def open_side(name: str) -> Snapshot:
    path = Path(name)
    return read_baseline(path) if path.exists() and not path.is_dir() else snapshot_of(open_run(name))


def runs_in(name: str) -> list[StoredRun]:
    """The runs with verdicts in a folder, such as the one that several --model options make."""
    folder = Path(name) if Path(name).exists() else RUNS / name
    if name == "latest" and not folder.exists() and (latest := open_run(name)).manifest.settings.ask.shares_cap_with:
        folder = latest.folder.parent
    runs = [] if is_run(folder) else [open_run(path.parent) for path in sorted(folder.glob(f"*/{MANIFEST}"))]
    judged = [run for run in runs if not run.manifest.settings.dry_run]
    if len(judged) < 2:
        if not runs:
            open_run(name)  # if it is no run either, this says why
        raise UsageError(f"Name two runs, or a folder that holds two or more with verdicts. {name} is not one.")
    return judged


def compare(
    old: Snapshot,
    new: Snapshot,
    moves: Sequence[Move] = (),
    fail_on: Sequence[str] = (),
    min_impact: str | None = None,
    waivers: Sequence[Waiver] = (),
    judge: Callable[[Changes], Judged] | None = None,
) -> Comparison:
    changes = compare_sites(old, new, moves)
    return comparison_of(changes, judge(changes) if judge else None, fail_on, min_impact, waivers)


def comparison_of(
    changes: Changes,
    judged: Judged | None,
    fail_on: Sequence[str] = (),
    min_impact: str | None = None,
    waivers: Sequence[Waiver] = (),
) -> Comparison:
    """Adds what the runs themselves warn of, how their fixers compare, and the gate's ruling."""
    old, new, contest = changes.old, changes.new, None
    runs = {name: side.run for name, side in (("OLD", old), ("NEW", new)) if isinstance(side, RunSnapshot)}
    for name, run in runs.items():
        if run.manifest.status is not RunStatus.COMPLETE:
            changes.warnings.append(f"{name} is incomplete: {run.manifest.stopped or 'it is running, or was killed'}.")
    for name, side in (("OLD", old), ("NEW", new)):
        if "INJECTED faults" in side.apparatus.settings:
            changes.warnings.append(f"INJECTED: --inject-fault made calls fail on purpose in {name}.")
        if isinstance(side, RunSnapshot) and side.unreadable:
            damaged = counted(len(side.unreadable), "frozen page")
            changes.warnings.append(f"{damaged} of {name} could not be read, so an edited element may show as new.")
    if changes.unmeasured:
        (changes.gaps if "worse" in fail_on else changes.warnings).append(
            f"OLD holds no measurement for {counted(changes.unmeasured, 'finding')}, so they cannot show as worse. "
            "If it is a baseline, write it again."
        )
    if len(runs) == 2 and runs["OLD"].folder.samefile(runs["NEW"].folder):
        changes.warnings.append("OLD and NEW are the same run.")
    if sum(not run.manifest.settings.dry_run for run in runs.values()) == 2:
        changes.apparatus += changed(*(asking_of(run.manifest) for run in runs.values()))
        alone = (*changes.added, *changes.fixed, *changes.not_compared)
        others = ((item.finding.id, item.finding.rule, item.side is new) for item in alone)
        contest = compare_fixers(results_of(runs["OLD"]), results_of(runs["NEW"]), changes.unchanged, others)
    if judged:
        (changes.gaps if "harmful" in fail_on else changes.warnings).extend(judged.blind_spots())
        changes.warnings.extend(judged.fallbacks())
    ruling = rule_on(changes, waivers, min_impact, date.today(), fail_on, judged)
    if missing := ruling.missing_pages:
        first = f"{missing[0].url}, though {changes.missing[missing[0]]}"
        changes.gaps.append(f"NEW lacks {counted(len(missing), 'page')} of OLD: {first}.")
    return Comparison(changes, contest, ruling, tuple(fail_on), judged)


def as_json(comparison: Comparison) -> dict[str, object]:
    """Ids are NEW's wherever NEW has the finding."""
    changes, ruling = comparison.changes, comparison.ruling

    def detail(item: ComparedFinding) -> dict[str, object]:
        finding, side = item.finding, "new" if item.side is changes.new else "old"
        found = {"id": finding.id, "run": side, "url": item.page.url, "rule": finding.rule, "impact": finding.impact}
        return {**found, "thirdParty": finding.third_party, "variants": finding.variants, "note": item.note or None}

    lists = {"new": changes.added, "worse": changes.worse, "fixed": changes.fixed, "notCompared": changes.not_compared}
    failing = [item.finding.id for item in ruling.failing]
    return {
        "runs": {"old": changes.old.name, "new": changes.new.name},
        "apparatus": [difference.model_dump() for difference in changes.apparatus],
        "warnings": comparison.warnings,
        "gaps": changes.gaps,
        "gate": comparison.gate
        and {
            "result": comparison.gate,
            "failOn": comparison.fail_on,
            "minImpact": ruling.min_impact,
            "failing": failing,
            "harmedPages": ruling.harmed_pages,
        },
        **{name: [item.finding.id for item in items] for name, items in lists.items()},
        "unchanged": [pair.new.id for pair in changes.unchanged],
        "ambiguous": changes.ambiguous,
        "moreOfTheSame": changes.more_of_the_same,
        "oldIds": {pair.new.id: pair.old.id for pair in changes.unchanged if pair.new.id != pair.old.id},
        "waived": {name: {"reason": one.reason, "expires": one.expires} for name, one in ruling.waived.items()},
        "details": {name: list(map(detail, items)) for name, items in lists.items()},
        "pages": {
            "compared": changes.pages_compared,
            "notCompared": [{"url": url, "reason": reason} for url, reason in changes.pages_left],
        },
        "judged": comparison.judged and comparison.judged.model_dump(mode="json"),
        "fixers": comparison.contest and comparison.contest.model_dump(mode="json"),
    }
