"""A run's figures in the words of its reports, for a reader who has not read the manual."""

from collections.abc import Iterator
from typing import NamedTuple

from rammendo.checks.rules import rule_of, rules_run_by
from rammendo.model.records.findings import RAMMENDO
from rammendo.model.settings import FixerKind
from rammendo.render.words import counted, dollars
from rammendo.report.figures import Funnel, Summary
from rammendo.report.rate_words import clustered_rate, plain_rate
from rammendo.report.subject import ReportSubject


class Group(NamedTuple):
    name: str
    tone: str
    about: str


GROUPS = {
    "verified": Group("Verified", "good", "Tried in the page, and passed every check"),
    "needs_review": Group("Needs review", "review", "Passed, but a person must confirm its meaning"),
    "declined": Group("Declined", "neutral", "The fixer said that it could not fix it"),
    "failed": Group("Failed", "bad", "Did not fit, did not work, or did harm"),
    "unmeasured": Group("Not measured", "unknown", "Untried, unanswered or lost, so unknown"),
    "not_selected": Group("No fix asked for", "unknown", "Found, and not put to the fixer"),
}

# Each outcome's name and meaning, in the order of the checks.
OUTCOMES = {
    "third_party": ("Third party", "It lies in another party's frame, so no fix was asked for."),
    "owner_unknown": ("Owner unknown", "It lies in a frame whose owner cannot be told, so no fix was asked for."),
    "not_sampled": ("Not sampled", "It was not in the sample that fixes were asked for."),
    "dry_run": ("Not asked yet", "This is a dry run: the request was written, and not sent."),
    "not_asked": ("Not answered", "It was to be put to the fixer, and the run holds no answer."),
    "not_judged": ("Not judged", "The answer came, but the run stopped before it was judged."),
    "api_error": ("No answer", "The service gave no answer. That is not the fixer's fault."),
    "no_text": ("Empty reply", "The answer has no text."),
    "truncated": ("Cut off", "The answer stopped at a token limit."),
    "malformed": ("Malformed", "The answer is not in the format that was asked for."),
    "unresolved": ("Declined", "The fixer said that it could not fix it from what it saw."),
    "noop": ("No change", "The fix is the same markup as the original."),
    "before_mismatch": ("Wrong element", "The answer quotes something other than the element that was sent."),
    "source_truncated": ("Element unread", "The whole element could not be read, so the fix was not tried."),
    "valid_applicable": ("Fits, not tried", "The fix fits the element, but no trial is recorded."),
    "untried": ("Tried elsewhere", "The fix was tried on other occurrences. Patching tries it on this one too."),
    "unsafe": ("Unsafe", "The fix adds a script, a handler or a remote resource."),
    "not_reproduced": ("Not reproduced", "The frozen page does not show the violation. That is rammendo's fault."),
    "apply_failed": ("Does not fit", "The fix cannot stand in that place."),
    "harmful": ("Harmful", "The fix loses, changes or invents content or behaviour."),
    "still_failing": ("Still failing", "The rule still fails with the fix in place."),
    "cannot_tell": ("Cannot tell", "The violation is gone, but not in a way that is known to remedy it."),
    "new_violations": ("Breaks something", "With the fix, something fails that did not before."),
    "placeholder": ("Filler name", "The name that the fix adds is filler."),
    "needs_review": ("Needs review", "All checks pass, but only a person can confirm the wording or meaning."),
    "verified": ("Verified", "All checks pass, and nothing is left to take on trust."),
    "harness_error": ("Trial crashed", "The trial could not be finished. That is rammendo's fault."),
}


def grouped(funnel: Funnel) -> dict[str, int]:
    """They add up to the answers that the run was to ask for."""
    return {
        "verified": funnel.verified,
        "needs_review": funnel.needs_review,
        "declined": funnel.declined,
        "failed": funnel.fault["model"],
        "unmeasured": funnel.due - funnel.measured,
    }


def title(summary: Summary) -> str:
    sites = list(summary.sites)
    subject = sites[0] if len(sites) == 1 else counted(len(sites), "site")
    return f"Accessibility report for {subject}"


def fixer(summary: Summary) -> str:
    name = summary.fixer.name + (f" ({summary.fixer.caveat})" if summary.fixer.caveat else "")
    return f"Dry run for {name}: no model was called" if summary.dry_run else f"Fixer: {name}"


def headline(summary: Summary) -> str:
    """The measurement in a sentence."""
    funnel, scanned = summary.funnel, summary.pages["scanned"]
    if not scanned:
        return "No page was scanned, so nothing is known."
    pages = counted(scanned, "page")
    if missed := len(summary.not_scanned):
        pages += f", with {missed:,} more not scanned"
    if not funnel.findings:
        return f"The automatic checks found no violation on {pages}."
    if not funnel.measured:
        ending = "This is a dry run, so no fix was asked for." if summary.dry_run else "No fix was measured."
        return f"{counted(funnel.findings, 'finding')} on {pages}. {ending}"
    return (
        f"Of {counted(funnel.measured, 'measured answer')}, {funnel.verified:,} "
        f"{'is a verified fix' if funnel.verified == 1 else 'are verified fixes'} "
        f"and {funnel.needs_review:,} {'needs' if funnel.needs_review == 1 else 'need'} a person’s review."
        f"{sample_words(funnel)} {missing_pictures(summary)}"
    ).strip()


def missing_pictures(summary: Summary) -> str:
    advice = "--screenshots sends one of whatever the page shows there."
    if summary.dry_run and summary.requests_without_picture:
        asks = counted(summary.requests_without_picture, "request asks", "requests ask")
        return f"{asks} for a description without holding the picture. {advice}"
    if summary.declined_without_picture and summary.fixer.kind not in (FixerKind.RULES, FixerKind.CONTROL):
        declined = counted(summary.declined_without_picture, "decline is", "declines are")
        return f"{declined} not the model’s fault: it was asked to describe a picture that it was not sent. {advice}"
    return ""


def sample_words(funnel: Funnel) -> str:
    if not funnel.not_sampled:
        return ""
    total = funnel.selected + funnel.not_sampled
    return f" That is for a sample of {funnel.selected:,} of {total:,} findings; {funnel.not_sampled:,} not sampled."


def rates(summary: Summary) -> Iterator[tuple[str, str]]:
    if not (summary.rates and summary.funnel.measured):
        return
    for name, rate in (("Verified", summary.rates.verified), ("Needs review", summary.rates.needs_review)):
        yield name, plain_rate(rate) + (f" {clustered_rate(rate)}" if rate.interval else "")
    if not summary.rates.verified.interval:
        yield "Interval", clustered_rate(summary.rates.verified)
    if summary.attempts > 1:
        funnel = summary.funnel
        first = f"{funnel.first_try_verified:,} verified, {funnel.first_try_needs_review:,} needs review."
        yield f"First of {summary.attempts} attempts", first


def cautions(summary: Summary) -> list[str]:
    """What an output must carry even where it has room for nothing else."""
    return [fixer(summary) + ".", *summary.alarms, *summary.gaps]


def not_checked(summary: Summary) -> str:
    """Empty if all of our own rules ran."""
    if len(summary.not_checked) == len(rules_run_by(RAMMENDO)):
        return "the keyboard, focus, zoom and contrast on pictures; --checks all adds them"
    return ", ".join(summary.not_checked)


def rates_by_checker(summary: Summary) -> Iterator[tuple[str, str]]:
    for name, funnel in summary.checkers.items():
        if funnel.rates and funnel.measured:
            yield f"Verified, by {name}'s rules", plain_rate(funnel.rates.verified)


def conditions(subject: ReportSubject) -> Iterator[tuple[str, str]]:
    manifest, summary = subject.run.manifest, subject.summary
    versions, settings = manifest.versions, manifest.settings
    yield "Run", f"{subject.name}, made {manifest.created[:10]}, {manifest.status}"
    if settings.shard:
        yield "Shard", f"Only shard {settings.shard.index} of {settings.shard.count} of the listed pages"
    own = sum(rule_of(rule).checker == RAMMENDO for rule in manifest.enabled_rules)
    by_axe = f"axe-core {versions.axe}, {counted(len(manifest.enabled_rules) - own, 'rule')}"
    yield "Checks", by_axe + (f", and {own} of rammendo's own" if own else "")
    if words := not_checked(summary):
        yield "Not checked", words
    yield from rates_by_checker(summary)
    if settings.scan.disable:
        yield "Rules switched off", ", ".join(settings.scan.disable)
    if only := [*settings.scan.tags, *settings.scan.rules]:
        yield "Rules limited to", ", ".join(only)
    view = settings.scan.defaults.view
    varied = any(site.view != view for site in settings.scan.sites.values())
    shown = f"{view.device or f'{view.width} × {view.height}'}, {view.color_scheme} mode"
    yield "Browser", f"Chromium {versions.browser}, {shown}" + (" unless a site sets its own" if varied else "")
    yield "Prompt", f"SHA-256 {settings.questions.prompt.sha256[:12]}"
    origin = summary.markup_origin
    yield (
        "Markup",
        f"{origin['served']:,} as served, {origin['script']:,} made or changed by scripts, "
        f"{origin['unknown']:,} of unknown origin; {summary.shortened:,} shortened, and marked so",
    )
    if not summary.dry_run:
        most = settings.judge.occurrences
        where = f"up to {counted(most, 'occurrence')}" if most else "every occurrence"
        yield "Trials", f"Each fix is tried in a frozen copy of the page, on {where} of its cause"
    if summary.epochs > 1:
        yield "Epochs", f"Each question was asked {summary.epochs} times"
    if summary.controls_tried:
        yield "Controls", f"{summary.controls_passed} of {summary.controls_tried} replies that cheat on purpose passed"
    yield from _money(summary)


def _money(summary: Summary) -> Iterator[tuple[str, str]]:
    spend, estimate = summary.spend, summary.estimate
    if spend.calls:
        each = f", {dollars(spend.cost_per_verified)} for each verified fix" if spend.cost_per_verified else ""
        yield "Cost", f"{dollars(spend.cost)} in {counted(spend.calls, 'call')} ({spend.failed_calls:,} failed){each}"
    if estimate:
        calls = counted(estimate.calls, "call")
        yield "Would cost", f"An estimated {dollars(estimate.low)} to {dollars(estimate.high)} for {calls}"
