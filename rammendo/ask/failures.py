"""The ways in which a call can fail, and what each means for the run and its bill."""

import re
from dataclasses import dataclass

from rammendo.util.text_files import well_formed

# A gateway sends these when it stops waiting for the service, which may have gone on and charged for the work.
FROM_A_GATEWAY = (502, 504, 520, 524)
FATAL_STATUSES = {
    401: "the key was refused",
    402: "the account cannot pay",
    403: "the key may not do this",
    404: "the server knows no such model or endpoint",
}
# Refusals that every call would get: the statuses that they come with, their words, and what the user is told.
FATAL_WORDS = (
    ((400,), "credit balance|usage limit|spend.limit|billing", "the account has no credit left"),
    ((429,), "spend_limit|insufficient_quota", "the account has no credit left"),
    ((400,), "workspace", "the key needs its workspace: give --workspace-id or set ANTHROPIC_WORKSPACE_ID"),
    ((400,), "effort|output_config", "the model does not take this --effort"),
    ((400, 500), "image.{0,20} not support|not support.{0,20} image", "the model takes no pictures (--screenshots)"),
)


@dataclass(eq=False)
class Failure(Exception):
    detail: str
    status: int | None = None
    # Whether another try may succeed, and whether every other call would fail in the same way.
    retry: bool = False
    fatal: bool = False
    # Whether the service may have charged for the call all the same.
    billed: bool = False
    # Whether the answer had begun, or was overdue, when the connection ended.
    cut_off: bool = False
    # The seconds that the server asked us to wait.
    wait: float | None = None
    injected: bool = False

    def __str__(self) -> str:
        return self.detail


class ServiceStopped(Exception):
    """Asking on would only fill the run with errors."""


class BatchCancelled(ServiceStopped):
    """Someone cancelled a batch, so its requests are not sent again unless the user resumes the run."""


def refusal(status: int, message: str, codes: str = "") -> Failure:
    """What an error from the service means. `codes` is the rest of its body, where some put the cause."""
    detail = f"HTTP {status}: {well_formed(' '.join(message.split()))[:300]}"
    words = f"{message} {codes}"[:5000]
    named = (why for statuses, signs, why in FATAL_WORDS if status in statuses and re.search(signs, words, re.I))
    why = "the server redirects" if status < 400 else next(named, FATAL_STATUSES.get(status))
    if why:
        return Failure(f"{why} ({detail})", status, fatal=True)
    return Failure(detail, status, retry=status in (408, 409, 429) or status >= 500, billed=status in FROM_A_GATEWAY)


def may_be_a_wrong_setting(failure: Failure) -> bool:
    """A bad request that does not blame its own content. If the first questions all get it, so would the rest."""
    own_fault = re.search("too long|too large|context|content|image|policy|flagged", failure.detail, re.IGNORECASE)
    return failure.status in (400, 422) and not own_fault


def unreadable(what: str) -> Failure:
    return Failure(f"HTTP 200, but the body is {what}", 200, retry=True, billed=True)


def cut_off(why: str) -> Failure:
    return Failure(f"the answer was cut off: {why}", retry=True, billed=True, cut_off=True)
