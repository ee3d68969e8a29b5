import re

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies.base import (
    ANOTHER_ROLE,
    ANOTHER_TAG,
    Claim,
    Confirm,
    Remedy,
    was_edited,
)
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.model.markup import quoted

# As Chromium names the roles.
ITEMS = ("listitem", "term", "definition")
LISTS = ("list", "DescriptionList")
PLAIN_ROLES = (None, "paragraph")
# What the browser's own sheet gives an item.
ITEM_STYLES = {"display": "list-item block", "unicode-bidi": "isolate", "text-align": "left start -webkit-match-parent"}


class Lists(Remedy):
    """Make what stands directly in a list an item, by its tag or role or by a new `<li>` around the whole of it.
    Numbering the items anew, moving or splitting content, making a list and unmaking one are left to a person."""

    title = "Lists"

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
            case c.Role(new=None | "paragraph" | "navigation") if old_role in LISTS and scene.has(c.Retagged, node):
                return Confirm(f"the {label} need not be a list")
            case c.Role(new=None | "paragraph" | "navigation") if old_role in ITEMS:
                return Confirm(f"the {label} need not be an item of a list")
            case c.Attribute(name="role", new=None):
                return role in LISTS or is_item
            case c.Attribute(name="role", new="presentation" | "none") if has_trait(scene.rule, Trait.MAY_LOSE_ROLE):
                return node in scene.failing and Confirm(f"the {label} need not be an item of a list")
            case c.Attribute(name="aria-hidden", new="true") | c.Exposure(exposed=False) if _is_divider(scene, node):
                return Confirm(f"the empty {label} says nothing")
            case c.TextMoved(split=split) if is_item:
                is_whole = not split or pair.element(change.source).tag in ("ul", "ol")
                if is_whole and pair.is_new(node):
                    return True
                return Confirm(f"{quoted(pair.after.text(node), 40)} is an item by itself")
            case c.ListMarker(old="", new=new) if not _is_numbered(new):
                return is_item
            case c.ListMarker(new=new) if _is_numbered(new):
                return Confirm(f"{quoted(pair.after.text(node), 40)} is number {new.rstrip('.')}")
            case c.Style(name=name, new=new) if is_item and (pair.is_new(node) or scene.has(c.Retagged, node)):
                return new in ITEM_STYLES.get(name, "").split()
            case c.Reflow():
                return scene.has(c.Added) or scene.has(c.Retagged)
        return None

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        if scene.has(c.Retagged, node):
            return ANOTHER_TAG
        return ANOTHER_ROLE if was_edited(scene, node, "role") else None


def _is_numbered(marker: str) -> bool:
    """Whether a list item's marker is a number or a letter, and not a bullet."""
    return bool(re.search(r"\w", marker))


def _is_divider(scene: Scene, node: int) -> bool:
    element = scene.pair.element(node)
    return element.tag in ("hr", "div", "span", "li") and not element.children and "tabindex" not in element.attributes
