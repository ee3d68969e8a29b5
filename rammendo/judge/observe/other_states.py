"""Visits the states that a page's rules tie to some elements."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from rammendo.browser.replay.evidence import Environment
from rammendo.checks.wcag import ENHANCED_TEXT_CONTRAST
from rammendo.judge.observe.focus import compared_signs, wrappers_of_focus
from rammendo.judge.observe.marks import fainter_parts
from rammendo.judge.observe.observation import StateView
from rammendo.judge.observe.pixels import contrast_of
from rammendo.judge.observe.rules import ChangedRule
from rammendo.judge.observe.side import Measured, Properties, State
from rammendo.judge.observe.states import environments, is_tried_in, label_of
from rammendo.judge.observe.styles import looks_different
from rammendo.judge.observe.viewer import Viewer
from rammendo.judge.thresholds import MOST_STATES
from rammendo.model.records.findings import Switch

# Whose states are visited: the rules that set colours, those that show, hide or resize text, or all rules.
Reach = Literal["colours", "presence", "anything"]


class OtherStates:
    def __init__(self, viewer: Viewer, rules: list[ChangedRule]) -> None:
        self.viewer, self.sides, self._rules = viewer, viewer.sides, rules
        self.views: list[StateView] = []
        # The keys of the changed rules that applied in some window.
        self.tried: set[str] = set()
        self.blind: list[tuple[int, str]] = []

    def doubtful(self, views: Iterable[StateView]) -> Iterator[int]:
        """The elements that were recoloured in a way that could do harm once they are shown, moved or resized."""
        for node, (was, now) in (entry for view in views for entry in view.looks.items()):
            if was and now and any(fainter_parts(was, now)):
                yield node
            elif was and now and now.kind and (was.ink, was.ground, was.opacity) != (now.ink, now.ground, now.opacity):
                old, new = (contrast_of(look, None) for look in (was, now))
                if old is None or new is None:
                    if now.ink or now.opacity < was.opacity:
                        yield node
                elif node in self.viewer.layered or new < min(old, ENHANCED_TEXT_CONTRAST):
                    yield node

    async def visit(self, watched: set[int], reach: Reach, more: Properties, moved: bool = False) -> None:
        """With `moved`, it also tries every width that shapes the page."""
        if not watched:
            return
        rules = self._rules if reach != "presence" else []
        found = await asyncio.gather(*(side.call("states", sorted(watched), reach, moved) for side in self.sides))
        subjects, conditional = defaultdict[tuple[Switch, ...], set[int]](set), set[tuple[Switch, ...]]()
        for state in (state for side in found for state in side["states"]):
            switches = tuple(Switch(**{**one, "nodes": tuple(one["nodes"])}) for one in state["switches"])
            subjects[switches].update(state["subjects"])
            if state["conditional"]:
                conditional.add(switches)
        if len(subjects) > MOST_STATES:
            self.blind.append((min(watched), f"only {MOST_STATES} of the page's {len(subjects)} states were tried"))
        nodes = {
            switches: (watched & self.viewer.extent.inside(own))
            | {*switches[-1].nodes}
            | wrappers_of_focus(self.viewer.before, switches)
            for switches, own in list(subjects.items())[:MOST_STATES]
        }
        replay = self.viewer.before.replay
        conditions = [
            *found[0]["conditions"],
            *found[1]["conditions"],
            *(at for rule in rules for at in rule.change.at),
        ]
        resized = reach == "anything" and more != ()
        others = environments(conditions, replay.window, replay.page.view.color_scheme, resized)
        for environment, where in {Environment(): "", **others}.items():
            own = [one for one in nodes if is_tried_in(environment, one, one in conditional)]
            wanted = [(State(environment), watched.union(*(nodes[one] for one in own)))]
            wanted += [(State(environment, one), nodes[one]) for one in own]
            old, new = await self.viewer.measure(wanted, more)
            for index, (state, some) in enumerate(wanted):
                if state == State():
                    continue  # it is measured here only to compare the other states with
                label = " ".join(filter(None, [label_of(state.switches), where]))
                view = await self.viewer.view(state, label, some, old[index], new[index], reach != "anything")
                if state.switches and reach != "presence":
                    rest, now = (old[0], new[0]), (old[index], new[index])
                    lost = self._cues_lost(state, some, rest, now)
                    signs = compared_signs(self.sides, state.switches, some, rest, now)
                    view = view.model_copy(update={"cues_lost": lost, "focus_signs": signs})
                self.views.append(view)
            for side, keys in zip(self.sides, zip(*(rule.keys for rule in rules), strict=True), strict=False):
                if waiting := [key for key in keys if key and key not in self.tried]:
                    self.tried.update(await side.call("applying", waiting, within=environment))

    def _cues_lost(
        self, state: State, nodes: set[int], rest: tuple[Measured, ...], now: tuple[Measured, ...]
    ) -> tuple[int, ...]:
        """The triggers under which something looked different in the state before, and nothing does now."""
        triggers, cued = {*state.switches[-1].nodes}, []
        for side, plain, changed in zip(self.sides, rest, now, strict=True):
            differing = (
                n
                for n in nodes & side.elements
                if looks_different(plain.styles[n], changed.styles[n], self.viewer.initial)
            )
            cued.append(
                {above for n in differing for above in (n, *(one.number for one in side.tree.ancestors(n)))} & triggers
            )
        return tuple(sorted((cued[0] - cued[1]) & self.viewer.after.elements))
