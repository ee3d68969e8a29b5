"""Colours as the browser writes them, and WCAG's contrast between them."""

import colorsys
import re
from functools import lru_cache

Rgb = tuple[int, int, int]
COLOUR = re.compile(r"#[0-9a-f]{6}\b|\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)")
# A colour whose channels differ by less than this is a grey, with no hue worth keeping.
GREY = 40


@lru_cache(maxsize=10_000)
def read_colour(text: str) -> tuple[Rgb, float] | None:
    """The channels and the alpha of a computed colour. None for anything else."""
    if not COLOUR.fullmatch(text):
        return None
    if text[0] == "#":
        return (int(text[1:3], 16), int(text[3:5], 16), int(text[5:7], 16)), 1
    if text.startswith("rgb"):
        red, green, blue, *alpha = map(float, re.findall(r"[\d.]+(?:e-?\d+)?", text))
    else:
        from coloraide import Color

        converted = Color(text).convert("srgb").clip()
        (red, green, blue), alpha = (255 * channel for channel in converted.coords(nans=False)), [converted.alpha()]
    return (round(red), round(green), round(blue)), alpha[0] if alpha else 1


def rgb_of(text: str) -> Rgb:
    return (read_colour(text) or ((0, 0, 0), 0))[0]


def alpha_of(text: str) -> float:
    return (read_colour(text) or ((0, 0, 0), 0))[1]


def luminance(rgb: Rgb) -> float:
    red, green, blue = (c / 3294.6 if c <= 10.31475 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast(one: Rgb, other: Rgb) -> float:
    low, high = sorted((luminance(one), luminance(other)))
    return (high + 0.05) / (low + 0.05)


def distance(one: Rgb, other: Rgb) -> int:
    """The largest difference in any channel."""
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def is_grey(rgb: Rgb) -> bool:
    return max(rgb) - min(rgb) < GREY


def hue_distance(one: Rgb, other: Rgb) -> float:
    """In degrees, from 0 to 180."""
    turn = abs(colorsys.rgb_to_hsv(*one)[0] - colorsys.rgb_to_hsv(*other)[0])
    return 360 * min(turn, 1 - turn)
