"""Presses keys in a running page, and follows the focus."""

from typing import NamedTuple

from rammendo.browser.use.tab import ACTING, RunningTab
from rammendo.browser.world import World
from rammendo.model.records import Model

MOST_TAB_STOPS = 400


class Stop(Model):
    """An element that took the focus."""

    # Tells it from the others of this load. `node` is its number in the frozen page, if it has one.
    index: int
    node: int | None
    name: str
    # Whether a script took the focus away again at once.
    is_dropped: bool
    # Whether a script put the focus there, or kept it there, and not the browser.
    is_by_script: bool
    # Whether the Tab key moves within it, as in a frame or a date field.
    holds_stops: bool
    is_in_dialog: bool
    # Whether it is in the modal that the last action opened.
    is_in_modal: bool
    # Whether the markup has a further stop in the direction of the walk.
    has_next: bool
    # The pinned element that hides it.
    cover: int | None


class TabWalk(NamedTuple):
    stops: tuple[Stop, ...]
    # The last stops, if the focus went round them instead of leaving the page.
    cycle: tuple[Stop, ...] = ()
    # False if the page has more stops than are followed.
    is_whole: bool = True


class ModalNow(NamedTuple):
    """How it stands with the modal that the last action opened."""

    is_open: bool
    has_focus: bool


class Keyboard:
    def __init__(self, tab: RunningTab, world: World) -> None:
        self._tab, self._world = tab, world

    async def press(self, key: str) -> Stop | None:
        """Returns where the focus then is."""
        await self._world.call("beginKey", ACTING)
        await self._tab.page.keyboard.press(key)
        return await self._stop(key)

    async def focus(self, stop: Stop) -> None:
        await self._world.call("beginKey", ACTING)
        await self._world.call("focusStop", stop.index)
        await self._tab.settle(self._world)

    async def walk(self, key: str) -> TabWalk:
        """Presses Tab or Shift+Tab until the focus leaves the page, or comes back to where it has been."""
        stops: list[Stop] = []
        places: dict[int, int] = {}
        for presses in range(MOST_TAB_STOPS):
            stop = await (self.press(key) if presses else self._focus_first(key))
            if stop is None:
                return TabWalk(tuple(stops))
            if stop.index not in places:
                places[stop.index] = len(stops)
                stops.append(stop)
            elif not (stop.holds_stops and stop.index == stops[-1].index):
                # With no controls of its own to visit, the browser starts again at the first stop.
                went_round = places[stop.index] == 0 and not (stops[-1].has_next or stop.is_by_script)
                return TabWalk(tuple(stops), () if went_round else tuple(stops[places[stop.index] :]))
        return TabWalk(tuple(stops), is_whole=False)

    async def modal(self) -> ModalNow:
        return ModalNow(*await self._world.call("modalNow"))

    async def _focus_first(self, key: str) -> Stop | None:
        await self._world.call("beginKey", ACTING)
        await self._world.call("focusFirstStop", key != "Tab")
        return await self._stop(key)

    async def _stop(self, key: str) -> Stop | None:
        await self._tab.settle(self._world)
        found = await self._world.call("tabStop", key == "Shift+Tab")
        return found and Stop.model_validate(found)
