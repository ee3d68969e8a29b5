"""`--since`: takes over from an earlier run the pages that would be sent the same responses today."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

from rammendo.model.records import Call, Finding, Note, Page, Undecided
from rammendo.model.settings import Manifest
from rammendo.model.values import CallKind, CallStatus, FrameStatus, PageStatus
from rammendo.scan.config import site_of_address
from rammendo.scan.findings import Scanned
from rammendo.scan.secrets import Secrets
from rammendo.scan.unchanged import ResponseChecker
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter, now
from rammendo.util.errors import DamagedRunError
from rammendo.util.urls import host_of
from rammendo.workers.progress import Progress
from rammendo.workers.scan_job import Visited

OfPage = TypeVar("OfPage", Finding, Undecided)
# Notes that say a page's recording is not whole, or that another load could end otherwise.
UNSETTLED = frozenset(
    "loading_indicator not_recorded requests_pending resource_not_frozen response_not_recorded retried "
    "rule_crashed variant_not_scanned".split()
)
UNSETTLED_FRAMES = (FrameStatus.TIMEOUT, FrameStatus.FAILED)


def why_not_reusable(old: Manifest, new: Manifest) -> str | None:
    """What differs for the whole run. The settings of each page's site are compared page by page."""

    def conditions(manifest: Manifest) -> dict[str, object]:
        versions, scan = manifest.versions, manifest.settings.scan
        return {
            **{f"version of {name}": getattr(versions, name) for name in ("rammendo", "playwright", "browser")},
            "version of axe": versions.axe_sha256,
            "set of rules": manifest.enabled_rules,
            "--markup-cap": scan.markup_cap,
            "--local-only": scan.local_only,
            "--variant": scan.variants,
            "--timeout": scan.timeout,
            "choice of files and folders": scan.single_file_hosts,
            "--inject-fault": manifest.settings.faults,
        }

    was, is_now = conditions(old), conditions(new)
    return next((f"it was made with another {name}" for name in was if was[name] != is_now[name]), None)


class Reuse:
    def __init__(self, earlier: StoredRun, run: RunWriter, secrets: Secrets) -> None:
        self._earlier, self._run, self._secrets = earlier, run, secrets
        why = why_not_reusable(earlier.manifest, run.manifest)
        self.notes = [Note(kind="not_reused", detail=f"{earlier.folder.name}: {why}")] if why else []
        self._pages = {} if why else {page.address: page for page in earlier.read(Page) if _is_settled(page)}
        self._copied: set[str] = set()

    async def take_over(self, pages: Sequence[Page], progress: Progress) -> list[Visited]:
        """Those of the pending pages that are unchanged, with their blobs put in the run."""
        known = [page for page in pages if page.address in self._pages and self._has_same_settings(page)]
        if not known:
            return []
        scan = self._run.manifest.settings.scan
        turns = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(scan.per_host))

        async def is_taken(page: Page) -> bool:
            async with turns[host_of(page.address)]:
                taken = await asyncio.to_thread(self._take_if_unchanged, self._pages[page.address], checker)
            progress.advance()
            return taken

        progress.stage("Looking for changes", len(known))
        with ExitStack() as stack:
            checker = ResponseChecker(scan, self._secrets, stack)
            answers = await asyncio.gather(*map(is_taken, known))
        return list(self._visits([page for page, taken in zip(known, answers, strict=True) if taken]))

    def _has_same_settings(self, page: Page) -> bool:
        was, is_now = (site_of_address(run.manifest.settings.scan, page.address) for run in (self._earlier, self._run))
        if was != is_now:
            detail = f"{self._earlier.folder.name}: it has other settings for {page.site}"
            self.notes = list(dict.fromkeys([*self.notes, Note(kind="not_reused", detail=detail)]))
        return was == is_now and self._pages[page.address].identity == page.identity

    def _take_if_unchanged(self, page: Page, checker: ResponseChecker) -> bool:
        blobs, copies = self._earlier.blobs, page.frozen_copies().values()
        try:
            frozen = [FrozenPage.load(blobs, name) for name in copies]
            if not all(map(checker.is_unchanged, frozen)):
                return False
            names = {*copies, *filter(None, [page.traces]), *(name for one in frozen for name in one.blob_names())}
            for name in names - self._copied:
                self._run.blobs.take(blobs, name)
                self._copied.add(name)
        except DamagedRunError:  # then it is scanned
            return False
        return True

    def _visits(self, pages: Sequence[Page]) -> Iterator[Visited]:
        by_old_url = {self._pages[page.address].url: page for page in pages}
        findings, undecided = self._by_page(Finding, by_old_url), self._by_page(Undecided, by_old_url)
        for page in pages:
            listing = {name: getattr(page, name) for name in Page.LISTING}
            taken = self._pages[page.address].model_copy(update={**listing, "reused": True})
            detail = f"unchanged since {self._earlier.folder.name}"
            call = Call(number=0, kind=CallKind.PAGE, subject=page.url, status=CallStatus.OK, detail=detail, time=now())
            own = tuple(one.model_copy(update={"site": page.site}) for one in findings[page.url])
            yield Visited(Scanned(taken, own, tuple(undecided[page.url])), [call])

    def _by_page(self, kind: type[OfPage], by_old_url: dict[str, Page]) -> defaultdict[str, list[OfPage]]:
        """Under the URL that each page is listed with now."""
        found = defaultdict[str, list[OfPage]](list)
        for record in self._earlier.read(kind) if by_old_url else ():
            if page := by_old_url.get(record.url):
                found[page.url].append(record.model_copy(update={"url": page.url}))
        return found


def _is_settled(page: Page) -> bool:
    frames = (*page.frames, *(frame for variant in page.variants for frame in variant.frames))
    return (
        page.status is PageStatus.SCANNED
        and UNSETTLED.isdisjoint(note.kind for note in page.notes)
        and not any(frame.status in UNSETTLED_FRAMES for frame in frames)
    )
