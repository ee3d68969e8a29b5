"""Lighter and darker shades of a colour, of the same hue."""

from collections.abc import Callable
from functools import lru_cache

from rammendo.style.colours import Colour, from_library, to_library
from rammendo.style.origins import Origin, origin_of_colour
from rammendo.style.paint import Paint

# axe wants strictly more than the threshold, and rounds the colours that it reports.
MARGIN = 0.03
# In Oklab, two colours this far apart can just be told from each other.
NOTICEABLE = 0.02


@lru_cache(maxsize=5000)
def _oklab(colour: Colour) -> tuple[float, ...]:
    return tuple(to_library(colour).convert("oklab").coords(nans=False))


def lightness(colour: Colour) -> float:
    return _oklab(colour)[0]


def distance(one: Colour, other: Colour) -> float:
    return float(sum((a - b) ** 2 for a, b in zip(_oklab(one), _oklab(other), strict=True)) ** 0.5)


@lru_cache(maxsize=5000)
def with_lightness(colour: Colour, wanted: float) -> Colour:
    """Where sRGB has no such shade, it gives up chroma and not hue."""
    shade = to_library(colour).convert("oklch").set("lightness", min(max(wanted, 0), 1))
    return from_library(shade.fit("srgb", method="raytrace", pspace="oklch"))


def nearest_shade(start: Colour, lighter: bool, passes: Callable[[Colour], bool]) -> Colour | None:
    """A translucent colour is first made more opaque."""
    if passes(start):
        return start
    opaque = start.with_alpha(1)
    if passes(opaque):
        return next(filter(passes, (start.with_alpha(n / 100) for n in range(round(100 * start.alpha), 101))), opaque)
    failing, passing = lightness(opaque), float(lighter)
    if not passes(with_lightness(opaque, passing)):
        return None
    for _ in range(11):
        middle = (failing + passing) / 2
        failing, passing = (failing, middle) if passes(with_lightness(opaque, middle)) else (middle, passing)
    return with_lightness(opaque, passing)


def text_is_lighter(paint: Paint) -> bool:
    text, ground = paint.seen()[0]
    return text.luminance > ground.luminance


def ink_origin(paint: Paint) -> Origin | None:
    """Where the text's colour is best changed. Text that thins out an opaque token is changed where it does that."""
    origin, colour = origin_of_colour(paint.ink, paint.dark), paint.text_colour()
    if paint.ink and colour.alpha < 1 and (not origin or origin.colour.alpha == 1 or "var(" in origin.spelling):
        return Origin(paint.ink.written, paint.ink.written.declaration.value, colour, whole=True)
    return origin


def ground_origin(paint: Paint) -> Origin | None:
    return origin_of_colour(paint.ground, paint.dark)
