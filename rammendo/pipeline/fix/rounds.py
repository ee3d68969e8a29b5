"""One round of `fix`: asks about the causes of a scan, judges the answers, and places those that pass in the source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rammendo.model.reasons import ReasonCode
from rammendo.model.records import Cause, Verdict
from rammendo.model.settings import AskSettings
from rammendo.model.values import PASSING, CauseKind
from rammendo.patch.account import Account
from rammendo.patch.selection import Selection, select
from rammendo.pipeline.fix.account import Ending, ending_of
from rammendo.pipeline.fix.scans import Scanner, for_rules
from rammendo.pipeline.fix.workspace import Contents
from rammendo.pipeline.from_run import from_run
from rammendo.pipeline.patch import PatchOptions, patch_contents
from rammendo.pipeline.patch_trials import FurtherTrials
from rammendo.plan.options import Options
from rammendo.plan.verify import plan_verify, shaping_a_scan
from rammendo.report.stored import summary_of
from rammendo.store.frozen import store_fix
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError
from rammendo.util.event_loop import run_to_end

# The verdicts of a fix that changed only what its remedy explains.
ONLY_AS_ASKED = (ReasonCode.PASSES, ReasonCode.TO_CONFIRM)


@dataclass(frozen=True)
class Proposed:
    """A round's patch, before the site is built with it."""

    contents: Contents
    # By the ids of the scan that the round started from.
    endings: dict[str, Ending]
    runs: tuple[StoredRun, ...]
    account: Account
    # The findings whose fix lost to another, or could not be written with its real tag.
    to_ask_again: frozenset[str]


class Rounds:
    def __init__(self, scanner: Scanner, how: PatchOptions) -> None:
        self._scanner, self._options, self._progress = scanner, scanner.options, scanner.progress
        self._how, self._unreviewed = how, how.include_unreviewed
        self.answered: list[StoredRun] = []
        self._offered_tags: set[str] = set()
        self._is_first_round = True

    @property
    def cost(self) -> float:
        return sum(spend.cost + spend.cost_unknown for spend in (summary_of(run).spend for run in self.answered))

    def by_replies(self, scan: StoredRun) -> Proposed:
        options = replace(self._options, model=(), out=self._scanner.out("replies"))
        return self._placed([self._ask(scan, options, None)], ())

    def by_rules(self, scan: StoredRun, causes: Sequence[Cause]) -> Proposed:
        """The model, if there is one, gets what the rules leave."""
        with_tags = self._passing_with_real_tags(scan, causes)
        options = for_rules(self._options, self._scanner.out("rules"))
        runs = [self._ask(scan, options, causes, with_tags, tries_controls=self._is_first_round)]
        self._is_first_round = False
        verdicts = {verdict.finding_id: verdict for verdict in runs[0].read(Verdict)}
        # An occurrence is still untried only if its fix failed elsewhere, or waits for a person.
        failed = {name for name, verdict in verdicts.items() if verdict.trial not in PASSING and not verdict.untried}
        left = [one for one in causes if any(name in failed or name not in verdicts for name in one.finding_ids)]
        if self._options.model and left:
            cap = max(
                0.0, (AskSettings().max_cost if self._options.max_cost is None else self._options.max_cost) - self.cost
            )
            options = replace(self._options, replies=None, out=self._scanner.out("model"), max_cost=cap)
            runs.append(self._ask(scan, options, left, tries_controls=True))
        proposed = self._placed(runs, causes)
        retagged = {name for one in with_tags for name in one.finding_ids}
        refused = {fix.finding_id for fix in proposed.account.fixes if fix.status == "left_out"}
        return replace(proposed, to_ask_again=proposed.to_ask_again | (retagged & refused))

    def underlines(self, scan: StoredRun, links: Sequence[Cause]) -> Contents:
        options = replace(for_rules(self._options, self._scanner.out("underlines")), pictures=0)
        return self._placed([self._ask(scan, options, links)], links).contents

    def _passing_with_real_tags(self, scan: StoredRun, causes: Sequence[Cause]) -> list[Cause]:
        """Those for which <main> or <h2>, in the place of a role or a level, changes nothing else on their pages."""
        kinds = (CauseKind.WRAPPER, CauseKind.OUTLINE) if self._unreviewed else ()
        if not (some := [one for one in causes if one.kind in kinds and one.id not in self._offered_tags]):
            return []
        self._offered_tags.update(one.id for one in some)
        options = replace(for_rules(self._options, self._scanner.out("tags")), pictures=0)
        verdicts = self._ask(scan, options, some, some).read(Verdict)
        doubted = {one.finding_id for one in verdicts if not (one.untried or one.reason_code in ONLY_AS_ASKED)}
        return [one for one in some if doubted.isdisjoint(one.finding_ids)]

    def _placed(self, runs: Sequence[StoredRun], causes: Sequence[Cause]) -> Proposed:
        patched_run, selection, verdicts = self._selected(runs[0])
        for run in runs[1:]:
            _, more, of_model = self._selected(run)
            passed = {name for name, verdict in verdicts.items() if verdict.trial in PASSING}
            verdicts |= {name: verdict for name, verdict in of_model.items() if name not in passed}
            selection.given += [one for one in more.given if one.finding.id not in passed]
            selection.untried += [one for one in more.untried if one.finding.id not in passed]
            selection.given.sort(key=lambda one: one.priority)
            for fix in filter(None, (one.fix for one in more.given)):
                store_fix(patched_run.blobs, fix)  # the patch loads every Fix from one run
        contents, account = patch_contents(patched_run, selection, self._how, self._progress)
        placements = {fix.finding_id: fix for fix in account.fixes}
        endings = {name: Ending("left", "no answer was judged") for one in causes for name in one.finding_ids}
        endings |= {name: ending_of(one, placements.get(name)) for name, one in verdicts.items()}
        clashed = frozenset(fix.finding_id for fix in account.fixes if fix.reason == "conflict")
        return Proposed(contents, endings, tuple(runs), account, clashed)

    def _selected(self, run: StoredRun) -> tuple[StoredRun, Selection, dict[str, Verdict]]:
        """The fixes to give and each finding's verdict, after the further trials that `patch` would make."""
        selection = select(run, None, self._unreviewed)
        further = FurtherTrials(run, selection, None, self._unreviewed)
        verdicts = {verdict.finding_id: verdict for verdict in run.read(Verdict)}
        verdicts |= further.settle(self._options.lanes, self._options.browser, self._progress)
        return further.run, selection, verdicts

    def _ask(
        self,
        scan: StoredRun,
        options: Options,
        causes: Sequence[Cause] | None,
        with_tags: Sequence[Cause] = (),
        tries_controls: bool = False,
    ) -> StoredRun:
        defaults = Options()
        options = replace(options, **{name: getattr(defaults, name) for name in shaping_a_scan(options)})
        plan = plan_verify(scan, options)
        if causes is not None:
            ids = {"only_causes": tuple(one.id for one in causes), "real_tags": tuple(one.id for one in with_tags)}
            questions = plan.settings.questions.model_copy(update={**ids, "tries_controls": tries_controls})
            plan = replace(plan, settings=plan.settings.model_copy(update={"questions": questions}), new_questions=True)
        run = StoredRun(run_to_end(from_run(plan, self._progress))[0])
        if run.manifest.stopped_by not in (None, "cap", "service"):
            raise UsageError(f"The run in {run.folder} stopped: {run.manifest.stopped}.")
        self.answered.append(run)
        return run
