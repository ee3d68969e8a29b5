"""Each change in plain words."""

from types import UnionType

from rammendo.judge.harm import fading, ratio
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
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


def untried_rule(selector: str, why: str) -> str:
    return f"the rule {quoted(selector, 60)} could not be tried, as {why}"


def _from_to(old: object, new: object) -> str:
    if old in (None, ""):
        return f"is now {quoted(str(new), 60)}"
    if new in (None, ""):
        return f"{quoted(str(old), 60)} is gone"
    return f"changed from {quoted(str(old), 60)} to {quoted(str(new), 60)}"


def describe(change: c.Change, pair: PagePair) -> Reason:
    if isinstance(change, c.InUse):
        return change.reason
    code = next((code for kinds, code in CODES if isinstance(change, kinds)), ReasonCode.OTHER_MARKUP)
    return Reason(code, _describe(change, pair)).led_by(change.state)


def _describe(change: c.Change, pair: PagePair) -> str:
    label, what = pair.label(change.node), pair.what(change.node)
    match change:
        case c.Added():
            return f"there is a new {label}"
        case c.Removed():
            return f"a {label} is gone"
        case c.Retagged(old=old, new=new):
            return f"the <{old}> is now a <{new}>"
        case c.Moved() | c.TextMoved():
            return f"{what} is in another element now"
        case c.Reordered():
            return f"{what} is in another place"
        case c.Attribute() | c.AriaState() | c.Field():
            return f"the {label}'s {change.name} {_from_to(change.old, change.new)}"
        case c.ClassName(name=name, added=added):
            return f"the {label} {'gained' if added else 'lost'} the class {name}"
        case c.UnshownContent():
            return f"the content of a {label} changed"
        case c.TextAdded(text=text):
            return f"the text {quoted(text)} is new"
        case c.TextChanged(description=description):
            return description
        case c.Role() | c.Name() | c.Description():
            return f"the {label}'s {type(change).__name__.lower()} {_from_to(change.old, change.new)}"
        case c.ListMarker(old=old, new=new):
            return f"the marker of {what} {_from_to(old, new)}"
        case c.Exposure(exposed=exposed):
            return f"{what} is now {'given to' if exposed else 'hidden from'} assistive technology"
        case c.TabStop(reached=reached):
            return f"the Tab key now {'reaches' if reached else 'skips'} {what}"
        case c.TabOrder(overtaken_by=other):
            later = "" if other is None else f", after {pair.what(other)}, which is later on the page"
            return f"{what} has another place in the Tab order{later}"
        case c.Declared(name=name, selector=selector):
            place = f"the rule {quoted(selector, 60)}" if selector else f"the style of the {label}"
            return f"{name} in {place} {_from_to(change.old, change.new)}"
        case c.UntriedRule(selector=selector, why=why):
            return untried_rule(selector, why)
        case c.Style(name=name, pseudo=pseudo):
            return f"the {name} of the {label}{pseudo} {_from_to(change.old, change.new)}"
        case c.Visibility(visible=False, was_seen=False):
            return f"{what}, which was out of sight, is now hidden from everyone"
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
            return f"{pair.name(change.node)} can no longer be told apart from {pair.name(other)}"
        case c.StrikeLost():
            return f"{pair.name(change.node)} is no longer struck out"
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
