"""The file of a person's decisions, which the HTML report saves."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from rammendo.model.records import Model
from rammendo.store.run import explain
from rammendo.util.errors import UsageError
from rammendo.util.text_files import read_text

DECISIONS_FORMAT = 3
HEX = r"^#[0-9a-fA-F]{6}$"


class Correction(Model):
    was: str
    now: str
    # Its place among the reply's wordings, from 1. Without it, every wording that reads `was` is corrected.
    number: int | None = None


class Shade(Model):
    """Another colour in the place of one that the fix writes."""

    was: str = Field(pattern=HEX)
    now: str = Field(pattern=HEX)


class Decision(Model):
    finding_id: str
    epoch: int = 1
    decision: Literal["accept", "reject"]
    reply: str | None = None
    corrections: tuple[Correction, ...] = ()
    shades: tuple[Shade, ...] = ()


class Decisions(Model):
    format: int = DECISIONS_FORMAT
    run: str | None = None
    decisions: tuple[Decision, ...]


def read_decisions(path: Path) -> Decisions:
    try:
        decisions = Decisions.model_validate_json(read_text(path))
    except ValidationError as error:
        raise UsageError(f"{path} is not a decisions file: {explain(error)}.") from error
    if decisions.format > DECISIONS_FORMAT:
        raise UsageError(f"{path} has format {decisions.format}, which needs a newer rammendo.")
    said: dict[tuple[str, int], str] = {}
    for entry in decisions.decisions:
        if said.setdefault((entry.finding_id, entry.epoch), entry.decision) != entry.decision:
            raise UsageError(f"{path} both accepts and rejects the fix for {entry.finding_id}.")
    return decisions
