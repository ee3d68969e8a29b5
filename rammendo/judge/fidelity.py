"""Whether the rebuilt page is the page that was scanned. Where it is not, nothing measured in it can be trusted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rammendo.browser.replay.evidence import Environment
from rammendo.browser.replay.page import Replay
from rammendo.judge import thresholds
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.results import Results
from rammendo.model.tree import Tree

PARTS = ("display", "visibility", "opacity", "colour", "background", "font size", "font weight", "background image")


class Difference(NamedTuple):
    words: str
    # Whether it is only the room that the element's own text takes.
    in_text_size: bool = False


async def differences(replay: Replay, frame: int) -> dict[int, Difference]:
    """By element, how it is rendered otherwise than it was live. The page must have no fix."""
    if (differences, frame) not in replay.memo:
        evidence, found = replay.evidence(frame), {}
        await replay.show_in(Environment())
        rebuilt = await replay.call(frame, "fingerprints") if evidence.rendering else {}
        for frozen_node, (paint, *size) in evidence.rendering.items():
            node = replay.number(frame, frozen_node)
            if str(node) in rebuilt:
                paint_now, *size_now = rebuilt[str(node)]
                if difference := _in_paint(evidence.paints[paint], paint_now) or _in_text_size(size, size_now):
                    found[node] = difference
        replay.memo[differences, frame] = found
    known: dict[int, Difference] = replay.memo[differences, frame]
    return known


def _in_paint(live: str, rebuilt: str) -> Difference | None:
    for part, was, now in zip(PARTS, live.split("|"), rebuilt.split("|"), strict=True):
        if was != now:
            return Difference(f"its {part} is {now}, and was {was}")
    return None


def _in_text_size(live: Sequence[int], rebuilt: Sequence[int]) -> Difference | None:
    """Each is a width and a height, or is empty for an element with no text of its own."""
    for was, now in zip(live, rebuilt, strict=False):
        if abs(now - was) > max(thresholds.TEXT_SIZE_SLACK_PX, thresholds.TEXT_SIZE_SLACK_SHARE * was):
            words = f"its text takes {rebuilt[0]} by {rebuilt[1]} px, and took {live[0]} by {live[1]}"
            return Difference(words, in_text_size=True)
    return None


def not_reproduced(
    findings: Sequence[Finding], page: Replay, baseline: Results, differing: Mapping[int, Mapping[int, Difference]]
) -> dict[str, Reason]:
    """By finding id, for those that cannot be tried. `differing` holds the differences of each frame."""
    reasons = {one.id: _why_not(one, page.tree(one.frame), baseline, differing[one.frame]) for one in findings}
    return {finding_id: reason for finding_id, reason in reasons.items() if reason}


def _why_not(finding: Finding, tree: Tree, baseline: Results, differing: Mapping[int, Difference]) -> Reason | None:
    result = baseline.failing.get((finding.rule, finding.frame, finding.node))
    if result is None:
        words = f"the frozen page does not show {finding.rule} on this element, so the fix could not be tried"
        return Reason(ReasonCode.FINDING_NOT_SHOWN, words)
    live = finding.contrast_ratio
    if live and result.ratio and abs(result.ratio - live) > thresholds.CONTRAST_NOISE:
        words = f"{finding.checker} measures {result.ratio}:1 in the frozen page, and measured {live}:1 in the live one"
        return Reason(ReasonCode.COPY_DIFFERS, words)
    for node in (tree[finding.node], *tree.ancestors(finding.node)):
        # The size of an ancestor's own text has no bearing on the element.
        if (how := differing.get(node.number)) and (node.number == finding.node or not how.in_text_size):
            words = f"the frozen page draws the {node.label} otherwise than the live one did: {how.words}"
            return Reason(ReasonCode.COPY_DIFFERS, words)
    return None
