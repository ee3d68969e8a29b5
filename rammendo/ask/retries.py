"""The one retry policy: whether a failed call is made again, and how long it waits first."""

from rammendo.ask.service import Failure
from rammendo.util.seeded import chance

TRIES = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0


def retry_wait(failure: Failure, tries: int, subject: str) -> float | None:
    """The seconds to wait before the next try, or None if there is to be none.

    That is the wait that the server asked for, within reason. Otherwise it doubles with each try, and varies by
    subject so that calls that failed together do not come back together.
    """
    if not failure.retry or tries >= TRIES:
        return None
    if failure.wait is not None:
        return min(failure.wait, LONGEST_WAIT)
    return min(FIRST_WAIT * 2.0 ** (tries - 1) * (0.5 + chance(subject, tries)), LONGEST_WAIT)
