"""The job of judging one patched page against the page that was scanned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.judge.pages import judge_pages
from rammendo.model.records import Finding
from rammendo.model.values import PASSING, Trial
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


@dataclass(frozen=True)
class TogetherJob:
    """Ends with what is wrong with the patched page, or None."""

    page: PageKey
    frozen: str
    patched: str
    # The blobs of the patched page that the run lacks, and by frame the twins of its nodes.
    more: Mapping[str, bytes]
    twins: Mapping[int, Sequence[int]]
    fixed: Sequence[Finding]
    rules: tuple[str, ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> tuple[PageKey, Trouble | None]:
        before = await lane.replay(blobs, self.frozen, self.rules)
        for _ in range(2):
            try:
                async with before.beside(Overlay(blobs, self.more), self.patched, self.twins) as after:
                    return self.page, await self._trouble(before, after)
            except Exception as error:  # never a pass
                reason = f"{type(error).__name__}: {first_line(error)}"
                await before.discard()
        return self.lost(reason)

    def lost(self, reason: str) -> tuple[PageKey, Trouble | None]:
        return self.page, Trouble(f"rammendo could not try the fixes together: {reason}", Reason.NOT_TRIED)

    async def _trouble(self, before: Replay, after: Replay) -> Trouble | None:
        judged = await judge_pages(before, after, self.fixed, list(self.twins))
        for failure in judged.new_failures:
            return Trouble(f"{failure.rule} would fail on {failure.element}")
        for finding in self.fixed:
            trial, reason = (judged.findings[finding.id][name] for name in ("trial", "reason"))
            if trial in (Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR):
                return self.lost(str(reason))[1]
            if trial not in PASSING:
                return Trouble(f"the fix for {finding.id} is {trial}: {reason}")
        return Trouble(f"it does harm: {judged.harms[0]}") if judged.harms else None
