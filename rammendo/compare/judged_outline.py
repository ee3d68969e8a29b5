"""What the judge says of a change, in words, tables and pictures."""

from collections import Counter, defaultdict

from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.judged import Judged, JudgedFinding, JudgedPage
from rammendo.model.values import OUR_FAULTS, PASSING, Trial, gravity
from rammendo.render.outline import Cell, Grid, Outline, PicturePair, Pictures, Tone, Words, grid
from rammendo.render.words import counted

UNKNOWN = (Trial.CANNOT_TELL, *OUR_FAULTS)
# The words that follow a count of findings.
PHRASES = {
    Trial.VERIFIED: "really fixed",
    Trial.NEEDS_REVIEW: "fixed if a person agrees",
    Trial.HARMFUL: "gone in a way that does harm",
    Trial.NEW_VIOLATIONS: "traded for another violation",
    Trial.PLACEHOLDER: "given filler for a name",
    Trial.STILL_FAILING: "still there",
    Trial.CANNOT_TELL: "gone, but not shown to be fixed",
}
OTHERS_SHOWN = 3


def tone_of(trial: Trial) -> Tone:
    if trial in PASSING:
        return "good" if trial is Trial.VERIFIED else "review"
    return "unknown" if trial in UNKNOWN else "bad"


def add_judgement(outline: Outline, changes: Changes, judged: Judged, limit: int | None) -> None:
    items = {item.finding.id: item for item in changes.fixed}
    verdicts = sorted(judged.findings, key=lambda verdict: gravity(verdict.trial))
    pictured = (verdict for verdict in verdicts if verdict.finding_id in judged.pictures)
    pairs = [
        PicturePair(
            f"{item.finding.rule} on {item.page.url}: {one.trial}", one.reason, *judged.pictures[one.finding_id]
        )
        for one in pictured
        for item in [items[one.finding_id]]
    ]
    outline.add("judged", "What was really fixed", _findings(verdicts, items, limit), Pictures(pairs))
    changed = sorted(
        (page for page in judged.pages if page.other_changes), key=lambda page: gravity(page.other_changes[0].trial)
    )
    outline.add(
        "other-changes",
        "Other changes",
        Words("These belong to no fixed finding.") if changed else None,
        grid("Other changes by page", ("Verdict", "Page and changes", "#Changes"), changed, _page, limit),
    )


def headline(judged: Judged) -> Words:
    harmed = len(judged.harmed_pages)
    elsewhere = f" Other changes do harm on {counted(harmed, 'page')}." if harmed else ""
    if not judged.findings:
        changed = sum(page.trial is not None for page in judged.pages)
        said = f"No finding is gone, and {counted(changed, 'page')} changed." if changed else "No page changed."
        return Words(said + elsewhere, "bad" if harmed else "neutral")
    counts = Counter(PHRASES.get(verdict.trial, "not judged") for verdict in judged.findings)
    parts = [f"{counts[phrase]:,} {phrase}" for phrase in (*PHRASES.values(), "not judged") if counts[phrase]]
    worst = min((verdict.trial for verdict in judged.findings), key=gravity)
    gone = counted(len(judged.findings), "finding")
    return Words(f"{gone} gone: {', '.join(parts)}.{elsewhere}", "bad" if harmed else tone_of(worst))


def _findings(verdicts: list[JudgedFinding], items: dict[str, ComparedFinding], limit: int | None) -> Grid:
    """One row for the findings of a rule that have the same verdict for the same reason."""
    groups = defaultdict[tuple[Trial, str, str], list[ComparedFinding]](list)
    for verdict in verdicts:
        item = items[verdict.finding_id]
        groups[verdict.trial, item.finding.rule, verdict.reason].append(item)

    def row(group: tuple[tuple[Trial, str, str], list[ComparedFinding]]) -> tuple[Cell | int, ...]:
        (trial, rule, reason), (first, *others) = group
        pages = len({item.page for item in others} - {first.page})
        where = first.page.url + (f" and {counted(pages, 'more page')}" if pages else "")
        element = Cell(first.side.excerpt(first.finding), code=True, below=where)
        return Cell(trial, tone_of(trial), below=rule), element, Cell(reason), 1 + len(others)

    headings = ("Verdict", "Element and page", "Why", "#Times")
    return grid("The findings that are gone", headings, list(groups.items()), row, limit)


def _page(page: JudgedPage) -> tuple[Cell | int, ...]:
    trial, shown = page.other_changes[0].trial, "; ".join(one.what for one in page.other_changes[:OTHERS_SHOWN])
    return (
        Cell(trial, tone_of(trial)),
        Cell(page.url, below=shown),
        len(page.other_changes) + page.other_changes_left_off,
    )
