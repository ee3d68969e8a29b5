from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ATTRIBUTE_GONE,
    Claim,
    Confirm,
    Remedy,
    confirm_attribute,
    was_dropped,
)
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import role_noun

CELLS = ("cell", "columnheader", "rowheader", "gridcell", "LayoutTableCell")


class Tables(Remedy):
    """Set `scope` or `headers`, turn a cell into a header or the other way round, or give an empty header its words.
    Which cell heads which is left to a person."""

    title = "Tables"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        label = scene.pair.label(change.node)
        match change:
            case c.Attribute(name="scope" | "headers"):
                return confirm_attribute(scene, change)
            case c.Retagged(old="td" | "th", new="td" | "th"):
                return True
            case c.Role(old=old, new=new) if old in CELLS and new in CELLS:
                return Confirm(f"the {label} is a {role_noun(new)}")
        return claim_naming(change, scene) if has_trait(scene.rule, Trait.EMPTY_ELEMENT) else None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if scene.has(c.Retagged, node) or scene.has(c.Role, node):
            return "the cell has another role"
        return ATTRIBUTE_GONE if was_dropped(scene, node, "scope") else None
