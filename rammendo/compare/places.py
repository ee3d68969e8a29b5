"""Where each element stands in a frozen document, as checksums that another scan of the page can be compared by."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

NOT_DRAWN = frozenset({"#text", "#comment", "script", "style", "link", "meta", "template", "noscript"})
# Without a class, these are what a fix wraps around other elements, or turns into each other.
WRAPPERS = frozenset({"div", "main", "header", "footer", "nav", "aside", "section", "label"})
# Fixes often insert these, so they do not shift the index of their siblings.
INSERTED = re.compile(r"h[1-6]|label|legend|caption")
FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-reader|skip")


class TreePlace(NamedTuple):
    # Its index among its siblings, and that of each ancestor. Any element that is added before it changes this.
    path: int = 0
    # A path by class names, which bare wrappers, labels and headings that are added around it leave as it is.
    outline: int = 0


@dataclass
class Siblings:
    """Counts the children of one element in the outline."""

    outline: int
    ordinary: int = 0
    by_kind: Counter[str] = field(default_factory=Counter)


class TreePlaces:
    def __init__(self, nodes: list[list[Any]]) -> None:
        """`nodes` is the list that freeze.js writes."""
        self._parents = [node[0] for node in nodes]
        self._places: dict[int, TreePlace] = {-1: TreePlace()}
        children, groups = Counter[int](), {-1: Siblings(0)}
        for number, (parent, tag, *rest) in enumerate(nodes):
            if tag in NOT_DRAWN or parent not in groups:
                continue
            children[parent] += 1
            # Scripts toggle the classes of <html> and <body>, so those are ignored.
            attributes = rest[0] if not tag.startswith("#") and tag not in ("html", "body") else ()
            classes = " ".join(sorted(next((value.split() for name, value, *_ in attributes if name == "class"), ())))
            outline, groups[number] = _step(groups[parent], tag, classes)
            self._places[number] = TreePlace(_extended(self._places[parent].path, children[parent]), outline)

    def of(self, node: int) -> TreePlace:
        return self._places.get(node, TreePlace()) if node >= 0 else TreePlace()

    def around(self, node: int) -> list[TreePlace]:
        """The places of its ancestors."""
        found = []
        while 0 <= node < len(self._parents) and (node := self._parents[node]) >= 0:
            found.append(self.of(node))
        return found


def _step(siblings: Siblings, tag: str, classes: str) -> tuple[int, Siblings]:
    """An element's place in the outline, and the group that its children are counted in."""
    if tag in WRAPPERS and not classes:
        return _extended(siblings.outline, f"wrapper before {siblings.ordinary}"), siblings
    inserted = INSERTED.fullmatch(tag) or FOR_SCREEN_READERS.search(classes)
    kind = "heading" if re.fullmatch("h[1-6]", tag) else classes or tag
    siblings.by_kind[kind] += 1
    if not inserted:
        siblings.ordinary += 1
    # Children's paths use its index among siblings with the same class, so a new sibling of another class moves none.
    by_class = _extended(siblings.outline, f"{kind} {siblings.by_kind[kind]}")
    return by_class if inserted else _extended(siblings.outline, siblings.ordinary), Siblings(by_class)


def _extended(path: int, step: object) -> int:
    return crc32(f"/{step}".encode(), path)
