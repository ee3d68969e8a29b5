"""Reads Chromium's own accessibility tree."""

import re
from collections.abc import Mapping
from typing import Any

from rammendo.browser.replay.evidence import Accessible
from rammendo.browser.world import World

# These roles tell assistive technology nothing.
NO_ROLE = frozenset({"generic", "none", "InlineTextBox", "StaticText", "LineBreak"})
# The focus is compared as the Tab order, and an address as the attribute that it comes from.
COMPARED_ELSEWHERE = frozenset({"focusable", "focused", "url", "settable", "editable"})
# Icon fonts use private characters, which nobody can read out.
ICON_GLYPH = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")


async def read_tree(world: World, numbers: Mapping[int, int]) -> dict[int, Accessible]:
    """By each element's number. `numbers` maps the browser's ids to those."""
    nodes = (await world.session.send("Accessibility.getFullAXTree", {"frameId": world.frame_id}))["nodes"]
    markers = {node.get("parentId"): _text(node, "name") for node in nodes if _text(node, "role") == "ListMarker"}
    found = {}
    for node in nodes:
        number = numbers.get(node.get("backendDOMNodeId"))
        if number is None or node["ignored"]:
            continue
        states = (
            (one["name"], str(one["value"]["value"]).lower())
            for one in node.get("properties", ())
            if one["name"] not in COMPARED_ELSEWHERE and "relatedNodes" not in one["value"] and "value" in one["value"]
        )
        role = _text(node, "role")
        found[number] = Accessible(
            role=None if role in NO_ROLE else role,
            name=_text(node, "name"),
            description=_text(node, "description"),
            marker=markers.get(node["nodeId"], ""),
            states=tuple(sorted(states)),
        )
    return found


def _text(node: dict[str, Any], part: str) -> str:
    return " ".join(ICON_GLYPH.sub("", str(node.get(part, {}).get("value", ""))).split())
