"""Which of a run's fixes a patch is given: one for each finding, and only what passed and was not rejected."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from rammendo.model.fix import Fix
from rammendo.model.records import Finding, Reply, Verdict
from rammendo.model.reply import Replacement, read_reply
from rammendo.model.settings import FixerKind
from rammendo.model.values import IMPACTS, PASSING, Trial
from rammendo.patch.decisions import Decision, Decisions
from rammendo.store.frozen import load_fix
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError, UsageError
from rammendo.util.seeded import digest


@dataclass(frozen=True)
class Chosen:
    finding: Finding
    verdict: Verdict
    # None where the verdict holds none, as on an occurrence that was not tried.
    fix: Fix | None
    # The reply's AFTER, which stands in for a Fix that was not stored.
    after: str | None = None
    # It was accepted, but what the person saw was another reply.
    stale: bool = False

    @property
    def priority(self) -> tuple[bool, int, tuple[str, str, str, int, int]]:
        """Of two fixes that clash, the first stays."""
        gravity = IMPACTS.index(self.finding.impact) if self.finding.impact in IMPACTS else 0
        return self.verdict.trial is not Trial.VERIFIED, -gravity, self.finding.key()


@dataclass
class Selection:
    given: list[Chosen] = field(default_factory=list)
    rejected: list[Chosen] = field(default_factory=list)
    # Further occurrences of the causes of given fixes, on which those were not tried.
    untried: list[Chosen] = field(default_factory=list)
    # Fixes that passed and were not given, by the reason.
    not_taken: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def select(run: StoredRun, decisions: Decisions | None, include_unreviewed: bool) -> Selection:
    settings = run.manifest.settings
    if settings.dry_run:
        raise UsageError(f"{run.folder} is a dry run, which holds no fixes. Make some: rammendo verify {run.folder}")
    verdicts = [verdict for verdict in run.read(Verdict) if verdict.trial in PASSING or verdict.untried]
    if settings.ask.kind is FixerKind.CONTROL or any(verdict.control for verdict in verdicts):
        raise UsageError(f"{run.folder} is a run of a control, which cheats on purpose. It gives no patch.")
    selection = Selection()
    said = {(entry.finding_id, entry.epoch): entry for entry in decisions.decisions} if decisions else {}
    wanted = {verdict.finding_id for verdict in verdicts}
    findings = {finding.id: finding for finding in run.read(Finding) if finding.id in wanted}
    asked = {(verdict.request_id, verdict.epoch, verdict.attempt) for verdict in verdicts}
    replies = {reply.key(): reply.text for reply in run.read(Reply) if reply.key() in asked}
    offers, stored = defaultdict(list), cache(lambda name: load_fix(run.blobs, name))
    for verdict in verdicts:
        entry = said.get((verdict.finding_id, verdict.epoch))
        chosen = _chosen(run, verdict, findings, replies, entry, stored)
        if verdict.untried:
            selection.untried.append(chosen)
        elif entry and entry.decision == "reject":
            selection.rejected.append(chosen)
            selection.not_taken["rejected"] += 1
        elif entry or include_unreviewed or verdict.trial is Trial.VERIFIED:
            stale = chosen.stale and not include_unreviewed and verdict.trial is not Trial.VERIFIED
            accepted = entry is not None and not chosen.stale
            # The lowest is taken: an accepted fix, else a verified one, else that of the earliest epoch.
            rank = (stale, not accepted, verdict.trial is not Trial.VERIFIED, verdict.epoch)
            offers[verdict.finding_id].append((rank, replace(chosen, stale=stale)))
        else:
            selection.not_taken["unreviewed"] += 1
    for own in offers.values():
        selection.given.append(min(own, key=lambda offer: offer[0])[1])
        selection.not_taken["otherEpochs"] += len(own) - 1
    selection.given.sort(key=lambda chosen: chosen.priority)
    causes = {(chosen.verdict.request_id, chosen.verdict.epoch) for chosen in selection.given}
    selection.untried = [c for c in selection.untried if (c.verdict.request_id, c.verdict.epoch) in causes]
    if unused := said.keys() - {verdict.key() for verdict in verdicts if not verdict.untried}:
        selection.warnings.append(f"Decisions about no passing fix of this run were not used: {len(unused)}.")
    if decisions and decisions.run not in (None, run.folder.resolve().name):
        selection.warnings.append(f"The decisions were made on a run named {decisions.run}.")
    return selection


def _chosen(
    run: StoredRun,
    verdict: Verdict,
    findings: Mapping[str, Finding],
    replies: Mapping[tuple[str, int, int], str],
    entry: Decision | None,
    stored: Callable[[str], Fix],
) -> Chosen:
    finding, text = findings.get(verdict.finding_id), replies.get((verdict.request_id, verdict.epoch, verdict.attempt))
    damaged = DamagedRunError(f"{run.folder} has a verdict on {verdict.finding_id}, but not its finding and its fix.")
    if finding is None or not text:
        raise damaged
    stale = bool(entry and entry.reply not in (None, digest(text)))
    if verdict.fix:
        return Chosen(finding, verdict, stored(verdict.fix), stale=stale)
    if isinstance(reply := read_reply(text, finding.html), Replacement):
        return Chosen(finding, verdict, None, reply.after, stale)
    if not verdict.untried:
        raise damaged
    return Chosen(finding, verdict, None, stale=stale)
