"""The audit's checks. Each yields what is wrong."""

from collections import Counter
from collections.abc import Iterator

from rammendo.ask.prices import cost_of
from rammendo.audit.index import AuditedRun
from rammendo.audit.recount import compare_summary
from rammendo.model.records import Call, Cause, Finding, Undecided
from rammendo.model.settings import FixerKind, RunStatus
from rammendo.model.values import CallKind, CallStatus, PageStatus
from rammendo.store.frozen_check import damaged_blobs
from rammendo.store.run import PROMPT

ROUNDING = 1e-8


def finished(run: AuditedRun) -> Iterator[str]:
    if run.manifest.status is not RunStatus.COMPLETE:
        yield f"it is {run.manifest.status}: {run.manifest.stopped or 'it was never sealed'}"


def hashes(run: AuditedRun) -> Iterator[str]:
    yield from (f"{name} {fault}" for name, fault in run.unsealed.items())
    if PROMPT not in run.unsealed and run.manifest.sha256[PROMPT] != run.manifest.settings.questions.prompt.sha256:
        yield f"{PROMPT} is not the prompt that the settings name"


def records(run: AuditedRun) -> Iterator[str]:
    yield from filter(None, [run.damage, *run.faults])


def blobs(run: AuditedRun) -> Iterator[str]:
    frozen_pages = (frozen for page in run.pages for frozen in page.frozen_copies().values())
    traces = (page.traces for page in run.pages if page.traces)
    return damaged_blobs(run.blobs, frozen_pages, {run.manifest.versions.axe_sha256, *traces, *run.named_blobs})


def pages(run: AuditedRun) -> Iterator[str]:
    loaded = {call.subject for call in run.calls if call.kind is CallKind.PAGE and call.status is CallStatus.OK}
    for page in run.pages:
        scanned = page.status is PageStatus.SCANNED
        if page.pending:
            yield f"{page.url} was never reached"
        elif scanned and not page.frozen:
            yield f"{page.url} is scanned, but not frozen"
        elif scanned and not run.manifest.scanned_in and page.url not in loaded:
            yield f"{page.url} is scanned, but calls.jsonl has no load of it"
        for kind, said in ((Finding, page.findings), (Undecided, page.undecided)):
            if (held := run.per_page[kind, page.url]) != said or (held and not scanned):
                yield f"{page.url} is {page.status} with {said} lines in {kind.file}, which holds {held}"
    listed = {page.url for page in run.pages}
    for url in sorted(
        ({url for _, url in run.per_page} | {c.subject for c in run.calls if c.kind is CallKind.PAGE}) - listed
    ):
        yield f"{url} has records, but is not in pages.jsonl"


def causes(run: AuditedRun) -> Iterator[str]:
    if not run.manifest.planned:
        return  # causes are traced when the scan has ended
    held = Counter(finding_id for cause in run.read(Cause) for finding_id in cause.finding_ids)
    for finding_id in sorted(held.keys() | run.findings.keys()):
        if finding_id not in run.findings:
            yield f"a cause names {finding_id}, which is not in findings.jsonl"
        elif held[finding_id] != 1:
            yield f"the finding {finding_id} is in {held[finding_id]} causes"


def answers(run: AuditedRun) -> Iterator[str]:
    settings = run.manifest.settings
    served = Counter(finding_id for finding_ids in run.requests.values() for finding_id in finding_ids)
    of_causes = {cause.finding_ids for cause in run.read(Cause)}
    for request_id, finding_ids in run.requests.items():
        if unknown := [finding_id for finding_id in finding_ids if finding_id not in run.findings]:
            yield f"the request {request_id} names {unknown[0]}, which is not in findings.jsonl"
        elif settings.questions.scope == "cause":
            if finding_ids not in of_causes:
                yield f"the request {request_id} does not serve the findings of one cause"
        elif len({run.findings[finding_id][1] for finding_id in finding_ids}) != 1:
            yield f"the request {request_id} serves findings that differ in rule or markup"
    for finding_id, (own, _) in run.findings.items():
        whole = settings.questions.sample is None and settings.questions.only_causes is None
        wanted = whole and (own or settings.questions.ask_about == "all")
        if served[finding_id] > 1 or (wanted and not served[finding_id]):
            yield f"the finding {finding_id} is in {served[finding_id]} requests"
    if not settings.dry_run and settings.ask.kind is not FixerKind.REPLIES:
        due = {(request_id, epoch) for request_id in run.requests for epoch in range(1, settings.ask.epochs + 1)}
        yield from (
            f"the request {request_id} has no reply in epoch {epoch}"
            for request_id, epoch in sorted(due - run.replies.keys())
        )
        yield from (
            f"the reply to {request_id} in epoch {epoch} has no request"
            for request_id, epoch in sorted(run.replies.keys() - due)
        )
    replied = {
        (finding_id, epoch): attempt for (_, epoch), (attempt, ids, _) in run.replies.items() for finding_id in ids
    }
    for key in sorted(key for key in replied.keys() | run.verdicts.keys() if replied.get(key) != run.verdicts.get(key)):
        lack = "a reply but no verdict on it" if key in replied else "a verdict but no reply"
        yield f"the finding {key[0]} has {lack} in epoch {key[1]}"


def summary(run: AuditedRun) -> Iterator[str]:
    if run.recount:
        yield from compare_summary(run.folder, run.recount).differences


def spend(run: AuditedRun) -> Iterator[str]:
    ask = run.manifest.settings.ask
    paid = [call for call in run.calls if call.kind is CallKind.API]
    for call in paid:
        due = cost_of(call.usage, ask.price, call.batch) if call.usage and ask.price else 0
        if call.cost_known and abs(call.cost - due) > ROUNDING:
            yield f"call {call.number} costs ${call.cost}, but its usage comes to ${due}"
    if (total := sum(call.cost for call in paid)) > ask.max_cost + ROUNDING:
        yield f"${total:.4f} was spent, which is over the cap of ${ask.max_cost:g}"
    if ask.kind is not FixerKind.MODEL or run.manifest.rejudged:
        return
    # After a kill between saving a reply and saving its cost, the call is still in flight. That is no fault.
    made = {call.subject: call for call in paid if call.status is not CallStatus.ERROR}
    for subject, usage in run.answered.items():
        if subject not in made:
            yield f"the reply {subject} has no call"
        elif made[subject].status is CallStatus.OK and made[subject].usage != usage and not run.manifest.merged_from:
            yield f"the reply {subject} and its call differ in their usage"


def controls(run: AuditedRun) -> Iterator[str]:
    yield from run.cheats
    settings = run.manifest.settings
    if run.requests and not run.controls and settings.questions.tries_controls and not settings.dry_run:
        yield "controls.jsonl is empty"


def _server_errors(run: AuditedRun) -> Iterator[tuple[Call, bool]]:
    """Each with whether a later call about the same subject succeeded."""
    succeeded = {(call.kind, call.subject): call.number for call in run.calls if call.status is CallStatus.OK}
    for call in run.calls:
        if call.status is CallStatus.ERROR and (call.http_status or 0) >= 500:
            answered = call.kind is CallKind.API and call.subject in run.answered
            yield call, answered or succeeded.get((call.kind, call.subject), 0) > call.number


def _spell(call: Call) -> str:
    origin = "an INJECTED" if call.injected else "a real"
    return f"call {call.number} got {origin} HTTP {call.http_status} for {call.subject}"


def server_errors(run: AuditedRun) -> Iterator[str]:
    yield from (f"{_spell(call)}, and was never recovered" for call, recovered in _server_errors(run) if not recovered)
    # A run that took its scan from another holds no page loads, but its pages still say how they ended.
    if run.manifest.scanned_in:
        yield from (f"{page.url} ended with {page.reason}" for page in run.pages if (page.http_status or 0) >= 500)
    declared = {fault.where for fault in run.manifest.settings.faults}
    for call in run.calls:
        if call.injected and call.kind.value not in declared:
            yield f"call {call.number} is injected, but run.json declares no such fault"


def recovered_errors(run: AuditedRun) -> Iterator[str]:
    return (_spell(call) for call, recovered in _server_errors(run) if recovered and not call.injected)
