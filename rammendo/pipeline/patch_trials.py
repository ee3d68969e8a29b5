"""The trials that a patch needs and its run did not make: corrected wordings, and occurrences that were not tried."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Mapping

from rammendo.model.records import Finding, Reply, Verdict
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.reply_wording import reworded, wordings_of
from rammendo.model.values import PASSING, Trial
from rammendo.patch.selection import Chosen, Correction, Decisions, Selection
from rammendo.pipeline.stages.by_page import findings_by_page, in_jobs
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

    def settle(self, lanes: int | None, browser: str | None, progress: Progress) -> None:
        """What fails its trial is left out. The reply's own wording never stands in for a correction."""
        if not self._subjects:
            return
        from rammendo.util.event_loop import run_to_end

        verdicts, selection = run_to_end(self._try(lanes, browser, progress)), self._selection
        selection.given = [chosen for chosen in selection.given if chosen.finding.id not in verdicts]
        selection.untried = [chosen for chosen in selection.untried if chosen.finding.id not in verdicts]
        failures = defaultdict(list)
        for name, verdict in sorted(verdicts.items()):
            key, subject = _reply_key(verdict), self._subjects[name]
            if verdict.trial not in PASSING or not verdict.fix:
                what = "corrected fix" if key in self._corrections else "fix"
                failures[what, verdict.trial, verdict.reason].append(name)
                selection.not_taken["failedTrial"] += 1
            elif verdict.trial is Trial.VERIFIED or key in self._accepted or self._include_unreviewed:
                selection.given.append(Chosen(subject.finding, verdict, load_fix(self.run.blobs, verdict.fix)))
            else:
                selection.not_taken["unreviewed"] += 1
        selection.given.sort(key=lambda chosen: chosen.priority)
        for (what, trial, reason), (first, *others) in failures.items():
            more = f" and {len(others):,} more" * bool(others)
            selection.warnings.append(f"The {what} for {first}{more} is left out as {trial}: {reason}.")

    async def _try(self, lanes: int | None, browser: str | None, progress: Progress) -> Mapping[str, Verdict]:
        from rammendo.pipeline.stages.shared_sheets import SharedSheets
        from rammendo.workers.lane import WorkerSetup
        from rammendo.workers.local import open_local_workers
        from rammendo.workers.replay_jobs import Attempt, Attempted, TrialJob

        manifest, verdicts = self.run.manifest, {}
        sheets = SharedSheets(self.run)

        def take(ended: list[Attempted]) -> None:
            for record in (record for one in ended for record in one.records if isinstance(record, Verdict)):
                verdicts[record.finding_id] = record
                progress.advance()

        def jobs() -> Iterator[TrialJob]:
            for frozen, findings in findings_by_page(self.run, self._subjects):
                attempts = [Attempt(reply, subjects) for reply, subjects in self._attempts_on(findings)]
                url = findings[0].url
                blind = sheets.blind_spot(url, frozen)
                for some in in_jobs(attempts):
                    yield TrialJob(url, frozen, manifest.enabled_rules, some, manifest.settings.judge.thorough, blind)

        progress.stage("Trying corrections and further occurrences", len(self._subjects))
        setup = WorkerSetup(self.run.blobs.get(manifest.versions.axe_sha256).decode(), manifest.settings.scan, False)
        async with open_local_workers(setup, lanes, browser) as workers:
            await workers.run(jobs(), self.run.blobs, take)
        return verdicts

    def _attempts_on(self, findings: list[Finding]) -> Iterator[tuple[Proposed, tuple[tuple[Finding, Verdict], ...]]]:
        """A list of edits is tried once for all its findings on a page. A replacement is tried on each."""
        together = defaultdict(list)
        for finding in findings:
            verdict = self._subjects[finding.id].verdict.model_copy(update={"untried": False, "fix": None})
            is_shared = isinstance(self._replies[finding.id], EditList)
            together[_reply_key(verdict) if is_shared else finding.id].append((finding, verdict))
        return ((self._replies[subjects[0][0].id], tuple(subjects)) for subjects in together.values())
