"""What the tools do, and what the server keeps between calls."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rammendo.ask.offline import answer_offline
from rammendo.ask.pages import RunPages
from rammendo.ask.rules import CauseRules
from rammendo.checks.poses import pose_of
from rammendo.compare.changes import compare_sites
from rammendo.compare.comparison import Comparison, comparison_of
from rammendo.compare.snapshot import snapshot_of
from rammendo.mcp.kept_pages import KeptPages
from rammendo.mcp.root import enter_root, new_run_folder
from rammendo.model.records import Answer, Cause
from rammendo.model.tries import Try
from rammendo.patch.parse.project import Project
from rammendo.patch.source_places import SourcePlaces, WrittenAt
from rammendo.pipeline.build import BuildFailed, run_build
from rammendo.pipeline.commands import names_a_run
from rammendo.pipeline.from_run import replay_setup
from rammendo.pipeline.from_sites import from_sites
from rammendo.pipeline.judge_change import judged_on
from rammendo.pipeline.rescan import rescan
from rammendo.pipeline.tries import try_reply
from rammendo.plan.options import Options
from rammendo.plan.privacy import may_send_private, private_pages
from rammendo.plan.scan import plan_scan
from rammendo.store.run import RUNS, StoredRun, find_run
from rammendo.trials.by_page import findings_by_page
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError
from rammendo.workers.local import open_local_workers
from rammendo.workers.progress import Progress


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    """The user's own, from the server's command line. No tool can change them."""

    root: Path | None = None
    local_only: bool = False
    lanes: int | None = None
    build: str | None = None
    send_private: bool = False


@dataclass(frozen=True)
class Check:
    comparison: Comparison
    old: StoredRun
    new: StoredRun


class Session:
    def __init__(self, options: ServerOptions) -> None:
        self._options, self._started_in = options, Path.cwd()
        self._readable: list[Path] = []
        self._kept = KeptPages()
        self._rules: tuple[Path, CauseRules] | None = None
        self._check: tuple[Path, Check] | None = None

    def enter(self, client_roots: Sequence[str]) -> None:
        self._readable = enter_root(self._options.root, client_roots, self._started_in)

    async def close(self) -> None:
        await self._kept.close()

    def open(self, name: str) -> StoredRun:
        if not (folder := find_run(name)).resolve().is_relative_to(RUNS.resolve()):
            raise UsageError(f"{folder} is not in {RUNS.resolve()}, and this server works only there.")
        return self._unless_private(open_run(folder))

    def _unless_private(self, run: StoredRun) -> StoredRun:
        """Whatever a tool gives goes to the agent's model."""
        if (private := private_pages(run)) and not may_send_private(Options(send_private=self._options.send_private)):
            raise UsageError(
                f"{private[0]} is behind a login or a secret, and may show personal data. "
                "The user can allow such pages by starting this server with --send-private."
            )
        return run

    async def scan(
        self, sites: Sequence[str], device: str | None, variants: Sequence[str], progress: Progress
    ) -> StoredRun:
        for name in sites:
            if name == "-" or names_a_run(name):
                raise UsageError(f"{name} is not a site. Give URLs, folders, HTML files or list files.")
        self._build(progress)
        options = replace(self._run_options, out=new_run_folder("scan"), scope="cause", device=device, variant=variants)
        plan = plan_scan(sites, options, dry_run=True, within=self._readable, usual_checks="all")
        [folder] = await from_sites(plan, progress)
        _stop_if_cancelled()
        return self._unless_private(StoredRun(folder))

    def places(self, run: StoredRun, cause: Cause) -> list[WrittenAt]:
        """The source files are read anew, since the agent edits them."""
        root = Path.cwd()
        built = [Path(one).resolve() for one in run.manifest.settings.scan.folders.values() if self._options.build]
        # A scanned folder may be the build's output, or hold its own sources.
        outside_output = SourcePlaces(run, Project(root, without=built)).of_cause(cause) if built else []
        return outside_output or SourcePlaces(run, Project(root)).of_cause(cause)

    def proposal(self, run: StoredRun, cause: Cause) -> Answer:
        """A site's colours are chosen together, so the last run's fixer is kept."""
        if not self._rules or self._rules[0] != run.folder.resolve():
            self._rules = run.folder.resolve(), CauseRules(RunPages(run))
        return answer_offline(self._rules[1].answer, cause)

    async def try_reply(self, run: StoredRun, name: str, text: str) -> Try:
        async with self._kept.lane(run) as lane:
            return await try_reply(lane, run, name, text)

    async def picture(self, run: StoredRun, cause: Cause) -> bytes:
        frozen, [finding] = next(findings_by_page(run, cause.finding_ids[:1]))
        async with self._kept.lane(run) as lane:
            replay = await lane.replay(run.blobs, frozen, run.manifest.enabled_rules)
            return await replay.picture(finding.frame, pose_of(finding))

    async def check(self, run: StoredRun, again: bool, progress: Progress) -> Check:
        """Without `again`, it returns the run's last check, so that the caller can page through it."""
        if again or not self._check or self._check[0] != run.folder.resolve():
            self._check = run.folder.resolve(), await self._checked(run, progress)
        return self._check[1]

    async def _checked(self, run: StoredRun, progress: Progress) -> Check:
        for folder in run.manifest.settings.scan.folders.values():
            if not any(Path(folder).resolve().is_relative_to(one) for one in self._readable):
                raise UsageError(f"{run.folder} was scanned from {folder}, which is outside this server's root.")
        self._build(progress)
        new = await rescan(run, replace(self._run_options, out=new_run_folder("rescan")), progress)
        _stop_if_cancelled()
        changes = compare_sites(snapshot_of(run), snapshot_of(new))
        async with open_local_workers(replay_setup(run), self._options.lanes, None) as workers:
            return Check(comparison_of(changes, await judged_on(workers, changes, progress)), run, new)

    @cached_property
    def _run_options(self) -> Options:
        return Options(local_only=self._options.local_only, lanes=self._options.lanes)

    def _build(self, progress: Progress) -> None:
        """It cannot be cancelled, since half a build would be scanned as the site."""
        progress.stage("Building the site", 0)
        try:
            if self._options.build:
                run_build(self._options.build, Path.cwd())
        except BuildFailed as failure:
            raise UsageError(f"The server's {failure}") from failure
        progress.stage("Starting the browser", 0)


def _stop_if_cancelled() -> None:
    """A scan that is cancelled seals its run and returns as usual."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
