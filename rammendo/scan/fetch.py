"""Fetches sitemaps and robots.txt, under the same limits as the browser."""

import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from rammendo import __version__
from rammendo.model.settings import ScanSettings
from rammendo.scan.addresses import address_of
from rammendo.scan.config import site_of_address
from rammendo.scan.secrets import Secrets
from rammendo.util.errors import first_line
from rammendo.util.text_files import LARGEST_FILE
from rammendo.util.urls import host_of, is_loopback, origin_of, resource_url

REDIRECTS = 10


class FetchError(Exception):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Fetcher:
    """One request at a time, so discovery never crowds a host."""

    settings: ScanSettings
    secrets: Secrets

    def get(self, url: str) -> bytes:
        return self._follow(url, read=True)[1]

    def destination(self, url: str) -> str:
        """Where an address leads after its redirects."""
        return self._follow(url, read=False)[0]

    def _follow(self, url: str, read: bool) -> tuple[str, bytes]:
        import httpx2

        timeout = self.settings.timeout
        deadline = time.monotonic() + 2 * timeout
        # Redirects are followed by hand, since each hop has its own headers and must obey --local-only.
        for _ in range(REDIRECTS):
            if not origin_of(url):
                raise FetchError("it redirects to something that is not a web address")
            if self.settings.local_only and not is_loopback(url):
                raise FetchError(f"{host_of(url)} is not on loopback, and --local-only is set")
            url = target = address_of(url)
            headers = {"User-Agent": f"rammendo/{__version__}", **self.secrets.headers_for(self.settings, url)}
            if host_of(url).endswith(".localhost"):  # browsers resolve these themselves; the system might ask DNS
                headers["Host"] = urlsplit(url).netloc
                target = url.replace(host_of(url), "127.0.0.1", 1)
            try:
                client = httpx2.Client(
                    timeout=timeout,
                    trust_env=not is_loopback(url),
                    verify=not site_of_address(self.settings, url).insecure,
                )
                with client, client.stream("GET", target, headers=headers) as response:
                    if response.has_redirect_location:
                        url = resource_url(url, response.headers["location"])
                        continue
                    if not read:
                        return url, b""
                    if not response.is_success:
                        raise FetchError(f"HTTP {response.status_code}", response.status_code)
                    body = bytearray()
                    for chunk in response.iter_bytes():
                        body += chunk
                        if len(body) > LARGEST_FILE:
                            raise FetchError(f"it is larger than the limit of {LARGEST_FILE // 1_000_000} MB")
                        if time.monotonic() > deadline:
                            raise FetchError(f"it was still arriving after {2 * timeout:g} s")
                    return url, bytes(body)
            except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, ImportError) as error:
                raise FetchError(first_line(error)) from error
        raise FetchError("it redirects in a loop")
