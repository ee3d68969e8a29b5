"""Changes that help visitors though no rule asked for them, such as a focus ring or an announced state."""

from rammendo.judge.filler import why_filler
from rammendo.judge.remedies.landmarks import LANDMARKS
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.markup import quoted
from rammendo.model.reasons import Reason, ReasonCode

# Chromium's roles for an element that is announced as nothing in particular.
PLAIN_ROLES = (None, "generic", "none", "paragraph", "LabelText")
CONTROL_ROLES = frozenset(
    "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox listbox slider "
    "spinbutton textbox searchbox treeitem".split()
)
STRUCTURE_ROLES = frozenset(
    "heading list table group radiogroup dialog alertdialog tablist tabpanel menu menubar alert status".split()
).union(LANDMARKS)
# These take their name from their words, so a new name is only new copy.
NAMED_BY_CONTENT = frozenset("heading cell columnheader rowheader row listitem".split())
ANNOUNCED_STATES = tuple(
    f"aria-{name}" for name in "expanded pressed checked selected current sort invalid required haspopup live".split()
)
# Each property that can draw a focus ring, with its value where it draws none.
NO_RING = {"outline-style": "none", "outline-width": "0px", "box-shadow": "none"}


def gain_in(change: c.Change, pair: PagePair) -> Reason | None:
    """A new element is new content, and earns nothing for being sound. A new skip link or landmark does."""
    node = change.node
    if node not in pair.new:
        return None
    name = f"the {pair.label(node)}"
    if node not in pair.old:
        return _gain_of_new_element(change, pair)
    match change:
        case c.TabStop(reached=True) if all(look and look.shown for look in pair.looks(node)):
            return Reason(ReasonCode.KEYBOARD_GAINED, f"the Tab key now reaches {name}")
        case c.Style(name=style, old=old) if (
            _is_focus_state(change, pair) and style in NO_RING and old == NO_RING[style]
        ):
            return Reason(ReasonCode.FOCUS_SIGN_GAINED, f"{name} now shows that it has the focus")
        case c.Visibility(visible=True) if _is_focus_state(change, pair):
            return Reason(ReasonCode.KEYBOARD_GAINED, f"the focus now reveals {name}")
        case c.Style(name="text-decoration-line", old="none", new="underline", state="") if _is_link(node, pair):
            return Reason(ReasonCode.CUE_GAINED, f"{name} is now underlined")
        case c.Attribute(name=state, old=None, new=str(value)) if state in ANNOUNCED_STATES:
            return Reason(ReasonCode.STATE_GAINED, f"{name} now has {state}={quoted(value, 20)}")
        case c.Role(old=old, new=new) if old in PLAIN_ROLES and new in CONTROL_ROLES | STRUCTURE_ROLES:
            return Reason(ReasonCode.ROLE_GAINED, f"{name} now has the role {new}")
        case c.Name(old=old, new=new) if _is_better_name(old, new, pair.accessible(node)[1].role):
            was = f", and no longer {quoted(old, 40)}" if old else ""
            return Reason(ReasonCode.NAME_GAINED, f"{name} is now announced as {quoted(new, 60)}{was}")
        case c.Description(old="", new=new) if not why_filler(new):
            return Reason(ReasonCode.NAME_GAINED, f"{name} is now described as {quoted(new, 60)}")
    return None


def _gain_of_new_element(change: c.Change, pair: PagePair) -> Reason | None:
    node, name = change.node, f"the {pair.label(change.node)}"
    holds_old_content = node in pair.heirs or any(one.number in pair.old for one in pair.after.elements(node))
    match change:
        # A <details> is a group too, but it folds content away.
        case c.Role() if pair.new[node].tag == "details":
            return None
        case c.Role(new=role) if holds_old_content and role in CONTROL_ROLES | STRUCTURE_ROLES:
            return Reason(ReasonCode.ROLE_GAINED, f"{name} now has the role {role}")
        case c.TabStop(reached=True) if _is_skip_link(node, pair):
            return Reason(ReasonCode.KEYBOARD_GAINED, f"{name} now skips to the content")
        case c.TabStop(reached=True) if holds_old_content:
            return Reason(ReasonCode.KEYBOARD_GAINED, f"the Tab key now reaches {name}")
    return None


def _is_focus_state(change: c.Change, pair: PagePair) -> bool:
    views = (view for view in pair.seen.states if view.label == change.state)
    return any(view.switches and all(one.name.startswith("focus") for one in view.switches) for view in views)


def _is_link(node: int, pair: PagePair) -> bool:
    return pair.new[node].tag == "a" and "href" in pair.new[node].attributes


def _is_skip_link(node: int, pair: PagePair) -> bool:
    """The first Tab stop, if it leads to a part of the same page."""
    (first, _), *_ = pair.seen.tab_order[1]
    page, _, target = pair.new[node].attributes.get("href", "").partition("#")
    return node == first and not page and any(one.attributes.get("id") == target for one in pair.new.values())


def _is_better_name(old: str, new: str, role: str | None) -> bool:
    return role not in NAMED_BY_CONTENT and not why_filler(new, role) and (not old or bool(why_filler(old, role)))
