"""The scans that `fix` makes of one site as it changes, each in a folder of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from rammendo.model.settings import RunStatus
from rammendo.pipeline.fix.workspace import Workspace
from rammendo.pipeline.from_sites import from_sites
from rammendo.plan.options import MODEL, Options
from rammendo.plan.scan import ScanPlan, plan_scan
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end
from rammendo.workers.progress import Progress


def for_rules(options: Options, out: Path | None) -> Options:
    kept = (one.name for one in fields(options) if one.metadata["group"] != MODEL)
    return replace(Options(**{name: getattr(options, name) for name in kept}), model=["rules"], out=out)


def plan_of(sites: Sequence[str], options: Options, out: Path | None = None) -> ScanPlan:
    return plan_scan(sites, for_rules(options, out), dry_run=True, usual_checks="all")


class Scanner:
    """With a workspace, it scans the site as that holds it, under the names that the user's own files have."""

    def __init__(
        self, sites: Sequence[str], options: Options, folder: Path, workspace: Workspace | None, progress: Progress
    ) -> None:
        self.options, self.folder, self.progress = options, folder, progress
        self._sites, self._workspace, self._names = sites, workspace, Counter[str]()

    def out(self, name: str) -> Path:
        """The next folder of that name, counted from 1."""
        self._names[name] += 1
        return self.folder / f"{name}-{self._names[name]}"

    def first(self) -> StoredRun:
        return self._run(plan_of(self._sites, self.options, self.folder / "scan"))

    def again(self, since: StoredRun) -> StoredRun:
        plan = plan_of(self._sites, self.options, self.out("scan-after"))
        return self._run(replace(plan, since=since if self._workspace else None))

    def only(
        self, rules: Sequence[str], name: str, pages: Sequence[str] = (), web_root: Path | None = None
    ) -> StoredRun:
        """With these rules alone, and without pictures. `pages` are scanned in the place of the site's."""
        options = replace(self.options, rules=rules, tags=(), disable=(), pictures=0, text_only=True, screenshots=False)
        options = replace(options, web_root=web_root or options.web_root, since=None)
        return self._run(plan_of(pages or self._sites, options, self.out(name)))

    def _run(self, plan: ScanPlan) -> StoredRun:
        if self._workspace:
            folders = {host: str(self._workspace.moved(Path(one))) for host, one in plan.settings.scan.folders.items()}
            scan = plan.settings.scan.model_copy(update={"folders": folders})
            plan = replace(plan, settings=plan.settings.model_copy(update={"scan": scan}))
        run = StoredRun(run_to_end(from_sites(plan, self.progress))[0])
        if run.manifest.status is not RunStatus.COMPLETE:
            raise UsageError(f"The scan in {run.folder} stopped: {run.manifest.stopped}.")
        return run
