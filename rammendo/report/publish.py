"""Writes a run's report in one of the formats."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from rammendo.report.formats.csv import render_csv
from rammendo.report.formats.junit import render_junit
from rammendo.report.formats.markdown import render_markdown
from rammendo.report.formats.sarif import render_sarif
from rammendo.report.html.run_report import render_html
from rammendo.report.output import check_output, write
from rammendo.report.subject import ReportSubject
from rammendo.store.files import replace_file
from rammendo.store.run import REPORT, StoredRun
from rammendo.util.errors import UsageError, first_line, suggestion

FORMATS: dict[str, Callable[[ReportSubject], Iterator[bytes]]] = {
    "html": render_html,
    "markdown": render_markdown,
    "csv": render_csv,
    "sarif": render_sarif,
    "junit": render_junit,
}
SUFFIXES = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
    ".sarif": "sarif",
    ".xml": "junit",
}


def choose_format(name: str | None, output: Path | None) -> str:
    """Without a name, the one that the file's suffix implies."""
    if name is None:
        suffixes = [suffix.lower() for suffix in output.suffixes] if output else []
        if suffixes[-2:] == [".sarif", ".json"]:
            return "sarif"
        if suffixes and suffixes[-1] not in SUFFIXES:
            raise UsageError(f"The name {output} does not say which format to write. Give --format.")
        return SUFFIXES[suffixes[-1]] if suffixes else "html"
    chosen = "markdown" if name.lower() == "md" else name.lower()
    if chosen not in FORMATS:
        raise UsageError(f"There is no format {name!r}: choose from {', '.join(FORMATS)}.{suggestion(name, FORMATS)}")
    return chosen


def write_report(subject: ReportSubject, format_name: str, output: Path) -> None:
    """The file is replaced only once the report is whole."""
    if output.name != REPORT or output.is_dir():  # a run's report.html may be overwritten, as when adding --root
        check_output(output.resolve())
    write(output, FORMATS[format_name](subject))


def write_own_report(folder: Path, say: Callable[[str], None], root: Path | None = None, written: bool = False) -> None:
    """The report that a run holds. It can be made again, so no failure here may fail the run."""
    try:
        subject = replace(ReportSubject.of(StoredRun(folder), root=root), written=written)
        replace_file(folder / REPORT, render_html(subject), durable=False)
    except Exception as error:
        say(f"{folder / REPORT} could not be written: {first_line(error)}. The run is safe; try `rammendo report`.")
