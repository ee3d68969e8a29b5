"""One edit as the replay observed it, arranged for the questions that the checks ask."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from rammendo.browser.replay.evidence import AxeResults, Facts, Observation
from rammendo.judge.remedies import Exit, Remedy, remedy_for
from rammendo.judge.text_flow import TextFlow, follow, squeezed
from rammendo.model.records import Finding

NAMING = ("alt", "aria-label", "aria-labelledby", "title")
# For these, checked and checked="checked" are two spellings of one thing.
BOOLEAN = frozenset(
    """allowfullscreen async autofocus autoplay checked controls default defer disabled formnovalidate hidden inert
    ismap itemscope loop multiple muted novalidate nowrap open playsinline readonly required reversed
    selected""".split()
)


@dataclass(frozen=True)
class Pair:
    """An element that the edit kept, or a piece of text as its old and its new holder show it."""

    node: int
    old: Facts
    new: Facts

    @property
    def label(self) -> str:
        return self.old.label

    @property
    def retagged(self) -> bool:
        return self.old.tag != self.new.tag

    def changed_attributes(self) -> Iterator[tuple[str, str | None, str | None]]:
        for name in sorted(self.old.attributes.keys() | self.new.attributes.keys()):
            old, new = self.old.attributes.get(name), self.new.attributes.get(name)
            if old != new and not (name in BOOLEAN and {old, new} == {"", name}):
                yield name, old, new

    @property
    def renamed(self) -> bool:
        """Whether the edit changed the name. One that only came to light with a new role or exposure did not."""
        if squeezed(self.old.name) == squeezed(self.new.name):
            return False
        same_standing = (self.old.role, self.old.exposed) == (self.new.role, self.new.exposed)
        return same_standing or any(name in NAMING for name, _, _ in self.changed_attributes())


@dataclass(frozen=True)
class Scene:
    finding: Finding
    seen: Observation
    baseline: AxeResults

    @cached_property
    def remedy(self) -> Remedy:
        return remedy_for(self.finding.rule)

    @cached_property
    def old(self) -> dict[int, Facts]:
        return {change.node: change.before for change in self.seen.changes if change.before}

    @cached_property
    def new(self) -> dict[int, Facts]:
        return {change.node: change.after for change in self.seen.changes if change.after}

    @cached_property
    def kept(self) -> list[Pair]:
        """Only those that differ in some way, and the target."""
        return [Pair(node, facts, self.new[node]) for node, facts in self.old.items() if node in self.new]

    @cached_property
    def lost(self) -> dict[int, Facts]:
        return {node: facts for node, facts in self.old.items() if node not in self.new}

    @cached_property
    def added(self) -> dict[int, Facts]:
        return {node: facts for node, facts in self.new.items() if node not in self.old}

    @cached_property
    def target(self) -> Pair | None:
        return next((pair for pair in self.kept if pair.node == self.seen.target), None)

    @cached_property
    def edited(self) -> frozenset[int]:
        return frozenset(self.seen.region_after)

    @cached_property
    def text(self) -> TextFlow:
        return follow(self.seen.text_before, self.seen.text_after)

    @cached_property
    def moved_text(self) -> list[Pair]:
        return [
            Pair(new, self.old[old], self.new[new])
            for old, new in self.text.moved
            if old in self.old and new in self.new
        ]

    def new_around(self, node: int | None) -> Iterator[int]:
        """This element if it is new, and the new elements directly around it."""
        while node is not None and node in self.added:
            yield node
            node = self.added[node].parent

    @cached_property
    def wrappers(self) -> frozenset[int]:
        """The new elements that hold something that was there before."""
        innermost = [*(pair.new.parent for pair in self.kept), *(pair.node for pair in self.moved_text)]
        return frozenset(node for start in innermost for node in self.new_around(start))

    @cached_property
    def filled(self) -> frozenset[int]:
        """The new elements that hold something, old or new."""
        return self.wrappers | {node for _, holder in self.text.added for node in self.new_around(holder)}

    @cached_property
    def flagged(self) -> frozenset[str]:
        return frozenset(re.findall(r"aria-[\w-]*", " ".join(f"{c.message} {c.data}" for c in self.finding.checks)))

    def among(self, name: str | None, patterns: str) -> bool:
        """Whether a name is in one of the remedy's lists."""
        return name is not None and any(
            name in self.flagged if pattern == "FLAGGED" else fnmatchcase(name, pattern) for pattern in patterns.split()
        )

    @property
    def may_name(self) -> bool:
        return self.remedy.names or self.remedy.renames

    def made_decorative(self, pair: Pair) -> bool:
        """A picture that the rule allows to be taken from assistive technology, and that was."""
        old, new = pair.old, pair.new
        silenced = (old.exposed and not new.exposed) or (new.role == "presentation" != old.role)
        silenced |= new.tag == "img" and new.attributes.get("alt") == "" != old.attributes.get("alt")
        if not silenced or old.focusable or pair.node not in self.seen.inside_target:
            return False
        if Exit.DECORATIVE in self.remedy.exits:
            return True
        # The icon of a control that is being named.
        return self.remedy.names and pair.node != self.seen.target and not (old.name or old.text)
