"""The one colour type. coloraide parses, converts and mixes; it is slow to import, so that waits for its first use."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from coloraide import Color

# Finds the colours in a value that the browser computed, such as a shadow or a gradient.
COLOUR = re.compile(r"#[0-9a-f]{6}\b|\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)")
# A colour with less chroma than this is a grey, with no hue worth keeping.
GREY = 40


class Colour(NamedTuple):
    """In sRGB, with channels from 0 to 255 and an alpha from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def rgb(self) -> tuple[int, int, int]:
        return round(self.red), round(self.green), round(self.blue)

    @property
    def hex(self) -> str:
        """Without its alpha."""
        return "#" + bytes(self.rgb).hex()

    @property
    def chroma(self) -> int:
        """The difference between its largest and smallest channels."""
        return max(self.rgb) - min(self.rgb)

    @property
    def luminance(self) -> float:
        """With the four-digit weights of WCAG and axe. coloraide's exact ones put some pairs across a threshold."""
        red, green, blue = self.rgb
        return 0.2126 * _linear(red) + 0.7152 * _linear(green) + 0.0722 * _linear(blue)

    def coordinates(self, space: str) -> tuple[float, ...]:
        """In a CSS colour space, such as oklab or hsl."""
        return _coordinates(self, space)

    def over(self, below: "Colour") -> "Colour":
        """What shows when it is painted on another colour."""
        shown = below.alpha * (1 - self.alpha)
        if not (alpha := self.alpha + shown):
            return self
        red, green, blue = ((self[at] * self.alpha + below[at] * shown) / alpha for at in range(3))
        return Colour(red, green, blue, alpha)

    def mixed_with(self, other: "Colour", share: float, space: str) -> "Colour":
        """As CSS's color-mix(), with `share` of the other colour. Raises ValueError for an unknown space."""
        return _from_library(_to_library(self).mix(_to_library(other), share, space=space))

    def with_alpha(self, alpha: float) -> "Colour":
        return self._replace(alpha=alpha)

    def with_lightness(self, lightness: float) -> "Colour":
        """The lightness is Oklab's, from 0 to 1. Where sRGB has no such shade, it gives up chroma and keeps the hue."""
        return _with_lightness(self, min(max(lightness, 0), 1))

    def is_near(self, other: "Colour", most: float = 2) -> bool:
        return distance(self, other) <= most


WHITE, BLACK, CLEAR = Colour(255, 255, 255), Colour(0, 0, 0), Colour(0, 0, 0, 0)


@lru_cache(maxsize=20_000)
def read_colour(text: str) -> Colour | None:
    """None for what is not one CSS colour. A colour outside sRGB is clipped to it."""
    from coloraide import Color

    found = Color.match(text, fullmatch=True)
    return _from_library(found.color) if found else None


@lru_cache(maxsize=10_000)
def rgb_of(text: str) -> Colour:
    """The colour made opaque. Black for what is no colour."""
    return (read_colour(text) or CLEAR).with_alpha(1)


def alpha_of(text: str) -> float:
    """0 for what is no colour."""
    return (read_colour(text) or CLEAR).alpha


@lru_cache(maxsize=20_000)
def contrast(one: Colour, other: Colour) -> float:
    """WCAG's ratio, unrounded. It takes both colours as opaque."""
    low, high = sorted((one.luminance, other.luminance))
    return (high + 0.05) / (low + 0.05)


def distance(one: Colour, other: Colour) -> float:
    """The largest difference in red, green or blue."""
    return max(abs(one.red - other.red), abs(one.green - other.green), abs(one.blue - other.blue))


def is_grey(colour: Colour) -> bool:
    return colour.chroma < GREY


def hue_distance(one: Colour, other: Colour) -> float:
    """In degrees, from 0 to 180."""
    degrees = abs(one.coordinates("hsl")[0] - other.coordinates("hsl")[0])
    return min(degrees, 360 - degrees)


@lru_cache(maxsize=256)
def _linear(channel: int) -> float:
    """Cached by channel, since a photograph has tens of thousands of colours but only 256 levels."""
    return Colour(channel, channel, channel).coordinates("srgb-linear")[0]


@lru_cache(maxsize=10_000)
def _coordinates(colour: Colour, space: str) -> tuple[float, ...]:
    return tuple(_to_library(colour).convert(space).coords(nans=False))


@lru_cache(maxsize=5000)
def _with_lightness(colour: Colour, lightness: float) -> Colour:
    shade = _to_library(colour).convert("oklch").set("lightness", lightness)
    return _from_library(shade.fit("srgb", method="raytrace", pspace="oklch"))


def _to_library(colour: Colour) -> "Color":
    from coloraide import Color

    return Color("srgb", [colour.red / 255, colour.green / 255, colour.blue / 255], colour.alpha)


def _from_library(colour: "Color") -> Colour:
    inside = colour.convert("srgb").clip()
    red, green, blue = (round(channel * 255) for channel in inside.coords(nans=False))
    return Colour(red, green, blue, inside.alpha(nans=False))
