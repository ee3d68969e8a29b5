"""Finds the answers that have no verdict yet, and judges them page by page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from rammendo.ask.controls import CONTROLS
from rammendo.judge.bystanders import style_edits
from rammendo.judge.text_checks import TOKEN_LIMITS
from rammendo.judge.verdict import read
from rammendo.model.records import Answer, ControlTrial, Finding, Reply, Request, Retried, Verdict
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.values import Classification, Trial
from rammendo.pipeline.stages.by_page import findings_by_page, in_jobs
from rammendo.pipeline.stages.shared_sheets import SharedSheets
from rammendo.store.writer import RunWriter
from rammendo.util.seeded import digest, spread
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress
from rammendo.workers.replay_jobs import Attempt, Judged, TrialJob

CONTROL_SAMPLE = 5
# A list of edits is tried on all its findings on this many pages, unless all occurrences are asked for.
PAGES_FOR_EDITS = 25


@dataclass(frozen=True, slots=True)
class Due:
    reply_offset: int
    # Whether a later attempt follows it, and whether this occurrence is among those that are tried.
    retried: bool
    chosen: bool


def occurrences_to_try(finding_ids: Sequence[str], most: int) -> set[str]:
    """The one that was asked about, and others by their hash: spread over pages, and the same in any shard."""
    return {finding_ids[0], *sorted(finding_ids[1:], key=digest)[: most - 1 if most else None]}


def control_sample(run: RunWriter) -> list[str]:
    causes = [(request.finding_ids[0], request.rule, request.site) for request in run.read(Request)]
    order = spread(causes, run.manifest.settings.seed, lambda c: c[0], [lambda c: c[1], lambda c: c[2]])
    return [finding_id for finding_id, _, _ in order[:CONTROL_SAMPLE]]


def _due(run: RunWriter, retry_crashes: bool) -> dict[str, list[Due]]:
    judged = {}
    for kind in (Retried, Verdict):
        for offset, verdict in run.located(kind):
            if not (retry_crashes and verdict.trial is Trial.HARNESS_ERROR):
                unanswered = verdict.classification is Classification.API_ERROR
                judged[kind, verdict.finding_id, verdict.epoch, verdict.attempt] = (offset, unanswered)
    replies = [
        (at, r.request_id, r.epoch, r.attempt, r.finding_ids, r.error is not None) for at, r in run.located(Reply)
    ]
    last = {(request_id, epoch): attempt for _, request_id, epoch, attempt, _, _ in replies}
    due = defaultdict(list)
    for offset, request_id, epoch, attempt, finding_ids, unanswered in replies:
        retried = attempt < last[request_id, epoch]
        chosen = occurrences_to_try(finding_ids, run.manifest.settings.judge.occurrences)
        for finding_id in finding_ids:
            final = judged.get((Verdict, finding_id, epoch, attempt))
            if (Retried, finding_id, epoch, attempt) in judged or (final and not retried and final[1] == unanswered):
                continue
            if final and retried:
                run.append(Retried(**dict(run.at(Verdict, final[0]))))
            else:
                due[finding_id].append(Due(offset, retried, finding_id in chosen))
    return due


async def judge_answers(run: RunWriter, workers: Workers, progress: Progress, retry_crashes: bool) -> None:
    due = _due(run, retry_crashes)
    done = {
        trial.key() for trial in run.read(ControlTrial) if not (retry_crashes and trial.trial is Trial.HARNESS_ERROR)
    }
    controls = {f: [name for name in CONTROLS if (f, name) not in done] for f in control_sample(run)}
    if not (total := sum(map(len, due.values())) + sum(map(len, controls.values()))):
        return
    progress.stage("Trying fixes", total)

    shared = SharedSheets(run)
    reply_at = lru_cache(maxsize=256)(partial(run.at, Reply))
    edits_at = lru_cache(maxsize=256)(lambda offset: _edit_list(reply_at(offset)))
    reach = _reach_of_edits(run, due, edits_at)
    bystanders = defaultdict[str, list[Attempt]](list)
    for offset, places in reach.items():
        if style_edits(edits := edits_at(offset)):
            others = shared.other_pages(str(offset), {url for url, _ in places})
            shared.expect(str(offset), len(places) + len(others))
            for url in others:
                bystanders[url].append(Attempt(edits, (), str(offset)))

    def keep(records: Iterable[Judged]) -> None:
        for record in records:
            run.append(record)
            progress.advance()

    def attempts_on(findings: list[Finding]) -> Iterator[Attempt]:
        """A list of edits is tried once for all its findings on a page. A replacement is tried on each."""
        together = defaultdict[int, list[tuple[Finding, Judged]]](list)
        for finding in findings:
            for one in due.get(finding.id, ()):
                places = reach.get(one.reply_offset)
                chosen = one.chosen if places is None else (finding.url, finding.variant) in places
                verdict, reply = _from_text(finding, reply_at(one.reply_offset), one, chosen)
                if reply is None:
                    keep([verdict])
                elif places is None:
                    yield Attempt(reply, ((finding, verdict),))
                else:
                    together[one.reply_offset].append((finding, verdict))
            for name in controls.get(finding.id, ()):
                judgement, reply = read(finding, Answer(text=CONTROLS[name](finding)))
                control = ControlTrial(**dict(judgement), finding_id=finding.id, fixer=name)
                if reply is None:
                    keep([control])
                else:
                    yield Attempt(reply, ((finding, control),))
        for offset, subjects in together.items():
            yield Attempt(edits_at(offset), tuple(subjects), str(offset) if style_edits(edits_at(offset)) else None)

    def jobs() -> Iterator[TrialJob]:
        rules, thorough = run.manifest.enabled_rules, run.manifest.settings.judge.thorough
        for frozen, findings in findings_by_page(run, due.keys() | controls.keys()):
            page = shared.pages.get(url := findings[0].url)
            guests = bystanders.pop(url, []) if page and page.frozen == frozen else []
            for attempts in in_jobs([*attempts_on(findings), *guests]):
                yield TrialJob(url, frozen, rules, attempts, thorough, shared.blind_spot(url, frozen))
        for url, guests in bystanders.items():
            for attempts in in_jobs(guests):
                yield TrialJob(url, shared.pages[url].frozen or "", rules, attempts, thorough)

    await workers.run(jobs(), run.blobs, lambda ended: keep(record for one in ended for record in shared.take(one)))


def _edit_list(reply: Reply) -> EditList:
    """Empty for any other answer, and for one that the chain stops before its trial."""
    whole = reply.error is None and reply.stop_reason not in TOKEN_LIMITS and "edits" in reply.text.lower()
    return found if whole and isinstance(found := read_reply(reply.text), EditList) else EditList((), "")


def _reach_of_edits(
    run: RunWriter, due: dict[str, list[Due]], edits_at: Callable[[int], EditList]
) -> dict[int, set[tuple[str, str | None]]]:
    """By each reply that is a list of edits, the pages and variants on which it is tried."""
    offsets = {
        offset
        for offset in sorted({one.reply_offset for some in due.values() for one in some})
        if edits_at(offset).edits
    }
    places = defaultdict[int, dict[tuple[str, str | None], None]](dict)
    for finding in run.read(Finding) if offsets else ():
        for one in due.get(finding.id, ()):
            if one.reply_offset in offsets:
                places[one.reply_offset][finding.url, finding.variant] = None
    most = PAGES_FOR_EDITS - 1 if run.manifest.settings.judge.occurrences else None
    return {offset: {first, *sorted(rest, key=digest)[:most]} for offset, (first, *rest) in places.items()}


def _from_text(finding: Finding, reply: Reply, due: Due, chosen: bool) -> tuple[Verdict, Replacement | EditList | None]:
    judgement, fix = read(finding, reply)
    if fix is not None and not chosen:
        reason = "the fix was tried on other occurrences of the same cause; see --occurrences"
        judgement, fix = judgement.model_copy(update={"untried": True, "reason": reason}), None
    verdict = (Retried if due.retried else Verdict)(
        **dict(judgement),
        finding_id=finding.id,
        epoch=reply.epoch,
        attempt=reply.attempt,
        request_id=reply.request_id,
        control=reply.control,
    )
    return verdict, fix
