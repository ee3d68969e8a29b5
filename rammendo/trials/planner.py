"""Plans the trials of some replies page by page, and joins what comes back into records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

from rammendo.judge.after.edited_copy import EditedCopy
from rammendo.judge.trial import Attempt, Depth, TrialResult
from rammendo.judge.verdict import Outcome
from rammendo.model.reasons import ReasonCode
from rammendo.model.records import ControlTrial, Finding, Verdict
from rammendo.model.reply import EditList, Replacement, sheet_edits
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.trials.by_page import findings_by_page, in_jobs
from rammendo.trials.job import TrialJob
from rammendo.trials.sample import Sample, first_and_others
from rammendo.trials.shared_sheets import JoinedTrials, SheetUsers
from rammendo.trials.variants import in_later_variants, over_all_variants

Judged = Verdict | ControlTrial
NOT_SAMPLED = {
    "untried": True,
    "reason": "the fix was tried on other occurrences of the same cause; see --occurrences",
    "reason_code": ReasonCode.NOT_SAMPLED,
}


@dataclass(frozen=True, eq=False)
class Candidate:
    """One answer that is to be judged."""

    # The findings that it serves, first the one that was asked about, and those of them that lack a verdict.
    serves: Sequence[str]
    due: Collection[str]
    # For one finding: the record of what the text alone shows, and the reply if it is to be tried.
    read: Callable[[Finding], tuple[Judged, Replacement | EditList | None]]
    # The reply, if it is a list of edits. That is tried once for all its findings on a page.
    edits: EditList | None = None
    depth: Depth = Depth.FULL


@dataclass
class _Pending:
    """A record that lacks only its trials."""

    record: Judged
    # By the name of each later variant that shows the finding. `awaited` counts those that are under way.
    later: dict[str, Outcome | None]
    awaited: int = 0
    first: Outcome | None = None


class Planner:
    """Run its `jobs`, and hand their results to `take`. Each record goes to `keep` once it is final."""

    def __init__(
        self, run: StoredRun, candidates: Sequence[Candidate], sample: Sample, keep: Callable[[Judged], None]
    ) -> None:
        self._run, self._sample, self._keep = run, sample, keep
        self._candidates_of = defaultdict[str, list[Candidate]](list)
        for candidate in candidates:
            for finding_id in candidate.due:
                self._candidates_of[finding_id].append(candidate)
        self._sheet_users = SheetUsers(run)
        self._chosen: dict[Candidate, set[str]] = {}
        # By URL, the replies to try there though the page has none of their findings.
        self._guests = defaultdict[str, list[Candidate]](list)
        # For the replies that edit style sheets: their results, and how many pages and attempts are still to come.
        self._joined: dict[Candidate, JoinedTrials] = {}
        self._awaited = Counter[Candidate]()
        self._choose(candidates)
        self._keys = count()
        # The attempts that are under way: each with its page's URL, or with the name of its later variant.
        self._attempts: dict[int, tuple[Candidate, str]] = {}
        self._variant_attempts: dict[int, tuple[Candidate, str]] = {}
        self._pending: dict[tuple[Candidate, str], _Pending] = {}

    def _choose(self, candidates: Sequence[Candidate]) -> None:
        by_pages = {one for one in candidates if one.edits or not self._sample.occurrences}
        places = defaultdict[Candidate, dict[tuple[str, str | None], list[str]]](lambda: defaultdict(list))
        for finding in self._run.read(Finding) if by_pages else ():
            for candidate in by_pages.intersection(self._candidates_of.get(finding.id, ())):
                places[candidate][finding.url, finding.variant].append(finding.id)
        for candidate in candidates:
            if candidate not in places:
                self._chosen[candidate] = first_and_others(candidate.serves, self._sample.occurrences)
                continue
            chosen = first_and_others(list(places[candidate]), self._sample.pages)
            self._chosen[candidate] = {finding_id for place in chosen for finding_id in places[candidate][place]}
            if candidate.edits and sheet_edits(candidate.edits):
                self._add_other_pages(candidate, [url for url, _ in chosen])

    def _add_other_pages(self, candidate: Candidate, urls: Sequence[str]) -> None:
        others = self._sheet_users.others(set(urls))
        tried = others[: self._sample.other_pages]
        left_out = f"; of {len(others):,} other pages that use these sheets, {len(tried)} were tried"
        self._joined[candidate] = JoinedTrials(left_out if len(tried) < len(others) else "")
        self._awaited[candidate] = len(urls) + len(tried)
        for url in tried:
            self._guests[url].append(candidate)

    def jobs(self) -> Iterator[TrialJob[int]]:
        pages = self._sheet_users.pages
        for frozen, findings in findings_by_page(self._run, self._candidates_of):
            url = findings[0].url
            guests = self._guests.pop(url, []) if url in pages and pages[url].frozen == frozen else []
            yield from self._jobs_on(url, frozen, findings, guests)
        for url, guests in self._guests.items():
            yield from self._jobs_on(url, pages[url].frozen or "", [], guests)

    def _jobs_on(
        self, url: str, frozen: str, findings: Sequence[Finding], guests: Sequence[Candidate]
    ) -> Iterator[TrialJob[int]]:
        planned = [*self._attempts_on(frozen, findings)]
        planned += [(guest, Attempt(EditedCopy(guest.edits))) for guest in guests if guest.edits]
        keyed = defaultdict[str, list[tuple[int, Attempt]]](list)
        for candidate, attempt in planned:
            self._attempts[key := next(self._keys)] = (candidate, url)
            keyed[frozen].append((key, attempt))
            for name, later in in_later_variants(attempt):
                self._variant_attempts[key := next(self._keys)] = (candidate, name)
                keyed[self._sheet_users.pages[url].frozen_copies()[name]].append((key, later))
                for finding in later.findings:
                    self._pending[candidate, finding.id].awaited += 1
        # This page was awaited as one, and its attempts take its place.
        attempts = Counter(candidate for candidate, _ in planned)
        here = {
            one for finding in findings for one in self._candidates_of[finding.id] if finding.id in self._chosen[one]
        }
        for candidate in self._joined.keys() & {*here, *guests}:
            self._awaited[candidate] += attempts[candidate] - 1
            self._finish_if_joined(candidate)
        manifest = self._run.manifest
        for copy, on_copy in keyed.items():
            for some in in_jobs(on_copy):
                yield TrialJob(copy, manifest.enabled_rules, some, manifest.settings.judge.thorough, manifest.scan_time)

    def _attempts_on(self, frozen: str, findings: Sequence[Finding]) -> Iterator[tuple[Candidate, Attempt]]:
        blobs = self._run.blobs
        tree_of = cache(lambda frame: FrozenPage.load(blobs, frozen).tree(blobs, frame))
        # A list of edits applies in its findings' own document or shadow root.
        by_root = defaultdict[tuple[Candidate, int, int], list[Finding]](list)
        for finding in findings:
            for candidate in self._candidates_of[finding.id]:
                record, reply = candidate.read(finding)
                if reply is None:
                    self._keep(record)
                elif finding.id not in self._chosen[candidate]:
                    self._keep(record.model_copy(update=NOT_SAMPLED))
                else:
                    self._pending[candidate, finding.id] = _Pending(record, dict.fromkeys(finding.variants[1:]))
                    if candidate.edits:
                        root = tree_of(finding.frame).root_of(finding.node) if finding.node >= 0 else finding.node
                        by_root[candidate, finding.frame, root].append(finding)
                    else:
                        yield candidate, Attempt(EditedCopy(reply), (finding,), candidate.depth)
        for (candidate, *_), together in by_root.items():
            if candidate.edits:
                yield candidate, Attempt(EditedCopy(candidate.edits), tuple(together))

    def take(self, results: Sequence[tuple[int, TrialResult]]) -> None:
        for key, result in results:
            if key in self._variant_attempts:
                self._take_variant(*self._variant_attempts.pop(key), result)
                continue
            candidate, url = self._attempts.pop(key)
            if candidate not in self._joined:
                self._finish(candidate, result.outcomes)
                continue
            self._joined[candidate].results.append((url, result))
            self._awaited[candidate] -= 1
            self._finish_if_joined(candidate)

    def _take_variant(self, candidate: Candidate, name: str, result: TrialResult) -> None:
        for finding_id, outcome in result.outcomes.items():
            pending = self._pending[candidate, finding_id]
            pending.later[name] = outcome
            pending.awaited -= 1
            self._keep_if_final(candidate, finding_id)

    def _finish_if_joined(self, candidate: Candidate) -> None:
        if not self._awaited[candidate]:
            self._finish(candidate, dict(self._joined.pop(candidate).outcomes()))

    def _finish(self, candidate: Candidate, outcomes: dict[str, Outcome]) -> None:
        for finding_id, outcome in outcomes.items():
            self._pending[candidate, finding_id].first = outcome
            self._keep_if_final(candidate, finding_id)

    def _keep_if_final(self, candidate: Candidate, finding_id: str) -> None:
        pending = self._pending[candidate, finding_id]
        if pending.first and not pending.awaited:
            del self._pending[candidate, finding_id]
            self._keep(pending.record.model_copy(update=dict(over_all_variants(pending.first, pending.later))))
