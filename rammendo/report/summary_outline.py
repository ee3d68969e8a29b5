"""The summary that a command prints, for the person who ran it."""

from collections.abc import Iterator, Mapping, Sequence

from rammendo.model.settings import RunStatus
from rammendo.model.values import SourceKind
from rammendo.render.outline import (
    Alert,
    Block,
    Facts,
    Grid,
    Inline,
    ItemList,
    ListItem,
    Outline,
    Span,
    Tone,
    Words,
    grid,
)
from rammendo.render.words import counted, dollars
from rammendo.report.figures import Counts, Estimate, Funnel, Rates, Spend, Summary
from rammendo.report.problems import Problem, Problems
from rammendo.report.rate_words import Gate, GateDecision, clustered_rate, plain_rate
from rammendo.report.wording import grouped, missing_pictures, not_checked, rates_by_checker, sample_words

LONGEST_LIST, BRIEF_LIST = 25, 5
REST_IN = "`show --all`"
TONES: dict[str, Tone] = {"verified": "good", "needs_review": "review"}
GATE_TONES: dict[GateDecision, Tone] = {
    GateDecision.GO: "good",
    GateDecision.NO_GO: "bad",
    GateDecision.UNDECIDED: "review",
}
MARKUP_ORIGINS = {"served": "as served", "script": "made or changed by scripts", "unknown": "of unknown origin"}


def summary_outline(problems: Problems, name: str, everything: bool = False) -> Outline:
    summary, limit = problems.summary, None if everything else LONGEST_LIST
    outline = Outline(name, _byline(summary))
    outline.add("site", "", Alert("bad", summary.alarms), *_state_of_the_site(problems))
    outline.add("first", "Fix first", _fix_first(problems, everything))
    if not summary.dry_run and summary.funnel.findings:
        outline.add("measurement", "", *_measurement(summary))
    if words := missing_pictures(summary):
        outline.add("pictures", "", Words(words))
    outline.add("funnel", "", ItemList(list(_funnel(summary))))
    outline.add("tables", "", *_tables(summary, limit))
    outline.add("facts", "", Facts([(Span(name, strong=True), text) for name, text in _facts(summary) if text]))
    return outline


def brief_outline(problems: Problems, name: str) -> Outline:
    """One screen, for the command that made the run. It leaves out no gap, fallback or fake."""
    summary = problems.summary
    outline = Outline(name, _byline(summary))
    outline.add("site", "", Alert("bad", summary.alarms), Words(Span(problems.headline(), strong=True)))
    first = [ListItem(_in_one_line(problem, len(summary.sites) > 1)) for problem in problems.first]
    outline.add("first", "Fix first", ItemList(first, numbered=True))
    if not summary.dry_run and summary.funnel.findings:
        outline.add("measurement", "", *_counts(summary))
    outline.add("missed", "", _not_scanned(summary, BRIEF_LIST))
    facts = [*_in_sum(summary), *_what_was_not_known(summary), *_controls_and_costs(summary)]
    outline.add("facts", "", Facts([(Span(name, strong=True), text) for name, text in facts if text]))
    return outline


def _in_one_line(problem: Problem, with_site: bool) -> Inline:
    where = f" of {problem.site}" if with_site else ""
    return Span(f"{problem.barrier.what}: ", strong=True), f"{problem.origin}, in {problem.reach}{where}"


def _in_sum(summary: Summary) -> Iterator[tuple[str, str]]:
    funnel = summary.funnel
    if summary.pages_reused:
        yield "Reused", f"{counted(summary.pages_reused, 'page')} taken over unchanged, by --since"
    left = {"in frames of others": funnel.out_of_scope, "not sampled": funnel.not_sampled}
    yield "Not asked", _listing(left)
    if sum(summary.source_kind.values()) > summary.source_kind[SourceKind.REFETCHED]:
        yield "sourceKind", _listing(summary.source_kind)
    yield "Pictures", missing_pictures(summary) or ""


def cautions_outline(summary: Summary) -> Outline:
    outline = Outline()
    outline.add(
        "cautions",
        "",
        *(Words(Span(f"Warning: {warning}", "review")) for warning in summary.warnings),
        *(Words(f"Gap: {gap}", "review") for gap in summary.gaps),
        *(Words(alarm, "bad") for alarm in summary.alarms),
    )
    return outline


def gate_line(gate: Gate, name: str) -> Inline:
    decision = Span(gate.decision, GATE_TONES[gate.decision], strong=True)
    return f"--min-verified for {name}: ", decision, f": {gate.reason}"


def outcome_span(outcome: str, text: str = "") -> Span:
    """An outcome that passes stands out."""
    return Span(text or outcome, TONES.get(outcome), strong=outcome in TONES)


def _byline(summary: Summary) -> Inline:
    fixer = summary.fixer
    who = f"dry run for {fixer.name}: no model was called" if summary.dry_run else fixer.name
    if fixer.caveat:
        who += f" ({fixer.caveat})"
    return who if summary.status is RunStatus.COMPLETE else (who, "  ", Span("INCOMPLETE", "bad", strong=True))


def _state_of_the_site(problems: Problems) -> Iterator[Words]:
    yield Words(Span(problems.headline(), strong=True))
    if problems.ranked:
        if problems.people:
            yield Words(problems.affected())
        yield Words(" ".join([problems.state_of_site, *problems.state_of_fixes()]))


def _fix_first(problems: Problems, everything: bool) -> ItemList:
    def item(problem: Problem) -> ListItem:
        site = problem.site if len(problems.summary.sites) > 1 else None
        states = (words.lower() for _, words in problem.fix_states)
        cause_id = problem.id if problem.cause else None
        asides = "; ".join(str(aside) for aside in (site, problem.written_at, *states, cause_id) if aside)
        below: list[Inline] = [f"{problem.reach}: {problem.origin}"]
        if asides:
            below.append(Span(asides, quiet=True))
        return ListItem(Span(f"{problem.barrier.what} ({problem.impact or 'impact unknown'})", strong=True), below)

    shown = problems.ranked if everything else problems.first
    return ItemList(list(map(item, shown)), numbered=True, left_off=len(problems.ranked) - len(shown), rest_in=REST_IN)


def _measurement(summary: Summary) -> Iterator[Block]:
    yield from _counts(summary)
    if summary.rates and summary.funnel.measured:
        yield from _rates(summary.rates)
        yield Facts([(Span(name, strong=True), words) for name, words in rates_by_checker(summary)])


def _counts(summary: Summary) -> Iterator[Block]:
    funnel = summary.funnel
    if not funnel.measured:
        yield Words(Span("No fix was measured.", strong=True))
    else:
        yield Words(
            (
                f"Of {counted(funnel.measured, 'measured answer')}: ",
                outcome_span("verified", f"{funnel.verified:,} verified"),
                ", ",
                outcome_span("needs_review", f"{funnel.needs_review:,} needs_review"),
                f", {funnel.declined:,} declined, {funnel.fault['model']:,} failed.{sample_words(funnel)}",
            )
        )
    unmeasured = {
        "lost to the service": funnel.fault["service"],
        "lost to a fault of rammendo's": funnel.fault["ours"],
        "tried on other occurrences only": funnel.untried,
        "not asked or not judged": funnel.not_asked + funnel.not_judged,
    }
    if any(unmeasured.values()):
        yield Words(f"Not measured: {_listing(unmeasured)}.")
    if summary.attempts > 1:
        yield Words(
            f"At the first of {summary.attempts} attempts: "
            f"{funnel.first_try_verified:,} verified, {funnel.first_try_needs_review:,} needs_review."
        )


def _rates(rates: Rates) -> Iterator[Block]:
    yield Facts(
        [
            (outcome_span(name), f"{plain_rate(rate)} {clustered_rate(rate)}" if rate.interval else plain_rate(rate))
            for name, rate in (("verified", rates.verified), ("needs_review", rates.needs_review))
        ]
    )
    if not rates.verified.interval:
        yield Words(clustered_rate(rates.verified))


def _listing(counts: Counts, zeros: bool = False) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number or zeros)


def _funnel(summary: Summary) -> Iterator[ListItem]:
    def stage(title: str, total: int, parts: Counts) -> ListItem:
        shown = [
            ListItem(outcome_span(name), count=number) for name, number in parts.items() if number or name in TONES
        ]
        return ListItem(Span(title, strong=True), count=total, parts=shown)

    funnel = summary.funnel
    yield stage("Pages listed", summary.pages_listed, summary.pages)
    if summary.pages_reused:
        yield stage("Pages taken over unchanged, by --since", summary.pages_reused, {})
    if frames := sum(summary.frames.values()):
        yield stage("Frames in them", frames, summary.frames)
    owners = {"own": funnel.own, "third party": funnel.third_party, "owner unknown": funnel.unknown}
    yield stage("Findings", funnel.findings, owners)
    if funnel.findings:
        title = f"{'To be asked' if summary.dry_run else 'Selected'}, in {counted(summary.requests, 'request')}"
        left = _listing({"not sampled": funnel.not_sampled, "in frames of others": funnel.out_of_scope})
        yield stage(f"{title} ({left})" if left else title, funnel.selected, {})
    if funnel.due:
        title = f"Answers wanted, over {summary.epochs} epochs" if summary.epochs > 1 else "Answers wanted"
        waiting = {"not asked": funnel.not_asked, "not judged": funnel.not_judged}
        yield stage(title, funnel.due, waiting | funnel.classification)
    if triable := funnel.untried + sum(funnel.trial.values()):
        untried = {"tried on other occurrences only": funnel.untried}
        yield stage("Fixes to try in the page", triable, untried | funnel.trial)


def _tables(summary: Summary, limit: int | None) -> Iterator[Grid]:
    if len(summary.sites) > 1:
        yield _by_site(summary, limit)
    for wcag, heading in ((True, "WCAG rule"), (False, "Best-practice rule")):
        ranked = _ranked({rule: funnel for rule, funnel in summary.rules.items() if funnel.wcag is wcag})
        if len(ranked) > 1:
            ranked.append(("all", summary.wcag if wcag else summary.best_practice))
        yield _table([heading, *_columns(summary)], [[rule, *_figures(summary, one)] for rule, one in ranked], None)
    origins = [[origin, f"{sum(rules.values()):,}", _listing(rules)] for origin, rules in summary.third_party.items()]
    yield _table(["Third-party origin", "#Findings", "Rules"], origins, limit)
    yield _not_scanned(summary, limit)


def _not_scanned(summary: Summary, limit: int | None) -> Grid:
    missed = [[page.url, page.status, page.reason or ""] for page in summary.not_scanned]
    return _table(["Page not scanned", "Status", "Why"], missed, limit)


def _by_site(summary: Summary, limit: int | None) -> Grid:
    rows = []
    for name, _ in _ranked(summary.sites):
        site = summary.sites[name]
        figures = _figures(summary, site) if site.pages_scanned else ["?" for _ in _columns(summary)]
        rows.append([f"{name} ({site.pages_scanned} of {counted(site.pages, 'page')})", *figures])
    return _table(["Site", *_columns(summary)], rows, limit)


def _ranked(funnels: Mapping[str, Funnel]) -> list[tuple[str, Funnel]]:
    return sorted(funnels.items(), key=lambda item: -item[1].findings)


def _columns(summary: Summary) -> list[str]:
    if summary.dry_run:
        return ["#Findings", "#Own", "#Third party", "#Unknown"]
    return ["#Findings", "#Verified", "#Review", "#Declined", "#Failed", "#Unmeasured"]


def _figures(summary: Summary, funnel: Funnel) -> list[str]:
    parts = [funnel.own, funnel.third_party, funnel.unknown] if summary.dry_run else grouped(funnel).values()
    return [f"{number:,}" if number else "·" for number in (funnel.findings, *parts)]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], limit: int | None) -> Grid:
    return grid(headings[0], headings, rows, lambda row: row, limit, REST_IN)


def _facts(summary: Summary) -> Iterator[tuple[str, str]]:
    shortened = f"; {summary.shortened:,} shortened, and marked so" if summary.shortened else ""
    yield "sourceKind", _listing(summary.source_kind, zeros=True) + shortened
    yield "Markup", _listing({words: summary.markup_origin[origin] for origin, words in MARKUP_ORIGINS.items()})
    yield from _what_was_not_known(summary)
    yield from _controls_and_costs(summary)


def _what_was_not_known(summary: Summary) -> Iterator[tuple[str, str]]:
    if summary.undecided:
        yield "Undecided", f"{counted(summary.undecided, 'result')} could not be decided; the report lists them"
    yield "Not checked", not_checked(summary)


def _controls_and_costs(summary: Summary) -> Iterator[tuple[str, str]]:
    if summary.controls_tried:
        yield "Controls", f"{summary.controls_passed} of {summary.controls_tried} cheating replies passed"
    if summary.spend.calls:
        yield from _spending(summary)
    if summary.estimate:
        yield "Would cost", _estimated_cost(summary.estimate, summary.spend)


def _spending(summary: Summary) -> Iterator[tuple[str, str]]:
    spend, usage = summary.spend, summary.spend.usage
    injected = f" ({summary.injected_calls:,} INJECTED)" if summary.injected else ""
    yield "Calls", f"{spend.calls:,}, of which {spend.failed_calls:,} failed{injected}"
    tokens_in = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    yield "Tokens", f"{tokens_in:,} in ({usage.cache_read_input_tokens:,} from the cache), {usage.output_tokens:,} out"
    each = "" if spend.cost_per_verified is None else f", {dollars(spend.cost_per_verified)} for each verified fix"
    yield "Cost", f"{dollars(spend.cost)} under a cap of {dollars(spend.cap)}{each} (prices: {spend.price_source})"


def _estimated_cost(estimate: Estimate, spend: Spend) -> str:
    over = f" The cap of {dollars(spend.cap)} may stop the run early." if estimate.high > spend.cap else ""
    return (
        f"{dollars(estimate.low)} to {dollars(estimate.high)} for {counted(estimate.calls, 'call')}. "
        "This is an estimated range: how long the model thinks is unknown. "
        f"At the token limit, {dollars(estimate.worst)}.{over} (prices: {spend.price_source})"
    )
