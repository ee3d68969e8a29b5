"""A finding that several variants show is fixed only if its fix holds in each of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from rammendo.judge.after.edited_copy import EditedCopy
from rammendo.judge.trial import Attempt
from rammendo.judge.verdict import Outcome
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.reply import EditList
from rammendo.model.values import Trial, gravity

# The reply was written for the first variant, so in another these are no fault of its own.
NOT_TRIED = (Trial.APPLY_FAILED, Trial.NOT_REPRODUCED)


def in_later_variants(attempt: Attempt) -> Iterator[tuple[str, Attempt]]:
    """Each with its variant's name. A replacement fits only an element whose markup is the same."""
    is_edit_list = isinstance(attempt.after, EditedCopy) and isinstance(attempt.after.reply, EditList)
    together = defaultdict[tuple[str, int], list[Finding]](list)
    for finding in attempt.findings:
        for name, place in finding.variant_places.items():
            if is_edit_list or place.has_same_markup:
                together[name, place.frame].append(finding.in_variant(name))
    for (name, _), findings in together.items():
        yield name, replace(attempt, findings=tuple(findings))


def over_all_variants(first: Outcome, later: Mapping[str, Outcome | None]) -> Outcome:
    """The gravest verdict, with the fix as it was made in the first variant. None stands for one that was not tried."""
    verdicts = [(first.trial, Reason(first.reason_code, first.reason))]
    for name, outcome in later.items():
        if outcome and outcome.trial not in NOT_TRIED:
            verdicts.append((outcome.trial, Reason(outcome.reason_code, f"in the variant {name}, {outcome.reason}")))
        else:
            why = outcome.reason if outcome else "its element is not known to be the same there"
            words = f"it could not be tried in the variant {name}: {why}"
            verdicts.append((Trial.NEEDS_REVIEW, Reason(ReasonCode.VARIANT_NOT_TRIED, words)))
    trial, reason = min(verdicts, key=lambda verdict: gravity(verdict[0]))
    return first.model_copy(update={"trial": trial, "reason": reason.words, "reason_code": reason.code})
