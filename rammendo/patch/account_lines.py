"""A patch's account, worded for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rammendo.model.values import Trial
from rammendo.patch.account import NOT_TAKEN, Account, Rescan

MOST_SHOWN = 6
PLACES = {"element": "", "component": "rendered by the component at ", "enclosing": "somewhere inside "}


def lines(account: Account, run: str) -> Iterator[str]:
    yield from _left_out(account)
    yield from account.notes
    yield from (f"{one.path} is built from {', '.join(one.built_from)}. It is patched too." for one in account.built)
    if unconfirmed := sum(fix.unconfirmed for fix in account.fixes):
        yield f"Unconfirmed until a new scan, since they are written on a component: {unconfirmed:,}."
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
            groups[fix.rule, fix.reason, fix.detail, fix.to_do, fix.candidates].append(fix)
    for fix, *others in groups.values():
        yield f"Left out {fix.finding_id} ({fix.rule} on {fix.url})" + f" and {len(others):,} more" * bool(others)
        yield f"  {str(fix.reason).replace('_', ' ')}: {fix.detail}"
        places = list(
            dict.fromkeys(
                PLACES[one.location_kind] + one.location for one in (fix, *others) if one.location and one.location_kind
            )
        )
        yield from [f"  where: {_some(places, ', ')}"] * bool(places)
        yield from [f"  to do: {_some(fix.to_do, '; ')}"] * bool(fix.to_do)
        if set(fix.candidates) - {fix.location}:
            yield f"  candidates: {_some(fix.candidates, ', ')}"


def _some(items: Sequence[str], separator: str) -> str:
    more = len(items) - MOST_SHOWN
    return separator.join(items[:MOST_SHOWN]) + f" and {more} more" * (more > 0)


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
    yield from (f"  worse: {what}" for what in check.worse)
    yield from (f"  {problem}" for problem in check.problems)
