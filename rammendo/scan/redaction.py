"""Replaces known secrets wherever they stand, in each of the spellings that a page may give them."""

import base64
import dataclasses
import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus

from rammendo.model.records import Model
from rammendo.model.values import REDACTED

T = TypeVar("T")
APOSTROPHES = ("&#x27;", "&#39;", "&#039;", "&apos;")
# In bytes. Fewer would turn up by chance in the pictures that a page holds as Base64.
SHORTEST_IN_BASE64 = 6


def _spellings(secret: str) -> set[str]:
    in_text = html.escape(secret, quote=False)
    in_attribute = in_text.replace('"', "&quot;")
    in_markup = {in_text, in_attribute, *(in_attribute.replace("'", sign) for sign in APOSTROPHES)}
    data = secret.encode(errors="replace")
    in_address = {quote(data, ""), quote(data), quote_plus(data), quote(data, "!'()*")}
    in_address |= {re.sub("%..", lambda escape: escape[0].lower(), text) for text in in_address}
    plain = {secret, *in_markup, *in_address}
    in_script = {json.dumps(text, ensure_ascii=only_ascii)[1:-1] for text in plain for only_ascii in (False, True)}
    return {*plain, *in_script, *(text.replace("/", r"\/") for text in in_script), data.hex(), *_in_base64(data)}


def _in_base64(data: bytes) -> Iterator[str]:
    """The letters that the secret alone decides, at each of the three places where it can start in a longer text."""
    for start in range(3):
        whole_groups = data[start : len(data) - (len(data) - start) % 3]
        if len(whole_groups) >= SHORTEST_IN_BASE64:
            yield base64.b64encode(whole_groups).decode()
            yield base64.urlsafe_b64encode(whole_groups).decode()
    yield base64.b64encode(data).decode()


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
