"""The job of taking pictures of a whole frozen page, without its fixes and with all of them together."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.browser.replay.selectors import PageSelectors
from rammendo.fix.edit_list import compile_edits
from rammendo.fix.parsing import Misfit
from rammendo.model.fix import DOCUMENT, AddCss, Edit, Fix, SetDeclaration
from rammendo.model.records import Picture
from rammendo.model.reply_edits import Instruction
from rammendo.model.tree import Tree
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.lane import Lane


@dataclass(frozen=True)
class WholePageJob:
    frozen: str
    rules: tuple[str, ...]
    # That of one of the page's findings, to which the pictures are added.
    picture: Picture
    # The page's own fixes, and the edits of style sheets that any page of its site has.
    fixes: tuple[Fix, ...]
    sheet_edits: tuple[Instruction, ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[Picture]:
        replay = await lane.replay(blobs, self.frozen, self.rules)
        try:
            before = blobs.put(await replay.whole_picture())
            edits = [*markup_together(replay.tree(0), self.fixes), *await self._styles(replay)]
            after = blobs.put(await replay.whole_picture(Fix(frame=0, edits=tuple(edits))))
        except Exception as error:  # a missing picture is recorded, and costs no verdict
            await replay.discard()
            return self.lost(f"{type(error).__name__}: {first_line(error)}")
        return [self.picture.model_copy(update={"page_before": before, "page_after": after})]

    def lost(self, reason: str) -> list[Picture]:
        return [self.picture.model_copy(update={"page_problem": reason})]

    async def _styles(self, replay: Replay) -> list[Edit]:
        edits: list[Edit] = []
        for instruction in self.sheet_edits:
            with suppress(Misfit):  # that rule is in a sheet which this page does not use
                edits += (await compile_edits(replay.tree(0), 0, DOCUMENT, [instruction], PageSelectors(replay))).edits
        return edits


def markup_together(tree: Tree, fixes: Sequence[Fix]) -> list[Edit]:
    """Each fix numbers its new nodes from the same start. One that moves what an earlier one has moved is left out."""
    start, moved, edits = tree.next_number, set[int](), list[Edit]()
    for fix in fixes:
        own = list(_renumbered(fix, start, tree.next_number - start))
        moves = {edit.node for edit in own if edit.kind == "move" or edit.kind == "remove"}
        if moved.isdisjoint(moves):
            with suppress(ValueError):  # the sibling that it goes before has been moved
                tree = tree.edited(own)
                moved |= moves
                edits += own
    return edits


def _renumbered(fix: Fix, first_new: int, shift: int) -> Iterator[Edit]:
    for edit in fix.edits:
        if not isinstance(edit, SetDeclaration | AddCss):
            numbers = {
                name: value for name, value in edit if name in ("node", "parent", "before") and value is not None
            }
            yield edit.model_copy(update={name: n + shift for name, n in numbers.items() if n >= first_new})
