"""Serves local folders on loopback, each under a host name of its own so that no URL holds a port."""

import mimetypes
import os
import re
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from rammendo.scan.single_files import UNKNOWN_TYPE, Grant, grant_for
from rammendo.store.run import is_run
from rammendo.util.urls import LOCAL_DOMAIN, WITHHELD

EXAMPLE = Path(__file__).parent.parent / "example"
# The example site's booking widget, which stands in for a vendor on a second origin.
VENDOR_HOST = f"tablebook.{LOCAL_DOMAIN}"
# Only the browser contexts of local pages send this in their user agent, which a page cannot change.
# So a remote page in the same run cannot read the folders.
LOCAL_AGENT = "rammendo-local-files"
# Before a folder's host name, it names the other origin from which a single page gets its pictures.
MEDIA_PREFIX = "media."
PAGE_ENDINGS = (".html", ".htm", ".xhtml")
# Python's own table. The module's functions also read the machine's, and Windows may call a script plain text.
TYPES = mimetypes.MimeTypes()
for ending, kind in {
    ".xhtml": "application/xhtml+xml",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".cjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
    ".eot": "application/vnd.ms-fontobject",
    ".vtt": "text/vtt",
    ".ogg": "audio/ogg",
    ".m4a": "audio/mp4",
}.items():
    TYPES.add_type(kind, ending)


def _name_of(folder: Path, depth: int = 1) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(folder.parts[-depth:]).lower()).strip("-")[:50].strip("-") or "site"


def namesakes(folders: Collection[str]) -> dict[str, str]:
    """For each folder that shares its name with another, a name with as many of its parents as tell them apart."""
    names: dict[str, str] = {}
    for _, group in groupby(sorted(map(Path, folders), key=_name_of), _name_of):
        if len(alike := list(group)) > 1:
            depths = range(2, max(len(one.parts) for one in alike) + 1)
            depth = next((n for n in depths if len({_name_of(one, n) for one in alike}) == len(alike)), 1)
            names |= {str(one): _name_of(one, depth) for one in alike}
    return names


def host_for(folder: Path, taken: Mapping[str, str], name: str | None = None) -> str:
    name = name or _name_of(folder)
    hosts = (f"{name}{f'-{number}' if number > 1 else ''}.{LOCAL_DOMAIN}" for number in range(1, len(taken) + 3))
    return next(host for host in hosts if taken.get(host, str(folder)) == str(folder) and host != VENDOR_HOST)


def address_in(host: str, relative: Path) -> str:
    return f"http://{host}/{quote(relative.as_posix(), errors='surrogateescape')}"


def pages_in(folder: Path) -> list[Path]:
    """Without what is hidden, packages, and the reports of runs that are kept in the folder."""
    found: list[Path] = []
    for parent, children, names in os.walk(folder):
        here = Path(parent)
        children[:] = [
            name for name in children if not (name.startswith(".") or name == "node_modules" or is_run(here / name))
        ]
        pages = (name for name in names if name.lower().endswith(PAGE_ENDINGS) and not name.startswith("."))
        found += ((here / name).relative_to(folder) for name in pages)
    return sorted(found)


def _find(root: Path, path: str) -> Path | None:
    """Hidden files, and links that lead out of the folder, are not served."""
    parts = [part for part in unquote(path, errors="surrogateescape").split("/") if part]
    if any(part.startswith(".") or "\0" in part or "\\" in part for part in parts):
        return None
    wanted = root.joinpath(*parts)
    for candidate in (wanted, wanted / "index.html", Path(f"{wanted}.html")):
        with suppress(OSError):
            if candidate.is_file() and candidate.resolve().is_relative_to(root.resolve()):
                return candidate
    return None


def file_served(folders: Mapping[str, str], url: str) -> Path | None:
    """The file that the server would send for an address in one of the folders."""
    return _find(Path(folders[urlsplit(url).hostname or ""]), urlsplit(url).path)


def _type_of(file: Path) -> str:
    """Chrome saves a page's scripts under names such as app.js.download."""
    return TYPES.guess_type(file.name.removesuffix(".download"))[0] or UNKNOWN_TYPE


def _content_type(file: Path, body: bytes) -> str:
    kind = _type_of(file)
    declares = re.search(rb"<meta[^>]+charset|^@charset", body[:4096], re.IGNORECASE)
    if kind.startswith("text/") and not declares:
        with suppress(UnicodeError):  # a real server would say so; left alone, the browser guesses Windows-1252
            body.decode()
            return f"{kind}; charset=utf-8"
    return kind


def _is_an_apps_shell(page: bytes) -> bool:
    """Whether scripts draw all of it."""
    parsed = LexborHTMLParser(page)
    has_script = parsed.css_first("script[src]") is not None
    parsed.strip_tags(["script", "noscript", "style"])
    return has_script and parsed.body is not None and not parsed.body.text(strip=True)


@contextmanager
def serve(folders: Mapping[str, str], single_file_hosts: Collection[str] = ()) -> Iterator[int | None]:
    """Yields the port, or None if there is nothing to serve."""
    if not folders:
        yield None
        return
    roots = {VENDOR_HOST: EXAMPLE / "tablebook", **{host: Path(folder) for host, folder in folders.items()}}

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def do_GET(self) -> None:
            with suppress(ConnectionError):  # the browser dropped the request
                self._answer()

        def _answer(self) -> None:
            asked_of, path = self.headers.get("Host", ""), urlsplit(self.path).path
            host = asked_of.removeprefix(MEDIA_PREFIX)
            if host not in roots or LOCAL_AGENT not in self.headers.get("User-Agent", ""):
                return self._send(403)
            file = _find(roots[host], path)
            if file is None:
                return self._send(404)
            grant = self._grant(file) if host in single_file_hosts else Grant()
            if grant is None or (host != asked_of and not grant.from_elsewhere):
                return self._send(WITHHELD)
            if grant.from_elsewhere and host == asked_of:
                return self._send(307, {"Location": f"http://{MEDIA_PREFIX}{host}{self.path}"})
            if file.name == "index.html" and not path.endswith(("/", "/index.html", "/index")):
                return self._send(301, {"Location": f"/{path.strip('/')}/"})
            try:
                body = file.read_bytes()
            except OSError:
                return self._send(403)
            if path.endswith("/index.html") and _is_an_apps_shell(body):  # its router knows only the folder's address
                return self._send(302, {"Location": "./" + self.path.removeprefix(path)})
            # Without Vary, a script could read from the cache what was given for another use.
            headers = {"Content-Type": _content_type(file, body), "Vary": "Sec-Fetch-Dest", **grant.headers}
            if host not in single_file_hosts:  # a browser's cache lasts for one scan at most
                headers |= {"Cache-Control": "max-age=3600", "ETag": f'"{zlib.crc32(body)}"'}
            return self._send(200, headers, body)

        def _grant(self, file: Path) -> Grant | None:
            use, asker = self.headers.get("Sec-Fetch-Dest", ""), self.headers.get("Sec-Fetch-Site")
            return grant_for(_type_of(file), use, asked_by_user=asker == "none")

        def _send(self, status: int, headers: Mapping[str, str] = {}, body: bytes = b"") -> None:
            self.send_response(status)
            for name, value in {**headers, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
