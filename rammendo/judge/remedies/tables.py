from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.naming import claim_naming
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

CELLS = ("cell", "columnheader", "rowheader", "gridcell", "LayoutTableCell")


class Tables(Remedy):
    """Set `scope` or `headers`, turn a cell into a header or the other way round, or give an empty header its words.
    Which cell heads which is left to a person."""

    title = "Tables"
    rules = ("empty-table-header", "scope-attr-valid", "td-has-header", "td-headers-attr", "th-has-data-cells")
    worded = ("empty-table-header",)

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        label = scene.pair.label(change.node)
        match change:
            case c.Attribute(name="scope" | "headers" as name, new=new):
                return Confirm(
                    f"the {label} can do without {name}" if new is None else f"{name}={quoted(new)} is right"
                )
            case c.Retagged(old="td" | "th", new="td" | "th"):
                return True
            case c.Role(old=old, new=new) if old in CELLS and new in CELLS:
                return Confirm(f"the {label} is a {new}")
        return claim_naming(change, scene) if scene.rule == "empty-table-header" else None

    def way_out(self, scene: Scene, node: int) -> str | None:
        if scene.has(c.Retagged, node) or scene.has(c.Role, node):
            return "the cell has another role"
        dropped = any(one.name == "scope" and one.new is None for one in scene.of(c.Attribute, node))
        return "the attribute at fault is gone" if dropped else None
