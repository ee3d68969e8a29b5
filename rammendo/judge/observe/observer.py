"""Observes one frame of two pages whose nodes are numbered alike: a page and its fixed self, or two scans.

An element's style can differ only if it or an ancestor was edited, or is matched by other rules. So styles are read
for those elements, and in the states that the page's rules tie to them. `thorough` reads them for every element, and
visits the states of all rules, whatever those set.
"""

import re
from collections.abc import Callable, Collection, Iterator

from rammendo.browser.replay.evidence import Environment
from rammendo.judge.observe.extent import Extent
from rammendo.judge.observe.meaning import meaning
from rammendo.judge.observe.observation import Observation, StateView
from rammendo.judge.observe.other_states import OtherStates
from rammendo.judge.observe.rules import changed_rules
from rammendo.judge.observe.side import Side, State
from rammendo.judge.observe.viewer import Viewer


async def observe(
    before: Side,
    after: Side,
    targets: Collection[int],
    thorough: bool,
    is_enough: Callable[[Observation], bool] = lambda _: False,
) -> Observation:
    """`targets` are described even where they did not change. If what is seen at rest `is_enough`, it ends there."""
    extent, facts = Extent(before, after), await before.sheet_facts()
    viewer, rules = Viewer(extent, list(targets), facts["initial"]), await changed_rules(before, after)
    changes = [rule.change for rule in rules]
    watched = before.elements | after.elements
    # Another scan can differ in ways that neither its tree nor its rules show.
    if after.replay.fix and not (thorough or facts["scoped"]):
        watched = extent.inside(extent.edited.union(*(one.nodes for one in changes))) | extent.gave_text
    [old], [new] = await viewer.measure([(State(), watched | extent.with_parents(targets))], None)
    restyled = {node for node in watched if old.styles.get(node) != new.styles.get(node)}
    more, reshaped = extent.beyond_paint(old, new, restyled, changes)
    paint_only = more == () and not extent.restructured
    rest = await viewer.view(State(), "", watched, old, new, paint_only)
    stateful = extent.stateful(restyled, changes, extent.inline_styles())
    only_recoloured = paint_only and extent.touches_only_styles() and not thorough
    seen = Observation(
        states=(rest,),
        rules=tuple(changes),
        shape_colours=await _shape_colours(before, rest),
        blind=tuple((min(stateful), why) for why in _unread(before, facts["unread"]) if stateful),
        **({} if only_recoloured else await meaning(before, after, extent.edited, targets)),
    )
    if not stateful or (not thorough and is_enough(seen)):
        return seen

    others, moved = OtherStates(viewer, rules), bool(rest.moved) or extent.restructured
    if thorough:
        await others.visit(extent.inside(stateful), "anything", None, moved)
    else:
        # What was only recoloured can turn out otherwise only where other colours apply, or where it leaves a doubt.
        if stateful - reshaped:
            await others.visit(stateful, "colours", ())
            await others.visit({*others.doubtful([rest, *others.views])} - reshaped, "presence", ())
        await others.visit(reshaped, "anything", more, moved)
    tried = (
        rule.change.model_copy(update={"tried": not others.tried.isdisjoint(rule.keys) or not rule.change.nodes})
        for rule in rules
    )
    return seen.model_copy(
        update={"states": (rest, *others.views), "rules": tuple(tried), "blind": (*seen.blind, *others.blind)}
    )


async def _shape_colours(before: Side, rest: StateView) -> tuple[str, ...]:
    if all(len({*parts[""]["background-color"]}) == 1 for parts in rest.styles.values()):
        return ()
    looks = (await before.whole_page(Environment(), ())).looks
    shapes = (look for node, look in looks.items() if look.kind == "shape" and look.visible and node not in rest.looks)
    return tuple(sorted({look.ink for look in shapes if look.ink}))


def _unread(side: Side, urls: list[str]) -> Iterator[str]:
    for url in urls:
        resource = side.replay.page.resources.get(url)
        css = side.replay.blobs.get(resource.body).decode(errors="replace") if resource and resource.body else ""
        if "{" in re.sub(r"@font-face\s*\{[^}]*\}", "", css):
            yield f"the rules of {url[:100]} cannot be read, so their states were not tried"
