from collections.abc import Iterable
from difflib import get_close_matches

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.judge import thresholds
from rammendo.judge.remedies.base import (
    ANOTHER_ROLE,
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
    was_dropped,
)
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.remedies.roles import DISABLING, claim_role
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

# The ARIA states that an attribute of HTML also gives.
NATIVE_STATES = ("checked", "required", "disabled", "selected")


class AriaAttributes(Remedy):
    """Correct, add or drop the ARIA attributes that axe names, or give the element the role that they need.
    Dropping one is verified only if it said nothing, or if the element says the same in another way.
    Otherwise it held a name or a state that somebody meant, and a person decides."""

    title = "ARIA attributes"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        node = change.node
        if node not in scene.failing:
            return claim_naming(change, scene) if isinstance(change, c.Name | c.Attribute) else None
        label, may_change_role = scene.pair.label(node), not has_trait(scene.rule, Trait.MUST_KEEP_ROLE)
        match change:
            case c.Attribute(name=name, old=str(old), new=None) if name in scene.flagged:
                if _is_redundant(scene, node, name, old):
                    return True
                return Confirm(f"the {label} can do without {name}={quoted(old)}")
            case c.Attribute(name=name, new=str(new)) if _is_new_or_flagged_aria(change, scene):
                # A state that disables the element is only right if it was there already, perhaps misspelt.
                if name in DISABLING and not _similar_names(name, scene.flagged):
                    return False
                return Confirm(f"{name}={quoted(new)} is right")
            case c.Attribute(name="role") if may_change_role:
                return Confirm(f"the {label} should have the role {change.new or 'of its tag'}")
            case c.Role(old="link" | "button") | c.Role(old=None) if may_change_role and change.new:
                return claim_role(change, scene) or Confirm(f"the {label} works as a {change.new}")
            case c.Role() if may_change_role:
                return claim_role(change, scene)
            case c.AriaState(name=name):
                # Chromium reports aria-valuenow as `valuetext`.
                stem = name.lower().removesuffix("text")
                edited = (one.name.removeprefix("aria-") for one in scene.of(c.Attribute, node))
                is_from_attribute = any(one.startswith(stem) for one in edited)
                return is_from_attribute and Confirm(f"the {label} is announced with the right {name}")
            case c.Attribute(name="checked") | c.Field(name="value") if rule_of(scene.rule).attribute == "checked":
                return Confirm(f"the {label} starts in the right state")
        return claim_naming(change, scene, may_replace=True)

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if any(was_dropped(scene, node, name) for name in scene.flagged):
            return ATTRIBUTE_GONE
        if has_trait(scene.rule, Trait.FIXED_BY_ANOTHER_ROLE) and scene.has(c.Role, node):
            return ANOTHER_ROLE
        return None


def _is_new_or_flagged_aria(change: c.Attribute, scene: Scene) -> bool:
    return change.name.startswith("aria-") and (change.old is None or change.name in scene.flagged)


def _similar_names(name: str, others: Iterable[str]) -> list[str]:
    """Those that differ from the name by no more than a slip of the keys."""
    return get_close_matches(name, others, cutoff=thresholds.MISSPELLING_SIMILARITY)


def _is_redundant(scene: Scene, node: int, name: str, value: str) -> bool:
    """Whether the attribute said nothing, or only what the element's other attributes or its text still say."""
    # For most states "false" is the default. aria-expanded="false" says that the element can be opened.
    if value.strip() in ("", "undefined") or (value.strip() == "false" and name != "aria-expanded"):
        return True
    before, after = scene.pair.old[node].attributes, scene.pair.new[node].attributes
    state = name.removeprefix("aria-")
    if value == "true" and state in NATIVE_STATES and state in after:
        return True
    if name == "aria-label" and value.casefold().split() == scene.pair.after.text(node).casefold().split():
        return True
    return any(after[other] == value for other in _similar_names(name, after.keys() & before.keys()))
