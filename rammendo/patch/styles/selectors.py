"""Selectors and values in a form that is the same whether a browser, a minifier or a person spelt them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rammendo.style.colours import parse_colour
from rammendo.style.syntax import split

OLD_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")
ATTRIBUTE = re.compile(r"""\[\s*([\w-]+)\s*([~|^$*]?=)\s*(["']?)(.*?)\3(\s+[is])?\s*\]""")
# Vue, Astro and Svelte add these to the selectors of a component's own <style>.
SCOPING = re.compile(r"\[data-(?:v|astro-cid)-\w+\]|:where\(\.svelte-\w+\)|\.svelte-\w+")
# Shorthands whose longhands do not all start with their name.
ALSO_SETS = {"font": ("line-height",), "inset": ("top", "right", "bottom", "left"), "gap": ("row-gap", "column-gap")}


def split_list(selectors: str) -> list[str]:
    return [" ".join(part.split()) for part in split(selectors, ",")]


def short_selector(selectors: str) -> str:
    first, *others = split_list(selectors) or [""]
    return f"{first} (and more)" if others else first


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
    if colour := parse_colour(value):
        return f"{colour.hex}/{colour.alpha:.2f}"
    return re.sub(r"(?<![\d.])0\.", ".", re.sub(r"\s+", "", value.lower()).replace("'", '"'))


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
