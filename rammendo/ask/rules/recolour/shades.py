"""Lighter and darker shades of a colour, of the same hue."""

import math
from collections.abc import Callable

from rammendo.model.colour import Colour
from rammendo.style.origins import Origin, origin_of_colour
from rammendo.style.paint import Paint

# axe wants strictly more than the threshold, and rounds the colours that it reports.
MARGIN = 0.03
# In Oklab, two colours this far apart can just be told from each other.
NOTICEABLE = 0.02
# After this many, the search has narrowed to less than one step of an sRGB channel.
HALVINGS = 11


def lightness(colour: Colour) -> float:
    return colour.coordinates("oklab")[0]


def distance(one: Colour, other: Colour) -> float:
    return math.dist(one.coordinates("oklab"), other.coordinates("oklab"))


def nearest_shade(start: Colour, lighter: bool, passes: Callable[[Colour], bool]) -> Colour | None:
    """A translucent colour is first made more opaque."""
    if passes(start):
        return start
    opaque = start.with_alpha(1)
    if passes(opaque):
        return next(filter(passes, (start.with_alpha(n / 100) for n in range(round(100 * start.alpha), 101))), opaque)
    failing, passing = lightness(opaque), 1.0 if lighter else 0.0
    if not passes(opaque.with_lightness(passing)):
        return None
    for _ in range(HALVINGS):
        middle = (failing + passing) / 2
        failing, passing = (failing, middle) if passes(opaque.with_lightness(middle)) else (middle, passing)
    return opaque.with_lightness(passing)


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
