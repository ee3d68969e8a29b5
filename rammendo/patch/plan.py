"""Places the chosen fixes in the source, and leaves out those that cannot stand there or that contradict each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from rammendo.fix.parsing import Misfit
from rammendo.fix.replacement import compile_replacement
from rammendo.model.fix import Fix
from rammendo.model.records import Finding
from rammendo.model.values import REDACTED, MarkupOrigin
from rammendo.patch.edit.changes import anchored_at, changes_of
from rammendo.patch.edit.diff import file_diff
from rammendo.patch.edit.placing import place, place_in_part
from rammendo.patch.edit.rewriting import Overlap, distinct, edited, edits_for, is_sound
from rammendo.patch.edit.steps import SetStep, SourceStep
from rammendo.patch.integrity import with_renewed_hashes
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Document
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Refusal, RefusalKind
from rammendo.patch.scanned import FrameKey, ScannedPages
from rammendo.patch.selection import Chosen, Selection
from rammendo.patch.sharing import Sharing
from rammendo.patch.styles.placing import StylePlacer
from rammendo.patch.styles.steps import StyleStep, file_edits
from rammendo.patch.styles.variables import by_variables
from rammendo.store.frozen import load_fix
from rammendo.store.run import StoredRun


class PatchPlan:
    def __init__(self, run: StoredRun, project: Project, selection: Selection, is_built_after: bool = False) -> None:
        """With `is_built_after`, a build shows whether the patch compiles, so it may use the project's variables."""
        self._is_built_after = is_built_after
        self.run, self.project, self.selection = run, project, selection
        self.pages = ScannedPages(run, project)
        self.styles = StylePlacer(self.pages)
        # By URL, why the fixes together got only axe and not the full judge.
        self.unjudged: dict[str, str] = {}
        self._changes = cache(lambda key, name: changes_of(self.pages.tree(key), load_fix(run.blobs, name)))
        self.proposals = self._proposed(selection.given)
        self.untried, self._rejected = self._proposed(selection.untried), self._proposed(selection.rejected)
        everything = (*self.proposals, *self.untried, *self._rejected)
        self.pages.fixed = {proposal.frame for proposal in everything}
        self.pages.known = KnownChanges(change for proposal in everything for change in proposal.changes)
        self._served = Counter((p.frame, p.chosen.verdict.fix) for p in everything if p.chosen.verdict.fix)
        for proposal in everything:
            self._place(proposal)
        self._check_sharing()
        self._check_agreement()
        self._check_soundness()

    @property
    def standing(self) -> list[Proposal]:
        """Those that are not refused. In a conflict the earlier wins, so those that the source has come first."""
        return sorted((p for p in self.proposals if not p.refusal), key=lambda proposal: not proposal.done)

    def _proposed(self, chosen: Iterable[Chosen]) -> list[Proposal]:
        return [self._proposal(one, FrameKey.of(one.finding)) for one in chosen]

    def _proposal(self, chosen: Chosen, key: FrameKey) -> Proposal:
        page = self.pages.tree(key)
        nothing = Fix(frame=key.frame, edits=())
        try:
            fix = chosen.fix if chosen.after is None else compile_replacement(page.tree, chosen.finding, chosen.after)
        except Misfit as misfit:
            return Proposal(chosen, page, nothing, [], refusal=Refusal(RefusalKind.UNWRITABLE, str(misfit)))
        changes = self._changes(key, chosen.verdict.fix) if chosen.verdict.fix else changes_of(page, fix or nothing)
        target = page.nodes[chosen.finding.node]
        return Proposal(chosen, page, fix or nothing, [anchored_at(target, change) for change in changes])

    def _place(self, proposal: Proposal) -> None:
        finder = self.pages.finder(proposal.frame)
        by_script = proposal.is_local and proposal.chosen.finding.markup_origin is MarkupOrigin.SCRIPT
        try:
            if proposal.refusal:
                raise proposal.refusal
            if proposal.chosen.stale:
                raise Refusal(RefusalKind.STALE_DECISION, "the decision was made on another reply than this run's")
            element = proposal.element = (finder.find if proposal.is_local else finder.source_of)(proposal.target)
            if self._served[proposal.frame, proposal.chosen.verdict.fix or ""] > 1:
                proposal.steps, proposal.omitted = place_in_part(proposal.changes, finder, proposal.target)
            else:
                proposal.steps = place(proposal.changes, finder)
            proposal.styles = self.styles.place(proposal.frame, proposal.fix)
            if not proposal.all_steps:
                raise Refusal(RefusalKind.UNWRITABLE, "it changes only white space or comments")
            if _writes_redacted(proposal.steps):
                raise Refusal(RefusalKind.UNWRITABLE, f"it would write {REDACTED} in place of a secret")
            # If the server did not send the attribute either, its absence from the source is no sign of a patch.
            lacking = any(isinstance(step, SetStep) and step.done and step.value is None for step in proposal.steps)
            if lacking and by_script and element and not element.document.language.is_component:
                raise Refusal(RefusalKind.COMPUTED, "a script sets the attribute that it removes")
        except Refusal as refusal:
            if proposal.is_local and proposal.element and not refusal.candidates:
                refusal = Refusal(refusal.reason, refusal.detail, [proposal.element])
            blamed = by_script and refusal.reason is RefusalKind.NO_MATCH
            proposal.refusal = refusal.because("a script made or changed it") if blamed else refusal

    def _check_sharing(self) -> None:
        failing = {(FrameKey.of(f), f.node, f.rule) for f in self.run.read(Finding)}
        offered = {(p.frame, p.target.number, p.chosen.finding.rule): p for p in (*self.untried, *self.proposals)}
        sharing = Sharing(self.pages.instances, failing, offered)
        rejected = {proposal.keys: proposal for proposal in self._rejected if proposal.all_steps}
        for proposal in self.standing:
            try:
                sharing.check(proposal, self.pages.finder(proposal.frame))
            except Refusal as refusal:
                proposal.refusal = refusal
            if (other := rejected.get(proposal.keys)) and other.target is not proposal.target:
                drop(proposal, f"the same edit was rejected for {other.chosen.finding.id}")

    def _check_agreement(self) -> None:
        """Drops all rival fixes for one defect of one source element. Of other fixes that clash, the first stays."""
        answers = defaultdict(list)
        for proposal in self.standing:
            if proposal.is_local and not proposal.is_somewhere_in_the_page:
                answers[proposal.element, proposal.chosen.finding.rule].append(proposal)
        for rivals in answers.values():
            for proposal in rivals:
                if other := next((rival for rival in rivals if rival.keys != proposal.keys), None):
                    drop(proposal, f"the fix for {other.chosen.finding.id} mends the same source in another way")
        taken: dict[object, tuple[object, Proposal]] = {}
        for proposal in self.standing:
            steps = proposal.all_steps
            if clash := next((s for s in steps if s.place in taken and taken[s.place][0] != s.key), None):
                what = "attribute or tag" if isinstance(clash, SourceStep) else "declaration"
                first = taken[clash.place][1].chosen.finding.id
                drop(proposal, f"the fix for {first} gives the same {what} another value")
            else:
                taken |= {step.place: (step.key, proposal) for step in steps if step.place not in taken}

    def _check_soundness(self) -> None:
        for document in steps_by_file(self.standing):
            own = [p for p in self.standing if any(step.document is document for step in p.steps)]
            self._keep_sound(document, [], own)

    def _keep_sound(self, document: Document, kept: list[Proposal], more: list[Proposal]) -> list[Proposal]:
        """Adds to `kept` those of `more` that leave the file sound. The others are found by halving, and dropped."""

        def sound(proposals: list[Proposal]) -> bool:
            return is_sound(document, steps_by_file(proposals).get(document, []))

        if sound([*kept, *more]):
            return [*kept, *more]
        if len(more) > 1:
            half = len(more) // 2
            return self._keep_sound(document, self._keep_sound(document, kept, more[:half]), more[half:])
        if kept and sound(more):
            other = next((p.chosen.finding.id for p in kept if not sound([p, *more])), "other findings")
            drop(more[0], f"its edit overlaps the one for {other}")
        else:
            drop(more[0], "the edited file would not parse into the markup that was tried", RefusalKind.UNWRITABLE)
        return kept

    def frames_of(self, proposal: Proposal) -> set[FrameKey]:
        """Those of the scanned pages that its edits reach."""
        frames = {key for step in proposal.steps for key, _ in self.pages.instances(step.element)}
        sheets = {step.sheet for step in proposal.styles}
        return frames | {use.frame for sheet in sheets for use in self.styles.homes.users[sheet]}

    def contents(self) -> dict[SourceFile, bytes]:
        """The files that change, with their new bytes."""
        edits = file_edits(all_styles(self.standing))
        for file in (one for one in edits if self._is_built_after and one.path.endswith(".scss")):
            edits[file] = [by_variables(edit, file, self.styles.homes.entries) for edit in edits[file]]
        for document, steps in steps_by_file(self.standing).items():
            edits[document.file] = [*edits.get(document.file, ()), *edits_for(document, steps)]
        contents = {
            file: file.encode(edited(file.text, sorted(own, key=lambda edit: (edit.start, edit.end))))
            for file, own in edits.items()
        }
        return with_renewed_hashes(self.project, contents)


def _writes_redacted(steps: Iterable[SourceStep]) -> bool:
    with suppress(Overlap):  # the check for soundness refuses such a step
        edits = (edit for step in steps if not step.done for edit in edits_for(step.document, [step]))
        return any(REDACTED in edit.text for edit in edits)
    return False


def diff_of(contents: Mapping[SourceFile, bytes]) -> bytes:
    return b"".join(file_diff(file.path, file.content, content) for file, content in contents.items())


def drop(proposal: Proposal, detail: str, reason: RefusalKind = RefusalKind.CONFLICT) -> None:
    proposal.refusal = Refusal(reason, detail, [proposal.element] if proposal.element else [])


def all_steps(proposals: Iterable[Proposal]) -> Iterator[SourceStep]:
    return iter(distinct(step for proposal in proposals for step in proposal.steps))


def all_styles(proposals: Iterable[Proposal]) -> list[StyleStep]:
    return list({step.key: step for proposal in proposals for step in proposal.styles}.values())


def steps_by_file(proposals: Sequence[Proposal]) -> dict[Document, list[SourceStep]]:
    """Those that are still to do, in the order of the files' paths."""
    steps = defaultdict(list)
    for step in all_steps(proposals):
        if not step.done:
            steps[step.document].append(step)
    return dict(sorted(steps.items(), key=lambda item: item[0].file.path))
