"""What axe measured for a contrast finding."""

from dataclasses import dataclass

from rammendo.model.colour import Colour
from rammendo.model.records import Finding
from rammendo.style.colours import parse_colour
from rammendo.style.paint import Paint


@dataclass(frozen=True)
class MeasuredContrast:
    text: Colour
    ground: Colour
    needed: float

    def agrees_with(self, paint: Paint) -> bool:
        return any(text.is_near(self.text) and ground.is_near(self.ground) for text, ground in paint.seen())


def measured_contrast(finding: Finding) -> MeasuredContrast | None:
    for data in (check.data for check in finding.checks if isinstance(check.data, dict)):
        text, ground = (parse_colour(str(data.get(name))) for name in ("fgColor", "bgColor"))
        if text and ground and data.get("expectedContrastRatio"):
            return MeasuredContrast(text, ground, float(data["expectedContrastRatio"].split(":")[0]))
    return None
