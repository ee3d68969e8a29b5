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

    def tree(self, blobs: Blobs, index: int) -> Tree:
        frame = next(frame for frame in self.frames if frame.index == index)
        return Tree.of(parse_frozen(blobs.get(frame.tree))["nodes"])

    def blob_names(self) -> list[str]:
        return [frame.tree for frame in self.frames] + [r.body for r in self.resources.values() if r.body]

    def axe_context(self) -> dict[str, Any]:
        return {"include": self.include, "exclude": self.exclude}


def store_fix(blobs: Blobs, fix: Fix) -> str:
    """As a blob, since one fix may be in the verdicts of thousands of findings."""
    return blobs.put(fix.model_dump_json().encode())


def load_fix(blobs: Blobs, name: str) -> Fix:
    return Fix.model_validate_json(blobs.get(name))
