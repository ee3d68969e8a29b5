"""The trials that a patch needs and its run did not make: of what decisions changed, and of untried occurrences."""

import copy
from collections import defaultdict
from collections.abc import Mapping

from rammendo.model.records import Finding, Verdict
from rammendo.model.reply import EditList
from rammendo.model.values import PASSING, Trial
from rammendo.patch.amendments import Amendments, Proposed, ReplyKey, reply_key
from rammendo.patch.decisions import Decisions
from rammendo.patch.selection import Chosen, Selection
from rammendo.store.blobs import ScratchBlobs
from rammendo.store.frozen import load_fix
from rammendo.store.run import StoredRun
from rammendo.workers.progress import Progress


class FurtherTrials:
    """`run` then holds the Fixes that the new verdicts name, and `settle` updates the selection."""

    def __init__(
        self, run: StoredRun, selection: Selection, decisions: Decisions | None, include_unreviewed: bool
    ) -> None:
        self.run, self._selection, self._include_unreviewed = copy.copy(run), selection, include_unreviewed
        self.run.blobs = ScratchBlobs(run.blobs)
        self._amendments = Amendments(run, selection, decisions)
        # By finding id: what is to be tried, and the reply to try. Then those with nothing left, and those amended.
        self._subjects: dict[str, Chosen] = {}
        self._replies: dict[str, Proposed] = {}
        self._emptied: set[str] = set()
        self._amended: set[str] = set()
        standing = {reply_key(chosen.verdict) for chosen in selection.given if not chosen.stale}
        given = {chosen.finding.id for chosen in selection.given}
        for chosen in selection.given:
            if not chosen.stale:
                self._consider(chosen)
        for chosen in selection.untried:
            is_open = chosen.finding.id not in given and chosen.finding.id not in self._subjects
            if is_open and reply_key(chosen.verdict) in standing and not self._amendments.is_refused(chosen):
                self._consider(chosen)

    def _consider(self, chosen: Chosen) -> None:
        name, reply = chosen.finding.id, self._amendments.amended(chosen)
        if reply is None:
            self._emptied.add(name)
            return
        if reply != self._amendments.original(chosen):
            self._amended.add(name)
        if name in self._amended or chosen.verdict.untried:
            self._subjects[name], self._replies[name] = chosen, reply

    def _drop_emptied(self) -> None:
        selection = self._selection
        gone = sorted(chosen.finding.id for chosen in selection.given if chosen.finding.id in self._emptied)
        selection.given = [chosen for chosen in selection.given if chosen.finding.id not in self._emptied]
        selection.untried = [chosen for chosen in selection.untried if chosen.finding.id not in self._emptied]
        if gone:
            selection.not_taken["rejected"] += len(gone)
            selection.warnings.append(
                f"The fix for {_named(gone)} is left out: its edits were rejected in another fix."
            )

    def settle(self, lanes: int | None, browser: str | None, progress: Progress) -> dict[str, Verdict]:
        """Returns the new verdicts, by finding id.

        What fails its trial is left out. A reply as it was never stands in for what a decision made of it.
        """
        self._drop_emptied()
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
            key = reply_key(verdict)
            if verdict.trial not in PASSING or not verdict.fix:
                how = ", as the decisions leave it," if name in self._amended else ""
                failures[how, verdict.trial, verdict.reason].append(name)
                selection.not_taken["failedTrial"] += 1
            elif verdict.trial is Trial.VERIFIED or key in self._amendments.accepted or self._include_unreviewed:
                selection.given.append(Chosen(findings[name], verdict, load_fix(self.run.blobs, verdict.fix)))
            else:
                selection.not_taken["unreviewed"] += 1
        selection.given.sort(key=lambda chosen: chosen.priority)
        for (how, trial, reason), names in failures.items():
            selection.warnings.append(f"The fix for {_named(names)}{how} is left out as {trial}: {reason}.")
        return verdicts

    def _held_back_by_damage(self, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """An edit of a style sheet that damages one page cannot be given for the findings of another."""
        from rammendo.model.reply import sheet_edits
        from rammendo.trials.shared_sheets import DAMAGE

        damage = {
            reply_key(one): one.model_dump(include={"trial", "reason", "reason_code"}, by_alias=False)
            for name, one in sorted(verdicts.items())
            if one.trial in DAMAGE and sheet_edits(self._replies[name])
        }
        return {
            chosen.finding.id: chosen.verdict.model_copy(update=damage[key])
            for chosen in self._selection.given
            if chosen.finding.id not in verdicts and (key := reply_key(chosen.verdict)) in damage
        }

    async def _try(self, lanes: int | None, browser: str | None, progress: Progress) -> dict[str, Verdict]:
        from rammendo.pipeline.from_run import replay_setup
        from rammendo.trials.planner import Candidate, Judged, Planner
        from rammendo.trials.sample import Sample
        from rammendo.workers.local import open_local_workers

        verdicts: dict[str, Verdict] = {}
        by_reply = defaultdict[tuple[ReplyKey, str], list[str]](list)
        for name, chosen in self._subjects.items():
            # A decision can leave one reply other edits on one page than on the next.
            edits = reply.edits if isinstance(reply := self._replies[name], EditList) else ()
            by_reply[reply_key(chosen.verdict), repr(edits)].append(name)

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
        progress.stage("Trying decisions and further occurrences", len(self._subjects))
        async with open_local_workers(replay_setup(self.run), lanes, browser) as workers:
            await workers.run(planner.jobs(), self.run.blobs, planner.take)
        return verdicts


def _named(finding_ids: list[str]) -> str:
    return finding_ids[0] + (f" and {len(finding_ids) - 1:,} more" if len(finding_ids) > 1 else "")
