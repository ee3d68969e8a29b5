"""The causes as the report's script reads them. What repeats, such as the system text, is stored once."""

import base64
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from rammendo.model.conversation import Conversation
from rammendo.model.records import Finding, Picture, Request
from rammendo.model.settings import RunStatus
from rammendo.model.values import MarkupOrigin, SourceKind
from rammendo.report.answers import AnswerIndex, FindingResult
from rammendo.report.causes import FindingGroup, ranked_causes
from rammendo.report.subject import ReportSubject, selector_of
from rammendo.report.wcag import criteria_of
from rammendo.report.wording import GROUPS, OUTCOMES
from rammendo.util.seeded import digest
from rammendo.util.urls import LOCAL_DOMAIN, host_of

Json = dict[str, Any]
SHOWN_OF_VERDICT = {"reason", "name_before", "name_after", "name_from_page"}


def _filled(fields: Json) -> Json:
    """Without what is absent. An empty string stays: an empty name is not an unknown one."""
    return {name: value for name, value in fields.items() if value is not None and value != []}


class CauseData:
    """Read `causes` first: it gathers what `shared` and `pictures` hold."""

    def __init__(self, subject: ReportSubject) -> None:
        self.subject = subject
        self._answers = AnswerIndex(subject.run)
        self.ranked = ranked_causes(subject, self._answers)
        self._pictures = {picture.finding_id: picture for picture in subject.run.read(Picture)}
        self._pages = {page.url: page.address for page in subject.pages()}
        self._page_numbers = {url: number for number, url in enumerate(self._pages)}
        self._systems: dict[str, int] = {}
        self._rules: dict[str, Json] = {}
        self._blobs: set[str] = set()

    def causes(self) -> Iterator[Json]:
        return map(self._cause, self.ranked)

    def shared(self) -> Json:
        def link(address: str) -> str | None:
            return address if host_of(address) and not host_of(address).endswith(LOCAL_DOMAIN) else None

        return {
            "run": self.subject.name,
            "pictureLimit": self.subject.run.manifest.settings.judge.pictures,
            "located": self.subject.root is not None,
            "complete": self.subject.summary.status is RunStatus.COMPLETE,
            "dryRun": self.subject.summary.dry_run,
            "manySites": len(self.subject.summary.sites) > 1,
            "pages": [{"name": self.subject.shortened(url), "link": link(at)} for url, at in self._pages.items()],
            "systems": list(self._systems),
            "rules": self._rules,
            "vendors": list(self.subject.summary.third_party),
            "groups": {key: group._asdict() for key, group in GROUPS.items()},
            "outcomes": {key: {"name": name, "about": about} for key, (name, about) in OUTCOMES.items()},
        }

    def pictures(self) -> Iterator[tuple[str, str]]:
        for name in sorted(self._blobs):
            yield name, base64.b64encode(self.subject.run.blobs.get(name)).decode()

    def _cause(self, cause: FindingGroup) -> Json:
        places: list[Json] = []
        answers: dict[object, Json] = {}
        findings = cause.findings()
        first = next(findings)
        for number, finding in enumerate(chain([first], findings)):
            results, earlier = self._answers.history(finding)
            places.append(self._place(finding, results))
            for result in (*results, *earlier):
                _add_answer(answers, result, finding, number, counts=result in results)
        if first.rule not in self._rules:
            wcag = [criterion._asdict() for criterion in criteria_of(first.tags)]
            self._rules[first.rule] = {"help": first.help, "link": first.help_url, "wcag": wcag}
        request = cause.request()
        return _filled(
            {
                "rule": first.rule,
                "impact": cause.impact,
                "site": first.site,
                "html": first.html,
                "found": [check.message for check in first.checks],
                "vendor": (first.iframe_origin or "(unknown origin)") if first.third_party else None,
                "notes": list(_notes(first, request)),
                "picture": self._picture(first),
                "request": request and self._request(request, first),
                "places": places,
            }
        ) | {
            "answers": [
                {**answer, "verdicts": _tried_first(answer["verdicts"].values())} for answer in answers.values()
            ]
        }

    def _place(self, finding: Finding, results: list[FindingResult]) -> Json:
        return _filled(
            {
                "id": finding.id,
                "page": self._page_numbers[finding.url],
                "target": selector_of(finding.target),
                "variants": ", ".join(finding.variants),
                "source": self.subject.source_of(finding.id),
                "results": [[result.outcome, result.group] for result in results],
            }
        )

    def _picture(self, finding: Finding) -> Json | None:
        if (picture := self._pictures.get(finding.id)) is None:
            return None
        self._blobs.update(filter(None, [picture.before, picture.after]))
        return _filled(picture.model_dump(exclude={"finding_id"}))

    def _request(self, request: Request, finding: Finding) -> Json:
        asked = Conversation.of(request.payload)
        system, text = asked.system.text, "\n\n".join(turn.text for turn in asked.turns)
        return {"system": self._systems.setdefault(system, len(self._systems)), "text": _around(text, finding)}


def _around(text: str, finding: Finding) -> list[str]:
    """The text between its copies of the element, which are a quarter of a large report. The script joins it again."""
    return text.split(finding.html) if finding.html else [text]


def _tried_first(verdicts: Iterable[Json]) -> list[Json]:
    return sorted(verdicts, key=lambda verdict: verdict["outcome"] == "untried")


def _notes(finding: Finding, request: Request | None) -> Iterator[str]:
    if finding.source_kind is SourceKind.AXE_FALLBACK:
        yield "This markup is axe's summary, not the real element."
    if finding.children_omitted or finding.attributes_elided:
        yield f"The element has {finding.html_length:,} characters. Markers show where it was shortened."
    if finding.markup_origin is MarkupOrigin.SCRIPT:
        yield "A script made or changed this element, so the source may not hold it as it stands."
    if finding.origin_note:
        yield f"Owner: {finding.origin_note}."
    yield from (f"The element that was sent is {warning}." for warning in (request.warnings if request else ()))
    yield from (note.detail for note in finding.notes)


def _add_answer(answers: dict[object, Json], result: FindingResult, finding: Finding, place: int, counts: bool) -> None:
    """Occurrences that got the same words share an answer, and those that were judged alike share a verdict."""
    if (reply := result.reply) is None:
        return
    key = (reply.epoch, reply.attempt, reply.text, reply.error, counts)
    if key not in answers:
        fix = result.fix(finding)
        shown = reply.model_dump(include={"epoch", "attempt", "error", "feedback", "stop_reason", "model"})
        marks = [*["CONTROL"] * reply.control, *["INJECTED"] * reply.injected]
        answers[key] = _filled(
            {
                **shown,
                "text": _around(reply.text, finding),
                "digest": digest(reply.text),
                "after": fix and fix.after,
                "explanation": fix and fix.explanation,
                "marks": marks,
                "replaced": None if counts else True,
                "verdicts": {},
            }
        )
    judged = result.verdict.model_dump(include=SHOWN_OF_VERDICT) if result.verdict else {}
    verdict = _filled({"outcome": result.outcome, "group": result.group, **judged})
    answers[key]["verdicts"].setdefault(tuple(verdict.items()), {**verdict, "places": []})["places"].append(place)
