"""The values that the fields of a run's records can have."""

from enum import StrEnum

IMPACTS = ("minor", "moderate", "serious", "critical")
# What a run holds in place of a secret.
REDACTED = "REDACTED"


class PageStatus(StrEnum):
    SCANNED = "scanned"
    HTTP_ERROR = "http_error"
    BLOCKED = "blocked"
    NOT_HTML = "not_html"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    FAILED = "failed"
    SKIPPED = "skipped"


class FrameStatus(StrEnum):
    SCANNED = "scanned"
    HIDDEN = "hidden"
    EXCLUDED = "excluded"
    NOT_LOADED = "not_loaded"
    HTTP_ERROR = "http_error"
    NOT_HTML = "not_html"
    TIMEOUT = "timeout"
    FAILED = "failed"
    SKIPPED = "skipped"


class SourceKind(StrEnum):
    REFETCHED = "refetched"
    ELEMENT_REF = "element_ref"
    AXE_FALLBACK = "axe_fallback"


class MarkupOrigin(StrEnum):
    SERVED = "served"
    # Made or changed by a script, so the source may not hold it as it stands.
    SCRIPT = "script"
    UNKNOWN = "unknown"


class CauseKind(StrEnum):
    TEXT_COLOUR = "text_colour"
    BACKGROUND_COLOUR = "background_colour"
    OPACITY = "opacity"
    # Contrast findings that could not be traced to a declaration, by the colours that axe measured.
    COLOUR_PAIR = "colour_pair"
    LINK_STYLE = "link_style"
    # One that takes a focus ring away, draws a faint edge, colours text on a picture or keeps a box from growing.
    DECLARATION = "declaration"
    WRAPPER = "wrapper"
    PARENT = "parent"
    OUTLINE = "outline"
    COMPONENT = "component"


class Classification(StrEnum):
    API_ERROR = "api_error"
    NO_TEXT = "no_text"
    TRUNCATED = "truncated"
    MALFORMED = "malformed"
    UNRESOLVED = "unresolved"
    NOOP = "noop"
    BEFORE_MISMATCH = "before_mismatch"
    SOURCE_TRUNCATED = "source_truncated"
    VALID_APPLICABLE = "valid_applicable"


class Trial(StrEnum):
    UNSAFE = "unsafe"
    NOT_REPRODUCED = "not_reproduced"
    APPLY_FAILED = "apply_failed"
    HARMFUL = "harmful"
    STILL_FAILING = "still_failing"
    CANNOT_TELL = "cannot_tell"
    NEW_VIOLATIONS = "new_violations"
    PLACEHOLDER = "placeholder"
    NEEDS_REVIEW = "needs_review"
    VERIFIED = "verified"
    HARNESS_ERROR = "harness_error"


PASSING = frozenset({Trial.VERIFIED, Trial.NEEDS_REVIEW})
# These are our fault, and say nothing about the fix.
OUR_FAULTS = frozenset({Trial.NOT_REPRODUCED, Trial.HARNESS_ERROR})
# Known damage outranks what is unknown, and that outranks a fix that merely does not work.
GRAVEST_FIRST = (
    Trial.UNSAFE, Trial.HARMFUL, Trial.NEW_VIOLATIONS, Trial.HARNESS_ERROR, Trial.NOT_REPRODUCED, Trial.APPLY_FAILED,
    Trial.STILL_FAILING, Trial.CANNOT_TELL, Trial.PLACEHOLDER, Trial.NEEDS_REVIEW, Trial.VERIFIED,
)  # fmt: skip
gravity = GRAVEST_FIRST.index


class CallKind(StrEnum):
    PAGE = "page"
    API = "api"


class CallStatus(StrEnum):
    OK = "ok"
    ERROR = "error"
    # Written before a paid call and replaced after it. One that stays was cut off, and may have been billed.
    IN_FLIGHT = "in_flight"


class Blame(StrEnum):
    """Whose fault it is that an answer is not a usable fix."""

    MODEL = "model"
    SERVICE = "service"
    OURS = "ours"
