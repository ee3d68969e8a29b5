"""Two frozen copies of one page, with the second rewritten so that the judge can compare it with the first."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from rammendo.checks.running.variation import Variation
from rammendo.fix.pairing import NodePairing
from rammendo.judge.pairing.noise import Noise, Varies, noise_in
from rammendo.judge.pairing.served import Served
from rammendo.judge.subtract.changes import AriaState, Attribute, Change, Field
from rammendo.model.records import Finding
from rammendo.model.tree import TreeNode
from rammendo.store.blobs import Blobs, ScratchBlobs
from rammendo.store.frozen import FrameEvidence, FrozenFrame, FrozenPage, parse_frozen

# These parts of an element's state are the visitor's or a chart's, and nobody's edit.
PASSING_STATE = ("scroll", "picture", "nonce", "value", "assigned")


# What replays vary in a frame of the first scan and in one of the second.
Variations = Callable[[int, int], Awaitable[tuple[Variation, Variation]]]


@dataclass(frozen=True)
class Scan:
    blobs: Blobs
    frozen: str
    time: datetime


@dataclass(frozen=True)
class FramePairing:
    nodes: NodePairing
    noise: Noise
    # The frame's number in the second scan.
    new_index: int
    changed: bool

    @cached_property
    def passing_elements(self) -> set[int]:
        return self.noise.old_elements | {self.nodes.numbering[node] for node in self.noise.new_elements}


class ScanPairing:
    """`blobs` and `frozen` name the second page, with its frames numbered as their twins are and its noise undone."""

    def __init__(self, old: Scan, new: Scan, stable: Callable[[str], str], variations: Variations) -> None:
        self._old, self._new, self._stable, self._variations = old, new, stable, variations
        self._before, self._after = (FrozenPage.load(scan.blobs, scan.frozen) for scan in (old, new))
        self.blobs = ScratchBlobs(new.blobs)
        # By the first scan's numbers.
        self.frames: dict[int, FramePairing] = {}
        self.frozen = ""
        was, now = (
            page.recording and Served.of(page.recording, scan.blobs)
            for page, scan in ((self._before, old), (self._after, new))
        )
        # Then the two scans are two loads of one page, and any difference in its tree is the page's own doing.
        self._served_alike = bool(was and was == now)
        self.scripts_changed = bool(was and now and was.code != now.code)

    async def pair(self) -> None:
        indexes, rewritten = {-1: -1}, []
        for frame in self._after.frames:
            twin = self._twin_of(frame, indexes[frame.parent])
            indexes[frame.index] = twin.index if twin else self._before.frames[-1].index + 1 + frame.index
            quiet = await self._pair(twin, frame) if twin else {}
            rewritten.append(
                frame.model_copy(update={"index": indexes[frame.index], "parent": indexes[frame.parent], **quiet})
            )
        self.frozen = self.blobs.put(
            self._after.model_copy(update={"frames": tuple(rewritten)}).model_dump_json().encode()
        )

    @property
    def numbering(self) -> dict[int, list[int]]:
        return {index: frame.nodes.numbering for index, frame in self.frames.items()}

    @property
    def changed_frames(self) -> set[int]:
        sheets = [
            {one.body for one in page.resources.values() if "css" in one.content_type}
            for page in (self._before, self._after)
        ]
        if sheets[0] != sheets[1] or self.scripts_changed:
            return set(self.frames)
        return {index for index, frame in self.frames.items() if frame.changed and not self._served_alike}

    def doubt(self, finding: Finding) -> str | None:
        """Why it is unsure what became of the element of one of the first scan's findings."""
        if finding.frame not in self.frames:
            return "no frame of NEW stands where its frame stood"
        return (
            self.frames[finding.frame].nodes.doubt(finding.node) if finding.node >= 0 else "its element was not frozen"
        )

    def is_noise(self, frame: int, change: Change) -> bool:
        """For the noise that could not be undone."""
        pairing = self.frames[frame]
        if change.node in pairing.passing_elements:
            return True
        if not isinstance(change, Attribute | Field | AriaState):
            return False
        name = f"aria-{change.name}" if isinstance(change, AriaState) else change.name
        return (pairing.nodes.heirs.get(change.node), name) in pairing.noise.unreported

    def _twin_of(self, frame: FrozenFrame, parent: int) -> FrozenFrame | None:
        node = self.frames[parent].nodes.twins.get(frame.node) if parent in self.frames else None
        return next(
            (one for one in self._before.frames if one.parent == parent and (parent < 0 or one.node == node)), None
        )

    async def _pair(self, old: FrozenFrame, new: FrozenFrame) -> dict[str, str | None]:
        """Returns the blobs that the new frame has once its noise is undone."""
        sides = ((self._before, self._old.blobs, old), (self._after, self._new.blobs, new))
        trees = [page.tree(blobs, frame.index) for page, blobs, frame in sides]
        nodes = NodePairing.same(trees[0]) if old.tree == new.tree else NodePairing.of(*trees)
        times = (self._old.time, self._new.time)
        noise = noise_in(nodes, lambda node, part: self._served_alike, times, self._stable)
        if _differ(nodes, noise) and not self._served_alike:
            noise = noise_in(nodes, _in_both(nodes, *await self._variations(old.index, new.index)), times, self._stable)
        was, now = (parse_frozen(blobs.get(frame.tree)) for _, blobs, frame in sides)
        changed = was["sheets"] != now["sheets"] or _differ(nodes, noise)
        self.frames[old.index] = FramePairing(nodes, noise, new.index, changed)
        if not (noise.texts or noise.attributes):
            return {}
        _undo(noise, now["nodes"])
        quiet = _without_rendering(self._after.evidence(self._new.blobs, new.index), nodes, noise)
        return {
            "tree": self.blobs.put(json.dumps(now).encode()),
            "evidence": self.blobs.put(quiet.model_dump_json().encode()),
        }


def _in_both(nodes: NodePairing, old: Variation, new: Variation) -> Varies:
    """A clock that has become fixed text was changed."""

    def varies(node: int, part: str) -> bool:
        heir = nodes.heirs.get(node)
        return old.covers(nodes.old, node, part) and (heir is None or new.covers(nodes.new, heir, part))

    return varies


def _differ(nodes: NodePairing, noise: Noise) -> bool:
    def old_content(node: TreeNode) -> list[object]:
        children = (nodes.old[child] for child in node.children if child not in noise.old_elements)
        return [one.data.split() if one.tag == "#text" else one.number for one in children if _counts(one)]

    def new_content(node: TreeNode) -> list[object]:
        children = (nodes.new[child] for child in node.children if child not in noise.new_elements)
        return [
            noise.texts.get(one.number, one.data).split() if one.tag == "#text" else nodes.twins.get(one.number)
            for one in children
            if _counts(one)
        ]

    for number, twin in nodes.twins.items():
        old, new = nodes.old[twin], nodes.new[number]
        attributes = {(number, name) for name, _ in old.attributes.items() ^ new.attributes.items()}
        states = [{name: value for name, value in one.state.items() if name not in PASSING_STATE} for one in (old, new)]
        unexplained = [one for one in attributes if one not in noise.attributes and one not in noise.unreported]
        if old.tag != new.tag or unexplained or states[0] != states[1] or old_content(old) != new_content(new):
            return True
    return False


def _counts(node: TreeNode) -> bool:
    return node.tag != "#comment" and (node.tag != "#text" or bool(node.data.strip()))


def _undo(noise: Noise, entries: list[list[Any]]) -> None:
    for number, text in noise.texts.items():
        entries[number][2] = text
    for (number, name), value in noise.attributes.items():
        others = [attribute for attribute in entries[number][2] if attribute[0] != name]
        entries[number][2] = others if value is None else [*others, [name, value]]


def _without_rendering(evidence: FrameEvidence, nodes: NodePairing, noise: Noise) -> FrameEvidence:
    """What was put back is not rendered as it was live, and is not meant to be."""
    roots = {nodes.new.parent_of(text).number for text in noise.texts} | {number for number, _ in noise.attributes}
    undone = {node.number for root in roots for node in nodes.new.elements(root)}
    kept = {node: paint for node, paint in evidence.rendering.items() if node not in undone}
    return evidence.model_copy(update={"rendering": kept})
