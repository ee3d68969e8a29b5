"""One row for each finding and epoch, and one for each page that was not scanned."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from rammendo.checks.wcag import criteria_of
from rammendo.model.records import Finding
from rammendo.model.values import PageStatus
from rammendo.render.console import printable
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex, FindingResult
from rammendo.report.edit_rows import fix_text
from rammendo.report.subject import ReportSubject, selector_of

COLUMNS = """record findingId site url rule impact wcag help target thirdParty iframeOrigin epoch outcome
classification trial reason nameBefore nameAfter html after explanation source helpUrl cautions variants""".split()
# A spreadsheet would run a cell that starts so. Some trim the cell first, and some take the full-width signs too.
FORMULA = re.compile(r"[\s\ufeff\u200b]*[=+\-@＝＋－＠]|[\t\n]")
LONGEST_CELL = 32_000
Row = dict[str, object]


def cell(value: object) -> str:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else printable(str(value))
    if len(text) > LONGEST_CELL:
        text = f"{text[:LONGEST_CELL]} [rammendo: {len(text) - LONGEST_CELL} chars omitted]"
    return f"'{text}" if FORMULA.match(text) else text


def render_csv(subject: ReportSubject) -> Iterator[bytes]:
    # Every row repeats them, since a spreadsheet gets sorted and filtered.
    cautions = " ".join(wording.cautions(subject.summary))
    yield "\ufeff".encode()  # without it, Excel reads UTF-8 as a legacy encoding
    yield _line(COLUMNS)
    for row in _rows(subject):
        yield _line(map((row | {"cautions": cautions}).get, COLUMNS))


def _line(values: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(cell, values))
    return line.getvalue().encode()


def _rows(subject: ReportSubject) -> Iterator[Row]:
    answers, summary = AnswerIndex(subject.run), subject.summary
    for finding in subject.findings():
        for result in answers.results(finding):
            yield _of_finding(finding, subject) | _of_result(result, finding)
    for page in subject.pages():
        if page.status is not PageStatus.SCANNED:
            about = {"site": page.site, "url": page.url, "outcome": page.status, "reason": page.reason}
            yield {"record": "page_not_scanned", **about}
    if (summary.alarms or summary.gaps) and not (summary.funnel.findings or summary.not_scanned):
        yield {"record": "run", "outcome": summary.status}


def _of_finding(finding: Finding, subject: ReportSubject) -> Row:
    return {
        "record": "finding",
        "findingId": finding.id,
        "site": finding.site,
        "url": finding.url,
        "rule": finding.rule,
        "impact": finding.impact,
        # With its prefix, or a spreadsheet reads 1.4.3 as a date.
        "wcag": ", ".join(f"SC {criterion.number}" for criterion in criteria_of(finding.rule, finding.tags)),
        "help": finding.help,
        "target": selector_of(finding.target),
        "thirdParty": finding.third_party,
        "iframeOrigin": finding.iframe_origin,
        "html": finding.html,
        "source": subject.source_of(finding.id),
        "variants": ", ".join(finding.variants),
        "helpUrl": finding.help_url,
    }


def _of_result(result: FindingResult, finding: Finding) -> Row:
    row: Row = {"epoch": result.epoch, "outcome": result.outcome, "reason": wording.OUTCOMES[result.outcome][1]}
    if result.verdict:
        row |= result.verdict.model_dump(include={"classification", "trial", "reason", "name_before", "name_after"})
    if fix := result.fix(finding):
        row |= {"after": fix_text(fix), "explanation": fix.explanation}
    return row
