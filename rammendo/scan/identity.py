"""The identities of pages and findings. They leave out whatever a rebuild of the site would change.

Finding ids are hashes of them, and users keep those in baselines, waivers and replies. So no spelling here may change,
and URLs are only split, not normalised as the browser would.
"""

import re
from urllib.parse import parse_qsl, quote, urlsplit

from rammendo.model import markup
from rammendo.model.records import Surroundings, Traits
from rammendo.util.urls import origin_of

STABLE = ("role", "type", "name", "alt", "title", "aria-label", "placeholder", "for", "id", "http-equiv", "data-testid")
LOCATORS = ("href", "src", "data", "action")
GENERATED = re.compile(
    r"\d{3,}|(?=[a-z0-9]*\d[a-z0-9]*[a-z])[a-z0-9]{5,}|(?=[a-f]*\d)[a-f0-9]{6,}|[:«_]r_?\w*[:»_]"
    r"|^(ember|yui|mui|radix|react|headlessui|mat|cdk|ng|rc|el|v|uid|id|ext|gwt|j_id|svelte)[-_:]?[\w:-]*\d",
    re.IGNORECASE,
)
CACHE_BUSTER = re.compile(
    r"_|v|ver|version|rev|t|ts|time|timestamp|cb|cache\w*|bust|hash|build|dpl|nonce|token|sig|sid|utm_\w+"
)
# Digits and letters mixed, but not a word with a number after it: img-product12.jpg is not img-product13.jpg.
FILE_HASH = re.compile(
    r"[._-](?![a-zA-Z]*[g-zG-Z][a-z]{3,}_?\d+\.|[a-z]{3,}_)"
    r"(?=[a-zA-Z0-9_]*\d)(?=[a-zA-Z0-9_]*[a-zA-Z])[a-zA-Z0-9_]{8,}(?=\.\w+$)"
    r"|\.[a-f0-9]{8,}(?=\.\w+$)"
)
# On these paths a short name is the address of a video or a topic, and no cache buster.
NAMES_CONTENT = re.compile(r".*/watch\?v|.*/(viewtopic|showthread)\.php\?t")
UNESCAPED = "%/:=&?~+!$,;'@()*[]|^{}"
SHORT_TEXT = 60
# All of the page's text is in these, so any edit anywhere would change theirs.
WHOLE_PAGE = ("html", "body", "main")


def page_identity(url: str, with_origin: bool = False) -> str:
    """The host, path, query and route of a page as it was listed. `with_origin` adds its scheme and port."""
    parts, origin = urlsplit(url), origin_of(url) or ""
    start = origin if with_origin else re.sub(r"^https?://|:\d+$", "", origin)
    query = f"?{quote(parts.query, UNESCAPED)}" if parts.query else ""
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""
    return start + (quote(parts.path, UNESCAPED) or "/") + query + route


def stable_url(url: str) -> str:
    """Without its origin, its file's content hash and its cache busters."""
    if url.startswith(("data:", "blob:")):
        return url[:200] if url.startswith("data:") else "blob:"
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    query = [
        f"{name}={value}"
        for name, value in parse_qsl(parts.query)
        if not CACHE_BUSTER.fullmatch(name.lower()) or NAMES_CONTENT.fullmatch(f"{parts.path}?{name}")
    ]
    fragment = f"#{parts.fragment}" if parts.fragment and not GENERATED.search(parts.fragment) else ""
    path, found = parts.path, 1
    while found:  # a build can add its hash to a name that has one
        path, found = FILE_HASH.subn("", path)
    return path + ("?" + "&".join(query) if query else "") + fragment


def traits_of(html: str, where: Surroundings, frame_urls: list[str]) -> Traits:
    """`html` is the whole element, so that the traits do not depend on the markup cap."""
    start = markup.START_TAG.match(html)
    tag = start[1].lower() if start else ""
    whole_page = tag in WHOLE_PAGE
    element = next(
        (e for e in markup.elements(start[0] if start and whole_page else html, where) if (e.tag or "").lower() == tag),
        None,
    )
    attributes = markup.attributes(element) if element else {}
    kept = [
        f"{name}={attributes[name][:100]}"
        for name in STABLE
        if name in attributes and not (name in ("id", "for", "name") and GENERATED.search(attributes[name]))
    ]
    kept += [f"{name}={stable_url(attributes[name])[:200]}" for name in LOCATORS if name in attributes]
    text = ""
    if element and not whole_page:
        element.strip_tags(["script", "style", "noscript"])
        text = " ".join(element.text(separator=" ").split())[:SHORT_TEXT]
        # A wrapper or link with no words is known by the picture in it.
        if not text and (picture := element.css_first("[src], [href]")) and picture != element:
            inner = markup.attributes(picture)
            text = stable_url(inner.get("src") or inner.get("href", ""))[:200]
    return Traits(
        frame=" > ".join(map(stable_url, frame_urls)),
        landmark=where.landmark,
        tag=tag,
        attributes=" ".join(kept),
        text=text,
    )
