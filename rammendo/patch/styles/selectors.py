"""Selectors and values in a form that is the same whether a browser, a minifier or a person spelt them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import tinycss2
from coloraide import Color

Specificity = tuple[int, int, int]

PIECE = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[(\[]|[)\]]|,""", re.DOTALL)
ATTRIBUTE = re.compile(r"""\[\s*([\w-]+)\s*([~|^$*]?=)\s*(["']?)(.*?)\3(\s+[is])?\s*\]""")
OLD_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")
# Vue and Svelte add these to the selectors of a component's own <style>.
SCOPING = re.compile(r"\[data-v-\w+\]|:where\(\.svelte-\w+\)|\.svelte-\w+")
# Pseudo-classes that depend on the markup alone. Any other may come to hold.
STRUCTURAL = re.compile(r"(first|last|only)-(child|of-type)|nth-[\w-]+|root")
# Shorthands whose longhands do not all start with their name.
ALSO_SETS = {"font": ("line-height",), "inset": ("top", "right", "bottom", "left"), "gap": ("row-gap", "column-gap")}


def split_list(selectors: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for piece in PIECE.finditer(selectors):
        depth += (piece[0] in "([") - (piece[0] in ")]")
        if piece[0] == "," and not depth:
            parts.append(selectors[start : piece.start()])
            start = piece.end()
    return [" ".join(part.split()) for part in (*parts, selectors[start:]) if part.strip()]


@lru_cache(maxsize=100_000)
def selector_key(selector: str) -> str:
    text = ATTRIBUTE.sub(lambda found: f"[{found[1].lower()}{found[2]}{found[4]}{found[5] or ''}]", selector)
    text = re.sub(r"(?<!\\)\s*([>+~,])\s*|(\()\s+|\s+(\))", r"\1\2\3", SCOPING.sub("", text).removeprefix("& "))
    text = re.sub(r"(^|[\s>+~(,])\*(?=[.#:\[])", r"\1", text)
    text = re.sub(r"((?:^|[\s>+~(,]|(?<!\\):)[a-zA-Z][\w-]*)", lambda name: name[0].lower(), text)
    text = re.sub(rf"::({'|'.join(OLD_PSEUDO_ELEMENTS)})\b", r":\1", text)
    return text.replace("(even)", "(2n)").replace("(odd)", "(2n+1)")


def list_key(selectors: str) -> frozenset[str]:
    """Minifiers sort a list."""
    return frozenset(map(selector_key, split_list(selectors)))


def condition_key(prelude: str) -> str:
    """Of an enclosing rule, such as @media, or of a style rule that others are nested in."""
    if not prelude.startswith("@"):
        return ",".join(sorted(list_key(prelude)))
    text = re.sub(r"\s+", "", prelude.lower()).replace("@mediaalland", "@media")
    return re.sub(r"(?<![\d.])0\.", ".", text)


def nested(outer: Sequence[str], selectors: str) -> list[str]:
    """As Sass and Less write out a rule inside another."""
    inner = split_list(selectors)
    return [own.replace("&", one) if "&" in own else f"{one} {own}" for one in outer for own in inner] or inner


@lru_cache(maxsize=20_000)
def value_key(value: str) -> str:
    if (colour := colour_of(value)) is not None:
        return colour
    return re.sub(r"(?<![\d.])0\.", ".", re.sub(r"\s+", "", value.lower()).replace("'", '"'))


def colour_of(value: str) -> str | None:
    """As hex digits, if the value is one colour and nothing else."""
    found = Color.match(value.strip(), fullmatch=True)
    return found.color.convert("srgb").to_string(hex=True) if found else None


def overlap(one: str, other: str) -> bool:
    """Whether two properties can set the same longhand."""
    if one == other or one.startswith("--") or other.startswith("--"):
        return one == other
    if one.startswith("border") and other.startswith("border"):
        return _border_overlap(one, other)
    short, long = sorted((one, other), key=len)
    if short == "color":
        return False
    return long.startswith(f"{short}-") or other in ALSO_SETS.get(one, ()) or one in ALSO_SETS.get(other, ())


def _border_overlap(one: str, other: str) -> bool:
    aspects, sides = {"color", "style", "width"}, {"top", "right", "bottom", "left"}
    words = [set(name.split("-")[1:]) for name in (one, other)]
    if any(own - aspects - sides for own in words):  # such as border-radius, which `border` leaves alone
        return all(words) and (words[0] <= words[1] or words[1] <= words[0])
    return all((words[0] & kind or kind) & (words[1] & kind or kind) for kind in (aspects, sides))


def _parts(selector: str) -> Iterator[tuple[int, Any]]:
    """Each token, with the number of colons before it."""
    colons = 0
    for token in tinycss2.parse_component_value_list(selector, skip_comments=True):
        if token == ":":
            colons += 1
        else:
            name = token.lower_value if token.type == "ident" else ""
            yield (2 if colons and name in OLD_PSEUDO_ELEMENTS else colons), token
            colons = 0


@lru_cache(maxsize=50_000)
def specificity(selector: str) -> Specificity:
    counts, is_class = [0, 0, 0], False
    for colons, token in _parts(selector):
        if colons == 1 and token.type == "function" and token.lower_name in ("is", "not", "has", "where"):
            inner = split_list(tinycss2.serialize(token.arguments)) if token.lower_name != "where" else []
            counts = [a + b for a, b in zip(counts, max(map(specificity, inner), default=(0, 0, 0)), strict=True)]
        elif token.type == "hash":
            counts[0] += 1
        elif colons == 1 or is_class or token.type == "[] block":
            counts[1] += 1
        elif colons == 2 or token.type == "ident":
            counts[2] += 1
        is_class = token == "."
    return counts[0], counts[1], counts[2]


@lru_cache(maxsize=50_000)
def in_any_state(selector: str) -> tuple[str, str]:
    """A selector for the elements that this one matches in some state, and the pseudo-element that it names."""
    kept, pseudo_element = "", ""
    for colons, token in _parts(selector):
        name = token.lower_name if token.type == "function" else getattr(token, "lower_value", "")
        if not colons or (colons == 1 and STRUCTURAL.fullmatch(name)):
            kept += ":" * colons + token.serialize()
            continue
        pseudo_element += name * (colons == 2)
        kept += "*" * (kept[-1:] in ("", " ", ">", "+", "~"))
    return kept, pseudo_element
