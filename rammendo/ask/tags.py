"""Small edits to an element as the browser serialised it, which leave the rest of its text alone."""

import html as entities
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rammendo.model import markup
from rammendo.model.css import declarations

TOKEN = re.compile(
    rf"<!--.*?-->|<(script|style|textarea|title|noscript|iframe|xmp)\b.*?</\1>|</[^>]+>|{markup.START_TAG.pattern}",
    re.DOTALL,
)


@dataclass(frozen=True)
class ElementText:
    tag: str
    # Values stay escaped, as they were written.
    attributes: tuple[tuple[str, str], ...]
    inner: str
    void: bool

    @classmethod
    def read(cls, html: str) -> "ElementText":
        start, inner, end = markup.split_element(html)
        tag = markup.START_TAG.match(start)
        if not tag:
            return cls("span", (), html, void=False)
        return cls(tag[1], tuple(markup.ATTRIBUTE.findall(tag[2])), inner, void=not end)

    def get(self, name: str) -> str | None:
        return next((entities.unescape(value) for known, value in self.attributes if known == name), None)

    def set(self, name: str, value: str) -> "ElementText":
        escaped = value.replace("&", "&amp;").replace('"', "&quot;")
        if self.get(name) is None:
            return replace(self, attributes=(*self.attributes, (name, escaped)))
        return replace(
            self, attributes=tuple((known, escaped if known == name else old) for known, old in self.attributes)
        )

    def without(self, *names: str) -> "ElementText":
        return replace(self, attributes=tuple(attribute for attribute in self.attributes if attribute[0] not in names))

    def renamed(self, tag: str) -> "ElementText":
        return replace(self, tag=tag)

    def holding(self, inner: str) -> "ElementText":
        return replace(self, inner=inner)

    def changes_from(self, before: "ElementText") -> dict[str, str | None]:
        """The attributes that differ, with None for those that are gone."""
        names = dict.fromkeys(name for name, _ in before.attributes + self.attributes)
        return {name: self.get(name) for name in names if self.get(name) != before.get(name)}

    def styled(self, name: str, value: str) -> "ElementText":
        style = self.get("style") or ""
        if not (known := [one for one in declarations(style) if one.name == name]):
            others = style.rstrip().removesuffix(";")
            style = f"{others}; {name}: {value}" if others else f"{name}: {value}"
        for one in reversed(known):
            style = style[: one.value_start] + value + style[one.value_start + len(one.value) :]
        return self.set("style", style)

    def children(self) -> Iterator["str | ElementText"]:
        """The child elements, and the text and comments between them."""
        depth = start = position = 0
        for token in TOKEN.finditer(self.inner):
            if token[0].startswith("<!--"):
                continue
            if depth == 0:
                start = token.start()
            if token[0].startswith("</"):
                depth -= 1
            elif not token[1] and token[2].lower() not in markup.VOID:
                depth += 1
            if depth == 0:
                yield self.inner[position:start]
                yield ElementText.read(self.inner[start : token.end()])
                position = token.end()
        yield self.inner[position:]

    def __str__(self) -> str:
        attributes = "".join(f' {name}="{value}"' for name, value in self.attributes)
        return f"<{self.tag}{attributes}>" + ("" if self.void else f"{self.inner}</{self.tag}>")
