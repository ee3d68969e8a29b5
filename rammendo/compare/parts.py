"""The parts of an element, each as a checksum, by which it is known again after one of them was edited."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote
from zlib import crc32

from rammendo.compare.places import TreePlace
from rammendo.model.values import REDACTED
from rammendo.scan.identity import LOCATORS, STABLE

ATTRIBUTE = re.compile(rf"(?:^| )({'|'.join((*STABLE, *LOCATORS))})=")
SOURCE = re.compile(r' (?:src|data)="([^"]*)"')
LINKED_FILE = re.compile(r'<[^>]*? href="([^"]*\.(?!html?\b|php\b|aspx?\b)\w{2,5})"')
# What bundlers add to a file's name: eight characters of base64, or a longer run of hexadecimal.
BUILD_HASH = re.compile(r"[.-]([\w-]{8})$|[._-]([0-9a-f]{8,})$")
# Eight characters that a person wrote: portrait, photo_12, MenuIcon, 20260131.
WRITTEN = re.compile(r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z]))(?:[-_][A-Za-z][a-z]*|[A-Z][a-z]{2,})*[-_]?\d*|[\d_x-]+")
# A file's form is the number of hashes in its name, or INLINE for a data: address.
AS_WRITTEN, INLINE = 0, 0xFF


class Parts(NamedTuple):
    """0 stands for a part that it lacks. Only a baseline of an earlier version has no `tag`."""

    path: int = 0
    outline: int = 0
    tag: int = 0
    text: int = 0
    # What it is for: its type and where it leads.
    purpose: int = 0
    ids: int = 0
    field_name: int = 0
    # The file that it shows or links to: its name without a build's hash, its folder, and its form.
    file: int = 0
    folder: int = 0
    form: int = AS_WRITTEN


def _sum(*texts: str) -> int:
    return crc32("\0".join(texts).encode()) if any(texts) else 0


def parts_of(finding: dict[str, Any], place: TreePlace) -> Parts:
    """`finding` is a line of findings.jsonl."""
    traits, html = finding["traits"], finding["html"]
    _, *pieces = ATTRIBUTE.split(traits["attributes"])
    attributes = dict(zip(pieces[::2], pieces[1::2], strict=True))
    source, linked = SOURCE.search(html), LINKED_FILE.match(html)
    # The traits of an element without words give the address of its picture as their text.
    wordless = not re.sub(r"<[^>]*>", "", html).strip() and not finding["childrenOmitted"]
    shown = source[1] if source and wordless else linked[1] if linked else ""
    leads_to = "" if linked and shown == linked[1] else attributes.get("href", "")
    return Parts(
        *place,
        _sum(traits["tag"]),
        0 if wordless and source else _sum(traits["text"]),
        _sum(attributes.get("type", ""), leads_to, attributes.get("action", "")),
        _sum(attributes.get("id", "").replace(REDACTED, ""), attributes.get("data-testid", "")),
        _sum(attributes.get("name", "")),
        *_file(shown),
    )


def parts_in_excerpt(html: str) -> Parts:
    """For a baseline of an earlier version: the file that the element shows, if its address was not cut off."""
    file, folder, form = _file(source[1] if (source := SOURCE.search(html)) else "")
    return Parts(file=file, folder=folder, form=form)


def _file(url: str) -> tuple[int, int, int]:
    if url.startswith("data:"):
        return _sum(url[:200]), 0, INLINE
    # An image service takes the file as a parameter.
    passed = re.search(r"[?&;]url=([^&]+)", url)
    path, _, query = (unquote(passed[1]) if passed else url).partition("?")
    folder, _, name = re.sub(r"^(https?:)?//[^/]*", "", path).rpartition("/")
    stem, dot, _ = name.rpartition(".")
    if not dot or name.endswith((".php", ".aspx", ".ashx")):  # then the query says which file it is
        return _sum(name, query), _sum(folder), AS_WRITTEN
    form = AS_WRITTEN
    # A build can add its hash to a name that has one.
    while (found := BUILD_HASH.search(stem)) and not WRITTEN.fullmatch(found[1] or found[2]):
        stem, form = stem[: found.start()], form + 1
    return _sum(stem), _sum(folder), form


def same_file(old: Parts, new: Parts) -> bool:
    """A build moves files to a folder of its own. Otherwise, one name in two folders is two files."""
    return old.file == new.file and (old.folder == new.folder or old.form != new.form)


def could_be_edited(old: Parts, new: Parts, same_classes: bool) -> bool:
    """Whether one edit explains the difference: new words, another tag, an id or name that it lacked, or a build.

    Another picture, destination, id or field name makes it another element.
    """
    renamed = any(
        one and other and one != other for one, other in ((old.ids, new.ids), (old.field_name, new.field_name))
    )
    inlined = old.file and new.file and (old.form == INLINE) != (new.form == INLINE)
    if not (old.tag and new.tag) or renamed or old.purpose != new.purpose:
        return False
    if not (same_file(old, new) or (inlined and same_classes)):
        return False
    if old.tag == new.tag:
        return old.text == new.text or same_classes
    return old.text == new.text and (bool(old.text) or same_classes)
