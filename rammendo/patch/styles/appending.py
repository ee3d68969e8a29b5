"""Writes rules at the end of a style sheet, laid out as the sheet is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from rammendo.patch.edit.steps import TextEdit
from rammendo.patch.refusal import Refusal, RefusalKind
from rammendo.patch.styles.rules import HEADING, RuleKey, StyleText, Syntax
from rammendo.patch.styles.selectors import split_list, value_key

# What would be code to a compiler or a template, or would end a <style>.
CODE_ANYWHERE = re.compile(r"<[^\s=\d]|[{}\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]|/\*")
CODE_IF_COMPILED = re.compile(r"\$(?!=)|[@`&]|//|~[\"']")
NOTE = f"{HEADING}. Keep them last: they override the rules above."
LINK_TO_MAP = re.compile(r"\s*/\*[#@]\s*sourceMappingURL=[^*]*\*/\s*\Z")


@dataclass(frozen=True)
class AddedDeclaration:
    """One declaration of a rule that is added."""

    at: tuple[str, ...]
    selector: str
    name: str
    value: str
    important: bool
    # Its place in the cascade before it was moved, which the added rules keep among themselves.
    order: tuple[float, ...] = field(compare=False)
    # The rule that it stands in for.
    origin: object = field(default=None, compare=False)

    def is_in(self, text: StyleText, served: StyleText) -> bool:
        """Whether an earlier patch added it: the text has it, behind all that the scanned sheet had."""
        key = RuleKey.of(self.at, self.selector)
        if text.syntax is Syntax.SASS:
            return _is_in_indented(self, text)
        rules = [rule for rule in text.by_key.get(key, ()) if rule.winner(self.name)]
        had = [rule for rule in served.by_key.get(key, ()) if rule.winner(self.name)]
        if not rules or (rules[-1].start < text.added_from and len(rules) <= len(had)):
            return False
        last = rules[-1].winner(self.name)
        return last is not None and (value_key(last.value), last.important) == (value_key(self.value), self.important)


def joined(known: AddedDeclaration | None, more: AddedDeclaration) -> AddedDeclaration:
    """One declaration, for the selectors of both."""
    if known is None:
        return more
    return replace(known, selector=", ".join(dict.fromkeys(split_list(f"{known.selector}, {more.selector}"))))


def _is_in_indented(added: AddedDeclaration, text: StyleText) -> bool:
    *heads, declaration = (re.escape(line.strip()) for line in _lines(text, [added], " "))
    pattern = r"\s+".join(heads) + rf"(\n[ \t].*)*?\s+{declaration}\s*$"
    return bool(re.search(pattern, text.text[text.added_from :].replace("\r", ""), re.MULTILINE))


def check_writable(text: StyleText, pieces: Iterable[str]) -> None:
    """Raises Refusal."""
    for piece in pieces:
        compiled = text.syntax is not Syntax.CSS and CODE_IF_COMPILED.search(piece)
        if compiled or CODE_ANYWHERE.search(piece):
            raise Refusal(RefusalKind.UNWRITABLE, f"{piece[:60]!r} would be code in {text.path}")
        if not piece.isascii() and not (text.file and text.file.encoding.startswith("utf")):
            raise Refusal(RefusalKind.UNWRITABLE, f"the encoding of {text.path} may not hold {piece[:60]!r}")


def appended(text: StyleText, added: Sequence[AddedDeclaration]) -> TextEdit:
    """Before the comment that names a source map, which must stay last."""
    if not text.is_whole and text.start == text.end and not text.text.startswith("</style", text.end):
        return _new_element(text, added)
    own = text.text[text.start : text.end]
    at = text.start + len(LINK_TO_MAP.sub("", own).rstrip())
    # A last @import may lack its semicolon.
    lead = ";" if text.statements and text.statements[-1][1] == at else ""
    if text.is_minified:
        return TextEdit(at, at, lead + "".join(_lines(text, added, "")))
    starts = (re.search(r"\n([ \t]*)\Z", own[: rule.start - text.start]) for rule in text.rules[:1])
    margin = "" if text.is_whole else next((found[1] for found in starts if found), "")
    lines = list(_lines(text, added, _indent(text, margin)))
    if text.added_from == text.end:
        lines.insert(0, f"/* {NOTE} */" if text.syntax is Syntax.CSS else f"// {NOTE}")
    body = text.newline.join(line and margin + line for line in lines)
    blank_line = text.newline * 2 if own.strip() else ""
    last_line_end = text.newline if at == len(text.text) else ""
    return TextEdit(at, at, lead + blank_line + body + last_line_end)


def _new_element(text: StyleText, added: Sequence[AddedDeclaration]) -> TextEdit:
    margin = re.findall(r"(?:\A|\n)([ \t]*)", text.text[: text.start])[-1]
    lines = ["<style>", *(line and f"  {line}" for line in (f"/* {NOTE} */", *_lines(text, added, "  "))), "</style>"]
    return TextEdit(text.start, text.start, "".join(text.newline + (line and margin + line) for line in lines))


def _indent(text: StyleText, margin: str) -> str:
    indents = Counter(re.findall(rf"(?:\{{|\S)[ \t]*\r?\n{margin}([ \t]+)[\w-]+:", text.bare[text.start :]))
    return min(indents.most_common(2), key=lambda seen: len(seen[0]))[0] if indents else "  "


def _lines(text: StyleText, added: Sequence[AddedDeclaration], indent: str) -> Iterator[str]:
    """With no indent, they are minified."""
    space, braces = " " if indent else "", text.syntax is not Syntax.SASS
    opening, semicolon = (f"{space}{{", ";") if braces else ("", "")

    def declaration(one: AddedDeclaration) -> str:
        written = f"{one.name}:{space}{one.value}"
        return f"{written}{space}!important" if one.important else written

    for number, (at, group) in enumerate(groupby(added, key=lambda one: one.at)):
        if number and indent:
            yield ""
        yield from (indent * depth + condition + opening for depth, condition in enumerate(at))
        margin = indent * len(at)
        for count, (selector, own) in enumerate(groupby(group, key=lambda one: one.selector)):
            if count and indent:
                yield ""
            *firsts, last = split_list(selector)
            yield from (f"{margin}{one}," for one in firsts)
            yield margin + last + opening
            if indent:
                yield from (margin + indent + declaration(one) + semicolon for one in own)
            else:
                yield ";".join(map(declaration, own))
            if braces:
                yield margin + "}"
        if braces:
            yield from (indent * depth + "}" for depth in reversed(range(len(at))))
