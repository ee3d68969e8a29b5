from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c

UNREACHED = ("scrollable-region-focusable", "frame-focusable-content")
HIDDEN = ("aria-hidden-focus", "aria-hidden-body")


class Focus(Remedy):
    """Set a positive `tabindex` to 0 or drop it, as long as no stop falls behind one that is later on the page.
    Let the Tab key reach a region that scrolls. Take `aria-hidden` off `<body>`.
    Whether other hidden content should be exposed, or be taken out of the Tab order, is left to a person."""

    title = "Focus"
    rules = ("tabindex", *UNREACHED, *HIDDEN)

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if not scene.is_inside_failing(change.node):
            return None
        if scene.rule == "tabindex":
            return _natural_order(change, scene)
        return _reachable(change, scene) if scene.rule in UNREACHED else _hidden(change, scene)

    def way_out(self, scene: Scene, node: int) -> str | None:
        # Without its tabindex="-1", a frame is reached again. A region that scrolls is not.
        if scene.rule == "scrollable-region-focusable":
            return None
        name = "aria-hidden" if scene.rule in HIDDEN else "tabindex"
        dropped = (one.name == name and one.new in (None, "false") for one in scene.of(c.Attribute, node))
        return "the attribute at fault is gone" if any(dropped) else None


def _natural_order(change: c.Change, scene: Scene) -> Claim:
    match change:
        case c.Attribute(name="tabindex", new="0" | None):
            return change.node in scene.failing
        case c.TabOrder(overtaken_by=None):
            return True
        case c.TabOrder(overtaken_by=int(other)):
            own, later = scene.pair.what(change.node), scene.pair.what(other)
            return Confirm(f"the Tab key may reach {own} after {later}, which is later on the page")
    return None


def _reachable(change: c.Change, scene: Scene) -> Claim:
    if change.node not in scene.failing:
        return None
    match change:
        case c.Attribute(name="tabindex", new="0" | None) | c.TabStop(reached=True):
            return True
        case c.Attribute(name="role", old=None, new="region" | "group"):
            return True
        case c.Role(old=None, new="region" | "group"):
            return Confirm(f"the {scene.pair.label(change.node)} is a {change.new}")
        case c.Name(old="", new=new) if new.replace(" ", "") == scene.pair.after.text(change.node).replace(" ", ""):
            return True  # Chromium names whatever has a tabindex after its content
    return claim_naming(change, scene)


def _hidden(change: c.Change, scene: Scene) -> Claim:
    what = scene.pair.what(change.node)
    match change:
        case c.Attribute(name="aria-hidden", new=None | "false") | c.Attribute(name="inert", old=None):
            return True
        case c.Exposure(exposed=True):
            return scene.rule == "aria-hidden-body" or Confirm(f"{what}, which was hidden, should be read out")
        case c.Attribute(name="tabindex", new="-1") | c.Style(name="interactivity"):
            return scene.rule == "aria-hidden-focus"
        case c.Impaired(how=c.Impairment.UNCLICKABLE) if any(one.name == "inert" for one in scene.of(c.Attribute)):
            return Confirm(f"nobody needs to click {what}")
        case c.TabStop(reached=False) if scene.rule == "aria-hidden-focus":
            return Confirm(f"the Tab key should skip {what}")
    return None
