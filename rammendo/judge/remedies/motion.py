import re

from rammendo.judge.remedies.base import (
    ANOTHER_TAG,
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Harm,
    Remedy,
    was_edited,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

MARQUEE_ATTRIBUTES = ("behavior", "direction", "scrollamount", "scrolldelay", "loop", "truespeed")


class Motion(Remedy):
    """Give `<blink>` or `<marquee>` a plain tag. If its styles keep it moving, that is `cannot_tell`."""

    title = "Motion"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if isinstance(change, c.Reflow):
            return True
        if change.node not in scene.failing:
            return None
        match change:
            case c.Retagged(new="span" | "div" | "p") | c.Role(old="marquee"):
                return True
            case c.Attribute(name=name, new=None):
                return name in MARQUEE_ATTRIBUTES and scene.pair.element(change.node).tag == "marquee"
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        return ANOTHER_TAG if scene.has(c.Retagged, node) else None

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        _, repeats = scene.pair.style(node, "animation-iteration-count")
        return "its styles keep it moving without end" if "infinite" in (repeats or "") else None


class Refresh(Remedy):
    """Delaying or removing a timed reload is left to a person. Giving it another destination is harmful."""

    title = "Timed reloads"
    may_remove = True

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if change.node not in scene.failing:
            return None
        match change:
            case c.Attribute(name="content", old=old, new=new):
                was, now = (_destination(content) or "this page" for content in (old, new))
                if was != now:
                    return Harm(f"the refresh leads to {now}, and led to {was}")
                return Confirm("the page may refresh at another time")
            case c.Removed():
                if where := _destination(scene.pair.old[change.node].attributes.get("content")):
                    return Confirm(f"people still find their way to {where}")
                return Confirm("the page need not reload by itself")
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        return "the page no longer reloads by itself" if node not in scene.pair.new else None


class Autoplay(Remedy):
    """Stopping sound that plays by itself, or giving it controls, is left to a person."""

    title = "Sound that plays by itself"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Attribute(name="autoplay" | "muted" | "controls") | c.TabStop(reached=True):
                return change.node in scene.failing and Confirm("the sound need not play by itself")
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        return ATTRIBUTE_GONE if was_edited(scene, node, "autoplay") else None


def _destination(content: str | None) -> str:
    """The address in a refresh's `content`, after the delay. Empty if it reloads the same page."""
    return re.sub(r"(?i)\A[\s\d.]*[;,]?\s*(url\s*=\s*)?", "", content or "")[:200]
