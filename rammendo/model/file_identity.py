"""Which file an address leads to, as checksums that stay the same when a build renames the file."""

import re
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

# The address of the file that an element shows.
SOURCE = re.compile(r' (?:src|data)="([^"]*)"')
# What bundlers add to a file's name: eight characters of base64, or a longer run of hexadecimal.
BUILD_HASH = re.compile(r"[.-]([\w-]{8})$|[._-]([0-9a-f]{8,})$")
# Eight characters that a person wrote: portrait, photo_12, MenuIcon, 20260131.
WRITTEN = re.compile(r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z]))(?:[-_][A-Za-z][a-z]*|[A-Z][a-z]{2,})*[-_]?\d*|[\d_x-]+")
AS_WRITTEN, INLINE = 0, 0xFF


class FileIdentity(NamedTuple):
    # Without its extension, and without a build's hashes.
    name: int
    folder: int
    # How many hashes were taken out of its name, or INLINE for a data: address.
    form: int


def checksum_of(*texts: str) -> int:
    """0 if they are all empty."""
    return crc32("\0".join(texts).encode()) if any(texts) else 0


def identify_file(url: str) -> FileIdentity:
    if url.startswith("data:"):
        return FileIdentity(checksum_of(url[:200]), 0, INLINE)
    # An image service takes the file as a parameter.
    passed = re.search(r"[?&;]url=([^&]+)", url)
    path, _, query = (unquote(passed[1]) if passed else url).partition("?")
    folder, _, name = re.sub(r"^(https?:)?//[^/]*", "", path).rpartition("/")
    stem, dot, _ = name.rpartition(".")
    if not dot or name.endswith((".php", ".aspx", ".ashx")):  # then the query says which file it is
        return FileIdentity(checksum_of(name, query), checksum_of(folder), AS_WRITTEN)
    form = AS_WRITTEN
    # A build can add its hash to a name that has one.
    while (found := BUILD_HASH.search(stem)) and not WRITTEN.fullmatch(found[1] or found[2]):
        stem, form = stem[: found.start()], form + 1
    return FileIdentity(checksum_of(stem), checksum_of(folder), form)
