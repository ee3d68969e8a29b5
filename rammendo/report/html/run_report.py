"""The report of one run. The figures are plain HTML; the findings are data, which its script shows a few at a time."""

from collections.abc import Iterator

from rammendo.model.records import Frame, Page
from rammendo.model.settings import FixerKind
from rammendo.report import wording
from rammendo.report.cautions import UNSCANNED_FRAMES
from rammendo.report.html.entry_data import EntryData
from rammendo.report.html.funnel import shares_of, stages_of
from rammendo.report.html.page import render_page
from rammendo.report.problems import Problems, listed
from rammendo.report.statistics import FEWEST_SITES
from rammendo.report.subject import ReportSubject

# In the order in which they import each other.
SCRIPTS = [
    f"{name}.js"
    for name in (
        "dom data markup-diff decisions amended address copying sides decision-panel answer entry list filters "
        "palette review undecided main"
    ).split()
]
MOST_CAUSES = 100


def render_html(subject: ReportSubject) -> Iterator[bytes]:
    summary, ask = subject.summary, subject.run.manifest.settings.ask
    problems = Problems(subject.run, summary, subject.site, subject.written)
    data = EntryData(subject, problems)
    return render_page(
        "run.html",
        styles=["run.css", "findings.css", "palette.css"],
        scripts=SCRIPTS if data.ranked or summary.undecided else [],
        subject=subject,
        summary=summary,
        wording=wording,
        problems=problems,
        most_causes=MOST_CAUSES,
        listed=listed,
        # A run that compares fixers, or tests the judge, was made for its measurement.
        measurement_first=bool(summary.funnel.due and (ask.shares_cap_with or ask.kind is FixerKind.CONTROL)),
        data=data,
        shares=shares_of,
        fewest_sites=FEWEST_SITES,
        stages=list(stages_of(summary)),
        missed_frames=list(_missed_frames(subject)),
    )


def _missed_frames(subject: ReportSubject) -> Iterator[tuple[Page, Frame]]:
    return ((page, frame) for page in subject.pages() for frame in page.frames if frame.status in UNSCANNED_FRAMES)
