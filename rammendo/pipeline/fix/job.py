"""Takes a site from its first scan to the best state that the judge passes: replies, then tokens, then rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.compare.changes import Changes, compare_sites
from rammendo.compare.judged import Judged
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Cause, Finding, by_gain
from rammendo.model.values import PASSING
from rammendo.patch.layouts import layouts_with_a_main
from rammendo.patch.parse.project import SHEET_ENDINGS, Project
from rammendo.patch.source_places import SourcePlaces
from rammendo.pipeline.build import BuildFailed
from rammendo.pipeline.fix.account import Ending, FixAccount, Round, by_cause
from rammendo.pipeline.fix.main_content import main_content
from rammendo.pipeline.fix.proof import Bystanders, breakages_in, faults_in, harms_in, judged_pages
from rammendo.pipeline.fix.recolouring import Recolouring
from rammendo.pipeline.fix.rounds import Proposed, Rounds
from rammendo.pipeline.fix.scans import Scanner
from rammendo.pipeline.fix.tokens import TokenSearch
from rammendo.pipeline.fix.workspace import Contents, Workspace, laid_over
from rammendo.pipeline.patch import PatchOptions
from rammendo.plan.privacy import check_run_may_be_sent
from rammendo.report.stored import summary_of
from rammendo.store.run import StoredRun

NOT_ASKED = Ending("left", "it is in someone else's frame, or in one whose owner is unknown")


@dataclass(frozen=True)
class State:
    """The site with some changes, built and scanned."""

    contents: Contents
    scan: StoredRun
    # Against the first scan. None if it was not scanned with its changes.
    changes: Changes | None = None
    # By the id that a finding has in the first scan, for those whose fix is in `contents`.
    patched: dict[str, Ending] = field(default_factory=dict)
    proposals: tuple[Proposed, ...] = ()
    tokens: tuple[Recolouring, ...] = ()

    def first_ids(self, endings: dict[str, Ending]) -> dict[str, Ending]:
        """From the ids of this scan to those of the first."""
        if self.changes is None:
            return endings
        return {one.old.id: endings[one.new.id] for one in self.changes.unchanged if one.new.id in endings}

    @cached_property
    def score(self) -> tuple[int, int]:
        """Lower is better, and anything new outweighs whatever is gone."""
        return (len(list(faults_in(self.changes))), -len(self.changes.fixed)) if self.changes else (0, 0)


class FixJob:
    def __init__(self, scanner: Scanner, how: PatchOptions) -> None:
        self._scanner, self._first = scanner, scanner.first()
        if scanner.options.model:
            check_run_may_be_sent(self._first, scanner.options)
        self._includes_unreviewed, self._has_build = how.include_unreviewed, how.is_built_after
        self.rounds = Rounds(scanner, how)
        # By cause, read now, while the files hold what the first scan saw.
        places = SourcePlaces(self._first, Project(how.root, listed=how.sources))
        causes = self._first.read(Cause)
        self._locations = {one.id: str(at.location) for one in causes for at in places.of_cause(one)[:1]}
        self._states = [State({}, self._first)]
        # By the id that a finding has in the first scan, why it is not fixed.
        self._unfixed: dict[str, Ending] = {}
        self._asked: set[tuple[str, ...]] = set()
        self._tried: list[Proposed] = []
        self._judged: Judged | None = None
        self._faults: list[str] = []
        self._warnings: list[str] = []
        self._unconfirmed: dict[str, Recolouring] = {}

    @property
    def contents(self) -> Contents:
        return self._states[-1].contents

    def go_round(self, workspace: Workspace, most: int) -> None:
        self._workspace = workspace
        self._bystanders = Bystanders(self._first, workspace, self._scanner)
        # The replies name the findings of the first scan, and the user chose them.
        if self._scanner.options.replies:
            self._try(self.rounds.by_replies(self._first))
        # A person must confirm what a main landmark holds, and only a build shows what a layout does.
        if self._includes_unreviewed and workspace.build:
            self._give_layout_a_main()
        self._change_tokens()
        for number in range(1, most + 1):
            state = self._states[-1]
            if not (causes := self._open_causes(state.scan)):
                break
            self._scanner.progress.status(f"Round {number}")
            workspace.show(state.contents)
            self._try(self._by_rules(state.scan, causes))
        self._keep_what_passes()

    def go_once(self) -> None:
        """For pages that no copy can show."""
        causes = self._open_causes(self._first)
        if self._scanner.options.replies or causes:
            by_replies = self._scanner.options.replies
            proposed = self.rounds.by_replies(self._first) if by_replies else self._by_rules(self._first, causes)
            self._states.append(State(proposed.contents, self._first, None, self._note(proposed), (proposed,)))

    def check_served(self) -> None:
        scan = self._scanner.again(self._first)
        self._states[-1] = replace(self._states[-1], scan=scan, changes=self._against_first(scan))
        self._faults = self._objections(self._states[-1])

    def _open_causes(self, scan: StoredRun) -> list[Cause]:
        everyones = self._scanner.options.ask_about == "all"
        causes = (one for one in scan.read(Cause) if one.third_party is False or everyones)
        return [one for one in causes if _signature(one) not in self._asked]

    def _by_rules(self, scan: StoredRun, causes: Sequence[Cause]) -> Proposed:
        proposed = self.rounds.by_rules(scan, causes)
        # A cause is asked about again only if it has changed, or if its fix may get into the source another time.
        self._asked |= {_signature(one) for one in causes if proposed.to_ask_again.isdisjoint(one.finding_ids)}
        return proposed

    def _note(self, proposed: Proposed) -> dict[str, Ending]:
        """Keeps why findings were not patched, and returns the others."""
        self._tried.append(proposed)
        endings = self._states[-1].first_ids(proposed.endings)
        self._unfixed |= {name: one for name, one in endings.items() if not one.patched}
        return {name: one for name, one in endings.items() if one.patched}

    def _give_layout_a_main(self) -> None:
        workspace, state = self._workspace, self._states[-1]
        lacking = {one.id for one in state.scan.read(Finding) if rule_of(one.rule).cause == "wrapper"}
        if not any(has_trait(one.rule, Trait.NO_MAIN_LANDMARK) for one in state.scan.read(Finding)):
            return
        workspace.show(state.contents)
        project = Project(workspace.folder, listed=workspace.sources)
        for file, content in list(layouts_with_a_main(project, main_content(state.scan))):
            ending = Ending("fixed", f"confirm that the <main> in {file.path} holds the main content", True, True)
            if self._advance(
                laid_over(state.contents, {file: content}), state.first_ids(dict.fromkeys(lacking, ending))
            ):
                if not self._objections(self._states[-1]):
                    return
                self._states.pop()

    def _change_tokens(self) -> None:
        state = self._states[-1]
        search = TokenSearch(state.scan, state.contents, self._workspace, self._scanner, self.rounds)
        contents, kept = search.run()
        self._unconfirmed = search.unconfirmed
        self._warnings += [f"Changing {one} was tried, and taken back: {why}." for one, why in search.refused.items()]
        endings = {name: Ending("fixed", patched=True) for one in kept for name in one.finding_ids}
        if kept:
            self._advance(contents, state.first_ids(endings), tokens=tuple(kept))

    def _try(self, proposed: Proposed) -> None:
        patched, before = self._note(proposed), self.contents
        if not proposed.contents or self._advance(laid_over(before, proposed.contents), patched, proposals=(proposed,)):
            return
        # What went wrong is mostly in a sheet, which reaches further than the round could see. If all is to be asked
        # again, the markup waits for that.
        markup = {file: content for file, content in proposed.contents.items() if not file.path.endswith(SHEET_ENDINGS)}
        if 0 < len(markup) < len(proposed.contents) and self._asked:
            self._advance(laid_over(before, markup), patched, proposals=(proposed,))

    def _advance(
        self,
        contents: Contents,
        patched: dict[str, Ending],
        proposals: tuple[Proposed, ...] = (),
        tokens: tuple[Recolouring, ...] = (),
    ) -> bool:
        """Returns whether the site is better for it."""
        last = self._states[-1]
        try:
            why = next(iter(self._bystanders.faults(contents)), None)
            self._workspace.show(contents)
            if rebuilt := self._workspace.forget_rebuilt():
                self._asked.clear()  # the next round finds other places for the same fixes
                why = f"the build writes {rebuilt[0]}"
        except BuildFailed as failure:
            why = str(failure)
        if why is None:
            scan = self._scanner.again(last.scan)
            changes = self._against_first(scan)
            state = State(
                contents, scan, changes, last.patched | patched, last.proposals + proposals, last.tokens + tokens
            )
            # What is new may be mended by the next round, so a state is kept for now if anything more is gone.
            if not any(breakages_in(changes)) and (state.score < last.score or state.score[1] < last.score[1]):
                self._states.append(state)
                return True
            hint = "" if self._has_build else "; if the site is built from these files, give --build"
            why = next(faults_in(changes), f"a new scan still finds it{hint}")
        self._take_back(patched, why)
        return False

    def _take_back(self, patched: dict[str, Ending], why: str) -> None:
        self._unfixed |= dict.fromkeys(patched, Ending("left", f"its fix was taken back: {why}"))

    def _keep_what_passes(self) -> None:
        self._judged = None
        while len(self._states) > 1 and (objections := self._objections(self._states[-1])):
            dropped = self._states.pop()
            self._take_back(
                {k: v for k, v in dropped.patched.items() if k not in self._states[-1].patched}, objections[0]
            )
            self._warnings.append(f"A round was taken back: {objections[0]}")
            self._judged = None

    def _objections(self, state: State) -> list[str]:
        assert state.changes  # it was scanned
        if faults := list(faults_in(state.changes)):
            return faults
        self._judged = judged_pages(state.changes, self._scanner)
        return [f"on {url}, {harm}" for url, harm in harms_in(self._judged).items()]

    def _against_first(self, scan: StoredRun) -> Changes:
        return compare_sites(snapshot_of(self._first), snapshot_of(scan))

    def _endings(self, causes: Sequence[Cause]) -> Iterator[tuple[str, Ending]]:
        state = self._states[-1]
        verdicts = {one.finding_id: one for one in self._judged.findings} if self._judged else {}
        unseen = {item.finding.id: item.note for item in state.changes.not_compared} if state.changes else {}
        for name in (name for cause in causes for name in cause.finding_ids):
            patched, verdict = state.patched.get(name), verdicts.get(name)
            if verdict and verdict.trial in PASSING:
                yield name, patched or Ending("fixed", "another fix removed it")
            elif verdict:
                yield name, Ending("needs_person", f"it is gone, but the judge says {verdict.trial}: {verdict.reason}")
            elif patched and name in unseen:
                yield name, Ending("needs_person", f"its fix is in the patch, but could not be checked: {unseen[name]}")
            elif patched and state.changes:
                yield (
                    name,
                    self._unfixed.get(name, Ending("left", "its fix is in the patch, but a new scan still finds it")),
                )
            elif not patched and (token := self._unconfirmed.get(name)):
                yield (
                    name,
                    Ending("needs_person", f"change {token}; without a build, that is unconfirmed"),
                )
            else:
                yield name, patched or self._unfixed.get(name, NOT_ASKED)

    def account(self) -> FixAccount:
        causes, state = by_gain(self._first.read(Cause)), self._states[-1]
        endings = dict(self._endings(causes))
        statuses = [ending.status for ending in endings.values()]
        summaries = [summary_of(run) for run in (self._first, *self.rounds.answered)]
        gaps = [*(gap for one in summaries for gap in one.gaps), *(state.changes.gaps if state.changes else ())]
        gaps += self._judged.blind_spots() if self._judged else ()
        tokens = dict.fromkeys(map(str, self._unconfirmed.values()))
        advice = (
            [f"With --build or Dart Sass, `fix` would try changing {', and '.join(tokens)}. That is unconfirmed."]
            if tokens
            else []
        )
        return FixAccount(
            folder=str(self._scanner.folder),
            findings=len(endings),
            fixed=statuses.count("fixed"),
            fixed_unreviewed=sum(ending.unreviewed for ending in endings.values()),
            needs_person=statuses.count("needs_person"),
            left=statuses.count("left"),
            rescanned=state.changes is not None,
            new=tuple(self._faults),
            causes=tuple(by_cause(causes, endings, lambda cause: self._locations.get(cause.id))),
            rounds=tuple(map(self._round, self._tried)),
            tokens=tuple(map(str, state.tokens)),
            files=tuple(file.path for file in state.contents),
            built=tuple(dict.fromkeys(file for one in state.proposals for file in one.account.built)),
            cost=round(self.rounds.cost, 6),
            gaps=tuple(dict.fromkeys(gaps)),
            warnings=tuple(
                dict.fromkeys([*(alarm for one in summaries for alarm in one.alarms), *self._warnings, *advice])
            ),
            notes=tuple(dict.fromkeys(note for one in state.proposals for note in one.account.notes)),
        )

    def _round(self, proposed: Proposed) -> Round:
        after = next((state for state in self._states if any(one is proposed for one in state.proposals)), None)
        changes = after and after.changes
        return Round(
            runs=tuple(str(run.folder) for run in proposed.runs),
            placed=proposed.account.placed,
            findings_left=len(changes.unchanged) + len(changes.added) if changes else None,
            kept=after is not None and bool(proposed.contents),
        )


def _signature(cause: Cause) -> tuple[str, ...]:
    """The same from round to round while the cause is. It holds no ids of findings, which a new landmark changes."""
    return cause.id, cause.title, str(len(cause.finding_ids))
