"""Turns the command line's SITES (lists, URLs, HTML files and folders) into pages."""

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from rammendo.scan import folders
from rammendo.scan.addresses import BadAddress, is_sitemap, listed_url, mapped_url, tidy, without_password
from rammendo.scan.listing import ListEntry
from rammendo.scan.lists import read_list
from rammendo.scan.page_list import PageList
from rammendo.util.errors import UsageError
from rammendo.util.text_files import LARGEST_FILE, read_bytes
from rammendo.util.urls import origin_of


class Sources:
    """Reads local files only. Remote sitemaps are collected in `sitemaps`, for discovery to fetch."""

    def __init__(self, web_root: Path | None = None, within: Sequence[Path] | None = None) -> None:
        """With `within`, no file outside those folders is read, and no hidden file is taken for a list."""
        self._web_root, self._within = web_root, within
        self._names: dict[str, str] = {}
        self._standard_input = cache(lambda: sys.stdin.buffer.read(LARGEST_FILE + 1))
        self._start()

    def _start(self) -> None:
        self.page_list = PageList()
        self.folders: dict[str, str] = {}
        # The hosts of the folders that the user named, and not only a file in them.
        self.site_hosts: set[str] = set()
        self.listed_folders: dict[str, str] = {}
        # Each as its URL, and where it was listed.
        self.sitemaps: list[tuple[str, str]] = []
        # Pages that a sitemap file names, which the discovery limits apply to.
        self.mapped: list[tuple[str, str]] = []

    def read(self, arguments: Sequence[str], base: Path = Path()) -> None:
        self._read_all(arguments, base)
        # Only now is it known which folders share a name, such as two clients' `public`.
        if names := folders.namesakes(self.folders.values()):
            self._names = names
            self._start()
            self._read_all(arguments, base)

    def _read_all(self, arguments: Sequence[str], base: Path) -> None:
        for argument in arguments:
            try:
                self._read_one(argument, base)
            except BadAddress as error:
                raise UsageError(f"Cannot scan {without_password(argument)!r}: {error}.") from error

    def _read_one(self, argument: str, base: Path) -> None:
        path = _existing(argument, base)
        if argument == "-":
            self._read_list(self._standard_input(), "standard input", base)
        elif path and not _is_local_site(path):
            self._check_reach(path)
            self._read_list(read_bytes(path), argument, path.parent)
        else:
            self._add(tidy(argument), "command line", base)

    def _check_reach(self, path: Path) -> None:
        if self._within is None:
            return
        real = path.resolve()
        inner = [real.relative_to(folder) for folder in self._within if real.is_relative_to(folder)]
        if not inner:
            raise BadAddress(f"it is outside {' and '.join(map(str, self._within))}")
        if all(any(part.startswith(".") for part in one.parts) for one in inner) and not _is_local_site(path):
            raise BadAddress("a hidden file is not read as a list")

    def origins(self, origin_map: Mapping[str, str]) -> set[str]:
        listed = [page.address for page in self.page_list.pages.values() if page.pending]
        in_sitemaps = [mapped_url(url, origin_map) for url, _ in self.sitemaps + self.mapped]
        return {origin for url in [*listed, *in_sitemaps] if (origin := origin_of(url))}

    def _read_list(self, content: bytes, name: str, base: Path) -> None:
        def is_path(text: str) -> bool:
            path = _existing(text, base)
            return bool(path and _is_local_site(path))

        listing = read_list(content, name, is_path)
        refusals = [
            refusal for entry in listing.entries if (refusal := self._take(entry, name, base, listing.from_sitemap))
        ]
        if len(refusals) == len(listing.entries):
            raise UsageError(f"{name} lists no pages" + (f": {refusals[0]}." if refusals else "."))
        for detail in listing.ignored:
            self.page_list.note("list_ignored", detail)

    def _take(self, entry: ListEntry, name: str, base: Path, from_sitemap: bool) -> str | None:
        """Returns why the entry was refused, if it was."""
        where = f"{name}:{entry.line}"
        try:
            if from_sitemap:  # it may come from the site, so it can never name a local file
                (self.sitemaps if entry.is_sitemap else self.mapped).append((listed_url(entry.text), where))
            else:
                self._add(entry.text, where, base)
        except BadAddress as error:
            self.page_list.refuse(entry.text, where, str(error))
            return f"on line {entry.line}, {error}"
        return None

    def _add(self, text: str, where: str, base: Path) -> None:
        if path := _existing(text, base):
            self._add_local(text, path, where)
        elif text.lower().startswith("file:"):
            raise BadAddress("there is no such file")
        elif is_sitemap(url := listed_url(text)):
            self.sitemaps.append((url, where))
        else:
            self.page_list.add(url, where)

    def _add_local(self, text: str, path: Path, where: str) -> None:
        path = Path(os.path.abspath(path))  # noqa: PTH100 (resolve() would follow a linked file out of its folder)
        self._check_reach(path)
        if not _is_local_site(path):
            raise BadAddress("a list can name HTML files and folders, but not other lists")
        root = path if path.is_dir() else path.parent
        if self._web_root:
            root = Path(os.path.abspath(self._web_root))  # noqa: PTH100
        if not path.is_relative_to(root):
            raise BadAddress(f"it is not inside --web-root {self._web_root}")
        files = (
            {f"{text.rstrip('/')}/{page.as_posix()}": path / page for page in folders.pages_in(path)}
            if path.is_dir()
            else {text: path}
        )
        if not files:
            raise BadAddress("the folder holds no HTML file")
        # A file in a folder that is served already is a page of that site.
        if path.is_file():
            root = next((Path(served) for served in self.folders.values() if path.is_relative_to(served)), root)
        self._check_reach(root)
        host = folders.host_for(root, self.folders, self._names.get(str(root)))
        self.folders[host] = str(root)
        if path.is_dir() or self._web_root:
            self.site_hosts.add(host)
        if path.is_dir():
            self.listed_folders[folders.address_in(host, path.relative_to(root))] = text
        for url, file in files.items():
            self.page_list.add(
                url.encode(errors="replace").decode(), where, folders.address_in(host, file.relative_to(root))
            )


def _existing(text: str, base: Path) -> Path | None:
    if text.lower().startswith("file:"):
        from urllib.request import url2pathname

        text = url2pathname(urlsplit(text).path)
    elif "://" in text or not text:
        return None
    try:
        path = base / Path(text).expanduser()
        return path if path.exists() else None
    except (OSError, ValueError, RuntimeError):
        return None  # too long or too odd to be a path


def _is_local_site(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in folders.PAGE_ENDINGS
