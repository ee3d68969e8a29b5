"""Places the chosen fixes in the source, and leaves out those that cannot stand there or that contradict each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from rammendo.model.records import Finding, Page
from rammendo.model.values import MarkupOrigin
from rammendo.patch.edit.diff import file_diff
from rammendo.patch.edit.placing import place
from rammendo.patch.edit.rewriting import distinct, edited, edits_for, is_sound
from rammendo.patch.edit.steps import SetStep, SourceStep, TextEdit
from rammendo.patch.locate.finder import SourceFinder
from rammendo.patch.locate.likeness import KnownChanges
from rammendo.patch.parse.files import SourceFile
from rammendo.patch.parse.page import PageTree
from rammendo.patch.parse.project import Project
from rammendo.patch.parse.source import Document, Element
from rammendo.patch.proposal import FrameKey, Proposal
from rammendo.patch.refusal import Reason, Refusal
from rammendo.patch.selection import Chosen, Selection
from rammendo.patch.sharing import Instance, Sharing
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun


class PatchPlan:
    def __init__(self, run: StoredRun, project: Project, selection: Selection) -> None:
        self.run, self.project, self.selection = run, project, selection
        self.pages = {page.url: page for page in run.read(Page) if page.frozen}
        self.frozen = cache(lambda url: FrozenPage.load(run.blobs, self.pages[url].frozen or ""))
        self._trees: dict[FrameKey, PageTree] = {}
        self._finders: dict[FrameKey, SourceFinder] = {}
        self._instances: dict[Element, list[Instance]] = {}
        self._urls = [page.final_url or page.address for page in self.pages.values()]
        self.proposals = self._proposed(selection.given)
        self.untried, self._rejected = self._proposed(selection.untried), self._proposed(selection.rejected)
        everything = (*self.proposals, *self.untried, *self._rejected)
        self._known = KnownChanges(change for proposal in everything for change in proposal.changes)
        for proposal in everything:
            self._place(proposal)
        self._check_sharing()
        self._check_agreement()
        self._check_soundness()

    @property
    def standing(self) -> list[Proposal]:
        """In the order in which they give way, with what the source has already first."""
        return sorted((p for p in self.proposals if not p.refusal), key=lambda proposal: not proposal.done)

    def _proposed(self, chosen: Iterable[Chosen]) -> list[Proposal]:
        return [Proposal(one, self._tree((one.finding.url, one.finding.frame))) for one in chosen]

    def _tree(self, key: FrameKey) -> PageTree:
        if key not in self._trees:
            frame = next(frame for frame in self.frozen(key[0]).frames if frame.index == key[1])
            self._trees[key] = PageTree(self.run.blobs, frame)
        return self._trees[key]

    def finder(self, key: FrameKey) -> SourceFinder:
        if key not in self._finders:
            self._finders[key] = SourceFinder(self.project, self._tree(key), self._known, self._urls)
        return self._finders[key]

    @cached_property
    def _own_frames(self) -> list[FrameKey]:
        foreign = {
            (page.url, frame.index) for page in self.pages.values() for frame in page.frames if frame.third_party
        }
        keys = ((url, frame.index) for url in self.pages for frame in self.frozen(url).frames)
        return [key for key in keys if key not in foreign or key in self._trees]

    def instances(self, element: Element) -> list[Instance]:
        """Every element of the scanned pages that comes from it."""
        if element not in self._instances:
            frames = self._own_frames
            if element.document.static:  # only the pages with a fix, to spare a large site the reading of all others
                frames = [key for key in frames if key in self._trees]
            self._instances[element] = [(key, n) for key in frames for n in self.finder(key).rendered_from(element)]
        return self._instances[element]

    def _place(self, proposal: Proposal) -> None:
        finder, by_script = self.finder(proposal.frame), proposal.chosen.finding.markup_origin is MarkupOrigin.SCRIPT
        try:
            if proposal.chosen.stale:
                raise Refusal(Reason.STALE_DECISION, "the decision was made on another reply than this run's")
            proposal.element = finder.find(proposal.target)
            proposal.steps = place(proposal.target, proposal.after, proposal.changes, finder)
            if not proposal.steps:
                raise Refusal(Reason.UNWRITABLE, "it changes only white space or comments", [proposal.element])
            # That the source lacks an attribute shows no earlier patch, if the server did not send it either.
            lacking = any(isinstance(step, SetStep) and step.done and step.value is None for step in proposal.steps)
            if lacking and by_script and not proposal.element.document.language.is_component:
                raise Refusal(Reason.COMPUTED, "a script sets the attribute that it removes", [proposal.element])
        except Refusal as refusal:
            blamed = by_script and refusal.reason is Reason.NO_MATCH
            proposal.refusal = refusal.because("a script made or changed it") if blamed else refusal

    def _check_sharing(self) -> None:
        failing = {((f.url, f.frame), f.node, f.rule) for f in self.run.read(Finding)}
        offered = {(p.frame, p.target.number, p.chosen.finding.rule): p for p in (*self.untried, *self.proposals)}
        sharing = Sharing(self.instances, failing, offered)
        rejected = {proposal.keys: proposal for proposal in self._rejected if proposal.steps}
        for proposal in self.standing:
            try:
                if proposal.element:
                    sharing.check(proposal, proposal.element, self.finder(proposal.frame))
            except Refusal as refusal:
                proposal.refusal = refusal
            if (other := rejected.get(proposal.keys)) and other.target is not proposal.target:
                drop(proposal, f"the same edit was rejected for {other.chosen.finding.id}")

    def _check_agreement(self) -> None:
        """Different answers to one defect of one source element leave no way to choose. Otherwise the first stays."""
        answers = defaultdict(list)
        for proposal in self.standing:
            answers[proposal.element, proposal.chosen.finding.rule].append(proposal)
        for rivals in answers.values():
            for proposal in rivals:
                if other := next((rival for rival in rivals if rival.keys != proposal.keys), None):
                    drop(proposal, f"the fix for {other.chosen.finding.id} mends the same source in another way")
        taken: dict[object, tuple[SourceStep, Proposal]] = {}
        for proposal in self.standing:
            clashes = (taken[s.place][1] for s in proposal.steps if s.place in taken and taken[s.place][0].key != s.key)
            if other := next(clashes, None):
                drop(proposal, f"the fix for {other.chosen.finding.id} gives the same attribute or tag another value")
            else:
                taken |= {step.place: (step, proposal) for step in proposal.steps}

    def _check_soundness(self) -> None:
        for document in steps_by_file(self.standing):
            own = [p for p in self.standing if any(step.document is document for step in p.steps)]
            self._keep_sound(document, [], own)

    def _keep_sound(self, document: Document, kept: list[Proposal], more: list[Proposal]) -> list[Proposal]:
        def sound(proposals: list[Proposal]) -> bool:
            return is_sound(document, steps_by_file(proposals).get(document, []))

        if sound([*kept, *more]):
            return [*kept, *more]
        if len(more) > 1:
            half = len(more) // 2
            return self._keep_sound(document, self._keep_sound(document, kept, more[:half]), more[half:])
        if kept and sound(more):
            other = next((f" {p.chosen.finding.id}" for p in kept if not sound([p, *more])), " other findings")
            drop(more[0], f"its edit overlaps the one for{other}")
        else:
            drop(more[0], "the edited file would not parse into the markup that was tried", Reason.UNWRITABLE)
        return kept

    def edits(self) -> dict[Document, list[TextEdit]]:
        return {document: edits_for(document, steps) for document, steps in steps_by_file(self.standing).items()}

    def contents(self) -> dict[SourceFile, bytes]:
        """The files that change, with their new bytes."""
        return {doc.file: doc.file.encode(edited(doc.text, edits)) for doc, edits in self.edits().items()}


def diff_of(contents: dict[SourceFile, bytes]) -> bytes:
    return b"".join(file_diff(file.path, file.content, content) for file, content in contents.items())


def drop(proposal: Proposal, detail: str, reason: Reason = Reason.CONFLICT) -> None:
    proposal.refusal = Refusal(reason, detail, [proposal.element] if proposal.element else [])


def all_steps(proposals: Iterable[Proposal]) -> Iterator[SourceStep]:
    return iter(distinct(step for proposal in proposals for step in proposal.steps))


def steps_by_file(proposals: Sequence[Proposal]) -> dict[Document, list[SourceStep]]:
    """Those that are still to do, in the order of the files' paths."""
    steps = defaultdict(list)
    for step in all_steps(proposals):
        if not step.done:
            steps[step.document].append(step)
    return dict(sorted(steps.items(), key=lambda item: item[0].file.path))
