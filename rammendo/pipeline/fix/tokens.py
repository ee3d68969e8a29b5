"""Changes each failing colour where the project names it, builds, and judges the whole site.

No language is parsed, and nobody need know what else a token feeds. A build in which every candidate has a slightly
other colour shows which one reaches which finding.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rammendo.checks.rules import rule_of
from rammendo.compare.changes import Changes, ComparedFinding, compare_sites
from rammendo.compare.snapshot import snapshot_of
from rammendo.model.records import Cause, Finding
from rammendo.model.values import CauseKind
from rammendo.patch.integrity import with_renewed_hashes
from rammendo.patch.parse.project import Project
from rammendo.patch.source_places import SourcePlaces
from rammendo.patch.tokens import Token, find_literals, find_tokens, respelled
from rammendo.pipeline.build import BuildFailed
from rammendo.pipeline.fix.proof import colour_rules, faults_in, harms_in, judged_pages, words_for
from rammendo.pipeline.fix.recolouring import Need, Recolouring, markers_for, needs_in, recolourings, scale_classes
from rammendo.pipeline.fix.rounds import Rounds
from rammendo.pipeline.fix.sass import DartSass
from rammendo.pipeline.fix.scans import Scanner
from rammendo.pipeline.fix.workspace import Contents, Workspace, laid_over
from rammendo.store.run import StoredRun
from rammendo.style.measured import measured_contrast

# How far a utility class is moved along its scale.
MOST_STEPS = 3


class Built(NamedTuple):
    """The site with some changes, scanned for its colours and compared with how it was."""

    contents: Contents
    scan: StoredRun
    changes: Changes


@dataclass
class TokenSearch:
    """`scan` shows the site as `contents` leaves it."""

    scan: StoredRun
    contents: Contents
    workspace: Workspace
    scanner: Scanner
    rounds: Rounds
    # What was not changed after all, and why.
    refused: dict[Recolouring, str] = field(default_factory=dict)
    # By finding id, a token that spells its colour in a file that only a build would turn into the site.
    unconfirmed: dict[str, Recolouring] = field(default_factory=dict)
    _respelled: dict[Hashable, Contents] = field(default_factory=dict)
    _built: dict[Hashable, Built] = field(default_factory=dict)
    _with_underlines: dict[tuple[Recolouring, ...], Built] = field(default_factory=dict)
    # The page on which the judge last saw harm. Splitting looks only there.
    _harmed: str | None = None

    def run(self) -> tuple[Contents, list[Recolouring]]:
        """All the changes so far with the tokens' among them, and which those are."""
        untouched, needs = self.contents, dict(needs_in(self.scan))
        if not needs:
            return untouched, []
        self._start_from(untouched)
        # Links that only their colour marks would blend in once the colours move, so they are underlined first.
        links = [one for one in self.scan.read(Cause) if one.kind is CauseKind.LINK_STYLE and one.third_party is False]
        if links and self._can_confirm and find_tokens(self._project, {need.colour for need in needs.values()}):
            self._start_from(laid_over(untouched, self.rounds.underlines(self.scan, links)))
        kept = self._sift([], self._unblamed(self._planned(needs)), self._why_scan_objects)
        while kept and (why := self._why_judge_objects(kept, everywhere=True)):
            kept = self._split([], kept, why, self._why_judge_objects)
        return (self._underlined(kept).contents if kept else untouched), kept

    def _start_from(self, contents: Contents) -> None:
        self.workspace.show(contents)
        self.contents, self._project = contents, Project(self.workspace.folder, listed=self.workspace.sources)
        sass = None if self.workspace.build else DartSass(self._project)
        self._sass = sass if sass and sass.outputs else None

    @property
    def _can_confirm(self) -> bool:
        return bool(self.workspace.build or self._sass) or not self._project.has_sheets_to_compile

    def _planned(self, needs: dict[str, Need]) -> list[Recolouring]:
        """Those that clear the most findings come first, and so win over any that clash with them."""
        tokens = find_tokens(self._project, {need.colour for need in needs.values()})
        if not self._can_confirm:
            by_colour = {token.colour: token for token in reversed(tokens) if not token.file.path.endswith(".css")}
            named = {name: by_colour[need.colour] for name, need in needs.items() if need.colour in by_colour}
            self.unconfirmed = {name: one for one in recolourings(named, needs) for name in one.finding_ids}
            return []
        if self._sass:  # a sheet only repeats what its source says
            tokens = [token for token in tokens if not token.file.path.endswith(".css")]
        unplaced = self._unplaced(needs) if self.workspace.build else {}
        taken = {(token.file, token.start) for token in tokens}
        literals = find_literals(self._project, {need.colour for need in unplaced.values()})
        candidates = [*tokens, *(one for one in literals if (one.file, one.start) not in taken)]
        reaching = self._reaching(candidates, needs) if candidates else {}
        reaching = {name: token for name, token in reaching.items() if name in unplaced or token in tokens}
        untied = {name: need for name, need in needs.items() if name not in reaching}
        return [*recolourings(reaching, needs), *self._further_in_their_scales(untied)]

    def _unplaced(self, needs: dict[str, Need]) -> dict[str, Need]:
        """Those whose rule no round would find in the source, as when a build renames classes."""
        places = SourcePlaces(self.scan, self._project)
        causes = (
            one for one in self.scan.read(Cause) if one.declarations and not needs.keys().isdisjoint(one.finding_ids)
        )
        lost = (one for one in causes if not (one.declarations[0].inline or places.declarations_of(one)))
        return {name: needs[name] for cause in lost for name in cause.finding_ids if name in needs}

    def _reaching(self, tokens: Sequence[Token], needs: dict[str, Need]) -> dict[str, Token]:
        """By finding id, the token that gives it its colour."""
        markers = dict(markers_for(tokens))
        try:
            marked = self._show(self._with({token: token.spelling_of(marker) for token, marker in markers.items()}))
        except BuildFailed:
            return {}
        by_marker, found = {(token.colour, marker): token for token, marker in markers.items()}, {}
        for one in marked.changes.unchanged:
            need, seen = needs.get(one.old.id), measured_contrast(marked.scan.at(Finding, one.new.place))
            if need and seen and (token := by_marker.get((need.colour, seen.ground if need.is_ground else seen.text))):
                found[one.old.id] = token
        return found

    def _further_in_their_scales(self, needs: dict[str, Need]) -> list[Recolouring]:
        """A utility class gives way to the first of the next ones with which most of its findings are gone."""
        waiting, found = list(scale_classes(self.scan, needs, self._project)), []
        for steps in range(1, MOST_STEPS + 1):
            tried = {one: moved for one in waiting if (moved := one.moved(steps))}
            try:
                gone = {one.finding.id for one in self._recoloured([*tried.values()]).changes.fixed} if tried else set()
            except BuildFailed:
                break
            waiting = [one for one in tried if 2 * len(gone.intersection(one.finding_ids)) <= len(one.finding_ids)]
            found += [moved for one, moved in tried.items() if one not in waiting]
        return found

    def _with(self, spellings: dict[Token, str]) -> Contents:
        """Raises BuildFailed."""
        key = frozenset(spellings.items())
        if key not in self._respelled:
            changed = respelled(spellings)
            if self._sass:
                self.workspace.show(laid_over(self.contents, changed))
                changed |= self._sass.rebuilt()
                self.workspace.show(self.contents)
            self._respelled[key] = laid_over(self.contents, with_renewed_hashes(self._project, changed))
        return self._respelled[key]

    def _show(self, contents: Contents) -> Built:
        """Raises BuildFailed."""
        if (key := _key_of(contents)) not in self._built:
            self.workspace.show(contents)
            scan = self.scanner.only(colour_rules(self.scan), "tokens")
            self._built[key] = Built(contents, scan, compare_sites(snapshot_of(self.scan), snapshot_of(scan)))
        return self._built[key]

    def _recoloured(self, some: Sequence[Recolouring]) -> Built:
        contents = self._with({token: one.spelling_for(token) for one in some for token in one.tokens})
        if _key_of(contents) not in self._built:
            self.scanner.progress.status("Trying new shades of the tokens")
        return self._show(contents)

    def _underlined(self, some: Sequence[Recolouring]) -> Built:
        """A darker link may come too close to the text around it, and then needs an underline."""
        if (key := tuple(some)) not in self._with_underlines:
            built = self._recoloured(some)
            new = {one.finding.id for one in (*built.changes.added, *built.changes.worse)}
            links = [
                one for one in built.scan.read(Cause) if one.kind is CauseKind.LINK_STYLE and new & {*one.finding_ids}
            ]
            if links:
                self.workspace.show(built.contents)
                lines = self.rounds.underlines(built.scan, links)
                built = self._show(laid_over(built.contents, lines))
            self._with_underlines[key] = built
        return self._with_underlines[key]

    def _unblamed(self, planned: list[Recolouring]) -> list[Recolouring]:
        """Without those whose very shade a new or worse text has, which saves splitting."""
        try:
            built = self._recoloured(planned) if planned else None
        except BuildFailed:
            return planned
        for one in _besides_links(built.changes) if built else ():
            assert built
            if seen := measured_contrast(built.scan.at(Finding, one.finding.place)):
                # Where a text and its ground both changed, the one that clears fewer findings gives way.
                blamed = [token for token in planned if token.shade in (seen.text, seen.ground)][-1:]
                self.refused |= dict.fromkeys(blamed, words_for(one))
        return [one for one in planned if one not in self.refused]

    def _why_scan_objects(self, some: list[Recolouring]) -> str | None:
        try:
            changes = self._recoloured(some).changes
        except BuildFailed as failure:
            return str(failure).partition("\n")[0].removesuffix(":")
        return next(faults_in(replace(changes, added=_besides_links(changes), worse=[])), None)

    def _why_judge_objects(self, some: list[Recolouring], everywhere: bool = False) -> str | None:
        if why := self._why_scan_objects(some) or next(faults_in(self._underlined(some).changes), None):
            return why
        harms = harms_in(
            judged_pages(self._underlined(some).changes, self.scanner, None if everywhere else self._harmed)
        )
        self._harmed = min(harms, default=self._harmed)
        return harms.get(self._harmed or "")

    def _sift(
        self, kept: list[Recolouring], more: list[Recolouring], objection: Callable[[list[Recolouring]], str | None]
    ) -> list[Recolouring]:
        """Adds to `kept` those of `more` that meet no objection. They are split only if they fail together."""
        why = objection([*kept, *more]) if more else None
        return self._split(kept, more, why, objection) if why else [*kept, *more]

    def _split(
        self,
        kept: list[Recolouring],
        failed: list[Recolouring],
        why: str,
        objection: Callable[[list[Recolouring]], str | None],
    ) -> list[Recolouring]:
        if len(failed) == 1:
            self.refused[failed[0]] = why
            return kept
        first, second = failed[: len(failed) // 2], failed[len(failed) // 2 :]
        if len(so_far := self._sift(kept, first, objection)) == len(kept) + len(first):
            return self._split(so_far, second, why, objection)
        return self._sift(so_far, second, objection)


def _key_of(contents: Contents) -> Hashable:
    return tuple((file.path, content) for file, content in contents.items())


def _besides_links(changes: Changes) -> list[ComparedFinding]:
    """What is new or worse, and that no underline would mend."""
    return [one for one in (*changes.added, *changes.worse) if rule_of(one.finding.rule).cause != "link_style"]
