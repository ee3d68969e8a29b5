"""Repairs of colour."""

from rammendo.ask.rules.repair import Decline, Repaired, measured
from rammendo.ask.tags import ElementText
from rammendo.model.records import Finding

# axe wants strictly more than the threshold, and rounds the colours that it reports.
MARGIN = 0.03


def nearest_passing(element: ElementText, finding: Finding) -> Repaired:
    """Keeps the hue, and moves the lightness no further than it must."""
    from coloraide import Color

    text, background = Color(measured(finding, "fgColor")), Color(measured(finding, "bgColor"))
    needed = float(measured(finding, "expectedContrastRatio").split(":")[0]) + MARGIN
    start = text.convert("oklch")

    def shade(lightness: float) -> Color:
        return Color(start.clone().set("lightness", lightness).convert("srgb").to_string(hex=True))

    candidates = []
    for end in (0.0, 1.0):
        failing, passing = start["lightness"], end
        if shade(passing).contrast(background) >= needed:
            for _ in range(12):
                middle = (failing + passing) / 2
                failing, passing = (
                    (failing, middle) if shade(middle).contrast(background) >= needed else (middle, passing)
                )
            candidates.append(passing)
    if not candidates:
        raise Decline("no text colour reaches the ratio on this background")
    best = shade(min(candidates, key=lambda lightness: abs(lightness - start["lightness"])))
    colour = best.to_string(hex=True)
    return element.styled(
        "color", colour
    ), f"{colour} is the nearest shade that passes, at {best.contrast(background):.2f}:1."


def underline(element: ElementText, _: Finding) -> Repaired:
    return element.styled("text-decoration", "underline"), "An underline marks the link without relying on colour."
