from rammendo.judge.harm import INTERRUPTING_ROLES, REFINEMENTS, SLIGHT_ROLES
from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.landmarks import LANDMARKS
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

DISABLING = ("aria-disabled", "aria-readonly", "aria-busy", "aria-hidden")


class Roles(Remedy):
    """Correct or drop a `role`, add the parent or the children that it needs, and add the states that go with it.
    A link, button or field keeps the role of its tag, or takes a finer one such as `tab` or `switch`.
    Which role is right is a person's to say, unless the browser announces the same one as before."""

    title = "Roles"
    rules = (
        "aria-allowed-role", "aria-deprecated-role", "aria-required-children", "aria-required-parent", "aria-roles",
        "aria-text", "nested-interactive", "presentation-role-conflict",
    )  # fmt: skip
    may_remove = True

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        if not (
            scene.is_near_failing(node)
            or pair.is_new(node)
            or scene.has(c.Attribute, next(iter(pair.above(node)), node))
        ):
            return None
        label = pair.label(node)
        match change:
            case c.Attribute(name="role", old=old, new=new):
                # A role that the browser ignored was still meant to say something.
                same = not scene.has(c.Role, node) and (
                    new is not None or old in ("none", "presentation", pair.accessible(node)[1].role)
                )
                return (
                    same or scene.has(c.Role, node) or Confirm(f"the {label} can do without role={quoted(old or '')}")
                )
            case c.Role(new=new) if new in LANDMARKS and not scene.is_inside_failing(node):
                return None  # no role needs a landmark for its parent
            case c.Role():
                return claim_role(change, scene)
            case c.Attribute(name=name, old=old, new=new) if name.startswith("aria-") and not name.startswith(
                "aria-label"
            ):
                allowed = name not in DISABLING and (
                    old is None or scene.has(c.Role, node) or scene.rule == "presentation-role-conflict"
                )
                return allowed and Confirm(
                    f"the {label} can do without {name}" if new is None else f"{name}={quoted(new)} is right"
                )
            case c.Added():
                return (
                    scene.wraps(node) and scene.has(c.Role, node) and pair.new[node].tag in ("div", "span", "ul", "li")
                )
            case c.Removed():
                return (
                    node in scene.failing
                    and pair.old[node].attributes.keys() == {"role"}
                    and Confirm(f"the {label} that only carried the role is not needed")
                )
            case c.TabStop(reached=False) | c.Attribute(name="tabindex") if scene.rule in (
                "nested-interactive",
                "presentation-role-conflict",
            ):
                # Inside a control, the inner link or field is the one that people need.
                return node in scene.failing and Confirm(f"the Tab key should skip the {label}")
            case c.Name(new="") if scene.has(c.Role, node):
                return Confirm(f"the {label} needs no name")
        return claim_naming(change, scene, may_replace=scene.rule == "presentation-role-conflict")

    def way_out(self, scene: Scene, node: int) -> str | None:
        if node not in scene.pair.new:
            bare = scene.pair.old[node].attributes.keys() == {"role"}
            kept = any(one.number in scene.pair.new for one in scene.pair.before.elements(node))
            return (
                "the wrapper that only carried the role is gone"
                if scene.rule == "aria-text" and bare and kept
                else None
            )
        changed = any(one.name == "role" or one.new is None or one.name == "alt" for one in scene.of(c.Attribute, node))
        return "the element has another role" if changed or scene.has(c.Retagged, node) else None


def claim_role(change: c.Role, scene: Scene) -> Claim:
    pair, node, old, new = scene.pair, change.node, change.old, change.new
    element = pair.element(node)
    native = (
        old
        and "role" not in element.attributes
        and (element.tag in ("button", "input", "select", "textarea") or "href" in element.attributes)
    )
    if native and new not in REFINEMENTS.get(old or "", "").split():
        return None
    if new in INTERRUPTING_ROLES and "role" not in element.attributes:
        return None
    meant = f"the role {new}" if new and not SLIGHT_ROLES.fullmatch(new) else "no role"
    return Confirm(f"the {pair.label(node)} should have {meant}")
