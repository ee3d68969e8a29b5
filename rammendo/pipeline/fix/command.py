"""`fix`, from its options to the patch and the account that it saves."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rammendo.model.settings import FixerKind
from rammendo.patch.parse.files import checked_root, write_all
from rammendo.patch.plan import diff_of
from rammendo.pipeline.build import BuildFailed, run_build
from rammendo.pipeline.commands import names_a_run
from rammendo.pipeline.fix.account import FixAccount
from rammendo.pipeline.fix.job import FixJob
from rammendo.pipeline.fix.scans import Scanner, plan_of
from rammendo.pipeline.fix.workspace import Contents, copied
from rammendo.pipeline.patch import PatchOptions
from rammendo.plan.answers import plan_answers
from rammendo.plan.options import Options
from rammendo.plan.privacy import may_send_private
from rammendo.report.publish import write_own_report
from rammendo.store.files import replace_file
from rammendo.store.run import FIX_ACCOUNT
from rammendo.store.writer import check_free, make_folder, pretty
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import signals_interrupt
from rammendo.workers.progress import Progress

PATCH = "fix.patch"


@dataclass(frozen=True, kw_only=True)
class FixOptions:
    root: Path
    write: bool = False
    build: str | None = None
    include_unreviewed: bool = False
    rounds: int = 3


def fix_sites(
    sites: Sequence[str], options: Options, wanted: FixOptions, progress: Progress
) -> tuple[bytes, FixAccount]:
    """Returns the patch and the account, which are also saved beside the runs of the rounds."""
    wanted, options = replace(wanted, root=checked_root(wanted.root)), _checked(sites, options)
    folders = [Path(folder).resolve() for folder in plan_of(sites, options).settings.scan.folders.values()]
    in_root = any(folder.is_relative_to(wanted.root) for folder in folders)
    if wanted.build and not wanted.write and not in_root:
        raise UsageError("--build needs --write here: the pages are not files under --root, so no copy can show them.")
    existed, folder = options.out and options.out.exists(), make_folder(options.out, "fix")
    try:
        with signals_interrupt():
            return (_in_a_copy if in_root else _where_it_is_served)(sites, options, wanted, folder, progress)
    except (UsageError, BuildFailed) as error:
        with suppress(OSError):
            if not existed:
                folder.rmdir()
        if isinstance(error, BuildFailed):
            raise BuildFailed(f"Nothing was changed, because the site does not build as it is. {error}") from None
        raise


def _checked(sites: Sequence[str], options: Options) -> Options:
    models = [name for name in dict.fromkeys(options.model) if name != "rules"]
    for name in filter(names_a_run, sites):
        raise UsageError(f"{name} names a run. `fix` loads the pages itself; `patch` takes a run.")
    if "-" in sites:
        raise UsageError("`fix` reads its list once for each round, so it cannot come from standard input.")
    if len(models) > 1:
        raise UsageError("`fix` takes one --model. To compare several, use `verify`.")
    options = replace(options, model=models, scope="cause", send_private=may_send_private(options))
    asked = replace(options, model=models or ["rules"], replies=None)
    if plan_answers(asked, None, None).fixers[0].ask.kind is FixerKind.CONTROL:
        raise UsageError(f"{models[0]} cheats on purpose, so it gives no patch.")
    if options.replies:
        plan_answers(replace(options, model=()), None, None)  # a file that cannot be read is refused before any scan
    check_free(options.out)
    return options


def _patching(options: Options, wanted: FixOptions) -> PatchOptions:
    return PatchOptions(
        root=wanted.root,
        is_built_after=bool(wanted.build),
        include_unreviewed=wanted.include_unreviewed,
        lanes=options.lanes,
        browser=options.browser,
    )


def _in_a_copy(
    sites: Sequence[str], options: Options, wanted: FixOptions, folder: Path, progress: Progress
) -> tuple[bytes, FixAccount]:
    with copied(wanted.root, wanted.build, progress) as workspace:
        scanner = Scanner(sites, options, folder, workspace, progress)
        job = FixJob(scanner, replace(_patching(options, wanted), root=workspace.folder, sources=workspace.sources))
        job.go_round(workspace, wanted.rounds)
    account = _deliver(job, wanted, folder, progress)
    if account.written and wanted.build:
        account = _build_in_root(account, wanted, progress)
    return _saved(job.contents, account, folder)


def _where_it_is_served(
    sites: Sequence[str], options: Options, wanted: FixOptions, folder: Path, progress: Progress
) -> tuple[bytes, FixAccount]:
    """No copy can show these pages. So there is one round, which is checked only once it is written and built."""
    if wanted.build:
        run_build(wanted.build, wanted.root)
    job = FixJob(Scanner(sites, options, folder, None, progress), _patching(options, wanted))
    job.go_once()
    account = _deliver(job, wanted, folder, progress)
    if account.written and wanted.build and not (account := _build_in_root(account, wanted, progress)).build_error:
        job.check_served()
        account = job.account().model_copy(update={"written": True})
    return _saved(job.contents, account, folder)


def _deliver(job: FixJob, wanted: FixOptions, folder: Path, progress: Progress) -> FixAccount:
    """The patch is saved before any file is written, so it is there however this ends."""
    account = job.account()
    _saved(job.contents, account, folder)
    writes = wanted.write and bool(job.contents) and not account.failed
    # Only now do the files still hold what the findings are about.
    for run in job.rounds.answered:
        write_own_report(run.folder, progress.say, wanted.root, writes)
    if not writes:
        return account
    try:
        write_all(wanted.root, job.contents)
    except UsageError as refusal:
        for run in job.rounds.answered:
            write_own_report(run.folder, progress.say, wanted.root, False)
        return account.model_copy(update={"not_written": str(refusal)})
    return account.model_copy(update={"written": True})


def _build_in_root(account: FixAccount, wanted: FixOptions, progress: Progress) -> FixAccount:
    progress.say(f"Wrote {', '.join(account.files)}. The patch is {Path(account.folder) / PATCH}. Building the site.")
    try:
        run_build(wanted.build or "", wanted.root)
    except BuildFailed as failure:
        return account.model_copy(update={"build_error": str(failure)})
    return account


def _saved(contents: Contents, account: FixAccount, folder: Path) -> tuple[bytes, FixAccount]:
    replace_file(folder / PATCH, [diff := diff_of(contents)])
    replace_file(folder / FIX_ACCOUNT, [pretty(account)])
    return diff, account
