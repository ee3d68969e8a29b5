"""Whether a visitor needed what a change has hidden, taken from the keyboard or made fainter."""

import re

from rammendo.browser.replay.evidence import Look
from rammendo.judge import thresholds
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.tree import TreeNode

CONTROLS = frozenset("a area audio button iframe frame input select summary textarea video".split())
PICTURES = frozenset("canvas embed img math meter object progress svg".split())
# Only a field that takes any text can catch a robot. A hidden checkbox or menu stands behind a drawn one.
FREE_TEXT_TYPES = frozenset("text email url tel number".split())
# The roles of what is only read. None is that of a <div> or a <span>.
READING_ROLES = (None, "paragraph", "heading", "list", "listitem", "blockquote", "article", "image", "figure")
# Arrows, chevrons, bullets and bars. A plus, a minus or a currency's sign may be part of what a control says.
ORNAMENT = re.compile(r"[\s<>«»‹›|·•\u2190-\u21ff\u25a0-\u25ff\u2794-\u27bf\u2630]+")
# These give an element a handler, a state, or a tip that the focus announces.
SIGNS_OF_USE = re.compile(r"on\w+|aria-(?!label|level).*|title|contenteditable")


def was_out_of_use(pair: PagePair, node: int) -> bool:
    """Whether nobody could see it, and it was not kept for screen readers or until it has the focus."""
    if any(_comes_into_view_on_focus(pair, one) for one in (node, *pair.above(node))):
        return False
    looks = _looks_inside(pair, node)
    return bool(looks) and not any(map(_is_offered, looks))


def _is_offered(look: Look) -> bool:
    return look.seen or (look.shown and look.exposed and look.visually_hidden)


def _looks_inside(pair: PagePair, node: int) -> list[Look]:
    """As they were. Those that did not change are not known."""
    return [look for one in pair.before.elements(node) if (look := pair.looks(one.number)[0])]


def _comes_into_view_on_focus(pair: PagePair, node: int) -> bool:
    return any(view.focus_signs[node][0].comes_into_view for view in pair.seen.states if node in view.focus_signs)


def is_spam_trap(pair: PagePair, node: int) -> bool:
    """Whether it is, holds or labels a field for free text that nobody can see, and that has no label to be seen."""
    if node not in pair.old:
        return False
    is_label = pair.old[node].tag == "label" or not _controls_in(pair, node)
    holder = pair.before.parent_of(node).number if is_label else node
    fields = _controls_in(pair, holder)
    if len(fields) != 1 or not _takes_free_text(fields[0]) or _comes_into_view_on_focus(pair, fields[0].number):
        return False
    looks = _looks_inside(pair, holder)
    return bool(looks) and not any(look.seen for look in looks) and not _has_label_outside(pair, fields[0], holder)


def _controls_in(pair: PagePair, node: int) -> list[TreeNode]:
    return [one for one in pair.before.elements(node) if one.tag in CONTROLS]


def _takes_free_text(field: TreeNode) -> bool:
    is_text = field.tag == "input" and field.attributes.get("type", "text").lower() in FREE_TEXT_TYPES
    is_meant_for_people = not {"required", "role", "aria-label", "aria-labelledby"}.isdisjoint(field.attributes)
    return (is_text or field.tag == "textarea") and not is_meant_for_people


def _has_label_outside(pair: PagePair, field: TreeNode, holder: int) -> bool:
    """One that is not known to be out of sight, as the label of a drawn field is not."""
    around = [one.number for one in pair.before.ancestors(field.number)]
    inside = {one.number for one in pair.before.elements(holder)}
    for label in (one for one in pair.old.values() if one.tag == "label" and one.number not in inside):
        if label.number in around or label.attributes.get("for", False) == field.attributes.get("id"):
            look = pair.looks(label.number)[0]
            if look is None or look.seen:
                return True
    return False


def is_spare(pair: PagePair, node: int) -> bool:
    """Whether everyone is better off without it."""
    return is_duplicate_picture_link(pair, node) or is_spam_trap(pair, node) or _is_ornament(pair, node)


def _is_ornament(pair: PagePair, node: int) -> bool:
    """Whether it is only a sign, such as an arrow, in a link or a button that has words as well."""
    if node not in pair.old or _controls_in(pair, node) or not ORNAMENT.fullmatch(pair.before.text(node)):
        return False
    control = next((one for one in pair.before.ancestors(node) if one.tag in CONTROLS), None)
    return control is not None and any(map(str.isalpha, pair.before.text(control.number)))


def has_twin_link(pair: PagePair, node: int) -> bool:
    """Whether the keyboard still reaches another link to the same place."""
    return bool(_twin_links(pair, node))


def _twin_links(pair: PagePair, node: int) -> list[TreeNode]:
    address = pair.new[node].attributes.get("href", "#")
    if address == "#":
        return []
    twins = [one for one in pair.new.values() if one.number != node and one.attributes.get("href") == address]
    if stops := dict(pair.seen.tab_order[1]):
        return [one for one in twins if one.number in stops]
    # The Tab order is not kept where it did not change.
    has_no_stop_left = bool(pair.seen.tab_order[0])
    return [] if has_no_stop_left else [one for one in twins if one.attributes.get("tabindex") != "-1"]


def is_duplicate_picture_link(pair: PagePair, node: int) -> bool:
    """Whether it is or holds just a link without words, beside one that says as much and leads to the same place."""
    if node not in pair.old or node not in pair.new or pair.before.text(node):
        return False
    links = _controls_in(pair, node)
    if len(links) != 1 or links[0].number not in pair.new:
        return False
    name = pair.accessible(links[0].number)[0].name.casefold()
    announced = (one for one in _twin_links(pair, links[0].number) if _is_exposed(pair, one))
    names = (one.attributes.get("aria-label") or pair.after.text(one.number) for one in announced)
    return any(other and name in other.casefold() for other in names)


def _is_exposed(pair: PagePair, element: TreeNode) -> bool:
    around = (element, *pair.after.ancestors(element.number))
    return not any(one.attributes.get("aria-hidden") == "true" or "hidden" in one.attributes for one in around)


def handed_on_its_tab_stop(pair: PagePair, node: int) -> bool:
    """Whether a new stop inside it or around it has all its words, as a real button in a heading does."""
    before, after = (dict(side) for side in pair.seen.tab_order)
    family = [*pair.above(node), *(one.number for one in pair.after.elements(node))]
    return any(one in after and one not in before and pair.after.text(one) == pair.after.text(node) for one in family)


def is_only_read(pair: PagePair, node: int) -> bool:
    """Whether nothing can be done with the element, so that a Tab stop on it was only in the way."""
    element, look = pair.old[node], pair.looks(node)[0]
    if element.tag in CONTROLS or look is None or look.invites_use:
        return False
    has_reading_role = "role" not in element.attributes and pair.accessible(node)[0].role in READING_ROLES
    return has_reading_role and not any(map(SIGNS_OF_USE.fullmatch, element.attributes))


def is_teaser(pair: PagePair, node: int, state: str) -> bool:
    """Whether its text now ends in an ellipsis, in a card or an item that has a link to follow for the rest."""
    view = next(view for view in pair.seen.states if view.label == state)
    lineage = [node, *pair.above(node)][: thresholds.MOST_ITEM_LEVELS]
    clamps = (pair.style(one, name, view)[1] for one in lineage for name in ("-webkit-line-clamp", "text-overflow"))
    if all(value in (None, "none", "clip") for value in clamps):
        return False
    cards = (one for one in lineage if pair.new[one].tag not in ("main", "body", "html"))
    return any("href" in one.attributes for card in cards for one in pair.after.elements(card))


def is_decoration(pair: PagePair, node: int) -> bool:
    """Whether it draws no words, is no part of a control, and is not offered to assistive technology as content."""
    if node not in pair.old or pair.before.text(node):
        return False
    family = [*pair.before.ancestors(node), *pair.before.elements(node)]
    control = next((one for one in family if one.tag in CONTROLS or "role" in one.attributes), None)
    if control and not pair.before.text(control.number):
        return False
    drawing = next((one for one in family if one.tag == "svg"), pair.old[node])
    return not any(map(_is_content, [drawing, *pair.before.elements(node)]))


def _is_content(element: TreeNode) -> bool:
    attributes = element.attributes
    if attributes.get("aria-hidden") == "true" or attributes.get("alt") == "":
        return False
    return element.tag in (*CONTROLS, *PICTURES) or not {"role", "aria-label", "tabindex"}.isdisjoint(attributes)


def stands_beside_words(pair: PagePair, icon: int) -> bool:
    """Whether words in the icon's control, or next to it, may say what it says."""
    lineage = [pair.after[icon], *pair.after.ancestors(icon)]
    control = next((one for one in lineage if one.tag in CONTROLS or one.attributes.get("role") == "button"), None)
    holder = control or next(one for one in lineage if not one.namespace and (one.number != icon or _says(pair, one)))
    return any(_says(pair, one) for one in pair.after.elements(holder.number))


def _says(pair: PagePair, element: TreeNode) -> bool:
    """A drawing's <title> and text for screen readers are not seen."""
    look = pair.looks(element.number)[1]
    is_seen = not element.namespace and (look is None or look.seen)
    return is_seen and bool(pair.after.own_text(element.number))
