"""Each change in plain words."""

import re
from collections.abc import Sequence
from types import UnionType

from rammendo.judge.harm import fading, ratio
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import role_noun
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.colour import COLOUR, rgb_of
from rammendo.model.markup import quoted
from rammendo.model.reasons import Reason, ReasonCode

# What kind of thing a change is about, where no remedy explains it.
CODES: tuple[tuple[UnionType | type[c.Change], ReasonCode], ...] = (
    (c.TextAdded | c.TextChanged | c.TextMoved, ReasonCode.OTHER_TEXT),
    (c.Role | c.Name | c.Description | c.AriaState | c.ListMarker | c.Exposure, ReasonCode.OTHER_MEANING),
    (c.TabStop | c.TabOrder | c.Field, ReasonCode.OTHER_MEANING),
    (c.Declared | c.Style, ReasonCode.OTHER_STYLE),
    (c.Visibility | c.Generated | c.ContrastFell | c.Impaired | c.CueLost | c.LinkBlends, ReasonCode.OTHER_LOOK),
    (c.MarkFaded | c.Reflow | c.Overflow | c.BlankScroll | c.ScrollLocked, ReasonCode.OTHER_LOOK),
    (c.LooksAlike | c.StrikeLost, ReasonCode.CUE_LOST),
    (c.UntriedRule, ReasonCode.STYLE_RULE_NOT_TRIED),
    (c.Blind, ReasonCode.NOT_OBSERVED),
)
PSEUDO_ELEMENTS = {
    "": "",
    "::before": "what is drawn before ",
    "::after": "what is drawn after ",
    "::marker": "the marker of ",
    "::placeholder": "the placeholder of ",
}


def untried_rule(selector: str, why: str) -> str:
    return f"the rule {quoted(selector, 60)} could not be tried, as {why}"


def _from_to(old: object, new: object) -> str:
    was, now = (quoted(str(value), 60) if value not in (None, "") else None for value in (old, new))
    if was and now:
        return f"changed from {was} to {now}"
    if now:
        return f"is now {now}"
    return f"was {was}, and is gone" if was else "is empty"


def _as_written(colour: re.Match[str]) -> str:
    """The browser spells every colour as rgb(), which few authors do."""
    return rgb_of(colour[0]).hex if colour[0].startswith("rgb(") else colour[0]


def _values_of(change: c.Style) -> list[str]:
    return [COLOUR.sub(_as_written, value or "") for value in (change.old, change.new)]


def describe_styles(changes: Sequence[c.Style], pair: PagePair) -> Reason:
    """Several properties of one element, in one state."""
    first = changes[0]
    values = (f"{one.name} {_from_to(*_values_of(one)).removeprefix('changed ')}" for one in changes)
    words = f"{PSEUDO_ELEMENTS[first.pseudo]}the {pair.label(first.node)} is restyled: {', '.join(values)}"
    return Reason(ReasonCode.OTHER_STYLE, words).led_by(first.state)


def _attribute(change: c.Attribute, label: str) -> str:
    def written(value: str) -> str:
        return f"{change.name}={quoted(value, 60)}" if value else f"the attribute {change.name}"

    if change.old is None:
        return f"the {label} gained {written(change.new or '')}"
    if change.new is None:
        return f"the {label} lost {written(change.old)}"
    # An element's name is what is announced for it.
    name = "name attribute" if change.name == "name" else change.name
    return f"the {name} of the {label} {_from_to(change.old, change.new)}"


def _field(change: c.Field, pair: PagePair) -> str:
    label = pair.label(change.node)
    if change.name == "disabled":
        return f"the {label} is {'now' if change.new else 'no longer'} disabled"
    if change.name != "owner":
        return f"the {change.name} of the {label} {_from_to(change.old, change.new)}"
    if pair.element(change.node).tag != "label":
        return f"the {label} {'no longer belongs to a' if change.new is None else 'now belongs to another'} form"
    if change.new is None:
        return f"the {label} no longer leads to a field"
    return f"the {label} now leads to {'a' if change.old is None else 'another'} field"


def _aria_state(change: c.AriaState, label: str) -> str:
    if {change.old, change.new} <= {None, "true", "false"}:
        return f"the {label} is {'now' if change.new == 'true' else 'no longer'} announced as {change.name}"
    return f"the announced {change.name} of the {label} {_from_to(change.old, change.new)}"


def _role(change: c.Role, label: str) -> str:
    noun = role_noun(change.new or change.old or "")
    article = "an" if noun.startswith(tuple("aeiou")) else "a"
    if change.new and label.startswith(noun):
        return f"the {label} is now announced as one"
    return f"the {label} is {'now' if change.new else 'no longer'} announced as {article} {noun}"


def _came_or_went(node: int, pair: PagePair) -> str:
    tree, other_side = (pair.after, pair.old) if pair.is_new(node) else (pair.before, pair.new)
    verb = "is new" if pair.is_new(node) else "is gone"
    if held := next((one for one in tree.elements(node) if one.number in other_side), None):
        return f"the {tree[node].label} around the {pair.label(held.number)} {verb}"
    return f"the {pair.label(node)} {verb}"


def describe(change: c.Change, pair: PagePair) -> Reason:
    if isinstance(change, c.InUse):
        return change.reason
    code = next((code for kinds, code in CODES if isinstance(change, kinds)), ReasonCode.OTHER_MARKUP)
    return Reason(code, _describe(change, pair)).led_by(change.state)


def _describe(change: c.Change, pair: PagePair) -> str:
    label, what = pair.label(change.node), pair.what(change.node)
    match change:
        case c.Added() | c.Removed():
            return _came_or_went(change.node, pair)
        case c.Retagged(old=old, new=new):
            return f"the {label} changed from <{old}> to <{new}>"
        case c.Moved() | c.TextMoved():
            return f"{what} is in another element now"
        case c.Reordered():
            return f"{what} is in another place"
        case c.Attribute():
            return _attribute(change, label)
        case c.AriaState():
            return _aria_state(change, label)
        case c.Field():
            return _field(change, pair)
        case c.ClassName(name=name, added=added):
            return f"the {label} {'gained' if added else 'lost'} the class {name}"
        case c.UnshownContent():
            return f"the content of the {label} changed"
        case c.TextAdded(text=text):
            return f"the text {quoted(text)} is new"
        case c.TextChanged(description=description):
            return description
        case c.Role():
            return _role(change, label)
        case c.Name() | c.Description():
            return f"the {type(change).__name__.lower()} of the {label} {_from_to(change.old, change.new)}"
        case c.ListMarker(old=old, new=new):
            return f"the marker of {what} {_from_to(old, new)}"
        case c.Exposure(exposed=exposed):
            return f"{what} is now {'given to' if exposed else 'hidden from'} assistive technology"
        case c.TabStop(reached=reached):
            return f"the Tab key now {'reaches' if reached else 'skips'} the {label}"
        case c.TabOrder(overtaken_by=other):
            later = "" if other is None else f", after {pair.what(other)}, which is later on the page"
            return f"{what} has another place in the Tab order{later}"
        case c.Declared(name=name, selector=selector):
            place = f"the rule {quoted(selector, 60)}" if selector else f"the style of the {label}"
            return f"{name} in {place} {_from_to(change.old, change.new)}"
        case c.UntriedRule(selector=selector, why=why):
            return untried_rule(selector, why)
        case c.Style(name=name, pseudo=pseudo):
            return f"the {name} of {PSEUDO_ELEMENTS[pseudo]}the {label} {_from_to(*_values_of(change))}"
        case c.Visibility(visible=False, was_seen=False):
            return f"{what}, which was out of sight, is now hidden from everyone"
        case c.Visibility(visible=False) if (change.node, change.state) in pair.seen.use.folded:
            return f"{what} is now hidden until a control is pressed"
        case c.Visibility(visible=visible):
            return f"{what} {'was hidden, and is now shown' if visible else 'is no longer shown'}"
        case c.Generated(old=old, new=new):
            return f"what the styles draw in the {label} {_from_to(old, new)}"
        case c.ContrastFell(old=old, new=new, on_screen=on_screen):
            return f"{what}{'' if on_screen else ', once it is shown,'} is {ratio(new)}; it was {ratio(old)}"
        case c.Impaired(how=how):
            return f"{what} {how.value}"
        case c.MarkFaded():
            return fading(change, pair)
        case c.LooksAlike(other=other):
            return f"the {label} can no longer be told apart from the {pair.label(other)}"
        case c.StrikeLost():
            return f"the {label} is no longer struck out"
        case c.BlankScroll(pixels=pixels):
            return f"the page gains {pixels:,} px of scrolling that show nothing"
        case c.ScrollLocked(pixels=pixels):
            return f"the page no longer scrolls, which cuts off its last {pixels:,} px"
        case c.CueLost():
            return f"{what} no longer looks any different"
        case c.LinkBlends(ratio=left):
            return f"only its colour sets {what} apart from the text around it, at {ratio(left)}"
        case c.Reflow(count=count):
            return f"{what} has moved, and {count - 1} more" if count > 1 else f"{what} has moved"
        case c.Overflow(pixels=pixels):
            return f"the page is {pixels} px wider than its window"
        case c.Blind(why=why):
            return f"for {what}, {why}"
    raise LookupError(f"{type(change).__name__} has no description")
