"""A patch's account, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rammendo.model.values import Trial
from rammendo.patch.account import NOT_TAKEN, Account, FixPlacement, Rescan
from rammendo.render.outline import ItemList, ListItem, Outline, Span, Words
from rammendo.render.words import counted

MOST_SHOWN = 6
PLACES = {"element": "", "component": "rendered by the component at ", "enclosing": "somewhere inside "}


def account_outline(account: Account, run: str) -> Outline:
    """`run` is the run's name, as a command would take it."""
    outline = Outline()
    outline.add("left-out", "", ItemList([*_left_out(account), *_also_to_edit(account)]))
    outline.add("notes", "", *map(Words, _notes(account)))
    outline.add(
        "totals",
        "",
        Words(Span(_totals(account), strong=True)),
        *map(Words, _not_given(account, run)),
        ItemList([_check(account.check)]) if account.check else None,
        *(Words(Span(f"Warning: {warning}", "review")) for warning in account.warnings),
        Words(_ending(account)),
    )
    return outline


def _left_out(account: Account) -> Iterator[ListItem]:
    """Findings that are left out for the very same reason are named together."""
    groups = defaultdict(list)
    for fix in account.fixes:
        if fix.status == "left_out":
            groups[fix.rule, fix.reason, fix.detail, fix.to_do, fix.candidates].append(fix)
    for fixes in groups.values():
        first = fixes[0]
        others = f" and {len(fixes) - 1:,} more" if len(fixes) > 1 else ""
        heading = (Span("Left out", "review"), f" {first.finding_id} ({first.rule} on {first.url}){others}")
        yield ListItem(heading, list(_why_and_where(fixes)))


def _also_to_edit(account: Account) -> Iterator[ListItem]:
    by_source = defaultdict[str, dict[str, None]](dict)
    for fix in account.fixes:
        if fix.also_edit:
            by_source[fix.also_edit].update(dict.fromkeys(fix.to_do))
    for source, edits in by_source.items():
        yield ListItem((Span("Also edit", "review"), f" {source}, or the next build undoes these"), list(edits))


def _why_and_where(fixes: Sequence[FixPlacement]) -> Iterator[str]:
    first = fixes[0]
    yield f"{str(first.reason).replace('_', ' ')}: {first.detail}"
    if places := [PLACES[fix.location_kind] + fix.location for fix in fixes if fix.location and fix.location_kind]:
        yield f"where: {_some(list(dict.fromkeys(places)), ', ')}"
    if first.to_do:
        yield f"to do: {_some(first.to_do, '; ')}"
    if set(first.candidates) - {first.location}:
        yield f"candidates: {_some(first.candidates, ', ')}"


def _some(items: Sequence[str], separator: str) -> str:
    shown = separator.join(items[:MOST_SHOWN])
    return f"{shown} and {len(items) - MOST_SHOWN} more" if len(items) > MOST_SHOWN else shown


def _notes(account: Account) -> Iterator[str]:
    yield from account.notes
    yield from (f"{one.path} is built from {', '.join(one.built_from)}. It is patched too." for one in account.built)
    if unconfirmed := sum(fix.unconfirmed for fix in account.fixes):
        yield f"Unconfirmed until a new scan, since they are written on a component: {unconfirmed:,}."
    if in_part := sum(bool(fix.omitted) for fix in account.fixes):
        yield f"Placed without their edits of elements that are not in the source: {in_part:,}."


def _totals(account: Account) -> str:
    trials = Counter(fix.trial for fix in account.fixes)
    sources = Counter(str(fix.source) for fix in account.fixes if fix.status == "placed")
    reasons = {reason.replace("_", " "): number for reason, number in account.by_reason.items()}
    return (
        f"{counted(account.given, 'fix', 'fixes')} given "
        f"({trials[Trial.VERIFIED]:,} verified, {trials[Trial.NEEDS_REVIEW]:,} needs_review): "
        f"{account.placed:,} placed{_in_brackets(dict(sources.most_common()))}, "
        f"{account.already_there:,} already there, {account.left_out:,} left out{_in_brackets(reasons)}."
    )


def _in_brackets(counts: Mapping[str, int]) -> str:
    return f" ({', '.join(f'{number:,} {name}' for name, number in counts.items())})" if counts else ""


def _not_given(account: Account, run: str) -> Iterator[str]:
    if not_taken := [f"{number:,} {NOT_TAKEN[name]}" for name, number in account.not_taken.items() if number]:
        yield f"Not given: {'; '.join(not_taken)}."
    if account.untried_covered:
        yield f"Further occurrences that a shared edit reaches: {account.untried_covered:,}."
    if account.untried_left:
        yield (
            f"Further occurrences that the run did not try, and that stay as they are: {account.untried_left:,}. "
            f"To take them too: rammendo verify {run} --rejudge --occurrences 0"
        )


def _check(check: Rescan) -> ListItem:
    heading = (
        f"Check of a patched copy, on {counted(check.pages, 'page')}: {len(check.gone):,} gone, "
        f"{len(check.still_there):,} still there, {len(check.new):,} new, {len(check.not_checked):,} not checked."
    )
    failures = {"still there": check.still_there, "new": check.new, "worse": check.worse}
    lines = [f"{kind}: {finding}" for kind, findings in failures.items() for finding in findings]
    return ListItem(Span(heading, "bad" if check.failed else None), [*lines, *check.problems])


def _ending(account: Account) -> str:
    if not account.files:
        return "There is nothing to change."
    files = counted(len(account.files), "file")
    return f"Wrote {files}." if account.written else f"The patch changes {files}. Nothing was written."
