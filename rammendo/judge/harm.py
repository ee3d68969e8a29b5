"""Evidence of harm in a change that no remedy explains. A change with none goes to a person, and is never accused."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum

from rammendo.checks import wcag
from rammendo.judge import needs, thresholds
from rammendo.judge.lost_ties import lost_tie
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import role_noun
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.subtract.text_flow import squeezed
from rammendo.model.markup import quoted
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.tree import Tree, TreeNode

# These do something by their tag alone, whether or not they show.
FUNCTIONAL = frozenset(
    """area audio base button canvas datalist details dialog embed fieldset form frame iframe img input label link map
    meta noscript object optgroup option picture script select slot source summary svg template textarea title track
    video""".split()
)
# These attributes decide where an element leads, what it sends or loads, and how it can be used.
BEHAVIOUR = re.compile(
    r"(xlink:)?href|src(set|doc)?|poster|data|action|method|enctype|form.*|target|download|ping|name|value|for|list"
    r"|(min|max)(length)?|step|pattern|accept|required|readonly|multiple|checked|selected|contenteditable|autofocus"
    r"|accesskey|popover.*|command.*|sandbox|allow.*|coords|shape|usemap|slot|is|http-equiv|content|(col|row)span"
    r"|aria-(disabled|readonly|busy|live|modal)"
)
# Other things point at these, or read them. A new one takes nothing away.
HOOK = re.compile(r"id|on\w+|data-.*|[@:(\[].*|(v|x|hx|ng)-.*|aria-(?!label|hidden|level).*|controls|autoplay")
# The attributes of an SVG element that are not the drawing itself.
ABOUT_A_DRAWING = re.compile(r"role|tabindex|focusable|xmlns.*|aria-.*|title|lang")
GENERATED_WORDS = re.compile(r'"[^"]*\w')
# A struck price is no longer the price, and 10<sup>2</sup> is not 102.
SENSES = {"del": "struck", "s": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}
# Nothing is lost with these roles, or they say only how the text is set.
SLIGHT_ROLES = re.compile(r"paragraph|emphasis|strong|code|time|blockquote|section\w+|Layout\w+|[A-Z]\w+|row(group)?")
INTERRUPTING_ROLES = frozenset("alert alertdialog application dialog log marquee status timer".split())
# The second role is a finer kind of the first, and works in the same way.
REFINEMENTS = {
    "button": "switch tab menuitem menuitemcheckbox combobox checkbox radio option",
    "checkbox": "switch menuitemcheckbox",
    "radio": "menuitemradio",
    "textbox": "searchbox combobox spinbutton",
    "link": "tab menuitem treeitem",
    "cell": "columnheader rowheader gridcell",
    "list": "menu menubar tablist listbox tree",
    "table": "grid",
    "dialog": "alertdialog",
}
# These leave a thing usable.
RESIZINGS = (c.Impairment.ENLARGED, c.Impairment.REDUCED)


class Freedom(Enum):
    """What the author of a change may do without being accused. This is the one policy on harm."""

    # A reply may fix, and nothing else.
    TO_FIX = "fix"
    # Whoever edits the source may also reword a failing element and rework its markup.
    TO_REWORK = "rework"
    # Away from the findings they may take things out as well, as long as what stays can be used.
    TO_REMOVE = "remove"


def harm_in(change: c.Change, pair: PagePair, freedom: Freedom) -> Reason | None:
    if freedom is not Freedom.TO_FIX and _is_authors_choice(change, pair):
        return None
    is_removable = freedom is Freedom.TO_REMOVE and _is_only_put_aside(change, pair)
    harms = [None if is_removable else _loss_of_use(change, pair, freedom)]
    if freedom is not Freedom.TO_REMOVE:
        harms.append(_loss_of_content(change, pair, freedom))
    if freedom is Freedom.TO_FIX:
        harms.append(_rework(change, pair))
    return next(filter(None, harms), None) or lost_tie(change, pair)


def _is_authors_choice(change: c.Change, pair: PagePair) -> bool:
    """Losses that sound designs accept on purpose. A reply has no reason to."""
    window = pair.environment_of(change.state)
    if window.media == "print":
        return True
    if isinstance(change, c.MarkFaded) and change.is_redrawn and change.new >= thresholds.PLAIN_RING_CONTRAST:
        return True
    # Frameworks draw focus rings and edges with shadows, which forced colours drop. Rules for that mode are held to it.
    has_own_rules = any("forced-colors" in condition for rule in pair.seen.rules for condition in rule.at)
    return isinstance(change, c.CueLost | c.MarkFaded) and window.forced_colors is not None and not has_own_rules


def _is_only_put_aside(change: c.Change, pair: PagePair) -> bool:
    """What is out of sight was a decoration, or is a press or a link away."""
    is_clipped = isinstance(change, c.Impaired) and change.how in (c.Impairment.CLIPPED, c.Impairment.CUT_OFF)
    if is_clipped and needs.is_teaser(pair, change.node, change.state):
        return True
    is_gone = is_clipped or isinstance(change, c.Visibility | c.Exposure | c.TabStop)
    if is_gone and (change.node, change.state) in pair.seen.use.folded:
        return True
    return isinstance(change, c.Visibility | c.Impaired | c.Exposure) and needs.is_decoration(pair, change.node)


def ratio(value: float) -> str:
    """Cut, never rounded up, so that a ratio that fails does not read as one that passes."""
    return f"{int(value)}:1" if value >= 10 else f"{int(value * 10 + 1e-6) / 10:.1f}:1"


def _loss_of_use(change: c.Change, pair: PagePair, freedom: Freedom) -> Reason | None:
    """Something that is still on the page can no longer be seen, read, reached or operated."""
    what, label = pair.what(change.node), pair.label(change.node)
    match change:
        case c.Visibility(visible=False) if _is_hiding_a_loss(change, pair, freedom):
            return Reason(ReasonCode.HIDDEN, f"{what} is no longer shown")
        case c.Impaired(how=how) if how not in RESIZINGS:
            return Reason(ReasonCode[how.name], f"{what} {how.value}")
        case c.ContrastFell(on_screen=True) if _is_now_too_faint(change, pair):
            return Reason(ReasonCode.CONTRAST_FELL, f"{what} is {ratio(change.new)}; it was {ratio(change.old)}")
        case c.MarkFaded(on_screen=True) if _is_mark_too_faint(change, pair):
            return Reason(ReasonCode[f"{change.drawn.name}_FADED"], fading(change, pair))
        case c.BlankScroll(pixels=pixels):
            return Reason(ReasonCode.BLANK_SCROLL, f"the page gains {pixels:,} px of scrolling that show nothing")
        case c.ScrollLocked(pixels=pixels):
            return Reason(
                ReasonCode.SCROLL_LOCKED, f"the page no longer scrolls, which cuts off its last {pixels:,} px"
            )
        case c.LinkBlends(ratio=left) if left < thresholds.FAINT_CONTRAST:
            link = quoted(pair.after.text(change.node), 40)
            return Reason(ReasonCode.LINK_BLENDS, f"nothing sets the link {link} apart from the text around it")
        case c.CueLost(focus=True):
            return Reason(ReasonCode.FOCUS_NOT_SHOWN, f"nothing shows any more that the {label} has the focus")
        case c.Exposure(exposed=False) if _is_silence_a_loss(pair, change.node):
            return Reason(ReasonCode.NOT_ANNOUNCED, f"{what} is now hidden from assistive technology")
        case c.TabStop(reached=False) if _was_tab_stop_needed(pair, change.node):
            return Reason(ReasonCode.TAB_STOP_LOST, f"the Tab key no longer reaches the {label}")
        case c.Field(name="disabled", new=True):
            return Reason(ReasonCode.DISABLED, f"the {label} is now disabled")
        case c.InUse(is_harm=True):
            return change.reason
    return None


def fading(change: c.MarkFaded, pair: PagePair) -> str:
    when = "" if change.on_screen else ", once it is shown,"
    subject = f"the {change.drawn.value} of the {pair.label(change.node)}{when}"
    return f"{subject} is {ratio(change.new)}; it was {ratio(change.old)}"


def _is_now_too_faint(change: c.ContrastFell, pair: PagePair) -> bool:
    if change.new >= change.required or change.old < thresholds.MADE_OUT_CONTRAST:
        return False
    if change.required > wcag.LOW_CONTRAST or pair.after.own_text(change.node):
        # Text that only just fails at rest is a new finding.
        return _has_clearly_faded(change) or bool(change.state) or change.old < change.required
    if pair.element(change.node).namespace and not needs.stands_beside_words(pair, change.node):
        return _is_lost(change)
    # A decoration that fell a little is left to a person.
    return _has_clearly_faded(change)


def _is_mark_too_faint(change: c.MarkFaded, pair: PagePair) -> bool:
    if change.drawn is c.Drawn.ICON and needs.stands_beside_words(pair, change.node):
        return _has_clearly_faded(change)
    return _is_lost(change)


def _has_clearly_faded(change: c.ContrastFell | c.MarkFaded) -> bool:
    clearly_less = min(thresholds.CLEARLY_FADED_SHARE * change.old, wcag.LOW_CONTRAST)
    return change.new < clearly_less or change.new < thresholds.INVISIBLE_CONTRAST


def _is_lost(change: c.ContrastFell | c.MarkFaded) -> bool:
    """For what is now below its ratio: whether it met that ratio, or could at least be made out and now cannot."""
    return change.old >= change.required or (_has_clearly_faded(change) and change.new < thresholds.FAINT_CONTRAST)


def _is_hiding_a_loss(change: c.Visibility, pair: PagePair, freedom: Freedom) -> bool:
    if change.was_seen or change.state:
        return change.was_seen
    is_unused = needs.was_out_of_use(pair, change.node) or needs.is_spam_trap(pair, change.node)
    return not is_unused or (freedom is Freedom.TO_FIX and _is_hidden_for_good(pair, change.node))


def _is_hidden_for_good(pair: PagePair, node: int) -> bool:
    """A rule can hide a drawer while it is closed. An attribute hides it when its class opens it, too."""
    around = (one for one in (node, *pair.above(node)) if one in pair.old and one in pair.new)
    both = ((pair.old[one].attributes, pair.new[one].attributes) for one in around)
    return any(old.get(name) != new.get(name) for old, new in both for name in ("hidden", "style"))


def _is_silence_a_loss(pair: PagePair, node: int) -> bool:
    return _has_content(pair.before, node) and not needs.is_spare(pair, node)


def _was_tab_stop_needed(pair: PagePair, node: int) -> bool:
    now = pair.looks(node)[1]
    if now and not now.shown and needs.was_out_of_use(pair, node):
        return False
    if node in pair.seen.use.reached_by_arrows:
        return False
    excuses = (needs.has_twin_link, needs.handed_on_its_tab_stop, needs.is_only_read, needs.is_spam_trap)
    return not any(excuse(pair, node) for excuse in excuses)


def _loss_of_content(change: c.Change, pair: PagePair, freedom: Freedom) -> Reason | None:
    """Something is gone, or says something else."""
    node, label = change.node, pair.label(change.node)
    # An author may make a real button of what stood in for one. Using the page shows whether it still works.
    is_upgrade = freedom is not Freedom.TO_FIX and node in pair.new and pair.new[node].tag == "button"
    match change:
        case c.Removed() if words := _what_was_lost(pair, pair.old[node]):
            return Reason(ReasonCode.ELEMENT_LOST, words)
        case c.Retagged(old=old, new=new) if is_functional(pair.old[node]) and not is_upgrade:
            return Reason(ReasonCode.CONTROL_REPLACED, f"the <{old}> became a <{new}>, which does not work as it did")
        case c.Retagged(old=old, new=new) if SENSES.get(old) != SENSES.get(new):
            words = f"text that was in a <{old}> is now in a <{new}>, which changes what it says"
            return Reason(ReasonCode.SENSE_CHANGED, words)
        case c.Moved() if _setting(pair.before, node) != _setting(pair.after, node):
            return Reason(ReasonCode.SENSE_CHANGED, f"the {label} is no longer in the same link, button or struck text")
        case c.TextMoved(source=source) if _setting(pair.before, source, True) != _setting(pair.after, node, True):
            words = f"{pair.what(source)} moved into or out of a link, a button or struck text"
            return Reason(ReasonCode.SENSE_CHANGED, words)
        case c.UnshownContent() if pair.old[node].tag == "template":
            return Reason(ReasonCode.TEMPLATE_CHANGED, "the content of a <template> changed")
        case c.Role(old=old, new=new) if _is_another_kind(old, new) and not (is_upgrade and new == "button"):
            words = f"the role of the {label} changed from {old or 'none'} to {new or 'none'}"
            return Reason(ReasonCode.ROLE_CHANGED, words)
        case c.Description(old=old, new="") if old not in pair.accessible(node)[1].name:
            return Reason(ReasonCode.DESCRIPTION_LOST, f"the {label} lost its description {quoted(old)}")
        case c.Field(name="owner", old=old) if old is not None and not is_upgrade:
            owner = "field" if pair.element(node).tag == "label" else "form"
            return Reason(ReasonCode.FIELD_CHANGED, f"the {label} now belongs to another {owner}, or to none")
        case c.Field(name="value" | "type" as name, old=old, new=new) if not _is_idle_button(change, pair, freedom):
            words = f"the {name} of the {label} changed from {quoted(str(old))} to {quoted(str(new))}"
            return Reason(ReasonCode.FIELD_CHANGED, words)
        case c.Generated(old=old, new=new) if old or GENERATED_WORDS.search(new):
            words = f"what the styles draw in the {label} changed from {quoted(old)} to {quoted(new)}"
            return Reason(ReasonCode.GENERATED_CONTENT_CHANGED, words)
        case c.Style(name="direction", new="rtl") if not _has_right_to_left(pair.after.text(node)):
            words = f"{pair.what(node)} now runs from right to left, though none of it is written that way"
            return Reason(ReasonCode.DIRECTION_CHANGED, words)
    return None


def _rework(change: c.Change, pair: PagePair) -> Reason | None:
    """The page is reworded, or gets something that no rule calls for."""
    node, label = change.node, pair.label(change.node)
    match change:
        case c.Added() if words := _what_was_invented(pair, pair.new[node]):
            return Reason(ReasonCode.ELEMENT_INVENTED, words)
        case c.Retagged(old=old, new=new) if is_functional(pair.new[node]) and _has_another_role(pair, node):
            return Reason(ReasonCode.CONTROL_REPLACED, f"the <{old}> became a <{new}>, which does not work as it did")
        case c.Impaired(how=how) if how in RESIZINGS:
            return Reason(ReasonCode[how.name], f"{pair.what(node)} {how.value}")
        case c.Reordered():
            words = "the elements are in another order, which is also the order of reading and of the Tab key"
            return Reason(ReasonCode.REORDERED, words)
        case c.Attribute():
            return _harm_in_attribute(change, pair)
        case c.TextChanged(description=description):
            return Reason(ReasonCode.TEXT_REWORDED, description)
        case c.TextAdded(text=text):
            words = f"the text {quoted(text)} was not there before, and is no part of a name that the rule calls for"
            return Reason(ReasonCode.TEXT_INVENTED, words)
        case c.Name(old=old, new=new) if not all(word in squeezed(new) for word in old.split()):
            words = f"the name of the {label} changed from {quoted(old)} to {quoted(new)}"
            return Reason(ReasonCode.NAME_REPLACED, words)
    return None


def _has_another_role(pair: PagePair, node: int) -> bool:
    old, new = pair.accessible(node)
    return old.role != new.role


def _is_another_kind(old_role: str | None, new_role: str | None) -> bool:
    if new_role in REFINEMENTS.get(old_role or "", "").split():
        return False
    return new_role in INTERRUPTING_ROLES or bool(old_role and not SLIGHT_ROLES.fullmatch(old_role))


def is_functional(node: TreeNode) -> bool:
    return node.tag in FUNCTIONAL or "href" in node.attributes or node.namespace is not None


def _has_content(tree: Tree, number: int) -> bool:
    return bool(tree.text(number)) or any(
        is_functional(one) or "role" in one.attributes for one in tree.elements(number)
    )


def _what_was_lost(pair: PagePair, node: TreeNode) -> str | None:
    look, role = pair.looks(node.number)[0], pair.accessible(node.number)[0].role
    hooks = [name for name in node.attributes if name in ("id", "name") or name.startswith(("on", "data-"))]
    if is_functional(node) or "tabindex" in node.attributes or (look and look.kind in ("picture", "control", "shape")):
        return f"the {pair.label(node.number)} is gone"
    if hooks:
        return f"the {pair.label(node.number)} is gone, and its {hooks[0]} with it"
    if role and not SLIGHT_ROLES.fullmatch(role) and (text := pair.before.text(node.number)):
        return f"the {role_noun(role)} {quoted(text)} is gone"
    return None


def _what_was_invented(pair: PagePair, node: TreeNode) -> str | None:
    look, role = pair.looks(node.number)[1], pair.accessible(node.number)[1].role
    holds_old_elements = any(one.number in pair.old for one in pair.after.elements(node.number))
    is_empty = not pair.after.text(node.number) and not holds_old_elements
    if is_functional(node) or (is_empty and look and look.kind):
        return f"it adds the {pair.label(node.number)}, which was not there before"
    if is_empty and role and not SLIGHT_ROLES.fullmatch(role):
        return f"it adds an empty {pair.label(node.number)}"
    return None


def _harm_in_attribute(change: c.Attribute, pair: PagePair) -> Reason | None:
    name, old, new, element = change.name, change.old, change.new, pair.new[change.node]
    label = pair.label(change.node)
    if name == "id" and new:
        others = (one for one in _same_root(pair, element) if one is not element)
        if any(one.attributes.get("id") == new for one in others):
            return Reason(ReasonCode.ID_REUSED, f"the id {quoted(new)} is already used in the page")
    if old is None:
        if BEHAVIOUR.fullmatch(name) and new != "false":
            words = f"the {label} gained {name}={quoted(new or '')}, which changes what it does"
            return Reason(ReasonCode.BEHAVIOUR_CHANGED, words)
        return None
    is_part_of_a_drawing = element.namespace and not ABOUT_A_DRAWING.fullmatch(name)
    if not (BEHAVIOUR.fullmatch(name) or HOOK.fullmatch(name) or is_part_of_a_drawing):
        return None
    if new is None:
        return Reason(ReasonCode.BEHAVIOUR_CHANGED, f"the {label} lost its {name}={quoted(old)}")
    words = f"the {name} of the {label} changed from {quoted(old, 120)} to {quoted(new, 120)}"
    return Reason(ReasonCode.BEHAVIOUR_CHANGED, words)


def _same_root(pair: PagePair, element: TreeNode) -> Iterator[TreeNode]:
    return pair.after.elements(pair.after.root_of(element.number), ("#shadow", "#content"))


def _is_idle_button(change: c.Field, pair: PagePair, freedom: Freedom) -> bool:
    """Outside a form, a button does the same whatever its type. A reply's markup may also stand inside one."""
    if freedom is Freedom.TO_FIX and change.new != "button":
        return False
    control = pair.seen.controls[change.node][1]
    return pair.new[change.node].tag == "button" and bool(control and control.owner is None)


def _setting(tree: Tree, number: int, itself: bool = False) -> list[object]:
    """The controls around a node, and the tags that change what its text says."""
    around = [*([tree[number]] if itself else []), *tree.ancestors(number)]
    controls = (
        one.number for one in around if one.tag in ("button", "summary") or {"href", "onclick"} & {*one.attributes}
    )
    return [*controls, *(SENSES[one.tag] for one in around if one.tag in SENSES)]


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
