"""On how much of a site one reply is tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from rammendo.model.records import Request
from rammendo.model.settings import Settings
from rammendo.store.run import StoredRun
from rammendo.util.seeded import digest, spread

T = TypeVar("T")
PAGES, OTHER_PAGES = 25, 10
CONTROL_SAMPLE = 5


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


def control_sample(run: StoredRun) -> list[str]:
    """The findings on which the controls are tried."""
    causes = [(request.finding_ids[0], request.rule, request.site) for request in run.read(Request)]
    order = spread(causes, run.manifest.settings.seed, lambda c: c[0], [lambda c: c[1], lambda c: c[2]])
    return [finding_id for finding_id, _, _ in order[:CONTROL_SAMPLE] if run.manifest.settings.questions.tries_controls]
