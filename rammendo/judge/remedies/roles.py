from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.harm import INTERRUPTING_ROLES, REFINEMENTS, SLIGHT_ROLES
from rammendo.judge.remedies.base import (
    ANOTHER_ROLE,
    Claim,
    Confirm,
    Remedy,
    confirm_attribute,
)
from rammendo.judge.remedies.landmarks import LANDMARKS
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

CONTROLS = ("button", "input", "select", "textarea")
DISABLING = ("aria-disabled", "aria-readonly", "aria-busy", "aria-hidden")


class Roles(Remedy):
    """Correct or drop a `role`, add the parent or the children that it needs, and add the states that go with it.
    A link, button or field keeps the role of its tag, or takes a finer one such as `tab` or `switch`.
    Which role is right is a person's to say, unless the browser announces the same one as before."""

    title = "Roles"
    may_remove = True

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        parent = next(iter(pair.above(node)), node)
        if not (scene.is_near_failing(node) or pair.is_new(node) or scene.has(c.Attribute, parent)):
            return None
        label = pair.label(node)
        attributes_cancel_role = has_trait(scene.rule, Trait.ATTRIBUTES_CANCEL_ROLE)
        may_lose_tab_stop = has_trait(scene.rule, Trait.MAY_LOSE_TAB_STOP)
        match change:
            case c.Attribute(name="role", old=old, new=new):
                # If the browser announces another role now, that is a change of its own, and is judged there.
                if new is not None or scene.has(c.Role, node):
                    return True
                # A role that the browser ignored was still meant to say something.
                said_nothing = old in ("none", "presentation", pair.accessible(node)[1].role)
                return said_nothing or Confirm(f"the {label} can do without role={quoted(old or '')}")
            case c.Role(new=new) if new in LANDMARKS and not scene.is_inside_failing(node):
                return None  # no role needs a landmark for its parent
            case c.Role():
                return claim_role(change, scene)
            case c.Attribute(name=name, old=old) if name.startswith("aria-") and not name.startswith("aria-label"):
                may_change = old is None or scene.has(c.Role, node) or attributes_cancel_role
                return may_change and name not in DISABLING and confirm_attribute(scene, change)
            case c.Added():
                is_plain = pair.new[node].tag in ("div", "span", "ul", "li")
                return is_plain and scene.wraps(node) and scene.has(c.Role, node)
            case c.Removed() if node in scene.failing and _only_carried_a_role(scene, node):
                return Confirm(f"the {label} that only carried the role is not needed")
            case c.TabStop(reached=False) | c.Attribute(name="tabindex") if may_lose_tab_stop:
                # Inside a control, the inner link or field is the one that people need.
                return node in scene.failing and Confirm(f"the Tab key should skip the {label}")
            case c.Name(new="") if scene.has(c.Role, node):
                return Confirm(f"the {label} needs no name")
        return claim_naming(change, scene, may_replace=attributes_cancel_role)

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if node not in scene.pair.new:
            keeps_content = any(one.number in scene.pair.new for one in scene.pair.before.elements(node))
            if has_trait(scene.rule, Trait.FIXED_BY_UNWRAPPING) and _only_carried_a_role(scene, node) and keeps_content:
                return "the wrapper that only carried the role is gone"
            return None
        # Dropping an attribute that cancelled the role, or changing a picture's alt, also changes the role.
        edited = any(one.name in ("role", "alt") or one.new is None for one in scene.of(c.Attribute, node))
        return ANOTHER_ROLE if edited or scene.has(c.Retagged, node) else None


def _only_carried_a_role(scene: Scene, node: int) -> bool:
    return scene.pair.old[node].attributes.keys() == {"role"}


def claim_role(change: c.Role, scene: Scene) -> Claim:
    pair, node, old, new = scene.pair, change.node, change.old, change.new
    element = pair.element(node)
    is_control = element.tag in CONTROLS or "href" in element.attributes
    had_role_of_its_tag = old is not None and "role" not in element.attributes
    if is_control and had_role_of_its_tag and new not in REFINEMENTS.get(old or "", "").split():
        return None
    if new in INTERRUPTING_ROLES and "role" not in element.attributes:
        return None
    meant = f"the role {new}" if new and not SLIGHT_ROLES.fullmatch(new) else "no role"
    return Confirm(f"the {pair.label(node)} should have {meant}")
