"""Tries the chosen fixes together in the frozen pages, and drops those that clash."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rammendo.browser.replay.evidence import AxeResults, Result
from rammendo.judge.remedies import remedy_for
from rammendo.model.records import Finding
from rammendo.patch.check.patched_frame import Clash, PatchedFrame
from rammendo.patch.check.patched_page import Overlay, PatchedPage
from rammendo.patch.plan import PatchPlan, drop
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Reason
from rammendo.patch.scanned import FrameKey, PageKey
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.interface import Workers
from rammendo.workers.lane import Lane
from rammendo.workers.progress import Progress

# A rule, a frame, and an element's number in the frozen page.
Failure = tuple[str, int, int]
# Fixes that make the very same edits, and so stay or go as one.
Unit = tuple[Proposal, ...]


@dataclass(frozen=True)
class AxeJob:
    """Ends with axe's results for a frozen page, or with why there are none."""

    url: PageKey
    frozen: str
    more: Mapping[str, bytes]
    rules: tuple[str, ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> tuple[PageKey, AxeResults | str]:
        replay = await lane.replay(Overlay(blobs, self.more), self.frozen, self.rules)
        for _ in range(2):
            try:
                return self.url, await replay.baseline()
            except Exception as error:  # never a pass
                reason = f"{type(error).__name__}: {first_line(error)}"
                await replay.discard()
        return self.lost(reason)

    def lost(self, reason: str) -> tuple[PageKey, AxeResults | str]:
        return self.url, reason


@dataclass(frozen=True)
class Trouble:
    what: str
    reason: Reason = Reason.CONFLICT


class Together:
    def __init__(self, plan: PatchPlan, workers: Workers, progress: Progress) -> None:
        self.plan, self.workers, self.progress = plan, workers, progress
        units = defaultdict(list)
        for proposal in plan.standing:
            units[proposal.keys].append(proposal)
        self.units: list[Unit] = [tuple(unit) for unit in units.values()]
        self._pages = {unit: {frame.page for frame in plan.frames_of(unit[0])} for unit in self.units}
        self._known: dict[PageKey, set[Failure]] = defaultdict(set)
        for finding in plan.run.read(Finding):
            self._known[FrameKey.of(finding).page].add((finding.rule, finding.frame, finding.node))
        self._tried: set[PageKey] = set()
        self._replayed: set[PageKey] = set()
        # Pages that cannot be rebuilt even with no fix in them.
        self._broken: dict[PageKey, Trouble | None] = {}
        self._outcomes: dict[tuple[PageKey, frozenset[Unit]], Trouble | None] = {}

    async def sift(self) -> None:
        kept, urls = list(self.units), {url for pages in self._pages.values() for url in pages}
        self.progress.stage("Trying the fixes together", len(urls))
        while troubles := await self._troubles(kept, urls):
            for url in sorted(troubles):
                here = [unit for unit in kept if url in self._pages[unit]]
                sound = await self._largest_sound(url, [], here)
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

    async def _largest_sound(self, url: PageKey, kept: list[Unit], more: list[Unit]) -> list[Unit]:
        if not await self._troubles([*kept, *more], [url]):
            return [*kept, *more]
        if len(more) == 1:
            return kept
        half = len(more) // 2
        return await self._largest_sound(url, await self._largest_sound(url, kept, more[:half]), more[half:])

    async def _explain(self, unit: Unit, kept: list[Unit]) -> None:
        """Names the fix that it clashes with: the first with which, and those before it, the trouble shows."""
        url, trouble = min((await self._troubles([*kept, unit], self._pages[unit])).items())
        here = [other for other in kept if url in self._pages[other]]
        low, high = 0, len(here) if trouble.reason is Reason.CONFLICT else 0
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await self._troubles([*here[:middle], unit], [url]) else (middle + 1, high)
        where = f"with the fix for {here[low - 1][0].chosen.finding.id}" if low else "made wherever its source is used"
        for proposal in unit:
            detail = f"{where}, {trouble.what}" if trouble.reason is Reason.CONFLICT else trouble.what
            drop(proposal, detail + f" on {url.url}" * (url.url != proposal.frame.page.url), trouble.reason)

    async def _troubles(self, units: Sequence[Unit], urls: Iterable[PageKey]) -> dict[PageKey, Trouble]:
        chosen = set(units)
        sets = {
            url: [unit for unit in self.units if unit in chosen and url in self._pages[unit]] for url in sorted(urls)
        }
        self._outcomes |= {
            (url, frozenset(own)): self._broken[url] for url, own in sets.items() if own and url in self._broken
        }
        due = {url: own for url, own in sets.items() if own and (url, frozenset(own)) not in self._outcomes}
        staged: dict[PageKey, Mapping[int, PatchedFrame]] = {}

        def jobs() -> Iterator[AxeJob]:
            for url, own in due.items():
                try:
                    patched = PatchedPage(self.plan, url, [unit[0] for unit in own])
                except Clash as clash:
                    self._outcomes[url, frozenset(own)] = Trouble(str(clash))
                    self._reached(url)
                else:
                    staged[url] = patched.frames
                    yield AxeJob(url, patched.name, patched.blobs, self.plan.run.manifest.enabled_rules)

        for url, results in (await self._run(jobs())).items():
            trouble = self._read(url, due[url], staged[url], results)
            if trouble and url not in self._replayed:
                await self._learn_baseline(url)
                trouble = self._read(url, due[url], staged[url], results)
            self._outcomes[url, frozenset(due[url])] = trouble
        return {url: found for url, own in sets.items() if (found := self._outcomes.get((url, frozenset(own))))}

    async def _run(self, jobs: Iterable[AxeJob]) -> dict[PageKey, AxeResults | str]:
        results: dict[PageKey, AxeResults | str] = {}

        def take(ended: tuple[PageKey, AxeResults | str]) -> None:
            results[ended[0]] = ended[1]
            self._reached(ended[0])

        await self.workers.run(jobs, self.plan.run.blobs, take)
        return results

    def _reached(self, url: PageKey) -> None:
        self.progress.advance(url not in self._tried)
        self._tried.add(url)

    async def _learn_baseline(self, url: PageKey) -> None:
        """What the frozen page fails with no fix in it is not new, even if the live page did not fail it."""
        self._replayed.add(url)
        job = AxeJob(url, self.plan.pages.records[url].frozen or "", {}, self.plan.run.manifest.enabled_rules)
        baseline = (await self._run([job]))[url]
        if isinstance(baseline, str):
            self._broken[url] = self._read(url, (), {}, baseline)
            return
        for result in baseline.violations:
            shared = result.related if result.rule in remedy_for(result.rule).clashing else ()
            self._known[url] |= {result.key, *((result.rule, *place) for place in shared)}

    def _read(
        self, url: PageKey, units: Sequence[Unit], staged: Mapping[int, PatchedFrame], results: AxeResults | str
    ) -> Trouble | None:
        if isinstance(results, str):
            return Trouble(f"rammendo could not try the fixes together: {results}", Reason.NOT_TRIED)
        findings = (proposal.chosen.finding for unit in units for proposal in unit)
        mended = {
            (finding.rule, finding.frame, finding.node) for finding in findings if FrameKey.of(finding).page == url
        }
        olds = {frame: {new: old for old, new in one.numbers.items()} for frame, one in staged.items()}

        def failure(result: Result, node: int) -> Failure:
            return result.rule, result.frame, olds[result.frame].get(node, -1) if result.frame in olds else node

        for result in results.violations:
            if failure(result, result.node) in mended:
                return Trouble(f"{result.rule} fails again on {result.element}")
            # `region` blames the outermost element that it can, and a wrapper takes over what it wraps.
            same = [result.node, *_around(staged.get(result.frame), result.node)]
            if failure(result, result.node)[2] < 0:
                same += _inside(staged[result.frame], result.node)
            if not any(failure(result, node) in self._known[url] for node in same):
                return Trouble(f"{result.rule} would fail on {result.element}")
        return None


def _inside(patched: PatchedFrame, wrapper: int) -> list[int]:
    found = {wrapper}
    for number in range(wrapper + 1, len(patched.entries)):
        if patched.entries[number][0] not in found:
            break
        found.add(number)
    return sorted(found)


def _around(patched: PatchedFrame | None, number: int) -> Iterator[int]:
    while patched and (number := patched.entries[number][0]) >= 0:
        yield number
