"""An author may fold content away behind a button, as in a phone's menu. This presses the buttons to find out."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from rammendo.browser.replay.evidence import Environment
from rammendo.browser.use.actions import Action, Control, Input
from rammendo.browser.use.player import Player
from rammendo.browser.use.tab import Performance
from rammendo.checks.running.walk import MOST_ACTIONS
from rammendo.judge import thresholds
from rammendo.judge.observe.observation import StateView
from rammendo.judge.subtract.pair import PagePair


def can_be_tried(view: StateView) -> bool:
    """A running page can be given another width, and no other setting."""
    return not view.switches and view.environment._replace(width=None) == Environment()


async def revealed(
    hidden: Iterable[int], view: StateView, pair: PagePair, player: Player, page: Performance
) -> set[int]:
    """The elements of each hidden block that a control shows again. It ends at the first block that none shows."""
    width = view.environment.width
    controls = [
        one for one in (await player.controls(page, width))[0] if one.focusable and one.use in ("press", "jump")
    ]
    shown_by: dict[Control, set[int | None]] = {}
    found: set[int] = set()
    for block in islice(dict.fromkeys(_block_of(node, view, pair) for node in hidden), MOST_ACTIONS):
        inside = {one.number for one in pair.after.elements(block)}
        for control in islice(_likely_openers(block, controls, view, pair), thresholds.MOST_OPENERS):
            if control not in shown_by:
                effect = await player.perform(page, Action((Input("click", control),), width))
                shown = (fact.node for fact in effect.facts if fact.aspect == "shown" and fact.value)
                shown_by[control] = {*shown, *(one.node for one in effect.opened)}
            if not inside.isdisjoint(shown_by[control]):
                found |= inside
                break
        else:
            break
    return found


def _block_of(node: int, view: StateView, pair: PagePair) -> int:
    """The outermost element that is hidden with it."""

    def is_hidden(number: int) -> bool:
        now = view.looks.get(number, (None, None))[1]
        return pair.after[number].tag == "details" or (now is not None and not now.visible)

    return [node, *takewhile(is_hidden, pair.above(node))][-1]


def _likely_openers(block: int, controls: list[Control], view: StateView, pair: PagePair) -> Iterator[Control]:
    """First those that name it, then those that came with the change, and among equals the nearest."""
    places = {number: place for place, number in enumerate(pair.new)}
    own_id = pair.new[block].attributes.get("id")

    def unlikeliness(node: int) -> tuple[bool, bool, int]:
        was = view.looks.get(node, (None, None))[0]
        names_it = own_id in {value.removeprefix("#") for value in pair.new[node].attributes.values()}
        came = pair.is_new(node) or (was is not None and not was.visible)
        return not names_it, not came, abs(places[node] - places[block])

    known = {one.node: one for one in controls if one.node is not None and one.node in places}
    return (known[node] for node in sorted(known, key=unlikeliness))
