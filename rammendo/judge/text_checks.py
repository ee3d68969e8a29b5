"""The steps of the validity chain. Each returns why it holds, or None."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from rammendo.model import markup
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


def no_answer_came(submission: Submission) -> str | None:
    return None if submission.answer.error is None else f"no answer came: {submission.answer.error}"


def has_no_text(submission: Submission) -> str | None:
    answer = submission.answer
    if answer.text.strip():
        return None
    if answer.stop_reason == "refusal":
        return "the model refused to answer"
    if answer.stop_reason in TOKEN_LIMITS:
        return "the token limit was spent on thinking, before any text; raise --max-tokens or lower --effort"
    return "the answer holds thinking but no text" if answer.thinking else "the answer is empty"


def stopped_at_a_limit(submission: Submission) -> str | None:
    reason = submission.answer.stop_reason
    return f"the answer stopped at a token limit ({reason})" if reason in TOKEN_LIMITS else None


def is_not_one_reply(submission: Submission) -> str | None:
    if not isinstance(submission.reply, Malformed):
        return None
    refused = "the model refused part-way, and " if submission.answer.stop_reason == "refusal" else ""
    return f"the answer is not in the format: {refused}{submission.reply.reason}"


def declines(submission: Submission) -> str | None:
    return f"declined: {submission.reply.reason[:500]}" if isinstance(submission.reply, Declined) else None


def changes_nothing(submission: Submission) -> str | None:
    if isinstance(submission.reply, EditList) and not submission.reply.edits:
        return "the list of edits is empty"
    fix = submission.fix
    same = fix and markup.difference(fix.after, fix.before, submission.finding.surroundings) is None
    return "AFTER is the same markup as BEFORE" if same else None


def quotes_another_element(submission: Submission) -> str | None:
    fix, finding = submission.fix, submission.finding
    difference = (
        fix and fix.before != finding.html and markup.difference(fix.before, finding.html, finding.surroundings)
    )
    return f"BEFORE is not the element that was sent: {difference}" if difference else None


def saw_only_a_part(submission: Submission) -> str | None:
    finding = submission.finding
    if isinstance(submission.reply, EditList):
        return None  # edits name what they change, and leave the rest as it is
    if finding.source_kind is SourceKind.AXE_FALLBACK:
        return "what was sent was axe's summary, not the element"
    if finding.children_omitted or finding.attributes_elided:
        return f"{len(finding.html):,} of the element's {finding.html_length:,} characters were sent"
    return None


def fits(submission: Submission) -> str:
    return "the edits are well formed" if isinstance(submission.reply, EditList) else "the patch fits the element"
