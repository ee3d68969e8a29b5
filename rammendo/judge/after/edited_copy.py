"""The frozen page with a reply's edits made in it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.browser.replay.selectors import PageSelectors
from rammendo.fix.edit_list import compile_edits
from rammendo.fix.parsing import Misfit
from rammendo.fix.replacement import compile_replacement
from rammendo.judge import unsafe
from rammendo.judge.after.interface import Unsafe, Versions
from rammendo.judge.subtract.changes import Change, UntriedRule
from rammendo.model.fix import DOCUMENT, Edit, Fix
from rammendo.model.records import Finding
from rammendo.model.reply import EditList, Replacement, sheet_edits


@dataclass(frozen=True)
class EditedCopy:
    """The findings must be of one document or shadow root. With none, only the edits of style sheets are made."""

    reply: Replacement | EditList
    is_reply = True

    @asynccontextmanager
    async def opened(self, page: Replay, findings: Sequence[Finding]) -> AsyncIterator[Versions]:
        fix = await self._compiled(page, findings[0]) if findings else await self._compiled_for_sheets(page)
        if not fix.edits and not findings:
            yield Versions(page, page, {})
            return
        await page.baseline(findings)
        await page.original.build()
        tree = page.tree(fix.frame)
        async with page.edited(fix):
            yield Versions(page.original, page, {fix.frame: (tree, tree.edited(fix.edits))}, self.ignores)

    def ignores(self, _: int, change: Change) -> bool:
        """A style rule that matches nothing here may match on another page. The planner sees them all."""
        return isinstance(change, UntriedRule) and change.node == DOCUMENT and bool(sheet_edits(self.reply))

    async def _compiled(self, page: Replay, finding: Finding) -> Fix:
        tree = page.tree(finding.frame)
        if isinstance(self.reply, Replacement):
            _refuse(unsafe.added_risk(finding.html, self.reply.after, finding.surroundings))
        else:
            _refuse(unsafe.risk_in_styles(self.reply))
        if finding.node < 0:
            raise Misfit("its element was not frozen")
        if isinstance(self.reply, Replacement):
            return compile_replacement(tree, finding, self.reply.after)
        await page.build()
        root = tree.root_of(finding.node)
        fix = await compile_edits(tree, finding.frame, root, self.reply.edits, PageSelectors(page))
        _refuse(unsafe.risk_in_edits(fix, tree))
        return fix

    async def _compiled_for_sheets(self, page: Replay) -> Fix:
        await page.build()
        edits: list[Edit] = []
        for instruction in sheet_edits(self.reply):
            with suppress(Misfit):  # that rule is in a sheet which this page does not use
                edits += (await compile_edits(page.tree(0), 0, DOCUMENT, [instruction], PageSelectors(page))).edits
        return Fix(frame=0, edits=tuple(edits))


def _refuse(risk: str | None) -> None:
    if risk:
        raise Unsafe(risk)
