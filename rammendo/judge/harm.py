"""Evidence of harm in a change that no remedy explains. A change with none goes to a person, and is never accused."""

import re
import unicodedata
from collections.abc import Iterator

from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.subtract.text_flow import squeezed
from rammendo.model.markup import quoted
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
USE_EVENTS = re.compile(r"click|dblclick|key\w+|submit|change|input|(mouse|pointer)(down|up)|touch(start|end)")


def harm_in(change: c.Change, pair: PagePair) -> str | None:
    return loss_of_use(change, pair) or next(_other_harm(change, pair), None)


def loss_of_use(change: c.Change, pair: PagePair) -> str | None:
    """Something that is still on the page can no longer be seen, read, reached or operated."""
    what, label = pair.what(change.node), pair.label(change.node)
    match change:
        case c.Visibility(visible=False):
            return f"{what} is no longer shown"
        case c.Impaired(how=how) if how is not c.Impairment.ENLARGED:
            return f"{what} {how.value}"
        case c.ContrastFell(old=old, new=new, required=required, on_screen=True) if new < required and _matters(
            change, pair
        ):
            return f"{what} is {ratio(new)}; it was {ratio(old)}"
        case c.LinkBlends(ratio=left) if left < 1.5:
            return f"nothing sets the link {quoted(pair.after.text(change.node), 40)} apart from the text around it"
        case c.CueLost(focus=True):
            return f"nothing shows any more that the {label} has the focus"
        case c.Exposure(exposed=False) if _has_content(pair.before, change.node):
            return f"{what} is now hidden from assistive technology"
        case c.TabStop(reached=False) if not _has_twin_link(pair, change.node):
            return f"the Tab key no longer reaches the {label}"
        case c.Field(name="disabled", new=True):
            return f"the {label} is now disabled"
        case c.ListenerLost(event=event) if USE_EVENTS.fullmatch(event):
            return f"the {label} lost its listener for {event}"
    return None


def ratio(value: float) -> str:
    """Cut, never rounded up, so that a ratio that fails does not read as one that passes."""
    return f"{int(value)}:1" if value >= 10 else f"{int(value * 10 + 1e-6) / 10:.1f}:1"


def _matters(change: c.ContrastFell, pair: PagePair) -> bool:
    """At rest, text that only just fails is axe's to report. An icon or a line must have fallen clearly."""
    clearly = change.new < min(0.75 * change.old, 3) or change.new < 1.05 < change.old
    is_text = change.required > 3 or bool(pair.after.own_text(change.node))
    return clearly or (is_text and (bool(change.state) or change.old < change.required))


def _other_harm(change: c.Change, pair: PagePair) -> Iterator[str]:
    node, label = change.node, pair.label(change.node)
    match change:
        case c.Removed():
            yield from _lost(pair, pair.old[node])
        case c.Added():
            yield from _invented(pair, pair.new[node])
        case c.Retagged(old=old, new=new):
            same_role = pair.accessible(node)[0].role == pair.accessible(node)[1].role
            if is_functional(pair.old[node]) or (is_functional(pair.new[node]) and not same_role):
                yield f"the <{old}> became a <{new}>, which does not work as it did"
            elif SENSES.get(old) != SENSES.get(new):
                yield f"text that was in a <{old}> is now in a <{new}>, which changes what it says"
        case c.Moved() if _setting(pair.before, node) != _setting(pair.after, node):
            yield f"the {label} is no longer in the same link, button or struck text"
        case c.TextMoved(source=source) if _setting(pair.before, source, True) != _setting(pair.after, node, True):
            yield f"{pair.what(source)} moved into or out of a link, a button or struck text"
        case c.Reordered():
            yield "the elements are in another order, which is also the order of reading and of the Tab key"
        case c.UnshownContent() if pair.old[node].tag == "template":
            yield "the content of a <template> changed"
        case c.Attribute():
            yield from _attribute(change, pair)
        case c.TextChanged(description=description):
            yield description
        case c.TextAdded(text=text):
            yield f"the text {quoted(text)} was not there before, and is no part of a name that the rule calls for"
        case c.Role(old=old, new=new) if new in INTERRUPTING_ROLES or (old and not SLIGHT_ROLES.fullmatch(old)):
            if new not in REFINEMENTS.get(old or "", "").split():
                yield f"the role of the {label} changed from {old or 'none'} to {new or 'none'}"
        case c.Name(old=old, new=new) if not all(word in squeezed(new) for word in old.split()):
            yield f"the name of the {label} changed from {quoted(old)} to {quoted(new)}"
        case c.Description(old=old, new="") if old not in pair.accessible(node)[1].name:
            yield f"the {label} lost its description {quoted(old)}"
        case c.Field(name="owner", old=old) if old is not None:
            yield f"the {label} now belongs to another {'field' if label == '<label>' else 'form'}, or to none"
        case c.Field(name="value" | "type" as name, old=old, new=new) if not _is_idle_button(change, pair):
            yield f"the {name} of the {label} changed from {quoted(str(old))} to {quoted(str(new))}"
        case c.Generated(old=old, new=new) if old or re.search(r'"[^"]*\w', new):
            yield f"what the styles draw in the {label} changed from {quoted(old)} to {quoted(new)}"
        case c.Impaired(how=how):
            yield f"{pair.what(node)} {how.value}"
        case c.Style(name="direction", new="rtl") if not _has_right_to_left(pair.after.text(node)):
            yield f"{pair.what(node)} now runs from right to left, though none of it is written that way"


def is_functional(node: TreeNode) -> bool:
    return node.tag in FUNCTIONAL or "href" in node.attributes or node.namespace is not None


def _has_content(tree: Tree, number: int) -> bool:
    return bool(tree.text(number)) or any(
        is_functional(one) or "role" in one.attributes for one in tree.elements(number)
    )


def _lost(pair: PagePair, node: TreeNode) -> Iterator[str]:
    look, role = pair.looks(node.number)[0], pair.accessible(node.number)[0].role
    hooks = [name for name in node.attributes if name in ("id", "name") or name.startswith(("on", "data-"))]
    if is_functional(node) or "tabindex" in node.attributes or (look and look.kind in ("picture", "control", "shape")):
        yield f"the {node.label} is gone"
    elif hooks or node.number in pair.evidence.listeners:
        yield f"the {node.label} is gone, and its {hooks[0] if hooks else 'listener'} with it"
    elif role and not SLIGHT_ROLES.fullmatch(role) and (text := pair.before.text(node.number)):
        yield f"the {role} {quoted(text)} is gone"


def _invented(pair: PagePair, node: TreeNode) -> Iterator[str]:
    look, role = pair.looks(node.number)[1], pair.accessible(node.number)[1].role
    empty = not pair.after.text(node.number) and not any(
        one.number in pair.old for one in pair.after.elements(node.number)
    )
    if is_functional(node) or (empty and look and look.kind):
        yield f"it adds a {node.label} that was not there before"
    elif empty and role and not SLIGHT_ROLES.fullmatch(role):
        yield f"it adds an empty {node.label}"


def _attribute(change: c.Attribute, pair: PagePair) -> Iterator[str]:
    name, old, new, element = change.name, change.old, change.new, pair.new[change.node]
    # The attributes of a shape are its drawing.
    draws = element.namespace and not re.fullmatch(r"role|tabindex|focusable|xmlns.*|aria-.*|title|lang", name)
    if (
        name == "id"
        and new
        and any(one.attributes.get("id") == new and one is not element for one in _same_root(pair, element))
    ):
        yield f"the id {quoted(new)} is already used in the page"
    elif old is None and BEHAVIOUR.fullmatch(name) and new != "false":
        yield f"the {element.label} gained {name}={quoted(new or '')}, which changes what it does"
    elif old is not None and (BEHAVIOUR.fullmatch(name) or HOOK.fullmatch(name) or draws):
        now = f"changed from {quoted(old, 120)} to {quoted(new or '', 120)}"
        yield (
            f"the {element.label} lost its {name}={quoted(old)}"
            if new is None
            else f"the {name} of the {element.label} {now}"
        )


def _same_root(pair: PagePair, element: TreeNode) -> Iterator[TreeNode]:
    return pair.after.elements(pair.after.root_of(element.number), ("#shadow", "#content"))


def _is_idle_button(change: c.Field, pair: PagePair) -> bool:
    """Outside a form, a button does the same whatever its type."""
    control = pair.seen.controls[change.node][1]
    return change.new == "button" and pair.label(change.node) == "<button>" and bool(control and control.owner is None)


def _setting(tree: Tree, number: int, itself: bool = False) -> list[object]:
    """The controls around a node, and the tags that change what its text says."""
    around = [*([tree[number]] if itself else []), *tree.ancestors(number)]
    controls = (
        one.number for one in around if one.tag in ("button", "summary") or {"href", "onclick"} & {*one.attributes}
    )
    return [*controls, *(SENSES[one.tag] for one in around if one.tag in SENSES)]


def _has_twin_link(pair: PagePair, node: int) -> bool:
    """Whether the keyboard still reaches another link to the same place."""
    address = pair.new[node].attributes.get("href", "#")
    stops = (pair.new[stop] for stop, _ in pair.seen.tab_order[1] if stop in pair.new)
    return address != "#" and any(one.attributes.get("href") == address for one in stops)


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
