"""Origins and hosts, spelled as the browser spells them."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}
# Local folders are served under this domain. The browser maps it to a loopback port, so no URL holds the port.
LOCAL_DOMAIN = "rammendo.localhost"


def ascii_host(host: str) -> str:
    """Raises ValueError (a UnicodeError) for a name that is not a valid international domain name."""
    if host.isascii():
        return host.lower()
    import idna

    # Python's own codec follows IDNA 2003, which sends faß.de to fass.de: another site.
    return idna.encode(host, uts46=True).decode()


def origin_of(url: str) -> str | None:
    """The scheme, host and port of a web address. None for anything else, such as about:blank or data:."""
    try:
        parts = urlsplit(url.removeprefix("blob:"))
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            return None
        host, port = ascii_host(parts.hostname), parts.port
    except ValueError:
        return None
    if ":" in host:
        host = f"[{host}]"
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")


def host_of(url: str) -> str:
    return urlsplit(origin_of(url) or "").hostname or ""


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
