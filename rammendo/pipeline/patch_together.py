"""Judges the chosen fixes together in the frozen pages, and drops those that clash."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rammendo.judge.after.patched_copy import PatchedCopy
from rammendo.judge.trial import Attempt, Depth, TrialResult
from rammendo.model.values import PASSING, Trial
from rammendo.patch.check.patched_frame import Clash
from rammendo.patch.check.patched_page import PatchedPage
from rammendo.patch.plan import PatchPlan, drop
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import RefusalKind
from rammendo.patch.scanned import PageKey
from rammendo.trials.job import TrialJob
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress

# Fixes that make the very same edits, and so stay or go as one.
Unit = tuple[Proposal, ...]


@dataclass(frozen=True)
class Trouble:
    what: str
    reason: RefusalKind = RefusalKind.CONFLICT
    # The findings whose fixes no longer pass, and whether it took more than the rules to see the trouble.
    suspects: frozenset[str] = frozenset()
    is_subtle: bool = False


def _crash_in(result: TrialResult) -> str | None:
    return next((reason.words for trial, reason in result.page if trial is Trial.HARNESS_ERROR), None)


def _trouble_in(result: TrialResult) -> Trouble | None:
    if crash := _crash_in(result):
        return Trouble(crash, RefusalKind.NOT_TRIED)
    is_subtle = not result.rules_only
    damage = [reason.words for trial, reason in result.page if trial not in PASSING]
    failed = {name: outcome for name, outcome in result.outcomes.items() if outcome.trial not in PASSING}
    if damage and result.rules_only:
        return Trouble(damage[0])
    for name, outcome in failed.items():
        what = f"the fix for {name} is {outcome.trial}: {outcome.reason}" if is_subtle else outcome.reason
        return Trouble(what, suspects=frozenset(failed), is_subtle=is_subtle)
    return Trouble(f"it does harm: {damage[0]}", is_subtle=True) if damage else None


class Together:
    def __init__(self, plan: PatchPlan, workers: Workers, progress: Progress) -> None:
        self.plan, self.workers, self.progress = plan, workers, progress
        units = defaultdict(list)
        for proposal in plan.standing:
            units[proposal.keys].append(proposal)
        self.units: list[Unit] = [tuple(unit) for unit in units.values()]
        self._pages = {unit: {frame.page for frame in plan.frames_of(unit[0])} for unit in self.units}
        self._tried: set[PageKey] = set()
        # Pages that could not be rebuilt. They are not attempted again.
        self._broken: dict[PageKey, Trouble] = {}
        self._outcomes: dict[tuple[PageKey, frozenset[Unit]], Trouble | None] = {}

    async def sift(self) -> None:
        kept, pages = list(self.units), {page for pages in self._pages.values() for page in pages}
        self.progress.stage("Trying the fixes together", len(pages))
        while troubles := await self._troubles(kept, pages):
            for page in sorted(troubles):
                here = [unit for unit in kept if page in self._pages[unit]]
                sound = [unit for unit in here if troubles[page].suspects.isdisjoint(p.chosen.finding.id for p in unit)]
                if not troubles[page].suspects:
                    sound = await self._largest_sound(page, [], here)
                kept = [unit for unit in kept if unit in sound or unit not in here]
        # One fix can make room for another. Without this, a second patch would find more to change.
        waiting, taken = [unit for unit in self.units if unit not in kept], True
        while taken:
            taken = False
            for unit in list(waiting):
                if not await self._troubles([*kept, unit], self._pages[unit]):
                    kept, taken = [*kept, unit], True
                    waiting.remove(unit)
        for unit in waiting:
            await self._explain(unit, kept)

    async def _largest_sound(self, page: PageKey, kept: list[Unit], more: list[Unit]) -> list[Unit]:
        if not await self._troubles([*kept, *more], [page]):
            return [*kept, *more]
        if len(more) == 1:
            return kept
        half = len(more) // 2
        return await self._largest_sound(page, await self._largest_sound(page, kept, more[:half]), more[half:])

    async def _explain(self, unit: Unit, kept: list[Unit]) -> None:
        """Names the fix that it clashes with: the first with which, and those before it, the trouble shows."""
        page, trouble = min((await self._troubles([*kept, unit], self._pages[unit])).items())
        here = [other for other in kept if page in self._pages[other]]
        low, high = 0, len(here) if trouble.reason is RefusalKind.CONFLICT and not trouble.is_subtle else 0
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await self._troubles([*here[:middle], unit], [page]) else (middle + 1, high)
        where = f"with the fix for {here[low - 1][0].chosen.finding.id}" if low else "made wherever its source is used"
        where = "together with the other fixes" if trouble.is_subtle and here else where
        for proposal in unit:
            detail = f"{where}, {trouble.what}" if trouble.reason is RefusalKind.CONFLICT else trouble.what
            drop(proposal, detail if page.url == proposal.frame.page.url else f"{detail} on {page.url}", trouble.reason)

    async def _troubles(self, units: Sequence[Unit], pages: Iterable[PageKey]) -> dict[PageKey, Trouble]:
        chosen = set(units)
        sets = {
            page: [unit for unit in self.units if unit in chosen and page in self._pages[unit]]
            for page in sorted(pages)
        }
        self._outcomes |= {
            (page, frozenset(own)): self._broken[page] for page, own in sets.items() if own and page in self._broken
        }
        due = {page: own for page, own in sets.items() if own and (page, frozenset(own)) not in self._outcomes}

        def note(page: PageKey, trouble: Trouble | None) -> None:
            self._outcomes[page, frozenset(due.pop(page))] = trouble
            if trouble and trouble.reason is RefusalKind.NOT_TRIED:
                self._broken[page] = trouble
                self.plan.unjudged.pop(page.url, None)
            if page not in self._tried:
                self._tried.add(page)
                self.progress.advance()

        def take(results: list[tuple[PageKey, TrialResult]]) -> None:
            for page, result in results:
                if (crash := _crash_in(result)) and page.url not in self.plan.unjudged:
                    self.plan.unjudged[page.url] = crash  # the page stays due, and only the rules are run there
                else:
                    note(page, _trouble_in(result))

        def jobs() -> Iterator[TrialJob[PageKey]]:
            for page, own in list(due.items()):
                try:
                    yield self._job(page, own)
                except Clash as clash:
                    note(page, Trouble(str(clash)))

        while due:
            await self.workers.run(jobs(), self.plan.run.blobs, take)
        return {page: found for page, own in sets.items() if (found := self._outcomes.get((page, frozenset(own))))}

    def _job(self, page: PageKey, units: Sequence[Unit]) -> TrialJob[PageKey]:
        """Raises Clash."""
        patched, manifest = PatchedPage(self.plan, page, [unit[0] for unit in units]), self.plan.run.manifest
        twins = {index: frame.twins for index, frame in patched.frames.items()}
        here = (one for unit in units for one in unit if one.frame.page == page and one.frame.frame in twins)
        attempt = Attempt(
            PatchedCopy(patched.name, tuple(patched.blobs.values()), twins),
            tuple(proposal.chosen.finding for proposal in here),
            Depth.RULES_ONLY if page.url in self.plan.unjudged else Depth.RULES_FIRST,
        )
        frozen = self.plan.pages.records[page].frozen or ""
        return TrialJob(
            frozen, manifest.enabled_rules, ((page, attempt),), manifest.settings.judge.thorough, manifest.scan_time
        )
