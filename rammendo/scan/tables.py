"""Reads a site list that is plain text or a table, and finds its separator, its heading and its column of addresses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable

from rammendo.scan.addresses import tidy
from rammendo.scan.listing import ListEntry, Listing
from rammendo.util.errors import UsageError

SEPARATORS = "\t;,|"
URL_HEADING = re.compile(
    r"(?<![a-z])(urls?|uri|links?|web ?sites?|webseite|home ?page|address|adresse"
    r"|domains?|hosts?|sites?|pages?|loc)(?![a-z])",
    re.IGNORECASE,
)
COMMENT = re.compile(r"(^|\s)#.*")
# Cells that start like a comment: what a spreadsheet writes for a failed formula, and a number such as #1042.
FORMULA_ERROR = r"#(?:N/A|NV|NAME\?|[A-Z/0]+!)"
NUMBER = r"#[\w-]*\d[\w-]*"
# What stands between two addresses in one cell. A comma inside a query does not.
BETWEEN_ADDRESSES = re.compile(r"[,;|]?\s+|[,;|](?=https?://)")

# Each row is its line number and its cells.
Rows = list[tuple[int, list[str]]]


def read_lines(text: str, name: str, is_page: Callable[[str], bool]) -> Listing:
    lines = [(number, _without_comment(line)) for number, line in enumerate(text.split("\n"), 1)]
    plain: Rows = [(number, [_unquoted(line)]) for number, line in lines if line]
    is_table = name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    # A URL may hold a comma, so a separator must find more pages than none does, or split every row of a table.
    best, best_score = plain, (_pages_in(plain, is_page), False)
    for separator in SEPARATORS:
        if separator in text:
            rows = _split(text, separator, name)
            data = [cells for _, cells in rows if any(map(is_page, cells))]
            headed = any(len(cells) > 1 and not any(map(is_page, cells)) for _, cells in rows[:1])
            throughout = bool(data) and all(len(cells) > 1 for cells in data)
            wins_a_tie = throughout and (is_table or headed or separator == "\t")
            score = (_pages_in(rows, is_page), wins_a_tie)
            if score > best_score:
                best, best_score = rows, score
    listing = _entries(best, name, is_page, titled=is_table or best is not plain)
    if best is not plain:
        # In a table, a row that starts with # may be data, so a note says that it was skipped.
        read = {line for line, _ in best}
        listing.ignored += (
            f"{name}:{number} starts with #, so it was taken for a comment"
            for number, line in enumerate(text.split("\n"), 1)
            if number not in read and line.lstrip().startswith("#") and re.search(rf"[{SEPARATORS}]\W*https?://", line)
        )
    return listing


def _without_comment(line: str) -> str:
    return tidy(line if re.fullmatch(FORMULA_ERROR, line.strip()) else COMMENT.sub("", line))


def _addresses(cell: str, is_page: Callable[[str], bool]) -> list[str]:
    """The addresses in a cell that holds several and nothing else. Otherwise the cell itself."""
    before_query, mark, query = cell.partition("?")
    *earlier, path = BETWEEN_ADDRESSES.split(before_query)
    # Once a query has begun, only white space ends an address.
    own_query, *later = re.split(r"[,;|]?\s+", mark + query)
    parts = [part for part in (*earlier, path + own_query, *later) if part]
    return parts if len(parts) > 1 and all(map(is_page, parts)) else [cell]


def _unquoted(line: str) -> str:
    return line[1:-1].strip() if len(line) > 1 and line[0] + line[-1] in ('""', "''", "<>", "“”") else line


def _split(text: str, separator: str, name: str) -> Rows:
    # A quote in a comment must not open a cell. A heading may start with "#", as the rank column's name.
    cell = rf"(?:#|{NUMBER}|{FORMULA_ERROR})[ \t]*{re.escape(separator)}|{FORMULA_ERROR}[ \t]*$"
    text = re.sub(rf"(?m)^[ \t]*(?!{cell})#.*", "", text)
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
    """How many rows name a page. An address with a space in it is more likely a row that was not split."""
    firsts = ([_addresses(cell, is_page)[0] for cell in cells] for _, cells in rows)
    return sum(any(is_page(cell) and not re.match(r"https?://.*\s", cell) for cell in cells) for cells in firsts)


def _heading(rows: Rows, is_page: Callable[[str], bool], titled: bool) -> int | None:
    """The index of the row that names the columns, if one does."""
    first = next((index for index, (_, cells) in enumerate(rows) if any(map(is_page, cells))), len(rows))
    # A title can look like a host ("acme.com"), so a heading that follows it still counts.
    for index, (_, cells) in enumerate(rows[first + 1 : first + 4], first + 1):
        before_it = [cell for _, earlier in rows[:index] for cell in earlier]
        if _is_header(cells, is_page) and len(cells) > 1 and not any("://" in cell for cell in before_it):
            return index
    # A table may have titles above its heading. In a plain list, only the first line can be one.
    candidates = range(first if titled else min(first, 1))
    named = [index for index in candidates if _is_header(rows[index][1], is_page)]
    # The fullest row wins, as a title ("Client sites") has one cell. On a tie the first does, as a bad row
    # ("Acme, no website") comes later.
    return max(named, key=lambda index: sum(map(bool, rows[index][1])), default=None)


def _entries(rows: Rows, name: str, is_page: Callable[[str], bool], titled: bool) -> Listing:
    def holds_page(cell: str) -> bool:
        return is_page(_addresses(cell, is_page)[0])

    heading = _heading(rows, holds_page, titled)
    header = [] if heading is None else rows[heading][1]
    data = [row for row in rows[(heading or 0) :] if any(map(holds_page, row[1]))]
    column = _url_column(header, data, name, holds_page)
    width = len(header or data[0][1]) if data else 1
    narrowest = min((len(cells) for _, cells in data), default=1)
    listing, unused = Listing(), Counter[int]()
    # A heading may use words that we do not know. It is then the first row with anything in the column.
    expects_heading = titled and heading is None
    for index, (line, cells) in enumerate(rows):
        cell = cells[column] if column < len(cells) else ""
        if cells == header:
            continue
        is_title = heading is not None and index < heading and not re.search(r":/|^www\.", cell)
        is_unknown_heading = (
            expects_heading and cell and not re.search(r"[.:#]", cell) and not any(map(holds_page, cells))
        )
        expects_heading = expects_heading and not cell
        if is_title or is_unknown_heading:
            listing.ignored.append(f"{name}:{line} was taken for a title or a heading")
            continue
        others = {at: other for at, other in enumerate(cells) if at != column and holds_page(other)}
        strays = [other for other in others.values() if "://" in other]
        if not holds_page(cell) and len(strays) == 1 and len(cells) != width:
            wanted = strays  # a row that is shorter or longer than the rest holds its address in another column
        else:
            # Under a heading, another column has a meaning of its own, such as the address of a logo.
            beyond = len(header) or narrowest
            wanted = [cell, *(one for at, one in others.items() if at >= beyond or (not header and "://" in one))]
        unused.update(at for at, other in others.items() if other not in wanted)
        listing.entries += (ListEntry(text, line) for one in wanted if one for text in _addresses(one, is_page))
        if not any(wanted):
            listing.ignored.append(f"{name}:{line} has no address in column {column + 1}")
    for at, count in sorted(unused.items()):
        listing.ignored.append(f"{name}: only column {column + 1} is scanned, and column {at + 1} has {count} more")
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
    *_, addresses_in_best = score(ranked[0])
    if addresses_in_best and len(ranked) > 1 and score(ranked[0]) == score(ranked[1]):
        raise UsageError(
            f"{name}: columns {ranked[0] + 1} and {ranked[1] + 1} both hold addresses. "
            "Give the one to scan the heading `url`, or put one address on each line."
        )
    return ranked[0]
