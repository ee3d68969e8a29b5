"""Counts a run. It streams the records, so a run of any size fits in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, TypeVar

from rammendo.checks.rules import rule_of, rules_run_by
from rammendo.model.records import Call, ControlTrial, Finding, Note, Page, Reply, Request, Retried, Usage, Verdict
from rammendo.model.records.findings import RAMMENDO
from rammendo.model.values import (
    PASSING,
    Blame,
    CallKind,
    CallStatus,
    Classification,
    FrameStatus,
    MarkupOrigin,
    PageStatus,
    SourceKind,
    Trial,
)
from rammendo.report.cautions import caveat_for, with_cautions
from rammendo.report.estimate import Pricer
from rammendo.report.figures import (
    CheckerFunnel,
    Counts,
    FixerInfo,
    Funnel,
    MissedPage,
    Noted,
    Rates,
    RuleFunnel,
    SiteFunnel,
    Spend,
    Summary,
)
from rammendo.report.statistics import CauseCounts, by_site, rates_of
from rammendo.store.run import StoredRun

F = TypeVar("F", bound=Funnel)
# A funnel's field, or a field and the key inside it.
Tally = Counter[str | tuple[str, str]]

EXAMPLES = 3
OWNERS = {False: "own", True: "third_party", None: "unknown"}


def summarise(run: StoredRun, site: str | None = None) -> Summary:
    """With `site`, the figures are that site's alone; spending is the whole run's."""
    return _Count(run, site).summary()


def _all_of(values: type[StrEnum], counted: Counter[Any]) -> Counts:
    return {value.value: counted[value] for value in values}


def _funnel(kind: type[F], tally: Tally, **extra: Any) -> F:
    nested = {
        name: {value.value: tally[name, value] for value in values}
        for name, values in (("classification", Classification), ("trial", Trial), ("fault", Blame))
    }
    return kind.model_validate({**{name: n for name, n in tally.items() if isinstance(name, str)}, **nested, **extra})


class _Count:
    def __init__(self, run: StoredRun, site: str | None) -> None:
        self.run, self.site, self.settings = run, site, run.manifest.settings
        self.notes: dict[str, tuple[int, list[str]]] = {}
        # By site, rule and whether it is a WCAG rule. Every other funnel is a sum of these.
        self.cells: dict[tuple[str, str, bool], Tally] = defaultdict(Counter)
        self.cell_of: dict[str, Tally] = {}
        # By site, rule and request.
        self.causes: dict[tuple[str, str, str], CauseCounts] = defaultdict(CauseCounts)
        self.without_picture: set[str] = set()
        self.cause_of: dict[str, CauseCounts] = {}
        self.figures: dict[str, Any] = {}
        self.site_pages: dict[str, Counter[str]] = defaultdict(Counter)

    def summary(self) -> Summary:
        manifest, ask = self.run.manifest, self.settings.ask
        self.note(manifest.notes if self.site is None else ())
        self.count_pages()
        replied, served_by = self.count_replies()
        selected = self.count_findings(replied)
        self.count_verdicts(selected, replied)
        controls = [trial for trial in self.run.read(ControlTrial) if trial.finding_id in self.cell_of]
        total = self.total(Funnel, self.cells)
        rules = sorted({(rule, wcag) for _, rule, wcag in self.cells})
        rule_rates = self.rates_by(1)
        summary = Summary(
            status=manifest.status,
            stopped=manifest.stopped,
            dry_run=self.settings.dry_run,
            fixer=FixerInfo(name=ask.model, kind=ask.kind, caveat=caveat_for(manifest), served_by=served_by),
            epochs=ask.epochs,
            attempts=ask.attempts,
            injected=bool(self.settings.faults),
            funnel=total,
            rates=rates_of(by_site(self.causes)),
            wcag=self.total(Funnel, (key for key in self.cells if key[2])),
            best_practice=self.total(Funnel, (key for key in self.cells if not key[2])),
            sites=self.by_site(),
            rules={
                rule: self.total(
                    RuleFunnel, (k for k in self.cells if k[1] == rule), wcag=wcag, rates=rule_rates.get(rule)
                )
                for rule, wcag in rules
            },
            checkers=self.by_checker(),
            not_checked=tuple(rule for rule in rules_run_by(RAMMENDO) if rule not in manifest.enabled_rules),
            controls_tried=len(controls),
            controls_passed=sum(trial.trial in PASSING for trial in controls),
            spend=self.count_calls(total.verified),
            notes={kind: Noted(count=n, examples=tuple(some)) for kind, (n, some) in sorted(self.notes.items())},
            **self.figures,
        )
        return with_cautions(summary)

    def total(self, kind: type[F], keys: Iterable[tuple[str, str, bool]], **extra: Any) -> F:
        tally: Tally = Counter()
        for key in keys:
            tally.update(self.cells[key])
        return _funnel(kind, tally, **extra)

    def by_site(self) -> dict[str, SiteFunnel]:
        keys = defaultdict(list)
        for key in self.cells:
            keys[key[0]].append(key)
        rates = self.rates_by(0)
        return {
            site: self.total(SiteFunnel, keys[site], rates=rates.get(site), **pages)
            for site, pages in sorted(self.site_pages.items())
        }

    def by_checker(self) -> dict[str, CheckerFunnel]:
        names = sorted({rule_of(rule).checker for rule in self.run.manifest.enabled_rules})
        funnels = {}
        for name in names if len(names) > 1 else ():
            causes = {key: answers for key, answers in self.causes.items() if rule_of(key[1]).checker == name}
            cells = (key for key in self.cells if rule_of(key[1]).checker == name)
            funnels[name] = self.total(CheckerFunnel, cells, rates=rates_of(by_site(causes)))
        return funnels

    def rates_by(self, part_of_key: int) -> dict[str, Rates | None]:
        groups: dict[str, dict[tuple[str, str, str], CauseCounts]] = defaultdict(dict)
        for key, answers in self.causes.items():
            groups[key[part_of_key]][key] = answers
        return {name: rates_of(by_site(causes)) for name, causes in groups.items()}

    def note(self, notes: Iterable[Note], where: str = "") -> None:
        for note in notes:
            count, examples = self.notes.get(note.kind, (0, []))
            self.notes[note.kind] = (count + note.count, [*examples, f"{where}{note.detail}"][:EXAMPLES])

    def count_pages(self) -> None:
        statuses, frames, missed, undecided = Counter[PageStatus](), Counter[FrameStatus](), [], 0
        reused = 0
        for page in self.run.read(Page):
            if self.site not in (None, page.site):
                continue
            statuses[page.status] += 1
            frames.update(frame.status for frame in page.frames)
            undecided += page.undecided
            reused += page.reused
            self.site_pages[page.site].update(pages=1, pages_scanned=int(page.status is PageStatus.SCANNED))
            self.note(page.notes, f"{page.url}: ")
            if page.status is not PageStatus.SCANNED:
                missed.append(MissedPage(url=page.url, status=page.status, reason=page.reason))
        self.figures |= {
            "pages_listed": statuses.total(),
            "pages_reused": reused,
            "pages": _all_of(PageStatus, statuses),
            "frames": _all_of(FrameStatus, frames),
            "not_scanned": missed,
            "undecided": undecided,
        }

    def count_replies(self) -> tuple[dict[str, int], Counts]:
        """For each finding, the epochs that have a reply, as the bits of a number."""
        replied, served_by = defaultdict[str, int](int), Counter[str]()
        for reply in self.run.read(Reply):
            if reply.model:
                served_by[reply.model] += 1
            for finding_id in reply.finding_ids:
                replied[finding_id] |= 1 << reply.epoch
        return replied, dict(sorted(served_by.items()))

    def count_findings(self, replied: dict[str, int]) -> list[str]:
        asked, warnings, requests = dict[str, str](), Counter[str](), 0
        pricer = Pricer(self.settings.ask) if self.settings.dry_run else None
        for request in self.run.read(Request):
            if self.site in (None, request.site):
                requests += 1
                asked.update(dict.fromkeys(request.finding_ids, request.id))
                if request.lacks_picture:
                    self.without_picture.add(request.id)
                for warning in request.warnings:
                    warnings[warning] += 1
                if pricer:
                    pricer.add(request)
        kinds, origins, shortened, selected = Counter[SourceKind](), Counter[MarkupOrigin](), 0, []
        vendors: dict[str, Counter[str]] = defaultdict(Counter)
        for finding in self.run.read(Finding):
            if self.site not in (None, finding.site):
                continue
            cell = self.cell_of[finding.id] = self.cells[finding.site, finding.rule, finding.is_wcag]
            in_scope = finding.third_party is False or self.settings.questions.ask_about == "all"
            chosen = finding.id in asked or finding.id in replied or (in_scope and not self.run.manifest.planned)
            cell["findings"] += 1
            cell[OWNERS[finding.third_party]] += 1
            cell["selected" if chosen else "not_sampled" if in_scope else "out_of_scope"] += 1
            if chosen and not self.settings.dry_run:
                self.cause_of[finding.id] = self.causes[finding.site, finding.rule, asked.get(finding.id, finding.id)]
            if chosen:
                selected.append(finding.id)
            kinds[finding.source_kind] += 1
            origins[finding.markup_origin] += 1
            shortened += finding.children_omitted or finding.attributes_elided
            self.note(finding.notes, f"{finding.url}: ")
            if finding.third_party:
                vendors[finding.iframe_origin or "(unknown origin)"][finding.rule] += 1
            if pricer:
                pricer.weigh(finding)
        self.figures |= {
            "requests": requests,
            "requests_without_picture": len(self.without_picture),
            "request_warnings": dict(sorted(warnings.items())),
            "source_kind": _all_of(SourceKind, kinds),
            "markup_origin": _all_of(MarkupOrigin, origins),
            "shortened": shortened,
            "third_party": {origin: dict(sorted(rules.items())) for origin, rules in sorted(vendors.items())},
            "estimate": pricer and pricer.estimate(),
        }
        return selected

    def count_verdicts(self, selected: list[str], replied: dict[str, int]) -> None:
        if self.settings.dry_run:
            return
        for finding_id in selected:
            answers = replied.get(finding_id, 0).bit_count()
            due = max(answers, self.settings.ask.epochs)
            cell = self.cell_of[finding_id]
            cell["due"] += due
            cell["not_asked"] += due - answers
            cell["not_judged"] += answers
            self.cause_of[finding_id].due += due
        # All the verdicts of one page have its note, which counts once.
        page_notes: dict[str, Note] = {}
        for verdict in self.run.read(Verdict):
            if verdict.finding_id not in self.cell_of:
                continue
            page_notes.update((note.detail, note) for note in verdict.notes)
            cell = self.cell_of[verdict.finding_id]
            if cause := self.cause_of.get(verdict.finding_id):
                cause.add(verdict)
                if verdict.classification is Classification.UNRESOLVED and verdict.request_id in self.without_picture:
                    self.figures["declined_without_picture"] = self.figures.get("declined_without_picture", 0) + 1
            cell["not_judged"] -= 1
            cell["classification", verdict.classification] += 1
            cell[("trial", verdict.trial) if verdict.trial else "untried" if verdict.untried else "not_triable"] += 1
            if verdict.trial in PASSING:
                cell[verdict.trial.value] += 1
                cell[f"first_try_{verdict.trial}"] += verdict.attempt == 1
            elif fault := verdict.blame:
                cell["fault", fault] += 1
            elif not verdict.untried:
                cell["declined"] += 1
        self.note(page_notes[detail] for detail in sorted(page_notes))
        # A cause is retried when its first occurrence fails, though another may have passed.
        for verdict in self.run.read(Retried):
            if verdict.attempt == 1 and verdict.trial in PASSING and verdict.finding_id in self.cell_of:
                self.cell_of[verdict.finding_id][f"first_try_{verdict.trial}"] += 1

    def count_calls(self, verified: int) -> Spend:
        tokens, calls, costs = Counter[str](), Counter[CallStatus](), {True: 0.0, False: 0.0}
        self.figures["injected_calls"] = 0
        for call in self.run.read(Call):
            self.figures["injected_calls"] += call.injected
            if call.kind is CallKind.API:
                calls[call.status] += 1
                costs[call.cost_known] += call.cost
                tokens.update(call.usage.counts if call.usage else {})
        ask = self.settings.ask
        return Spend(
            cap=ask.max_cost,
            price_source=ask.price and ask.price.source,
            calls=calls.total(),
            failed_calls=calls.total() - calls[CallStatus.OK],
            usage=Usage.model_validate(tokens),
            cost=round(costs[True], 6),
            cost_unknown=round(costs[False], 6),
            cost_per_verified=round(costs[True] / verified, 6) if verified and calls and self.site is None else None,
        )
