"""One fix on trial. Evidence is gathered when a check first asks for it, so an early verdict costs little."""

from contextlib import AsyncExitStack

from rammendo.browser.replay.evidence import AxeResults
from rammendo.browser.replay.page import Replay
from rammendo.judge.scene import Scene
from rammendo.model import markup
from rammendo.model.records import Finding


class Case(AsyncExitStack):
    """Use `async with`: on leaving, the page is restored."""

    def __init__(self, finding: Finding, after: str, replay: Replay) -> None:
        super().__init__()
        self.finding, self.after, self.replay = finding, after, replay
        self.observed: Scene | None = None
        self._results: AxeResults | None = None

    async def scene(self) -> Scene:
        """Applies the fix. Raises Misfit."""
        if self.observed is None:
            finding, baseline = self.finding, await self.replay.baseline()
            whole = await restored(finding, self.after, self.replay)
            seen = await self.enter_async_context(self.replay.edited(finding.frame, finding.node, whole))
            self.observed = Scene(finding, seen, baseline)
        return self.observed

    async def results(self) -> AxeResults:
        """axe's results for the page with the fix in it."""
        if self._results is None:
            await self.scene()
            self._results = await self.replay.rescan(self.finding.frame, self.finding.rule)
        return self._results


async def restored(finding: Finding, after: str, replay: Replay) -> str:
    """AFTER with the parts put back that were declared as omitted."""
    if not (finding.children_omitted or finding.attributes_elided):
        return after
    return markup.restore(after, await replay.markup(finding.frame, finding.node))
