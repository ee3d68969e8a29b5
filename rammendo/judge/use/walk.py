"""Tries each kind of control of a page once or twice, and goes one level into whatever opens."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rammendo.browser.use.actions import Action, Control, Effect, Input
from rammendo.browser.use.player import Player
from rammendo.browser.use.tab import Performance
from rammendo.judge import thresholds
from rammendo.model.settings import View

HOVER_EVENTS = frozenset({"mouseenter", "mouseover", "pointerenter", "pointerover"})
FOCUS_EVENTS = frozenset({"focus", "focusin", "blur", "focusout"})
KEY_EVENTS = frozenset({"keydown", "keyup", "keypress"})


@dataclass
class Walk:
    # All that is on screen to be tried, and the types of event that are listened for anywhere.
    controls: list[Control]
    events: set[str]
    effects: dict[Action, Effect] = field(default_factory=dict)
    # How many actions were not tried, for want of room or time, or could not be followed.
    left_out: int = 0


async def take_walk(
    player: Player, performance: Performance, effect_of: Callable[[Action], Awaitable[Effect]], view: View
) -> Walk:
    walk = Walk(*await player.controls(performance))
    deadline = time.monotonic() + thresholds.LONGEST_WALK_SECONDS

    async def try_all(actions: Iterable[Action]) -> dict[Action, Effect]:
        tried = {}
        for action in actions:
            if len(walk.effects) < thresholds.MOST_ACTIONS and time.monotonic() < deadline:
                tried[action] = walk.effects[action] = await effect_of(action)
                if any(fact.aspect in ("hang", "unknown") for fact in tried[action].facts):
                    walk.left_out += 1
            else:
                walk.left_out += 1
        return tried

    first = await try_all([Action((Input("scroll"),)), *_first_actions(walk.controls, None)])
    await try_all(_further_actions(first))
    if not view.device and view.width > thresholds.PHONE_WIDTH_PX:
        known = {control.node for control in walk.controls}
        narrow, _ = await player.controls(performance, thresholds.PHONE_WIDTH_PX)
        await try_all(_first_actions([one for one in narrow if one.node not in known], thresholds.PHONE_WIDTH_PX))
    return walk


def some_of_each_kind(controls: Iterable[Control]) -> list[Control]:
    """Two, since the first of a set of tabs is selected already. One link stands for all that only lead away."""
    seen, chosen = Counter[str](), []
    for control in controls:
        seen[control.kind] += 1
        if seen[control.kind] <= (1 if control.use == "follow" else 2):
            chosen.append(control)
    return chosen


def pointer_inputs(control: Control) -> Iterator[Input]:
    """How a visitor with a mouse uses it."""
    if control.use == "type":
        yield Input("type", control)
    elif control.use == "choose":
        yield Input("key", control, "ArrowDown")
    else:
        yield Input("click", control)
    if control.use == "submit":
        yield Input("send", control)
    if not HOVER_EVENTS.isdisjoint(control.events):
        yield Input("hover", control)
    if control.focusable and not FOCUS_EVENTS.isdisjoint(control.events):
        yield Input("focus", control)


def _first_actions(controls: list[Control], width: int | None) -> list[Action]:
    # Links that only lead away come last, so that they are what a large page leaves out.
    ordered = sorted(some_of_each_kind(controls), key=lambda one: one.use == "follow" and not one.events)
    return [Action((step,), width) for control in ordered for step in pointer_inputs(control)]


def _further_actions(effects: dict[Action, Effect]) -> Iterator[Action]:
    tried: set[str] = set()
    for action, effect in effects.items():
        if any(fact.aspect == "navigation" and not (fact.value or "").count("#") for fact in effect.facts):
            continue  # an app has gone on to another of its pages, which is scanned by itself
        fresh = {one.kind: one for one in reversed(effect.opened) if one.kind not in tried and one.use != "follow"}
        for control in list(reversed(fresh.values()))[: thresholds.MOST_CONTROLS_IN_WHAT_OPENS]:
            tried.add(control.kind)
            yield action.then(next(pointer_inputs(control)))
