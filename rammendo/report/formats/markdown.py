"""A report that fits in a comment on a pull request. What is left out for room is counted."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rammendo.model.reply import Replacement
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex
from rammendo.report.cautions import counted
from rammendo.report.console import printable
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
LONGEST_CODE = 200
LONGEST_MARKUP = 600
# What could start markup, a link, a formula or an emoji. An underscore within a word is harmless.
SPECIAL = re.compile(
    r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.IGNORECASE
)


def _cut(value: str, longest: int) -> str:
    return value if len(value) <= longest else f"{value[:longest]}… ({len(value) - longest:,} more characters)"


def text(value: str) -> str:
    escaped = SPECIAL.sub(r"\\\g<0>", _cut(" ".join(printable(value).split()), LONGEST_TEXT))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub finds mentions and references after it has undone the escapes.
    return escaped.replace("@", "@&#8203;").replace("\\#", "\\#&#8203;")


def _fence(content: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", content))])


def code(value: str) -> str:
    """A bar would end a table's cell, even in code."""
    content = _cut(" ".join(printable(value).split()), LONGEST_CODE).replace("|", "%7C")
    fence, pad = _fence(content, 1), " " * ("`" in content)
    return f"{fence}{pad}{content}{pad}{fence}"


def render_markdown(subject: ReportSubject) -> Iterator[bytes]:
    overview = "\n\n".join(_overview(subject))
    entries = "\n\n".join(_entries(subject, ROOM - len(overview)))
    yield f"{overview}\n\n{entries}".rstrip().encode() + b"\n"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: bool = False) -> str:
    ruler = ["---", *["--:" if numeric else "---"] * (len(headings) - 1)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (headings, ruler, *rows[:MOST_ROWS]))
    return table + (f"\n\nAnd {len(rows) - MOST_ROWS:,} more, in the HTML report." if len(rows) > MOST_ROWS else "")


def _overview(subject: ReportSubject) -> Iterator[str]:
    summary = subject.summary
    yield f"## {text(wording.title(summary))}"
    yield from (f"> [!CAUTION]\n> {text(alarm)}" for alarm in summary.alarms)
    yield from _problems(Problems(subject.run, summary, subject.site))
    if summary.funnel.due:
        yield f"**{text(wording.headline(summary))}**"
    yield (
        f"{text(wording.fixer(summary))}. {counted(summary.funnel.findings, 'finding')} "
        f"on {summary.pages['scanned']:,} of {counted(summary.pages_listed, 'page')}."
    )
    if summary.gaps:
        yield "> [!WARNING]\n" + "\n".join(f"> - {text(gap)}" for gap in summary.gaps)
    if summary.funnel.due:
        counts = wording.grouped(summary.funnel)
        yield _table([wording.GROUPS[group].name for group in counts], [[f"{n:,}" for n in counts.values()]])
    if rates := [f"- **{name}:** {text(words)}" for name, words in wording.rates(summary)]:
        yield "\n".join(rates)
    if len(summary.sites) > 1:
        yield from _breakdown("Site", summary.sites, summary)
    if summary.rules:
        yield from _breakdown("Rule", summary.rules, summary)
    yield from _set_apart(subject)
    yield "### About this measurement"
    lines = [f"**Warning:** {text(subject.shortened_within(warning))}" for warning in summary.warnings]
    lines += [f"{name}: {text(value)}" for name, value in wording.conditions(subject)]
    lines.append(f"Undecided: {counted(summary.undecided, 'result')} that axe could neither pass nor fail")
    yield "\n".join(f"- {line}" for line in lines)


def _problems(problems: Problems) -> Iterator[str]:
    yield f"**{text(problems.headline())}** {text(problems.affected())}".rstrip()
    if problems.ranked:
        rows = [[text(one.barrier.what), text(one.origin), one.reach] for one in problems.first]
        yield _table(["Fix first", "Cause", "Would clear"], rows)
        yield " ".join(["The site is unchanged.", *problems.state_of_fixes()])


def _breakdown(heading: str, funnels: Mapping[str, Funnel], summary: Summary) -> Iterator[str]:
    groups = list(wording.grouped(summary.funnel)) if summary.funnel.due else []
    rows = []
    for name, funnel in sorted(funnels.items(), key=lambda item: -item[1].findings):
        numbers = [funnel.findings, *(wording.grouped(funnel)[group] for group in groups)]
        unknown = heading == "Site" and not summary.sites[name].pages_scanned
        rows.append([code(name), *("not scanned" if unknown else f"{number:,}" for number in numbers)])
    yield f"### By {heading.lower()}"
    yield _table([heading, "Findings", *(wording.GROUPS[group].name for group in groups)], rows, numeric=True)


def _set_apart(subject: ReportSubject) -> Iterator[str]:
    summary = subject.summary
    if summary.not_scanned:
        yield "### Pages that were not scanned"
        rows = [[code(subject.shortened(p.url)), p.status, text(p.reason or "")] for p in summary.not_scanned]
        yield _table(["Page", "Status", "Why"], rows)
    if summary.third_party:
        yield "### Third-party findings"
        rows = [
            [code(origin), text(", ".join(f"{number:,} {rule}" for rule, number in rules.items()))]
            for origin, rules in summary.third_party.items()
        ]
        yield _table(["Origin", "Findings"], rows)


def _entries(subject: ReportSubject, room: int) -> Iterator[str]:
    answers = AnswerIndex(subject.run)
    entries, shown = ranked_entries(subject, answers), 0
    if entries:
        yield "### Findings, gravest first"
    for entry in entries[:MOST_ENTRIES]:
        story = "\n\n".join(_story(entry, subject, answers))
        if (room := room - len(story) - 2) < 0:
            break
        shown += 1
        yield story
    if rest := entries[shown:]:
        findings = counted(sum(len(entry.offsets) for entry in rest), "finding")
        yield f"And {counted(len(rest), 'more entry', 'more entries')} ({findings}), in the HTML report."


def _story(entry: FindingGroup, subject: ReportSubject, answers: AnswerIndex) -> Iterator[str]:
    first = next(entry.findings())
    outcomes = Counter(result.outcome for finding in entry.findings() for result in answers.results(finding))
    result = answers.results(first)[0]
    fix = result.fix(first)
    listing = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
    rule = re.sub(r"[^\w-]", "", entry.rule)
    yield f"<details><summary><b>{rule}</b> ({entry.impact or 'no impact given'}): {listing}</summary>"
    where = code(subject.source_of(first.id) or subject.shortened(first.url))
    yield f"{text(first.help)}. {counted(len(entry.offsets), 'occurrence')}, the first in {where} ({code(first.id)})."
    if first.variants:
        yield f"Variants: {text(', '.join(first.variants))}."
    sides = {"-" if isinstance(fix, Replacement) else " ": first.html} | ({"+": fix_text(fix)} if fix else {})
    lines = [
        f"{sign} {line}" for sign, html in sides.items() for line in _cut(printable(html), LONGEST_MARKUP).splitlines()
    ]
    fence = _fence("".join(lines), 3)
    yield "\n".join([f"{fence}diff", *lines, fence])
    yield f"**{wording.OUTCOMES[result.outcome][0]}:** {text(reason_of(result))}"
    yield "</details>"
