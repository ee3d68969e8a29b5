"""The job of scanning one page. However it ends, it ends in a record."""

import asyncio
import time
from dataclasses import dataclass, field
from datetime import datetime

from rammendo.browser.capture.freezing import store_frozen
from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.visit import Capture, VisitSettings, visit
from rammendo.checks.checkers import rules_of
from rammendo.checks.scan_results import ScanResults
from rammendo.model.faults import is_injected
from rammendo.model.records import Call, Note, Page
from rammendo.model.records.findings import AXE
from rammendo.model.settings import Settings, SiteSettings
from rammendo.model.values import CallKind, CallStatus, PageStatus
from rammendo.scan.findings import Scanned, records_of
from rammendo.scan.folders import LOCAL_AGENT
from rammendo.scan.secrets import Secrets
from rammendo.scan.variants import join_variants
from rammendo.store.blobs import Blobs
from rammendo.store.writer import now
from rammendo.util.errors import first_line
from rammendo.util.urls import LOCAL_DOMAIN, host_of, is_loopback, site_of
from rammendo.workers.lane import Lane

NOT_RECORDED = Note(kind="not_recorded", detail="it is private, and is recorded only with --record-private")


@dataclass(frozen=True)
class Visited:
    scanned: Scanned
    # Not numbered yet.
    calls: list[Call] = field(default_factory=list)


@dataclass(frozen=True)
class ScanJob:
    page: Page
    # With its secrets filled in.
    site: SiteSettings
    settings: Settings
    rules: tuple[str, ...]
    secrets: Secrets
    # When the run's scan began.
    time: datetime
    # The address to load, where the page's own has had a secret taken out.
    address: str = ""
    frozen: None = None

    @property
    def host(self) -> str | None:
        host = host_of(self.page.address)
        return None if host.endswith(LOCAL_DOMAIN) else host

    def lost(self, reason: str) -> Visited:
        return Visited(Scanned(self.page.ended(PageStatus.FAILED, reason)))

    async def run(self, lane: Lane, blobs: Blobs) -> Visited:
        page, calls = self.page, list[Call]()
        if self.settings.scan.local_only and not is_loopback(page.address):
            return Visited(Scanned(page.ended(PageStatus.SKIPPED, "it is not on loopback, and --local-only is set")))
        scanned = await self._scan(self.site, lane, blobs, calls)
        if self.settings.scan.variants and scanned.page.status is PageStatus.SCANNED:
            others = {
                name: await self._scan(self.site.in_variant(name), lane, blobs, calls) for name in self.site.variants
            }
            scanned = join_variants(scanned, others)
        return Visited(scanned, calls)

    async def _scan(self, site: SiteSettings, lane: Lane, blobs: Blobs, calls: list[Call]) -> Scanned:
        """One variant, with one retry after a transient failure. Each load is added to `calls`."""
        page, retried = self.page, False
        while True:
            call = Call(number=0, kind=CallKind.PAGE, subject=page.url, status=CallStatus.OK, time=now())
            started, injected = time.monotonic(), is_injected(self.settings, "page", page.url, len(calls))
            outcome = _injected() if injected else await self._visit(page, site, lane, blobs)
            ended = outcome.page if isinstance(outcome, Scanned) else self._refused(page, outcome)
            failure = {} if isinstance(outcome, Scanned) else {"status": CallStatus.ERROR, "detail": ended.reason}
            seconds = round(time.monotonic() - started, 3)
            calls.append(
                call.model_copy(
                    update={"http_status": ended.http_status, "seconds": seconds, "injected": injected, **failure}
                )
            )
            if isinstance(outcome, Scanned):
                return outcome
            if retried or not outcome.transient:
                return Scanned(ended)
            note = Note(kind="retried", detail=f"the first load failed: {ended.reason}")
            page, retried = page.model_copy(update={"notes": (note,)}), True

    def _refused(self, page: Page, refusal: NotScanned) -> Page:
        reason = self.secrets.redact(str(refusal))
        final_url = refusal.final_url and self.secrets.redact_address(refusal.final_url)
        return page.ended(refusal.status, reason, final_url=final_url, http_status=refusal.http_status)

    async def _visit(self, page: Page, site: SiteSettings, lane: Lane, blobs: Blobs) -> Scanned | NotScanned:
        scan, is_private = self.settings.scan, Secrets.is_private(site, page.address)
        order = VisitSettings(
            address=self.address or page.address,
            site=site,
            axe=lane.axe,
            axe_rules=rules_of(AXE, self.rules),
            timeout=scan.timeout,
            local_only=scan.local_only,
            headers=Secrets.headers(site),
            login=self.secrets.logins.get(site.auth or ""),
            records=site.record_private or not is_private,
            agent_suffix="" if self.host else LOCAL_AGENT,
            scan=self.time.isoformat(),
        )
        try:
            capture = await visit(await lane.live_profiles(), order, lane.turns[self.host] if self.host else None)
            if page.discovered and site_of(capture.final_url) not in (page.site, site_of(page.address)):
                return NotScanned(PageStatus.SKIPPED, f"it leads off the site, to {site_of(capture.final_url)}")
            page = page.model_copy(update={"private": is_private})
            if not order.records:
                capture.notes.append(NOT_RECORDED)
            capture = await asyncio.to_thread(self.secrets.redact_capture, capture)
            frozen = await asyncio.to_thread(store_frozen, capture, site, blobs)
            results = await self._check(capture, frozen, lane, blobs)
            return await asyncio.to_thread(
                records_of, page, capture, results, site.own_origins, scan.markup_cap, frozen
            )
        except NotScanned as refusal:
            return refusal
        except OSError:
            raise  # the disk's fault and not the page's, so the run stops and can be resumed
        except Exception as error:  # one page must not take the run down
            return NotScanned(
                PageStatus.FAILED, f"rammendo failed on this page: {type(error).__name__}: {first_line(error)}"
            )

    async def _check(self, capture: Capture, frozen: str, lane: Lane, blobs: Blobs) -> ScanResults:
        async with lane.own_replay(blobs, frozen, self.rules) as replay:
            replay.scanned = self.time
            return await lane.checkers.scan(capture, replay, self.rules)


def _injected() -> NotScanned:
    refusal = NotScanned(
        PageStatus.HTTP_ERROR, "HTTP 503: INJECTED by --inject-fault; nothing was loaded", transient=True
    )
    refusal.http_status = 503
    return refusal
