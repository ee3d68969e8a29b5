"""Why a run ended before its work was done."""

from dataclasses import dataclass

from rammendo.model.settings import StopReason


@dataclass(frozen=True)
class Stop:
    reason: StopReason
    text: str
