"""Every check, in order. In each list the first that holds wins, and what it returns is the verdict's reason."""

from collections.abc import Callable

from rammendo.judge import text_checks as text
from rammendo.judge import trial_checks as page
from rammendo.judge.experiment import Experiment
from rammendo.judge.text_checks import Submission
from rammendo.model.reasons import Reason
from rammendo.model.records import Finding
from rammendo.model.values import Classification, Trial

CHAIN: list[tuple[Classification, Callable[[Submission], Reason | None]]] = [
    (Classification.API_ERROR, text.no_answer_came),
    (Classification.NO_TEXT, text.has_no_text),
    (Classification.TRUNCATED, text.stopped_at_a_limit),
    (Classification.MALFORMED, text.is_not_one_reply),
    (Classification.UNRESOLVED, text.declines),
    (Classification.NOOP, text.changes_nothing),
    (Classification.BEFORE_MISMATCH, text.quotes_another_element),
    (Classification.SOURCE_TRUNCATED, text.saw_only_a_part),
    (Classification.VALID_APPLICABLE, text.fits),
]

TRIAL: list[tuple[Trial, Callable[[Finding, Experiment], Reason | None]]] = [
    (Trial.UNSAFE, page.adds_code_or_a_remote_resource),
    (Trial.NOT_REPRODUCED, page.frozen_page_is_not_the_live_one),
    (Trial.APPLY_FAILED, page.cannot_stand_there),
    (Trial.HARMFUL, page.does_harm),
    (Trial.STILL_FAILING, page.rule_still_fails),
    (Trial.CANNOT_TELL, page.rule_does_not_pass),
    (Trial.NEW_VIOLATIONS, page.something_else_fails),
    (Trial.PLACEHOLDER, page.name_is_filler),
    (Trial.NEEDS_REVIEW, page.leaves_something_to_a_person),
    (Trial.VERIFIED, page.works),
]


def classify(submission: Submission) -> tuple[Classification, Reason]:
    for classification, check in CHAIN:
        if reason := check(submission):
            return classification, reason
    raise LookupError("no step of the chain holds")


def try_in_page(finding: Finding, experiment: Experiment) -> tuple[Trial, Reason]:
    for outcome, check in TRIAL:
        if reason := check(finding, experiment):
            return outcome, reason
    raise LookupError("no step of the trial holds")
