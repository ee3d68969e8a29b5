"""Something stays on the page, and loses what it needs: its label, group, role, state, form, headers or destination.

axe passes most of these, because a placeholder counts as a name and nothing says that a state was ever there.
"""

import re
from collections.abc import Iterator

from rammendo.judge import thresholds
from rammendo.judge.page_links import link_left_dangling, was_only_skip_link
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import FIELD_TAGS, role_noun
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.markup import quoted
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.tree import Tree, TreeNode

CHOICE_ROLES = ("checkbox", "radio", "switch")
CONTROL_ROLES = (*CHOICE_ROLES, *"button combobox link listbox searchbox slider spinbutton tab textbox".split())
GROUP_ROLES = ("group", "radiogroup")
# Each completes "no longer says".
STATES = {
    "aria-expanded": "whether it is open",
    "aria-pressed": "whether it is pressed",
    "aria-checked": "whether it is checked",
    "aria-selected": "that it is selected",
    "aria-current": "that it is the current one",
}
WORD = re.compile(r"\w")


def lost_tie(change: c.Change, pair: PagePair) -> Reason | None:
    node, label = change.node, pair.label(change.node)
    match change:
        case c.Name() | c.Role() | c.Removed() if _leaves_choices_ungrouped(pair, node):
            name = quoted(pair.accessible(node)[0].name)
            return Reason(ReasonCode.GROUP_LOST, f"the choices under {name} are no longer announced as that group")
        case c.Name() if _has_no_true_name_left(change, pair):
            left = f"only {quoted(change.new)} is announced" if change.new else "it has no name"
            return Reason(ReasonCode.LABEL_LOST, f"the {label} lost its label: {left}")
        case c.Field(name="owner", old=int(old)) if old in pair.new:
            return _lost_owner(change, old, pair)
        case c.Description(old=old, new="") if _lost_hint_that_stays(pair, node, old):
            return Reason(ReasonCode.DESCRIPTION_LOST, f"{quoted(old)} is no longer announced with the {label}")
        case c.Role(old=str(old), new=None) if old in CONTROL_ROLES and _is_control_without_role(pair, node):
            return Reason(ReasonCode.ROLE_CHANGED, f"the {label} is no longer announced as a {role_noun(old)}")
        case c.Attribute(name=name, new=None) if name in STATES and _is_state_lost(pair, node, name):
            return Reason(ReasonCode.STATE_LOST, f"the {label} no longer says {STATES[name]} ({name})")
        case c.Attribute(name="name", old=str(old)) if old and not change.new and _was_submitted(pair, node):
            words = f"the {label} is no longer sent with its form, because it lost name={quoted(old)}"
            return Reason(ReasonCode.NOT_SUBMITTED, words)
        case c.Attribute(name="name", old=str(old)) if _left_its_radio_group(pair, node, old):
            return Reason(ReasonCode.GROUP_LOST, f"the {label} no longer shares its name with the other choices")
        case c.Attribute(name="role" | "aria-live") if _no_longer_announces_updates(pair, node):
            return Reason(ReasonCode.NOT_ANNOUNCED, f"what a script writes into the {label} is no longer announced")
        case c.Role(old="columnheader" | "rowheader") if (table := _table_left_without_headers(pair, node)) is not None:
            return Reason(ReasonCode.LABEL_LOST, f"the {pair.label(table)} no longer has headers")
        case c.Removed() if _was_only_captions(pair, node):
            return Reason(ReasonCode.CAPTIONS_LOST, f"the {pair.label(pair.above(node)[0])} lost its captions")
        case c.Attribute(name="id", old=str(old)) if link := link_left_dangling(pair, old):
            return Reason(ReasonCode.TARGET_LOST, f"the {pair.label(link.number)} no longer leads anywhere")
        case c.Removed() if was_only_skip_link(pair, node):
            return Reason(ReasonCode.SKIP_LINK_LOST, f"the {label} is gone, so the Tab key cannot skip to the content")
    return None


def _has_no_true_name_left(change: c.Name, pair: PagePair) -> bool:
    """A placeholder is gone once somebody types, and a symbol is read out as "times" or not at all."""
    was, now = pair.accessible(change.node)
    if change.node not in pair.old or was.role != now.role or was.role not in CONTROL_ROLES:
        return False
    elements = (pair.old[change.node], pair.new[change.node])
    old_hint, new_hint = (" ".join(one.attributes.get("placeholder", "").split()) for one in elements)
    if not WORD.search(change.old) or change.old == old_hint:
        return False
    return not WORD.search(change.new) or (change.new == new_hint and not _is_labelled(pair, change.node))


def _is_labelled(pair: PagePair, field: int) -> bool:
    attributes = pair.new[field].attributes
    ids = attributes.get("aria-labelledby", "").split()
    if attributes.get("aria-label") or any(one.attributes.get("id") in ids for one in pair.new.values()):
        return True
    labels = (one for one in pair.new.values() if one.tag == "label" and pair.after.text(one.number))
    around = pair.above(field)
    return any(one.attributes.get("for") == attributes.get("id", False) or one.number in around for one in labels)


def _leaves_choices_ungrouped(pair: PagePair, group: int) -> bool:
    """Whether checkboxes or radio buttons that it named are still there, with no named group around them."""
    was = pair.accessible(group)[0]
    if was.role not in GROUP_ROLES or not was.name:
        return False
    kept = (one for one in pair.before.elements(group) if one.number in pair.new)
    choices = [one for one in kept if one.attributes.get("role", one.attributes.get("type")) in CHOICE_ROLES]
    if len(choices) < 2 or not all(look is None or look.shown for look in pair.looks(choices[0].number)):
        return False
    around = (pair.accessible(one)[1] for one in pair.above(choices[0].number))
    return not any(one.role in GROUP_ROLES and one.name for one in around)


def _lost_owner(change: c.Field, old: int, pair: PagePair) -> Reason | None:
    label, new = pair.label(change.node), change.new
    if pair.new[change.node].tag != "label":
        control = pair.seen.controls[change.node][1]
        is_sent = "name" in pair.new[change.node].attributes or bool(control and control.type == "submit")
        words = f"the {label} no longer belongs to its form"
        return Reason(ReasonCode.NOT_SUBMITTED, words) if new is None and is_sent else None
    if not isinstance(new, int):
        is_still_a_field = pair.new[old].tag == pair.old[old].tag and pair.new[old].attributes.get("type") != "hidden"
        words = f"the {label} no longer leads to its field"
        return Reason(ReasonCode.LABEL_LOST, words) if is_still_a_field else None
    if _distance(pair.after, change.node, new) > _distance(pair.after, change.node, old):
        return Reason(ReasonCode.LABEL_MISLEADS, f"the {label} now leads to another field than the one beside it")
    return None


def _distance(tree: Tree, label: int, field: int) -> tuple[int, int]:
    """How many levels up the element is that holds both, and how many labels and fields stand between them."""
    around_field = {one.number for one in tree.ancestors(field)}
    lineage = [label, *(one.number for one in tree.ancestors(label))]
    levels, holder = next((level, one) for level, one in enumerate(lineage) if one in around_field)
    parts = [one.number for one in tree.elements(holder) if one.tag in ("label", *FIELD_TAGS) or one.number == field]
    return levels, abs(parts.index(label) - parts.index(field))


def _lost_hint_that_stays(pair: PagePair, field: int, hint: str) -> bool:
    if field not in pair.old or pair.old[field].tag not in FIELD_TAGS or hint in pair.accessible(field)[1].name:
        return False
    ids = pair.old[field].attributes.get("aria-describedby", "").split()
    return any(one.attributes.get("id") in ids and number in pair.new for number, one in pair.old.items())


def _relatives(pair: PagePair, node: int) -> Iterator[int]:
    """The elements to which a role or a state may have moved: those around it, beside it and inside those."""
    yield from pair.above(node)
    levels = pair.above(node)[: thresholds.HANDOVER_LEVELS]
    yield from (one.number for one in pair.after.elements(levels[-1] if levels else node) if one.number != node)


def _is_control_without_role(pair: PagePair, node: int) -> bool:
    """Whether it can still be operated, and no other element has become the control."""
    if {"tabindex", "onclick"}.isdisjoint(pair.new[node].attributes):
        return False
    inside = (one for one in pair.after.elements(node) if one.number != node)
    if any(one.tag in ("a", "button", *FIELD_TAGS) for one in inside):
        return False
    roles = map(pair.accessible, _relatives(pair, node))
    return not any(now.role in CONTROL_ROLES and was.role != now.role for was, now in roles)


def _is_state_lost(pair: PagePair, node: int, attribute: str) -> bool:
    """Whether the browser announced it, and now announces neither it nor one in its place."""
    state = attribute.removeprefix("aria-")
    was, now = pair.accessible(node)
    if attribute == "aria-current":  # Chromium's tree leaves it out
        was_announced = was.role is not None and pair.old[node].attributes[attribute] not in ("", "false")
    else:
        was_announced = state in dict(was.states) and dict(was.states)[state] != dict(now.states).get(state)
    if not was_announced or now.role is None or _gained_a_state(pair, node):
        return False
    return not any(_gained_a_state(pair, one) for one in _relatives(pair, node))


def _gained_a_state(pair: PagePair, node: int) -> bool:
    before, after = pair.old[node].attributes if node in pair.old else {}, pair.new[node].attributes
    if any(name in after and after[name] != before.get(name) for name in STATES):
        return True
    was, now = ({name for name, _ in one.states if f"aria-{name}" in STATES} for one in pair.accessible(node))
    return bool(now - was)


def _was_submitted(pair: PagePair, field: int) -> bool:
    was, now = pair.seen.controls.get(field, (None, None))
    is_field = pair.new[field].tag in FIELD_TAGS and was is not None and was.type not in ("button", "reset", "submit")
    return is_field and bool(was and now and was.owner is not None and now.owner is not None and not was.disabled)


def _left_its_radio_group(pair: PagePair, radio: int, old_name: str) -> bool:
    """Whether it now has a name of its own, so that it can be checked beside the others and never unchecked."""

    def named(elements: dict[int, TreeNode], name: str | None) -> set[int]:
        radios = (one for one in elements.values() if one.attributes.get("type") == "radio")
        return {one.number for one in radios if one.attributes.get("name") == name}

    was_with, is_with = named(pair.old, old_name), named(pair.new, pair.new[radio].attributes.get("name"))
    return len(was_with & pair.new.keys()) > 1 and is_with == {radio}


def _no_longer_announces_updates(pair: PagePair, region: int) -> bool:
    """A live region that starts empty is there to be filled. One that holds text may never have needed to be live."""

    def is_live(element: TreeNode) -> bool:
        role, politeness = element.attributes.get("role"), element.attributes.get("aria-live")
        return politeness != "off" and (
            bool(politeness) or role in ("alert", "log", "status") or element.tag == "output"
        )

    if region not in pair.old or not is_live(pair.old[region]) or pair.before.text(region):
        return False
    heirs = (one for one in pair.new.values() if one.number not in pair.old or not is_live(pair.old[one.number]))
    around = (pair.new[one] for one in (region, *pair.above(region)))
    return not any(map(is_live, (*around, *heirs)))


def _table_left_without_headers(pair: PagePair, cell: int) -> int | None:
    """A table that is given a role, as one for layout is, was changed on purpose."""
    table = next((one for one in pair.after.ancestors(cell) if one.tag == "table"), None)
    if table is None or "role" in table.attributes:
        return None
    cells = pair.after.elements(table.number)
    has_headers = any(one.tag == "th" or one.attributes.get("role", "").endswith("header") for one in cells)
    return None if has_headers else table.number


def _was_only_captions(pair: PagePair, node: int) -> bool:
    def is_captions(element: TreeNode) -> bool:
        return element.tag == "track" and element.attributes.get("kind", "subtitles") in ("captions", "subtitles")

    player = pair.before.parent_of(node).number
    return is_captions(pair.old[node]) and player in pair.new and not any(map(is_captions, pair.after.elements(player)))
