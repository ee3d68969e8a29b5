"""The frozen page as patched source files would render it."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from rammendo.browser.replay.page import Replay
from rammendo.judge.after.interface import Versions
from rammendo.model.records import Finding
from rammendo.store.blobs import ScratchBlobs


@dataclass(frozen=True)
class PatchedCopy:
    frozen: str
    # The blobs of that frozen page which the run lacks.
    new_blobs: tuple[bytes, ...]
    # By each frame that was patched, the numbers that its nodes have in the scanned page.
    twins: Mapping[int, Sequence[int]]
    is_reply = False

    @asynccontextmanager
    async def opened(self, page: Replay, findings: Sequence[Finding]) -> AsyncIterator[Versions]:
        blobs = ScratchBlobs(page.blobs)
        for content in self.new_blobs:
            blobs.put(content)
        async with page.beside(blobs, self.frozen, self.twins) as patched:
            patched.is_patched = True
            trees = {frame: (page.tree(frame), patched.tree(frame)) for frame in self.twins}
            yield Versions(page, patched, trees)
