"""Parses other people's JSON and TOML. Input that nests without end is a syntax error, not a RecursionError."""

import json
import re
import tomllib
from typing import Any

DEEPEST = 100
TOO_DEEP = f"it is nested more than {DEEPEST} deep"
# tomllib needs time and memory that grow with the square of a dotted key's length, so such a key is refused unread.
LONG_KEY = re.compile(rf"""(?:^|[\[{{,])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){{{DEEPEST}}}""", re.M)


def parse_json(text: str | bytes) -> Any:
    """Raises json.JSONDecodeError, or UnicodeDecodeError for bytes."""
    try:
        if not _too_deep(value := json.loads(text)):
            return value
    except RecursionError:
        pass
    raise json.JSONDecodeError(TOO_DEEP, "", 0)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        if not LONG_KEY.search(text) and not _too_deep(table := tomllib.loads(text)):
            return table
    except RecursionError:
        pass
    raise ValueError(TOO_DEEP)


def _too_deep(value: Any) -> bool:
    """Goes down one level at a time, since recursion would overflow."""
    level = [value]
    for _ in range(DEEPEST):
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [item for one in containers for item in (one.values() if isinstance(one, dict) else one)]
        if not level:
            return False
    return True
