"""Chooses the actions that a change can bear on. Only those are done again on the changed page."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from itertools import takewhile

from rammendo.browser.use.actions import Action, Control, Effect, Fact, Input
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.walk import FOCUS_EVENTS, KEY_EVENTS, MOST_ACTIONS, Walk, pointer_inputs, some_of_each_kind
from rammendo.judge import thresholds
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.colour import contrast, rgb_of
from rammendo.model.tree import TEXT

RESTRUCTURING = c.Added | c.Removed | c.Retagged | c.Moved | c.Reordered | c.TextMoved | c.UnshownContent
MARKUP = RESTRUCTURING | c.Attribute | c.ClassName | c.TextAdded | c.TextChanged
# Keys that do nothing unless a script listens for them.
SCRIPTED_KEYS = ("Escape", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowLeft")
WIDGET = re.compile(r"role|tabindex|aria-(expanded|haspopup|controls)")
TAB_WALKS = (Action((Input("walk", key="Tab"),)), Action((Input("walk", key="Shift+Tab"),)))


def may_submit_otherwise(pair: PagePair, changes: Iterable[c.Change]) -> bool:
    """Without scripts, only a form does anything that its markup does not show."""
    buttons = (one.node for one in changes if isinstance(one, c.Added | c.Retagged | c.Moved | c.Field))
    return any(
        pair.new[node].tag in ("button", "input") and any(pair.after[up].tag == "form" for up in pair.above(node))
        for node in buttons
        if node in pair.new
    )


class Choice:
    """With `everything`, the change may bear on any action, as an edit of a script does."""

    def __init__(self, pair: PagePair, changes: Sequence[c.Change], everything: bool, credits_gains: bool) -> None:
        self._credits_gains = credits_gains
        self._pair, self._changes, self._everything = pair, changes, everything
        markup = [change for change in changes if isinstance(change, MARKUP)]
        self.edits_markup = bool(markup)
        # Scripts find elements by what is there, so taking something away can break any of them.
        self.lost_something = {change.node for change in markup if _takes_away(change)}
        self._edited = {self._as_it_was(change.node) for change in markup}
        self._restyled = _restyled(pair)
        reshaped = (one.node for one in changes if isinstance(one, c.Style) and not _is_colour(one.name))
        self._reshaped = _with_descendants(pair, set(reshaped))
        self._edits_sheets = any(rule.edited for rule in pair.seen.rules)
        self.left_out = 0

    @property
    def may_bear_on_anything(self) -> bool:
        return self._everything or self.edits_markup or self._edits_sheets or bool(self._restyled)

    async def actions(self, page: RunningPage) -> list[Action]:
        walk, pair = await page.walk(), self._pair
        around = {above for node in self._edited for above in (node, *pair.above(node))}
        edited = {one.number for node in self._edited for one in pair.before.elements(node)}
        chosen = [action for action, effect in walk.effects.items() if self._bears_on(action, effect, around, edited)]
        for action, effect in walk.effects.items():
            shown = some_of_each_kind(one for one in effect.opened if one.node in around)
            chosen += [action.then(step) for control in shown for step in pointer_inputs(control)]
        own = await self._own_controls(page, walk, around)
        chosen += [Action((step,)) for control in own for step in pointer_inputs(control)]
        if self._credits_gains:
            chosen += [action async for action in _keys_that_may_now_work(own, page)]
        # Any other action matters only for what it did before.
        for control in (*own, *self._bounded(one for one in self._neighbours(walk) if one not in own)):
            chosen += [action async for action in self._with_effects(control, page, walk)]
        # The edit may be in something that a control elsewhere opens.
        for action, effect in walk.effects.items():
            if len(action.inputs) == 1 and any(fact.node in self._edited for fact in effect.facts):
                chosen += [one for one in _keys_after(action, effect, walk) if (await page.effect_of(one)).facts]
        if self._everything and not KEY_EVENTS.isdisjoint(walk.events):
            chosen.append(Action((Input("key", key="Escape"),)))
        if self._may_change_tab_walk(walk):
            chosen += TAB_WALKS
        return [action for action in dict.fromkeys(chosen) if not _hangs(walk.effects.get(action))]

    async def _with_effects(self, control: Control, page: RunningPage, walk: Walk) -> AsyncIterator[Action]:
        for step in dict.fromkeys([*pointer_inputs(control), *self._key_inputs(control, walk)]):
            action = Action((step,))
            if (effect := await page.effect_of(action)).facts:
                yield action
            for further in _keys_after(action, effect, walk):
                if (await page.effect_of(further)).facts:
                    yield further

    def _key_inputs(self, control: Control, walk: Walk) -> list[Input]:
        if not control.focusable or control.node is None:
            return []
        lineage = {control.node, *self._pair.above(control.node)}
        is_heard = any(one.node in lineage and not KEY_EVENTS.isdisjoint(one.events) for one in walk.controls)
        # A listener on the document serves the widgets of a library, and those say what they are.
        is_widget = any(WIDGET.fullmatch(name) for name in self._pair.old[control.node].attributes)
        is_scripted = is_heard or (is_widget and not KEY_EVENTS.isdisjoint(walk.events))
        keys = ["Enter"] if control.use in ("type", "follow") else ["Enter", "Space"]
        # On a plain link or button that was not edited, Enter and Space are a click.
        if not (is_scripted or control.use == "type" or control.node in self._edited):
            return []
        return [Input("key", control, key) for key in (*keys, *(SCRIPTED_KEYS if is_scripted else ()))]

    def _as_it_was(self, node: int) -> int:
        """A new element is stood for by what it wraps, or else by the element that it is in."""
        if node in self._pair.old:
            return node
        inside = (one.number for one in self._pair.after.elements(node))
        return next((one for one in (*inside, *self._pair.above(node)) if one in self._pair.old), 0)

    def _bears_on(self, action: Action, effect: Effect, around: set[int], edited: set[int]) -> bool:
        if self._everything:
            return True
        # A handler that shows nothing can still begin to throw.
        has_handler = any(step.target and step.target.events for step in action.inputs)
        if self.lost_something and (effect.ran_scripts or has_handler):
            return True
        if not effect.facts:
            return False
        affected = {*effect.touched, *(fact.node for fact in effect.facts)}
        if not affected.isdisjoint(edited) or not around.isdisjoint(fact.node for fact in effect.facts):
            return True
        if any(self._may_fade(fact) for fact in effect.facts if fact.aspect == "paint"):
            return True
        targets = (step.target.node for step in action.inputs if step.target)
        return not self._reshaped.isdisjoint([*affected, *targets])

    def _may_fade(self, painted: Fact) -> bool:
        """Whether an action draws some text in a way that the frozen pages have not shown to be safe."""
        if painted.node is None:
            return self._edits_sheets
        if painted.node not in self._restyled:
            return False
        colours = tuple((painted.value or "").split()[:2])
        looks = [view.looks[painted.node] for view in self._pair.seen.states if painted.node in view.looks]
        for was, now in looks:
            if was and now and now.ink and (was.ink, was.ground) == colours:
                return _contrast(now.ink, now.ground) < _contrast(*colours)
        # Text that is only brought into view has the colours that were measured while it was hidden.
        return bool(looks) or painted.old is not None

    async def _own_controls(self, page: RunningPage, walk: Walk, around: set[int]) -> list[Control]:
        """The controls that were edited or hold an edit, and other edited elements, which a script may answer for."""
        controls = [control for control in walk.controls if control.node in around]
        known = {control.node for control in walk.controls}
        others = [node for node in sorted(self._edited - known) if not self._starts_with_a_control(node, known)]
        small = [node for node in others if self._pair.old[node].tag not in ("html", "body")]
        described = await page.replay.player(page.frame).describe(page.performance, small) if small else []
        return self._bounded([*controls, *described])

    def _starts_with_a_control(self, node: int, controls: set[int | None]) -> bool:
        """A click lands on an element's first words. If those are a control's, it says nothing about the element."""
        tree = self._pair.before
        first = next((one for one in tree.walk(node) if one.tag == TEXT and one.data.strip()), None)
        holders = takewhile(lambda one: one.number != node, tree.ancestors(first.number)) if first else ()
        return any(one.number in controls for one in holders)

    def _neighbours(self, walk: Walk) -> Iterator[Control]:
        if self._everything:
            return iter(walk.controls)
        before, near = self._pair.before, set[int]()
        for node in self._edited:
            if form := next((one for one in before.ancestors(node) if one.tag == "form"), None):
                near.update(one.number for one in before.elements(form.number))
            # A script walks from one item of a widget to the next, and an item may hold its control.
            for sibling in before.parent_of(node).children:
                near.update((sibling, *before[sibling].children))
        for node in map(self._as_it_was, self.lost_something):
            near.update(one.number for one in before.elements(node))
        return (control for control in walk.controls if control.node in near and control.use != "follow")

    def _bounded(self, controls: Iterable[Control]) -> list[Control]:
        some = some_of_each_kind(controls)
        most = MOST_ACTIONS if self._everything else thresholds.MOST_CONTROLS_NEAR_AN_EDIT
        self.left_out += len(some[most:])
        return some[:most]

    def _may_change_tab_walk(self, walk: Walk) -> bool:
        """The frozen page shows the Tab order. Only a script can trap the focus, or drop it."""
        if self._everything:
            return True
        changes_stops = any(isinstance(change, c.TabStop | c.TabOrder) for change in self._changes)
        return changes_stops and not (KEY_EVENTS | FOCUS_EVENTS).isdisjoint(walk.events)


async def _keys_that_may_now_work(controls: Iterable[Control], page: RunningPage) -> AsyncIterator[Action]:
    """A key on what takes no focus goes to a control in or around it. What that did is for that control to keep."""
    for control in controls:
        action = Action((Input("key", control, "Enter"),))
        if control.focusable or not (await page.effect_of(action)).facts:
            yield action


def _takes_away(change: c.Change) -> bool:
    if isinstance(change, c.Attribute):
        return change.old is not None
    return not change.added if isinstance(change, c.ClassName) else isinstance(change, RESTRUCTURING)


def _contrast(ink: str, ground: str) -> float:
    return contrast(rgb_of(ink), rgb_of(ground))


def _is_colour(name: str) -> bool:
    return name.endswith("color") or name in ("fill", "stroke") or name.startswith(("--", "text-decoration"))


def _restyled(pair: PagePair) -> set[int]:
    """The elements that are drawn otherwise in some state, and all that stands on them."""
    changed = {
        node
        for view in pair.seen.states
        for node, parts in view.styles.items()
        if any(old != new for styles in parts.values() for name, (old, new) in styles.items() if name[:2] != "--")
    }
    changed.update(node for rule in pair.seen.rules if rule.edited for node in rule.nodes)
    return _with_descendants(pair, changed)


def _with_descendants(pair: PagePair, nodes: set[int]) -> set[int]:
    inside: set[int] = set()
    for node in sorted(nodes & pair.old.keys()):
        if node not in inside:
            inside.update(one.number for one in pair.before.elements(node))
    return inside


def _hangs(effect: Effect | None) -> bool:
    return bool(effect and any(fact.aspect == "hang" for fact in effect.facts))


def _keys_after(action: Action, effect: Effect, walk: Walk) -> list[Action]:
    """What a visitor presses once a click has opened something."""
    opens = any(fact.aspect == "focus" or (fact.aspect == "shown" and fact.old is None) for fact in effect.facts)
    if action.inputs[-1].how != "click" or not opens or KEY_EVENTS.isdisjoint(walk.events):
        return []
    return [action.then(Input("key", key=key)) for key in ("Escape", "ArrowDown")]
