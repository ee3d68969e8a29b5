from difflib import get_close_matches

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.remedies.roles import DISABLING, claim_role
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

SAYS_NOTHING = ("", "undefined", "false")


class AriaAttributes(Remedy):
    """Correct, add or drop the ARIA attributes that axe names, or give the element the role that they need.
    Dropping one is verified only if it said nothing, or if the element says the same in another way.
    Otherwise it held a name or a state that somebody meant, and a person decides."""

    title = "ARIA attributes"
    rules = (
        "aria-allowed-attr", "aria-conditional-attr", "aria-prohibited-attr", "aria-required-attr", "aria-valid-attr",
        "aria-valid-attr-value",
    )  # fmt: skip

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        node = change.node
        if node not in scene.failing:
            return claim_naming(change, scene) if isinstance(change, c.Name | c.Attribute) else None
        label, may_recast = scene.pair.label(node), scene.rule not in ("aria-required-attr", "aria-valid-attr-value")
        match change:
            case c.Attribute(name=name, old=str(old), new=None) if name in scene.flagged:
                return _is_redundant(scene, node, name, old) or Confirm(
                    f"the {label} can do without {name}={quoted(old)}"
                )
            case c.Attribute(name=name, old=old, new=str(new)) if name.startswith("aria-") and (
                old is None or name in scene.flagged
            ):
                meant = name not in DISABLING or bool(get_close_matches(name, scene.flagged, cutoff=0.85))
                return meant and Confirm(f"{name}={quoted(new)} is right")
            case c.Attribute(name="role") if may_recast:
                return Confirm(f"the {label} should have the role {change.new or 'of its tag'}")
            case c.Role(old="link" | "button") | c.Role(old=None) if may_recast and change.new:
                return claim_role(change, scene) or Confirm(f"the {label} works as a {change.new}")
            case c.Role() if may_recast:
                return claim_role(change, scene)
            case c.AriaState(name=name):
                return any(
                    name.lower().removesuffix("text") in one.name for one in scene.of(c.Attribute, node)
                ) and Confirm(f"the {label} is announced with the right {name}")
            case c.Attribute(name="checked") | c.Field(name="value") if scene.rule == "aria-conditional-attr":
                return Confirm(f"the {label} starts in the right state")
        return claim_naming(change, scene, may_replace=True)

    def way_out(self, scene: Scene, node: int) -> str | None:
        if any(one.new is None and one.name in scene.flagged for one in scene.of(c.Attribute, node)):
            return "the attribute at fault is gone"
        recast = scene.rule in ("aria-allowed-attr", "aria-prohibited-attr") and scene.has(c.Role, node)
        return "the element has another role" if recast else None


def _is_redundant(scene: Scene, node: int, name: str, value: str) -> bool:
    """Whether the attribute said nothing, or only what the element's other attributes or its text still say."""
    kept = scene.pair.new[node].attributes
    twins = get_close_matches(name, [other for other in kept if other in scene.pair.old[node].attributes], cutoff=0.85)
    native = (
        value == "true"
        and name.removeprefix("aria-") in ("checked", "required", "disabled", "selected")
        and name[5:] in kept
    )
    repeats_text = name == "aria-label" and value.casefold().split() == scene.pair.after.text(node).casefold().split()
    return (
        value.strip() in SAYS_NOTHING[: 2 if name == "aria-expanded" else 3]
        or native
        or repeats_text
        or any(kept[twin] == value for twin in twins)
    )
