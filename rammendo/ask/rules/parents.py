"""Mends lists, and widgets whose items are cut off from them."""

from rammendo.ask.pages import Located
from rammendo.ask.rules.repair import Decline, Edit, Edited
from rammendo.model.records import ElementSource
from rammendo.model.tree import TreeNode
from rammendo.style.content import is_announced, role_of
from rammendo.style.elements import is_focusable

LISTS = ("ul", "ol", "menu")
ITEM_ROLES = {
    "tablist": ("tab",),
    "menu": ("menuitem", "menuitemcheckbox", "menuitemradio"),
    "menubar": ("menuitem", "menuitemcheckbox", "menuitemradio"),
    "listbox": ("option",),
    "tree": ("treeitem",),
}


def repair_parent(source: ElementSource, place: Located) -> Edited:
    if len(found := place.find(source.selector)) != 1:
        raise Decline("the parent is outside the shadow root that holds the finding")
    parent, tree = found[0], place.survey.tree
    children = [tree[child] for child in parent.children if tree[child].is_element]
    children = [child for child in children if is_announced(place.survey.layout, child)]
    role = role_of(parent)
    inner_roles = {role_of(one) for child in children for one in tree.elements(child.number)}
    if inner_roles.intersection(ITEM_ROLES.get(role, ())):
        return _free_the_items(source.selector, children)
    if parent.tag in LISTS and role not in ("", "list") and all(c.tag == "li" and not role_of(c) for c in children):
        if role not in ITEM_ROLES:
            raise Decline(f"the list has the role {role}, which may be what was meant")
        edit: Edit = {"select": source.selector, "set": {"role": None}}
        return [edit], f"It holds only plain list items, which a {role} cannot have, so it is a plain list again."
    if parent.tag in LISTS and role in ("", "list"):
        return _only_items(place, children)
    if not role and parent.tag == "div" and children and all(child.tag == "li" for child in children):
        return [{"select": source.selector, "set": {"role": "list"}}], "The element around the items is now a list."
    owner = next((name for name, items in ITEM_ROLES.items() if inner_roles.intersection(items)), None)
    if owner and not role and parent.tag in ("div", "ul", "ol", "span"):
        edits: list[Edit] = [{"select": source.selector, "set": {"role": owner}}]
        if any(child.tag == "li" and not role_of(child) for child in children):
            edits += _free_the_items(source.selector, children)[0]
        return edits, f"The element around the items is now their {owner}."
    raise Decline("which structure was meant is unknown")


def _free_the_items(selector: str, children: list[TreeNode]) -> Edited:
    if not any(child.tag == "li" and not role_of(child) for child in children):
        raise Decline("something other than a list item stands between the widget and its items")
    edit: Edit = {"select": f"{selector} > li:not([role])", "set": {"role": "presentation"}}
    return [edit], "The list items no longer stand between the widget and its items."


def _only_items(place: Located, children: list[TreeNode]) -> Edited:
    tree, namer = place.survey.tree, place.survey.document.namer
    edits: list[Edit] = []
    wraps: list[Edit] = []
    for child in children:
        if role_of(child) == "listitem" or (child.tag == "li" and not role_of(child)):
            continue
        selector, inside = namer.selector(child.number), list(tree.elements(child.number))
        empty = not tree.text(child.number) and not any(
            is_focusable(one) or one.tag in ("img", "svg") for one in inside
        )
        if empty and child.tag in ("hr", "div", "span", "br", "li"):
            edits.append({"select": selector, "set": {"aria-hidden": "true"}})
        elif child.tag == "li" and role_of(child) in ("presentation", "none"):
            edits.append({"select": selector, "set": {"role": None}})
        elif child.tag == "li":
            raise Decline("an item has a role of its own, which may be what was meant")
        elif any(tree[one].tag == "li" for one in child.children) and child.tag not in LISTS:
            raise Decline("the items are inside a wrapper, which may be there for styles or scripts")
        elif child.tag in ("div", "span") and not role_of(child):
            edits.append({"select": selector, "set": {"role": "listitem"}})
        else:
            marked = "none" not in place.survey.layout.keyword(child.number, "list-style-type")
            wrap = '<li style="list-style: none"></li>' if marked else "<li></li>"
            wraps.append({"select": selector, "through": selector, "wrap": wrap})
    if not edits + wraps:
        raise Decline("the list holds text outside its items")
    # A wrapper changes what later selectors match, so those go last.
    return [*edits, *reversed(wraps)], "Everything in the list is now an item, or a divider that is not announced."
