"""Tries the chosen fixes together in the frozen pages, and drops those that clash."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rammendo.browser.replay.evidence import AxeResults, Result
from rammendo.judge.remedies import remedy_for
from rammendo.model.records import Finding
from rammendo.patch.check.patched_frame import Clash, PatchedFrame
from rammendo.patch.plan import PatchPlan, all_steps, drop
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Reason
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.interface import Workers
from rammendo.workers.lane import Lane
from rammendo.workers.progress import Progress

# A rule, a frame, and an element's number in the frozen page.
Failure = tuple[str, int, int]
# Fixes that make the very same edits, and so stay or go as one.
Unit = tuple[Proposal, ...]


class Overlay(Blobs):
    """A run's blobs, and some more that are never written to it."""

    def __init__(self, blobs: Blobs, more: Mapping[str, bytes]) -> None:
        super().__init__(blobs.folder.parent)
        self._more = more

    def get(self, name: str) -> bytes:
        return self._more[name] if name in self._more else super().get(name)


@dataclass(frozen=True)
class AxeJob:
    """Ends with axe's results for a frozen page, or with why there are none."""

    url: str
    frozen: str
    more: Mapping[str, bytes]
    rules: tuple[str, ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> tuple[str, AxeResults | str]:
        replay = await lane.replay(Overlay(blobs, self.more), self.frozen, self.rules)
        for _ in range(2):
            try:
                return self.url, await replay.baseline()
            except Exception as error:  # never a pass
                reason = f"{type(error).__name__}: {first_line(error)}"
                await replay.discard()
        return self.lost(reason)

    def lost(self, reason: str) -> tuple[str, AxeResults | str]:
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
        self._frames = {
            unit: {key for step in unit[0].steps for key, _ in plan.instances(step.element)} for unit in self.units
        }
        self._pages = {unit: {url for url, _ in frames} for unit, frames in self._frames.items()}
        self._known: dict[str, set[Failure]] = defaultdict(set)
        for finding in plan.run.read(Finding):
            self._known[finding.url].add((finding.rule, finding.frame, finding.node))
        self._tried: set[str] = set()
        self._replayed: set[str] = set()
        # Pages that cannot be rebuilt even with no fix in them.
        self._broken: dict[str, Trouble | None] = {}
        self._outcomes: dict[tuple[str, frozenset[Unit]], Trouble | None] = {}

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

    async def _largest_sound(self, url: str, kept: list[Unit], more: list[Unit]) -> list[Unit]:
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
            drop(proposal, detail + f" on {url}" * (url != proposal.frame[0]), trouble.reason)

    async def _troubles(self, units: Sequence[Unit], urls: Iterable[str]) -> dict[str, Trouble]:
        chosen = set(units)
        sets = {
            url: [unit for unit in self.units if unit in chosen and url in self._pages[unit]] for url in sorted(urls)
        }
        self._outcomes |= {
            (url, frozenset(own)): self._broken[url] for url, own in sets.items() if own and url in self._broken
        }
        due = {url: own for url, own in sets.items() if own and (url, frozenset(own)) not in self._outcomes}
        staged: dict[str, dict[int, PatchedFrame]] = {}

        def jobs() -> Iterator[AxeJob]:
            for url, own in due.items():
                try:
                    staged[url] = self._patched_frames(url, own)
                except Clash as clash:
                    self._outcomes[url, frozenset(own)] = Trouble(str(clash))
                    self._reached(url)
                else:
                    yield self._job(url, staged[url])

        for url, results in (await self._run(jobs())).items():
            trouble = self._read(url, due[url], staged[url], results)
            if trouble and url not in self._replayed:
                await self._learn_baseline(url)
                trouble = self._read(url, due[url], staged[url], results)
            self._outcomes[url, frozenset(due[url])] = trouble
        return {url: found for url, own in sets.items() if (found := self._outcomes.get((url, frozenset(own))))}

    async def _run(self, jobs: Iterable[AxeJob]) -> dict[str, AxeResults | str]:
        results: dict[str, AxeResults | str] = {}

        def take(ended: tuple[str, AxeResults | str]) -> None:
            results[ended[0]] = ended[1]
            self._reached(ended[0])

        await self.workers.run(jobs, self.plan.run.blobs, take)
        return results

    def _reached(self, url: str) -> None:
        self.progress.advance(url not in self._tried)
        self._tried.add(url)

    async def _learn_baseline(self, url: str) -> None:
        """What the frozen page fails with no fix in it is not new, even if the live page did not fail it."""
        self._replayed.add(url)
        baseline = (await self._run([self._job(url, {})]))[url]
        if isinstance(baseline, str):
            self._broken[url] = self._read(url, (), {}, baseline)
            return
        for result in baseline.violations:
            shared = result.related if remedy_for(result.rule).shared else ()
            self._known[url] |= {result.key, *((result.rule, *place) for place in shared)}

    def _patched_frames(self, url: str, units: Sequence[Unit]) -> dict[int, PatchedFrame]:
        steps = list(all_steps(unit[0] for unit in units))
        frames = {key for unit in units for key in self._frames[unit] if key[0] == url}
        return {key[1]: PatchedFrame(self.plan.finder(key), steps) for key in sorted(frames)}

    def _job(self, url: str, staged: Mapping[int, PatchedFrame]) -> AxeJob:
        more: dict[str, bytes] = {}

        def put(content: bytes) -> str:
            more[name := hashlib.sha256(content).hexdigest()] = content
            return name

        page, frames = self.plan.frozen(url), {}
        for frame in page.frames:
            node = staged[frame.parent].numbers.get(frame.node) if frame.parent in staged else frame.node
            if node is not None and (frame.parent < 0 or frame.parent in frames):
                tree = put(staged[frame.index].tree()) if frame.index in staged else frame.tree
                frames[frame.index] = frame.model_copy(update={"node": node, "tree": tree})
        name = put(page.model_copy(update={"frames": tuple(frames.values())}).model_dump_json().encode())
        return AxeJob(url, name, more, self.plan.run.manifest.enabled_rules)

    def _read(
        self, url: str, units: Sequence[Unit], staged: Mapping[int, PatchedFrame], results: AxeResults | str
    ) -> Trouble | None:
        if isinstance(results, str):
            return Trouble(f"rammendo could not try the fixes together: {results}", Reason.NOT_TRIED)
        findings = (proposal.chosen.finding for unit in units for proposal in unit)
        mended = {(finding.rule, finding.frame, finding.node) for finding in findings if finding.url == url}
        olds = {frame: {new: old for old, new in one.numbers.items()} for frame, one in staged.items()}

        def failure(result: Result, node: int) -> Failure:
            return result.rule, result.frame, olds[result.frame].get(node, -1) if result.frame in olds else node

        for result in results.violations:
            if failure(result, result.node) in mended:
                return Trouble(f"{result.rule} fails again on {result.element}")
            # `region` blames the outermost element that it can, and a wrapper takes over what it wraps.
            same = [result.node, *result.ancestors]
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
