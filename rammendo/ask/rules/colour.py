"""Repairs of colour."""

from rammendo.ask.rules.repair import Decline, Repaired, measured
from rammendo.ask.tags import ElementText
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.records import Finding

# axe wants strictly more than the threshold, and rounds the colours that it reports.
MARGIN = 0.03


def nearest_passing(element: ElementText, finding: Finding) -> Repaired:
    """Keeps the hue, and moves the lightness no further than it must."""
    text, background = rgb_of(measured(finding, "fgColor")), rgb_of(measured(finding, "bgColor"))
    needed = float(measured(finding, "expectedContrastRatio").split(":")[0]) + MARGIN
    start, shade = text.coordinates("oklab")[0], text.with_lightness
    candidates = []
    for end in (0.0, 1.0):
        failing, passing = start, end
        if contrast(shade(passing), background) >= needed:
            for _ in range(12):
                middle = (failing + passing) / 2
                failing, passing = (
                    (failing, middle) if contrast(shade(middle), background) >= needed else (middle, passing)
                )
            candidates.append(passing)
    if not candidates:
        raise Decline("no text colour reaches the ratio on this background")
    best = shade(min(candidates, key=lambda lightness: abs(lightness - start)))
    colour = best.hex
    return element.styled(
        "color", colour
    ), f"{colour} is the nearest shade that passes, at {contrast(best, background):.2f}:1."


def underline(element: ElementText, _: Finding) -> Repaired:
    return element.styled("text-decoration", "underline"), "An underline marks the link without relying on colour."
