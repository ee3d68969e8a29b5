"""One of the two pages under observation. What is measured on a page without a fix is measured once."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from rammendo.browser.replay.evidence import Accessible, Environment, Look, Scrolling
from rammendo.browser.replay.page import Replay
from rammendo.model.records.findings import Switch
from rammendo.model.tree import Tree

T = TypeVar("T")
# By pseudo-element and property, without the properties that have their initial value.
Styles = dict[str, dict[str, str]]
# The properties to read besides those of paint. None stands for all.
Properties = tuple[str, ...] | None
# By a rule's key: the elements that it matches in some state, and those that it matches now.
Matches = dict[str, list[list[int]]]
# Each call has a deadline, so it is asked about no more elements than this, unless one state has more.
ELEMENTS_A_CALL = 2000


class State(NamedTuple):
    environment: Environment = Environment()
    switches: tuple[Switch, ...] = ()


@dataclass
class Measured:
    styles: dict[int, Styles] = field(default_factory=dict)
    looks: dict[int, Look] = field(default_factory=dict)
    layout: int | None = None
    overflow: int = 0
    # Known only where the whole page was measured.
    scrolling: Scrolling | None = None

    def take(self, view: dict[str, Any], table: list[Styles]) -> "Measured":
        self.styles |= {int(node): table[index] for node, index in view["styles"].items()}
        self.looks |= {int(node): Look.of(row) for node, row in view["looks"].items()}
        self.scrolling = view["scrolling"] and Scrolling(**view["scrolling"])
        self.layout, self.overflow = view["layout"], view["overflow"]
        return self


class Side:
    def __init__(self, replay: Replay, frame: int, tree: Tree) -> None:
        self.replay, self.frame, self.tree = replay, frame, tree
        self.elements = {node.number for node in tree.elements()}
        self._memo: dict[Hashable, Any] = {} if replay.fix else replay.memo

    async def call(self, name: str, *args: Any, within: Environment | None = None) -> Any:
        await self.replay.show_in(within or Environment())
        return await self.replay.call(self.frame, name, *args)

    async def _once(self, key: Hashable, measure: Callable[[], Awaitable[T]]) -> T:
        if (self.frame, key) not in self._memo:
            self._memo[self.frame, key] = await measure()
        found: T = self._memo[self.frame, key]
        return found

    async def sheet_facts(self) -> dict[str, Any]:
        return dict(await self._once("sheet facts", lambda: self.replay.call(self.frame, "sheetFacts")))

    async def matches(self, unedited: Matches) -> Matches:
        """A page with a fix reports only how it differs from `unedited`."""
        found: Matches = await self._once("matches", lambda: self.replay.call(self.frame, "matches"))
        return {key: lists for key, lists in (unedited | found).items() if lists} if self.replay.fix else found

    async def controls(self) -> dict[str, Any]:
        return dict(await self._once("controls", lambda: self.call("controls")))

    async def accessible(self) -> dict[int, Accessible]:
        async def read() -> dict[int, Accessible]:
            await self.replay.show_in(Environment())
            return await self.replay.accessibility_tree(self.frame, self.tree)

        return await self._once("accessible", read)

    async def measure(self, wanted: Sequence[tuple[State, Iterable[int]]], more: Properties) -> list[Measured]:
        """The styles and looks of some elements in each state. The states must be of one environment."""
        found = [self._memo.setdefault((self.frame, state, more), Measured()) for state, _ in wanted]
        requests = [
            (known, {"switches": [switch._asdict() for switch in state.switches], "nodes": missing})
            for (state, nodes), known in zip(wanted, found, strict=True)
            if (missing := sorted((self.elements & {*nodes}) - known.styles.keys())) or known.layout is None
        ]
        await self.sheet_facts()
        for some in _in_calls(requests):
            options = {"more": more, "whole": False}
            seen = await self.call("views", [one for _, one in some], options, within=wanted[0][0].environment)
            for (known, _), view in zip(some, seen["views"], strict=True):
                known.take(view, seen["styles"])
        return found

    async def whole_page(self, environment: Environment, covers: Iterable[int]) -> Measured:
        """The look of every element. `covers` are those that may hide others behind their fill."""

        async def measure() -> Measured:
            request = {"switches": [], "nodes": nodes}
            seen = await self.call("views", [request], {"whole": True}, within=environment)
            return Measured().take(seen["views"][0], [])

        # Every element of the unedited page counts, so that one measurement serves all fixes.
        nodes = sorted(self.elements & {*covers} if self.replay.fix else self.elements)
        return await self._once(("whole", environment), measure)


def _in_calls(requests: list[tuple[Measured, dict[str, Any]]]) -> Iterator[list[tuple[Measured, dict[str, Any]]]]:
    start = elements = 0
    for end, (_, request) in enumerate(requests, 1):
        elements += len(request["nodes"]) + len(request["switches"])
        if elements >= ELEMENTS_A_CALL or end == len(requests):
            yield requests[start:end]
            start, elements = end, 0
