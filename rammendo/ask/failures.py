"""The ways in which a call can fail, and what each means for the run and its bill."""

import re
from dataclasses import dataclass

from rammendo.util.text_files import well_formed

# A gateway sends these when it stops waiting for the service, which may have gone on and charged for the work.
FROM_A_GATEWAY = (502, 504, 520, 524)
FATAL_STATUSES = {
    401: "the key was refused",
    402: "the account cannot pay",
    404: "the server knows no such model or endpoint",
}
NO_PICTURES = "image.{0,30} (not|only) support|(not|that) support.{0,20} image|not a multimodal"
# Refusals that every call would get: the statuses that they come with, their words, and what the user is told.
FATAL_WORDS = (
    ((400,), "credit balance|usage limit|spend.limit|billing", "the account has no credit left"),
    ((429,), "spend_limit|insufficient_quota", "the account has no credit left"),
    ((429,), "RequestsPerDay|TokensPerDay|PerModelPerDay", "the day's quota is used up"),
    ((403,), "limit_source|limit exceeded", "the key has spent its budget"),
    ((403,), "permission_error", "the key may not do this"),
    ((400,), "workspace", "the key needs its workspace: give --workspace-id or set ANTHROPIC_WORKSPACE_ID"),
    ((400,), "effort|output_config", "the model does not take this --effort"),
    ((400, 404, 500), NO_PICTURES, "the model takes no pictures, so `verify` the run with --text-only"),
)
# A moderator turned one question away. Such an error may quote the question, so no other words are looked for in it.
FLAGGED = re.compile("flagged|moderation|content.?(filter|policy|management)", re.IGNORECASE)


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
    flagged: bool = False
    injected: bool = False

    @property
    def is_rate_limit(self) -> bool:
        """OpenRouter answers 402, with a time to wait, while too much money is held for calls in flight."""
        return self.retry and self.status in (402, 429)

    def __str__(self) -> str:
        return self.detail


class ServiceStopped(Exception):
    """Asking on would only fill the run with errors."""


class BatchCancelled(ServiceStopped):
    """Someone cancelled a batch, so its requests are not sent again unless the user resumes the run."""


def refusal(status: int, message: str, codes: str = "", wait: float | None = None) -> Failure:
    """What an error from the service means. `codes` is the rest of its body, where some put the cause."""
    detail = f"HTTP {status}: {well_formed(' '.join(message.split()))[:300]}"
    words = f"{message} {codes}"[:5000]
    if status in (400, 403) and FLAGGED.search(words):
        return Failure(detail, status, flagged=True)
    if status == 402 and wait is not None:
        return Failure(detail, status, retry=True, wait=wait)
    named = (why for statuses, signs, why in FATAL_WORDS if status in statuses and re.search(signs, words, re.I))
    why = "the server redirects" if status < 400 else next(named, FATAL_STATUSES.get(status))
    if why:
        return Failure(f"{why} ({detail})", status, fatal=True)
    retry = status in (408, 409, 429) or status >= 500
    return Failure(detail, status, retry=retry, billed=status in FROM_A_GATEWAY, wait=wait)


def may_be_a_wrong_setting(failure: Failure) -> bool:
    """A refusal that does not blame the question itself. If the first questions all get it, so would the rest."""
    own_fault = re.search("too long|too large|context|content|image|policy", failure.detail, re.IGNORECASE)
    return failure.status in (400, 403, 422) and not (own_fault or failure.flagged)


def unreadable(what: str) -> Failure:
    return Failure(f"HTTP 200, but the body is {what}", 200, retry=True, billed=True)


def cut_off(why: str) -> Failure:
    return Failure(f"the answer was cut off: {why}", retry=True, billed=True, cut_off=True)
