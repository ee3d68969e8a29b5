"""What became of each fix that a patch was given. The totals add up, and `lines` words them for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from rammendo.model.records import Model
from rammendo.model.values import Trial
from rammendo.patch.locate.own_file import OUTPUT_FOLDER
from rammendo.patch.parse.source import Language
from rammendo.patch.plan import PatchPlan, all_styles
from rammendo.patch.proposal import Proposal
from rammendo.patch.refusal import Reason, location_of
from rammendo.patch.styles.rules import StyleText

CANDIDATES_SHOWN = 6
NOT_TAKEN = {
    "unreviewed": "needs_review with no decision (see --decisions and --include-unreviewed)",
    "rejected": "rejected",
    "otherEpochs": "from other epochs of the same findings",
}


class Outcome(Model):
    finding_id: str
    epoch: int
    url: str
    rule: str
    trial: Trial | None
    status: Literal["placed", "already_there", "left_out"]
    # As file:line.
    location: str | None = None
    source: Language | None = None
    reason: Reason | None = None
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
    # Fixes in files that a build or a server must run, and those whose finding the unpatched copy did not show.
    not_checked: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return bool(self.still_there or self.new)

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
    fixes: tuple[Outcome, ...]
    check: Rescan | None
    warnings: tuple[str, ...]
    built: tuple[BuiltFile, ...] = ()
    # Why a style edit is not where one might expect it.
    notes: tuple[str, ...] = ()

    @property
    def has_gaps(self) -> bool:
        return Reason.NOT_TRIED in self.by_reason or bool(self.check and self.check.has_gaps)


def account_of(plan: PatchPlan, files: list[str], written: bool, check: Rescan | None, warnings: list[str]) -> Account:
    fixes = sorted(map(_outcome, plan.proposals), key=lambda fix: (fix.url, fix.rule, fix.finding_id))
    statuses, applied = (
        Counter(fix.status for fix in fixes),
        {key for proposal in plan.standing for key in proposal.keys},
    )
    covered = sum(bool(proposal.all_steps) and proposal.keys <= applied for proposal in plan.untried)
    unread = [f"{path} was not read: {why}." for path, why in plan.project.unread.items()]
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
        warnings=(*warnings, *plan.selection.warnings, *unread),
        built=tuple(_built(plan, files)),
        notes=tuple(dict.fromkeys(note for step in all_styles(plan.standing) for note in step.notes)),
    )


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


def _outcome(proposal: Proposal) -> Outcome:
    finding, verdict, element, refusal = (
        proposal.chosen.finding,
        proposal.chosen.verdict,
        proposal.element,
        proposal.refusal,
    )
    places = {location_of(step.element) for step in proposal.steps} | {step.location for step in proposal.styles}
    edited = [step.document.language for step in proposal.steps] or [Language.CSS] * bool(proposal.styles)
    return Outcome(
        finding_id=finding.id,
        epoch=verdict.epoch,
        url=finding.url,
        rule=finding.rule,
        trial=verdict.trial,
        status="left_out" if refusal else "already_there" if proposal.done else "placed",
        location=str(location_of(element)) if element else None,
        source=edited[0] if edited else element.document.language if element else None,
        reason=refusal.reason if refusal else None,
        detail=refusal.detail if refusal else None,
        candidates=tuple(dict.fromkeys(map(str, refusal.candidates))) if refusal else (),
        edits_at=() if refusal else tuple(dict.fromkeys(map(str, sorted(places)))),
        omitted=() if refusal else tuple(dict.fromkeys(one.detail for one in proposal.omitted)),
    )


def lines(account: Account, run: str) -> Iterator[str]:
    yield from _left_out(account)
    yield from (f"Note: {note}" for note in account.notes)
    yield from (f"{one.path} is built from {', '.join(one.built_from)}. Both are patched." for one in account.built)
    if in_part := sum(bool(fix.omitted) for fix in account.fixes):
        yield f"Placed without their edits of elements that are not in the source: {in_part:,}."
    yield from _totals(account)
    if not_taken := [f"{number:,} {NOT_TAKEN[name]}" for name, number in account.not_taken.items() if number]:
        yield f"Not given: {'; '.join(not_taken)}."
    if account.untried_covered:
        yield f"Further occurrences that a shared edit reaches: {account.untried_covered:,}."
    if account.untried_left:
        yield (
            f"Further occurrences that the run did not try, and that stay as they are: {account.untried_left:,}. "
            f"To take them too: rammendo verify {run} --rejudge --occurrences 0"
        )
    if account.check:
        yield from _check_lines(account.check)
    yield from (f"Warning: {warning}" for warning in account.warnings)
    files = f"{len(account.files):,} file{'s' * (len(account.files) != 1)}"
    if not account.files:
        yield "There is nothing to change."
    else:
        yield f"Wrote {files}." if account.written else f"The patch changes {files}. Nothing was written."


def _left_out(account: Account) -> Iterator[str]:
    """Findings that are left out for the very same reason are named together."""
    groups = defaultdict(list)
    for fix in account.fixes:
        if fix.status == "left_out":
            groups[fix.rule, fix.reason, fix.detail, fix.location, fix.candidates].append(fix)
    for fix, *others in groups.values():
        yield f"Left out {fix.finding_id} ({fix.rule} on {fix.url})" + f" and {len(others):,} more" * bool(others)
        yield f"  {str(fix.reason).replace('_', ' ')}: {fix.detail}"
        more = len(fix.candidates) - CANDIDATES_SHOWN
        if fix.candidates:
            yield f"  candidates: {', '.join(fix.candidates[:CANDIDATES_SHOWN])}" + f" and {more} more" * (more > 0)


def _totals(account: Account) -> Iterator[str]:
    trials = Counter(fix.trial for fix in account.fixes)
    sources = Counter(fix.source for fix in account.fixes if fix.status == "placed")
    placed = ", ".join(f"{number:,} {source}" for source, number in sources.most_common())
    reasons = ", ".join(f"{number:,} {reason.replace('_', ' ')}" for reason, number in account.by_reason.items())
    yield (
        f"{account.given:,} {'fix' if account.given == 1 else 'fixes'} given "
        f"({trials[Trial.VERIFIED]:,} verified, {trials[Trial.NEEDS_REVIEW]:,} needs_review): "
        f"{account.placed:,} placed{f' ({placed})' * bool(placed)}, {account.already_there:,} already there, "
        f"{account.left_out:,} left out{f' ({reasons})' * bool(reasons)}."
    )


def _check_lines(check: Rescan) -> Iterator[str]:
    yield (
        f"Check of a patched copy, on {check.pages:,} page{'s' * (check.pages != 1)}: {len(check.gone):,} gone, "
        f"{len(check.still_there):,} still there, {len(check.new):,} new, {len(check.not_checked):,} not checked."
    )
    yield from (f"  still there: {finding_id}" for finding_id in check.still_there)
    yield from (f"  new: {what}" for what in check.new)
    yield from (f"  {problem}" for problem in check.problems)
