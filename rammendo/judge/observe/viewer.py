"""Compares two pages in one state: styles, looks and pixels."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from rammendo.browser.replay.evidence import Environment, Look, Scrolling
from rammendo.checks import wcag
from rammendo.judge import thresholds
from rammendo.judge.observe import peers, pixels
from rammendo.judge.observe.covering import CoverTest
from rammendo.judge.observe.extent import Extent
from rammendo.judge.observe.observation import StateView
from rammendo.judge.observe.side import Measured, Properties, State
from rammendo.judge.observe.states import kind_of
from rammendo.judge.observe.styles import paired


class Viewer:
    def __init__(self, extent: Extent, targets: Sequence[int], initial: Mapping[str, str]) -> None:
        self.extent, self.targets, self.initial = extent, targets, initial
        self.before, self.after = self.sides = extent.sides
        self.shots_left = thresholds.SHOTS_IN_OTHER_STATES
        self._cover_test = CoverTest(*self.sides)
        # Elements behind which the pixels showed something that the styles do not.
        self.layered: set[int] = set()

    async def measure(self, wanted: list[tuple[State, set[int]]], more: Properties) -> list[list[Measured]]:
        """With the parents, from which styles are inherited."""
        asked = [(state, self.extent.with_parents(nodes)) for state, nodes in wanted]
        return await asyncio.gather(*(side.measure(asked, more) for side in self.sides))

    async def view(
        self, state: State, label: str, nodes: set[int], old: Measured, new: Measured, paint_only: bool
    ) -> StateView:
        at_rest = state == State()
        restyled = {node for node in nodes if old.styles.get(node) != new.styles.get(node)}
        looks: tuple[Mapping[int, Look], Mapping[int, Look]] = (old.looks, new.looks)
        compared, scrolling = nodes, None
        # A new element that moves nothing is looked at closely at rest. In other windows its styles show what differs.
        reshaped = restyled if at_rest or self.after.replay.thorough else restyled & self.before.elements
        if not state.switches and (old.layout != new.layout or (reshaped and not paint_only)):
            wholes = await asyncio.gather(*(side.whole_page(state.environment, restyled) for side in self.sides))
            looks, compared = (wholes[0].looks, wholes[1].looks), self.before.elements | self.after.elements
            scrolling = _if_different(wholes[0].scrolling, wholes[1].scrolling)
        pairs = {node: (looks[0].get(node), looks[1].get(node)) for node in sorted(compared)}
        moved = [node for node, (was, now) in pairs.items() if was and now and was.kind and was.box != now.box]
        kept = self.extent.gave_text | ({*self.targets, *self.extent.edited} if at_rest else set())
        # Text that has left an element is compared with how that element showed it.
        described = self.extent.with_parents(restyled | kept) & (old.styles.keys() | new.styles.keys())
        pairs = {
            node: pair for node, pair in pairs.items() if node in described or _in_place(pair[0]) != _in_place(pair[1])
        }
        pairs |= {node: (looks[0].get(node), looks[1].get(node)) for node in described - pairs.keys()}
        pairs = await self._cover_test.settled(state, pairs, looks)
        return StateView.model_construct(
            label=label,
            environment=state.environment,
            switches=state.switches,
            kind=kind_of(state),
            styles={
                node: paired(old.styles.get(node), new.styles.get(node), self.initial) for node in sorted(described)
            },
            holders={node: old.styles[node][""] for node in self.extent.gave_text & old.styles.keys()},
            looks=pairs,
            moved=tuple(moved),
            overflow=(old.overflow, new.overflow),
            scrolling=scrolling,
            now_alike=await self._now_alike(state, restyled | {n for n, both in pairs.items() if _is_repainted(*both)}),
            **await self._pixels(state, pairs, restyled, paint_only),
        )

    async def _now_alike(self, state: State, changed: set[int]) -> tuple[tuple[int, int], ...]:
        """Items are compared at rest, in each colour scheme."""
        if state.switches or state.environment._replace(color_scheme=None) != Environment():
            return ()
        if not (groups := peers.peer_groups(self.before, self.after, changed)):
            return ()
        wanted = [(state, {node for group in groups for item in group for node in item})]
        [old], [new] = await asyncio.gather(*(side.measure(wanted, ()) for side in self.sides))
        return tuple(filter(None, (peers.now_alike(self.before.tree, group, old, new) for group in groups)))

    async def _pixels(
        self, state: State, looks: dict[int, tuple[Look | None, Look | None]], restyled: set[int], paint_only: bool
    ) -> dict[str, Any]:
        """At rest, whatever was restyled is photographed. In other states, only text whose styles leave a doubt."""
        at_rest, wanted = state == State(), []
        for node, (was, now) in looks.items():
            if not (now and now.seen):
                continue
            recoloured = was is not None and (was.ink, was.ground) != (now.ink, now.ground)
            if at_rest and (recoloured or (node in restyled and (node in self.targets or not paint_only))):
                wanted.append(node)
            elif was and recoloured and now.ink and now.kind in ("text", "control"):
                ratios = [pixels.contrast_of(look, None) for look in (was, now)]
                if (
                    node in self.layered
                    or ratios[0] is None
                    or ratios[1] is None
                    or ratios[1] < min(ratios[0], wcag.TEXT_CONTRAST)
                ):
                    wanted.append(node)
        wanted.sort(key=lambda node: node not in self.targets)
        shots = thresholds.SHOTS_AT_REST if at_rest else min(self.shots_left, thresholds.SHOTS_IN_ONE_STATE)
        if wanted and shots and not at_rest:
            self.shots_left -= 1
        new = await pixels.photograph(self.after, state, wanted, shots)
        read = {node: pixels.read_pixels(*photo) for node, photo in new.items()}
        odd = {
            node for node, found in read.items() if (look := looks[node][1]) and not pixels.is_as_styled(look, found)
        }
        self.layered |= odd if at_rest else set()

        def only_recoloured(was: Look | None, now: Look | None) -> bool:
            return paint_only and bool(was and now and was.plain and (was.ink, was.ground) != (now.ink, now.ground))

        again = [node for node in new if looks[node][0] and (node in odd or not only_recoloured(*looks[node]))]
        old = await pixels.photograph(self.before, state, again, shots + 2)
        return {
            "pixels": {node: (pixels.read_pixels(*old[node]) if node in old else None, read[node]) for node in new},
            "redrawn": {node: round(pixels.redrawn(old[node][0], new[node][0]), 2) for node in old},
        }


def _if_different(old: Scrolling | None, new: Scrolling | None) -> tuple[Scrolling, Scrolling] | None:
    return (old, new) if old and new and old != new else None


def _is_repainted(was: Look | None, now: Look | None) -> bool:
    return bool(was and now and (was.ink, was.ground, was.marks) != (now.ink, now.ground, now.marks))


def _in_place(look: Look | None) -> Look | None:
    """Where an element stands on the page is compared apart, since a reflow moves very many."""
    return look and look._replace(box=(0, 0, *look.box[2:]) if look.kind == "picture" else (0, 0, 0, 0))
