"""The list's entries as the report's script reads them. What repeats, such as the system text, is stored once."""

import base64
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, takewhile
from typing import Any

from rammendo.checks.wcag import criteria_of
from rammendo.model.conversation import Conversation
from rammendo.model.records import Finding, Picture, Request, Undecided
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_wording import reworded, wordings_of
from rammendo.model.settings import RunStatus
from rammendo.model.values import MarkupOrigin, SourceKind
from rammendo.patch.portions import Portions
from rammendo.patch.reply_parts import colours_of
from rammendo.report.answers import AnswerIndex, FindingResult
from rammendo.report.edit_rows import edit_rows
from rammendo.report.entries import FindingGroup, ranked_entries
from rammendo.report.html.companions import companions_of
from rammendo.report.html.palette import Palette, Swatch, swatch_data
from rammendo.report.html.questions import Question, Served, questions_about
from rammendo.report.problems import Problem, Problems
from rammendo.report.subject import ReportSubject, selector_of
from rammendo.report.wording import GROUPS, OUTCOMES
from rammendo.store.frozen import load_fix
from rammendo.util.seeded import digest
from rammendo.util.urls import LOCAL_DOMAIN, host_of

Json = dict[str, Any]
LONGEST_EXCERPT, MOST_LINES = 200, 20
# The script puts a corrected wording in the place of its number between these.
SLOT = "\ue000{}\ue001"
SHOWN_OF_VERDICT = {"reason", "name_before", "name_after", "name_from_page"}


def _filled(fields: Json) -> Json:
    """Drops the absent values. An empty string stays, since an empty name is not an unknown one."""
    return {name: value for name, value in fields.items() if value is not None and value != []}


class EntryData:
    """Read `entries` first: it gathers what `shared` and `pictures` hold."""

    def __init__(self, subject: ReportSubject, problems: Problems) -> None:
        self.subject, self._problems = subject, problems
        self._answers = AnswerIndex(subject.run)
        self.ranked = ranked_entries(subject, self._answers)
        self._companions = companions_of(subject, self.ranked)
        self._cause_numbers = {problem.id: number for number, problem in enumerate(problems.ranked)}
        self._pictures = {picture.finding_id: picture for picture in subject.run.read(Picture)}
        self._pages = {page.url: page.address for page in subject.pages()}
        self._page_numbers = {url: number for number, url in enumerate(self._pages)}
        self._portions, self._palette = Portions(subject.run), Palette()
        self._fix = lru_cache(maxsize=64)(lambda name: load_fix(subject.run.blobs, name))
        self._systems: dict[str, int] = {}
        self._rules: dict[str, Json] = {}
        self._blobs: set[str] = set()

    def entries(self) -> Iterator[Json]:
        return (self._entry(entry, sorted(self._companions.get(at, ()))) for at, entry in enumerate(self.ranked))

    def undecided(self) -> Json:
        """By rule, each result as its page, selector, start tag, the number of its reason and its variant."""
        reasons, rules = dict[str, int](), dict[str, list[object]]()
        for one in self.subject.run.read(Undecided):
            if (page := self._page_numbers.get(one.url)) is not None:
                reason = reasons.setdefault(one.reason, len(reasons))
                rules.setdefault(one.rule, []).append(
                    [page, selector_of(one.target), one.start_tag, reason, one.variant]
                )
        return {"reasons": list(reasons), "rules": rules}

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
            "causes": [{"id": one.id, "name": f"{one.barrier.what}: {one.origin}"} for one in self._problems.ranked],
            "palette": list(map(self._swatch, self._palette.swatches)),
            "undecided": self.undecided(),
            "systems": list(self._systems),
            "rules": self._rules,
            "vendors": list(self.subject.summary.third_party),
            "groups": {key: group._asdict() for key, group in GROUPS.items()},
            "outcomes": {key: {"name": name, "about": about} for key, (name, about) in OUTCOMES.items()},
        }

    def pictures(self) -> Iterator[tuple[str, str]]:
        for name in sorted(self._blobs):
            yield name, base64.b64encode(self.subject.run.blobs.get(name)).decode()

    def _entry(self, entry: FindingGroup, companions: list[int]) -> Json:
        places: list[Json] = []
        answers: dict[object, Json] = {}
        findings = entry.findings()
        first = next(findings)
        for number, finding in enumerate(chain([first], findings)):
            results, earlier = self._answers.history(finding)
            places.append(self._place(finding, results, first, entry.impact))
            for result in (*results, *earlier):
                self._add_answer(answers, result, finding, number, counts=result in results)
        if first.rule not in self._rules:
            wcag = [criterion._asdict() for criterion in criteria_of(first.rule, first.tags)]
            self._rules[first.rule] = {"help": first.help, "link": first.help_url, "wcag": wcag}
        request = entry.request()
        return _filled(
            {
                "rule": first.rule,
                "impact": entry.impact,
                "site": first.site,
                "html": first.html,
                "found": [check.message for check in first.checks],
                "vendor": (first.iframe_origin or "(unknown origin)") if first.third_party else None,
                "notes": list(_notes(first, request)),
                "picture": self._picture(first),
                "request": request and self._request(request, first),
                "places": places,
                "companions": companions,
                "title": self._title(request, first),
            }
        ) | {"answers": [self._finished(answer) for answer in answers.values()]}

    def _finished(self, answer: Json) -> Json:
        fix, served = answer.pop("fix", None), answer.pop("served")
        asked = list(questions_about(fix, served, self._portions)) if fix and not answer.get("replaced") else []
        if fix and (lines := self._lines_to_edit(served, asked)):
            answer["lines"] = lines
        questions = [self._question(one, is_portion=len(asked) > 1) for one in asked]
        return {**answer, "verdicts": _tried_first(answer["verdicts"].values()), "questions": questions}

    def _question(self, question: Question, is_portion: bool) -> Json:
        first, findings = question.passed[0], [one.finding for one in question.passed]
        tried = self._fix(first.verdict.fix) if first.verdict and first.verdict.fix else None
        shown = (question.doubted or question.passed)[0]
        if picture := self._first_picture(finding.id for finding in findings):
            self._blobs.add(picture)
        own = EditList(tuple(question.parts), "") if is_portion else question.reply
        return _filled(
            {
                "same": question.sameness,
                "text": question.words,
                "places": [one.place for one in question.passed],
                "doubted": [one.place for one in question.doubted],
                "reason": shown.verdict.reason if question.doubted and shown.verdict else None,
                "wordings": list(question.wordings),
                "edits": question.edits,
                "swatch": self._palette.add(own, tried, findings, self._problems.of.get(first.finding.id)),
                "picture": picture,
                "html": shown.finding.html[:LONGEST_EXCERPT] if is_portion else None,
            }
        )

    def _lines_to_edit(self, served: list[Served], asked: list[Question]) -> dict[str, list[str]]:
        """By place. A fix's lines are often not its finding's: a colour is in a sheet, and a label beside its field."""
        sources, lines = self.subject.sources, dict[str, list[str]]()
        portion_of = {one.place: question.parts for question in asked for one in question.passed if len(asked) > 1}
        for one in served:
            if sources and one.verdict and one.verdict.fix:
                parts = portion_of.get(one.place)
                only = parts and {node for part in parts for node in self._portions.nodes(part, one.finding)}
                places = sources.of_fix(one.finding, self._fix(one.verdict.fix), only or None)
                lines[str(one.place)] = [
                    f"{at.location}:{at.location.column}  {at.written}" for at in places[:MOST_LINES]
                ]
        return {place: found for place, found in lines.items() if found}

    def _swatch(self, swatch: Swatch) -> Json:
        problem = next(iter(swatch.problems.values()), None)
        token, place = self.token_and_place(problem) if problem else (None, None)
        return swatch_data(swatch, token, place)

    def token_and_place(self, problem: Problem) -> tuple[str | None, str | None]:
        """With a root, as the source files have them."""
        sources, cause = self.subject.sources, problem.cause
        places = sources.of_cause(cause) if sources and cause and cause.declarations else []
        if not places:
            return problem.token, problem.written_at
        # A chain of variables starts with the one that spells the colour, and ends with the one that names its use.
        chain = list(takewhile(lambda place: place.token, places))
        return chain[-1].token if chain else problem.token, str((chain or places)[-1 if chain else 0].location)

    def picture_of(self, problem: Problem) -> str | None:
        """As the address of an image."""
        picture = self._first_picture(problem.cause.finding_ids if problem.cause else ())
        return picture and self._address(picture)

    def _first_picture(self, finding_ids: Iterable[str]) -> str | None:
        return next(filter(None, (self._pictures[name].before for name in finding_ids if name in self._pictures)), None)

    def whole_pages(self) -> Iterator[Json]:
        pictured = {name: one for name, one in self._pictures.items() if one.page_before or one.page_problem}
        for finding in self.subject.findings() if pictured else ():
            if one := pictured.get(finding.id):
                before, after = (name and self._address(name) for name in (one.page_before, one.page_after))
                name = self.subject.shortened(finding.url) + "".join(f" ({name})" for name in finding.variants[:1])
                yield {"name": name, "before": before, "after": after, "problem": one.page_problem}

    def _address(self, blob: str) -> str:
        return f"data:image/webp;base64,{base64.b64encode(self.subject.run.blobs.get(blob)).decode()}"

    def _place(self, finding: Finding, results: list[FindingResult], first: Finding, impact: str | None) -> Json:
        problem = self._problems.of.get(finding.id)
        return _filled(
            {
                "id": finding.id,
                "cause": problem and self._cause_numbers[problem.id],
                # These are given only where they differ from the entry's, as the findings of one cause can.
                "rule": None if finding.rule == first.rule else finding.rule,
                "impact": None if finding.impact == impact else finding.impact,
                "html": None if finding.html == first.html else finding.html[:LONGEST_EXCERPT],
                "page": self._page_numbers[finding.url],
                "target": selector_of(finding.target),
                "variants": ", ".join(finding.variants),
                "source": self.subject.source_of(finding.id),
                "results": [[result.outcome, result.group] for result in results],
            }
        )

    def _title(self, request: Request | None, first: Finding) -> str | None:
        """An entry about a whole cause is named after it."""
        problem = self._problems.of.get(first.id) if request and request.cause_id else None
        return f"{problem.barrier.what}: {problem.origin}" if problem else None

    def _picture(self, finding: Finding) -> Json | None:
        if (picture := self._pictures.get(finding.id)) is None:
            return None
        own = picture.model_copy(update=dict.fromkeys(("page_before", "page_after", "page_problem")))
        self._blobs.update(own.images)
        return _filled(own.model_dump(exclude={"finding_id"}))

    def _request(self, request: Request, finding: Finding) -> Json:
        asked = Conversation.of(request.payload)
        system, text = asked.system.text, "\n\n".join(turn.text for turn in asked.turns)
        return {"system": self._systems.setdefault(system, len(self._systems)), "text": _around(text, finding)}

    def _add_answer(
        self, answers: dict[object, Json], result: FindingResult, finding: Finding, place: int, counts: bool
    ) -> None:
        """Occurrences that got the same reply share an answer, and those that were judged alike share a verdict."""
        if (reply := result.reply) is None:
            return
        key = (reply.epoch, reply.attempt, reply.text, reply.error, counts)
        if key not in answers:
            fix = result.fix(finding)
            shown = reply.model_dump(include={"epoch", "attempt", "error", "feedback", "stop_reason", "model"})
            marks = [name for name, holds in (("CONTROL", reply.control), ("INJECTED", reply.injected)) if holds]
            answers[key] = _filled(
                {
                    **shown,
                    "text": _around(reply.text, finding),
                    "digest": digest(reply.text),
                    **(self._proposal(fix, result, finding) if fix else {}),
                    "explanation": fix and fix.explanation,
                    "marks": marks,
                    "replaced": None if counts else True,
                    "verdicts": {},
                    "fix": fix,
                }
            )
        answers[key].setdefault("served", []).append(Served(place, finding, result.verdict))
        judged = result.verdict.model_dump(include=SHOWN_OF_VERDICT) if result.verdict else {}
        verdict = _filled({"outcome": result.outcome, "group": result.group, **judged})
        answers[key]["verdicts"].setdefault(tuple(verdict.items()), {**verdict, "places": []})["places"].append(place)

    def _proposal(self, fix: Replacement | EditList, result: FindingResult, finding: Finding) -> Json:
        verdict, problem = result.verdict, self._problems.of.get(finding.id)

        def shown(reply: Replacement | EditList) -> Json:
            if isinstance(reply, Replacement):
                return {"after": reply.after}
            tried = self._fix(verdict.fix) if verdict and verdict.fix else None
            sources = problem.cause.declarations if problem and problem.cause else ()
            return {"edits": [row._asdict() for row in edit_rows(reply, tried, sources)]}

        wordings = [[one.holder, one.words, one.element] for one in wordings_of(fix)]
        slots = {number: SLOT.format(number) for number in range(1, len(wordings) + 1)}
        return shown(fix) | {
            "wordings": wordings,
            "template": shown(reworded(fix, slots)) if slots else None,
            "colours": {spelled: colour.hex for _, spelled, colour in colours_of(fix)} or None,
        }


def _around(text: str, finding: Finding) -> list[str]:
    """Split at each copy of the element, which the script puts back. That saves a quarter of a large report."""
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
