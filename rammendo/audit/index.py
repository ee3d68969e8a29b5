"""One pass over a run, which recounts its summary and keeps the little that the audit's other checks need."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from rammendo.model.records import (
    RECORD_TYPES,
    Call,
    ControlTrial,
    Finding,
    Page,
    Picture,
    Record,
    Reply,
    Request,
    Undecided,
    Verdict,
)
from rammendo.model.values import PASSING, Classification
from rammendo.report.figures import Summary
from rammendo.report.summary import summarise
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError

R = TypeVar("R", bound=Record)

TRIABLE = (Classification.VALID_APPLICABLE, Classification.SOURCE_TRUNCATED)


class AuditedRun(StoredRun):
    """A run that notes each record as it is first read."""

    def __init__(self, run: StoredRun) -> None:
        super().__init__(run.folder, check_seal=False)
        self.manifest, self.blobs, self.amended = run.manifest, run.blobs, run.amended
        self.faults: list[str] = []
        self.pages: list[Page] = []
        self.calls: list[Call] = []
        self.per_page: Counter[tuple[type[Record], str]] = Counter()
        # By id: whether it is the user's own, and what findings that share a request must have in common.
        self.findings: dict[str, tuple[bool, int]] = {}
        self.requests: dict[str, tuple[str, ...]] = {}
        # By request and epoch, the last attempt: its number, its findings, and whether an answer came.
        self.replies: dict[tuple[str, int], tuple[int, tuple[str, ...], bool]] = {}
        self.answered: dict[str, Any] = {}
        self.verdicts: dict[tuple[str, int], int] = {}
        self.cheats: list[str] = []
        self.controls = 0
        # The pictures and fixes that records name.
        self.named_blobs: set[str] = set()
        self._read: set[type[Record]] = set()
        self.damage: str | None = None
        self.recount: Summary | None = None
        with ThreadPoolExecutor(1) as thread:
            hashing = thread.submit(lambda: dict(self.broken_seals()))
            self._recount()
        self.unsealed = hashing.result()

    def _recount(self) -> None:
        try:
            self.recount = summarise(self)
            for kind in set(RECORD_TYPES) - self._read:
                sum(1 for _ in self.read(kind))
        except DamagedRunError as error:
            self.damage = str(error)

    def read(self, kind: type[R]) -> Iterator[R]:
        if kind in self._read:
            yield from super().read(kind)
            return
        self._read.add(kind)
        previous = None
        for number, record in enumerate(super().read(kind), 1):
            if previous is not None and record.key() <= previous:
                self.faults.append(f"{kind.file}, line {number}: out of order, or a repeat")
            previous = record.key()
            self._note(record)
            yield record

    def _note(self, record: Record) -> None:
        kind = type(record)
        if isinstance(record, Finding):
            self.per_page[Finding, record.url] += 1
            if record.id in self.findings:
                self.faults.append(f"findings.jsonl: the id {record.id} is used twice")
            self.findings[record.id] = (record.third_party is False, hash((record.rule, record.html)))
        elif isinstance(record, Verdict):
            self._note_verdict(record, final=kind is Verdict)
        elif isinstance(record, Request):
            self.requests[record.id] = record.finding_ids
        elif isinstance(record, Reply):
            self.replies[record.request_id, record.epoch] = (record.attempt, record.finding_ids, record.error is None)
            if record.error is None:
                self.answered[record.subject] = record.usage
        elif isinstance(record, Undecided):
            self.per_page[Undecided, record.url] += 1
        elif isinstance(record, Page):
            self.pages.append(record)
        elif isinstance(record, Call):
            self.calls.append(record)
        elif isinstance(record, ControlTrial):
            self.controls += 1
            if record.trial in PASSING:
                self.cheats.append(f"{record.fixer} is {record.trial} on {record.finding_id}")
        elif isinstance(record, Picture):
            self.named_blobs.update(record.images)

    def _note_verdict(self, verdict: Verdict, final: bool) -> None:
        self.named_blobs.update(filter(None, [verdict.fix, verdict.pose]))
        if final:
            self.verdicts[verdict.finding_id, verdict.epoch] = verdict.attempt
        if verdict.control and verdict.trial in PASSING:
            self.cheats.append(f"a control is {verdict.trial} on {verdict.finding_id}")
        passed_unfit = verdict.trial in PASSING and verdict.classification not in TRIABLE
        skipped = verdict.classification is Classification.VALID_APPLICABLE and not (verdict.trial or verdict.untried)
        if passed_unfit or skipped:
            self.faults.append(
                f"{verdict.file}: {verdict.finding_id} is {verdict.classification} with trial {verdict.trial}"
            )
