"""Repairs of colour."""

from rammendo.ask.rules.recolour import shades
from rammendo.ask.rules.repair import Decline, Repaired, measured
from rammendo.ask.tags import ElementText
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.records import Finding


def nearest_passing(element: ElementText, finding: Finding) -> Repaired:
    """Keeps the hue, and moves the lightness no further than it must."""
    text, background = rgb_of(measured(finding, "fgColor")), rgb_of(measured(finding, "bgColor"))
    needed = float(measured(finding, "expectedContrastRatio").split(":")[0]) + shades.MARGIN
    either_way = (
        shades.nearest_shade(text, lighter, lambda shade: contrast(shade, background) >= needed)
        for lighter in (False, True)
    )
    if not (passing := [shade for shade in either_way if shade]):
        raise Decline("no text colour reaches the ratio on this background")
    best = min(passing, key=lambda shade: abs(shades.lightness(shade) - shades.lightness(text)))
    explanation = f"{best.hex} is the nearest shade that passes, at {contrast(best, background):.2f}:1."
    return element.styled("color", best.hex), explanation


def underline(element: ElementText, _: Finding) -> Repaired:
    return element.styled("text-decoration", "underline"), "An underline marks the link without relying on colour."
