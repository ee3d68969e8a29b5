"""URLs, origins and hosts, read and spelled as a browser does it, by ada-url."""

import ipaddress
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ada_url import URL

# Local folders are served under this domain. The browser maps it to a loopback port, so no URL holds the port.
LOCAL_DOMAIN = "rammendo.localhost"
# The status with which those hosts refuse a file to a page that was named by itself.
WITHHELD = 451


def parse_url(url: str, base: str | None = None) -> "URL | None":
    """None for what a browser would not take for a URL."""
    from ada_url import URL  # slow to import

    try:
        return URL(url, base)
    except ValueError:
        return None


def resource_url(base: str, reference: str) -> str:
    """What a browser requests for a reference in a document or sheet at `base`. An invalid one is left as it is."""
    parsed = parse_url(reference, base or None)
    return parsed.href.partition("#")[0] if parsed else reference


@lru_cache(maxsize=10_000)
def origin_of(url: str) -> str | None:
    """The scheme, host and port of a web address. None for anything else, such as about:blank or data:."""
    parsed = parse_url(url)
    return parsed.origin if parsed and parsed.origin.startswith(("http://", "https://")) else None


@lru_cache(maxsize=10_000)
def host_of(url: str) -> str:
    """Without the port, or the brackets of an IPv6 address. Empty for what is no web address."""
    parsed = parse_url(origin_of(url) or "")
    return parsed.hostname.strip("[]") if parsed else ""


@lru_cache(maxsize=10_000)
def is_loopback(url: str) -> bool:
    host = host_of(url)
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def loopback_hosts(urls: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({host_of(url) for url in urls if is_loopback(url)}))


def site_of(url: str) -> str:
    """The name that pages are grouped under: the host without www, with the port if it has one."""
    address = (origin_of(url) or url).split("://")[-1]
    return address.removeprefix("www.").removesuffix("." + LOCAL_DOMAIN)


def with_scheme(text: str) -> str:
    """A bare host gets https, or http on loopback."""
    if "://" in text.split("?")[0]:
        return text
    text = text.removeprefix("//")
    return ("http://" if is_loopback("http://" + text) else "https://") + text
