import re

from rammendo.judge.remedies.base import Claim, Confirm, Harm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

MOVING = ("blink", "marquee")
REFRESH = ("meta-refresh", "meta-refresh-no-exceptions")
MARQUEE_ATTRIBUTES = ("behavior", "direction", "scrollamount", "scrolldelay", "loop", "truespeed")


class Motion(Remedy):
    """Give `<blink>` or `<marquee>` a plain tag; if its styles keep it moving, that is `cannot_tell`.
    Delaying or removing a timed reload, and stopping sound that plays by itself, are left to a person."""

    title = "Motion and timing"
    rules = (*MOVING, *REFRESH, "no-autoplay-audio")
    may_remove = True

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if change.node not in scene.failing:
            return isinstance(change, c.Reflow) and scene.rule in MOVING
        match change:
            case c.Retagged(new="span" | "div" | "p") | c.Role(old="marquee") | c.Reflow() if scene.rule in MOVING:
                return True
            case c.Attribute(name=name, new=None) if scene.rule == "marquee":
                return name in MARQUEE_ATTRIBUTES
            case c.Attribute(name="content", old=old, new=new) if scene.rule in REFRESH:
                was, now = (_destination(content) or "this page" for content in (old, new))
                if was != now:
                    return Harm(f"the refresh leads to {now}, and led to {was}")
                return Confirm("the page may refresh at another time")
            case c.Removed() if scene.rule in REFRESH:
                where = _destination(scene.pair.old[change.node].attributes.get("content"))
                return Confirm(
                    f"people still find their way to {where}" if where else "the page need not reload by itself"
                )
            case c.Attribute(name="autoplay" | "muted" | "controls") | c.TabStop(reached=True):
                return scene.rule == "no-autoplay-audio" and Confirm("the sound need not play by itself")
        return None

    def way_out(self, scene: Scene, node: int) -> str | None:
        if scene.rule in REFRESH:
            return "the page no longer reloads by itself" if node not in scene.pair.new else None
        if any(one.name == "autoplay" for one in scene.of(c.Attribute, node)):
            return "the attribute at fault is gone"
        return "the element has another tag" if scene.has(c.Retagged, node) else None

    def loophole(self, scene: Scene, node: int) -> str | None:
        endless = "infinite" in (scene.pair.style(node, "animation-iteration-count")[1] or "")
        return "its styles keep it moving without end" if endless and scene.rule in MOVING else None


def _destination(content: str | None) -> str:
    return re.sub(r"(?i)\A[\s\d.]*[;,]?\s*(url\s*=\s*)?", "", content or "")[:200]
