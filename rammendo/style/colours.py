"""Finds the colours in a style sheet's values, and works out color-mix() and light-dark()."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rammendo.model.colour import Colour, read_colour
from rammendo.style.syntax import calls, split, words

FUNCTIONS = "rgba?|hsla?|hwb|(?:ok)?lab|(?:ok)?lch|color|color-mix|light-dark"


@lru_cache(maxsize=20_000)
def parse_colour(written: str, dark: bool = False) -> Colour | None:
    text = written.strip().lower()
    name, _, rest = text.partition("(")
    if name == "light-dark":
        return parse_colour((split(rest[:-1], ",") or [""])[-1 if dark else 0], dark)
    try:
        return _mixed(split(rest[:-1], ","), dark) if name == "color-mix" else read_colour(text)
    except ValueError:
        return None


def _mixed(arguments: list[str], dark: bool) -> Colour | None:
    method, *parts = arguments if arguments and arguments[0].startswith("in ") else ["in oklab", *arguments]
    colours = [parse_colour(" ".join(w for w in words(part) if not w.endswith("%")), dark) for part in parts]
    first, second = (next((float(w[:-1]) / 100 for w in words(part) if w.endswith("%")), None) for part in parts)
    if colours[0] is None or colours[1] is None:
        return None
    share = second if second is not None else 0.5 if first is None else 1 - first
    return colours[0].mixed_with(colours[1], share, words(method)[1])


def colours_in(value: str, dark: bool = False) -> Iterator[tuple[str, Colour]]:
    """The colours among the words of a value such as a shorthand's, each with its spelling."""
    for word in split(value, " \t\r\n\f,"):
        if re.match(rf"#|(?:{FUNCTIONS})\(|[a-z]+$", word, re.IGNORECASE) and (colour := parse_colour(word, dark)):
            yield word, colour


@lru_cache(maxsize=1000)
def gradient_stops(value: str, dark: bool = False) -> list[Colour]:
    return [colour for *_, inside in calls(value, r"[\w-]*gradient") for _, colour in colours_in(inside, dark)]
