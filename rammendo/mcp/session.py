"""What the server keeps between calls: a browser with its built pages, and the last comparison of each run."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from rammendo.browser.replay.evidence import Pose
from rammendo.compare.changes import compare_sites
from rammendo.compare.comparison import Comparison, comparison_of
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Cause
from rammendo.model.tries import Try
from rammendo.pipeline.commands import names_a_run
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.from_sites import from_sites
from rammendo.pipeline.judge_change import judged_on
from rammendo.pipeline.rescan import rescan
from rammendo.pipeline.tries import try_reply
from rammendo.plan.options import Options
from rammendo.plan.scan import plan_scan
from rammendo.store.run import RUNS, StoredRun
from rammendo.trials.by_page import findings_by_page
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError
from rammendo.workers.lane import Lane
from rammendo.workers.local import open_local_workers
from rammendo.workers.progress import Progress

# Each is held twice, with and without a fix, in about 150 MB.
PAGES_KEPT = 16


class Session(AsyncExitStack):
    def __init__(self, local_only: bool) -> None:
        super().__init__()
        self._local_only = local_only
        self._lanes: dict[str, Lane] = {}
        self._checks: dict[Path, Comparison] = {}
        # Calls share the built pages, so they take turns.
        self.turn = asyncio.Lock()

    def open(self, name: str) -> StoredRun:
        run = open_run(name)
        if not run.folder.resolve().is_relative_to(RUNS.resolve()):
            raise UsageError(f"{run.folder} is not in {RUNS.resolve()}, and this server works only there.")
        return run

    async def scan(self, sites: Sequence[str]) -> StoredRun:
        for name in sites:
            if name == "-" or names_a_run(name):
                raise UsageError(f"{name} is not a site. Give URLs, folders, HTML files or list files.")
        plan = plan_scan(sites, Options(local_only=self._local_only, scope="cause"), dry_run=True)
        return StoredRun((await from_sites(plan, Progress()))[0])

    async def try_reply(self, run: StoredRun, name: str, text: str) -> Try:
        return await try_reply(await self._lane(run), run, name, text)

    async def picture(self, run: StoredRun, cause: Cause) -> bytes:
        frozen, [finding] = next(findings_by_page(run, cause.finding_ids[:1]))
        replay = await (await self._lane(run)).replay(run.blobs, frozen, run.manifest.enabled_rules)
        return await replay.picture(finding.frame, Pose(node=finding.node))

    async def check(self, run: StoredRun, again: bool) -> Comparison:
        """Without `again`, it returns the run's last check, so that the caller can page through it."""
        if again or run.folder not in self._checks:
            changes = compare_sites(snapshot_of(run), snapshot_of(await rescan(run, self._local_only, Progress())))
            async with open_local_workers(replay_setup(run), None, None) as workers:
                judged = await judged_on(workers, changes, Progress())
            self._checks = {run.folder: comparison_of(changes, judged)}
        return self._checks[run.folder]

    async def _lane(self, run: StoredRun) -> Lane:
        axe = run.manifest.versions.axe_sha256
        if axe not in self._lanes:
            workers = await self.enter_async_context(open_local_workers(replay_setup(run), 1, None))
            self._lanes[axe] = workers.lanes[0]
            self._lanes[axe].pages_kept = PAGES_KEPT
        return self._lanes[axe]
