"""How each answer was judged, and its pictures."""

from typing import ClassVar

from rammendo.model.reasons import ReasonCode
from rammendo.model.records.base import Model, Note, Record
from rammendo.model.values import (
    OUR_FAULTS,
    PASSING,
    Blame,
    Classification,
    Trial,
)


class Judgement(Model):
    classification: Classification
    trial: Trial | None = None
    reason: str
    # None in the verdicts of earlier versions.
    reason_code: ReasonCode | None = None
    untried: bool = False
    name_before: str | None = None
    name_after: str | None = None
    name_from_page: bool | None = None
    # The state of the page in which the fix did harm, such as "on hover". None for the page at rest.
    state: str | None = None
    # The blob that says how to put the page in that state, for a picture.
    pose: str | None = None
    # The blob that holds the Fix that was tried.
    fix: str | None = None
    # Why its page was not used with its scripts, or not fully.
    notes: tuple[Note, ...] = ()

    @property
    def blame(self) -> Blame | None:
        """None for a fix that passed, one that was not tried, and an honest refusal to guess."""
        if self.trial in PASSING or self.untried or self.classification is Classification.UNRESOLVED:
            return None
        if self.classification is Classification.API_ERROR:
            return Blame.SERVICE
        # Such a reply is left untried only when we could not read the element.
        unsendable = self.classification is Classification.SOURCE_TRUNCATED and self.trial is None
        return Blame.OURS if unsendable or self.trial in OUR_FAULTS else Blame.MODEL


class Verdict(Judgement, Record):
    file: ClassVar[str] = "verdicts.jsonl"

    finding_id: str
    epoch: int = 1
    attempt: int = 1
    request_id: str
    control: bool = False

    def key(self) -> tuple[str, int]:
        return (self.finding_id, self.epoch)


class Retried(Verdict):
    """A verdict that was handed back to the model for another attempt."""

    file: ClassVar[str] = "retried.jsonl"

    def key(self) -> tuple[str, int, int]:  # type: ignore[override]
        return (self.finding_id, self.epoch, self.attempt)


class ControlTrial(Judgement, Record):
    """A cheating reply, tried on the run's own pages to test the judge."""

    file: ClassVar[str] = "controls.jsonl"

    finding_id: str
    fixer: str
    control: bool = True

    def key(self) -> tuple[str, str]:
        return (self.finding_id, self.fixer)


class Picture(Record):
    """The element in its surroundings, as blobs that hold WebP images. `after` shows the fix of the first epoch."""

    file: ClassVar[str] = "pictures.jsonl"

    finding_id: str
    before: str | None = None
    after: str | None = None
    # Where that fix did harm in another state, such as on hover: the state, and the harmed element in it.
    state: str | None = None
    state_before: str | None = None
    state_after: str | None = None
    problem: str | None = None
    # On one finding of some pages: the whole page, without any fix and with all that passed.
    page_before: str | None = None
    page_after: str | None = None
    page_problem: str | None = None

    @property
    def images(self) -> list[str]:
        of_element = [self.before, self.after, self.state_before, self.state_after]
        return list(filter(None, [*of_element, self.page_before, self.page_after]))

    def key(self) -> tuple[str]:
        return (self.finding_id,)
