"""Single records as a person reads them: the raw requests, the list of findings, and one finding's whole story."""

from collections.abc import Iterator
from dataclasses import replace

from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from rammendo.model.conversation import Conversation
from rammendo.model.records import Finding, Judgement, Reply, Request, Retried, Verdict
from rammendo.render.console import plain
from rammendo.render.terminal import styled
from rammendo.render.words import counted
from rammendo.report.summary_outline import outcome_span
from rammendo.store.run import StoredRun
from rammendo.util.errors import UsageError


def _heading(text: str) -> Rule:
    return Rule(plain(text, "bold"), align="left", style="dim")


def chosen_requests(run: StoredRun, rule: str | None, site: str | None) -> Iterator[Request]:
    return (request for request in run.read(Request) if rule in (None, request.rule) and site in (None, request.site))


def render_requests(run: StoredRun, rule: str | None = None, site: str | None = None) -> Iterator[RenderableType]:
    system = None
    for number, request in enumerate(chosen_requests(run, rule, site), 1):
        asked = Conversation.of(request.payload)
        if (text := asked.system.text) != system:
            yield _heading(f"System text from here on, for {asked.model} with max_tokens {asked.max_tokens}")
            yield plain(system := text)
        yield _heading(
            f"Request {number}: {request.rule} on {request.site}, "
            f"for {counted(len(request.finding_ids), 'finding')}: {request.finding_ids[0]}"
        )
        yield from (plain(f"Warning: the element is {warning}.", "bold red") for warning in request.warnings)
        yield from (plain(turn.text + "\n") for turn in asked.turns)
    if system is None:
        yield plain("There is no such request in this run.")


def outcome_of(judgement: Judgement) -> str:
    return "untried" if judgement.untried else (judgement.trial or judgement.classification).value


def chosen_findings(
    run: StoredRun, rule: str | None, site: str | None, outcome: str | None
) -> Iterator[tuple[Finding, list[str]]]:
    """Each with the outcome of each of its epochs."""
    outcomes: dict[str, list[str]] = {}
    for verdict in run.read(Verdict):
        outcomes.setdefault(verdict.finding_id, []).append(outcome_of(verdict))
    for finding in run.read(Finding):
        own = outcomes.get(finding.id, ["third party" if finding.third_party else "not judged"])
        if rule in (None, finding.rule) and site in (None, finding.site) and (outcome is None or outcome in own):
            yield finding, own


def render_findings(
    run: StoredRun, rule: str | None, site: str | None, outcome: str | None
) -> Iterator[RenderableType]:
    for finding, own in chosen_findings(run, rule, site, outcome):
        yield Text.assemble(
            f"{finding.id}  ",
            styled(outcome_span(own[0], f"{','.join(own):<16}")),
            plain(f"  {finding.rule:<26}  {finding.url}"),
        )


def find_finding(run: StoredRun, start: str) -> Finding:
    """By its id, the start of its id, or the id of the request about it."""
    found = [finding for finding in run.read(Finding) if finding.id.startswith(start.removeprefix("q"))]
    if len(found) != 1:
        problem = f"{len(found):,} findings whose id starts with" if found else "no finding"
        raise UsageError(f"{run.folder} has {problem} {start!r}. `rammendo show {run.folder} --findings` lists them.")
    return found[0]


def story_of(run: StoredRun, finding: Finding) -> tuple[Request | None, list[tuple[Reply, Verdict | None]]]:
    request = next((request for request in run.read(Request) if finding.id in request.finding_ids), None)
    verdicts = {
        (v.epoch, v.attempt): v for kind in (Retried, Verdict) for v in run.read(kind) if v.finding_id == finding.id
    }
    return request, [(r, verdicts.get((r.epoch, r.attempt))) for r in run.read(Reply) if finding.id in r.finding_ids]


def render_finding(run: StoredRun, finding: Finding) -> Iterator[RenderableType]:
    request, answers = story_of(run, finding)
    owner = {False: "own", True: "third party", None: "unknown"}[finding.third_party]
    yield _heading(f"Finding {finding.id}: {finding.rule} ({finding.impact})")
    for name, value in {
        "Rule": f"{finding.help}: {finding.help_url}",
        "Page": finding.url,
        "Target": " > ".join(part if isinstance(part, str) else " >>> ".join(part) for part in finding.target),
        **({"Variant": ", ".join(finding.variants)} if finding.variants else {}),
        "Owner": ", ".join(filter(None, [owner, finding.iframe_origin, finding.origin_note])),
        "Markup": f"{finding.source_kind}, {finding.markup_origin}, {finding.html_length:,} characters",
    }.items():
        yield Text.assemble((f"{name:<8}", "bold"), plain(value))
    yield plain(f"\n{finding.html}\n")
    if request:
        yield _heading(f"Request {request.id}, for {counted(len(request.finding_ids), 'finding')}")
        yield plain(Conversation.of(request.payload).turns[0].text + "\n")
    for reply, verdict in answers:
        marks = (" (a CONTROL)" if reply.control else "") + (" (INJECTED)" if reply.injected else "")
        if reply.feedback:
            yield _heading("Feedback")
            yield plain(reply.feedback + "\n")
        yield _heading(f"Reply of {reply.model or reply.fixer}{marks}, epoch {reply.epoch}, attempt {reply.attempt}")
        yield plain(f"{reply.error or reply.text}\n")
        if verdict:
            yield from _verdict(verdict)


def _verdict(verdict: Verdict) -> Iterator[RenderableType]:
    yield _heading("Verdict")
    yield Text.assemble(
        f"{verdict.classification}",
        styled(replace(outcome_span(verdict.trial, f", {verdict.trial}"), strong=True)) if verdict.trial else "",
        plain(f": {verdict.reason}"),
    )
    if verdict.name_before != verdict.name_after:
        source = {True: " (words from the page)", False: " (words that are not on the page)", None: ""}[
            verdict.name_from_page
        ]
        yield plain(f"Accessible name: {verdict.name_before or '(none)'} → {verdict.name_after or '(none)'}{source}")
    yield Text()
