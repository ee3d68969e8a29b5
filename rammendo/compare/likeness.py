"""The clues by which a finding is known again in another run. Each is a checksum, so a baseline stays small."""

import re
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from rammendo.compare.parts import Parts, parts_of
from rammendo.compare.places import TreePlace

NEAR = 24
OPENING = 59
CONTAINER_TAGS = 6
LONGEST_WORDS = 8
CLASSES = re.compile(r' class="([^"]*)"')
LINK_HOST = re.compile(r'<[^>]*? href="(?:https?:)?//(?:www\.)?([^/":?#]+)')
TAG = re.compile(r"<[^>]*>")
DIGITS = re.compile(r"\d+")
# These read Traits.attributes. A link within the page names an id too.
IDS = re.compile(r"(?:^| )(?:(?:id|for|data-testid)=|href=#|href=(?= |$))(\S*)")
ANCHOR = re.compile(r"(?:^| )id=[^\s\d]+(?= |$)")
KIND_ONLY = re.compile(r"(?:\s*(?:role|type)=\S*|\s*[\w-]+=[#/]?(?=\s|$))*")
HASHES = re.compile(r"\b(?=[a-f]*\d)[a-f0-9]{8,}\b|(?<==)(?=[a-zA-Z]*\d)[a-zA-Z0-9]{8,}(?=[& ]|$)")
WORDS = re.compile(r"[_-]*[A-Za-z][a-z]*(?:(?:[_-]+[A-Za-z]|[A-Z][a-z]{2})[a-z]*)*")
ONE_TO_A_PAGE = ("html", "body", "main")


class Likeness(NamedTuple):
    # Its tag, stable attributes and text.
    what: int
    # The same without ids and hashes.
    bare: int
    # The same without ids, and without the numbers in its text.
    wording: int
    # `bare`, plus the ids that look chosen by a person and not generated.
    signed: int
    # Whether `what` holds more than a tag, role or type, and whether `bare` does.
    named: int
    bare_named: int
    # Whether only a hand-written id tells it from others.
    chosen_id: int
    # The host that it links to, and its classes that are not hashes.
    host: int
    look: int
    # For an element with many inside it: its own tag and attributes, and its longest words. Otherwise 0.
    shell: int
    content: int
    # Whether it is so large that its children were left out.
    huge: int
    # Its own tag and attributes, if they include an id with no number in it. Otherwise 0.
    anchor: int
    # Where it is: its landmark, all the text around it, and the phrase and the word on each side (0 for none).
    landmark: int
    around: int
    before: int
    after: int
    word_before: int
    word_after: int
    # The start of its opening tag. A baseline does not store it, since its excerpt gives it.
    opening: int = 0
    parts: Parts = Parts()


def checksum(text: str) -> int:
    return crc32(text.encode())


def opening_of(html: str) -> int:
    return checksum(" ".join(html[: 4 * OPENING].split())[:OPENING].partition(">")[0])


def quick_keys(finding: dict[str, Any]) -> tuple[int, int]:
    """Checksums of its traits with the text around it, and of its traits alone if it has words or a picture (or 0)."""
    traits, where = finding["traits"], finding["surroundings"]
    link = "href=" in traits["attributes"] and LINK_HOST.match(finding["html"])
    alone = checksum("\0".join(traits.values()) + (link[1] if link else ""))
    placed = crc32(f"{where['textBefore']}\0{where['textAfter']}".encode(), alone)
    return placed, alone if traits["text"] or "src=" in traits["attributes"] else 0


@lru_cache(maxsize=4096)
def _look(classes: str) -> int:
    return checksum(" ".join(sorted({name for name in classes.split() if WORDS.fullmatch(name)})))


@lru_cache(maxsize=4096)
def _read_attributes(attributes: str) -> tuple[list[str], str, bool]:
    """Its ids, its other attributes, and whether those say more than what kind of element it is."""
    rest = IDS.sub("", attributes).strip()
    return IDS.findall(attributes), rest, not KIND_ONLY.fullmatch(rest)


def likeness_of(finding: dict[str, Any], place: TreePlace) -> Likeness:
    """`finding` is a line of findings.jsonl."""
    traits, where, html = finding["traits"], finding["surroundings"], finding["html"]
    tag, attributes, text = traits["tag"], traits["attributes"], traits["text"]
    before, after = where["textBefore"], where["textAfter"]
    ids, without_ids, more_than_kind = _read_attributes(attributes)
    bare, hashes = f"{without_ids}\0{text}", 0
    if numbered := DIGITS.search(bare):
        bare, hashes = HASHES.subn("", bare)
    telling = bool(text) or tag in ONE_TO_A_PAGE or more_than_kind
    container = finding["childrenOmitted"] or html.count("<") >= CONTAINER_TAGS
    words = sorted(sorted(set(TAG.sub(" ", html).split())), key=len)[-LONGEST_WORDS:] if container else ()
    link, chosen = LINK_HOST.match(html), [name for name in ids if WORDS.fullmatch(name)]
    return Likeness(
        checksum(f"{tag}\0{attributes}\0{text}"),
        checksum(f"{tag}\0{bare}"),
        checksum(f"{tag}\0{without_ids}\0{DIGITS.sub('0', text) if numbered else text}"),
        checksum("\0".join([tag, bare, *chosen])),
        int(telling or any(ids)),
        int(telling and not hashes),
        int(not telling and bool(chosen)),
        checksum(link[1].lower()) if link else 0,
        _look(" ".join(CLASSES.findall(html, 0, 400))),
        checksum(f"{tag}\0{without_ids}") if container else 0,
        checksum(" ".join(words)),
        int(finding["childrenOmitted"]),
        checksum(f"{tag}\0{attributes}") if ids and ANCHOR.search(attributes) else 0,
        checksum(traits["landmark"]),
        checksum(f"{before}\0{after}"),
        checksum(before[-NEAR:]),
        checksum(after[:NEAR]),
        checksum(before[-NEAR:].rpartition(" ")[2]),
        checksum(after[:NEAR].partition(" ")[0]),
        opening_of(html),
        parts_of(finding, place),
    )
