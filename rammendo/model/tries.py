"""The record of one try. Tries come after a run is sealed, and count in none of its figures."""

from rammendo.model.reasons import ReasonCode
from rammendo.model.records import Model
from rammendo.model.values import Classification, Trial

TRIES = "tries.jsonl"


class TryResult(Model):
    """The findings that ended alike."""

    outcome: Trial | Classification
    reason: str
    findings: int
    # The id of one of them.
    example: str


class Try(Model):
    at: str
    # The id of the cause or finding.
    subject: str
    reply: str
    # These four are the worst over the findings. `trial` is None if the reply could not be tried on one of them.
    classification: Classification
    trial: Trial | None
    reason: str
    reason_code: ReasonCode | None = None
    findings: int
    # Those on pages past the most that one reply is tried on.
    untried: int
    # The worst first.
    results: tuple[TryResult, ...]
