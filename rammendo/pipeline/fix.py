"""`fix`: scans, fixes at the cause, patches, and goes round again for as long as that gains."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from rammendo.compare.changes import Changes, compare_sites
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Cause, Page, Verdict, by_gain
from rammendo.model.settings import FixerKind, RunStatus
from rammendo.model.values import PASSING
from rammendo.patch.account import Account
from rammendo.patch.parse.files import SourceFile, checked_root, write_all
from rammendo.patch.plan import diff_of
from rammendo.patch.selection import Selection, select
from rammendo.pipeline.build import BuildFailed
from rammendo.pipeline.commands import names_a_run
from rammendo.pipeline.fix_account import Ending, FixAccount, Round, by_cause, ending_of
from rammendo.pipeline.fix_workspace import Workspace, copied
from rammendo.pipeline.from_run import from_run
from rammendo.pipeline.from_sites import from_sites
from rammendo.pipeline.patch import PatchOptions, patch_contents
from rammendo.pipeline.patch_trials import FurtherTrials
from rammendo.plan.answers import plan_answers
from rammendo.plan.options import MODEL, Options
from rammendo.plan.privacy import check_run_may_be_sent, may_send_private
from rammendo.plan.scan import plan_scan
from rammendo.plan.verify import plan_verify, shaping_a_scan
from rammendo.report.publish import write_own_report
from rammendo.report.stored import summary_of
from rammendo.store.files import replace_file
from rammendo.store.frozen import FrozenPage, store_fix
from rammendo.store.run import FIX_ACCOUNT, StoredRun
from rammendo.store.writer import check_free, make_folder, pretty
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end
from rammendo.workers.progress import Progress

PATCH, ACCOUNT = "fix.patch", FIX_ACCOUNT
NOT_ASKED = Ending("left", "it is in someone else's frame, or in one whose owner is unknown")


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
    root, models = checked_root(wanted.root), [name for name in dict.fromkeys(options.model) if name != "rules"]
    for name in filter(names_a_run, sites):
        raise UsageError(f"{name} names a run. `fix` loads the pages itself; `patch` takes a run.")
    if "-" in sites:
        raise UsageError("`fix` reads its list once for each round, so it cannot come from standard input.")
    if len(models) > 1:
        raise UsageError("`fix` takes one --model. To compare several, use `verify`.")
    options = replace(options, model=models, scope="cause", send_private=may_send_private(options))
    if plan_answers(replace(options, model=models or ["rules"]), None, None).fixers[0].ask.kind is FixerKind.CONTROL:
        raise UsageError(f"{models[0]} cheats on purpose, so it gives no patch.")
    check_free(options.out)
    plan = plan_scan(sites, _for_rules(options, out=None), dry_run=True)
    folders = [Path(folder).resolve() for folder in plan.settings.scan.folders.values()]
    in_root = any(folder.is_relative_to(root) for folder in folders)
    if wanted.build and not wanted.write and not in_root:
        raise UsageError("--build needs --write here: the pages are not files under --root, so no copy can show them.")
    existed, folder = options.out and options.out.exists(), make_folder(options.out, "fix")
    try:
        return FixJob(sites, options, replace(wanted, root=root), folder, progress).run(in_root)
    except UsageError:
        with suppress(OSError):
            if not existed:
                folder.rmdir()
        raise


def _for_rules(options: Options, out: Path | None) -> Options:
    kept = (one.name for one in fields(options) if one.metadata["group"] != MODEL)
    return replace(Options(**{name: getattr(options, name) for name in kept}), model=["rules"], out=out)


class FixJob:
    def __init__(
        self, sites: Sequence[str], options: Options, wanted: FixOptions, folder: Path, progress: Progress
    ) -> None:
        self._sites, self._options, self._wanted, self._folder, self._progress = (
            sites,
            options,
            wanted,
            folder,
            progress,
        )
        self._first = self._scan("scan")
        if options.model:
            check_run_may_be_sent(self._first, options)
        # By the id that a finding has in the first scan.
        self._endings: dict[str, Ending] = {}
        self._rounds: list[Round] = []
        self._accounts: list[Account] = []
        self._answered: list[StoredRun] = []
        self._settled: set[tuple[str, ...]] = set()
        self._changes: Changes | None = None
        self._build_error: str | None = None

    def run(self, in_root: bool) -> tuple[bytes, FixAccount]:
        wanted = self._wanted
        in_place = wanted.write and bool(wanted.build)
        if in_place or in_root:
            with self._workspace(in_place) as workspace:
                try:
                    self._go_round(workspace)
                except BuildFailed as failure:
                    self._build_error = str(failure)
                contents = workspace.contents
        else:
            contents, self._endings = self._round(self._first, wanted.root)
        contents = {file: contents[file] for file in sorted(contents, key=lambda file: file.path)}
        account = self._account([file.path for file in contents], written=in_place and bool(contents))
        if wanted.write and contents and not in_place and not account.failed:
            write_all(wanted.root, contents)
            account = account.model_copy(update={"written": True})
        if wanted.write and contents and not account.written:
            self._report_on(self._answered, wanted.root, written=False)
        replace_file(self._folder / PATCH, [diff := diff_of(contents)])
        replace_file(self._folder / ACCOUNT, [pretty(account)])
        return diff, account

    def _workspace(self, in_place: bool) -> AbstractContextManager[Workspace]:
        root, build, blobs = self._wanted.root, self._wanted.build, self._first.blobs
        if in_place:
            return nullcontext(Workspace(root, root, build))
        frozen = (FrozenPage.load(blobs, page.frozen) for page in self._first.read(Page) if page.frozen)
        return copied(root, build, any(b"node_modules" in blobs.get(f.tree) for page in frozen for f in page.frames))

    def _scan(self, name: str, workspace: Workspace | None = None, since: StoredRun | None = None) -> StoredRun:
        plan = plan_scan(self._sites, _for_rules(self._options, self._folder / name), dry_run=True)
        if workspace:
            scan = plan.settings.scan.model_copy(update={"folders": workspace.moved(plan.settings.scan.folders)})
            plan = replace(plan, settings=plan.settings.model_copy(update={"scan": scan}), since=since)
        run = StoredRun(run_to_end(from_sites(plan, self._progress))[0])
        if run.manifest.status is not RunStatus.COMPLETE:
            raise UsageError(f"The scan in {run.folder} stopped: {run.manifest.stopped}.")
        return run

    def _go_round(self, workspace: Workspace) -> None:
        scan, first = self._first, snapshot_of(self._first)
        for number in range(1, self._wanted.rounds + 1):
            # The first patch is made on the root itself, where git says what it ignores.
            contents, endings = self._round(scan, workspace.folder if number > 1 else workspace.root)
            before = self._changes
            earlier = (
                {one.new.id: one.old.id for one in before.unchanged}
                if before
                else dict(zip(endings, endings, strict=True))
            )
            endings = {earlier[name]: ending for name, ending in endings.items() if name in earlier}
            # Until a scan has followed it, a later round's patch counts for nothing.
            self._endings |= {name: one for name, one in endings.items() if number == 1 or not one.patched}
            if not contents:
                return
            workspace.apply(contents)
            scan = self._scan(f"scan-after-{number}", workspace, since=scan)
            changes = compare_sites(first, snapshot_of(scan))
            gained = before is None or _score(changes) < _score(before)
            left = len(changes.unchanged) + len(changes.added)
            self._rounds[-1] = self._rounds[-1].model_copy(update={"findings_left": left, "kept": gained})
            if not gained:
                self._accounts.pop()
                workspace.undo()
                return
            self._endings |= endings
            self._changes = changes
            if not changes.fixed or not left:
                return

    def _round(self, scan: StoredRun, root: Path) -> tuple[dict[SourceFile, bytes], dict[str, Ending]]:
        """The patch for one scan, and how it ends for the findings that were asked about."""
        number, options = len(self._rounds) + 1, self._options
        causes = [one for one in scan.read(Cause) if _signature(one) not in self._settled]
        causes = [one for one in causes if one.third_party is False or options.ask_about == "all"]
        if not causes:
            return {}, {}
        self._progress.say(f"Round {number}")
        by_rules = self._ask(scan, _for_rules(options, self._folder / f"rules-{number}"), causes)
        runs, (patched_run, selection, verdicts) = [by_rules], self._selected(by_rules)
        # An occurrence is still untried only if its fix failed elsewhere, or waits for a person.
        failed = {name for name, verdict in verdicts.items() if verdict.trial not in PASSING and not verdict.untried}
        left = [one for one in causes if any(name in failed or name not in verdicts for name in one.finding_ids)]
        if options.model and left:
            cap = max(0.0, (5 if options.max_cost is None else options.max_cost) - self._cost())
            runs.append(self._ask(scan, replace(options, out=self._folder / f"model-{number}", max_cost=cap), left))
            _, more, of_model = self._selected(runs[1])
            passed = {name for name, verdict in verdicts.items() if verdict.trial in PASSING}
            verdicts |= {name: verdict for name, verdict in of_model.items() if name not in passed}
            selection.given += [one for one in more.given if one.finding.id not in passed]
            selection.untried += [one for one in more.untried if one.finding.id not in passed]
            selection.given.sort(key=lambda one: one.priority)
            for fix in filter(None, (one.fix for one in more.given)):
                store_fix(patched_run.blobs, fix)  # the patch loads every Fix from one run
        how = PatchOptions(root=root, lanes=options.lanes, browser=options.browser)
        contents, account = patch_contents(patched_run, selection, how, self._progress)
        # Only now, before the patch is written, do the files still hold what the findings are about.
        self._report_on(runs, root, written=self._wanted.write and bool(contents))
        outcomes = {fix.finding_id: fix for fix in account.fixes}
        # A cause is asked about again only if it has changed, or if its fix lost to another that is now in place.
        clashed = {name for name, fix in outcomes.items() if fix.reason == "conflict"}
        self._settled |= {_signature(one) for one in causes if clashed.isdisjoint(one.finding_ids)}
        self._rounds.append(
            Round(runs=tuple(str(run.folder) for run in runs), placed=account.placed, kept=bool(contents))
        )
        self._accounts.append(account)
        unanswered = {name: Ending("left", "no answer was judged") for one in causes for name in one.finding_ids}
        return contents, unanswered | {name: ending_of(one, outcomes.get(name)) for name, one in verdicts.items()}

    def _report_on(self, runs: Sequence[StoredRun], root: Path, written: bool) -> None:
        for run in runs:
            write_own_report(run.folder, self._progress.say, root, written)

    def _selected(self, run: StoredRun) -> tuple[StoredRun, Selection, dict[str, Verdict]]:
        """The fixes to give and each finding's verdict, after the further trials that `patch` would make."""
        unreviewed = self._wanted.include_unreviewed
        selection = select(run, None, unreviewed)
        further = FurtherTrials(run, selection, None, unreviewed)
        verdicts = {verdict.finding_id: verdict for verdict in run.read(Verdict)}
        verdicts |= further.settle(self._options.lanes, self._options.browser, self._progress)
        return further.run, selection, verdicts

    def _ask(self, scan: StoredRun, options: Options, causes: Sequence[Cause]) -> StoredRun:
        defaults = Options()
        options = replace(options, **{name: getattr(defaults, name) for name in shaping_a_scan(options)})
        plan = plan_verify(scan, options)
        questions = plan.settings.questions.model_copy(update={"only_causes": tuple(one.id for one in causes)})
        plan = replace(plan, settings=plan.settings.model_copy(update={"questions": questions}), new_questions=True)
        run = StoredRun(run_to_end(from_run(plan, self._progress))[0])
        if run.manifest.stopped_by not in (None, "cap", "service"):
            raise UsageError(f"The run in {run.folder} stopped: {run.manifest.stopped}.")
        self._answered.append(run)
        return run

    def _cost(self) -> float:
        return sum(spend.cost + spend.cost_unknown for spend in (summary_of(run).spend for run in self._answered))

    def _final_endings(self, causes: Sequence[Cause]) -> Iterator[tuple[str, Ending]]:
        changes = self._changes
        gone = {item.finding.id for item in changes.fixed} if changes else set()
        unseen = {item.finding.id: item.note for item in changes.not_compared} if changes else {}
        for name in (name for cause in causes for name in cause.finding_ids):
            ending = self._endings.get(name, NOT_ASKED)
            if name in gone:
                yield name, ending if ending.patched else Ending("fixed", "another fix removed it")
            elif ending.patched and name in unseen:
                yield name, Ending("needs_person", f"its fix is in the patch, but could not be checked: {unseen[name]}")
            elif ending.patched and changes:
                hint = "" if self._wanted.build else "; if the site is built from these files, give --build"
                yield name, Ending("left", f"its fix is in the patch, but the new scan still finds it{hint}")
            else:
                yield name, ending

    def _account(self, files: list[str], written: bool) -> FixAccount:
        causes, changes = by_gain(self._first.read(Cause)), self._changes
        endings = dict(self._final_endings(causes))
        statuses = [ending.status for ending in endings.values()]
        summaries = [summary_of(run) for run in (self._first, *self._answered)]
        new = [*changes.added, *changes.worse] if changes else []
        return FixAccount(
            folder=str(self._folder),
            findings=len(endings),
            fixed=statuses.count("fixed"),
            fixed_unreviewed=sum(ending.unreviewed for ending in endings.values()),
            needs_person=statuses.count("needs_person"),
            left=statuses.count("left"),
            rescanned=changes is not None,
            new=tuple(
                f"{one.finding.rule} on {one.page.url}: {one.note or one.side.excerpt(one.finding)}" for one in new
            ),
            build_error=self._build_error,
            causes=tuple(by_cause(causes, endings)),
            rounds=tuple(self._rounds),
            files=tuple(files),
            built=tuple(dict.fromkeys(file for account in self._accounts for file in account.built)),
            written=written,
            cost=round(self._cost(), 6),
            gaps=tuple(
                dict.fromkeys([*(gap for one in summaries for gap in one.gaps), *(changes.gaps if changes else ())])
            ),
            warnings=tuple(
                dict.fromkeys(
                    [
                        *(alarm for one in summaries for alarm in one.alarms),
                        *(note for account in self._accounts for note in account.notes),
                    ]
                )
            ),
        )


def _signature(cause: Cause) -> tuple[str, ...]:
    """The same from round to round while the cause is. It holds no ids of findings, which a new landmark changes."""
    return cause.id, cause.title, str(len(cause.finding_ids))


def _score(changes: Changes) -> tuple[int, int]:
    """Lower is better, and anything new outweighs whatever is gone."""
    return len(changes.added) + len(changes.worse), -len(changes.fixed)
