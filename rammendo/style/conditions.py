"""Whether @media, @supports and @container hold."""

import operator
import re
from functools import lru_cache
from typing import NamedTuple

from rammendo.style.syntax import split, words

LENGTH = re.compile(r"(\d*\.?\d+)(px|r?em|dppx|x)?")
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
OTHER_BROWSERS = re.compile(r"-moz-|-ms-|-o-|-webkit-(touch-callout|hyphens|overflow-scrolling)")
FEATURES = {"hover": "hover", "any-hover": "hover", "pointer": "fine", "any-pointer": "fine", "scripting": "enabled"}


class Screen(NamedTuple):
    width: float = 1280
    height: float = 720
    dark: bool = False


@lru_cache(maxsize=20_000)
def holds(prelude: str, screen: Screen) -> bool:
    """A container is taken to be as wide as the screen."""
    name, query = re.findall(r"@([a-z]+)(.*)", prelude.lower())[0]
    query = re.sub(r"\)(?=[a-z])", ") ", re.sub(r"\b(and|or|not)\(", r"\1 (", query))
    if name == "container":
        query = re.sub(r"^\s*(?!not\b)[\w-]+\s", "", query)
    return any(_query(one, screen, name == "supports") for one in split(query, ",") or ["all"])


def widths_in(prelude: str) -> set[float]:
    """A width on each side of each limit that the condition names."""
    limits = [_number(found[0]) for found in LENGTH.finditer(prelude) if found[2]] if "width" in prelude else []
    return {round(limit) + step for limit in limits if limit for step in (-1, 1)}


def _query(text: str, screen: Screen, supports: bool) -> bool:
    parts = [word for word in words(text) if word != "only"]
    if parts[:1] == ["not"]:
        return not _query(" ".join(parts[1:]), screen, supports)
    terms = (_term(word, screen, supports) for word in parts if word not in ("and", "or", "not"))
    if "not" in parts:  # as in `screen and not (hover)`
        at = parts.index("not")
        return _query(" ".join(parts[:at]), screen, supports) and _query(" ".join(parts[at:]), screen, supports)
    return any(terms) if "or" in parts else all(terms)


def _term(text: str, screen: Screen, supports: bool) -> bool:
    if not text.startswith("("):
        return supports or text in ("all", "screen")
    inside = text[1:-1].strip()
    if inside.startswith(("(", "not ")):
        return _query(inside, screen, supports)
    return not OTHER_BROWSERS.search(inside) and (supports or _feature(inside, screen))


def _number(text: str) -> float | None:
    found = LENGTH.fullmatch(text.strip())
    return float(found[1]) * (16 if found[2] in ("em", "rem") else 1) if found else None


def _feature(text: str, screen: Screen) -> bool:
    sizes = {"width": screen.width, "inline-size": screen.width, "height": screen.height, "resolution": 1}
    sizes |= {"device-width": screen.width, "device-height": screen.height, "device-pixel-ratio": 1}
    name, _, wanted = (part.strip() for part in text.removeprefix("-webkit-").partition(":"))
    if name[:4] in ("min-", "max-"):
        name = f"{name[4:]} {'>=' if name.startswith('min') else '<='} {wanted}"
    if len(chain := re.split(r"\s*([<>]=?|=)\s*", name)) > 1:
        values = [sizes.get(part, _number(part)) for part in chain[::2]]
        steps = zip(values, chain[1::2], values[1:], strict=False)
        return all(one is not None and other is not None and COMPARE[sign](one, other) for one, sign, other in steps)
    actual = {
        **FEATURES,
        "prefers-color-scheme": "dark" if screen.dark else "light",
        "orientation": "landscape" if screen.width > screen.height else "portrait",
    }.get(name, "no-preference" if name.startswith("prefers-") else "none")
    return actual == wanted if wanted else actual not in ("none", "no-preference")
