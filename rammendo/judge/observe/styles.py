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
# A property of a line, and the one that says whether there is such a line, with the values for none.
LINES = (
    (re.compile(r"(border-\w+)-(?:style|color)"), "width", ("0px",)),
    (re.compile(r"(outline|(?:column|row)-rule)-(?:color|width|offset|style)"), "style", ("none", "hidden")),
    (re.compile(r"(outline)-(?:color|width|offset|style)"), "width", ("0px",)),
    (re.compile(r"(text-decoration)-(?:color|style|thickness)"), "line", ("none",)),
    (re.compile(r"(text-emphasis)-color"), "style", ("none",)),
    (re.compile(r"(-webkit-text-stroke)-color"), "width", ("0px",)),
)


def _is_undrawn(name: str, style: Mapping[str, str] | None, initial: Mapping[str, str]) -> bool:
    """Whether the property is about a line that is not drawn, as the colour of a border of no width is."""
    if name.startswith("outline") and style and style.get("outline-style") == "auto":
        return False  # the browser's own ring has a width of its own
    for pattern, switch, off in LINES:
        if (line := pattern.fullmatch(name)) and _value(style or {}, f"{line[1]}-{switch}", initial) in off:
            return True
    return False


def paired(before: Styles | None, after: Styles | None, initial: Mapping[str, str]) -> StylePairs:
    """An element or pseudo-element that one side lacks is given with all that is not initial on the other."""
    pairs: StylePairs = {}
    for pseudo in {**(before or {}), **(after or {})}:
        old, new = (side.get(pseudo) if side else None for side in (before, after))
        if pseudo and old == new:
            continue
        differing = sorted({name for name, _ in (old or {}).items() ^ (new or {}).items()})
        drawn = (
            name for name in differing if not (_is_undrawn(name, old, initial) and _is_undrawn(name, new, initial))
        )
        pairs[pseudo] = {name: (_value(old, name, initial), _value(new, name, initial)) for name in (*drawn, *CONTEXT)}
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
            undrawn = all(_is_undrawn(name, side, initial) for side in (style, other[pseudo]))
            if not (undrawn or _is_nearly_the_same_colour(*values)):
                return True
    return False


def _is_nearly_the_same_colour(one: str, other: str) -> bool:
    old, new = read_colour(one), read_colour(other)
    if not (old and new) or abs(old.alpha - new.alpha) >= NOTICEABLE_ALPHA:
        return False
    return not old.alpha or distance(old, new) < NOTICEABLE_DISTANCE
