"""The account of `fix`, in words."""

from collections import Counter
from collections.abc import Sequence

from rammendo.pipeline.fix.account import FixAccount, Status
from rammendo.render.outline import CodeBlock, Facts, ItemList, ListItem, Outline, Span, Tone, Words
from rammendo.render.words import counted, cut

MOST_SHOWN = 6
LONGEST_REASON = 220


def fix_outline(account: FixAccount, files: Sequence[tuple[str, str]], everything: bool = False) -> Outline:
    """`files` are those that were made, each with what it is."""
    limit, outline = None if everything else MOST_SHOWN, Outline()
    proof = (
        "gone in a new scan, which the judge passes"
        if account.rescanned
        else "by the trial in the frozen pages; not scanned again"
    )
    if account.fixed_unreviewed:
        proof += f"; {account.fixed_unreviewed:,} of them unreviewed"
    headings: list[tuple[Status, str, Tone]] = [
        ("fixed", f"Fixed: {account.fixed:,} of {counted(account.findings, 'finding')} ({proof})", "good"),
        ("needs_person", f"Needs a person: {account.needs_person:,}", "review"),
        ("left", f"Left: {account.left:,}", "neutral"),
    ]
    for status, heading, tone in headings:
        causes = _causes(account, status, limit)
        outline.add(status, "", Words(heading, tone if causes.items else "neutral"), causes)
    new = [ListItem(Span(f"NEW: {finding}", "bad")) for finding in account.new[:limit]]
    outline.add(
        "failures",
        "",
        ItemList(new, left_off=len(account.new) - len(new), rest_in="--all"),
        CodeBlock(account.build_error) if account.build_error else None,
    )
    outline.add(
        "ending",
        "",
        *(Words(f"Changed {token}.") for token in account.tokens),
        *(Words(note) for note in account.notes if everything),
        *(Words(f"{file.path} is built from {', '.join(file.built_from)}.") for file in account.built),
        *(Words(Span(f"Warning: {warning}", "review")) for warning in account.warnings),
        *(Words(f"Gap: {gap}", "review") for gap in account.gaps),
        Words(_ending(account)),
        Facts(files),
    )
    return outline


def _causes(account: FixAccount, status: Status, limit: int | None) -> ItemList:
    # A frame has causes of its own, which can read just like its page's. Those share a line.
    findings = Counter[tuple[str, str]]()
    for cause in account.causes:
        if cause.status == status:
            findings[f"{cause.location}: {cause.title}" if cause.location else cause.title, cause.reason] += len(
                cause.finding_ids
            )
    items = [
        ListItem(title, [] if status == "fixed" else [Span(cut(reason, LONGEST_REASON), quiet=True)], count)
        for (title, reason), count in findings.most_common(limit)
    ]
    return ItemList(items, left_off=len(findings) - len(items), rest_in="--all")


def _ending(account: FixAccount) -> str:
    cost = f" The model cost ${account.cost:.2f}." if account.cost else ""
    if not account.files:
        return f"No file is changed.{cost}"
    files = counted(len(account.files), "file")
    if account.written:
        return f"Wrote {files}.{cost}"
    return f"The patch changes {files}.{cost} {account.not_written or 'Apply it with --write.'}"
