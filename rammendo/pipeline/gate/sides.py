"""Makes the two runs that the gate compares."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rammendo import __version__
from rammendo.model.records import Page
from rammendo.model.settings import RunStatus, StopReason
from rammendo.model.values import PageStatus
from rammendo.pipeline.build import BuildFailed, run_build
from rammendo.pipeline.from_sites import from_sites
from rammendo.pipeline.gate.kept_runs import KeptRuns
from rammendo.pipeline.gate.packages import lend_packages
from rammendo.pipeline.gate.repository import Repository, neutral_environment
from rammendo.plan import resolve
from rammendo.plan.options import Options
from rammendo.plan.scan import DEFAULT_LIST, ScanPlan, plan_scan
from rammendo.scan.config import DEFAULT_FILE
from rammendo.scan.folders import PAGE_ENDINGS
from rammendo.store.run import StoredRun
from rammendo.store.writer import check_free, make_folder
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end, signals_interrupt
from rammendo.util.seeded import digest
from rammendo.util.urls import LOCAL_DOMAIN, host_of
from rammendo.workers.progress import Progress

SHORT_COMMIT = 10
HEAD_NAME = "the working tree"
OTHER_PACKAGES = (
    "It has another {}, so it cannot use the checkout's packages. Install them in --build, as in "
    '"npm ci && npm run build".'
)


@dataclass(frozen=True, kw_only=True)
class GateOptions:
    base: str
    build: str | None = None
    # Whether to pass over the kept runs.
    fresh: bool = False


@dataclass(frozen=True)
class Sides:
    # It holds both runs.
    folder: Path
    base: StoredRun
    head: StoredRun
    base_name: str


def scan_sides(sites: Sequence[str], options: Options, wanted: GateOptions, progress: Progress) -> Sides:
    """If it fails or is interrupted, nothing that it made is left but a kept run."""
    resolve.check(options)
    check_free(options.out)
    repository = Repository.around(Path.cwd())
    commit = repository.merge_base(wanted.base)
    here = Path.cwd().resolve().relative_to(repository.root)
    names = [_inside(repository, name) for name in sites or [DEFAULT_LIST]]
    with (
        signals_interrupt(),
        _result_folder(options.out) as folder,
        tempfile.TemporaryDirectory(prefix="rammendo-gate-", ignore_cleanup_errors=True) as scratch,
    ):
        job = _Job(repository, here, commit, names, _portable(options, repository), wanted, folder, progress)
        return job.run(Path(scratch).resolve())


def _inside(repository: Repository, name: str) -> str:
    """The path from the working folder, which means the same in a copy of the repository."""
    if "://" in name or name == "-":
        raise UsageError(
            f"`gate` scans what each revision builds, so it takes folders and files, not {name}. For a site that is "
            "served, scan it before and after the change, and use `diff --judge`."
        )
    path = Path(os.path.abspath(name))  # noqa: PTH100 (the last part may be a link, which the build makes)
    if not path.is_relative_to(repository.root):
        path = path.resolve()
    if not path.is_relative_to(repository.root):
        raise UsageError(f"{name} is outside the repository, so the base has no version of it.")
    return os.path.relpath(path)


def _portable(options: Options, repository: Repository) -> Options:
    """The site and its settings are found in each tree, and every other file where it is."""
    files = {name: path.resolve() for name in ("axe_script", "auth") if (path := getattr(options, name))}
    if options.config:
        is_inside = options.config.resolve().is_relative_to(repository.root)
        files["config"] = Path(os.path.relpath(options.config.resolve())) if is_inside else options.config.resolve()
    if options.web_root:
        files["web_root"] = Path(_inside(repository, str(options.web_root)))
    return replace(options, **files, out=None)


@contextmanager
def _result_folder(out: Path | None) -> Iterator[Path]:
    existed, folder = out is not None and out.exists(), make_folder(out, "gate")
    try:
        # So that `git status` says what it said before.
        (folder / ".gitignore").write_text("*\n")
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            if existed:
                folder.mkdir()
            elif out is None:
                folder.parent.rmdir()
        raise


@dataclass(frozen=True)
class _Job:
    repository: Repository
    # The working folder, from the repository's root.
    here: Path
    commit: str
    sites: Sequence[str]
    options: Options
    wanted: GateOptions
    folder: Path
    progress: Progress

    @property
    def base_name(self) -> str:
        return f"the base ({self.commit[:SHORT_COMMIT]})"

    def run(self, scratch: Path) -> Sides:
        # A folder is served under its name, so each copy has the repository's.
        base_tree, head_tree = (scratch / side / (self.repository.root.name or "site") for side in ("base", "head"))
        self.repository.copy_working_tree(head_tree)
        head_plan = self._built_plan(head_tree, "head", HEAD_NAME)
        kept, key = KeptRuns(self.repository.git_path("rammendo")), self._key(head_plan)
        base = None if self.wanted.fresh else kept.take(key, self.folder / "base")
        if base:
            self.progress.say(f"Using the run that was kept for {self.base_name}.")
        base = base or self._scan_base(base_tree, kept, key)
        head = self._scan(head_plan, since=base)
        if base.manifest.versions != head.manifest.versions:
            self.progress.say("The kept run was made with another browser or library.")
            shutil.rmtree(base.folder)
            base = self._scan_base(base_tree, kept, key)
        return Sides(self.folder, base, head, self.base_name)

    def _key(self, plan: ScanPlan) -> str:
        settings = plan.settings.scan.model_dump(mode="json", exclude={"folders"})
        web_root = str(self.options.web_root)
        return digest(
            __version__, self.commit, self.wanted.build, str(self.here), self.sites, web_root, settings, plan.axe
        )

    def _scan_base(self, tree: Path, kept: KeptRuns, key: str) -> StoredRun:
        self.repository.lay_out(self.commit, tree)
        run = self._scan(
            self._built_plan(tree, "base", self.base_name), since=None if self.wanted.fresh else kept.latest()
        )
        # A page that timed out may load next time.
        if all(page.status not in (PageStatus.TIMEOUT, PageStatus.FAILED) for page in run.read(Page)):
            try:
                kept.keep(key, run)
            except OSError as error:
                self.progress.say(f"The base's run could not be kept in {kept.folder}: {error.strerror or error}.")
        return run

    def _take_settings(self, tree: Path) -> None:
        """Both sides are scanned with the checkout's settings. The base may also be older than the list of pages."""
        config = self.options.config or DEFAULT_FILE
        lists = (Path(name) for name in self.sites if not name.lower().endswith(PAGE_ENDINGS))
        missing = [path for path in lists if path.is_file() and not (tree / self.here / path).exists()]
        for path in missing if config.is_absolute() else [config, *missing]:
            copy = tree / self.here / path
            copy.unlink(missing_ok=True)
            if path.is_file():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)

    def _build(self, tree: Path, name: str) -> None:
        command = self.wanted.build
        # Committed pages may load a package's files themselves.
        needs_packages = command or self.repository.mentions("node_modules/", "*.html")
        other_locks = lend_packages(self.repository, tree) if needs_packages else []
        hint = OTHER_PACKAGES.format(other_locks[0]) if other_locks else ""
        if not command:
            if hint:
                raise UsageError(f"The pages of {name} need packages. {hint}")
            return
        self.progress.status(f"Building {name}")
        try:
            run_build(command, tree / self.here, neutral_environment())
        except BuildFailed as failure:
            raise BuildFailed(f"In {name}, {failure}\n{hint}".strip()) from None

    def _built_plan(self, tree: Path, side: str, name: str) -> ScanPlan:
        """Builds the tree, and plans the scan of what that gives."""
        (tree / self.here).mkdir(parents=True, exist_ok=True)
        self._take_settings(tree)
        self._build(tree, name)
        for site in self.sites:
            if not (tree / self.here / site).exists():
                hint = "--build did not make it" if self.wanted.build else "if a build makes it, give --build"
                raise UsageError(f"There is no {site} in {name}: {hint}.")
        options = replace(self.options, scope="cause", out=self.folder.resolve() / side)
        with chdir(tree / self.here):
            plan = plan_scan(self.sites, options, dry_run=True, usual_checks="all")
        for page in plan.sources.page_list.pages.values():
            if page.pending and not host_of(page.address).endswith(f".{LOCAL_DOMAIN}"):
                raise UsageError(
                    f"{page.listed_in} lists {page.url}, which no revision builds. List folders and files."
                )
        for served in plan.sources.folders.values():
            if not Path(served).resolve().is_relative_to(tree):
                raise UsageError(f"{served} leads out of the repository, so {name} has no version of it.")
        # Nobody will ask for fixes, and writing the requests takes longer than taking a page over.
        questions = plan.settings.questions.model_copy(update={"only_causes": ()})
        return replace(plan, settings=plan.settings.model_copy(update={"questions": questions}))

    def _scan(self, plan: ScanPlan, since: StoredRun | None) -> StoredRun:
        run = StoredRun(run_to_end(from_sites(replace(plan, since=since), self.progress))[0])
        if run.manifest.stopped_by is StopReason.INTERRUPTED:
            raise KeyboardInterrupt
        if run.manifest.status is not RunStatus.COMPLETE:
            raise UsageError(f"A scan stopped: {run.manifest.stopped}.")
        return run
