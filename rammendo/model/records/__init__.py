"""The lines of a run's .jsonl files. docs/run-format.md describes them for readers of the JSON."""

from rammendo.model.records.answers import Answer, Reply, Request, Usage, subject_of
from rammendo.model.records.base import Model, Note, Record, Target
from rammendo.model.records.calls import Call
from rammendo.model.records.causes import Cause, ElementSource, OriginalPlace, StyleSource, by_gain
from rammendo.model.records.findings import Check, Finding, SourceHint, Surroundings, Traits, Undecided
from rammendo.model.records.pages import DEFAULT_VARIANT, Frame, Page, PageVariant
from rammendo.model.records.verdicts import ControlTrial, Judgement, Picture, Retried, Verdict

__all__ = [
    "DEFAULT_VARIANT",
    "RECORD_TYPES",
    "Answer",
    "Call",
    "Cause",
    "Check",
    "ControlTrial",
    "ElementSource",
    "Finding",
    "Frame",
    "Judgement",
    "Model",
    "Note",
    "OriginalPlace",
    "Page",
    "PageVariant",
    "Picture",
    "Record",
    "Reply",
    "Request",
    "Retried",
    "SourceHint",
    "StyleSource",
    "Surroundings",
    "Target",
    "Traits",
    "Undecided",
    "Usage",
    "Verdict",
    "by_gain",
    "subject_of",
]

RECORD_TYPES: tuple[type[Record], ...] = (
    Page,
    Finding,
    Undecided,
    Cause,
    Request,
    Reply,
    Verdict,
    Retried,
    ControlTrial,
    Picture,
    Call,
)
