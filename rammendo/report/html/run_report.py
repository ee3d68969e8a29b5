"""The report of one run. The figures are plain HTML; the findings are data, which its script shows a few at a time."""

from collections import Counter
from collections.abc import Iterator

from rammendo.model.records import Frame, Page, Undecided
from rammendo.model.values import IMPACTS
from rammendo.report import wording
from rammendo.report.cautions import UNSCANNED_FRAMES
from rammendo.report.html.cause_data import CauseData
from rammendo.report.html.funnel import shares_of, stages_of
from rammendo.report.html.page import render_page
from rammendo.report.statistics import FEWEST_SITES
from rammendo.report.subject import ReportSubject

SCRIPTS = [
    f"{name}.js"
    for name in ("dom", "data", "markup-diff", "decisions", "answer", "cause", "list", "filters", "review", "main")
]


def render_html(subject: ReportSubject) -> Iterator[bytes]:
    summary, data = subject.summary, CauseData(subject)
    impacts = Counter[str | None]()
    for cause in data.ranked:
        impacts[cause.impact] += len(cause.offsets)
    return render_page(
        "run.html",
        styles=["run.css"],
        scripts=SCRIPTS if data.ranked else [],
        subject=subject,
        summary=summary,
        wording=wording,
        data=data,
        shares=shares_of,
        fewest_sites=FEWEST_SITES,
        stages=list(stages_of(summary)),
        impacts={impact: impacts[impact] for impact in reversed(IMPACTS)},
        missed_frames=list(_missed_frames(subject)),
        undecided=_undecided(subject),
    )


def _missed_frames(subject: ReportSubject) -> Iterator[tuple[Page, Frame]]:
    return ((page, frame) for page in subject.pages() for frame in page.frames if frame.status in UNSCANNED_FRAMES)


def _undecided(subject: ReportSubject) -> list[tuple[str, int]]:
    urls = {page.url for page in subject.pages()}
    return Counter(one.rule for one in subject.run.read(Undecided) if one.url in urls).most_common()
