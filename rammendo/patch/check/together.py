"""Judges the chosen fixes together in the frozen pages, and drops those that clash."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rammendo.patch.check.patched_frame import Clash
from rammendo.patch.check.patched_page import PatchedPage
from rammendo.patch.check.trial_job import PageTrial, TogetherJob, Trouble
from rammendo.patch.plan import PatchPlan, drop
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Reason
from rammendo.patch.scanned import PageKey
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress

# Fixes that make the very same edits, and so stay or go as one.
Unit = tuple[Proposal, ...]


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
        low, high = 0, len(here) if trouble.reason is Reason.CONFLICT and not trouble.is_subtle else 0
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await self._troubles([*here[:middle], unit], [page]) else (middle + 1, high)
        where = f"with the fix for {here[low - 1][0].chosen.finding.id}" if low else "made wherever its source is used"
        where = "together with the other fixes" if trouble.is_subtle and here else where
        for proposal in unit:
            detail = f"{where}, {trouble.what}" if trouble.reason is Reason.CONFLICT else trouble.what
            drop(proposal, detail + f" on {page.url}" * (page.url != proposal.frame.page.url), trouble.reason)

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

        def take(trial: PageTrial) -> None:
            page = trial.page
            self._outcomes[page, frozenset(due[page])] = trial.trouble
            if trial.trouble and trial.trouble.reason is Reason.NOT_TRIED:
                self._broken[page] = trial.trouble
            if trial.unjudged:
                self.plan.unjudged[page.url] = trial.unjudged
            self.progress.advance(page not in self._tried)
            self._tried.add(page)

        def jobs() -> Iterator[TogetherJob]:
            for page, own in due.items():
                try:
                    yield self._job(page, own)
                except Clash as clash:
                    take(PageTrial(page, Trouble(str(clash))))

        await self.workers.run(jobs(), self.plan.run.blobs, take)
        return {page: found for page, own in sets.items() if (found := self._outcomes.get((page, frozenset(own))))}

    def _job(self, page: PageKey, units: Sequence[Unit]) -> TogetherJob:
        """Raises Clash."""
        patched = PatchedPage(self.plan, page, [unit[0] for unit in units])
        return TogetherJob(
            page=page,
            frozen=self.plan.pages.records[page].frozen or "",
            patched=patched.name,
            more=patched.blobs,
            twins={index: frame.twins for index, frame in patched.frames.items()},
            fixed=[
                p.chosen.finding
                for unit in units
                for p in unit
                if p.frame.page == page and p.frame.frame in patched.frames
            ],
            rules=self.plan.run.manifest.enabled_rules,
            axe_only=page.url in self.plan.unjudged,
        )
