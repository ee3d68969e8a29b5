"""The WCAG success criteria of a rule, and the contrast that they ask for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rammendo.checks.rules import RULES

# 1.4.3 for text, and 1.4.6 for its enhanced level.
TEXT_CONTRAST = 4.5
ENHANCED_TEXT_CONTRAST = 7.0
# 1.4.3 for large text, and 1.4.11 for icons, edges and focus rings.
LOW_CONTRAST = 3.0
# Large text is 18 pt, or 14 pt in bold.
LARGE_TEXT_PX = 24
LARGE_BOLD_TEXT_PX = 18.66
BOLD_WEIGHT = 700

TITLES = {
    "1.1.1": "Non-text Content",
    "1.2.1": "Audio-only and Video-only (Prerecorded)",
    "1.2.2": "Captions (Prerecorded)",
    "1.3.1": "Info and Relationships",
    "1.3.4": "Orientation",
    "1.3.5": "Identify Input Purpose",
    "1.4.1": "Use of Color",
    "1.4.2": "Audio Control",
    "1.4.3": "Contrast (Minimum)",
    "1.4.4": "Resize Text",
    "1.4.6": "Contrast (Enhanced)",
    "1.4.10": "Reflow",
    "1.4.11": "Non-text Contrast",
    "1.4.12": "Text Spacing",
    "2.1.1": "Keyboard",
    "2.1.2": "No Keyboard Trap",
    "2.1.3": "Keyboard (No Exception)",
    "2.2.1": "Timing Adjustable",
    "2.2.2": "Pause, Stop, Hide",
    "2.2.4": "Interruptions",
    "2.4.1": "Bypass Blocks",
    "2.4.2": "Page Titled",
    "2.4.3": "Focus Order",
    "2.4.4": "Link Purpose (In Context)",
    "2.4.7": "Focus Visible",
    "2.4.9": "Link Purpose (Link Only)",
    "2.4.11": "Focus Not Obscured (Minimum)",
    "2.5.3": "Label in Name",
    "2.5.8": "Target Size (Minimum)",
    "3.1.1": "Language of Page",
    "3.1.2": "Language of Parts",
    "3.2.5": "Change on Request",
    "3.3.2": "Labels or Instructions",
    "4.1.1": "Parsing",
    "4.1.2": "Name, Role, Value",
}


class Criterion(NamedTuple):
    number: str
    title: str
    url: str


def criteria_of(rule_id: str, tags: Iterable[str] = ()) -> list[Criterion]:
    """For a rule that the table lacks, such as one of a newer axe, they are read from its finding's `tags`."""
    if rule := RULES.get(rule_id):
        return [_criterion(number) for number in rule.criteria]
    matches = (re.fullmatch(r"wcag(\d)(\d)(\d+)", tag) for tag in tags)
    return [_criterion(".".join(match.groups())) for match in matches if match]


def tags_of(criteria: Iterable[Criterion]) -> tuple[str, ...]:
    """In axe's spelling, which findings and --tags use: `wcag143` for 1.4.3."""
    return tuple(f"wcag{criterion.number.replace('.', '')}" for criterion in criteria) or ("best-practice",)


def required_of_text(font_size: float, font_weight: int) -> float:
    is_large = font_size >= (LARGE_BOLD_TEXT_PX if font_weight >= BOLD_WEIGHT else LARGE_TEXT_PX)
    return LOW_CONTRAST if is_large else TEXT_CONTRAST


def _criterion(number: str) -> Criterion:
    title = TITLES.get(number, "")
    # A criterion with no title here, from a newer axe, links to the index.
    slug = "-".join(re.findall(r"[a-z]+", title.lower()))
    return Criterion(number, title, f"https://www.w3.org/WAI/WCAG22/Understanding/{slug}")
