"""Asks a site whether it still gives a page the very responses that were recorded."""

import codecs
import hashlib
import threading
from collections import defaultdict
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from rammendo import __version__
from rammendo.browser import limits
from rammendo.model.settings import ScanSettings
from rammendo.scan import folders
from rammendo.scan.config import site_of_address
from rammendo.scan.secrets import Secrets
from rammendo.store.frozen import FailedRequest, FrozenPage
from rammendo.store.recording import Exchange
from rammendo.util.urls import LOCAL_DOMAIN, host_of, is_loopback, resource_url

if TYPE_CHECKING:
    import httpx2


class CurrentResponse(NamedTuple):
    status: int
    headers: "httpx2.Headers"
    # The names that its body would have as a blob: as it came, and as a browser hands it over.
    bodies: frozenset[str]


class ResponseChecker:
    """Each address is asked for once, however many pages use it. Threads may share it. Only GET is ever sent."""

    def __init__(self, settings: ScanSettings, secrets: Secrets, stack: ExitStack) -> None:
        self._settings, self._secrets, self._stack = settings, secrets, stack
        # It compares files and hands none to a page, so nothing is withheld from it.
        self._port = stack.enter_context(folders.serve(settings.folders))
        self._lock = threading.Lock()
        self._clients: dict[tuple[bool, bool], httpx2.Client] = {}
        self._responses: dict[str, CurrentResponse | None] = {}
        self._turns = defaultdict[str, threading.Lock](threading.Lock)

    def is_unchanged(self, page: FrozenPage) -> bool:
        recording = page.recording
        if not recording or page.failed_requests is None or page.has_streams:
            return False
        # A page that has changed costs one request, and nothing that only its old version named is asked for.
        exchanges = sorted(recording.exchanges, key=lambda one: one.url != recording.address)
        if not exchanges or exchanges[0].url != recording.address or any(one.method != "GET" for one in exchanges):
            return False
        is_local = host_of(recording.address) in self._settings.folders
        return all(self._is_same(one, is_local) for one in exchanges) and all(
            self._still_fails(one, is_local) for one in page.failed_requests
        )

    def _is_same(self, was: Exchange, is_local: bool) -> bool:
        now = self._response(was.url, is_local)
        if now is None:
            return False
        if "location" in was.headers:
            target = resource_url(was.url, now.headers.get("location", ""))
            return 300 <= now.status < 400 and target == was.headers["location"]
        return (
            now.status == was.status
            and was.body in now.bodies
            and _media_type(now.headers.get("content-type", "")) == _media_type(was.content_type)
            and now.headers.get("content-security-policy") == was.headers.get("content-security-policy")
        )

    def _still_fails(self, was: FailedRequest, is_local: bool) -> bool:
        if was.status is None:
            return self._is_barred(was.url)
        now = self._response(was.url, is_local) if was.method == "GET" else None
        return now is not None and now.status == was.status

    def _is_barred(self, url: str) -> bool:
        return self._settings.local_only and not is_loopback(url)

    def _response(self, url: str, is_local: bool) -> CurrentResponse | None:
        """None if there is none to be had. Only a local page may read the folders."""
        if self._is_barred(url) or (host_of(url).endswith(f".{LOCAL_DOMAIN}") and not is_local):
            return None
        with self._lock:
            turn = self._turns[url]
        with turn:
            if url not in self._responses:
                self._responses[url] = self._fetch(url)
            return self._responses[url]

    def _fetch(self, url: str) -> CurrentResponse | None:
        import httpx2

        parts, site = urlsplit(url), site_of_address(self._settings, url)
        headers = {"User-Agent": f"rammendo/{__version__}", "Accept-Language": site.view.locale}
        headers |= {"Cache-Control": "no-cache", **self._secrets.headers_for(self._settings, url)}
        if host_of(url).endswith(".localhost"):  # browsers resolve these themselves; the system might ask DNS
            is_folder = host_of(url).endswith(f".{LOCAL_DOMAIN}")
            port = self._port if is_folder else parts.port
            headers |= {"Host": parts.netloc, **({"User-Agent": folders.LOCAL_AGENT} if is_folder else {})}
            url = parts._replace(netloc=f"127.0.0.1:{port}" if port else "127.0.0.1").geturl()
        # Reading the system's certificates takes longer than many requests do.
        client = self._client(is_loopback(url), insecure=site.insecure or parts.scheme == "http")
        try:
            with client.stream("GET", url, headers=headers) as response:
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limits.RECORDING_BYTES:
                        return None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
            return None
        return CurrentResponse(response.status_code, response.headers, _blob_names(bytes(body), response))

    def _client(self, on_loopback: bool, insecure: bool) -> "httpx2.Client":
        import httpx2

        with self._lock:
            if (on_loopback, insecure) not in self._clients:
                client = httpx2.Client(timeout=self._settings.timeout, trust_env=not on_loopback, verify=not insecure)
                self._clients[on_loopback, insecure] = self._stack.enter_context(client)
            return self._clients[on_loopback, insecure]


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _blob_names(body: bytes, response: "httpx2.Response") -> frozenset[str]:
    """A recording holds text as UTF-8. It holds no body of a failed script or picture, which nothing can read."""
    forms = {body, body.removeprefix(codecs.BOM_UTF8)}
    if response.charset_encoding and response.is_success:
        forms = {body.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff").encode()}
        forms |= {body} if response.encoding and codecs.lookup(response.encoding).name == "utf-8" else set()
    if not response.is_success:
        forms.add(b"")
    return frozenset(hashlib.sha256(form).hexdigest() for form in forms)
