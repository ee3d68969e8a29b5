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
    """The wanted findings of each page, with the name of its frozen copy."""
    frozen = {page.url: page.frozen for page in run.read(Page)}
    for url, findings in groupby((f for f in run.read(Finding) if f.id in wanted), key=lambda finding: finding.url):
        yield frozen[url] or "", list(findings)


def in_jobs(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    return (tuple(items[start : start + JOB_SIZE]) for start in range(0, len(items), JOB_SIZE))
