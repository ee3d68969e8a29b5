import re

from rammendo.judge import thresholds
from rammendo.judge.remedies.base import (
    Claim,
    Confirm,
    Harm,
    Remedy,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

LIMITS = ("user-scalable", "maximum-scale")
# The numbers that browsers read for these words, by CSS Device Adaptation.
KEYWORDS = {"yes": 1, "device-width": 10, "device-height": 10}


class Zoom(Remedy):
    """Lift the limits on zooming in the viewport's `content`, and keep the rest of it.
    A limit in a spelling that browsers obey and axe does not read is `cannot_tell`."""

    title = "Zoom"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if not (isinstance(change, c.Attribute) and change.name == "content" and change.node in scene.failing):
            return None
        old, new = _layout_parts(change.old or ""), _layout_parts(change.new or "")
        for name, value in old.items():
            if new.get(name) != value and not (name == "minimum-scale" and name not in new):
                return Harm(f"the viewport lost {name}={value}, which lays the page out on a phone")
        if added := new.keys() - old.keys():
            return Confirm(f"the viewport should also set {min(added)}")
        return True

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        parts = _parts(scene.pair.new[node].attributes.get("content", ""))
        if abs(_number(parts.get("user-scalable", "yes"))) < 1:
            return f"browsers read user-scalable={parts['user-scalable']} as no zooming"
        if 0 <= _number(parts.get("maximum-scale", "-1")) < thresholds.LEAST_ZOOM:
            return f"browsers read maximum-scale={parts['maximum-scale']} as a limit on zooming"
        return None


def _parts(content: str) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+)\s*=\s*([^\s,;]*)", content.lower()))


def _layout_parts(content: str) -> dict[str, str]:
    return {name: value.removesuffix(".0") for name, value in _parts(content).items() if name not in LIMITS}


def _number(value: str) -> float:
    """As browsers read it: by its leading number, and as 0 if it is a word that they do not know."""
    number = re.match(r"-?\d*\.?\d+", value)
    return float(number[0]) if number else KEYWORDS.get(value, 0)
