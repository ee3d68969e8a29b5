"""Writes a model's markup in a file's own spelling, so that none of it can be code there."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rammendo.model.markup import BLOCKS, PREFORMATTED, VOID
from rammendo.model.tree import RAW_TEXT
from rammendo.patch.parse import jsx_names
from rammendo.patch.parse.directives import BUILT_IN
from rammendo.patch.parse.page import Token
from rammendo.patch.parse.source import Document, Element
from rammendo.patch.parse.values import style_spans
from rammendo.patch.refusal import Refusal, RefusalKind

NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# Braces and angle brackets start code in template languages, and any of those may include a plain HTML file.
SPECIAL = re.compile(r"[&<>{}`\x00-\x1f\x7f-\x9f]")
PLAIN_NAME = re.compile(r"((xml|xlink):)?[a-zA-Z][a-zA-Z0-9]*(-[a-zA-Z0-9]+)*")
DIRECTIVE = re.compile(r"(v|x|ng|hx)-.*|on\w+|key|ref|is|children|dangerouslysetinnerhtml|innerhtml", re.IGNORECASE)
PLAIN_STYLE = re.compile(r"[^<>{}`\\\x00-\x1f]*")
BARE_VALUE = re.compile(r"[\w#.:%+-]+", re.ASCII)


class Speller:
    def __init__(self, document: Document) -> None:
        self.language, text = document.language, document.text
        self.newline: str = Counter(re.findall(r"\r\n|\n|\r", text) or ["\n"]).most_common(1)[0][0]
        self._unicode = document.file.says_unicode or (self.language.is_component and document.file.encoding == "utf-8")
        quotes = Counter(a.quote for e in document.elements for a in e.attributes if a.raw and a.quote in ("'", '"'))
        self.quote = "'" if quotes["'"] > quotes['"'] else '"'
        self.script_quote = (
            "'" if len(re.findall(r"(?:from|:) '", text)) > len(re.findall(r'(?:from|:) "', text)) else '"'
        )
        names = [text[element.start + 1 : element.name_end] for element in document.elements if element.start >= 0]
        self._upper = sum(map(str.isupper, names)) > len(names) / 2 and not self.language.is_component
        voids = [text[e.end - 2] == "/" for e in document.elements if e.tag in VOID and e.start >= 0]
        self._void_end = " />" if self.language.is_jsx or sum(voids) > len(voids) / 2 else ">"
        # Preact and Solid take HTML's own names.
        self._react = self.language.is_jsx and ("className" in text or not re.search(r"\sclass=[\"'{]", text))

    def escaped(self, text: str, quote: str = "") -> str:
        text = SPECIAL.sub(lambda found: NAMED.get(found[0]) or f"&#{ord(found[0])};", text)
        text = text.replace(quote, NAMED.get(quote, "&#39;")) if quote else text
        if text.isascii():
            return text
        return "".join(c if c.isascii() or (self._unicode and c.isprintable()) else f"&#{ord(c)};" for c in text)

    def tag(self, name: str, like: Element | None = None) -> str:
        built_in = self.language.is_component and (name in BUILT_IN or name.startswith(("router-", "nuxt-")))
        if not PLAIN_NAME.fullmatch(name) or built_in or name in ("script", "style", "template"):
            raise Refusal(RefusalKind.UNWRITABLE, f"a <{name}> would be code in this file")
        return name.upper() if self._has_upper_case_tag(like) and name.islower() else name

    def _has_upper_case_tag(self, like: Element | None) -> bool:
        """With no neighbour to go by, whether most of the file's tags are in upper case."""
        if like is None or like.start < 0:
            return self._upper
        return like.document.text[like.start + 1 : like.name_end].isupper()

    def name(self, name: str, like: Element | None = None) -> str:
        if not PLAIN_NAME.fullmatch(name) or DIRECTIVE.fullmatch(name):
            raise Refusal(RefusalKind.UNWRITABLE, f"an attribute named {name} would be code in this file")
        if self._react:
            return jsx_names.react_name(name)
        written = [like.document.text[a.start : a.start + len(a.name)] for a in like.attributes] if like else []
        upper = all(map(str.isupper, written)) if written else self._has_upper_case_tag(like)
        return name.upper() if upper and name.islower() and not self.language.is_component else name

    def quoted(self, value: str, quote: str) -> str:
        if not quote and BARE_VALUE.fullmatch(value):
            return value
        quote = quote if quote in ("'", '"') else self.quote
        return f"{quote}{self.escaped(value, quote)}{quote}"

    def attribute(self, name: str, value: str, like: Element | None = None) -> str:
        quotes = [a.quote for a in like.attributes if a.raw and a.quote in ("'", '"')] if like else []
        written = self.name(name, like)
        if self.language.is_jsx and name == "style":
            members = (self.member(key, value[start:end]) for key, _, start, end in style_spans(value))
            return f"{written}={{{{ {', '.join(members)} }}}}"
        if self.language.is_jsx and name in jsx_names.BOOLEAN:
            return written
        if self.language.is_jsx and name in jsx_names.NUMERIC and re.fullmatch(r"0|-?[1-9]\d*", value):
            return f"{written}={{{value}}}"
        return f"{written}={self.quoted(value, quotes[-1] if quotes else self.quote)}"

    def script_string(self, value: str, quote: str = "") -> str:
        if not PLAIN_STYLE.fullmatch(value) or not value.isprintable():
            raise Refusal(RefusalKind.UNWRITABLE, "the value has characters that would be code in this file")
        quote = quote or self.script_quote
        text = value.replace(quote, f"\\{quote}")
        return quote + (text if self._unicode else text.encode("ascii", "backslashreplace").decode()) + quote

    def style_value(self, value: str, quote: str = "") -> str:
        if "!" in value:
            raise Refusal(RefusalKind.UNWRITABLE, "a JSX style object cannot say !important")
        return self.script_string(value, quote)

    def member(self, key: str, value: str) -> str:
        if not re.fullmatch(r"-{0,2}[a-zA-Z]\w*(-[a-zA-Z]\w*)*", key, re.ASCII):
            raise Refusal(RefusalKind.UNWRITABLE, f"a style property named {key} would be code in this file")
        return f"{jsx_names.style_key(key)}: {self.style_value(value)}"

    def markup(self, tokens: Sequence[Token], like: Element) -> str:
        """In the case and quotes of its neighbour, and without the white space at either end."""
        pieces = []
        for before, token in zip((None, *tokens), tokens, strict=False):
            if token.kind == "word" and token.node.tag in RAW_TEXT:
                raise Refusal(RefusalKind.UNWRITABLE, f"text inside a <{token.node.tag}> cannot be escaped")
            if before and token.node.tag in PREFORMATTED and token.kind != "open":
                pieces.append(self.escaped(token.gap))
            elif before and is_spaced(before, token.gap, token):
                pieces.append(" ")
            pieces.append(self.escaped(token.word) if token.kind == "word" else self._written_tag(token, like))
        return "".join(pieces)

    def _written_tag(self, token: Token, like: Element) -> str:
        node = token.node
        name = self.tag(node.spelled.get(node.tag, node.tag), like)
        if token.kind == "close":
            return "" if node.tag in VOID else f"</{name}>"
        attributes = (self.attribute(node.spelled.get(key, key), value, like) for key, value in node.attributes.items())
        return f"<{' '.join((name, *attributes))}{self._void_end if node.tag in VOID else '>'}"


def is_spaced(before: Token | None, gap: str, after: Token | None) -> bool:
    """Whether white space between two tokens shows."""
    return bool(gap) and not any(
        token and token.kind != "word" and token.node.tag in BLOCKS for token in (before, after)
    )


@lru_cache(maxsize=256)
def speller_for(document: Document) -> Speller:
    return Speller(document)
