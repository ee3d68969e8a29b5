"""SARIF 2.1.0, with one result for each finding, the gravest first."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import orjson

from rammendo import __version__
from rammendo.checks.wcag import criteria_of
from rammendo.model.records import Finding
from rammendo.model.settings import RunStatus
from rammendo.render.console import printable
from rammendo.report import wording
from rammendo.report.answers import AnswerIndex, FindingResult
from rammendo.report.edit_rows import fix_text
from rammendo.report.formats.describe import describe, reason_of
from rammendo.report.subject import ReportSubject, selector_of

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"critical": "error", "serious": "error", "moderate": "warning", "minor": "note"}
NOT_IN_SOURCE = "not-in-source"
# GitHub rejects a file with more results, or of more than 10 MB in gzip. The margin is for what follows the results.
MOST_RESULTS = 25_000
MOST_COMPRESSED_BYTES = 9_000_000
SHOWN_BY_GITHUB = 5_000
MOST_MISSED_PAGES = 1_000
Json = dict[str, Any]


def render_sarif(subject: ReportSubject) -> Iterator[bytes]:
    answers, addresses = AnswerIndex(subject.run), {page.url: page.address for page in subject.pages()}
    rules: dict[str, Json] = {}
    ranked = []
    for offset, finding in subject.run.located(Finding):
        if subject.covers(finding.site):
            ranked.append((("error", "warning", "note").index(_level(finding)), offset))
            if finding.rule not in rules:
                rules[finding.rule] = _rule(finding)
    # The results are streamed, and come first because the notifications must say how many were left out.
    yield b'{"$schema":"%b","version":"2.1.0","runs":[{"results":[' % SCHEMA.encode()
    indexes = {rule: index for index, rule in enumerate(rules)}
    packer, size, written = zlib.compressobj(), 0, 0
    for _, offset in sorted(ranked)[:MOST_RESULTS]:
        finding = subject.run.at(Finding, offset)
        result = _result(finding, answers.results(finding), addresses[finding.url], subject)
        line = (b",\n" if written else b"\n") + orjson.dumps(result | {"ruleIndex": indexes[finding.rule]})
        if (size := size + len(packer.compress(line))) > MOST_COMPRESSED_BYTES:
            break
        written += 1
        yield line
    yield b"\n],%b]}\n" % orjson.dumps(_run(subject, list(rules.values()), written)).removeprefix(b"{")


def _level(finding: Finding) -> str:
    return "note" if finding.third_party else LEVELS.get(finding.impact or "", "warning")


def _message(text: str) -> Json:
    """In SARIF's plain text, braces make a placeholder and square brackets a link."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")}


def _rule(finding: Finding) -> Json:
    criteria = [f"WCAG {one.number} {one.title}: {one.url}" for one in criteria_of(finding.rule, finding.tags)]
    return {
        "id": finding.rule,
        "shortDescription": {"text": finding.help},
        "fullDescription": {"text": f"{finding.help}."},
        "help": {"text": "\n".join([f"{finding.help}: {finding.help_url}", *criteria])},
        "helpUri": finding.help_url,
        # GitHub keeps ten tags.
        "properties": {"tags": list(dict.fromkeys(["accessibility", *finding.tags]))[:10]},
    }


def _limit_notices(findings: int, written: int) -> Iterator[str]:
    if written < findings:
        yield (
            f"{findings - written:,} of {findings:,} findings are left out, the least grave, to keep within GitHub's "
            "limits. Write a file for each site with --site, or use another format."
        )
    if written > SHOWN_BY_GITHUB:
        yield f"GitHub shows only the {SHOWN_BY_GITHUB:,} gravest of these {written:,} results."


def _run(subject: ReportSubject, rules: list[Json], written: int) -> Json:
    summary = subject.summary
    missed = [f"Not scanned ({page.status}): {page.url}: {page.reason}" for page in summary.not_scanned]
    if len(missed) > MOST_MISSED_PAGES:
        missed[MOST_MISSED_PAGES:] = [f"{len(missed) - MOST_MISSED_PAGES:,} more pages were not scanned."]
    # GitHub rejects the upload of an unsuccessful run, and in SARIF an error means that the run failed.
    failed = not summary.pages["scanned"] or summary.status is RunStatus.RUNNING
    notices: dict[str, list[str]] = {
        "error": [],
        "warning": [*_limit_notices(summary.funnel.findings, written), *summary.warnings],
        "note": [f"{wording.fixer(summary)}.", wording.headline(summary)],
    }
    notices["error" if failed else "warning"][:0] = [*summary.alarms, *summary.gaps, *missed]
    invocation = {
        "executionSuccessful": not failed,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, texts in notices.items() for text in texts
        ],
    }
    return {
        "tool": {"driver": {"name": "rammendo", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "properties": {"run": subject.name, "status": summary.status, "answers": wording.grouped(summary.funnel)},
    }


def _result(finding: Finding, results: list[FindingResult], address: str, subject: ReportSubject) -> Json:
    target, located = selector_of(finding.target), finding.id in subject.locations
    sentences = [f"{finding.help}: {target} on {subject.shortened(finding.url)}.", describe(finding, results)]
    if any(result.reply for result in results):
        sentences += [f"{wording.fixer(subject.summary)}.", *subject.summary.alarms]
    if subject.root and not located:
        sentences.append("The element was not found in the source, so this location is only its page.")
    fixes = [
        {"epoch": one.epoch, "outcome": one.outcome, "reason": reason_of(one), "after": fix and fix_text(fix)}
        for one, fix in ((one, one.fix(finding)) for one in results)
    ]
    return {
        "ruleId": finding.rule,
        "level": _level(finding),
        "message": _message(" ".join(sentences)),
        "locations": [
            {
                "physicalLocation": _physical(finding, address, subject),
                "logicalLocations": [{"fullyQualifiedName": target, "kind": "element"}],
            }
        ],
        "partialFingerprints": {"rammendoFindingId/v1": finding.id},
        "properties": {
            **finding.model_dump(mode="json", include={"url", "site", "impact", "html", "third_party", "variants"}),
            "findingId": finding.id,
            "located": located,
            "answers": fixes,
        },
    }


def _physical(finding: Finding, address: str, subject: ReportSubject) -> Json:
    if subject.root is None:
        return {"artifactLocation": {"uri": _as_uri(address)}}
    place = subject.locations.get(finding.id)
    # GitHub refuses the whole file for one web address, so an element that was not found gets a relative path too.
    path = place.path if place else _page_file(finding.url, address, subject.root)
    return {
        "artifactLocation": {"uri": quote(path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": place.line, "startColumn": place.column} if place else {"startLine": 1},
    }


def _as_uri(address: str) -> str:
    """Browsers let characters stand in an address that a URI must escape."""
    parts = urlsplit(re.sub(r"%(?![0-9a-fA-F]{2})", "%25", address))
    escaped = {name: quote(getattr(parts, name), safe="%/?:@!$&'()*+,;=") for name in ("path", "query", "fragment")}
    return parts._replace(**escaped).geturl()


def _page_file(listed: str, address: str, root: Path) -> str:
    """The page's own file under the root, or else a placeholder path."""
    parts, root = urlsplit(address), root.resolve()
    steps = [step for step in unquote(parts.path).split("/") if step not in ("", ".", "..")]
    for path in (Path(listed), root.joinpath(*steps), root.joinpath(*steps, "index.html")):
        with suppress(OSError, ValueError):  # outside the root, or no name that a file can have
            if path.is_file():
                return path.resolve().relative_to(root).as_posix()
    return "/".join([NOT_IN_SOURCE, (parts.hostname or "").replace(":", "-"), *steps])
