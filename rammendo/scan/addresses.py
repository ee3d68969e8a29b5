"""Web addresses as people write them."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, urlsplit

from rammendo.util.errors import UsageError
from rammendo.util.urls import origin_of, with_scheme

# A name with one of these endings is a file that may be missing, not a host.
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".xml", ".gz", ".html", ".htm", ".xhtml", ".toml", ".xlsx", ".list")
HOST = re.compile(r"([a-z0-9_]([a-z0-9_-]*[a-z0-9])?\.)*[a-z0-9_]([a-z0-9_-]*[a-z0-9])?\.?|\[[0-9a-f:.]+\]")
BARE_HOST = re.compile(r"localhost|(.+\.)([a-z]{2,}|xn--.+)\.?|\d{1,3}(\.\d{1,3}){3}|[0-9a-f]*:[0-9a-f:.]+")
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
    origin = origin_of(url)
    host = re.sub(r":\d+$", "", origin.split("://")[1]) if origin else ""
    if not HOST.fullmatch(host) or host in ("http", "https"):
        raise BadAddress("it is not a web address: the host or port is not valid")
    if "@" in urlsplit(url).netloc:
        raise BadAddress("it holds a user name or password, which a run must not store; use --basic-auth")
    has_port = bool(urlsplit(url).port)
    if bare and (host.endswith(FILE_ENDINGS) or not (BARE_HOST.fullmatch(host.strip("[]")) or has_port)):
        raise BadAddress("it is neither a web address nor a file or folder that exists")
    return url


def is_url(text: str) -> bool:
    try:
        listed_url(text)
    except BadAddress:
        return False
    return True


def address_of(url: str) -> str:
    """One spelling for each page. A fragment counts only where it is an app's route."""
    parts = urlsplit(url)
    safe = "%/:=&?~+!$,;'@()*[]|^{}"
    query = f"?{quote(parts.query, safe)}" if parts.query else ""
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""
    return f"{origin_of(url)}{quote(parts.path, safe) or '/'}{query}{route}"


def without_password(text: str) -> str:
    return re.sub(r"(^|//)[^/\s@]*:[^/\s]*@", r"\1…@", text)


def is_sitemap(url: str) -> bool:
    return urlsplit(url).path.lower().endswith((".xml", ".xml.gz", ".rss", ".atom", "sitemap.txt"))


def is_under(address: str, prefix: str) -> bool:
    return address.startswith(prefix) and (prefix.endswith("/") or address[len(prefix) :][:1] in ("", "/", "?", "#"))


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

    for source in sorted(origin_map, key=len, reverse=True) if origin_of(url) else ():
        address, target = address_of(url), origin_map[source]
        if is_under(bare(address), bare(source)) and not (is_under(address, target) and len(target) > len(source)):
            return target + bare(address).removeprefix(bare(source))
    return url
