"""Reads a site list, however it was saved: plain text, CSV, a pa11y-ci config or a sitemap."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from rammendo.scan.addresses import is_url, tidy
from rammendo.util.errors import UsageError
from rammendo.util.nesting import parse_json
from rammendo.util.text_files import decode

SEPARATORS = "\t;,|"
URL_HEADING = re.compile(
    r"(?<![a-z])(urls?|uri|links?|web ?sites?|webseite|home ?page|address|adresse"
    r"|domains?|hosts?|sites?|pages?|loc)(?![a-z])",
    re.IGNORECASE,
)
COMMENT = re.compile(r"(^|\s)#.*")


@dataclass(frozen=True)
class ListEntry:
    text: str
    line: int
    is_sitemap: bool = False


@dataclass
class Listing:
    entries: list[ListEntry] = field(default_factory=list)
    # What was read and not used, each with its line.
    ignored: list[str] = field(default_factory=list)
    from_sitemap: bool = False


def read_list(content: bytes, name: str, is_path: Callable[[str], bool] = lambda _: False) -> Listing:
    """`is_path` tells whether a text names a local file or folder."""
    text = decode(content, name)
    start = text.lstrip()[:1]
    if start == "<":
        return _read_sitemap(text, name)
    if start == "{" or (start == "[" and not re.match(r"\s*\[[0-9a-f:]+\]", text)) or name.lower().endswith(".json"):
        return _read_json(text, name)
    return _read_lines(text, name, lambda cell: is_url(cell) or is_path(cell))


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
    if kind not in ("urlset", "sitemapindex"):
        raise UsageError(f"{name} is XML, but its root is <{kind}>, not a sitemap's <urlset> or <sitemapindex>.")
    listing = Listing(from_sitemap=True)
    for item in root.iterchildren("{*}url", "{*}sitemap"):
        location, line = tidy(item.findtext("{*}loc") or ""), (item.sourceline or 1) + skipped
        if location:
            listing.entries.append(ListEntry(location, line, is_sitemap=kind == "sitemapindex"))
        else:
            listing.ignored.append(f"{name}:{line} has no <loc>")
    return listing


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
        url = item.get("url") if isinstance(item, dict) else item
        unused |= set(item) - {"url"} if isinstance(item, dict) else set()
        spelled = json.dumps(url, ensure_ascii=False)
        if (found := text.find(spelled, position)) >= 0:
            line, position = line + text.count("\n", position, found), found + 1
        usable = isinstance(url, str) and url.encode(errors="replace").decode() == url
        listing.entries.append(ListEntry(tidy(url) if usable and isinstance(url, str) else json.dumps(url), line))
    if unused:
        listing.ignored.append(f"{name}: pa11y's {', '.join(sorted(unused))} are not applied; use rammendo.toml")
    return listing


Rows = list[tuple[int, list[str]]]


def _read_lines(text: str, name: str, is_page: Callable[[str], bool]) -> Listing:
    lines = [(number, tidy(COMMENT.sub("", line))) for number, line in enumerate(text.split("\n"), 1)]
    plain: Rows = [(number, [_unquoted(line)]) for number, line in lines if line]
    is_table = name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    # A URL may hold a comma, so a separator must do better than none, or split every row of a .csv.
    best, best_score = plain, (_pages_in(plain, is_page), False)
    for separator in SEPARATORS:
        if separator in text:
            rows = _split(text, separator, name)
            data = [cells for _, cells in rows if any(map(is_page, cells))]
            headed = any(len(cells) > 1 and not any(map(is_page, cells)) for _, cells in rows[:1])
            throughout = bool(data) and all(len(cells) > 1 for cells in data)
            score = (_pages_in(rows, is_page), throughout and (is_table or headed or separator == "\t"))
            if score > best_score:
                best, best_score = rows, score
    return _entries(best, name, is_page, titled=is_table or best is not plain)


def _unquoted(line: str) -> str:
    return line[1:-1].strip() if len(line) > 1 and line[0] + line[-1] in ('""', "''", "<>", "“”") else line


def _split(text: str, separator: str, name: str) -> Rows:
    # A quote in a comment must not open a cell. A header may start with "#", as the rank column's name.
    text = re.sub(rf"(?m)^[ \t]*#(?![ \t]*{re.escape(separator)}).*", "", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    rows: Rows = []
    line = 1
    try:
        for cells in reader:
            if any("\n" in cell and re.search(r"\n.*https?://", cell) for cell in cells):
                raise UsageError(
                    f"{name}, line {line}: a quoted cell runs on over other addresses. Is a quote unclosed?"
                )
            cleaned = [_unquoted(tidy(re.sub(r"\s+#\s.*", "", cell))) for cell in cells]
            if any(cleaned):
                rows.append((line, cleaned))
            line = reader.line_num + 1
    except csv.Error:
        return []  # not a table with this separator
    return rows


def _pages_in(rows: Rows, is_page: Callable[[str], bool]) -> int:
    # An address with a space in it is more likely a row that was not split.
    return sum(any(is_page(cell) and not re.match(r"https?://.*\s", cell) for cell in cells) for _, cells in rows)


def _entries(rows: Rows, name: str, is_page: Callable[[str], bool], titled: bool) -> Listing:
    first = next((index for index, (_, cells) in enumerate(rows) if any(map(is_page, cells))), len(rows))
    # A title can look like a host ("acme.com"), so a header that follows it still counts.
    for index, (_, cells) in enumerate(rows[first + 1 : first + 4], first + 1):
        before_it = [cell for _, earlier in rows[:index] for cell in earlier]
        if _is_header(cells, is_page) and len(cells) > 1 and not any("://" in cell for cell in before_it):
            first = index + 1
    header = rows[first - 1][1] if first else []
    column = _url_column(header, rows[first:], name, is_page)
    listing = Listing()
    for index, (line, cells) in enumerate(rows):
        cell = cells[column] if column < len(cells) else ""
        is_heading = (titled and index < first and not re.search(r":/|^www\.", cell)) or (
            _is_header(cells, is_page) and (cells == header or index == 0)
        )
        if is_heading:
            continue
        # Rows that are shorter or longer than the rest hold their address in another column.
        strays = [other for other in cells if "://" in other and is_page(other)]
        if not is_page(cell) and len(strays) == 1 and len(cells) != len(header or rows[first][1]):
            cell = strays[0]
        if cell:
            listing.entries.append(ListEntry(cell, line))
        else:
            listing.ignored.append(f"{name}:{line} has no address in column {column + 1}")
    return listing


def _is_header(cells: list[str], is_page: Callable[[str], bool]) -> bool:
    return not any(map(is_page, cells)) and any(
        URL_HEADING.search(cell) and len(cell.split()) <= 2 and "/" not in cell for cell in cells
    )


def _url_column(header: list[str], rows: Rows, name: str, is_page: Callable[[str], bool]) -> int:
    def score(column: int) -> tuple[bool, bool, bool, int]:
        cells = [cells[column] for _, cells in rows if column < len(cells) and is_page(cells[column])]
        heading = header[column] if column < len(header) and cells else ""
        return (
            heading.lower() == "url",
            bool(URL_HEADING.search(heading)),
            any("://" in cell for cell in cells),
            len(cells),
        )

    ranked = sorted(range(max((len(cells) for _, cells in rows), default=1)), key=score, reverse=True)
    if len(ranked) > 1 and score(ranked[0]) == score(ranked[1]) and score(ranked[0])[-1]:
        raise UsageError(
            f"{name}: columns {ranked[0] + 1} and {ranked[1] + 1} both hold addresses. "
            "Head the one to scan `url`, or put one address on each line."
        )
    return ranked[0]
