"""Finds the tags, classes, ids and attributes that a page's scripts may look for. No script text is kept."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from playwright.async_api import Response

from rammendo.browser import limits
from rammendo.browser.capture.traffic import body_of
from rammendo.util.seeded import digest

# A string that could be a selector or a list of names. Any quote may open one, so no odd quote can hide the next.
LITERAL = re.compile(r"""["'`}]([\w\s.#>+~,:\[\]=*^|()\\-]{1,200})(?=["'`$])""")
NAME = re.compile(r"[A-Za-z_][\w-]*")
STYLED_NAME = re.compile(rb"[.#\[]([A-Za-z_][\w-]*)")
# In a frozen tree: the name of an element or attribute, and the value of a class or an id.
PAGE_NAME = re.compile(r'\["(?:class|id)","([^"]*)"|\[(?:-?\d+,)?"([\w-]+)",')
# Those that a fix may bring in, though the page has none yet.
TAGS = frozenset(
    "a aside button dd div dl dt footer h1 h2 h3 h4 h5 h6 header label li main nav ol p section span td th ul".split()
)
SCRIPTS_REMEMBERED = 200


class Scripts(NamedTuple):
    names: frozenset[str]
    digest: str


_by_script: OrderedDict[tuple[str, ...], Scripts] = OrderedDict()


def names_in(code: str) -> frozenset[str]:
    return frozenset(NAME.findall(" ".join(set(LITERAL.findall(code)))))


def styled_names(sheets: Iterable[bytes]) -> set[str]:
    return set[str]().union(*map(_names_in_sheet, sheets))


@lru_cache(maxsize=32)
def _names_in_sheet(sheet: bytes) -> frozenset[str]:
    """The pages of a site share their sheets."""
    return frozenset(name.decode() for name in set(STYLED_NAME.findall(sheet)))


def names_in_page(tree: str) -> set[str]:
    """The tags, attributes, classes and ids of a frozen tree, and those that its own style sheets name."""
    own = {name for values, name in PAGE_NAME.findall(tree) for name in (name, *values.split())}
    return own | styled_names([tree.encode()]) | TAGS


async def read_scripts(scripts: Iterable[Response]) -> Scripts | None:
    """None if a script could not be read, since it may then look for anything."""
    found = await asyncio.gather(*map(_read_script, scripts))
    if None in found:
        return None
    read = [one for one in found if one]
    return Scripts(frozenset(name for one in read for name in one.names), digest(*sorted({one.digest for one in read})))


async def _read_script(script: Response) -> Scripts | None:
    """The pages of a site share their libraries, so each is read once."""
    version = [script.headers.get(name, "") for name in ("etag", "last-modified")]
    key = (script.url, script.headers.get("content-length", ""), *version)
    if key in _by_script:
        return _by_script[key]
    if isinstance(body := await body_of(script, limits.RESOURCE_BYTES), str):
        return None
    read = Scripts(names_in(body.decode(errors="replace")), sha256(body).hexdigest())
    if any(version):
        _by_script[key] = read
        if len(_by_script) > SCRIPTS_REMEMBERED:
            _by_script.popitem(last=False)
    return read
