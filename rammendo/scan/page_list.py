"""The distinct pages of a run, in the order that they were listed."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from rammendo.model.records import Note, Page
from rammendo.model.values import PageStatus
from rammendo.scan.addresses import address_of, without_password
from rammendo.scan.identity import page_identity
from rammendo.util.urls import site_of


class PageList:
    def __init__(self, pages: Iterable[Page] = ()) -> None:
        self.pages: dict[str, Page] = {}
        self.notes: list[Note] = []
        self.per_site: Counter[str] = Counter()
        self._identities: set[str] = set()
        self._urls: set[str] = set()
        # The addresses that redirect to a page, and those that a page redirects to.
        self._reached: set[str] = set()
        for page in pages:
            self._keep(page)

    def __contains__(self, address: str) -> bool:
        return address in self.pages or address in self._reached

    def add(self, url: str, listed_in: str, address: str | None = None, site: str = "", **fields: Any) -> Page | None:
        """None for a page that is there already. For a local file, `url` is its path and `address` its URL."""
        web_url = address or url
        address = address_of(web_url)
        if address in self.pages:
            return None
        # An identity has no scheme or port, unless only they tell two pages apart.
        identity = page_identity(web_url)
        if identity in self._identities:
            identity = page_identity(web_url, with_origin=True)
        return self._keep(
            Page(
                url=address if url in self._urls else url,
                address=address,
                identity=identity,
                site=site or site_of(address),
                listed_in=listed_in,
                **fields,
            )
        )

    def refuse(self, text: str, listed_in: str, reason: str, status: PageStatus = PageStatus.SKIPPED) -> None:
        """An entry that cannot be scanned is still a record."""
        text = without_password(text)[:500].encode(errors="replace").decode()
        if text not in self._urls:
            page = Page(url=text, address=text, identity=text, site="(not a page)", listed_in=listed_in)
            self._keep(page.ended(status, f"{listed_in}: {reason}"))

    def mark_reached(self, page: Page) -> None:
        if page.final_url and page.status is PageStatus.SCANNED:
            self._reached.add(address_of(page.final_url))

    def note(self, kind: str, detail: str) -> None:
        self.notes.append(Note(kind=kind, detail=detail))

    def _keep(self, page: Page) -> Page:
        self.pages[page.address] = page
        # An alias counted towards --max-pages when it was found, so a resumed crawl must count it too.
        self.per_site[page.site] += 1 + len(page.aliases)
        self._reached.update(page.aliases)
        self._identities.add(page.identity)
        self._urls.add(page.url)
        return page
