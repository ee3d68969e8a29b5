from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
    was_dropped,
)
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c


class NaturalTabOrder(Remedy):
    """Set a positive `tabindex` to 0 or drop it, as long as no stop falls behind one that is later on the page."""

    title = "Tab order"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if not scene.is_inside_failing(change.node):
            return None
        match change:
            case c.Attribute(name="tabindex", new="0" | None):
                return change.node in scene.failing
            case c.TabOrder(overtaken_by=None):
                return True
            case c.TabOrder(overtaken_by=int(other)):
                own, later = scene.pair.what(change.node), scene.pair.what(other)
                return Confirm(f"the Tab key may reach {own} after {later}, which is later on the page")
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        return ATTRIBUTE_GONE if was_dropped(scene, node, "tabindex") else None


class KeyboardReach(Remedy):
    """Let the Tab key reach a region that scrolls, or a frame with controls in it."""

    title = "Reach by keyboard"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        node = change.node
        if node not in scene.failing:
            return None
        match change:
            case c.Attribute(name="tabindex", new="0" | None) | c.TabStop(reached=True):
                return True
            case c.Attribute(name="role", old=None, new="region" | "group"):
                return True
            case c.Role(old=None, new="region" | "group"):
                return Confirm(f"the {scene.pair.label(node)} is a {change.new}")
            case c.Name(old="", new=new) if new.replace(" ", "") == scene.pair.after.text(node).replace(" ", ""):
                return True  # Chromium names whatever has a tabindex after its content
        return claim_naming(change, scene)

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        # Without its tabindex="-1", a frame is reached again. A region that scrolls is not.
        if has_trait(scene.rule, Trait.FIXED_BY_DROPPING_ATTRIBUTE) and was_dropped(scene, node, "tabindex"):
            return ATTRIBUTE_GONE
        return None


class HiddenFocus(Remedy):
    """Take `aria-hidden` off `<body>`.
    Whether other hidden content should be exposed, or be taken out of the Tab order, is left to a person."""

    title = "Focus on hidden content"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if not scene.is_inside_failing(change.node):
            return None
        what, may_lose_tab_stop = scene.pair.what(change.node), has_trait(scene.rule, Trait.MAY_LOSE_TAB_STOP)
        match change:
            case c.Attribute(name="aria-hidden", new=None | "false") | c.Attribute(name="inert", old=None):
                return True
            case c.Exposure(exposed=True) if may_lose_tab_stop:
                # Either fix would do, so only a person can say that this is the right one.
                return Confirm(f"{what}, which was hidden, should be read out")
            case c.Exposure(exposed=True):
                return True
            case c.Attribute(name="tabindex", new="-1") | c.Style(name="interactivity"):
                return may_lose_tab_stop
            case c.Impaired(how=c.Impairment.UNCLICKABLE) if any(one.name == "inert" for one in scene.of(c.Attribute)):
                return Confirm(f"nobody needs to click {what}")
            case c.TabStop(reached=False) if may_lose_tab_stop:
                return Confirm(f"the Tab key should skip {what}")
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        unhidden = any(one.name == "aria-hidden" and one.new in (None, "false") for one in scene.of(c.Attribute, node))
        return ATTRIBUTE_GONE if unhidden else None
