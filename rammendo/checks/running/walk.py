"""Tries each kind of control of a page once or twice, and goes one level into whatever opens."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rammendo.browser.use.actions import Action, Control, Effect, Input
from rammendo.browser.use.player import Player
from rammendo.browser.use.tab import Performance
from rammendo.model.settings import View

# A common phone's width, at which a menu has its button.
PHONE_WIDTH_PX = 375
# The busiest of fourteen dashboard pages has 77 kinds of control.
MOST_ACTIONS = 150
MOST_CONTROLS_IN_WHAT_OPENS = 3
# Far above what those actions take on a busy machine, so that only a page whose scripts hang meets it.
LONGEST_WALK_SECONDS = 180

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
    player: Player,
    performance: Performance,
    effect_of: Callable[[Action], Awaitable[Effect]],
    view: View,
    wanted: Callable[[Control], bool] | None = None,
) -> Walk:
    walk = Walk(*await player.controls(performance))
    deadline = time.monotonic() + LONGEST_WALK_SECONDS

    async def try_all(actions: Iterable[Action]) -> dict[Action, Effect]:
        tried = {}
        for action in actions:
            if len(walk.effects) < MOST_ACTIONS and time.monotonic() < deadline:
                tried[action] = walk.effects[action] = await effect_of(action)
                if any(fact.aspect in ("hang", "unknown") for fact in tried[action].facts):
                    walk.left_out += 1
            else:
                walk.left_out += 1
        return tried

    scrolling = [] if wanted else [Action((Input("scroll"),))]
    first = await try_all([*scrolling, *_first_actions(filter(wanted, walk.controls), None)])
    await try_all(_further_actions(first, wanted))
    if not view.device and view.width > PHONE_WIDTH_PX:
        known = {control.node for control in walk.controls}
        narrow, _ = await player.controls(performance, PHONE_WIDTH_PX)
        await try_all(_first_actions((one for one in filter(wanted, narrow) if one.node not in known), PHONE_WIDTH_PX))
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


def _first_actions(controls: Iterable[Control], width: int | None) -> list[Action]:
    # Links that only lead away come last, so that they are what a large page leaves out.
    ordered = sorted(some_of_each_kind(controls), key=lambda one: one.use == "follow" and not one.events)
    return [Action((step,), width) for control in ordered for step in pointer_inputs(control)]


def _further_actions(effects: dict[Action, Effect], wanted: Callable[[Control], bool] | None) -> Iterator[Action]:
    tried: set[str] = set()
    for action, effect in effects.items():
        if any(fact.aspect == "navigation" and not (fact.value or "").count("#") for fact in effect.facts):
            continue  # an app has gone on to another of its pages, which is scanned by itself
        opened = list(filter(wanted, effect.opened))
        fresh = {one.kind: one for one in reversed(opened) if one.kind not in tried and one.use != "follow"}
        for control in list(reversed(fresh.values()))[:MOST_CONTROLS_IN_WHAT_OPENS]:
            tried.add(control.kind)
            yield action.then(next(pointer_inputs(control)))
