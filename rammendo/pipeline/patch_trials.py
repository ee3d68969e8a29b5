"""The trials that a patch needs and its run did not make: corrected wordings, and occurrences that were not tried."""

import copy
from collections import defaultdict
from collections.abc import Mapping

from rammendo.model.records import Finding, Reply, Verdict
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.reply_wording import reworded, wordings_of
from rammendo.model.values import PASSING, Trial
from rammendo.patch.selection import Chosen, Correction, Decisions, Selection
from rammendo.store.blobs import ScratchBlobs
from rammendo.store.frozen import load_fix
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.seeded import digest
from rammendo.workers.progress import Progress

# A reply's request, epoch and attempt.
ReplyKey = tuple[str, int, int]
Proposed = Replacement | EditList


def _reply_key(verdict: Verdict) -> ReplyKey:
    return verdict.request_id, verdict.epoch, verdict.attempt


class FurtherTrials:
    """`run` then holds the Fixes that the new verdicts name, and `settle` updates the selection."""

    def __init__(
        self, run: StoredRun, selection: Selection, decisions: Decisions | None, include_unreviewed: bool
    ) -> None:
        self.run, self._selection, self._include_unreviewed = copy.copy(run), selection, include_unreviewed
        self.run.blobs = ScratchBlobs(run.blobs)
        self._said = {(one.finding_id, one.epoch): one for one in (decisions.decisions if decisions else ())}
        self._accepted: set[ReplyKey] = set()
        # A correction is made to a reply, so it holds wherever that reply is used.
        self._corrections: dict[ReplyKey, tuple[Correction, ...]] = {}
        wanted = {_reply_key(chosen.verdict) for chosen in selection.given}
        self._texts = {reply.key(): reply.text for reply in run.read(Reply) if reply.key() in wanted}
        for chosen in selection.given:
            self._note_decision(chosen)
        standing = {_reply_key(chosen.verdict) for chosen in selection.given if not chosen.stale}
        self._subjects = {
            chosen.finding.id: chosen for chosen in selection.given if _reply_key(chosen.verdict) in self._corrections
        }
        given = {chosen.finding.id for chosen in selection.given}
        for chosen in selection.untried:
            if chosen.finding.id not in given and _reply_key(chosen.verdict) in standing and self._is_wanted(chosen):
                self._subjects.setdefault(chosen.finding.id, chosen)
        self._replies = {name: self._reply_for(chosen) for name, chosen in self._subjects.items()}

    def _note_decision(self, chosen: Chosen) -> None:
        key, said = _reply_key(chosen.verdict), self._said.get(chosen.verdict.key())
        if said is None or said.reply not in (None, digest(self._texts[key])):
            return
        self._accepted.add(key)
        if said.corrections and self._corrections.setdefault(key, said.corrections) != said.corrections:
            raise UsageError(f"The decisions correct the fix for {chosen.finding.id} in two ways.")

    def _is_wanted(self, chosen: Chosen) -> bool:
        said = self._said.get(chosen.verdict.key())
        return said is None or said.decision == "accept"

    def _reply_for(self, chosen: Chosen) -> Proposed:
        key = _reply_key(chosen.verdict)
        reply = read_reply(self._texts[key], chosen.finding.html)
        assert isinstance(reply, Replacement | EditList)  # it passed a trial
        if key not in self._corrections:
            return reply
        words, numbered = [one.words for one in wordings_of(reply)], dict[int, str]()
        for correction in self._corrections[key]:
            meant = [n for n, was in enumerate(words, 1) if was == correction.was and correction.number in (None, n)]
            if not meant:
                raise UsageError(f"The fix for {chosen.finding.id} has no wording {correction.was!r} to correct.")
            numbered |= dict.fromkeys(meant, correction.now)
        return reworded(reply, numbered)

    def settle(self, lanes: int | None, browser: str | None, progress: Progress) -> dict[str, Verdict]:
        """Returns the new verdicts, by finding id.

        What fails its trial is left out. The reply's own wording never stands in for a correction.
        """
        if not self._subjects:
            return {}
        from rammendo.util.event_loop import run_to_end

        verdicts, selection = run_to_end(self._try(lanes, browser, progress)), self._selection
        verdicts |= self._held_back_by_damage(verdicts)
        findings = {chosen.finding.id: chosen.finding for chosen in (*selection.given, *selection.untried)}
        selection.given = [chosen for chosen in selection.given if chosen.finding.id not in verdicts]
        selection.untried = [chosen for chosen in selection.untried if chosen.finding.id not in verdicts]
        failures = defaultdict(list)
        for name, verdict in sorted(verdicts.items()):
            key = _reply_key(verdict)
            if verdict.trial not in PASSING or not verdict.fix:
                what = "corrected fix" if key in self._corrections else "fix"
                failures[what, verdict.trial, verdict.reason].append(name)
                selection.not_taken["failedTrial"] += 1
            elif verdict.trial is Trial.VERIFIED or key in self._accepted or self._include_unreviewed:
                selection.given.append(Chosen(findings[name], verdict, load_fix(self.run.blobs, verdict.fix)))
            else:
                selection.not_taken["unreviewed"] += 1
        selection.given.sort(key=lambda chosen: chosen.priority)
        for (what, trial, reason), (first, *others) in failures.items():
            more = f" and {len(others):,} more" if others else ""
            selection.warnings.append(f"The {what} for {first}{more} is left out as {trial}: {reason}.")
        return verdicts

    def _held_back_by_damage(self, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """An edit of a style sheet that damages one page cannot be given for the findings of another."""
        from rammendo.judge.after.edited_copy import sheet_edits
        from rammendo.trials.shared_sheets import DAMAGE

        damage = {
            _reply_key(one): one.model_dump(include={"trial", "reason", "reason_code"}, by_alias=False)
            for name, one in sorted(verdicts.items())
            if one.trial in DAMAGE and sheet_edits(self._replies[name])
        }
        return {
            chosen.finding.id: chosen.verdict.model_copy(update=damage[key])
            for chosen in self._selection.given
            if chosen.finding.id not in verdicts and (key := _reply_key(chosen.verdict)) in damage
        }

    async def _try(self, lanes: int | None, browser: str | None, progress: Progress) -> dict[str, Verdict]:
        from rammendo.pipeline.from_run import replay_setup
        from rammendo.trials.planner import Candidate, Judged, Planner
        from rammendo.trials.sample import Sample
        from rammendo.workers.local import open_local_workers

        verdicts: dict[str, Verdict] = {}
        by_reply = defaultdict[ReplyKey, list[str]](list)
        for name, chosen in self._subjects.items():
            by_reply[_reply_key(chosen.verdict)].append(name)

        def read_for(finding: Finding) -> tuple[Verdict, Proposed]:
            return self._subjects[finding.id].verdict.model_copy(update={"untried": False}), self._replies[finding.id]

        def keep(record: Judged) -> None:
            assert isinstance(record, Verdict)  # no control is tried here
            verdicts[record.finding_id] = record
            progress.advance()

        candidates = [
            Candidate(names, names, read_for, reply if isinstance(reply := self._replies[names[0]], EditList) else None)
            for names in by_reply.values()
        ]
        sample = Sample(None, None, Sample.of(self.run.manifest.settings).other_pages)
        planner = Planner(self.run, candidates, sample, keep)
        progress.stage("Trying corrections and further occurrences", len(self._subjects))
        async with open_local_workers(replay_setup(self.run), lanes, browser) as workers:
            await workers.run(planner.jobs(), self.run.blobs, planner.take)
        return verdicts
