"""Tells credentials from other values, by their names and their shapes.

A value that is replaced by mistake changes the page that is judged, so an ordinary word is never taken for one.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from rammendo.util.nesting import parse_json

SECRET_NAME = re.compile(
    r"token|secret|passw|passcode|csrf|xsrf|sess|credential|bearer|jwt|bypass|signature|ticket|viewstate|nonce"
    r"|auth(?!or(?!i[sz]))|(api|access|private|form|app|preview|share)[-_]?key|(?<![a-z])(s?sid|sig|pwd|pass|otp)(?![a-z])",
    re.IGNORECASE,
)
# Headers that describe the request and grant nothing.
OPEN_HEADER = re.compile(
    r"accept.*|content-.*|user-agent|referer|origin|host|cache-control|pragma|dnt|sec-.*|x-requested-with|x-forwarded-.*",
    re.IGNORECASE,
)
SWITCHES = frozenset(
    "enabled disabled active inactive preview staging production development testing default internal external public "
    "private mobile desktop anonymous authenticated unauthenticated undefined password required accepted".split()
)
NOT_A_TOKEN = re.compile(
    r"https?://.*|/.*/.*|\d{4}-\d\d-\d\d.*|[\d.:,-]*|.*\.(png|jpe?g|gif|svg|webp|avif|css|js|html?)"
)
ASSIGNMENT = re.compile(r"""\b([\w-]{3,40})\\?["']?\s*[:=]\s*\\?["']([^"'\\\s]{16,4096})\\?["']""")
# Shorter values turn up in pages by chance.
SHORTEST = 6
# Where only a name suggests a secret, a value must be longer, since it may be an ordinary word.
SHORTEST_WITH_DIGIT, SHORTEST_WORD = 8, 12
DEEPEST_JSON = 20


def looks_random(value: str) -> bool:
    """Long, without spaces, and switching between letters and digits, or cases, more often than a name does."""
    if len(value) < 16 or not re.fullmatch(r"[\w.~+/=%:|-]+", value, re.ASCII) or NOT_A_TOKEN.fullmatch(value):
        return False
    return len(re.findall(r"[a-zA-Z]\d|\d[a-zA-Z]", value)) >= 3 or len(re.findall(r"[a-z][A-Z]", value)) >= 5


def is_named_secret(name: str, value: str) -> bool:
    if not SECRET_NAME.search(name) or value.lower() in SWITCHES or re.match(r"https?://|\d{4}-\d\d-\d\d|[\[{]", value):
        return False
    return " " not in value and len(value) >= (SHORTEST_WITH_DIGIT if re.search(r"\d", value) else SHORTEST_WORD)


def secrets_in(name: str, value: Any, by_shape: bool = False, depth: int = 0) -> Iterator[str]:
    """The credentials in a cookie, a field or a stored value, which may hold JSON.

    `by_shape` adds values that look random whatever their name. That suits a login, but not a page's cached data.
    """
    if depth > DEEPEST_JSON:
        return
    if isinstance(value, dict):
        # Storage is often a list of entries that each say their own name.
        label = next((value[key] for key in ("name", "key", "k") if isinstance(value.get(key), str)), name)
        for key, item in value.items():
            yield from secrets_in(label if key in ("value", "v") else key, item, by_shape, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(name, item, by_shape, depth + 1)
    elif isinstance(value, str):
        plain = unquote(value)
        if (inner := _json_in(plain)) is not None:
            yield from secrets_in(name, inner, by_shape, depth + 1)
        elif is_named_secret(name, token := value.removeprefix("Bearer ")) or (by_shape and looks_random(token)):
            yield from {token, unquote(token)}


def _json_in(text: str) -> Any:
    try:
        return parse_json(text) if text.startswith(("{", "[", '"')) else None
    except ValueError:
        return None


def assigned_secrets(text: str) -> Iterator[str]:
    """The credentials that JSON or a script gives a name, as in `"accessToken": "…"` or `csrf = '…'`."""
    for name, value in ASSIGNMENT.findall(text):
        if is_named_secret(name, value) and looks_random(value):
            yield value


def header_secrets(name: str, value: str) -> Iterator[str]:
    if OPEN_HEADER.fullmatch(name) or value.lower() in SWITCHES:
        return
    yield value
    if re.fullmatch(r"\w+ \S+", value) and (SECRET_NAME.search(name) or looks_random(value.split()[1])):
        yield value.split()[1]  # without its scheme, such as Bearer
    for part, item in re.findall(r"([^\s;,=]+)=([^;,]+)", value):
        if len(item) >= SHORTEST_WORD:
            yield item
        yield from secrets_in(part, item, by_shape=True)


def secret_parameters(url: str) -> Iterator[re.Match[str]]:
    """The parameters of an address that hold a credential, each with the groups `name` and `value`."""
    for found in re.finditer(r"[?&;#](?P<name>[^=&;#?/]+)=(?P<value>[^&;#?\s]+)", url):
        name, value = found["name"], found["value"]
        # Someone who lists ?token=abcdef means a token, however short.
        plainly = re.search(r"token|secret|passw|api[-_]?key", name, re.IGNORECASE) and value.lower() not in SWITCHES
        vaguely = name.lower() in ("key", "code", "preview", "access", "t", "k") and looks_random(value)
        if (plainly and len(value) >= SHORTEST) or vaguely or is_named_secret(name, value):
            yield found
