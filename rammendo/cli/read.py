"""The commands that read one run."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from rammendo.cli import completion, exits
from rammendo.cli.flags import AsJson, RunName
from rammendo.cli.measure import MinVerified
from rammendo.util.errors import UsageError, suggestion

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rammendo.store.run import StoredRun


def show(
    run: RunName = "latest",
    finding: Annotated[
        str | None,
        typer.Argument(metavar="[FINDING]", help="The id of a finding or a cause, or its start.", show_default=False),
    ] = None,
    requests: Annotated[bool, typer.Option("--requests", "--payloads", help="Page through the raw requests.")] = False,
    findings: Annotated[
        bool, typer.Option("--findings", help="List the findings, with their ids and outcomes.")
    ] = False,
    causes: Annotated[bool, typer.Option("--causes", help="List the causes, by what fixing them would gain.")] = False,
    rule: Annotated[str | None, typer.Option(metavar="ID", help="Only this rule's requests or findings.")] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Only this site's requests or findings.")] = None,
    outcome: Annotated[
        str | None,
        typer.Option(
            metavar="VALUE",
            help="Only findings with this outcome, such as harmful.",
            autocompletion=completion.outcomes,
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Do not shorten the summary's long tables.")] = False,
    min_verified: MinVerified = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's summary, its raw requests, or one finding from markup to verdict."""
    from rammendo.cli.outcome import print_json, print_summaries
    from rammendo.model.records import Finding, Record, Request
    from rammendo.report import detail
    from rammendo.upgrade.runs import open_run

    opened = open_run(run)
    _check_filters(opened, rule, site, outcome)
    if min_verified is not None:
        if finding or requests or findings or causes or rule or site or outcome:
            raise UsageError("--min-verified judges a whole run, so it goes with the summary alone.")
        _show_gate(opened, min_verified, as_json, everything)
    elif causes or (finding or "").startswith("cause-"):
        _show_causes(opened, finding, rule, site, as_json)
    elif finding and as_json:
        found = detail.find_finding(opened, finding)
        request, answers = detail.story_of(opened, found)
        records: dict[str, list[Record]] = {
            "replies": [reply for reply, _ in answers],
            "verdicts": [verdict for _, verdict in answers if verdict],
        }
        lists = {name: [record.model_dump(mode="json") for record in some] for name, some in records.items()}
        print_json(
            {"finding": found.model_dump(mode="json"), "request": request and request.model_dump(mode="json"), **lists}
        )
    elif finding:
        _page(detail.render_finding(opened, detail.find_finding(opened, finding)))
    elif not (requests or findings or rule or site or outcome):
        print_summaries([opened], as_json, everything)
    elif as_json:
        chosen: Iterable[Request | Finding] = (
            detail.chosen_requests(opened, rule, site)
            if requests
            else (f for f, _ in detail.chosen_findings(opened, rule, site, outcome))
        )
        print_json([record.model_dump(mode="json") for record in chosen])
    else:
        _page(
            detail.render_requests(opened, rule, site)
            if requests
            else detail.render_findings(opened, rule, site, outcome)
        )


def _show_causes(run: "StoredRun", name: str | None, rule: str | None, site: str | None, as_json: bool) -> None:
    from rammendo.cli.outcome import print_json
    from rammendo.report.cause_list import find_cause, render_cause, render_causes

    causes = [cause for cause in run.causes() if rule in (None, *cause.rules) and site in (None, cause.site)]
    chosen = find_cause(causes, name) if name else None
    if as_json:
        print_json(chosen.model_dump(mode="json") if chosen else [cause.model_dump(mode="json") for cause in causes])
    else:
        _page(render_cause(chosen) if chosen else render_causes(causes))


def _show_gate(run: "StoredRun", min_verified: str, as_json: bool, everything: bool) -> None:
    from rammendo.cli.outcome import print_summaries, status_of
    from rammendo.report.rate_words import read_rate

    least = read_rate(min_verified)
    if run.manifest.settings.dry_run:
        raise UsageError(f"--min-verified needs verdicts, and {run.folder} is a dry run.")
    raise typer.Exit(status_of(print_summaries([run], as_json, everything, least), least))


def _check_filters(run: "StoredRun", rule: str | None, site: str | None, outcome: str | None) -> None:
    from rammendo.report.stored import summary_of

    sites = list(summary_of(run).sites) if site else []
    known = {"rule": list(run.manifest.enabled_rules), "site": sites, "outcome": completion.outcomes()}
    for kind, name in (("rule", rule), ("site", site), ("outcome", outcome)):
        if name is not None and name not in known[kind]:
            raise UsageError(f"{run.folder} has no {kind} {name!r}.{suggestion(name, known[kind])}")


def _page(parts: Iterable["RenderableType"]) -> None:
    """Through a pager in a terminal, if it is longer than the screen. Lines stay whole, so they can be copied."""
    import os
    import pydoc

    from rammendo.render.console import console

    out = console()
    if not out.is_terminal:
        for part in parts:
            out.print(part, soft_wrap=True)
        return
    with out.capture() as captured:
        for part in parts:
            out.print(part, soft_wrap=True)
    os.environ.setdefault("LESS", "FRX")
    pydoc.pager(captured.get())


def audit(
    run: RunName = "latest",
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail on real server errors that a retry recovered.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Recount a run from its files alone, and check it. Exits 1 if a check fails."""
    from rammendo.audit.verifier import audit_run, render_audit
    from rammendo.cli.outcome import print_json
    from rammendo.render.console import console
    from rammendo.upgrade.runs import open_run

    result = audit_run(open_run(run, check_seal=False), strict)
    if as_json:
        print_json(result.model_dump(mode="json"))
    for line in () if as_json else render_audit(result):
        console().print(line, soft_wrap=True)
    raise typer.Exit(exits.DONE if result.passed else exits.GATE_FAILED)
