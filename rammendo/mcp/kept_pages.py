"""A browser that stays open between calls, with the frozen pages that it has built."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from rammendo.pipeline.from_run import replay_setup
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.workers.lane import Lane
from rammendo.workers.local import open_local_workers

# Each is held twice, with and without a fix, in about 150 MB.
PAGES_KEPT = 16


class KeptPages:
    def __init__(self) -> None:
        self._open = AsyncExitStack()
        self._lane: Lane | None = None

    @asynccontextmanager
    async def lane(self, run: StoredRun) -> AsyncIterator[Lane]:
        """Work that fails or is cancelled may leave a page half edited, so then no page is kept."""
        setup = replay_setup(run)
        try:
            if not (self._lane and self._lane.axe == setup.axe and await self._lane.can_replay()):
                await self.close()
                workers = await self._open.enter_async_context(open_local_workers(setup, 1, None))
                await workers.browser_version()
                self._lane = workers.lanes[0]
                self._lane.pages_kept = PAGES_KEPT
            yield self._lane
        except UsageError:
            raise  # a wrong id, say: no page was touched
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        self._lane = None
        await self._open.aclose()
