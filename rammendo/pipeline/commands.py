"""The ways to make or finish a run, as plain functions. Each turns the options into a plan and follows it.

Each returns the folders of its runs. Each imports what it needs, so that a scan can start the browser's driver first.
"""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from rammendo.browser.driver import driver
from rammendo.plan.options import Options
from rammendo.store.run import MANIFEST, RUNS, is_run
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end, signals_interrupt
from rammendo.workers.progress import Progress

if TYPE_CHECKING:
    from rammendo.ask.custom import Fixer


def names_a_run(name: str) -> bool:
    """A folder of runs counts too, so that it is refused as such and not scanned for its reports."""
    if "://" in name or len(name) > 255:
        return False
    path = Path(name)
    if path.exists():
        return is_run(path) or (path / "findings.jsonl").is_file() or any(path.glob(f"*/{MANIFEST}"))
    return name == "latest" or is_run(RUNS / name) or path.parts[:1] == RUNS.parts


def scan(
    sites: Sequence[str], options: Options, progress: Progress, dry_run: bool, fixer: "Fixer | None" = None
) -> list[Path]:
    for name in sites:
        if names_a_run(name):
            raise UsageError(f"{name} names a run, not a site. `verify` takes one run by itself.")

    async def plan_and_scan() -> list[Path]:
        async with driver():
            await asyncio.to_thread(import_module, "rammendo.pipeline.from_sites")  # the driver starts meanwhile
            from rammendo.pipeline.from_sites import from_sites
            from rammendo.plan.scan import plan_scan

            with signals_interrupt():  # it may wait for standard input
                plan = plan_scan(sites, options, dry_run, fixer)
            return await from_sites(plan, progress)

    return run_to_end(plan_and_scan())


def verify(
    sites: Sequence[str], options: Options, progress: Progress, fixer: "Fixer | None" = None, dry_run: bool = False
) -> list[Path]:
    if len(sites) == 1 and names_a_run(sites[0]):
        from rammendo.pipeline.from_run import from_run
        from rammendo.plan.verify import plan_verify

        return run_to_end(from_run(plan_verify(open_run(sites[0]), options, fixer, dry_run), progress))
    return scan(sites, options, progress, dry_run, fixer)


def resume(
    run: str | Path, options: Options, progress: Progress, fixer: "Fixer | None" = None, trust: bool = False
) -> list[Path]:
    from rammendo.pipeline.resume import resume_run
    from rammendo.plan.resume import plan_resume

    return run_to_end(resume_run(plan_resume(run, options, fixer, trust), progress))


def cancel(run: str | Path, options: Options, progress: Progress, trust: bool = False) -> list[Path]:
    from rammendo.pipeline.resume import resume_run
    from rammendo.plan.resume import plan_resume

    return run_to_end(resume_run(plan_resume(run, options, trusted=trust), progress, cancel=True))


def merge(shards: Sequence[str], options: Options, progress: Progress) -> list[Path]:
    from rammendo.pipeline.merge import merge_shards
    from rammendo.plan.merge import plan_merge

    return run_to_end(merge_shards(plan_merge(shards, options), progress))
