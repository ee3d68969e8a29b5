import re

from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

ITEMS = {"listitem": "li", "term": "dt", "definition": "dd"}
LISTS = {"list": "ul ol menu", "DescriptionList": "dl"}
PLAIN_ROLES = (None, "paragraph")
# What the browser's own sheet gives an item.
ITEM_STYLES = {"display": "list-item block", "unicode-bidi": "isolate", "text-align": "left start -webkit-match-parent"}


class Lists(Remedy):
    """Make what stands directly in a list an item, by its tag or role or by a new `<li>` around the whole of it.
    Numbering the items anew, moving or splitting content, making a list and unmaking one are left to a person."""

    title = "Lists"
    rules = ("list", "listitem", "definition-list", "dlitem")

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair, node = scene.pair, change.node
        if not (scene.is_near_failing(node) or pair.is_new(node) or isinstance(change, c.Reflow | c.ListMarker)):
            return None
        old_role, role = (side.role for side in pair.accessible(node))
        label, is_item = pair.label(node), role in ITEMS
        match change:
            case c.Added() if is_item or role in LISTS:
                return scene.wraps(node) or None
            case c.Retagged(old="div" | "p" | "span") | c.Attribute(name="role", old=None) if is_item:
                return True
            case c.Role(old=old) if is_item and old in PLAIN_ROLES:
                return role == "listitem" or Confirm(f"{quoted(pair.after.text(node), 40)} is a {role}")
            case c.Role() if role in LISTS:
                return Confirm("the content is a list")
            case c.Role(new=None | "paragraph" | "navigation") if (
                old_role in LISTS and scene.has(c.Retagged, node)
            ) or old_role in ITEMS:
                return Confirm(f"the {label} is no {'list' if old_role in LISTS else 'item of a list'}")
            case c.Attribute(name="role", new=None):
                return role in LISTS or is_item
            case c.Attribute(name="role", new="presentation" | "none") if scene.rule == "listitem":
                return node in scene.failing and Confirm(f"the {label} is no item of a list")
            case c.Attribute(name="aria-hidden", new="true") | c.Exposure(exposed=False) if _is_divider(scene, node):
                return Confirm(f"the empty {label} says nothing")
            case c.TextMoved(split=split) if is_item:
                whole = not split or pair.element(change.source).tag in ("ul", "ol")
                return (whole and pair.is_new(node)) or Confirm(
                    f"{quoted(pair.after.text(node), 40)} is an item by itself"
                )
            case c.ListMarker(old="", new=new) if not re.search(r"\w", new):
                return is_item
            case c.ListMarker(new=new) if re.search(r"\w", new):
                return Confirm(f"{quoted(pair.after.text(node), 40)} is number {new.rstrip('.')}")
            case c.Style(name=name, new=new) if is_item and (pair.is_new(node) or scene.has(c.Retagged, node)):
                return new in ITEM_STYLES.get(name, "").split()
            case c.Reflow():
                return scene.has(c.Added) or scene.has(c.Retagged)
        return None

    def way_out(self, scene: Scene, node: int) -> str | None:
        if scene.has(c.Retagged, node):
            return "the element has another tag"
        return (
            "the element has another role" if any(one.name == "role" for one in scene.of(c.Attribute, node)) else None
        )


def _is_divider(scene: Scene, node: int) -> bool:
    element = scene.pair.element(node)
    return element.tag in ("hr", "div", "span", "li") and not element.children and "tabindex" not in element.attributes
