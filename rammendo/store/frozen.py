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
from rammendo.store.recording import Recording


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
    # The address that its document came from. An app may have changed `url` since.
    loaded_from: str = ""
    base: str
    policy: str
    tree: str
    # The blob of its FrameEvidence.
    evidence: str


class FrameEvidence(Model):
    """What was true of a live frame, and cannot be read from its tree."""

    # The hosts of closed shadow roots, whose content could not be frozen.
    closed_roots: tuple[int, ...]
    # By node, what fingerprint.js gave: the paint, as an index into `paints`, and for text its width and height.
    paints: tuple[str, ...]
    rendering: dict[int, tuple[int, ...]]


class FrozenResource(Model):
    content_type: str = ""
    body: str | None = None
    redirect: str | None = None


class Link(Model):
    url: str
    label: str
    acts: bool


class FailedRequest(Model):
    method: str
    # Without its query, if no answer came.
    url: str
    # What the browser wanted it for, such as "stylesheet".
    kind: str
    status: int | None


class FrozenPage(Model):
    view: View
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    frames: tuple[FrozenFrame, ...]
    resources: dict[str, FrozenResource]
    links: tuple[Link, ...]
    # None for a private page, and for one that was scanned before pages were recorded.
    recording: Recording | None = None
    unused_states: tuple[str, ...] = ()
    # None where the scan did not note them.
    failed_requests: tuple[FailedRequest, ...] | None = None
    # Whether it listened on a WebSocket or to a stream, which no recording holds.
    has_streams: bool = False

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
        exchanges = self.recording.exchanges if self.recording else ()
        bodies = [*(one.body for one in self.resources.values()), *(one.body for one in exchanges)]
        return frames + [body for body in bodies if body]


def store_fix(blobs: Blobs, fix: Fix) -> str:
    """As a blob, since one fix may be in the verdicts of thousands of findings."""
    return blobs.put(fix.model_dump_json().encode())


def load_fix(blobs: Blobs, name: str) -> Fix:
    return Fix.model_validate_json(blobs.get(name))
