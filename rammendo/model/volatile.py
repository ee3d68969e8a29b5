"""The parts of a page's text that differ at every load: tokens, time stamps and timings."""

import re

UUID = r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
TIME = r"\b(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b\d{9,}\b|\b0\.\d{6,}"
ELAPSED = r"\b\d+ (?:sec|min|hour)\w* ago\b|\b\d+\.\d+ ?(?:ms|s|sec\w*)\b"
PLAINLY_VOLATILE = re.compile("|".join((UUID, TIME, ELAPSED)), re.IGNORECASE)
CANDIDATE = re.compile(r"[A-Za-z0-9+/_=-]{20,}|[A-Za-z0-9]{8,}")
# Where a run of digits or of small letters ends, and another kind of character follows.
TURN = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))")
WORD = re.compile(r"\w+")


def _is_random(text: str) -> bool:
    is_hash = len(text) >= 16 and re.fullmatch(r"[0-9a-f]+", text)
    return bool(is_hash) or len(TURN.findall(text)) >= max(3, len(text) // 8)


def masked(text: str) -> str:
    return CANDIDATE.sub(lambda found: "#" if _is_random(found[0]) else found[0], PLAINLY_VOLATILE.sub("#", text))
