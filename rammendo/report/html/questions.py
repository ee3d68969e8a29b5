"""What a person is asked about an answer that passed: one plain question for each portion that can be decided alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.model.records import Finding, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.reply_edits import Instruction
from rammendo.model.reply_wording import Wording, wordings_of
from rammendo.model.values import PASSING, Trial
from rammendo.patch.amendments import edit_key
from rammendo.patch.portions import Portions, wordings_in
from rammendo.patch.reply_parts import is_style, key_of, parts_of
from rammendo.util.seeded import digest

Json = dict[str, Any]
# By remedy, for a fix that adds no words.
QUESTIONS = {
    "landmarks": "Is this the right landmark for this part of the page?",
    "headings": "Is this the right place for the heading in the page’s outline?",
    "roles": "Does this role say what the element is?",
    "lists": "Do these items belong together as a list?",
    "tables": "Do these headers describe the right cells?",
    "aria_attributes": "Is this true of the element?",
    "contrast": "Does the page still look right with this colour?",
    "naming": "Is this the right name for it?",
}
ANY_OTHER = "Is this change right for the page?"


@dataclass(frozen=True)
class Served:
    """A finding of an answer, with its place in the entry."""

    place: int
    finding: Finding
    verdict: Verdict | None


@dataclass(frozen=True)
class Question:
    # Those that a decision covers: the findings whose fix passed.
    passed: list[Served]
    # Its own edits, which are none for a replacement, and the places of its wordings in the reply's, from 1.
    parts: list[Instruction]
    wordings: dict[int, Wording]
    reply: Replacement | EditList

    @property
    def doubted(self) -> list[Served]:
        return [one for one in self.passed if one.verdict and one.verdict.trial is Trial.NEEDS_REVIEW]

    @property
    def sameness(self) -> str:
        """Equal for two questions that a person would answer alike, which are then asked once."""
        first = self.passed[0].finding
        pictures = sorted({url for one in self.passed for url in one.finding.surroundings.resources})
        if isinstance(self.reply, Replacement):
            return digest(first.site, first.html, self.reply.after, pictures)
        # One selector can mean another element on the next page, so an edit of markup goes with its reasons.
        reasons = sorted({one.verdict.reason for one in self.doubted if one.verdict})
        about = [] if all(map(is_style, self.parts)) else [pictures if self.wordings else [], reasons or first.url]
        return digest(first.site, list(map(key_of, self.parts)), about)

    @property
    def edits(self) -> list[str]:
        """Two questions that have one of these in common stand or fall together."""
        return sorted({digest(*edit_key(part, one.finding)) for part in self.parts for one in self.passed})

    @property
    def words(self) -> str:
        """{} stands for the first wording, which the reader may be correcting."""
        rule, first = self.passed[0].finding.rule, next(iter(self.wordings.values()), None)
        if first is None:
            return QUESTIONS.get(rule_of(rule).remedy or "", ANY_OTHER)
        if len({one.words for one in self.wordings.values()}) > 1:
            return "Is each of these wordings true?"
        if first.holder.endswith("lang"):
            return "Is {} the language of this text?"
        if not first.words:
            return "Is this picture only decoration?" if first.holder == "alt" else "Can this do without a name?"
        if has_trait(rule, Trait.ABOUT_PICTURE):
            return "Does {} describe this picture?"
        if has_trait(rule, Trait.UNNAMED_CONTROL):
            return "Does {} say what this does, or where it leads?"
        return (
            "Does {} say what this page is?"
            if has_trait(rule, Trait.UNNAMED_PAGE)
            else "Is {} the right name for this?"
        )


def questions_about(reply: Replacement | EditList, served: Sequence[Served], portions: Portions) -> Iterator[Question]:
    passed = [one for one in served if one.verdict and one.verdict.trial in PASSING]
    if not passed:
        return
    wordings = dict(enumerate(wordings_of(reply), 1))
    if isinstance(reply, Replacement):
        yield Question(passed, [], wordings, reply)
        return
    parts = parts_of(reply)
    starts = list(accumulate(map(wordings_in, parts), initial=1))
    for portion in portions.of(parts, [one.finding for one in served]):
        if own := [one for one in passed if one.finding.id in portion.finding_ids]:
            places = sorted(portion.parts)
            numbers = (number for at in places for number in range(starts[at], starts[at + 1]))
            yield Question(own, [parts[at] for at in places], {number: wordings[number] for number in numbers}, reply)
