"""On how much of a site one reply is tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from rammendo.model.settings import Settings
from rammendo.util.seeded import digest

T = TypeVar("T")
PAGES, OTHER_PAGES = 25, 10


@dataclass(frozen=True)
class Sample:
    """None stands for all."""

    # The findings on which a replacement is tried.
    occurrences: int | None
    # The pages on which a list of edits is tried, each with all its findings. Without a limit on occurrences, this
    # bounds a replacement too.
    pages: int | None
    # The pages that have none of its findings, but use a style sheet that it edits.
    other_pages: int | None

    @classmethod
    def of(cls, settings: Settings) -> "Sample":
        occurrences = settings.judge.occurrences
        return cls(occurrences, PAGES, OTHER_PAGES) if occurrences else cls(None, None, None)


def first_and_others(items: Sequence[T], most: int | None) -> set[T]:
    """The first, which was asked about, and others by their hash: spread over pages, and the same in any shard."""
    return {items[0], *sorted(items[1:], key=digest)[: most - 1 if most else None]}
