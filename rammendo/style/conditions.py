"""Whether @media, @supports and @container hold, as Chromium says."""

import re
from functools import lru_cache
from typing import NamedTuple

from rammendo.browser.matching.questions import MATCHING

LENGTH = re.compile(r"(\d*\.?\d+)(px|r?em)")
PIXELS_IN_EM = 16


class Screen(NamedTuple):
    width: float = 1280
    height: float = 720
    dark: bool = False


@lru_cache(maxsize=5000)
def holding(conditions: frozenset[str], screen: Screen) -> frozenset[str]:
    """A container is taken to be as large as the screen."""
    return frozenset(MATCHING.ask("holding", sorted(conditions), *screen))


@lru_cache(maxsize=5000)
def widths_in(condition: str) -> frozenset[float]:
    """A width on each side of each limit that the condition names."""
    lengths = LENGTH.findall(condition) if "width" in condition else []
    limits = (float(number) * (1 if unit == "px" else PIXELS_IN_EM) for number, unit in lengths)
    return frozenset(round(limit) + step for limit in limits if limit for step in (-1, 1))
