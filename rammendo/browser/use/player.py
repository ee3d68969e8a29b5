"""Uses one frame of a recorded page with real input, and puts the page back after each action."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from rammendo.browser.probe.surface import Surface
from rammendo.browser.scripts import ScriptError
from rammendo.browser.session import BrowserError
from rammendo.browser.use.actions import Action, Control, Effect, Fact, Input
from rammendo.browser.use.keyboard import Keyboard, TabWalk
from rammendo.browser.use.tab import ACTING, CannotRun, FrameAddress, Performance, RunningTab
from rammendo.browser.world import World
from rammendo.util.errors import first_line

T = TypeVar("T")
# In seconds. They are far above what a page needs on a busy machine, so only a script that never ends meets them.
LOAD_DEADLINE, ACTION_DEADLINE, WALK_DEADLINE = 60, 20, 120
TYPED = "123"


class Loaded(NamedTuple):
    # The frame's tree, as the JSON text of a frozen one.
    tree: str
    errors: tuple[str, ...]
    # False if an edit of a style sheet found no rule to change.
    has_all_style_edits: bool
    # The places in `tree` of the elements that scripts looked up while it loaded.
    sought: frozenset[int]


class Player:
    def __init__(self, new_tab: Callable[[], RunningTab], frame: FrameAddress) -> None:
        self._new_tab, self._frame = new_tab, frame
        self._tab: RunningTab | None = None
        self._world: World
        # The performance and the width that the tab shows. None if it must be loaded again.
        self._showing: tuple[Performance, int | None] | None = None
        self._to_undo: Action | None = None
        # Whether anything was done to it since it was loaded.
        self._is_used = False
        # By the numbers of the frozen page, the types of event that elements listen for. It is read once.
        self._listeners: dict[str, list[str]] = {}

    async def close(self) -> None:
        tab, self._tab, self._showing = self._tab, None, None
        if tab:
            await tab.aclose()

    async def load(self, performance: Performance, width: int | None = None) -> Loaded:
        """Raises CannotRun."""
        try:
            return await self._within(LOAD_DEADLINE, lambda: self._load(performance, width))
        except TimeoutError:
            raise CannotRun(f"it did not come to rest within {LOAD_DEADLINE} s") from None

    async def controls(self, performance: Performance, width: int | None = None) -> tuple[list[Control], set[str]]:
        """What is on screen to be tried, and the types of event that the page listens for anywhere."""
        await self._show(performance, width)
        by_element, anywhere = await self.tab.listeners(self._world)
        by_place = {str(index): types for index, types in by_element.items()}
        self._listeners |= await self._world.call("setListeners", by_place)
        return _controls(await self._world.call("controls")), anywhere

    async def describe(self, performance: Performance, nodes: Sequence[int]) -> list[Control]:
        """Those of the elements that are shown, whether or not they look like controls."""
        await self._show(performance, None)
        return _controls(await self._world.call("describeNodes", nodes))

    async def perform(self, performance: Performance, action: Action, whole: bool = False) -> Effect:
        """With `whole`, the effect holds the state that the page ends in."""
        await self._show(performance, action.width)
        self._to_undo, self._is_used = action, True
        try:
            return await self._within(ACTION_DEADLINE, lambda: self._perform(action, whole))
        except TimeoutError:
            return Effect(facts=(Fact("hang"),))
        except CannotRun as why:
            return Effect(facts=(Fact("unknown", value=str(why)),))

    async def tab_through(self, performance: Performance, key: str) -> TabWalk:
        """Raises CannotRun."""
        return await self.use_keys(performance, None, lambda keyboard: keyboard.walk(key), WALK_DEADLINE)

    async def use_keys(
        self,
        performance: Performance,
        action: Action | None,
        work: Callable[[Keyboard], Awaitable[T]],
        seconds: float = ACTION_DEADLINE,
    ) -> T:
        """Hands over the keyboard, on a page that was just loaded and has had the action. Raises CannotRun."""
        if self._is_used:
            self.start_afresh()
        await (self.perform(performance, action) if action else self._show(performance, None))
        self.start_afresh()
        if self._tab is None:
            raise CannotRun("the page could not be followed")
        return await self._guarded(seconds, lambda: work(Keyboard(self.tab, self._world)))

    async def measure(self, performance: Performance, work: Callable[[Surface], Awaitable[T]]) -> T:
        """Hands over the page at rest. `work` must leave it as it was. Raises CannotRun."""
        await self._show(performance, None)
        tab, world, self._is_used = self.tab, self._world, True

        async def settle() -> None:
            await world.call("begin", ACTING)
            await tab.settle(world, draws_anyway=True)

        # After a key, browsers and libraries show the focus as they do for those who have no mouse.
        await tab.page.keyboard.press("Tab")
        await world.call("returnToTop")
        return await self._guarded(WALK_DEADLINE, lambda: work(Surface(tab.page, world, settle)))

    def start_afresh(self) -> None:
        """The next action meets a page that no other has touched."""
        self._showing = None

    @property
    def tab(self) -> RunningTab:
        assert self._tab  # it is asked for only once a page is loaded
        return self._tab

    async def _guarded(self, seconds: float, work: Callable[[], Awaitable[T]]) -> T:
        try:
            return await self._within(seconds, work)
        except TimeoutError:
            raise CannotRun(f"the page did not answer within {seconds} s") from None

    async def _within(self, seconds: float, work: Callable[[], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(seconds):
                return await work()
        except TimeoutError:
            if self._tab:
                await self._tab.stop_scripts()
            await self.close()
            raise
        except (ScriptError, BrowserError) as error:
            if not (self._tab and self._tab.is_alive):
                raise
            await self.close()
            raise CannotRun(f"the page could not be followed: {first_line(error)}") from None

    async def _show(self, performance: Performance, width: int | None) -> None:
        if self._showing != (performance, width) or not await self._is_put_back(performance):
            await self.load(performance, width)

    async def _is_put_back(self, performance: Performance) -> bool:
        action, self._to_undo = self._to_undo, None
        try:
            return action is None or await self._within(ACTION_DEADLINE, lambda: self._put_back(action, performance))
        except (TimeoutError, CannotRun):
            return False

    async def _load(self, performance: Performance, width: int | None) -> Loaded:
        self._showing, self._to_undo, self._is_used = None, None, False
        if self._tab is None:
            self._tab = self._new_tab()
            await self._tab.open()
        world = self._world = await self.tab.load(performance, self._frame, width)
        has_all_style_edits = await world.call("hasAllStyleEdits")
        tree, sought = await world.call("tree")
        twins = {str(index): number for index, number in performance.number(tree).items()}
        await world.call("adopt", twins, performance.late_edits, self._listeners)
        if performance.late_edits or performance.style_edits:
            await self.tab.settle(world)
        self._showing = (performance, width)
        return Loaded(tree, tuple(self.tab.errors), has_all_style_edits, frozenset(sought))

    async def _perform(self, action: Action, whole: bool) -> Effect:
        tab, facts = self.tab, list[Fact]()
        for index, step in enumerate(action.inputs):
            if not await self._approach(step):
                await self._world.call("start", {"how": "key"}, index == 0, ACTING)
                return Effect(done=False)
            tab.errors, tab.dialogs, tab.network.sent, tab.network.unanswered = [], [], [], []
            if not await self._give(step, is_first=index == 0):
                return Effect(done=False)
            if step.how == "walk":
                facts += _faults_of(await Keyboard(tab, self._world).walk(step.key))
        seen = await self._world.call("effect", whole)
        facts += [Fact("request", value=request) for request in tab.network.sent]
        facts += [Fact("unanswered", value=request) for request in tab.network.unanswered]
        facts += [Fact("dialog", value=message) for message in tab.dialogs]
        facts += [Fact("error", value=message) for message in tab.errors]
        own = [] if action.inputs[-1].how == "walk" else seen["facts"]
        return Effect.model_validate(seen | {"facts": [*own, *facts]})

    async def _approach(self, step: Input) -> bool:
        """What scrolling to the target sets off is no effect of the action. False if the target is not there."""
        if step.how in ("scroll", "walk"):
            scrolled = await self._world.call("returnToTop")
        else:
            scrolled = step.target is not None and await self._world.call("approach", step.target._asdict())
        if scrolled:
            await self._world.call("begin", ACTING)
            await self.tab.settle(self._world, draws_anyway=True)
        return scrolled is not None

    async def _give(self, step: Input, is_first: bool = False) -> bool:
        """False if the target cannot be used in that way."""
        page, world = self.tab.page, self._world
        order = {"how": step.how, "target": step.target and step.target._asdict(), "restyles": step.restyles}
        if not (point := await world.call("start", order, is_first, ACTING)):
            return False
        if step.how in ("click", "send", "hover"):
            left, top = await world.corner()
            x, y = left + point[0], top + point[1]
            if step.how == "hover":
                await page.mouse.move(x, y)
            else:
                await page.mouse.click(x, y)
                await page.mouse.move(-1, -1)  # the frozen page shows what hovering does
        elif step.how == "key":
            await self.tab.settle(world)
            await page.keyboard.press(step.key)
        elif step.how == "type":
            await page.keyboard.type(TYPED)
        await self.tab.settle(world, draws_anyway=step.how == "scroll")
        return True

    async def _put_back(self, action: Action, performance: Performance) -> bool:
        """Tries what a visitor would: nothing, Escape, and the same again. False if the page must be loaded anew.

        A way that has failed costs about as much as a load, so later only the one that worked is tried.
        """
        first, known = action.inputs[0], performance.ways_back
        undoings = [Input("key", key="Escape"), first] if first.how in ("click", "key") else []
        if not (ways := known.get(action, [None, *undoings])):
            return False
        if any(step.how == "hover" for step in action.inputs):
            await self.tab.page.mouse.move(-1, -1)
        if first.how in ("scroll", "walk"):
            await self._world.call("returnToTop")
        for undoing in ways:
            if undoing and not await self._give(undoing):
                continue
            await self._world.call("tidy")
            await self.tab.settle(self._world, draws_anyway=first.how == "scroll")
            if await self._world.call("isAsItWas"):
                known[action] = [undoing]
                return True
        known[action] = []
        return False


def _faults_of(walk: TabWalk) -> list[Fact]:
    kept = list(takewhile(lambda stop: not stop.is_dropped, walk.stops))
    if walk.cycle and len(kept) == len(walk.stops):
        return [] if walk.cycle[0].is_in_dialog else [Fact("trap", kept[-1].node, kept[-1].name)]
    is_lost = kept and kept[-1].has_next and (walk.is_whole or len(kept) < len(walk.stops))
    return [Fact("focus lost", kept[-1].node, kept[-1].name)] if is_lost else []


def _controls(described: Sequence[dict[str, Any]]) -> list[Control]:
    return [Control(**one)._replace(events=tuple(one["events"])) for one in described]
