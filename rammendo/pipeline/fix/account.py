"""How `fix` ended for each finding of its first scan. Every finding is counted once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rammendo.ask.rules import SIGNATURE
from rammendo.model.records import Cause, Model, Verdict
from rammendo.model.values import Trial
from rammendo.patch.account import BuiltFile, FixPlacement

Status = Literal["fixed", "needs_person", "left"]


@dataclass(frozen=True)
class Ending:
    status: Status
    reason: str = ""
    # Whether its fix is in the patch, and whether the judge left something in it for a person to confirm.
    patched: bool = False
    unreviewed: bool = False
    location: str | None = None


class CauseEnding(Model):
    """The findings of a cause that ended alike."""

    cause_id: str
    title: str
    status: Status
    reason: str
    # Where in the source it is, if that is known.
    location: str | None = None
    finding_ids: tuple[str, ...]


class Round(Model):
    runs: tuple[str, ...]
    placed: int
    # By the scan that followed it, if there was one. A round that gains nothing is taken back.
    findings_left: int | None = None
    kept: bool = True


class FixAccount(Model):
    folder: str
    findings: int
    fixed: int
    # Those of `fixed` whose fix is needs_review, and was taken with --include-unreviewed.
    fixed_unreviewed: int
    needs_person: int
    left: int
    # Whether `fixed` goes by judging a scan of the patched site, and not only by the trial in the frozen pages.
    rescanned: bool
    # What is new, worse or harmed in a site that could only be checked once it was written.
    new: tuple[str, ...]
    build_error: str | None = None
    causes: tuple[CauseEnding, ...]
    rounds: tuple[Round, ...]
    # The colours that were changed where the project names them.
    tokens: tuple[str, ...] = ()
    files: tuple[str, ...]
    built: tuple[BuiltFile, ...]
    written: bool = False
    # Why --write wrote nothing.
    not_written: str | None = None
    cost: float
    gaps: tuple[str, ...]
    warnings: tuple[str, ...]
    # Why a style edit is not where one might expect it.
    notes: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return bool(self.new or self.build_error or self.not_written)


def ending_of(verdict: Verdict, placement: FixPlacement | None) -> Ending:
    unreviewed = verdict.trial is Trial.NEEDS_REVIEW
    if placement and placement.status == "left_out":
        to_do = f"by hand, {'; '.join(placement.to_do[:2])}. " if placement.to_do else ""
        why = f"{to_do}The fix works, but could not be written: {placement.detail}"
        return Ending("needs_person", why, location=placement.location)
    if placement and placement.also_edit:
        why = f"by hand, {'; '.join(placement.to_do[:2])}. The built page has the fix, until the next build"
        return Ending("needs_person", why, patched=True, location=placement.also_edit)
    if placement:
        return Ending("fixed", verdict.reason if unreviewed else "", patched=True, unreviewed=unreviewed)
    if unreviewed:
        return Ending("needs_person", f"--include-unreviewed takes its fix; {verdict.reason}")
    if verdict.trial:
        return Ending("left", f"the fix was {verdict.trial}: {verdict.reason}")
    return Ending("left", verdict.reason.removesuffix(SIGNATURE).strip())


def by_cause(
    causes: Sequence[Cause], endings: Mapping[str, Ending], locate: Callable[[Cause], str | None]
) -> Iterator[CauseEnding]:
    for cause in causes:
        alike = defaultdict(list)
        for finding_id in cause.finding_ids:
            alike[endings[finding_id].status].append(finding_id)
        for status, finding_ids in alike.items():
            yield CauseEnding(
                cause_id=cause.id,
                title=cause.title,
                status=status,
                reason=Counter(endings[finding_id].reason for finding_id in finding_ids).most_common(1)[0][0],
                location=None if status == "fixed" else endings[finding_ids[0]].location or locate(cause),
                finding_ids=tuple(finding_ids),
            )
