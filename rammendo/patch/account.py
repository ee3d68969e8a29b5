"""What became of each fix that a patch was given. The totals add up."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from rammendo.model.records import Model
from rammendo.model.values import Trial
from rammendo.patch.edit.wording import described
from rammendo.patch.locate.own_file import OUTPUT_FOLDER
from rammendo.patch.parse.source import SourceLanguage
from rammendo.patch.plan import PatchPlan, all_styles
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import RefusalKind, location_of
from rammendo.patch.styles.rules import StyleText
from rammendo.patch.styles.selectors import short_selector

NOT_TAKEN = {
    "unreviewed": "needs_review with no decision (see --decisions and --include-unreviewed)",
    "rejected": "rejected",
    "failedTrial": "that failed as the decisions left them, or on a further occurrence",
    "otherEpochs": "from other epochs of the same findings",
}


class FixPlacement(Model):
    finding_id: str
    epoch: int
    url: str
    rule: str
    trial: Trial | None
    status: Literal["placed", "already_there", "left_out"]
    # Of the finding's element, as file:line, and what starts there.
    location: str | None = None
    location_kind: Literal["element", "component", "enclosing"] | None = None
    # It is written on a package's component, and only a scan of the rebuilt site shows that it reaches the element.
    unconfirmed: bool = False
    # The source of its page, if that is in a language which cannot be edited. The next build would undo the fix.
    also_edit: str | None = None
    # For such a fix, and for one that is left out: the fix in words.
    to_do: tuple[str, ...] = ()
    source: SourceLanguage | None = None
    reason: RefusalKind | None = None
    detail: str | None = None
    candidates: tuple[str, ...] = ()
    # Where the fix is written, which may be far from the finding's element.
    edits_at: tuple[str, ...] = ()
    # Why its edits of some other findings' elements were not made. The rest was tried without them.
    omitted: tuple[str, ...] = ()


class BuiltFile(Model):
    """A file that the patch changes although a build writes it, so that the site is right before the next build."""

    path: str
    built_from: tuple[str, ...]


class Rescan(Model):
    """What a scan of a patched copy shows, beside a scan of an unpatched one."""

    pages: int = 0
    gone: tuple[str, ...] = ()
    still_there: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    worse: tuple[str, ...] = ()
    # Fixes in files that a build or a server must run, and those whose finding the unpatched copy did not show.
    not_checked: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return bool(self.still_there or self.new or self.worse)

    @property
    def has_gaps(self) -> bool:
        return bool(self.not_checked or self.problems)


class Account(Model):
    given: int
    placed: int
    already_there: int
    left_out: int
    by_reason: dict[str, int]
    not_taken: dict[str, int]
    # Occurrences that the run did not try a given fix on: those that a shared edit reaches, and the others.
    untried_covered: int
    untried_left: int
    files: tuple[str, ...]
    written: bool
    fixes: tuple[FixPlacement, ...]
    check: Rescan | None
    warnings: tuple[str, ...]
    built: tuple[BuiltFile, ...] = ()
    # Why a style edit is not where one might expect it.
    notes: tuple[str, ...] = ()
    # By URL, why the fixes together got only axe. Each of them had the full judge alone.
    unjudged: dict[str, str] = Field(default_factory=dict)

    @property
    def has_gaps(self) -> bool:
        return RefusalKind.NOT_TRIED in self.by_reason or bool(self.unjudged or (self.check and self.check.has_gaps))


def account_of(plan: PatchPlan, files: list[str], written: bool, check: Rescan | None, warnings: list[str]) -> Account:
    fixes = sorted(
        (_placement(plan, one) for one in plan.proposals), key=lambda fix: (fix.url, fix.rule, fix.finding_id)
    )
    statuses, applied = (
        Counter(fix.status for fix in fixes),
        {key for proposal in plan.standing for key in proposal.keys},
    )
    covered = sum(bool(proposal.all_steps) and proposal.keys <= applied for proposal in plan.untried)
    unread = [f"{path} was not read: {why}." for path, why in plan.project.unread.items()]
    unjudged = [
        f"On {url} only axe saw the fixes together. The judge failed: {why}." for url, why in plan.unjudged.items()
    ]
    return Account(
        given=len(fixes),
        placed=statuses["placed"],
        already_there=statuses["already_there"],
        left_out=statuses["left_out"],
        by_reason=dict(Counter(str(fix.reason) for fix in fixes if fix.reason).most_common()),
        not_taken={name: plan.selection.not_taken[name] for name in NOT_TAKEN},
        untried_covered=covered,
        untried_left=len(plan.untried) - covered,
        files=tuple(files),
        written=written,
        fixes=tuple(fixes),
        check=check,
        warnings=(*warnings, *plan.selection.warnings, *unread, *unjudged),
        unjudged=plan.unjudged,
        built=tuple(_built(plan, files)),
        notes=tuple(_notes(plan)),
    )


def _unparsed_source(plan: PatchPlan, proposal: Proposal) -> str | None:
    pages = (step.document.file.path for step in proposal.steps if step.document.static)
    names = {PurePosixPath(path).stem for path in pages}
    return next((path for path in plan.project.unparsed if PurePosixPath(path).stem in names), None)


def _notes(plan: PatchPlan) -> Iterator[str]:
    rules: dict[str, dict[str, None]] = {}
    for step in all_styles(plan.standing):
        if step.note and step.change:
            rules.setdefault(step.note, {})[short_selector(step.change.rule.selector or "")] = None
    return (f"{note}: {', '.join(selectors)}." for note, selectors in rules.items())


def _built(plan: PatchPlan, files: list[str]) -> Iterator[BuiltFile]:
    homes = plan.styles.homes
    sources: dict[str, list[str]] = {}
    for home in (homes.of(homes.users[step.sheet][0]) for step in all_styles(plan.standing)):
        written = [build.entry.path for build in home.builds]
        # With no other source, a minified file is built from its readable twin.
        written = written or [min(home.copies, key=_seems_built).path]
        sources |= {text.path: written for text in home.copies if text.path in files and text.path not in written}
    return (BuiltFile(path=path, built_from=tuple(sources[path])) for path in sorted(sources))


def _seems_built(text: StyleText) -> tuple[bool, bool]:
    return bool(OUTPUT_FOLDER.search(text.path)), text.is_minified


def _language(proposal: Proposal) -> SourceLanguage | None:
    """That of the file that it edits first, or else that of the file that holds its element."""
    if proposal.steps:
        return proposal.steps[0].document.language
    if proposal.styles:
        return SourceLanguage.CSS
    return proposal.element.document.language if proposal.element else None


def _placement(plan: PatchPlan, proposal: Proposal) -> FixPlacement:
    finding, verdict, refusal = proposal.chosen.finding, proposal.chosen.verdict, proposal.refusal
    location = plan.pages.finder(proposal.frame).location(proposal.target)
    places = {location_of(step.element) for step in proposal.steps} | {step.location for step in proposal.styles}
    also_edit = None if refusal else _unparsed_source(plan, proposal)
    return FixPlacement(
        finding_id=finding.id,
        epoch=verdict.epoch,
        url=finding.url,
        rule=finding.rule,
        trial=verdict.trial,
        status="left_out" if refusal else "already_there" if proposal.done else "placed",
        location=str(location) if location else None,
        location_kind=location.kind if location else None,
        unconfirmed=not refusal and any(step.element.is_component for step in proposal.steps),
        to_do=tuple(dict.fromkeys(described(proposal.fix, proposal.changes))) if refusal or also_edit else (),
        also_edit=also_edit,
        source=_language(proposal),
        reason=refusal.reason if refusal else None,
        detail=refusal.detail if refusal else None,
        candidates=tuple(dict.fromkeys(map(str, refusal.candidates))) if refusal else (),
        edits_at=() if refusal else tuple(dict.fromkeys(map(str, sorted(places)))),
        omitted=() if refusal else tuple(dict.fromkeys(one.detail for one in proposal.omitted)),
    )
