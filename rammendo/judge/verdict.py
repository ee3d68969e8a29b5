"""Runs the two lists of chain.py, and puts what they say in a record's fields."""

from rammendo.judge import chain
from rammendo.judge.experiment import Experiment
from rammendo.judge.names import is_from_page, new_wording
from rammendo.judge.text_checks import TOKEN_LIMITS, Submission
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Answer, Finding, Judgement, Model, Note
from rammendo.model.reply import EditList, Replacement, read_reply
from rammendo.model.values import Classification, SourceKind, Trial
from rammendo.util.errors import first_line

NAME_KEPT, REASON_KEPT = 500, 1000
NOT_OBSERVED = (Trial.UNSAFE, Trial.NOT_REPRODUCED, Trial.APPLY_FAILED)


class Outcome(Model):
    """The fields of a Judgement that a trial fills in."""

    trial: Trial
    reason: str
    reason_code: ReasonCode
    name_before: str | None = None
    name_after: str | None = None
    name_from_page: bool | None = None
    state: str | None = None
    pose: str | None = None
    fix: str | None = None
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, trial: Trial, reason: Reason) -> "Outcome":
        return cls(trial=trial, reason=reason.words[:REASON_KEPT], reason_code=reason.code)


def read(finding: Finding, answer: Answer) -> tuple[Judgement, Replacement | EditList | None]:
    """What the text alone shows, and the reply if it is to be tried in the page."""
    submission = Submission(finding, answer)
    try:
        classification, reason = chain.classify(submission)
    except Exception as error:  # whatever it is, it must end as a record
        words = f"rammendo could not read the answer: {type(error).__name__}: {first_line(error)}"
        crash = Outcome.of(Trial.HARNESS_ERROR, Reason(ReasonCode.CRASHED, words))
        return Judgement(classification=Classification.MALFORMED, **dict(crash)), None
    judgement = Judgement(classification=classification, reason=reason.words, reason_code=reason.code)
    if classification in (Classification.VALID_APPLICABLE, Classification.SOURCE_TRUNCATED):
        if isinstance(submission.reply, EditList):
            return judgement, submission.reply
        if finding.source_kind is not SourceKind.AXE_FALLBACK:
            return judgement, submission.fix
    return judgement, None


def edit_list_in(answer: Answer) -> EditList | None:
    """None for any other reply, and for one that the chain stops before its trial."""
    if answer.error is not None or answer.stop_reason in TOKEN_LIMITS or "edits" not in answer.text.lower():
        return None
    reply = read_reply(answer.text)
    return reply if isinstance(reply, EditList) and reply.edits else None


def outcome_of(finding: Finding, experiment: Experiment) -> Outcome:
    outcome = Outcome.of(*chain.try_in_page(finding, experiment))
    if outcome.trial in NOT_OBSERVED:
        return outcome
    scene, harms = experiment.scene(finding), experiment.assessment(finding).harms
    old, new = scene.pair.accessible(finding.node)
    wording = next((name for name, _ in new_wording(scene, finding.node)), None)
    details = {
        "notes": scene.pair.seen.use.notes,
        "state": (harms[0].change.state or None) if harms else None,
        "name_before": old.name[:NAME_KEPT],
        "name_after": (wording or new.name)[:NAME_KEPT] if finding.node in scene.pair.new else None,
        "name_from_page": is_from_page(wording, scene.pair.before) if wording else None,
    }
    return outcome.model_copy(update=details)
