"""Reads a site list, however it was saved: plain text, CSV, a pa11y-ci config, a sitemap or a feed."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from rammendo.scan.addresses import is_url, tidy
from rammendo.scan.listing import ListEntry, Listing
from rammendo.scan.tables import read_lines
from rammendo.util.errors import UsageError
from rammendo.util.nesting import parse_json
from rammendo.util.text_files import decode, well_formed

# By the root element: where its entries are.
SITEMAP_ITEMS = {
    "urlset": "{*}url",
    "sitemapindex": "{*}sitemap",
    "rss": "{*}channel/{*}item",
    "RDF": "{*}item",
    "feed": "{*}entry",
}


def read_list(content: bytes, name: str, is_path: Callable[[str], bool] = lambda _: False) -> Listing:
    """`is_path` tells whether a text names a local file or folder."""
    text = decode(content, name)
    start = text.lstrip()[:1]
    if start == "<":
        return _read_sitemap(text, name)
    starts_with_ipv6 = re.match(r"\s*\[[0-9a-f:]+\]", text)
    if start == "{" or (start == "[" and not starts_with_ipv6) or name.lower().endswith(".json"):
        return _read_json(text, name)
    return read_lines(text, name, lambda cell: is_url(cell) or is_path(cell))


def _read_sitemap(text: str, name: str) -> Listing:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    if re.match(r"\s*(<!--.*?-->\s*)*<(!doctype html|html)", text, re.IGNORECASE | re.DOTALL):
        raise UsageError(f"{name} is an HTML page, not a sitemap or a list.")
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UsageError(f"{name}, line {(error.lineno or 1) + skipped}: not well-formed XML ({error.msg}).") from error
    kind = etree.QName(root).localname
    if kind not in SITEMAP_ITEMS:
        raise UsageError(f"{name} is XML, but its root is <{kind}>: it is no sitemap, and no RSS or Atom feed.")
    listing = Listing(from_sitemap=True)
    for item in root.iterfind(SITEMAP_ITEMS[kind]):
        location, line = tidy(_location(item, name)), (item.sourceline or 1) + skipped
        if location:
            listing.entries.append(ListEntry(location, line, is_sitemap=kind == "sitemapindex"))
        else:
            listing.ignored.append(f"{name}:{line} has no address")
    return listing


def _location(item: Any, name: str) -> str:
    """The address in a sitemap's entry, an RSS item or an Atom entry."""
    texts = (child.text for child in item.iterchildren("{*}loc", "{*}link"))
    if text := next((text for text in texts if text and text.strip()), None):
        return str(text)
    for link in item.iterchildren("{*}link"):
        if link.get("href") and link.get("rel", "alternate") == "alternate":
            with suppress(ValueError):  # then it is refused as it stands
                return str(urljoin(urljoin(name if "://" in name else "", link.base or ""), link.get("href")))
            return str(link.get("href"))
    guid = item.find("guid")
    return str(guid.text) if guid is not None and guid.get("isPermaLink") != "false" and guid.text else ""


def _read_json(text: str, name: str) -> Listing:
    try:
        config = parse_json(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    items = config.get("urls") if isinstance(config, dict) else config
    if not isinstance(items, list):
        raise UsageError(f'{name} is JSON, but has no "urls" list as a pa11y-ci config does.')
    listing, position, line = Listing(), 0, 1
    defaults = config.get("defaults") if isinstance(config, dict) else None
    unused = set(defaults) if isinstance(defaults, dict) else set()
    for item in items:
        url = item
        if isinstance(item, dict):
            url = item.get("url")
            unused |= item.keys() - {"url"}
        # The JSON parser keeps no positions, so the entry's line is found in the text.
        spelled = json.dumps(url, ensure_ascii=False)
        if (found := text.find(spelled, position)) >= 0:
            line, position = line + text.count("\n", position, found), found + 1
        is_text = isinstance(url, str) and well_formed(url) == url
        listing.entries.append(ListEntry(tidy(url) if is_text else json.dumps(url), line))
    if unused:
        listing.ignored.append(f"{name}: pa11y's {', '.join(sorted(unused))} are not applied; use rammendo.toml")
    return listing
