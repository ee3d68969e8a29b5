"""Colours as CSS writes them, and their contrast."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from rammendo.model import colour as wcag
from rammendo.style.syntax import calls, split, words

FUNCTIONS = "rgba?|hsla?|hwb|(?:ok)?lab|(?:ok)?lch|color|color-mix|light-dark"
HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


class Colour(NamedTuple):
    """In sRGB, from 0 to 255, with an alpha from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def rgb(self) -> wcag.Rgb:
        return round(self.red), round(self.green), round(self.blue)

    @property
    def hex(self) -> str:
        """Without its alpha."""
        return "#" + "".join(f"{channel:02x}" for channel in self.rgb)

    @property
    def luminance(self) -> float:
        return wcag.luminance(self.rgb)

    def over(self, below: "Colour") -> "Colour":
        shown = below.alpha * (1 - self.alpha)
        if not (alpha := self.alpha + shown):
            return self
        red, green, blue = ((self[at] * self.alpha + below[at] * shown) / alpha for at in range(3))
        return Colour(red, green, blue, alpha)

    def with_alpha(self, alpha: float) -> "Colour":
        return self._replace(alpha=alpha)

    def is_near(self, other: "Colour", most: float = 2) -> bool:
        return all(abs(self[at] - other[at]) <= most for at in range(3))


WHITE, BLACK, CLEAR = Colour(255, 255, 255), Colour(0, 0, 0), Colour(0, 0, 0, 0)


def contrast(one: Colour, other: Colour) -> float:
    return wcag.contrast(one.rgb, other.rgb)


def to_library(colour: Colour | str) -> Any:
    from coloraide import Color  # slow to import, and most sheets use only hex colours

    return Color(colour) if isinstance(colour, str) else Color("srgb", [x / 255 for x in colour[:3]], colour.alpha)


def from_library(colour: Any) -> Colour:
    inside = colour.convert("srgb").clip()
    red, green, blue = (round(channel * 255) for channel in inside.coords(nans=False))
    return Colour(red, green, blue, inside.alpha(nans=False))


@lru_cache(maxsize=20_000)
def parse_colour(written: str, dark: bool = False) -> Colour | None:
    text = written.strip().lower()
    if HEX.fullmatch(text):
        digits = text[1:] if len(text) > 5 else "".join(2 * digit for digit in text[1:])
        red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
        return Colour(red, green, blue, alpha / 255)
    name, _, rest = text.partition("(")
    if name == "light-dark":
        return parse_colour((split(rest[:-1], ",") or [""])[-1 if dark else 0], dark)
    try:
        return _mixed(split(rest[:-1], ","), dark) if name == "color-mix" else from_library(to_library(text))
    except ValueError:
        return None


def _mixed(arguments: list[str], dark: bool) -> Colour | None:
    method, *parts = arguments if arguments and arguments[0].startswith("in ") else ["in oklab", *arguments]
    colours = [parse_colour(" ".join(w for w in words(part) if not w.endswith("%")), dark) for part in parts]
    first, second = (next((float(w[:-1]) / 100 for w in words(part) if w.endswith("%")), None) for part in parts)
    if colours[0] is None or colours[1] is None:
        return None
    share = second if second is not None else 0.5 if first is None else 1 - first
    return from_library(to_library(colours[0]).mix(to_library(colours[1]), share, space=words(method)[1]))


def colours_in(value: str, dark: bool = False) -> Iterator[tuple[str, Colour]]:
    """The colours among the words of a value such as a shorthand's, each with its spelling."""
    for word in split(value, " \t\r\n\f,"):
        if re.match(rf"#|(?:{FUNCTIONS})\(|[a-z]+$", word, re.IGNORECASE) and (colour := parse_colour(word, dark)):
            yield word, colour


@lru_cache(maxsize=1000)
def gradient_stops(value: str, dark: bool = False) -> list[Colour]:
    return [colour for *_, inside in calls(value, r"[\w-]*gradient") for _, colour in colours_in(inside, dark)]
