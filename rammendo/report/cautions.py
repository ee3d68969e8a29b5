"""What a reader must be told beside a run's numbers. Every output takes its wording from here."""

from collections.abc import Iterator

from rammendo.model.settings import FixerKind, Manifest, RunStatus
from rammendo.render.words import counted
from rammendo.report.figures import Summary
from rammendo.util.urls import origin_of

NOTE_TITLES = {
    "actions_left_out": "actions were left out when pages were used",
    "autoplay_not_checked": "media that plays by itself was not checked",
    "certificate_not_checked": "pages were loaded without checking certificates",
    "closed_shadow_root": "closed shadow roots were not scanned",
    "bad_source_map": "source maps could not be read",
    "cause_not_traced": "findings were grouped by likeness, since their cause could not be traced",
    "covered": "pages were covered by a banner or modal",
    "embedded_object": "embedded objects were not scanned",
    "error_status_accepted": "pages were scanned in spite of their HTTP status",
    "file_withheld": "pages that were named as files could not read a file beside them",
    "ill_formed_text": "elements had broken Unicode replaced",
    "left_out": "addresses were left out by discovery",
    "list_ignored": "parts of a list were not used",
    "loading_indicator": "pages still showed a loading indicator",
    "no_sandbox": "browsers ran without a sandbox",
    "no_sitemap": "sites have no sitemap",
    "not_all_tried": "things were left out by rammendo's own rules",
    "not_recorded": "private pages were not recorded",
    "not_run": "pages had no recording, so changes were not tried with their scripts",
    "not_reused": "earlier runs gave --since no page",
    "opened_not_scanned": "things that open were not scanned by axe, and need a variant",
    "other_judge": "verdicts are from another version of the judge",
    "replay_differs": "pages did not replay as they were scanned, so changes were not tried with their scripts",
    "requests_pending": "pages were scanned with requests still pending",
    "resource_not_frozen": "resources could not be frozen",
    "resources_missing": "pages lacked a script or style sheet",
    "response_not_recorded": "responses were left out of recordings",
    "restless": "pages never stopped changing",
    "retried": "pages were loaded a second time",
    "robots_unreachable": "robots.txt files could not be read",
    "rule_crashed": "runs of a rule crashed",
    "rule_not_run": "runs of a rule were left undecided",
    "secrets_replaced": "secrets were taken out of pages",
    "sheet_not_checked": "style sheets could not be checked for an orientation lock",
    "superseded_replies": "replies were set aside in a merge",
    "tuning_not_applied": "parts of axe could not be sped up",
    "variant_not_scanned": "variants of pages were not scanned",
}
UNSCANNED_FRAMES = ("not_loaded", "http_error", "not_html", "timeout", "failed", "skipped")


def caveat_for(manifest: Manifest) -> str | None:
    ask = manifest.settings.ask
    caveat = {
        FixerKind.RULES: "built-in rules, not a language model",
        FixerKind.CONTROL: "a CONTROL that cheats on purpose, not a real fixer",
        FixerKind.REPLIES: "answers made elsewhere, by a fixer that rammendo did not see",
        FixerKind.CUSTOM: "a fixer supplied through the Python API",
        FixerKind.MODEL: ask.base_url and f"as served by {origin_of(ask.base_url)}",
    }[ask.kind]
    rejudged = "stored replies judged again, at no cost" if manifest.rejudged else None
    return "; ".join(filter(None, [caveat, rejudged])) or None


def with_cautions(summary: Summary) -> Summary:
    found = {"alarms": _alarms(summary), "gaps": _gaps(summary), "warnings": _warnings(summary)}
    return summary.model_copy(update={name: tuple(lines) for name, lines in found.items()})


def _alarms(summary: Summary) -> Iterator[str]:
    if cheats := _cheats_passed(summary):
        yield f"THESE NUMBERS CANNOT BE TRUSTED: the judge passed {counted(cheats, 'control')} that cheated on purpose."
    if fallbacks := summary.source_kind["axe_fallback"]:
        yield f"AXE FALLBACK: for {counted(fallbacks, 'finding')} the markup is axe's summary, not the real element."
    if summary.injected:
        yield "INJECTED: --inject-fault made calls fail on purpose. This run is a test, not a measurement."


def _cheats_passed(summary: Summary) -> int:
    own = summary.funnel.verified + summary.funnel.needs_review if summary.fixer.kind is FixerKind.CONTROL else 0
    return summary.controls_passed + own


def _gaps(summary: Summary) -> Iterator[str]:
    funnel = summary.funnel
    if summary.status is not RunStatus.COMPLETE:
        yield f"The run is incomplete: {summary.stopped or 'it is still running, or was killed'}."
    for number, noun, what in (
        (len(summary.not_scanned), "page", "not scanned, which is not the same as clean"),
        (variants.count if (variants := summary.notes.get("variant_not_scanned")) else 0, "variant", "not scanned"),
        (funnel.not_asked, "answer", "not given" if summary.fixer.kind is FixerKind.REPLIES else "not asked for"),
        (funnel.classification["api_error"], "answer", "lost to the service"),
        (funnel.not_judged, "answer", "not judged yet"),
        (funnel.trial["harness_error"], "trial", "ended by a fault of rammendo's"),
        (_cheats_passed(summary), "control", "passed"),
    ):
        if number:
            yield f"{counted(number, noun)} {what}."


def _warnings(summary: Summary) -> Iterator[str]:
    if unscanned := {status: summary.frames[status] for status in UNSCANNED_FRAMES if summary.frames[status]}:
        detail = ", ".join(f"{number:,} {status}" for status, number in unscanned.items())
        yield f"{counted(sum(unscanned.values()), 'frame')} not scanned ({detail})."
    for problem, number in summary.request_warnings.items():
        yield f"{counted(number, 'request')} with an element that is {problem}."
    if missed := summary.funnel.trial["not_reproduced"]:
        yield f"{counted(missed, 'finding')} did not show in the frozen page, and could not be tried."
    if others := [name for name in summary.fixer.served_by if not name.startswith(summary.fixer.name)]:
        yield f"The server answered as {', '.join(others[:3])}, not as {summary.fixer.name}."
    if summary.spend.cost_unknown:
        yield f"Cut-off calls may have cost up to ${summary.spend.cost_unknown:.4f} more. The cap counts that."
    for kind, noted in summary.notes.items():
        more = ", and others" if len(noted.examples) > 1 else ""
        yield f"{NOTE_TITLES.get(kind, kind).capitalize()} ({noted.count:,}): {noted.examples[0]}{more}."
