"""From a run and a folder of source files to a patch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rammendo.browser.matching.questions import MATCHING
from rammendo.patch.account import Account, Rescan, account_of
from rammendo.patch.check.copies import static_pages
from rammendo.patch.decisions import read_decisions
from rammendo.patch.parse.files import SourceFile, write_all
from rammendo.patch.parse.project import Project
from rammendo.patch.plan import PatchPlan, diff_of
from rammendo.patch.selection import Selection, select
from rammendo.pipeline.patch_trials import FurtherTrials
from rammendo.plan.resources import Resources
from rammendo.report.stored import summary_of
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.workers.progress import Progress


@dataclass(frozen=True, kw_only=True)
class PatchOptions:
    root: Path
    # The files under it that may be edited. None leaves that to git.
    sources: Sequence[str] | None = None
    is_built_after: bool = False
    write: bool = False
    decisions: Path | None = None
    include_unreviewed: bool = False
    check: bool = False
    local_only: bool = False
    lanes: int | None = None
    browser: str | None = None


def make_patch(run: StoredRun, options: PatchOptions, progress: Progress) -> tuple[bytes, Account]:
    MATCHING.setting = options.browser
    decisions = read_decisions(options.decisions) if options.decisions else None
    selection = select(run, decisions, options.include_unreviewed)
    trials = FurtherTrials(run, selection, decisions, options.include_unreviewed)
    trials.settle(options.lanes, options.browser, progress)
    contents, account = patch_contents(trials.run, selection, options, progress)
    return diff_of(contents), account


def patch_contents(
    run: StoredRun, selection: Selection, options: PatchOptions, progress: Progress
) -> tuple[dict[SourceFile, bytes], Account]:
    """The new content of each file that the fixes change. A patch whose check fails is not written."""
    plan = PatchPlan(run, Project(options.root, listed=options.sources), selection, options.is_built_after)
    checked = Rescan() if options.check else None
    if plan.contents():
        if options.check and not static_pages(plan):
            raise UsageError("--check scans static pages, and this patch changes only templates or components.")
        from rammendo.util.event_loop import run_to_end

        checked = run_to_end(_in_browser(plan, options, progress))
    contents = plan.contents()
    written = options.write and bool(contents) and not (checked and checked.failed)
    if written:
        write_all(plan.project.root, contents)
    summary = summary_of(run)
    warnings = [*summary.alarms, *(f"The run has a gap: {gap}" for gap in summary.gaps)]
    return contents, account_of(plan, [file.path for file in contents], written, checked, warnings)


async def _in_browser(plan: PatchPlan, options: PatchOptions, progress: Progress) -> Rescan | None:
    from rammendo.pipeline.patch_check import check_copies
    from rammendo.pipeline.patch_together import Together
    from rammendo.workers.lane import WorkerSetup
    from rammendo.workers.local import open_local_workers

    manifest = plan.run.manifest
    axe = plan.run.blobs.get(manifest.versions.axe_sha256).decode()
    setup = WorkerSetup(axe, manifest.settings.scan, scans=False)
    async with open_local_workers(setup, options.lanes, options.browser) as workers:
        await Together(plan, workers, progress).sift()
    if not options.check:
        return None
    return await check_copies(plan, Resources(options.lanes, options.browser), options.local_only, progress)
