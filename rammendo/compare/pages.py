"""Which page of one run is which page of the other."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rammendo.compare.conditions import ChangedCondition
from rammendo.compare.snapshot import PageEntry
from rammendo.model.values import REDACTED
from rammendo.scan.addresses import address_of, is_under
from rammendo.scan.folders import host_for
from rammendo.scan.secret_values import secret_parameters
from rammendo.util.errors import UsageError
from rammendo.util.urls import LOCAL_DOMAIN, origin_of, with_scheme

Move = tuple[str, str]


def read_moves(texts: Sequence[str]) -> list[Move]:
    moves = []
    for text in texts:
        old, _, new = (part.strip() for part in text.partition("="))
        if not (old and new) or any("://" in part and not origin_of(part) for part in (old, new)):
            raise UsageError(
                f"--map-origin is written OLD=NEW, like https://a.example=https://b.example, not {text!r}."
            )
        moves.append((old, new))
    return moves


@dataclass
class PagePairs:
    old_left: list[PageEntry]
    new_left: list[PageEntry]
    pairs: list[tuple[PageEntry, PageEntry]] = field(default_factory=list)
    differences: list[ChangedCondition] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def take(
        self, old_key: Callable[[PageEntry], str | None], new_key: Callable[[PageEntry], str | None], how: str
    ) -> None:
        """Pairs the pages whose key is theirs alone on both sides."""
        old, new = _unique(self.old_left, old_key), _unique(self.new_left, new_key)
        found = [(old[key], new[key]) for key in old if key in new]
        taken = {page for pair in found for page in pair}
        self.pairs += found
        self.old_left = [page for page in self.old_left if page not in taken]
        self.new_left = [page for page in self.new_left if page not in taken]
        for one, other in sorted({(_origin(one), _origin(other)) for one, other in found}):
            if one != other:
                self.differences.append(ChangedCondition(what=f"origin ({how})", old=one, new=other))


def pair_pages(old: Sequence[PageEntry], new: Sequence[PageEntry], moves: Sequence[Move] = ()) -> PagePairs:
    paired = PagePairs(list(old), list(new))
    for move in moves:
        before = len(paired.pairs)
        for one, other in (move, move[::-1]):
            if len(paired.pairs) == before:
                paired.take(_below(one), _below(other), "--map-origin")
        if len(paired.pairs) == before:
            paired.warnings.append(f"--map-origin {'='.join(move)} paired no page.")
    paired.take(_address, _address, "")
    paired.take(_normalised, _normalised, "")
    paired.take(_without_port, _without_port, "paired by host")
    paired.take(_without_secrets, _without_secrets, "paired by host")
    # A local folder's host is only its name, so build/ and build-new/ are the same site if each is the only one.
    folders = [{_origin(page) for page in pages if _is_local(page)} for pages in (old, new)]
    only_old, only_new = folders[0] - folders[1], folders[1] - folders[0]
    if len(only_old) == len(only_new) == 1:
        paired.take(_below(*only_old), _below(*only_new), "local folders, paired by file name")
    if not paired.pairs and old and new:
        paired.warnings.append(f"The two have no page in common.{_hint(old[0], new[0])}")
    return paired


def _hint(old: PageEntry, new: PageEntry) -> str:
    one, other = _origin(old), _origin(new)
    if one == other:
        one, other = (_address(page).rpartition("/")[0] for page in (old, new))
    return f" If the site has moved, say so: --map-origin {one}={other}" if one != other else ""


def _unique(pages: Sequence[PageEntry], key: Callable[[PageEntry], str | None]) -> dict[str, PageEntry]:
    keys = [key(page) for page in pages]
    counts = Counter(keys)
    return {name: page for name, page in zip(keys, pages, strict=True) if name is not None and counts[name] == 1}


def _address(page: PageEntry) -> str:
    return page.coverage.address


def _normalised(page: PageEntry) -> str:
    return address_of(page.coverage.address)


def _origin(page: PageEntry) -> str:
    return origin_of(page.coverage.address) or page.coverage.address


def _is_local(page: PageEntry) -> bool:
    return _origin(page).endswith(f".{LOCAL_DOMAIN}")


def _without_port(page: PageEntry) -> str:
    return re.sub(r"^https?://([^/]+?)(:\d+)?/", r"\1/", _normalised(page))


def _without_secrets(page: PageEntry) -> str:
    """A token in an address does not say which page it is."""
    address = _without_port(page)
    for found in secret_parameters(address):
        address = address.replace(found["value"], REDACTED)
    return address


def _below(prefix: str) -> Callable[[PageEntry], str | None]:
    """The rest of a page's address after an origin, a longer URL, a bare host, or a folder as it was listed."""
    spellings = [prefix] if "://" in prefix else [prefix, f"http://{prefix}", f"https://{prefix}"]
    if origin := origin_of(url := with_scheme(prefix)):
        spellings.append(origin + "/" + "".join(url.split("/", 3)[3:]))
    if "://" not in prefix:
        spellings.append(f"http://{host_for(Path(prefix), {})}")

    def rest(page: PageEntry) -> str | None:
        for address in (page.coverage.address, page.url):
            for start in spellings:
                if is_under(address, start):
                    return address.removeprefix(start).lstrip("/")
        return None

    return rest
