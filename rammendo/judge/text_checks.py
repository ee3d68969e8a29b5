"""The steps of the validity chain. Each returns why it holds, or None."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from rammendo.model import markup
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Answer, Finding
from rammendo.model.reply import Declined, EditList, Malformed, Replacement, read_reply
from rammendo.model.values import SourceKind

TOKEN_LIMITS = ("max_tokens", "model_context_window_exceeded")

# One list of edits may serve thousands of findings.
_read_once = lru_cache(maxsize=4)(read_reply)


@dataclass(frozen=True)
class Submission:
    finding: Finding
    answer: Answer

    @cached_property
    def reply(self) -> Replacement | EditList | Declined | Malformed:
        return _read_once(
            self.answer.text, self.finding.html if "```" in self.finding.html or "~~~" in self.finding.html else ""
        )

    @property
    def fix(self) -> Replacement | None:
        return self.reply if isinstance(self.reply, Replacement) else None


def no_answer_came(submission: Submission) -> Reason | None:
    error = submission.answer.error
    return None if error is None else Reason(ReasonCode.NO_ANSWER, f"no answer came: {error}")


def has_no_text(submission: Submission) -> Reason | None:
    answer = submission.answer
    if answer.text.strip():
        return None
    if answer.stop_reason == "refusal":
        return Reason(ReasonCode.REFUSED, "the model refused to answer")
    if answer.stop_reason in TOKEN_LIMITS:
        words = "the token limit was spent on thinking, before any text; raise --max-tokens or lower --effort"
        return Reason(ReasonCode.LIMIT_SPENT_ON_THINKING, words)
    words = "the answer holds thinking but no text" if answer.thinking else "the answer is empty"
    return Reason(ReasonCode.EMPTY_ANSWER, words)


def stopped_at_a_limit(submission: Submission) -> Reason | None:
    if (stop := submission.answer.stop_reason) in TOKEN_LIMITS:
        return Reason(ReasonCode.TOKEN_LIMIT, f"the answer stopped at a token limit ({stop})")
    return None


def is_not_one_reply(submission: Submission) -> Reason | None:
    if not isinstance(submission.reply, Malformed):
        return None
    refused = "the model refused part-way, and " if submission.answer.stop_reason == "refusal" else ""
    return Reason(ReasonCode.NOT_IN_FORMAT, f"the answer is not in the format: {refused}{submission.reply.reason}")


def declines(submission: Submission) -> Reason | None:
    if isinstance(submission.reply, Declined):
        return Reason(ReasonCode.DECLINED, f"declined: {submission.reply.reason[:500]}")
    return None


def changes_nothing(submission: Submission) -> Reason | None:
    if isinstance(submission.reply, EditList) and not submission.reply.edits:
        return Reason(ReasonCode.NO_CHANGE, "the list of edits is empty")
    fix = submission.fix
    if fix and markup.difference(fix.after, fix.before, submission.finding.surroundings) is None:
        return Reason(ReasonCode.NO_CHANGE, "AFTER is the same markup as BEFORE")
    return None


def quotes_another_element(submission: Submission) -> Reason | None:
    fix, finding = submission.fix, submission.finding
    if fix is None or fix.before == finding.html:
        return None
    if difference := markup.difference(fix.before, finding.html, finding.surroundings):
        return Reason(ReasonCode.OTHER_ELEMENT, f"BEFORE is not the element that was sent: {difference}")
    return None


def saw_only_a_part(submission: Submission) -> Reason | None:
    finding = submission.finding
    if isinstance(submission.reply, EditList):
        return None  # edits name what they change, and leave the rest as it is
    if finding.source_kind is SourceKind.AXE_FALLBACK:
        return Reason(ReasonCode.PART_SENT, "what was sent was axe's summary, not the element")
    if finding.children_omitted or finding.attributes_elided:
        words = f"{len(finding.html):,} of the element's {finding.html_length:,} characters were sent"
        return Reason(ReasonCode.PART_SENT, words)
    return None


def fits(submission: Submission) -> Reason:
    words = "the edits are well formed" if isinstance(submission.reply, EditList) else "the patch fits the element"
    return Reason(ReasonCode.FITS, words)
