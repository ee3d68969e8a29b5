"""Replaces known secrets wherever they stand, in each of the spellings that a page may give them."""

import dataclasses
import html
import json
import re
from collections.abc import Iterable
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus

from rammendo.model.records import Model
from rammendo.model.values import REDACTED

T = TypeVar("T")


def _spellings(secret: str) -> set[str]:
    escaped = html.escape(secret, quote=False)
    plain = {secret, escaped, escaped.replace('"', "&quot;"), html.escape(secret)}
    plain |= {
        quote(secret, "", errors="replace"),
        quote(secret, errors="replace"),
        quote_plus(secret, errors="replace"),
    }
    return plain | {json.dumps(text, ensure_ascii=False)[1:-1] for text in plain}


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        # The longest first, since one secret can hold another.
        self._spellings = sorted({text for secret in secrets for text in _spellings(secret)}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, self._spellings)))

    def count(self, text: str) -> int:
        return len(self._pattern.findall(text)) if self._spellings else 0

    def redact(self, value: T) -> T:
        """The same structure, with every secret replaced."""
        return cast(T, self._mapped(value)) if self._spellings else value

    def _mapped(self, value: Any) -> Any:
        if type(value) is str:
            return self._pattern.sub(REDACTED, value)
        if isinstance(value, bytes):
            for text in self._spellings:
                value = value.replace(text.encode(errors="replace"), REDACTED.encode())
            return value
        if isinstance(value, dict):
            # Keys are our own field names, except those that are URLs.
            return {self._mapped(key) if "://" in str(key) else key: self._mapped(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            # A named tuple is built from its items by `_make`.
            return getattr(value, "_make", type(value))(map(self._mapped, value))
        if isinstance(value, Model):
            return value.model_copy(update=self._mapped(dict(value)))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return dataclasses.replace(value, **self._mapped(vars(value)))
        return value
