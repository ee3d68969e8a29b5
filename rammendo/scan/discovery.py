"""Finds more pages of the listed sites, in sitemaps and by their links. Whatever it leaves out is counted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from rammendo.model.records import Note, Page
from rammendo.model.settings import Discovery
from rammendo.model.values import PageStatus
from rammendo.scan.addresses import BadAddress, address_of, listed_url, mapped_url
from rammendo.scan.fetch import Fetcher, FetchError
from rammendo.scan.lists import read_list
from rammendo.scan.page_list import PageList
from rammendo.store.frozen import Link
from rammendo.util.errors import UsageError
from rammendo.util.urls import LOCAL_DOMAIN, host_of, origin_of, site_of

DEFAULT_MAX_PAGES = 50
SITEMAPS = 1000
LOGOUT = re.compile(
    r"(?<![a-z])(log|sign)[-_ +]?(me[-_ ])?(out|off)|end[-_]?session|sessions?/(destroy|delete)|abmeld|ausloggen"
    r"|d[ée]connex|d[ée]connect|cerrar[-_ ]sesi|uitloggen|afmelden|wyloguj|logga[-_ ]ut"
    r"|^(esci|sair|salir)$|выйти|выход|ログアウト|退出|登出|注销|로그아웃",
    re.IGNORECASE,
)
NOT_PAGES = re.compile(
    r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|csv|txt|xml|rss|json|ics|vcf|zip|gz|tar|7z|dmg|exe|msi|apk|jpe?g|png|gif|webp|avif|svg|ico"
    r"|mp[34]|webm|mov|wav|ogg|css|js|epub)$",
    re.IGNORECASE,
)


class Robots(NamedTuple):
    """What a site's robots.txt says."""

    allows: Callable[[str], bool]
    sitemaps: list[str]


class PageDiscovery:
    def __init__(self, page_list: PageList, settings: Discovery, fetcher: Fetcher) -> None:
        self._page_list, self._settings, self._fetcher = page_list, settings, fetcher
        self._robots: dict[str, Robots] = {}
        self._sitemaps_read: set[str] = set()
        self._left_out: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._logouts: set[str] = set()
        self._destinations: dict[str, str] = {}

    def notes(self) -> list[Note]:
        counts = {
            key: sum(one not in self._page_list for one in addresses) for key, addresses in self._left_out.items()
        }
        return [
            Note(
                kind="left_out",
                detail=f"{site}: {count:,} {'address' if count == 1 else 'addresses'} {why}",
                count=count,
            )
            for (site, why), count in sorted(counts.items())
            if count
        ]

    def take_mapped(self, url: str, where: str) -> None:
        """A page of a sitemap that the user listed. They asked for it, so robots.txt does not apply."""
        url = mapped_url(url, self._settings.map_origins)
        self._offer(url, where, site_of(url), limit=self._settings.max_pages)

    def read_listed_sitemap(self, url: str, where: str) -> None:
        self._read_sitemap(url, where, self.take_mapped)

    def read_site_sitemaps(self, origins: Iterable[str]) -> None:
        for origin in sorted(origins):
            if host_of(origin).endswith(LOCAL_DOMAIN):
                continue  # every page of a folder is listed already
            take = partial(self._take_from_sitemap, origin)
            named = self._robots_of(origin).sitemaps
            for url in named or [f"{origin}/sitemap.xml"]:
                self._read_sitemap(url, f"--sitemap {origin}", take, guessed=not named)

    def _take_from_sitemap(self, origin: str, url: str, where: str) -> None:
        url, site = mapped_url(url, self._settings.map_origins), site_of(origin)
        if site_of(url) == site or site_of(url) == self._destination_of(origin):
            self._discover(url, where, site, depth=0)
        else:
            remedy = f"--map-origin {origin_of(url)}={origin} would scan them on this one"
            self._leave_out(site, address_of(url), f"in its sitemap lead to another site, {site_of(url)}; {remedy}")

    def _destination_of(self, origin: str) -> str:
        """The site that an origin's home page redirects to, which is then the same site under another name."""
        if origin not in self._destinations:
            try:
                self._destinations[origin] = site_of(self._fetcher.destination(f"{origin}/"))
            except FetchError:
                self._destinations[origin] = site_of(origin)
        return self._destinations[origin]

    def follow(self, pages: list[tuple[Page, tuple[Link, ...]]]) -> list[Page]:
        """The new pages that one level of a crawl links to. Near --max-pages, links on earlier pages win."""
        for page, links in pages:
            self._page_list.mark_reached(page)
            self._logouts |= {self._target(link) for link in links if link.acts or LOGOUT.search(link.label)}
        found = []
        for page, links in pages:
            # A listed address may redirect to another host. What is found there belongs to the site that was listed.
            hosts = {page.site, site_of(page.address), site_of(page.final_url or page.address)}
            for target in map(self._target, links):
                if target and site_of(target) in hosts:
                    found.append(self._discover(target, f"link on {page.url}", page.site, page.depth + 1))
        return [page for page in found if page]

    def _target(self, link: Link) -> str:
        return address_of(mapped_url(link.url, self._settings.map_origins)) if origin_of(link.url) else ""

    def _discover(self, url: str, where: str, site: str, depth: int) -> Page | None:
        address = address_of(url)
        parts = urlsplit(address)
        if address in self._page_list or self._is_alias(address):
            return None
        if address in self._logouts or LOGOUT.search(unquote(f"{parts.path}?{parts.query}")):
            return self._leave_out(site, address, "would log out or change something")
        if NOT_PAGES.search(parts.path):
            return self._leave_out(site, address, "lead to files, not pages")
        is_local = host_of(address).endswith(LOCAL_DOMAIN)
        if not is_local and not self._robots_of(origin_of(address) or "").allows(address):
            return self._leave_out(site, address, "are closed by robots.txt")
        return self._offer(
            url, where, site, self._settings.max_pages or DEFAULT_MAX_PAGES, depth=depth, discovered=True
        )

    def _is_alias(self, address: str) -> bool:
        twin = address.removesuffix("index.html") if address.endswith("/index.html") else address + "index.html"
        return twin in self._page_list

    def _offer(
        self, url: str, where: str, site: str, limit: int | None, depth: int = 0, discovered: bool = False
    ) -> Page | None:
        address = address_of(url)
        wanted, unwanted = self._settings.include_urls, self._settings.exclude_urls
        if (wanted and not _matches(address, wanted)) or _matches(address, unwanted):
            return self._leave_out(site, address, "do not pass --include-url and --exclude-url")
        if limit is not None and self._page_list.per_site[site] >= limit:
            return self._leave_out(site, address, f"are past --max-pages {limit}")
        return self._page_list.add(url, where, site=site, depth=depth, discovered=discovered)

    def _leave_out(self, site: str, address: str, why: str) -> Page | None:
        self._left_out[site, why].add(address)
        return None

    def _read_sitemap(self, url: str, where: str, take: Callable[[str, str], object], guessed: bool = False) -> None:
        waiting = [(url, where)]
        while waiting:
            url, where = waiting.pop(0)
            url = mapped_url(url, self._settings.map_origins)
            if url in self._sitemaps_read:
                continue
            if len(self._sitemaps_read) >= SITEMAPS:
                self._page_list.refuse(url, where, f"past the limit of {SITEMAPS:,} sitemaps")
                continue
            self._sitemaps_read.add(url)
            try:
                listing = read_list(self._fetcher.get(url), url)
            except (FetchError, UsageError) as error:
                if guessed and (isinstance(error, UsageError) or error.status == 404):
                    self._page_list.note("no_sitemap", f"{site_of(url)} has no readable sitemap: {error}")
                else:
                    self._page_list.refuse(url, where, f"the sitemap could not be read: {error}", _status_of(error))
                continue
            guessed = False
            if not listing.entries and not listing.ignored:
                self._page_list.note("list_ignored", f"{url} lists no pages")
            for detail in listing.ignored:
                self._page_list.note("list_ignored", detail)
            for entry in listing.entries:
                try:
                    found = (listed_url(entry.text), f"{url}:{entry.line}")
                except BadAddress as error:
                    self._page_list.refuse(entry.text, f"{url}:{entry.line}", str(error))
                    continue
                if entry.is_sitemap:
                    waiting.append(found)
                else:
                    take(*found)

    def _robots_of(self, origin: str) -> Robots:
        if origin not in self._robots:
            from protego import Protego

            try:
                text = self._fetcher.get(f"{origin}/robots.txt").decode("utf-8-sig", errors="replace")
            except FetchError as error:
                # RFC 9309: a missing file allows everything, and an unreachable one allows nothing.
                missing = error.status is not None and error.status < 500
                text = "" if missing else "User-agent: *\nDisallow: /"
                if not missing:
                    self._page_list.note(
                        "robots_unreachable", f"{origin}/robots.txt: {error}, so nothing was discovered there"
                    )
            rules = Protego.parse(text)
            self._robots[origin] = Robots(lambda url: bool(rules.can_fetch(url, "rammendo")), list(rules.sitemaps))
        return self._robots[origin]


def _status_of(error: FetchError | UsageError) -> PageStatus:
    if isinstance(error, UsageError):
        return PageStatus.FAILED
    return PageStatus.HTTP_ERROR if error.status else PageStatus.UNREACHABLE


def _matches(address: str, patterns: tuple[str, ...]) -> bool:
    """A pattern with `*` must match the whole URL or the whole path. One without is looked for anywhere in the URL."""
    parts = urlsplit(address)
    spellings = (address, parts.path, f"{parts.path}?{parts.query}", unquote(parts.path))
    return any(
        fnmatchcase(spelling, pattern.replace("?", "[?]")) if "*" in pattern else pattern in spelling
        for pattern in patterns
        for spelling in spellings
    )
