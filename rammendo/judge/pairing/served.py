"""Compares what two scans of a page were sent, apart from the tokens and times that a server varies."""

import re
from typing import NamedTuple

from rammendo.model.volatile import masked
from rammendo.store.blobs import Blobs
from rammendo.store.recording import Exchange, Recording
from rammendo.util.seeded import digest

INLINE_CODE = re.compile(
    r"""<script\b[^>]*>(.*?)</script|\son\w+\s*=\s*("[^"]*"|'[^']*'|\S+)""", re.DOTALL | re.IGNORECASE
)


class Served(NamedTuple):
    """Digests. A file goes by its content, since a build gives it another name."""

    code: frozenset[str]
    markup_and_data: frozenset[str]

    @classmethod
    def of(cls, recording: Recording, blobs: Blobs) -> "Served":
        code, rest = set(), set()
        for exchange in recording.exchanges:
            if "script" in exchange.content_type:
                code.add(exchange.body or "")
            elif exchange.body and not _is_drawn(exchange):
                text = masked(blobs.get(exchange.body).decode(errors="replace"))
                rest.add(digest(text))
                if "html" in exchange.content_type:
                    code.update(digest(script + handler) for script, handler in INLINE_CODE.findall(text))
        return cls(frozenset(code), frozenset(rest))


def _is_drawn(exchange: Exchange) -> bool:
    return bool(re.search("^image/|css|font|octet-stream", exchange.content_type))
