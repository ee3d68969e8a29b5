"""The comparison of two runs, in words and tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rammendo.compare.changes import Changes, ComparedFinding
from rammendo.compare.comparison import Comparison
from rammendo.compare.fixer_outline import add_contest
from rammendo.compare.judged import Judged
from rammendo.compare.review import review_of
from rammendo.compare.review_outline import ReviewSections, tally
from rammendo.compare.snapshot import RunSnapshot
from rammendo.compare.waivers import Ruling
from rammendo.model.settings import FixerKind
from rammendo.model.values import IMPACTS
from rammendo.render.outline import Block, Cell, Grid, Notice, Outline, Tile, Tiles, Tone, Words, grid
from rammendo.render.words import counted

IMPACT_TONES: dict[str | None, Tone] = {"critical": "bad", "serious": "bad", "moderate": "review", "minor": "neutral"}


def outline_of(comparison: Comparison, limit: int | None) -> Outline:
    changes, contest, judged = comparison.changes, comparison.contest, comparison.judged
    site_changed = changes.added or changes.worse or changes.fixed or changes.not_compared
    if judged:
        outline = _judged_outline(comparison, judged, limit)
        if contest and not site_changed:
            add_contest(outline, contest, changes, limit)
    else:
        outline = Outline("Two runs compared", _sides(changes))
        outline.add("apparatus", "Apparatus", *_apparatus(changes, limit), *_cautions(comparison))
        if contest and not site_changed:
            add_contest(outline, contest, changes, limit)
        outline.add("site", "What changed on the site", *_overview(comparison))
        outline.add("new", "New", _findings("New findings", changes.added, comparison.ruling, limit))
        outline.add("worse", "Worse", _findings("Findings that got worse", changes.worse, comparison.ruling, limit))
        outline.add("fixed", "Fixed", _findings("Fixed findings", changes.fixed, comparison.ruling, limit))
        outline.add("not-compared", "Not compared", *_not_compared(comparison, limit))
    if contest and site_changed and not _same_fixer(comparison):
        add_contest(outline, contest, changes, limit)
    return outline


def _judged_outline(comparison: Comparison, judged: Judged, limit: int | None) -> Outline:
    """It serves as the comment on a pull request, so the verdict leads and the apparatus comes last."""
    changes, review = comparison.changes, review_of(comparison.changes, judged)
    harm = Words(f"It does harm on {counted(len(judged.pages_with_harm), 'page')}.", "bad") if review.harms else None
    outline = Outline("Accessibility of this change")
    warnings, gaps = _cautions(comparison)
    outline.add("verdict", "", gate_words(comparison) or harm, tally(review, judged), gaps)
    ReviewSections(review, changes, judged, comparison.ruling, limit).add_to(outline)
    outline.add("not-compared", "Not compared", *_not_compared(comparison, limit))
    remaining = f"Both have {counted(len(changes.unchanged), 'finding')}."
    basis = Words(" ".join(filter(None, [_sides(changes), remaining, _more_of_the_same(changes)])))
    outline.add(
        "apparatus", "What was compared", basis, *(_apparatus(changes, limit) if changes.apparatus else ()), warnings
    )
    return outline


def _sides(changes: Changes) -> str:
    return f"OLD is {changes.old.name}, and NEW is {changes.new.name}."


def _more_of_the_same(changes: Changes) -> str:
    count = len(changes.more_of_the_same)
    words = f"That includes {count:,} more of a defect that the whole page or site had already."
    return words if changes.more_of_the_same else ""


def _apparatus(changes: Changes, limit: int | None) -> Iterator[Block]:
    if not changes.apparatus:
        yield Words("Both were measured with the same axe, browser, viewport, rules and prompt.")
        return
    yield Words("These differ between the two, and can change the results by themselves.")
    yield grid("What differs", ("Setting", "OLD", "NEW"), changes.apparatus, lambda d: (d.what, d.old, d.new), limit)


def _cautions(comparison: Comparison) -> tuple[Notice, Notice]:
    return Notice("review", "Bear in mind", comparison.warnings), Notice("bad", "Gaps", comparison.changes.gaps)


def _not_compared(comparison: Comparison, limit: int | None) -> Iterator[Block]:
    changes = comparison.changes
    reasons = Counter(item.note for item in changes.not_compared).most_common()
    yield grid("Why", ("Because", "#Findings"), reasons, lambda reason: reason, limit)
    yield grid("Pages not compared", ("Page", "Why"), changes.pages_left, lambda page: page, limit)
    if not comparison.judged or limit is None:
        yield _findings("Findings not compared", changes.not_compared, comparison.ruling, limit)


def _same_fixer(comparison: Comparison) -> bool:
    """Whether both runs asked the same fixer in the same way. Then only the site is being compared."""
    sides = (comparison.changes.old, comparison.changes.new)
    old, new = (side.run.manifest.settings for side in sides if isinstance(side, RunSnapshot))
    fixers = {
        (one.ask.model, one.ask.base_url, one.ask.effort, one.questions.prompt.sha256, one.questions.scope)
        for one in (old, new)
    }
    # Two files of replies may come from any two fixers.
    return len(fixers) == 1 and old.ask.kind is not FixerKind.REPLIES


def gate_words(comparison: Comparison) -> Words | None:
    ruling = comparison.ruling
    level = f" of {ruling.min_impact} impact or worse" if ruling.min_impact else ""
    aside = {"waived": len(ruling.waived), "of less impact": len(ruling.too_slight)}
    let_through = " and ".join(f"{number:,} {what}" for what, number in aside.items() if number)
    rest = f", apart from {let_through}" if let_through else ""
    kinds = " or ".join(filter(None, [", ".join(comparison.fail_on[:-1]), *comparison.fail_on[-1:]]))
    nouns = {"new finding": comparison.changes.added, "worse finding": comparison.changes.worse}
    names = {item.finding.id for item in ruling.failing if item.side is comparison.changes.new}
    parts = [
        counted(n, noun) for noun, items in nouns.items() if (n := sum(item.finding.id in names for item in items))
    ]
    if harmful := len(ruling.failing) - len(names):
        parts.append(counted(harmful, "harmful fix", "harmful fixes"))
    if ruling.harmed_pages:
        parts.append(f"harm on {counted(len(ruling.harmed_pages), 'page')}")
    failing = " and ".join(parts)
    return {
        "failed": Words(f"The gate failed: {failing}{level}{rest}.", "bad"),
        "incomplete": Words(
            f"The gate has gaps: nothing {kinds}{level} was seen{rest}, but not all was compared.", "review"
        ),
        "passed": Words(f"The gate passed: nothing {kinds}{level}{rest}.", "good"),
    }.get(comparison.gate or "")


def _overview(comparison: Comparison) -> Iterator[Block | None]:
    changes = comparison.changes
    yield gate_words(comparison)
    yield Tiles(
        [
            Tile("bad", len(changes.added), "new", "only in NEW"),
            Tile("good", len(changes.fixed), "fixed", "looked for in NEW, and gone"),
            Tile("neutral", len(changes.unchanged), "unchanged", "in both"),
            Tile("unknown", len(changes.not_compared), "not compared", "only one run looked"),
        ]
    )
    if changes.worse:
        yield Words(f"Of the unchanged, {len(changes.worse):,} got worse.", "bad")
    doubt = f" Weak evidence paired {len(changes.ambiguous):,} of the unchanged (`ambiguous` in --json)."
    yield Words(f"{counted(changes.pages_compared, 'page')} scanned in both.{doubt if changes.ambiguous else ''}")
    yield Words(_more_of_the_same(changes)) if changes.more_of_the_same else None
    yield _by_rule(changes)


def _by_rule(changes: Changes) -> Grid:
    lists = (changes.added, changes.worse, changes.fixed, changes.not_compared)
    new, worse, fixed, left = (Counter(item.finding.rule for item in items) for items in lists)
    same = Counter(pair.new.rule for pair in changes.unchanged)
    return grid(
        "Changes by rule",
        ("Rule", "#New", "#Fixed", "#Unchanged", "#Worse", "#Not compared"),
        sorted({*new, *worse, *fixed, *left}, key=lambda rule: (-new[rule], -worse[rule], -fixed[rule], rule)),
        lambda rule: (rule, *(counts[rule] or "·" for counts in (new, fixed, same, worse, left))),
    )


def _findings(caption: str, items: Sequence[ComparedFinding], ruling: Ruling, limit: int | None) -> Grid:
    """One row for the same markup, however many pages have it. What fails the gate comes first."""
    groups = defaultdict(list)
    for item in items:
        groups[item.finding.rule, item.finding.markup, "; ".join(ruling.notes_on(item))].append(item)

    def gravity(group: tuple[object, list[ComparedFinding]]) -> tuple[bool, int, int]:
        finding = group[1][0].finding
        impact = IMPACTS.index(finding.impact) if finding.impact in IMPACTS else len(IMPACTS)
        return finding.id in ruling.waived, -impact, -len(group[1])

    def row(group: tuple[tuple[str, int, str], list[ComparedFinding]]) -> tuple[Cell | int, ...]:
        (rule, _, note), (first, *others) = group
        pages = len({item.page for item in others} - {first.page})
        where = first.page.url + (f" and {counted(pages, 'more page')}" if pages else "")
        return (
            Cell(first.finding.impact or "unknown", IMPACT_TONES.get(first.finding.impact, "unknown")),
            Cell(rule, below=first.finding.id),
            Cell(first.side.excerpt(first.finding), code=True, below=f"{where}; {note}" if note else where),
            1 + len(others),
        )

    headings = ("Impact", "Rule and id", "Element and page", "#Times")
    return grid(caption, headings, sorted(groups.items(), key=gravity), row, limit)
