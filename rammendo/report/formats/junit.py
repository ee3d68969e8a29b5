"""A suite for each page. A finding is a failure whatever became of its fix: the site has it until it is patched."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rammendo.model.records import Finding, Page
from rammendo.model.values import PageStatus
from rammendo.render.console import printable
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex
from rammendo.report.edit_rows import fix_text
from rammendo.report.formats.describe import describe
from rammendo.report.subject import ReportSubject, selector_of

TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(subject: ReportSubject) -> Iterator[bytes]:
    summary, answers = subject.summary, AnswerIndex(subject.run)
    funnel, measurement = summary.funnel, _measurement(subject)
    totals = {
        "tests": int(measurement.attrib["tests"]) + summary.pages_listed + funnel.findings,
        "failures": funnel.own + funnel.unknown,
        "errors": int(measurement.attrib["errors"]) + len(summary.not_scanned),
        "skipped": funnel.third_party,
    }
    counts = " ".join(f'{name}="{number}"' for name, number in totals.items())
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="rammendo" {counts}>\n'.encode()
    yield _written(measurement)
    pages = {page.url: page for page in subject.pages()}
    for url, findings in groupby(subject.findings(), key=lambda finding: finding.url):
        yield _written(_page_suite(pages.pop(url), findings, subject, answers))
    for page in pages.values():
        yield _written(_page_suite(page, (), subject, answers))
    yield b"</testsuites>\n"


def _legal(text: str) -> str:
    """XML cannot hold these characters, even escaped."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: _legal(value) for name, value in attributes.items()})
    child.text = _legal(text) or None
    return child


def _counted(suite: Element) -> Element:
    suite.set("tests", str(len(suite.findall("testcase"))))
    for total, tag in TOTALS.items():
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    return suite


def _written(suite: Element) -> bytes:
    indent(suite)
    return tostring(suite, encoding="unicode").encode() + b"\n"


def _measurement(subject: ReportSubject) -> Element:
    summary, suite = subject.summary, Element("testsuite", name="The measurement")
    properties = SubElement(suite, "properties")
    for name, value in {
        "run": subject.name,
        "fixer": wording.fixer(summary),
        **wording.grouped(summary.funnel),
    }.items():
        _add(properties, "property", name=name, value=str(value))
    for name, problems in (("has no gaps", summary.gaps), ("can be trusted", summary.alarms)):
        case = _add(suite, "testcase", classname="rammendo", name=f"The measurement {name}")
        if problems:
            _add(case, "error", "\n".join(problems), message=" ".join(problems))
    rates = (f"{name}: {text}" for name, text in wording.rates(summary))
    lines = [wording.headline(summary), *wording.cautions(summary), *rates, *summary.warnings]
    _add(suite, "system-out", "\n".join(lines))
    return _counted(suite)


def _page_suite(page: Page, findings: Iterable[Finding], subject: ReportSubject, answers: AnswerIndex) -> Element:
    suite = Element("testsuite", name=_legal(page.url))
    scanned = _add(suite, "testcase", classname=page.url, name="The page was scanned")
    if page.status is not PageStatus.SCANNED:
        _add(scanned, "error", type=page.status, message=f"Not scanned ({page.status}): {page.reason}")
    for finding in findings:
        target, results = selector_of(finding.target), answers.results(finding)
        case = _add(suite, "testcase", classname=page.url, name=f"{finding.rule}: {target} ({finding.id})")
        if place := subject.locations.get(finding.id):
            case.attrib.update(file=_legal(place.path), line=str(place.line))
        message = f"{finding.help} ({finding.impact}). {describe(finding, results)}"
        if finding.third_party:
            _add(case, "skipped", message=f"Third party, from {finding.iframe_origin}. {message}")
            continue
        fixes = [f"Proposed ({result.outcome}): {fix_text(fix)}" for result in results if (fix := result.fix(finding))]
        lines = [message, f"Element: {finding.html}", *fixes, f"{wording.fixer(subject.summary)}.", finding.help_url]
        _add(case, "failure", "\n".join(lines), type=finding.rule, message=message)
    return _counted(suite)
