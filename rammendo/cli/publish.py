"""The commands that write files for other people and tools."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rammendo.cli import completion
from rammendo.cli.flags import RunName


def report(
    run: RunName = "latest",
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="F",
            help="html, markdown, csv, sarif or junit. Default: by FILE's suffix.",
            autocompletion=completion.report_formats,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Default: standard output; for HTML in a terminal, report.html."
        ),
    ] = None,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="One client's report, with nothing of the other sites.")
    ] = None,
    root: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The site's source, to give each finding a file and line.")
    ] = None,
) -> None:
    """Write a run's report: HTML for a client, Markdown for a pull request, CSV, SARIF or JUnit."""
    from rammendo.render.console import console, plain
    from rammendo.render.terminal import print_outline
    from rammendo.render.words import counted
    from rammendo.report import publish
    from rammendo.report.subject import ReportSubject
    from rammendo.report.summary_outline import cautions_outline
    from rammendo.store.run import REPORT
    from rammendo.upgrade.runs import open_run

    chosen = publish.choose_format(format_name, output)
    subject = ReportSubject.of(open_run(run), site, root)
    if output is None and chosen == "html" and sys.stdout.isatty():
        output = Path(REPORT)
    err = console(stderr=True)
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(publish.FORMATS[chosen](subject))
        sys.stdout.buffer.flush()
    else:
        publish.write_report(subject, chosen, output)
        findings = counted(subject.summary.funnel.findings, "finding")
        placed = f", {len(subject.locations):,} of them with a file and line" if root else ""
        err.print(plain(f"Wrote {output}: {findings}{placed}."), soft_wrap=True)
    print_outline(cautions_outline(subject.summary.model_copy(update={"warnings": ()})), err, wrap=False)


def schemas(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write them.")] = Path("docs/schemas"),
) -> None:
    """Write the JSON Schemas of a run's files."""
    from rammendo.report.schemas import write_schemas

    for path in write_schemas(folder):
        print(path)
