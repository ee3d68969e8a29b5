"""Joins each finding to its request, replies and verdicts. It holds offsets, so a run of any size fits in memory."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from rammendo.model.records import Finding, Reply, Request, Retried, Verdict
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.values import PASSING, Blame, Classification
from rammendo.report.detail import outcome_of
from rammendo.store.run import StoredRun


@dataclass(frozen=True)
class FindingResult:
    """How one finding ended in one epoch, or in an attempt that a later one replaced."""

    outcome: str
    epoch: int | None = None
    reply: Reply | None = None
    verdict: Verdict | None = None

    @property
    def group(self) -> str:
        """A key of wording.GROUPS. The summary counts the answers by the same groups."""
        if self.verdict is None:
            return "unmeasured" if self.epoch else "not_selected"
        if self.verdict.trial in PASSING:
            return self.outcome
        if self.verdict.classification is Classification.UNRESOLVED:
            return "declined"
        return "failed" if self.verdict.blame is Blame.MODEL else "unmeasured"

    def fix(self, finding: Finding) -> Replacement | EditList | None:
        read = self.reply and read_reply(self.reply.text, finding.html)
        return read if isinstance(read, Replacement | EditList) else None


class AnswerIndex:
    def __init__(self, run: StoredRun) -> None:
        self._run = run
        # By finding id.
        self.requests = {found: at for at, request in run.located(Request) for found in request.finding_ids}
        self._replies: dict[str, list[int]] = defaultdict(list)
        self._verdicts: dict[str, list[tuple[type[Verdict], int]]] = defaultdict(list)
        for offset, reply in run.located(Reply):
            for finding_id in reply.finding_ids:
                self._replies[finding_id].append(offset)
        for kind in (Retried, Verdict):
            for offset, verdict in run.located(kind):
                self._verdicts[verdict.finding_id].append((kind, offset))
        # Cached, as one reply can serve a finding on every page, and is then long.
        self._reply_at = lru_cache(maxsize=512)(lambda offset: run.at(Reply, offset))

    def results(self, finding: Finding) -> list[FindingResult]:
        """One for each epoch, or a single one that says why no fix was asked for."""
        return self.history(finding)[0]

    def history(self, finding: Finding) -> tuple[list[FindingResult], list[FindingResult]]:
        """The results, and the attempts that do not count."""
        replies = {(r.epoch, r.attempt): r for r in map(self._reply_at, self._replies.get(finding.id, ()))}
        if reason := self._why_not_due(finding, bool(replies)):
            return [FindingResult(reason)], []
        verdicts = [self._run.at(kind, offset) for kind, offset in self._verdicts.get(finding.id, ())]
        judged = {(v.epoch, v.attempt): v for v in verdicts}
        attempts = {
            key: FindingResult(
                outcome_of(judged[key]) if key in judged else "not_judged", key[0], reply, judged.get(key)
            )
            for key, reply in sorted(replies.items())
        }
        counted = {key[0]: key for key in attempts} | {
            v.epoch: (v.epoch, v.attempt) for v in verdicts if not isinstance(v, Retried)
        }
        epochs = range(1, max([self._run.manifest.settings.ask.epochs, *counted]) + 1)
        results = [attempts.pop(counted.get(epoch, (0, 0)), FindingResult("not_asked", epoch)) for epoch in epochs]
        return results, list(attempts.values())

    def _why_not_due(self, finding: Finding, replied: bool) -> str | None:
        manifest = self._run.manifest
        in_scope = finding.third_party is False or manifest.settings.questions.ask_about == "all"
        if replied or finding.id in self.requests or (in_scope and not manifest.planned):
            return "dry_run" if manifest.settings.dry_run else None
        return "not_sampled" if in_scope else "third_party" if finding.third_party else "owner_unknown"
