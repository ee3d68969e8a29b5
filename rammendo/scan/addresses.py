"""Web addresses as people write them."""

import re
from collections.abc import Iterable, Mapping

from rammendo.util.errors import UsageError
from rammendo.util.urls import origin_of, parse_url, with_scheme

# A name with one of these endings is a file that may be missing, not a host.
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".xml", ".gz", ".html", ".htm", ".xhtml", ".toml", ".xlsx", ".list")
SITEMAP_ENDINGS = (".xml", ".xml.gz", ".rss", ".atom", "sitemap.txt")
HOST = re.compile(r"([a-z0-9_]([a-z0-9_-]*[a-z0-9])?\.)*[a-z0-9_]([a-z0-9_-]*[a-z0-9])?\.?|\[[0-9a-f:.]+\]")
BARE_HOST = re.compile(r"localhost|(.+\.)([a-z]{2,}|xn--.+)\.?|\[.+\]")
# A browser mends a third slash or a backslash beside the host. In a list, that is a slip to point out.
WELL_FORMED_START = re.compile(r"\w+://[^/\\?#]+([/?#]|$)")
IPV4 = re.compile(r"\d+(\.\d+){3}")
# Pasting from mail and documents brings these along.
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))


class BadAddress(ValueError):
    pass


def tidy(text: str) -> str:
    return text.translate(INVISIBLE).strip()


def listed_url(text: str) -> str:
    """The URL as listed, with a scheme. Raises BadAddress with the cause."""
    url = with_scheme(text)
    bare = url != text
    scheme = url.split("://")[0].lower()
    if scheme not in ("http", "https") or re.match(r"(mailto|javascript|data|tel|about):", text, re.IGNORECASE):
        raise BadAddress("only http and https addresses can be scanned")
    if re.search(r"[\x00-\x1f\x7f]", url) or (" " in url and (bare or re.search(r"\s\S+://", url))):
        raise BadAddress("it is not one web address")
    parsed = parse_url(url) if WELL_FORMED_START.match(url) else None
    if not parsed or not HOST.fullmatch(parsed.hostname) or parsed.hostname in ("http", "https"):
        raise BadAddress("it is not a web address: the host or port is not valid")
    if parsed.username or parsed.password:
        raise BadAddress("it holds a user name or password, which a run must not store; use --basic-auth")
    if bare and not _is_meant_as_host(text.removeprefix("//"), parsed.hostname):
        raise BadAddress("it is neither a web address nor a file or folder that exists")
    return url


def _is_meant_as_host(text: str, host: str) -> bool:
    """For a text with no scheme, in which a browser would find this host."""
    if IPV4.fullmatch(host):
        return text.startswith(host)  # a browser also takes a rank, a price or a date for an IP address
    has_port = re.match(r"[^/?#]*:\d+([/?#]|$)", text)
    return bool(BARE_HOST.fullmatch(host) or has_port) and not host.endswith(FILE_ENDINGS)


def is_url(text: str) -> bool:
    try:
        listed_url(text)
    except BadAddress:
        return False
    return True


def address_of(url: str) -> str:
    """One spelling for each page: the browser's. A fragment counts only where it is an app's route."""
    parsed = parse_url(url)
    if not parsed or not origin_of(url):
        return url
    route = parsed.hash if parsed.hash.startswith(("#/", "#!")) else ""
    return parsed.origin + parsed.pathname + parsed.search + route


def without_password(text: str) -> str:
    return re.sub(r"(^|//)[^/\s@]*:[^/\s]*@", r"\1…@", text)


def is_sitemap(url: str) -> bool:
    parsed = parse_url(url)
    return parsed is not None and parsed.pathname.lower().endswith(SITEMAP_ENDINGS)


def is_under(address: str, prefix: str) -> bool:
    """`/docs/a` is under `/docs`, and `/docs-old` is not."""
    if not address.startswith(prefix):
        return False
    rest = address.removeprefix(prefix)
    return not rest or prefix.endswith("/") or rest.startswith(("/", "?", "#"))


def read_origin_map(texts: Iterable[str]) -> dict[str, str]:
    """From texts like `https://shop.example=https://preview.example`, each side as a prefix with no closing slash."""
    found = {}
    for text in texts:
        try:
            source, target = (address_of(listed_url(side.strip())).rstrip("/") for side in text.partition("=")[::2])
        except BadAddress:
            example = "https://shop.example=https://preview.example"
            raise UsageError(f"--map-origin is written like {example}, not {without_password(text)!r}.") from None
        found[source] = target
    return found


def mapped_url(url: str, origin_map: Mapping[str, str]) -> str:
    """The scheme and a leading www make no difference, since sitemaps are often careless about them."""

    def bare(address: str) -> str:
        return address.partition("://")[2].removeprefix("www.")

    if not origin_of(url):
        return url
    address = address_of(url)
    for source in sorted(origin_map, key=len, reverse=True):
        target = origin_map[source]
        # With a.example=a.example/preview, an address under the target is under the source too.
        already_mapped = is_under(address, target) and len(target) > len(source)
        if is_under(bare(address), bare(source)) and not already_mapped:
            return target + bare(address).removeprefix(bare(source))
    return url
