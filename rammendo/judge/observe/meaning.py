"""Compares the accessibility trees, the controls, the Tab order and the text of two pages."""

import asyncio
from collections.abc import Collection
from typing import Any

from rammendo.browser.replay.evidence import Accessible, Control
from rammendo.judge.observe.side import Side


async def meaning(before: Side, after: Side, edited: Collection[int], targets: Collection[int]) -> dict[str, Any]:
    """The fields of an Observation. Edited elements and targets are described even where they did not change."""
    old_tree, new_tree = await asyncio.gather(before.accessible(), after.accessible())
    old, new = await asyncio.gather(before.controls(), after.controls())
    pairs = {n: (old_tree.get(n, Accessible()), new_tree.get(n, Accessible())) for n in old_tree | new_tree}
    differing = {node for node, (was, now) in pairs.items() if was != now}
    # A heading's level means something only beside those of the others.
    headings = {node for node, (was, now) in pairs.items() if "heading" in (was.role, now.role)}
    described = {*differing, *edited, *targets, *(headings if headings & differing else ())}
    controls = {
        int(node): tuple(Control(**side["controls"][node]) if node in side["controls"] else None for side in (old, new))
        for node in old["controls"] | new["controls"]
        if old["controls"].get(node) != new["controls"].get(node) or int(node) in edited
    }
    orders = [[node for node, _ in side["tabOrder"]] for side in (old, new)]
    return {
        "accessible": {node: pairs[node] for node in sorted(described & pairs.keys())},
        "controls": controls,
        "tab_order": ((), ()) if orders[0] == orders[1] else (old["tabOrder"], new["tabOrder"]),
        "text": ((), ()) if old["text"] == new["text"] else (old["text"], new["text"]),
    }
