"""Runs the two lists of chain.py on one answer. A check that crashes is our fault, and is recorded as such."""

from typing import TypeVar

from rammendo.browser.replay.page import Replay
from rammendo.judge import chain
from rammendo.judge.case import Case
from rammendo.judge.names import is_from_page, new_wording
from rammendo.judge.text_checks import Submission
from rammendo.model.records import Answer, Finding, Judgement
from rammendo.model.values import Classification, SourceKind, Trial
from rammendo.util.errors import first_line

J = TypeVar("J", bound=Judgement)

NAME_KEPT = 500


def read(finding: Finding, answer: Answer) -> tuple[Judgement, str | None]:
    """What the text alone shows, and AFTER if it is to be tried in the page."""
    submission = Submission(finding, answer)
    try:
        classification, reason = chain.classify(submission)
    except Exception as error:  # whatever it is, it must end as a record
        reason = f"rammendo could not read the answer: {type(error).__name__}: {first_line(error)}"
        return Judgement(classification=Classification.MALFORMED, trial=Trial.HARNESS_ERROR, reason=reason), None
    fits = classification in (Classification.VALID_APPLICABLE, Classification.SOURCE_TRUNCATED)
    triable = fits and finding.source_kind is not SourceKind.AXE_FALLBACK
    return Judgement(
        classification=classification, reason=reason
    ), submission.fix.after if triable and submission.fix else None


async def tried(finding: Finding, judgement: J, after: str, replay: Replay) -> J:
    """The judgement with its trial. A browser that was lost gets one more chance."""
    for last_chance in (False, True):
        try:
            return judgement.model_copy(update=await _trial(finding, after, replay))
        except Exception as error:  # never a pass, and never the model's fault
            reason = f"rammendo could not finish the trial: {type(error).__name__}: {first_line(error)}"
            await replay.discard()
            if last_chance or not replay.may_recover(error):
                break
    return judgement.model_copy(update={"trial": Trial.HARNESS_ERROR, "reason": reason})


async def _trial(finding: Finding, after: str, replay: Replay) -> dict[str, object]:
    async with Case(finding, after, replay) as case:
        trial, reason = await chain.try_in_page(case)
        fields: dict[str, object] = {"trial": trial, "reason": reason[:1000]}
        if scene := case.observed:
            old, new = scene.old.get(finding.node), scene.new.get(finding.node)
            wording = next((name for name, _ in new_wording(scene)), None)
            fields |= {
                "name_before": old and old.name[:NAME_KEPT],
                "name_after": (wording or new.name)[:NAME_KEPT] if new else None,
                "name_from_page": is_from_page(wording, await replay.words(finding.frame)) if wording else None,
            }
    return fields
