"""Compares computed styles: between the two pages, and between two states of one page."""

import re
from collections.abc import Mapping

from rammendo.judge.observe.observation import StylePairs
from rammendo.judge.observe.side import Styles
from rammendo.judge.thresholds import NOTICEABLE_ALPHA, NOTICEABLE_DISTANCE
from rammendo.model.colour import distance, read_colour

# These are kept even where they are equal, since it takes them to read the others.
CONTEXT = (
    "color", "background-color", "display", "font-size", "font-weight", "font-style", "text-decoration-line",
    "border-bottom-width", "animation-iteration-count",
)  # fmt: skip
# What can tell a person that an element is in another state.
CUES = re.compile(
    r"color|background-(color|image)|(box|text)-shadow|outline-style|text-decoration-line|border-\w+-color|opacity"
    r"|filter|fill|stroke|display|visibility|content|font-weight|transform|scale"
)


def paired(before: Styles | None, after: Styles | None, initial: Mapping[str, str]) -> StylePairs:
    """An element or pseudo-element that one side lacks is given with all that is not initial on the other."""
    pairs: StylePairs = {}
    for pseudo in {**(before or {}), **(after or {})}:
        old, new = (side.get(pseudo) if side else None for side in (before, after))
        if pseudo and old == new:
            continue
        differing = sorted({name for name, _ in (old or {}).items() ^ (new or {}).items()})
        pairs[pseudo] = {
            name: (_value(old, name, initial), _value(new, name, initial)) for name in (*differing, *CONTEXT)
        }
    return pairs


def _value(style: Mapping[str, str] | None, name: str, initial: Mapping[str, str]) -> str | None:
    return None if style is None else style.get(name, initial.get(name, ""))


def looks_different(one: Styles, other: Styles, initial: Mapping[str, str]) -> bool:
    """Whether a person could tell the two states of an element apart."""
    if one.keys() != other.keys():
        return True
    for pseudo, style in one.items():
        for name in {name for name, _ in style.items() ^ other[pseudo].items() if CUES.fullmatch(name)}:
            values = [side.get(name, initial[name]) for side in (style, other[pseudo])]
            unused = name.startswith("border") and other[pseudo].get(name.replace("color", "width"), "0px") == "0px"
            if not (unused or _is_nearly_the_same_colour(*values)):
                return True
    return False


def _is_nearly_the_same_colour(one: str, other: str) -> bool:
    old, new = read_colour(one), read_colour(other)
    if not (old and new) or abs(old.alpha - new.alpha) >= NOTICEABLE_ALPHA:
        return False
    return not old.alpha or distance(old, new) < NOTICEABLE_DISTANCE
