import re

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

TEXT_SPACING = ("letter-spacing", "word-spacing", "line-height")
TARGET_SIZE = re.compile(r"(min-)?(width|height)|(padding|margin)(-\w+)?|line-height")
LARGEST_STEP = 48


class Spacing(Remedy):
    """Take `!important` off inline text spacing and keep its value. Make a small target larger, or give it more room,
    by at most 48 px. Spacing of another value is left to a person."""

    title = "Spacing"
    rules = ("avoid-inline-spacing", "target-size")

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if scene.rule == "target-size":
            return _larger(change, scene)
        if isinstance(change, c.Declared) and change.name in TEXT_SPACING and change.node in scene.failing:
            same = (change.old or "").removesuffix(" !important") == change.new
            return same or Confirm(f"the {change.name} of {scene.pair.what(change.node)} may change")
        return None

    def way_out(self, scene: Scene, node: int) -> str | None:
        unstyled = "style" not in scene.pair.new[node].attributes
        return "the attribute at fault is gone" if unstyled and scene.rule == "avoid-inline-spacing" else None


def _larger(change: c.Change, scene: Scene) -> Claim:
    match change:
        case c.Declared(name=name):
            return name == "display" or bool(TARGET_SIZE.fullmatch(name))
        case c.Style(name="display", old="inline", new="inline-block"):
            return change.node in scene.failing
        case c.Style(name=name, old=old, new=new) if change.node in scene.failing and TARGET_SIZE.fullmatch(name):
            was, now = (float(text[:-2]) if text and re.fullmatch(r"[\d.]+px", text) else 0 for text in (old, new))
            return 0 < now - was <= LARGEST_STEP
        case c.Reflow():
            return True
    return None
