import re
from collections.abc import Iterator

from rammendo.checks.wcag import LOW_CONTRAST
from rammendo.judge.harm import ratio
from rammendo.judge.remedies.base import Claim, Remedy
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.reasons import ReasonCode

RING = re.compile(r"outline.*|box-shadow|text-decoration.*|(.*-)?color|background|border(-.*)?")
# What tells assistive technology of a control or a dialog, and lets the keyboard reach it.
WIDGET_ATTRIBUTES = (
    "aria-controls",
    "aria-expanded",
    "aria-haspopup",
    "aria-modal",
    "aria-pressed",
    "role",
    "tabindex",
)
WIDGET_TAGS = ("a", "button", "dialog")
WIDGET_ROLES = ("button", "link", "dialog", "alertdialog")
# A button has other values of these than a <div>, and looks no different for it.
UNSEEN_ON_A_BUTTON = ("appearance", "box-sizing", "cursor", "text-rendering", "unicode-bidi")


def _is_on_focus(change: c.Change) -> bool:
    return "focus" in change.state


class FocusRing(Remedy):
    """Give the element an outline, a shadow, a border, an underline or another colour while it has the focus, or take
    away the declaration or the handler that hid its focus. A sign with less than 3:1 is left to a person."""

    title = "Focus ring"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Declared(name=name):
                return bool(RING.fullmatch(name))
            case c.Style(name=name):
                # An outline is drawn only on focus, whichever rule took it away.
                return bool(RING.fullmatch(name)) and (_is_on_focus(change) or name.startswith("outline"))
            case c.ClassName(styled=styled):
                return styled
            case c.Attribute(name="onfocus", new=None):
                return change.node in scene.failing
        return None

    def asserts(self, scene: Scene) -> Iterator[str]:
        for node in sorted(scene.targets):
            signs = [view.focus_signs[node][1].contrast for view in scene.pair.seen.states if node in view.focus_signs]
            if signs and min(signs) < LOW_CONTRAST:
                yield f"the focus on {scene.pair.what(node)} is plain to see at {ratio(min(signs))}"


class ScrollPadding(Remedy):
    """Give the page `scroll-padding`, or its controls `scroll-margin`. To unpin the bar is left to a person."""

    title = "Room for the focus"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        return isinstance(change, c.Declared | c.Style) and change.name.startswith(("scroll-padding", "scroll-margin"))


class Operable(Remedy):
    """Make the element a real button, link or dialog, or give it the role, the Tab stop and the states of one. Show on
    focus what shows on hover. The page is used to see that a key now does it, and that a click still does."""

    title = "Use by keyboard"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        if isinstance(change, c.InUse):
            return change.reason.code is ReasonCode.EFFECT_GAINED
        if _is_on_focus(change) and isinstance(change, c.Style | c.Visibility):
            return not isinstance(change, c.Visibility) or change.visible
        if isinstance(change, c.Declared):
            return scene.is_inside_failing(change.node) or ":focus" in (change.selector or "")
        return self._of_the_widget(change, scene) if scene.is_inside_failing(change.node) else None

    def _of_the_widget(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        match change:
            case c.Retagged(new=tag):
                return tag in WIDGET_TAGS
            case c.Added():
                return pair.new[node].tag in WIDGET_TAGS
            case c.TextMoved(source=source, split=False):
                return source in scene.failing
            case c.Attribute(name="type", new="button") | c.TabStop(reached=True) | c.Field(name="type", new="button"):
                return True
            case c.Attribute(name=name, new=new) if name in WIDGET_ATTRIBUTES:
                return new is not None or name in ("role", "tabindex")
            case c.Role(new=role):
                return role in WIDGET_ROLES
            case c.AriaState(old=None) | c.ClassName(styled=True):
                return True
            case c.Style(name=name):
                return name in UNSEEN_ON_A_BUTTON
            case c.Name(old="", new=name) if name.split() == pair.after.text(node).split():
                return True
        return claim_naming(change, scene)
