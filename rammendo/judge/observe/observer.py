"""Observes one frame of two pages whose nodes are numbered alike: a page and its fixed self, or two scans.

An element's style can differ only if it or an ancestor was edited, or is matched by other rules. So styles are read
for those elements, and in the states that the page's rules tie to them. `thorough` reads them for every element.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from rammendo.browser.replay.evidence import Environment, Look, Switch
from rammendo.judge.observe import pixels
from rammendo.judge.observe.extent import Extent
from rammendo.judge.observe.meaning import meaning
from rammendo.judge.observe.observation import Observation, StateView
from rammendo.judge.observe.rules import ChangedRule, changed_rules
from rammendo.judge.observe.side import Measured, Properties, Side, State
from rammendo.judge.observe.states import environments, kind_of, label_of
from rammendo.judge.observe.styles import looks_different, paired

MOST_STATES = 400
# Screenshots for the page at rest, and for all its other states together.
SHOTS_AT_REST, OTHER_SHOTS = 6, 8


async def observe(before: Side, after: Side, targets: Collection[int], thorough: bool) -> Observation:
    """`targets` are described even where they did not change."""
    return await _Observer(before, after, targets, thorough).observe()


class _Observer:
    def __init__(self, before: Side, after: Side, targets: Collection[int], thorough: bool) -> None:
        self.before, self.after, self.sides = before, after, (before, after)
        self.targets, self.thorough = list(targets), thorough
        self.blind: list[tuple[int, str]] = []
        self.shots_left = OTHER_SHOTS
        # Elements behind which the pixels showed something that the styles do not.
        self.layered: set[int] = set()
        self.extent = Extent(before, after)

    async def observe(self) -> Observation:
        extent, facts = self.extent, await self.before.sheet_facts()
        self.initial: dict[str, str] = facts["initial"]
        rules = await changed_rules(*self.sides)
        rematched = {node for rule in rules for node in rule.change.nodes}
        # Another scan can differ in ways that neither its tree nor its rules show.
        everything = self.thorough or facts["scoped"] or self.after.replay.fix is None
        watched = self.before.elements | self.after.elements
        if not everything:
            watched = extent.inside(extent.edited | rematched) | extent.gave_text
        [old], [new] = await self._measure([(State(), watched | extent.with_parents(self.targets))], None)
        restyled = {node for node in watched if old.styles.get(node) != new.styles.get(node)}
        self.more = extent.beyond_paint(old, new, restyled, rules)
        self.paint_only = self.more == () and not extent.restructured
        rest = await self._view(State(), "", watched, old, new)
        moved = bool(rest.moved) or self.extent.restructured
        reshaped = extent.edited | extent.gave_text if extent.restructured else set()
        stateful = restyled | extent.inside({*rematched, *extent.inline_styles(), *reshaped})
        others, tried = await self._other_states(stateful, moved, rules) if stateful else ([], set())
        await self._note_unread_sheets(facts["unread"], stateful)
        only_recoloured = self.paint_only and extent.touches_only_styles() and not self.thorough
        return Observation(
            states=(rest, *others),
            rules=tuple(
                rule.change.model_copy(update={"tried": not tried.isdisjoint(rule.keys) or not rule.change.nodes})
                for rule in rules
            ),
            shape_colours=await self._shape_colours(rest),
            blind=tuple(self.blind),
            **({} if only_recoloured else await meaning(*self.sides, extent.edited, self.targets)),
        )

    async def _measure(self, wanted: list[tuple[State, set[int]]], more: Properties) -> list[list[Measured]]:
        """With the parents, from which styles are inherited."""
        asked = [(state, self.extent.with_parents(nodes)) for state, nodes in wanted]
        return await asyncio.gather(*(side.measure(asked, more) for side in self.sides))

    async def _other_states(
        self, watched: set[int], moved: bool, rules: list[ChangedRule]
    ) -> tuple[list[StateView], set[str]]:
        """The views, and the keys of the changed rules that applied in one of them."""
        found = await asyncio.gather(
            *(side.call("states", sorted(watched), self.paint_only, moved) for side in self.sides)
        )
        subjects, conditional = defaultdict[tuple[Switch, ...], set[int]](set), set[tuple[Switch, ...]]()
        for state in (state for side in found for state in side["states"]):
            switches = tuple(Switch(**{**one, "nodes": tuple(one["nodes"])}) for one in state["switches"])
            subjects[switches].update(state["subjects"])
            if state["conditional"]:
                conditional.add(switches)
        if len(subjects) > MOST_STATES:
            self.blind.append((min(watched), f"only {MOST_STATES} of the page's {len(subjects)} states were tried"))
        nodes = {
            switches: (watched & self.extent.inside(own)) | {*switches[-1].nodes}
            for switches, own in list(subjects.items())[:MOST_STATES]
        }
        replay = self.before.replay
        conditions = [
            *found[0]["conditions"],
            *found[1]["conditions"],
            *(at for rule in rules for at in rule.change.at),
        ]
        windows = {Environment(): "", **environments(conditions, replay.window, replay.page.view.color_scheme)}
        views, tried = [], set[str]()
        for environment, where in windows.items():
            at_rest = environment == Environment()
            own = [one for one in nodes if at_rest or environment.color_scheme or one in conditional]
            wanted = [(State(environment), watched.union(*(nodes[one] for one in own)))]
            wanted += [(State(environment, one), nodes[one]) for one in own]
            old, new = await self._measure(wanted, None if self.thorough else self.more)
            for index, (state, some) in list(enumerate(wanted))[at_rest:]:
                label = " ".join(filter(None, [label_of(state.switches), where]))
                view = await self._view(state, label, some, old[index], new[index])
                lost = self._cues_lost(state, some, (old[0], new[0]), (old[index], new[index])) if index else ()
                views.append(view.model_copy(update={"cues_lost": lost}))
            for side, keys in zip(self.sides, zip(*(rule.keys for rule in rules), strict=True), strict=False):
                if waiting := [key for key in keys if key and key not in tried]:
                    tried.update(await side.call("applying", waiting, within=environment))
        return views, tried

    def _cues_lost(
        self, state: State, nodes: set[int], rest: tuple[Measured, ...], now: tuple[Measured, ...]
    ) -> tuple[int, ...]:
        """The triggers under which something looked different in the state before, and nothing does now."""
        triggers, cued = {*state.switches[-1].nodes}, []
        for side, plain, changed in zip(self.sides, rest, now, strict=True):
            differing = (
                n for n in nodes & side.elements if looks_different(plain.styles[n], changed.styles[n], self.initial)
            )
            cued.append(
                {above for n in differing for above in (n, *(one.number for one in side.tree.ancestors(n)))} & triggers
            )
        return tuple(sorted((cued[0] - cued[1]) & self.after.elements))

    async def _view(self, state: State, label: str, nodes: set[int], old: Measured, new: Measured) -> StateView:
        at_rest = state == State()
        restyled = {node for node in nodes if old.styles.get(node) != new.styles.get(node)}
        looks: tuple[Mapping[int, Look], Mapping[int, Look]] = (old.looks, new.looks)
        compared = nodes
        if not state.switches and (old.layout != new.layout or (restyled and not self.paint_only)):
            wholes = await asyncio.gather(*(side.whole_page(state.environment, restyled) for side in self.sides))
            looks, compared = (wholes[0].looks, wholes[1].looks), self.before.elements | self.after.elements
        pairs = {node: (looks[0].get(node), looks[1].get(node)) for node in sorted(compared)}
        moved = [node for node, (was, now) in pairs.items() if was and now and was.kind and was.box != now.box]
        kept = self.extent.gave_text | ({*self.targets, *self.extent.edited} if at_rest else set())
        # Text that has left an element is compared with how that element showed it.
        described = self.extent.with_parents(restyled | kept) & (old.styles.keys() | new.styles.keys())
        pairs = {
            node: pair for node, pair in pairs.items() if node in described or _in_place(pair[0]) != _in_place(pair[1])
        }
        pairs |= {node: (looks[0].get(node), looks[1].get(node)) for node in described - pairs.keys()}
        return StateView.model_construct(
            label=label,
            environment=state.environment,
            switches=state.switches,
            kind=kind_of(state.switches) if state.switches else "window" * (not at_rest),
            styles={
                node: paired(old.styles.get(node), new.styles.get(node), self.initial) for node in sorted(described)
            },
            holders={node: old.styles[node][""] for node in self.extent.gave_text & old.styles.keys()},
            looks=pairs,
            moved=tuple(moved),
            overflow=(old.overflow, new.overflow),
            **await self._pixels(state, pairs, restyled),
        )

    async def _pixels(
        self, state: State, looks: dict[int, tuple[Look | None, Look | None]], restyled: set[int]
    ) -> dict[str, Any]:
        """At rest, whatever was restyled is photographed. In other states, only text whose styles leave a doubt."""
        at_rest, wanted = state == State(), []
        for node, (was, now) in looks.items():
            if not (now and now.kind and now.visible and now.in_view > 4):
                continue
            recoloured = was is not None and (was.ink, was.ground) != (now.ink, now.ground)
            if at_rest and (recoloured or (node in restyled and (node in self.targets or not self.paint_only))):
                wanted.append(node)
            elif was and recoloured and now.ink and now.kind in ("text", "control"):
                ratios = [pixels.contrast_of(look, None) for look in (was, now)]
                if node in self.layered or ratios[0] is None or ratios[1] is None or ratios[1] < min(ratios[0], 4.5):
                    wanted.append(node)
        wanted.sort(key=lambda node: node not in self.targets)
        shots = SHOTS_AT_REST if at_rest else min(self.shots_left, 2) * bool(wanted)
        self.shots_left -= 0 if at_rest else bool(shots)
        new = await pixels.photograph(self.after, state, wanted, shots)
        read = {node: pixels.read_pixels(*photo) for node, photo in new.items()}
        odd = {
            node for node, found in read.items() if (look := looks[node][1]) and not pixels.is_as_styled(look, found)
        }
        self.layered |= odd if at_rest else set()

        def only_recoloured(was: Look | None, now: Look | None) -> bool:
            return self.paint_only and bool(
                was and now and was.plain and (was.ink, was.ground) != (now.ink, now.ground)
            )

        again = [node for node in new if looks[node][0] and (node in odd or not only_recoloured(*looks[node]))]
        old = await pixels.photograph(self.before, state, again, shots + 2)
        return {
            "pixels": {node: (pixels.read_pixels(*old[node]) if node in old else None, read[node]) for node in new},
            "redrawn": {node: round(pixels.redrawn(old[node][0], new[node][0]), 2) for node in old},
        }

    async def _shape_colours(self, rest: StateView) -> tuple[str, ...]:
        if all(len({*parts[""]["background-color"]}) == 1 for parts in rest.styles.values()):
            return ()
        looks = (await self.before.whole_page(Environment(), ())).looks
        shapes = (
            look for node, look in looks.items() if look.kind == "shape" and look.visible and node not in rest.looks
        )
        return tuple(sorted({look.ink for look in shapes if look.ink}))

    async def _note_unread_sheets(self, urls: list[str], watched: set[int]) -> None:
        replay = self.before.replay
        for url in urls if watched else ():
            resource = replay.page.resources.get(url)
            css = replay.blobs.get(resource.body).decode(errors="replace") if resource and resource.body else ""
            if "{" in re.sub(r"@font-face\s*\{[^}]*\}", "", css):
                self.blind.append(
                    (min(watched), f"the rules of {url[:100]} cannot be read, so their states were not tried")
                )


def _in_place(look: Look | None) -> Look | None:
    """Where an element stands on the page is compared apart, since a reflow moves very many."""
    return look and look._replace(box=(0, 0, *look.box[2:]) if look.kind == "picture" else (0, 0, 0, 0))
