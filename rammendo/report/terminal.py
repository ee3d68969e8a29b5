"""The summary as a person reads it."""

from collections.abc import Iterator, Mapping, Sequence

from rich import box
from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from rammendo.model.settings import RunStatus
from rammendo.report.cautions import counted
from rammendo.report.console import dollars, plain
from rammendo.report.figures import Counts, Funnel, Rates, Summary
from rammendo.report.problems import Problems
from rammendo.report.rate_words import Gate, GateDecision, clustered_rate, plain_rate
from rammendo.report.wording import sample_words

LONGEST_LIST = 25
STYLES = {"verified": "bold green", "needs_review": "bold yellow"}


def render_summary(problems: Problems, name: str, everything: bool = False) -> Iterator[RenderableType]:
    summary, limit = problems.summary, None if everything else LONGEST_LIST
    yield _title(summary, name)
    yield from (Panel(plain(alarm, "bold red"), border_style="red", box=box.HEAVY) for alarm in summary.alarms)
    yield Text()
    yield from _problems(problems, everything)
    if not summary.dry_run and summary.funnel.findings:
        yield Text()
        yield from _measurement(summary)
    if summary.rates and summary.funnel.measured:
        yield from _rates(summary.rates)
    yield _funnel(summary)
    if len(summary.sites) > 1:
        yield _breakdown("Site", summary.sites, summary, limit)
    for wcag, heading in ((True, "WCAG rule"), (False, "Best-practice rule")):
        if rules := {rule: funnel for rule, funnel in summary.rules.items() if funnel.wcag is wcag}:
            yield _breakdown(heading, rules, summary, None, summary.wcag if wcag else summary.best_practice)
    if summary.third_party:
        rows = [(origin, f"{sum(rules.values()):,}", _listing(rules)) for origin, rules in summary.third_party.items()]
        yield _table(("Third-party origin", "Findings", "Rules"), rows, limit)
    if summary.not_scanned:
        rows = [(page.url, page.status, page.reason or "") for page in summary.not_scanned]
        yield _table(("Page not scanned", "Status", "Why"), rows, limit)
    yield _facts(summary)


def _problems(problems: Problems, everything: bool) -> Iterator[RenderableType]:
    yield plain(problems.headline(), "bold")
    if not problems.ranked:
        return
    yield from [plain(problems.affected())] * bool(problems.people)
    yield plain(" ".join(["The site is unchanged.", *problems.state_of_fixes()]))
    yield plain("\nFix first", "bold")
    table, shown = Table.grid(padding=(0, 1)), problems.ranked if everything else problems.first
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for number, problem in enumerate(shown, 1):
        site = problem.site if len(problems.summary.sites) > 1 else None
        states = (words.lower() for _, words in problem.fix_states)
        asides = filter(None, [site, problem.written_at, *states, problem.causes and problem.id])
        lines = [
            plain(f"{problem.barrier.what} ({problem.impact or 'impact unknown'})", "bold"),
            plain(f"{problem.reach}: {problem.origin}"),
            plain("; ".join(map(str, asides)), "dim"),
        ]
        table.add_row(f"{number}.", Text("\n").join(filter(None, lines)))
    yield table
    if rest := len(problems.ranked) - len(shown):
        yield plain(f"and {rest:,} more: see `show --all`", "dim")


def _rates(rates: Rates) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for name, rate in (("verified", rates.verified), ("needs_review", rates.needs_review)):
        table.add_row(plain(name, STYLES[name]), plain_rate(rate))
        if rate.interval:
            table.add_row("", clustered_rate(rate))
    yield table
    if not rates.verified.interval:
        yield plain(clustered_rate(rates.verified))


def render_gate(gate: Gate, name: str) -> Text:
    style = {GateDecision.GO: "bold green", GateDecision.NO_GO: "bold red", GateDecision.UNDECIDED: "bold yellow"}[
        gate.decision
    ]
    return Text.assemble(plain(f"--min-verified for {name}: "), (gate.decision, style), plain(f": {gate.reason}"))


def render_cautions(summary: Summary) -> Iterator[RenderableType]:
    yield from (plain(f"Warning: {warning}", "yellow") for warning in summary.warnings)
    yield from (plain(f"Gap: {gap}", "bold yellow") for gap in summary.gaps)
    yield from (plain(alarm, "bold red") for alarm in summary.alarms)


def _title(summary: Summary, name: str) -> Text:
    fixer = summary.fixer
    who = f"dry run for {fixer.name}: no model was called" if summary.dry_run else fixer.name
    title = plain(name, "bold").append_text(
        plain(f"  {who}" + (f" ({fixer.caveat})" if fixer.caveat else ""), "not bold")
    )
    return title if summary.status is RunStatus.COMPLETE else title.append("  INCOMPLETE", "bold red")


def _listing(counts: Counts, zeros: bool = False) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number or zeros)


def _funnel(summary: Summary) -> Table:
    funnel = summary.funnel
    stages: list[tuple[str, int, Counts]] = [
        ("Pages listed", summary.pages_listed, summary.pages),
        ("Frames in them", sum(summary.frames.values()), summary.frames),
        (
            "Findings",
            funnel.findings,
            {"own": funnel.own, "third party": funnel.third_party, "owner unknown": funnel.unknown},
        ),
    ]
    if funnel.findings:
        left = {"not sampled": funnel.not_sampled, "in frames of others": funnel.out_of_scope}
        aside = f" ({_listing(left)})" if any(left.values()) else ""
        stages.append(
            (
                f"{'To be asked' if summary.dry_run else 'Selected'}, in {counted(summary.requests, 'request')}{aside}",
                funnel.selected,
                {},
            )
        )
    if funnel.due:
        waiting = {"not asked": funnel.not_asked, "not judged": funnel.not_judged}
        stages.append(
            (
                "Answers wanted" + (f", over {summary.epochs} epochs" if summary.epochs > 1 else ""),
                funnel.due,
                waiting | funnel.classification,
            )
        )
    if triable := funnel.untried + sum(funnel.trial.values()):
        stages.append(
            ("Fixes to try in the page", triable, {"tried on other occurrences only": funnel.untried} | funnel.trial)
        )
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", min_width=7)
    table.add_row()
    for title, total, parts in stages:
        if total or title != "Frames in them":
            table.add_row(plain(f"{total:,}", "bold"), plain(title, "bold"))
        for part, number in parts.items():
            if number or part in STYLES:
                table.add_row(plain(f"{number:,}", STYLES.get(part, "")), plain(f"  {part}", STYLES.get(part, "")))
    table.add_row()
    return table


def _breakdown(
    heading: str, funnels: Mapping[str, Funnel], summary: Summary, limit: int | None, total: Funnel | None = None
) -> Table:
    def cells(funnel: Funnel) -> dict[str, int]:
        if summary.dry_run:
            return {
                "Findings": funnel.findings,
                "Own": funnel.own,
                "Third party": funnel.third_party,
                "Unknown": funnel.unknown,
            }
        return {
            "Findings": funnel.findings,
            "Verified": funnel.verified,
            "Review": funnel.needs_review,
            "Declined": funnel.declined,
            "Failed": funnel.fault["model"],
            "Unmeasured": funnel.due - funnel.measured,
        }

    ranked = sorted(funnels.items(), key=lambda item: -item[1].findings)
    rows = []
    for name, funnel in [*ranked, *([("all", total)] if total and len(ranked) > 1 else [])]:
        site = summary.sites[name] if heading == "Site" else None
        label = f"{name} ({site.pages_scanned} of {counted(site.pages, 'page')})" if site else name
        blank = site and not site.pages_scanned
        rows.append((label, *("?" if blank else f"{number:,}" if number else "·" for number in cells(funnel).values())))
    return _table((heading, *cells(Funnel(fault={"model": 0}))), rows, limit)


def _table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]], limit: int | None) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, header_style="bold underline")
    for index, heading in enumerate(headings):
        numeric = index > 0 and heading not in ("Rules", "Status", "Why")
        # Only the columns of words give way on a narrow screen.
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold", no_wrap=numeric)
    for row in rows[:limit]:
        table.add_row(*map(plain, row))
    if limit and len(rows) > limit:
        table.add_row(plain(f"and {len(rows) - limit:,} more: see `show --all`", "dim"))
    table.add_row()
    return table


def _facts(summary: Summary) -> Table:
    spend, estimate, usage = summary.spend, summary.estimate, summary.spend.usage
    facts = {
        "sourceKind": _listing(summary.source_kind, zeros=True)
        + (f"; {summary.shortened:,} shortened, and marked so" if summary.shortened else ""),
        "Markup": _listing(
            dict(
                zip(
                    ("as served", "made or changed by scripts", "of unknown origin"),
                    summary.markup_origin.values(),
                    strict=True,
                )
            )
        ),
        "Undecided": f"{counted(summary.undecided, 'result')} that axe could not decide; the report lists them",
    }
    if summary.controls_tried:
        facts["Controls"] = f"{summary.controls_passed} of {summary.controls_tried} cheating replies passed"
    if spend.calls:
        tokens_in = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
        facts["Calls"] = f"{spend.calls:,}, of which {spend.failed_calls:,} failed" + (
            f" ({summary.injected_calls:,} INJECTED)" if summary.injected else ""
        )
        facts["Tokens"] = (
            f"{tokens_in:,} in ({usage.cache_read_input_tokens:,} from the cache), {usage.output_tokens:,} out"
        )
        each = (
            f", {dollars(spend.cost_per_verified)} for each verified fix" if spend.cost_per_verified is not None else ""
        )
        facts["Cost"] = (
            f"{dollars(spend.cost)} under a cap of {dollars(spend.cap)}{each} (prices: {spend.price_source})"
        )
    if estimate:
        over = f" The cap of {dollars(spend.cap)} may stop the run early." if estimate.high > spend.cap else ""
        facts["Would cost"] = (
            f"{dollars(estimate.low)} to {dollars(estimate.high)} for {counted(estimate.calls, 'call')}. "
            "This is an estimated range: how long the model thinks is unknown. "
            f"At the token limit, {dollars(estimate.worst)}.{over} (prices: {spend.price_source})"
        )
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for name, text in facts.items():
        if text:
            table.add_row(plain(name, "bold"), plain(text))
    return table


def _measurement(summary: Summary) -> Iterator[Text]:
    funnel = summary.funnel
    if not funnel.measured:
        yield plain("No fix was measured.", "bold")
    else:
        yield Text.assemble(
            f"Of {counted(funnel.measured, 'measured answer')}: ",
            (f"{funnel.verified:,} verified", STYLES["verified"]),
            ", ",
            (f"{funnel.needs_review:,} needs_review", STYLES["needs_review"]),
            f", {funnel.declined:,} declined, {funnel.fault['model']:,} failed.",
            sample_words(funnel),
        )
    unmeasured = {
        "lost to the service": funnel.fault["service"],
        "lost to a fault of rammendo's": funnel.fault["ours"],
        "tried on other occurrences only": funnel.untried,
        "not asked or not judged": funnel.not_asked + funnel.not_judged,
    }
    if any(unmeasured.values()):
        yield plain(f"Not measured: {_listing(unmeasured)}.")
    if summary.attempts > 1:
        yield plain(
            f"At the first of {summary.attempts} attempts: "
            f"{funnel.first_try_verified:,} verified, {funnel.first_try_needs_review:,} needs_review."
        )
