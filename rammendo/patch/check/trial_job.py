"""The job of judging one patched page against the page that was scanned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.judge.outcomes import new_failures
from rammendo.judge.pages import judge_pages
from rammendo.model.records import Finding
from rammendo.model.values import PASSING
from rammendo.patch.check.patched_page import Overlay
from rammendo.patch.refusal import Reason
from rammendo.patch.scanned import PageKey
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.lane import Lane


@dataclass(frozen=True)
class Trouble:
    what: str
    reason: Reason = Reason.CONFLICT
    # The findings whose fixes no longer pass, and whether it took the full judge to see the trouble.
    suspects: frozenset[str] = frozenset()
    is_subtle: bool = False


@dataclass(frozen=True)
class PageTrial:
    page: PageKey
    trouble: Trouble | None
    # Why only axe could be run, if the full judge did not finish.
    unjudged: str | None = None


@dataclass(frozen=True)
class TogetherJob:
    page: PageKey
    frozen: str
    patched: str
    # The blobs of the patched page that the run lacks, and by frame the twins of its nodes.
    more: Mapping[str, bytes]
    twins: Mapping[int, Sequence[int]]
    fixed: Sequence[Finding]
    rules: tuple[str, ...]
    axe_only: bool
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> PageTrial:
        before, passes_axe = await lane.replay(blobs, self.frozen, self.rules), False
        for last_chance in (False, True):
            try:
                async with before.beside(Overlay(blobs, self.more), self.patched, self.twins) as after:
                    if (trouble := await self._by_axe(before, after)) or self.axe_only:
                        return PageTrial(self.page, trouble)
                    passes_axe = True
                    return PageTrial(self.page, await self._by_judge(before, after))
            except Exception as error:  # whatever it is, the account must say it
                reason = f"{type(error).__name__}: {first_line(error)}"
                await before.discard()
                if last_chance or (passes_axe and not before.may_recover(error)):
                    break
        return PageTrial(self.page, None, reason) if passes_axe else self.lost(reason)

    def lost(self, reason: str) -> PageTrial:
        return PageTrial(self.page, Trouble(f"rammendo could not try the fixes together: {reason}", Reason.NOT_TRIED))

    async def _by_axe(self, before: Replay, after: Replay) -> Trouble | None:
        """Most clashes show here, at a fraction of the judge's cost."""
        baseline, results = await before.baseline(), await after.baseline()
        trees = {frame: (before.tree(frame), after.tree(frame)) for frame in self.twins}
        for failure in new_failures(baseline, results, trees):
            return Trouble(f"{failure.rule} would fail on {failure.element}")
        back = {one.id: found for one in self.fixed if (found := results.failing.get((one.rule, one.frame, one.node)))}
        for failure in back.values():
            return Trouble(f"{failure.rule} fails again on {failure.element}", suspects=frozenset(back))
        return None

    async def _by_judge(self, before: Replay, after: Replay) -> Trouble | None:
        judged = await judge_pages(before, after, self.fixed, list(self.twins))
        failed = {name: one for name, one in judged.findings.items() if one["trial"] not in PASSING}
        for name, outcome in failed.items():
            what = f"the fix for {name} is {outcome['trial']}: {outcome['reason']}"
            return Trouble(what, suspects=frozenset(failed), is_subtle=True)
        return Trouble(f"it does harm: {judged.harms[0]}", is_subtle=True) if judged.harms else None
