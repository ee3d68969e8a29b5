"""Findings page by page, so that no stage holds more of them than one page has."""

from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from rammendo.model.records import Finding, Page
from rammendo.store.run import StoredRun

T = TypeVar("T")

# A job is the unit that is saved, and that lanes share out. A page with more work than this is several jobs.
JOB_SIZE = 60


def findings_by_page(run: StoredRun, wanted: Container[str]) -> Iterator[tuple[str, list[Finding]]]:
    """The wanted findings of each page and variant, with the name of the frozen copy that shows them."""
    pages = {page.url: page for page in run.read(Page)}
    chosen = (finding for finding in run.read(Finding) if finding.id in wanted)
    for (url, variant), findings in groupby(chosen, key=lambda finding: (finding.url, finding.variant)):
        yield pages[url].in_variant(variant).frozen or "", list(findings)


def in_jobs(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    return (tuple(items[start : start + JOB_SIZE]) for start in range(0, len(items), JOB_SIZE))
