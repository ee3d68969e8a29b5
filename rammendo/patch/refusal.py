"""Why a fix is left out of a patch."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

from rammendo.patch.parse.source import Element, Location


class RefusalKind(StrEnum):
    NO_MATCH = "no_match"
    SEVERAL_MATCHES = "several_matches"
    COMPUTED = "computed"
    IN_LOOP = "in_loop"
    SHARED = "shared"
    UNWRITABLE = "unwritable"
    COMPONENT = "component"
    VENDOR = "vendor"
    CONFLICT = "conflict"
    STALE_DECISION = "stale_decision"
    NOT_TRIED = "not_tried"


class Refusal(Exception):
    def __init__(self, reason: RefusalKind, detail: str, candidates: Iterable[Element] = ()) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail
        self.candidates = tuple(sorted({location_of(element) for element in candidates if element.start >= 0}))

    def because(self, cause: str) -> "Refusal":
        refusal = Refusal(self.reason, f"{cause}, and {self.detail}")
        refusal.candidates = self.candidates
        return refusal


def location_of(element: Element) -> Location:
    return replace(element.document.location(element.start), kind="component" if element.is_component else "element")
