"""A page as axe saw it, in a run's blobs. Trees and resources are blobs of their own, so pages share them."""

import json
import re
from typing import Any

import orjson

from rammendo.model.fix import Fix
from rammendo.model.records import Model
from rammendo.model.settings import View
from rammendo.model.tree import Tree
from rammendo.store.blobs import Blobs


def parse_frozen(text: bytes | str) -> Any:
    """What freeze.js wrote. Page text can hold half of a surrogate pair, which is read as U+FFFD."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return orjson.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(json.loads(text), ensure_ascii=False)))


class FrozenFrame(Model):
    index: int
    parent: int
    node: int
    url: str
    base: str
    policy: str
    tree: str
    # The blob of its FrameEvidence.
    evidence: str


class FrameEvidence(Model):
    """What was true of a live frame, and cannot be read from its tree."""

    # False if the scan did not look. Then an empty field means "unknown", and not "none".
    recorded: bool = True
    # The tags, classes, ids and attributes that its scripts mention. None if a script could not be read.
    script_names: tuple[str, ...] | None
    # By node, the types of event that scripts listen for.
    listeners: dict[int, tuple[str, ...]]
    # The hosts of closed shadow roots, whose content could not be frozen.
    closed_roots: tuple[int, ...]
    # By node, what fingerprint.js gave: the paint, as an index into `paints`, and for text its width and height.
    paints: tuple[str, ...]
    rendering: dict[int, tuple[int, ...]]
    # What tells a page's own noise from an edit: digests of its scripts and served markup, and its word_places.
    scripts: str | None = None
    markup: str | None = None
    word_places: dict[int, int] | None = None


class FrozenResource(Model):
    content_type: str = ""
    body: str | None = None
    redirect: str | None = None


class Link(Model):
    url: str
    label: str
    acts: bool


class FrozenPage(Model):
    view: View
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    frames: tuple[FrozenFrame, ...]
    resources: dict[str, FrozenResource]
    links: tuple[Link, ...]

    @classmethod
    def load(cls, blobs: Blobs, name: str) -> "FrozenPage":
        return cls.model_validate_json(blobs.get(name))

    def frame(self, index: int) -> FrozenFrame:
        return next(frame for frame in self.frames if frame.index == index)

    def tree(self, blobs: Blobs, index: int) -> Tree:
        return Tree.of(parse_frozen(blobs.get(self.frame(index).tree))["nodes"])

    def evidence(self, blobs: Blobs, index: int) -> FrameEvidence:
        return FrameEvidence.model_validate_json(blobs.get(self.frame(index).evidence))

    def blob_names(self) -> list[str]:
        frames = [name for frame in self.frames for name in (frame.tree, frame.evidence)]
        return frames + [resource.body for resource in self.resources.values() if resource.body]


def store_fix(blobs: Blobs, fix: Fix) -> str:
    """As a blob, since one fix may be in the verdicts of thousands of findings."""
    return blobs.put(fix.model_dump_json().encode())


def load_fix(blobs: Blobs, name: str) -> Fix:
    return Fix.model_validate_json(blobs.get(name))
