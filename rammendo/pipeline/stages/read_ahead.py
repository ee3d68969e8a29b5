"""Works out the styles of pages while others are still being scanned. Causes and requests then find that done."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from rammendo.checks.rules import rule_of
from rammendo.model.colour import read_colour
from rammendo.scan.findings import Scanned
from rammendo.store.blobs import Blobs
from rammendo.style.matching import describe_selectors
from rammendo.style.survey import SURVEYS_KEPT, survey_of


@contextmanager
def reading_ahead(blobs: Blobs) -> Iterator[Callable[[Scanned], None]]:
    """Yields the function that takes each scanned page. What is not read when the block ends is left for later."""
    thread, started = ThreadPoolExecutor(1), set[str]()
    # These two are slow only the first time, so that happens while the first page loads.
    thread.submit(read_colour, "black")
    thread.submit(describe_selectors, "html")

    def read(scanned: Scanned) -> None:
        has_colour_findings = any(rule_of(finding.rule).cause == "colour" for finding in scanned.findings)
        if scanned.page.frozen and has_colour_findings and len(started) < SURVEYS_KEPT:
            started.add(scanned.page.frozen)
            thread.submit(_read, blobs, scanned.page.frozen)

    try:
        yield read
    finally:
        thread.shutdown(cancel_futures=True)


def _read(blobs: Blobs, frozen: str) -> None:
    try:
        _ = survey_of(blobs, frozen, 0).uses
    except Exception:  # tracing meets the same error and records it, so it must not find half the work done
        survey_of.cache_clear()
