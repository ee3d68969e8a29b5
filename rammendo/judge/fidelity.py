"""Whether the rebuilt page is the page that was scanned. Where it is not, nothing measured in it can be trusted."""

from rammendo.browser.replay.evidence import Environment
from rammendo.browser.replay.page import Replay
from rammendo.model.records import Finding
from rammendo.model.results import Results
from rammendo.model.tree import Tree

PARTS = ("display", "visibility", "opacity", "colour", "background", "font size", "font weight", "background image")


async def differences(replay: Replay, frame: int) -> dict[int, str]:
    """By element, how it is rendered otherwise than it was live. Call it while the page has no fix."""
    if (differences, frame) not in replay.memo:
        evidence, found = replay.evidence(frame), {}
        await replay.show_in(Environment())
        rebuilt = await replay.call(frame, "fingerprints") if evidence.rendering else {}
        for node, (index, *size) in evidence.rendering.items():
            node = replay.number(frame, node)
            paint, *now = rebuilt.get(str(node), [None])
            live = evidence.paints[index]
            if paint and paint != live:
                found[node] = next(
                    f"its {part} is {a}, and was {b}"
                    for part, a, b in zip(PARTS, paint.split("|"), live.split("|"), strict=True)
                    if a != b
                )
            elif paint and size and now and any(abs(a - b) > max(3, 0.1 * b) for a, b in zip(now, size, strict=True)):
                found[node] = f"its text takes {now[0]} by {now[1]} px, and took {size[0]} by {size[1]}"
        replay.memo[differences, frame] = found
    known: dict[int, str] = replay.memo[differences, frame]
    return known


def why_not_reproduced(finding: Finding, tree: Tree, baseline: Results, differing: dict[int, str]) -> str | None:
    result = baseline.failing.get((finding.rule, finding.frame, finding.node))
    if result is None:
        return f"the frozen page does not show {finding.rule} on this element, so the fix could not be tried"
    measured = (check.data.get("contrastRatio") for check in finding.checks if isinstance(check.data, dict))
    if (live := next(filter(None, measured), None)) and result.ratio and abs(result.ratio - live) > 0.02:
        return f"axe measures {result.ratio}:1 in the frozen page, and measured {live}:1 in the live one"
    for node in (tree[finding.node], *tree.ancestors(finding.node)):
        # The size of an ancestor's own text has no bearing on the element.
        if (how := differing.get(node.number)) and (node.number == finding.node or "text takes" not in how):
            return f"the frozen page draws the {node.label} otherwise than the live one did: {how}"
    return None
