"""One frame of a recorded page, run as it was scanned. What is learnt by running it is kept for every later trial."""

import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property, lru_cache

from rammendo.browser.replay.page import Replay
from rammendo.browser.use.actions import Action, Control, Effect
from rammendo.browser.use.keyboard import TabWalk
from rammendo.browser.use.player import Loaded, Player
from rammendo.browser.use.tab import CannotRun, Performance
from rammendo.checks.running.variation import CHILDREN, Variation, twins_in
from rammendo.checks.running.walk import Walk, take_walk
from rammendo.model.markup import quoted
from rammendo.model.records import Note
from rammendo.model.tree import TEXT, Tree
from rammendo.store.frozen import parse_frozen

FRAMES_REMEMBERED = 64
# A page that picks one of two texts by chance shows the other in one of these, seven times in eight.
MOST_VARIED_REPLAYS = 3
# Every part of a date and of a time is another after this long.
MUCH_LATER = timedelta(days=400, hours=7, minutes=13, seconds=17)
NUMBER = re.compile(r"\d[\d.,]*")
SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/ecmascript", "text/babel")
NO_RECORDING = Note(kind="not_run", detail="it has no recording, being private or from an earlier version")


@dataclass
class _Known:
    # Its first load, or why it gave none.
    loaded: Loaded | str | None = None
    # What differed from the first load in each varied replay so far.
    variations: list[Variation] = field(default_factory=list)
    checked: bool = False
    unfaithful: str | None = None
    effects: dict[Action, Effect] = field(default_factory=dict)
    walks: dict[Callable[[Control], bool] | None, Walk] = field(default_factory=dict)
    tab_walks: dict[str, TabWalk] = field(default_factory=dict)


_known: OrderedDict[Hashable, _Known] = OrderedDict()


def tree_of(text: str) -> Tree:
    return Tree.of(parse_frozen(text))


def numbered_as(frozen: Tree) -> Callable[[str], Mapping[int, int]]:
    """For a Performance. A page is loaded again and again, and mostly gives the very same tree."""
    return lru_cache(maxsize=2)(lambda text: twins_in(tree_of(text), frozen))


def _without_numbers(tree: Tree) -> Tree:
    """The scan may have caught a number as it counted up."""
    nodes = {
        number: replace(node, data=NUMBER.sub("0", node.data)) if node.tag == TEXT else node
        for number, node in tree.nodes.items()
    }
    return Tree(nodes, tree.next_number)


class RunningPage:
    def __init__(self, replay: Replay, frame: int, tree: Tree, performance: Performance, known: _Known) -> None:
        self.replay, self.frame, self.tree, self.performance, self._known = replay, frame, tree, performance, known

    @classmethod
    def of(cls, replay: Replay, frame: int) -> "RunningPage":
        """The frame as it was scanned. It is the same one for each trial, so that its tab need not load again."""
        key = (replay.name, frame, replay.scanned, tuple(replay.numbering.get(frame, ())))
        if key not in replay.running:
            known = _known[key] = _known.pop(key, _Known())
            while len(_known) > FRAMES_REMEMBERED:
                _known.popitem(last=False)
            tree = replay.tree(frame)
            performance = Performance(replay.scanned.timestamp() * 1000, numbered_as(tree))
            replay.running[key] = cls(replay, frame, tree, performance, known)
        page: RunningPage = replay.running[key]
        return page

    def performed_as(self, performance: Performance, tree: Tree) -> "RunningPage":
        """The same frame with a fix in it. `tree` is the frozen one with that fix."""
        return RunningPage(self.replay, self.frame, tree, performance, _Known(checked=True))

    @property
    def player(self) -> Player:
        return self.replay.player(self.frame)

    @cached_property
    def has_scripts(self) -> bool:
        recording = self.replay.page.recording
        if recording and any("script" in exchange.content_type for exchange in recording.exchanges):
            return True
        for node in self.tree.elements():
            if node.tag == "script" and node.attributes.get("type", "").strip().lower() in SCRIPT_TYPES:
                return True
            if any(name.startswith("on") or value.startswith("javascript:") for name, value in node.attributes.items()):
                return True
        return False

    async def why_unusable(self) -> Note | None:
        """None if the recording gives the page that was scanned."""
        if self.replay.page.recording is None:
            return NO_RECORDING
        if not self._known.checked:
            self._known.unfaithful, self._known.checked = await self._how_it_differs(), True
        return Note(kind="replay_differs", detail=self._known.unfaithful) if self._known.unfaithful else None

    async def why_it_does_not_run(self) -> str | None:
        """None if the recording loads with no more errors than the live page had. It may still show other content."""
        if (recording := self.replay.page.recording) is None:
            return NO_RECORDING.detail
        try:
            loaded = await self.loaded()
        except CannotRun as why:
            return f"its recording does not run: {why}"
        if len(set(loaded.errors)) > len(recording.errors):
            errors = [error for error in loaded.errors if not any(live in error for live in recording.errors)]
            return f"its replay throws {quoted((errors or loaded.errors)[0], 120)}"
        return None

    async def variation(self) -> Variation:
        """What the page varies by itself, going by replays at other times and with other random numbers."""
        if not self.has_scripts or await self.why_unusable():
            return Variation()
        if not self._known.variations:
            await self._replay_varied()
        # Where chance plays a part, one replay may have drawn the same by luck.
        while self._variation_so_far().parts and len(self._known.variations) < MOST_VARIED_REPLAYS:
            await self._replay_varied()
        return self._variation_so_far()

    async def loaded(self) -> Loaded:
        """Raises CannotRun."""
        if self._known.loaded is None:
            try:
                self._known.loaded = await self.player.load(self.performance)
            except CannotRun as why:
                self._known.loaded = str(why)
        if isinstance(self._known.loaded, str):
            raise CannotRun(self._known.loaded)
        return self._known.loaded

    async def effect_of(self, action: Action, afresh: bool = False) -> Effect:
        if afresh:
            self.player.start_afresh()
            return await self.player.perform(self.performance, action)
        if action not in self._known.effects:
            self._known.effects[action] = await self.player.perform(self.performance, action)
        return self._known.effects[action]

    async def walk(self, wanted: Callable[[Control], bool] | None = None) -> Walk:
        """Tries the controls that are `wanted`, or all of them."""
        if wanted not in self._known.walks:
            view = self.replay.page.view
            self._known.walks[wanted] = await take_walk(self.player, self.performance, self.effect_of, view, wanted)
        return self._known.walks[wanted]

    async def tab_walk(self, key: str = "Tab") -> TabWalk:
        if key not in self._known.tab_walks:
            self._known.tab_walks[key] = await self.player.tab_through(self.performance, key)
        return self._known.tab_walks[key]

    async def switched_names(self) -> list[str]:
        """The classes and attributes that using the page switches."""
        if not self.has_scripts or await self.why_unusable():
            return []
        try:
            return sorted({one.name for effect in (await self.walk()).effects.values() for one in effect.switched})
        except CannotRun:
            return []  # the comparison meets this again, and notes it

    async def _how_it_differs(self) -> str | None:
        if why := await self.why_it_does_not_run():
            return why
        loaded = await self.loaded()
        differing = Variation.between(_without_numbers(self.tree), _without_numbers(tree_of(loaded.tree)), self.tree)
        parts = sorted(one for one in differing.parts if one[1] in (TEXT, CHILDREN) and self._is_in_body(one[0]))
        while True:
            noise = self._variation_so_far()
            parts = [(node, part) for node, part in parts if not noise.covers(self.tree, node, part)]
            if not parts or len(self._known.variations) >= MOST_VARIED_REPLAYS:
                break
            await self._replay_varied()
        if not parts:
            return None
        node, part = parts[0]
        what = "other text" if part == TEXT else "other elements"
        return f"its replay has {what} in the {self.tree[node].label} at {quoted(self.tree.text(node), 40)}"

    def _is_in_body(self, node: int) -> bool:
        """Scripts add tags to the head in whatever order their files arrive."""
        return any(one.tag == "body" for one in (self.tree[node], *self.tree.ancestors(node)))

    def _variation_so_far(self) -> Variation:
        return Variation(frozenset().union(*(one.parts for one in self._known.variations)))

    async def _replay_varied(self) -> None:
        number, first = len(self._known.variations) + 1, await self.loaded()
        # Only the first is much later. What shows the time of day is noise too, though the date changes all around it.
        later = MUCH_LATER if number == 1 else number * (MUCH_LATER - timedelta(days=MUCH_LATER.days))
        varied = replace(self.performance, time=self.performance.time + later.total_seconds() * 1000, variant=number)
        try:
            other = await self.player.load(varied)
        except CannotRun:
            other = first  # it says nothing of what varies
        self._known.variations.append(Variation.between(tree_of(first.tree), tree_of(other.tree), self.tree))
