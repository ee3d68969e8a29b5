"""A report that fits in a comment on a pull request. What is left out for room is counted."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rammendo.model.reply import Replacement
from rammendo.render.markdown import as_markdown, block_as_markdown
from rammendo.render.outline import (
    Alert,
    Block,
    Cell,
    CodeBlock,
    Details,
    Facts,
    Grid,
    Inline,
    Outline,
    Span,
    Words,
    grid,
)
from rammendo.render.words import counted, cut
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex
from rammendo.report.edit_rows import fix_text
from rammendo.report.entries import FindingGroup, ranked_entries
from rammendo.report.figures import Funnel, Summary
from rammendo.report.formats.describe import reason_of
from rammendo.report.problems import Problems
from rammendo.report.subject import ReportSubject

# GitHub refuses a comment of more than 65,536 characters.
ROOM = 60_000
MOST_ROWS = 25
MOST_ENTRIES = 40
LONGEST_TEXT = 400
LONGEST_MARKUP = 600


def render_markdown(subject: ReportSubject) -> Iterator[bytes]:
    summary = subject.summary
    outline = Outline(wording.title(summary))
    outline.add(
        "site",
        "",
        Alert("bad", summary.alarms),
        *_problems(Problems(subject.run, summary, subject.site, subject.written)),
    )
    outline.add("measurement", "", *_measurement(summary))
    if len(summary.sites) > 1:
        outline.add("sites", "By site", _breakdown("Site", summary.sites, summary))
    outline.add("rules", "By rule", _breakdown("Rule", summary.rules, summary))
    outline.add("missed", "Pages that were not scanned", _not_scanned(subject))
    outline.add("third-party", "Third-party findings", _third_party(summary))
    outline.add("about", "About this measurement", Facts(list(_conditions(subject))))
    outline.add("findings", "Findings, gravest first", *_entries(subject, ROOM - len(as_markdown(outline))))
    yield as_markdown(outline).encode()


def _table(headings: Sequence[str], rows: Sequence[Sequence[Cell | str | int]]) -> Grid:
    return grid(headings[0], headings, rows, lambda row: row, MOST_ROWS, "the HTML report")


def _problems(problems: Problems) -> Iterator[Block]:
    yield Words((Span(problems.headline(), strong=True), " ", problems.affected()))
    if problems.ranked:
        rows = [[one.barrier.what, one.origin, one.reach] for one in problems.first]
        yield _table(["Fix first", "Cause", "Would clear"], rows)
        yield Words(" ".join(["The site is unchanged.", *problems.state_of_fixes()]))


def _measurement(summary: Summary) -> Iterator[Block]:
    if summary.funnel.due:
        yield Words(Span(wording.headline(summary), strong=True))
    yield Words(
        f"{wording.fixer(summary)}. {counted(summary.funnel.findings, 'finding')} "
        f"on {summary.pages['scanned']:,} of {counted(summary.pages_listed, 'page')}."
    )
    yield Alert("review", [cut(gap, LONGEST_TEXT) for gap in summary.gaps])
    if summary.funnel.due:
        counts = wording.grouped(summary.funnel)
        yield _table([wording.GROUPS[group].name for group in counts], [list(counts.values())])
    yield Facts([(Span(name, strong=True), words) for name, words in wording.rates(summary)])


def _breakdown(heading: str, funnels: Mapping[str, Funnel], summary: Summary) -> Grid:
    groups = list(wording.grouped(summary.funnel)) if summary.funnel.due else []
    rows: list[list[Cell | str | int]] = []
    for name, funnel in sorted(funnels.items(), key=lambda item: -item[1].findings):
        numbers = [funnel.findings, *(wording.grouped(funnel)[group] for group in groups)]
        unknown = heading == "Site" and not summary.sites[name].pages_scanned
        rows.append([Cell(name, code=True), *("not scanned" if unknown else number for number in numbers)])
    return _table([heading, "#Findings", *(f"#{wording.GROUPS[group].name}" for group in groups)], rows)


def _not_scanned(subject: ReportSubject) -> Grid:
    pages = subject.summary.not_scanned
    return _table(
        ["Page", "Status", "Why"],
        [[Cell(subject.shortened(page.url), code=True), page.status, page.reason or ""] for page in pages],
    )


def _third_party(summary: Summary) -> Grid:
    return _table(
        ["Origin", "Findings"],
        [
            [Cell(origin, code=True), ", ".join(f"{number:,} {rule}" for rule, number in rules.items())]
            for origin, rules in summary.third_party.items()
        ],
    )


def _conditions(subject: ReportSubject) -> Iterator[tuple[Inline, Inline]]:
    for warning in subject.summary.warnings:
        yield Span("Warning", strong=True), cut(subject.shortened_within(warning), LONGEST_TEXT)
    yield from ((name, cut(value, LONGEST_TEXT)) for name, value in wording.conditions(subject))
    yield "Undecided", f"{counted(subject.summary.undecided, 'result')} could be neither passed nor failed"


def _entries(subject: ReportSubject, room: int) -> Iterator[Block]:
    answers = AnswerIndex(subject.run)
    entries, shown = ranked_entries(subject, answers), 0
    for entry in entries[:MOST_ENTRIES]:
        details = _entry(entry, subject, answers)
        room -= len(block_as_markdown(details)) + len("\n\n")
        if room < 0:
            break
        shown += 1
        yield details
    if rest := entries[shown:]:
        findings = counted(sum(len(entry.offsets) for entry in rest), "finding")
        yield Words(f"And {counted(len(rest), 'more entry', 'more entries')} ({findings}), in the HTML report.")


def _entry(entry: FindingGroup, subject: ReportSubject, answers: AnswerIndex) -> Details:
    first = next(entry.findings())
    result = answers.results(first)[0]
    where = Span(subject.source_of(first.id) or subject.shortened(first.url), code=True)
    about = f"{cut(first.help, LONGEST_TEXT)}. {counted(len(entry.offsets), 'occurrence')}, the first in "
    blocks: list[Block] = [Words((about, where, " (", Span(first.id, code=True), ")."))]
    if first.variants:
        blocks.append(Words(f"Variants: {', '.join(first.variants)}."))
    fix = result.fix(first)
    lines = _marked("-" if isinstance(fix, Replacement) else " ", first.html)
    if fix:
        lines += _marked("+", fix_text(fix))
    blocks.append(CodeBlock("\n".join(lines), "diff"))
    outcome = Span(f"{wording.OUTCOMES[result.outcome][0]}:", strong=True)
    blocks.append(Words((outcome, " ", cut(reason_of(result), LONGEST_TEXT))))
    outcomes = Counter(one.outcome for finding in entry.findings() for one in answers.results(finding))
    listing = ", ".join(f"{number:,} {name}" for name, number in outcomes.most_common())
    return Details((Span(entry.rule, strong=True), f" ({entry.impact or 'no impact given'}): {listing}"), blocks)


def _marked(sign: str, markup: str) -> list[str]:
    return [f"{sign} {line}" for line in cut(markup, LONGEST_MARKUP).splitlines()]
