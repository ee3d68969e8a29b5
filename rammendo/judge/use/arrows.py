"""Tabs, menus and toolbars rightly keep one Tab stop, if the arrow keys reach their other items. This tries that."""

from collections.abc import Iterable
from itertools import islice

from rammendo.browser.use.actions import Action, Input
from rammendo.browser.use.player import Player
from rammendo.browser.use.tab import Performance
from rammendo.judge import thresholds
from rammendo.judge.subtract.pair import PagePair


async def reached_by_arrows(lost: Iterable[int], pair: PagePair, player: Player, page: Performance) -> list[int]:
    """Those of the lost Tab stops that are in a widget in which an arrow key moves the focus to one that is lost."""
    stops, widgets = dict(pair.seen.tab_order[1]), dict[int, list[int]]()
    for node in lost:
        for holder in islice(pair.after.ancestors(node), thresholds.MOST_ITEM_LEVELS):
            if stop := next((one for one in pair.after.elements(holder.number) if one.number in stops), None):
                widgets.setdefault(stop.number, []).append(node)
                break
    found = []
    for stop_node, items in islice(widgets.items(), thresholds.MOST_CONTROLS_NEAR_AN_EDIT):
        around = {one for item in items for one in (item, pair.above(item)[0])}
        if not around.isdisjoint(await _focused_by_arrows(stop_node, player, page)):
            found += items
    return found


async def _focused_by_arrows(stop: int, player: Player, page: Performance) -> list[int | None]:
    controls = await player.describe(page, [stop])
    actions = [Action((Input("key", control, key),)) for control in controls for key in ("ArrowRight", "ArrowDown")]
    effects = [await player.perform(page, action) for action in actions]
    return [fact.node for effect in effects for fact in effect.facts if fact.aspect == "focus"]
