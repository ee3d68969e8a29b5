"""Reads selectors, and tells which of their parts a visitor or a script can switch on."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rammendo.style.syntax import closing, split, unescaped

NAME = r"(?:[\w-]|[^\x00-\x7f]|\\[0-9a-fA-F]{1,6}\s?|\\.)+"
TOKEN = re.compile(rf"\s*([>+~])\s*|(\s+)|(\#|\.|::?|)({NAME})|(?:\*\|)?\*|\[")
ATTRIBUTE = re.compile(rf"""\s*({NAME})\s*(?:([~|^$*]?=)\s*(?:"(.*)"|'(.*)'|({NAME}))\s*([isIS])?\s*)?""")
TAKE_SELECTORS = ("is", "where", "not", "has", "host", "host-context", "-webkit-any")
OLD_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")

# What the visitor does, by the pseudo-classes that follow it.
ACTIONS = {
    "hover": ":hover", "active": ":active", "focus": ":focus", "focus-visible": ":focus", "focus-within": ":focus",
    "visited": ":visited", "checked": ":checked", "target": ":target",
}  # fmt: skip
STATE_CLASS = re.compile(
    r"(is|has)-.+|in|(.+[-_])?(active|show|shown|open|opened|selected|current|checked|disabled|focus|focused|hover"
    r"|expanded|collapsed|toggled|pressed|sticky|scrolled|shrink)"
)
THEME_CLASS = re.compile(r"(theme-)?(dark|light|night)(-theme|-mode)?")
STATE_ATTRIBUTE = re.compile(r"open|aria-(expanded|pressed|selected|current|checked)|data-(state|active|open)")
THEME_ATTRIBUTE = re.compile(r"data-.*(theme|mode|scheme)")


class BadSelector(Exception):
    """The browser drops the whole rule."""


@dataclass(frozen=True)
class Simple:
    # tag, id, class, attribute, pseudo or element (a pseudo-element).
    kind: str
    name: str
    operator: str = ""
    value: str = ""
    any_case: bool = False
    inner: tuple["Selector", ...] = ()

    @cached_property
    def is_theme(self) -> bool:
        pattern = {"class": THEME_CLASS, "attribute": THEME_ATTRIBUTE}.get(self.kind)
        return bool(pattern and pattern.fullmatch(self.name))

    @cached_property
    def switch(self) -> str | None:
        """The name of the state that makes it match, if there is one."""
        if self.kind == "class" and (self.is_theme or STATE_CLASS.fullmatch(self.name)):
            return f".{self.name}"
        if self.kind == "attribute" and (self.is_theme or STATE_ATTRIBUTE.fullmatch(self.name)):
            return f"[{self.name}{self.operator}{self.value}]"
        return ACTIONS.get(self.name) if self.kind == "pseudo" else None

    @cached_property
    def specificity(self) -> int:
        inner = max((selector.specificity for selector in self.inner), default=0)
        if self.kind == "pseudo" and self.name in ("is", "not", "has", "where"):
            return 0 if self.name == "where" else inner
        return inner + {"id": 1 << 20, "tag": 1, "element": 1}.get(self.kind, 1 << 10)


@dataclass(frozen=True, eq=False)
class Selector:
    text: str
    # Left to right, each with the combinator before it.
    compounds: tuple[tuple[str, tuple[Simple, ...]], ...]

    @cached_property
    def specificity(self) -> int:
        return sum(simple.specificity for _, compound in self.compounds for simple in compound)

    @cached_property
    def switches(self) -> frozenset[str]:
        simples = [simple for _, compound in self.compounds for simple in compound]
        own = frozenset(simple.switch for simple in simples if simple.switch)
        return own.union(*(selector.switches for simple in simples for selector in simple.inner))

    @cached_property
    def needs_above(self) -> frozenset[str]:
        """Classes and ids that some ancestor of a match must have. Most selectors are ruled out by these alone."""
        pairs = zip(self.compounds, self.compounds[1:], strict=False)
        simples = (simple for (_, compound), (combinator, _) in pairs if combinator in " >" for simple in compound)
        return frozenset(one.name for one in simples if one.kind in ("class", "id") and not one.switch)

    @cached_property
    def key(self) -> str:
        """Something that every element that it matches has: `#id`, `.class`, a tag, or `*`."""
        for kind, mark in (("id", "#"), ("class", "."), ("tag", "")):
            for simple in self.compounds[-1][1]:
                if simple.kind == kind and not simple.switch:
                    return mark + simple.name
        for simple in self.compounds[-1][1]:  # a nested rule's parent
            if simple.name in ("is", "where") and len(simple.inner) == 1:
                return simple.inner[0].key
        return "*"


def is_theme(switch: str) -> bool:
    """Whether a switch, such as `.dark` or `[data-theme=dark]`, chooses the whole page's colours."""
    return bool(THEME_CLASS.fullmatch(switch[1:]) or THEME_ATTRIBUTE.match(switch[1:]))


@lru_cache(maxsize=50_000)
def parse_selectors(text: str) -> tuple[Selector, ...]:
    """Empty if any of the list is bad."""
    try:
        return tuple(map(_selector, split(text, ",") if "," in text else [text]))
    except (BadSelector, RecursionError):
        return ()


def _selector(text: str) -> Selector:
    compounds: list[tuple[str, tuple[Simple, ...]]] = []
    combinator, simples, begun, position = " ", list[Simple](), False, 0
    while position < len(text):
        if not (token := TOKEN.match(text, position)):
            raise BadSelector
        position = token.end()
        if token[1] or token[2]:
            if begun:
                compounds.append((combinator, tuple(simples)))
            combinator, simples, begun = token[1] or " ", [], False
            continue
        begun, argument = True, ""
        if token[0] == "[" or text[position : position + 1] == "(":
            opening = position - 1 if token[0] == "[" else position
            position = closing(text, opening) + 1
            argument = text[opening + 1 : position - 1]
        if token[0] == "[":
            simples.append(_attribute(argument))
        elif token[4]:
            simples.append(_simple(token[3], token[4], argument))
    if not begun:
        raise BadSelector
    return Selector(text, (*compounds, (combinator, tuple(simples))))


def _attribute(text: str) -> Simple:
    if not (found := ATTRIBUTE.fullmatch(text)):
        raise BadSelector
    name, value = unescaped(found[1]).lower(), unescaped(found[3] or found[4] or found[5] or "")
    return Simple("attribute", name, found[2] or "", value, found[6] in ("i", "I") or name == "type")


@lru_cache(maxsize=50_000)
def _simple(mark: str, written: str, argument: str) -> Simple:
    name = unescaped(written)
    if mark in ("#", "."):
        return Simple("id" if mark == "#" else "class", name)
    name = name.lower()
    if not mark:
        return Simple("tag", name)
    if name.startswith(("-moz-", "-ms-", "-o-")):
        raise BadSelector
    if mark == "::" or name in OLD_PSEUDO_ELEMENTS:
        return Simple("element", name)
    inner = [one for part in split(argument, ",") for one in parse_selectors(part)] if name in TAKE_SELECTORS else []
    return Simple("pseudo", name, value=argument.strip(), inner=tuple(inner))
