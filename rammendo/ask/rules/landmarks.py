"""Makes a wrapper the landmark that it looks like."""

from html import escape

from rammendo.ask.pages import Located
from rammendo.ask.rules.names import is_english, words_of
from rammendo.ask.rules.repair import Decline, Edit, Edited
from rammendo.model.records import ElementSource
from rammendo.model.tree import TreeNode
from rammendo.style.content import headings, landmark_of, role_of
from rammendo.style.naming import plain_classes

TAGS = {"main": "main", "navigation": "nav", "banner": "header", "contentinfo": "footer", "region": "section"}
# ARIA in HTML lets these take any of those roles.
TAKE_A_ROLE = ("div", "span", "section", "center")


def add_landmark(source: ElementSource, place: Located, by_tag: bool) -> Edited:
    if len(found := place.find(source.selector)) != 1:
        raise Decline("the wrapper is outside the shadow root that holds the finding")
    node, role = found[0], source.role or "region"
    if node.tag in ("html", "body"):
        raise Decline("the page has no content that could be its main landmark")
    tree = place.survey.tree
    others = [one for one in tree.elements() if landmark_of(tree, one) == role]
    if others and role in ("banner", "contentinfo"):
        raise Decline(f"it looks like the page's {role} landmark, and the page has one")
    needs_name = role == "region" or (role == "navigation" and others)
    attributes = {"aria-label": _name(place, node, role)} if needs_name else {}
    has_no_role = not role_of(node) and not landmark_of(tree, node)
    if by_tag and not source.through and has_no_role and node.tag == "div":
        named: list[Edit] = [{"select": source.selector, "set": attributes}] if attributes else []
        return [*named, {"select": source.selector, "tag": TAGS[role]}], f"The wrapper is now a <{TAGS[role]}>."
    if not source.through and has_no_role and (node.tag in TAKE_A_ROLE or "-" in node.tag):
        edit: Edit = {"select": source.selector, "set": {"role": role, **attributes}}
        return [edit], f"The wrapper is now the page's {role} landmark, and looks as it did."
    # In a flex or grid container the wrapper must make no box, or it would take the place of the items.
    parent = tree.parent_of(node.number)
    if parent.is_element and any(
        kind in place.survey.layout.keyword(parent.number, "display") for kind in ("flex", "grid")
    ):
        attributes["style"] = "display: contents"
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    edit = {
        "select": source.selector,
        "through": source.through or source.selector,
        "wrap": f"<{TAGS[role]}{written}></{TAGS[role]}>",
    }
    return [edit], f"A <{TAGS[role]}> now holds this content."


def _name(place: Located, node: TreeNode, role: str) -> str:
    tree = place.survey.tree
    if role == "region":
        inside = (one for one in headings(place.survey.layout) if node in (one.node, *tree.ancestors(one.node.number)))
        if heading := next((one.text for one in inside if one.text), None):
            return heading[:80]
        raise Decline("nothing on the page says what kind of landmark this content belongs in")
    if not is_english(place):
        raise Decline("the page has other navigation, so this one needs a name in the page's language")
    names = " ".join(f"{one.attributes.get('id', '')} {' '.join(one.classes)}" for one in tree.elements(node.number))
    return next((name for name in ("Sidebar", "Breadcrumb") if name.lower() in names.lower()), "Site")


def name_landmark(place: Located) -> tuple[list[Edit], str]:
    """The finding is on the first of several landmarks that cannot be told apart."""
    node, tree = place.node, place.survey.tree
    inside = (one for one in headings(place.survey.layout) if node in tree.ancestors(one.node.number))
    name = next((one.text[:80] for one in inside if one.text), "")
    if is_english(place) and landmark_of(tree, node) == "navigation":
        first = next(one for one in tree.elements() if landmark_of(tree, one) == "navigation")
        name = "Main" if first is node else name or words_of(" ".join(plain_classes(node)[:1]))
    if not name or name == node.attributes.get("aria-label") or "aria-labelledby" in node.attributes:
        raise Decline("it needs wording")
    return [{"select": place.selector, "set": {"aria-label": name}}], "A name tells the landmark from its twin."
