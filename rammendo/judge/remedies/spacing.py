import re

from rammendo.judge import thresholds
from rammendo.judge.remedies.base import (
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

TEXT_SPACING = ("letter-spacing", "word-spacing", "line-height")
TARGET_SIZE = re.compile(r"(min-)?(width|height)|(padding|margin)(-\w+)?|line-height")


class TextSpacing(Remedy):
    """Take `!important` off inline text spacing and keep its value. Spacing of another value is left to a person."""

    title = "Text spacing"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if isinstance(change, c.Declared) and change.name in TEXT_SPACING and change.node in scene.failing:
            keeps_value = (change.old or "").removesuffix(" !important") == change.new
            return keeps_value or Confirm(f"the {change.name} of {scene.pair.what(change.node)} may change")
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        return ATTRIBUTE_GONE if "style" not in scene.pair.new[node].attributes else None


class TargetSize(Remedy):
    """Make a small target larger, or give it more room, by at most 48 px."""

    title = "Target size"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Declared(name=name):
                return name == "display" or bool(TARGET_SIZE.fullmatch(name))
            case c.Style(name="display", old="inline", new="inline-block"):
                return change.node in scene.failing
            case c.Style(name=name, old=old, new=new) if change.node in scene.failing and TARGET_SIZE.fullmatch(name):
                return 0 < _pixels(new) - _pixels(old) <= thresholds.MOST_TARGET_GROWTH_PX
            case c.Reflow():
                return True
        return None


def _pixels(length: str | None) -> float:
    """0 for a value such as `auto`."""
    return float(length.removesuffix("px")) if length and re.fullmatch(r"[\d.]+px", length) else 0
