"""The one retry policy: whether a failed call is made again, and how long it waits first."""

from collections.abc import Sequence

from rammendo.ask.failures import Failure
from rammendo.util.seeded import chance

TRIES = 5
# An answer that is cut off is paid for, and whatever cut it off twice will do so again.
CUT_OFF_TRIES = 2
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0


def retry_wait(failures: Sequence[Failure], subject: str) -> float | None:
    """After these failures of one call: the seconds to wait before the next try, or None if there is to be none."""
    last = failures[-1]
    if not last.retry or len(failures) >= TRIES or sum(failure.cut_off for failure in failures) >= CUT_OFF_TRIES:
        return None
    if last.wait is not None:
        return min(last.wait, LONGEST_WAIT)
    # Rates are counted by the minute, so these waits double twice with each try, to outlast most of one.
    return back_off(2 * len(failures) - 1 if last.is_rate_limit else len(failures), subject)


def back_off(tries: int, subject: str) -> float:
    """It doubles with each try, and varies by subject so that calls that failed together do not come back together."""
    return min(FIRST_WAIT * 2.0 ** min(tries - 1, 20) * (0.5 + chance(subject, tries)), LONGEST_WAIT)
