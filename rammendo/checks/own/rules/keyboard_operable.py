"""A click or a hover does something that no key can do."""

from collections.abc import Hashable, Iterator

from rammendo.browser.use.actions import Action, Control, Effect, Fact, Input
from rammendo.checks.own.pressing import (
    is_own_doing,
    node_of,
    others_like,
    pointer_effects,
    some_texts,
    texts_hidden,
    texts_shown,
)
from rammendo.checks.own.subject import Remark, Subject
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.walk import some_of_each_kind
from rammendo.checks.running.words import sentence, words_for
from rammendo.model.markup import quoted

DEEDS = {
    "navigation": "leads to",
    "submission": "sends a form to",
    "request": "sends the request",
    "dialog": "shows the message",
}
STATES = ("checked", "selected", "pressed", "expanded", "sort", "valuenow")
# The browser turns Enter or Space on these into a click, but into none of the events before a click.
CLICKED_BY_KEYS = ("button", "input", "summary")
PRESS_EVENTS = frozenset({"mousedown", "mouseup", "pointerdown", "pointerup"})
ARROWS = ("ArrowDown", "ArrowRight")


async def check(subject: Subject) -> list[Remark]:
    triggers, labels = [await subject.frozen.probe(name) for name in ("hoverTriggers", "labelsOfHiddenFields")]
    if not (subject.has_scripts or triggers or labels):
        return []
    page = await subject.running()
    hovers = [Input("hover", one, restyles=True) for one in await page.player.describe(page.performance, triggers)]
    clicks = [Input("click", one, restyles=True) for one in await page.player.describe(page.performance, labels)]
    styled = [Action((step,)) for step in (*hovers, *clicks)]
    sample = some_of_each_kind(step.target for step in (*hovers, *clicks) if step.target)
    waiting = list(await pointer_effects(subject)) if subject.has_scripts else []
    waiting += [one for one in styled if one.inputs[0].target in sample or node_of(one) in subject.at_stake]
    remarks: dict[int, Remark] = {}
    failing_kinds = set()
    for action in waiting:
        step = action.inputs[-1]
        assert step.target  # it is a click or a hover
        kind = (step.how, step.target.kind)
        if node_of(action) in remarks or not (deed := await _deed_without_key(action, page, subject)):
            continue
        if kind not in failing_kinds:
            # An earlier action may have left something behind, so nobody is accused but on a page that was just loaded.
            if not _marks(await page.effect_of(action, afresh=True)) & _marks(await page.effect_of(action)):
                continue
            failing_kinds.add(kind)
            alike = [one for one in styled if one.inputs[0].target and one.inputs[0].target.kind == step.target.kind]
            waiting += alike if step.restyles else await others_like(action, subject)
        message = f"{sentence(f'{words_for(action)} {deed}')} No key does."
        remarks[node_of(action)] = Remark(node_of(action), message, {"how": step.how, "width": action.width})
    return list(remarks.values())


async def _deed_without_key(action: Action, page: RunningPage, subject: Subject) -> str | None:
    """What the action does, if no key in or around its target does any of that."""
    effect = await page.effect_of(action)
    *leading, step = action.inputs
    deed = _deed(effect, is_hover=step.how == "hover")
    if not (deed and step.target and effect.aim and is_own_doing(action, effect, subject)) or effect.aim.is_backdrop:
        return None
    routes = effect.aim.key_routes
    if step.how == "click" and routes and _is_clicked_by_keys(routes[0], step.target):
        return None
    # What a click fills in can be typed, and where it leads a link may lead.
    if any(fact.aspect == "value" for fact in effect.facts):
        return None
    for fact in effect.facts:
        if fact.aspect == "navigation" and await subject.frozen.probe("hasLinkTo", fact.value):
            return None
    is_item = step.target.focusable or _has_role(step.target, subject)
    for key in _keys(routes, effect, step, after_opening=bool(leading)):
        by_key = await page.effect_of(Action((*leading, key), action.width))
        moves = any(fact.aspect in ("focus", *STATES) for fact in by_key.facts)
        if _marks(by_key) & _marks(effect) or (key.key in ARROWS and moves and is_item):
            return None
    return deed


def _is_clicked_by_keys(route: Control, target: Control) -> bool:
    is_native = route.tag in CLICKED_BY_KEYS or route.use in ("jump", "follow")
    return route[:3] == target[:3] and is_native and PRESS_EVENTS.isdisjoint(target.events)


def _has_role(control: Control, subject: Subject) -> bool:
    return control.node is None or "role" in subject.tree[control.node].attributes


def _keys(routes: tuple[Control, ...], effect: Effect, step: Input, after_opening: bool) -> Iterator[Input]:
    """What a visitor would try, the likeliest first."""
    leads_away = any(fact.aspect == "navigation" for fact in effect.facts)
    for place, route in enumerate(routes):
        if step.how == "hover" or route.use == "type":
            yield Input("focus", route, restyles=True)
        if route.use != "follow" or leads_away or place == 0:
            yield Input("key", route, "Enter", step.restyles)
        if route.use == "press":
            yield Input("key", route, "Space", step.restyles)
    for target in (*routes[:2], *([None] if after_opening else [])):
        yield from (Input("key", target, arrow, step.restyles) for arrow in ARROWS)


def _is_deed(fact: Fact) -> bool:
    """What goes to another site is mostly a count of clicks."""
    return fact.aspect in DEEDS and not (fact.aspect == "request" and "://" in (fact.value or ""))


def _marks(effect: Effect) -> set[Hashable]:
    """What the effect touches. A key that changes the same thing to another value can reach this value too."""
    facts = (fact for fact in effect.facts if _is_deed(fact) or fact.aspect in ("shown", *STATES))
    return {(fact.aspect, fact.value if _is_deed(fact) else fact.node) for fact in facts}


def _deed(effect: Effect, is_hover: bool) -> str | None:
    if shown := texts_shown(effect):
        return f"shows {some_texts(shown)}"
    if is_hover:
        return None
    for fact in filter(_is_deed, effect.facts):
        return f"{DEEDS[fact.aspect]} {quoted(fact.value or '', 60)}"
    if hidden := texts_hidden(effect):
        return f"hides {some_texts(hidden)}"
    for fact in effect.facts:
        if fact.aspect == "shown" and fact.old and fact.value and not fact.value.startswith("<"):
            return f"changes {quoted(fact.old, 40)} to {quoted(fact.value, 40)}"
        if fact.aspect in STATES:
            return f"changes whether {quoted(fact.name, 40) if fact.name else 'a control'} is {fact.aspect}"
    return None
