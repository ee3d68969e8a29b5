"""From sources to listed pages, and from listed pages to findings."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import count

from rammendo.model.records import Note, Page
from rammendo.model.settings import ScanSettings, Shard
from rammendo.model.values import PageStatus
from rammendo.pipeline.stages.read_ahead import reading_ahead
from rammendo.pipeline.stages.reuse import Reuse
from rammendo.scan.addresses import address_of
from rammendo.scan.discovery import PageDiscovery
from rammendo.scan.fetch import Fetcher
from rammendo.scan.page_list import PageList
from rammendo.scan.secrets import Secrets
from rammendo.scan.sources import Sources
from rammendo.store.frozen import FrozenPage, Link
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter
from rammendo.util.errors import UsageError
from rammendo.util.seeded import digest
from rammendo.workers.interface import Workers
from rammendo.workers.progress import Progress
from rammendo.workers.scan_job import ScanJob, Visited


def _finder(page_list: PageList, settings: ScanSettings, secrets: Secrets) -> PageDiscovery:
    return PageDiscovery(page_list, settings.discovery, Fetcher(settings, secrets))


def list_pages(sources: Sources, settings: ScanSettings, secrets: Secrets) -> tuple[list[Page], list[Note]]:
    """The listed pages, with those of their sitemaps."""
    finder, origins = _finder(sources.page_list, settings, secrets), sources.origins(settings.discovery.map_origins)
    for url, where in sources.mapped:
        finder.take_mapped(url, where)
    for url, where in sources.sitemaps:
        finder.read_listed_sitemap(url, where)
    if settings.discovery.sitemap:
        finder.read_site_sitemaps(origins)
    return list(sources.page_list.pages.values()), [*sources.page_list.notes, *finder.notes()]


def take_shard(pages: list[Page], shard: Shard, whole_sites: bool) -> tuple[list[Page], Shard]:
    """Pages, or whole sites, are dealt out in sorted order."""
    units = sorted({page.site if whole_sites else page.identity for page in pages})
    mine = set(units[shard.index - 1 :: shard.count])
    taken = [page for page in pages if (page.site if whole_sites else page.identity) in mine]
    return taken, shard.model_copy(update={"listing": digest(sorted(page.url for page in pages))})


async def scan_pages(
    run: RunWriter, workers: Workers, secrets: Secrets, progress: Progress, since: StoredRun | None = None
) -> list[Note]:
    """Scans what is pending, and then crawls level by level. Returns the notes for the whole run."""
    settings = run.manifest.settings.scan
    secrets.check(settings, (page.address for page in run.read(Page) if page.pending and not page.discovered))
    reuse = Reuse(since, run, secrets) if since else None
    scan_pending = partial(_scan_pending, run, workers, secrets, progress, reuse)
    await scan_pending()
    notes = await _crawl(run, secrets, scan_pending) if settings.discovery.crawl else []
    return [*notes, *(reuse.notes if reuse else ())]


async def _crawl(run: RunWriter, secrets: Secrets, scan_pending: Callable[[], Awaitable[None]]) -> list[Note]:
    # A resumed crawl walks the same levels again, from the frozen pages, and so makes the same choices.
    page_list = PageList(run.read(Page))
    finder = _finder(page_list, run.manifest.settings.scan, secrets)
    for depth in count():
        level = [page for page in run.read(Page) if page.depth == depth]
        if not level:
            break
        linked = [(page, _links(run, page)) for page in level]
        run.append(*finder.follow(linked))
        await scan_pending()
    return [*page_list.notes, *finder.notes()]


def _links(run: RunWriter, page: Page) -> tuple[Link, ...]:
    """Those of every variant, since a menu may be drawn only once it is opened."""
    return tuple(link for frozen in page.frozen_copies().values() for link in FrozenPage.load(run.blobs, frozen).links)


async def _scan_pending(
    run: RunWriter, workers: Workers, secrets: Secrets, progress: Progress, reuse: Reuse | None
) -> None:
    settings = run.manifest.settings
    pages = [page for page in run.read(Page) if page.pending]
    if not pages:
        return
    if settings.seed % 2:  # so that `sweep` can show that the order does not matter
        pages.reverse()

    # Whether a discovered page that redirects is a page of its own is known only once the others have been loaded.
    redirected: list[Visited] = []

    def take(visited: Visited) -> None:
        page = visited.scanned.page
        if page.discovered and _destination(page) not in (None, page.address):
            redirected.append(visited)
        else:
            _keep(run, visited)

    def jobs(of_one_site: list[Page]) -> Iterator[ScanJob]:
        for page in of_one_site:
            try:
                site = secrets.site_for(settings.scan, page.address)
                address = secrets.address_to_load(settings.scan, page.address)
            except UsageError as error:  # a page that was found under a section whose variables are not set
                run.append(page.ended(PageStatus.SKIPPED, str(error).removesuffix(".")))
                progress.advance()
            else:
                yield ScanJob(
                    page, site, settings, run.manifest.enabled_rules, secrets, run.manifest.scan_time, address
                )

    reused = {one.scanned.page.url: one for one in await reuse.take_over(pages, progress)} if reuse else {}
    for visited in reused.values():
        take(visited)
    if pages := [page for page in pages if page.url not in reused]:
        progress.stage("Scanning pages", len(pages))
        by_site = defaultdict(list)
        for page in pages:
            by_site[page.site].append(page)
        with reading_ahead(run.blobs) as read_ahead:

            def take_scanned(visited: Visited) -> None:
                take(visited)
                read_ahead(visited.scanned)
                progress.advance()

            await workers.run_in_series(map(jobs, by_site.values()), run.blobs, take_scanned)
    if redirected:
        _keep_distinct(run, redirected)


def _keep(run: RunWriter, visited: Visited) -> None:
    scanned = visited.scanned
    run.append(*(call.model_copy(update={"number": run.next_call_number()}) for call in visited.calls))
    run.append(*scanned.findings)
    run.append(*scanned.undecided)
    run.append(scanned.page)


def _destination(page: Page) -> str | None:
    return address_of(page.final_url) if page.final_url and page.status is PageStatus.SCANNED else None


def _keep_distinct(run: RunWriter, redirected: Sequence[Visited]) -> None:
    """A page that leads where another one does becomes an alias of that one, and its findings are not kept again."""
    owners = {_destination(page): page.url for page in run.read(Page)}
    aliases: dict[str, list[Page]] = defaultdict(list)
    for visited in sorted(redirected, key=lambda visited: visited.scanned.page.url):
        page = visited.scanned.page
        owner = owners.setdefault(_destination(page), page.url)
        if owner == page.url:
            _keep(run, visited)
            continue
        aliases[owner].append(page)
        loaded = {"subject": owner, "detail": f"loaded as {page.url}"}
        run.append(*(call.model_copy(update={"number": run.next_call_number(), **loaded}) for call in visited.calls))
    dropped = {page.url for pages in aliases.values() for page in pages}
    kept = [
        page.model_copy(update={"aliases": (*page.aliases, *(alias.address for alias in aliases.get(page.url, ())))})
        for page in run.read(Page)
        if page.url not in dropped
    ]
    run.replace(Page, kept)
