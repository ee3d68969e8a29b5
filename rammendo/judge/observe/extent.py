"""What the two trees alone say about how far a change can reach, which decides how much must be measured."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from rammendo.judge.observe.observation import RuleChange
from rammendo.judge.observe.side import Measured, Properties, Side, Styles
from rammendo.model.colour import COLOUR
from rammendo.model.css import declarations
from rammendo.model.fix import Create, Move, Remove
from rammendo.model.tree import TreeNode

T = TypeVar("T")
# These can change neither the layout nor what assistive technology is told.
PAINT = re.compile(
    r"(.*-)?color|fill|stroke|opacity|background(-image)?|(box|text)-shadow|text-decoration(-line)?|--.*"
)
# A custom property that holds a length may feed any other.
LENGTH, ANYTHING = re.compile(r"\d(px|r?em|v[wh]|ch)"), "*"
# Such as `*, ::before` and `nav`. What it does to an element is the same in every state of one window.
TAGS_ONLY = re.compile(r"([\w*,>+~\s-]|::)+")


class Extent:
    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after, self.sides = before, after, (before, after)
        old, new = before.tree.nodes, after.tree.nodes
        # The elements that are new, or have another tag, attribute or parent.
        self.edited = {n for n in after.elements if n not in before.elements or _differs(old[n], new[n])}
        self.restructured = before.elements != after.elements or any(
            old[n] is not new[n] and _content(before, n) != _content(after, n) for n in before.elements
        )
        maybe = (n for n in before.elements if self.restructured and (n not in after.elements or old[n] is not new[n]))
        # The elements that no longer hold the text that they held.
        self.gave_text = {
            n
            for n in maybe
            if (text := before.tree.own_text(n)) and (n not in after.elements or text != after.tree.own_text(n))
        }

    def inside(self, roots: Iterable[int]) -> set[int]:
        """The elements and all that they hold, on either side."""
        found, roots = set[int](), set(roots)
        for side in self.sides:
            own: set[int] = set()
            for root in sorted(side.elements & roots):
                if root not in own:
                    own.update(node.number for node in side.tree.elements(root))
            found |= own
        # What a slot shows inherits from the slot, though it is the host's child.
        tree = self.after.tree
        slots = [node for node in found & self.after.elements if tree[node].tag == "slot"]
        hosts = {tree.parent_of(tree.root_of(slot)).number for slot in slots} - found
        return found | {node.number for host in hosts & self.after.elements for node in tree.elements(host)}

    def stateful(self, restyled: Iterable[int], rules: Iterable[RuleChange], inline: Iterable[int]) -> set[int]:
        """The elements whose styles these changes, or the change of the tree, can alter in some state."""
        both = self.before.elements & self.after.elements
        roots, alone = {*inline}, {*restyled}
        for rule in rules:
            # Through a wrapper that comes or goes, such a rule reaches no deeper in other states than it does at rest.
            steady = TAGS_ONLY.fullmatch(rule.selector) and (not rule.at or rule.selector.startswith("*"))
            for node in rule.nodes:
                (alone if steady and node not in both else roots).add(node)
        if self.restructured:
            old, new = self.before.tree, self.after.tree
            alone |= self.edited | self.gave_text
            roots |= {node for node in self.edited & both if old[node].tag != new[node].tag}
            # What has moved into another element that was there already inherits from that one.
            moved = (node for node in self.edited & both if old[node].parent != new[node].parent)
            roots |= {node for node in moved if {old[node].parent, new[node].parent} <= both}
        return alone | self.inside(roots)

    def with_parents(self, nodes: Iterable[int]) -> set[int]:
        own = {*nodes}
        above = (next(side.tree.ancestors(node), None) for side in self.sides for node in own & side.elements)
        return own | {node.number for node in above if node}

    def inline_styles(self) -> dict[int, tuple[str | None, ...]]:
        """Before and after, for the elements whose style attribute changed."""
        kept = self.edited & self.before.elements
        styles = {node: tuple(side.tree[node].attributes.get("style") for side in self.sides) for node in kept}
        return {node: both for node, both in styles.items() if both[0] != both[1]}

    def beyond_paint(
        self, old: Measured, new: Measured, restyled: set[int], rules: Sequence[RuleChange]
    ) -> tuple[Properties, set[int]]:
        """The other properties that can differ in any state, and the elements in which they can."""
        at_rest = {n: _restyled(old.styles[n], new.styles[n]) for n in restyled & old.styles.keys() & new.styles.keys()}
        inline = {node: _redeclared(*both) for node, both in self.inline_styles().items()}
        # All of a rule's declarations come or go when it matches other elements.
        written = {
            rule: _redeclared(*(rule.text if rule.edited else (max(rule.text, key=bool), "")))
            for rule in rules
            if rule.nodes
        }
        names = set[str]().union(*at_rest.values(), *inline.values(), *written.values())
        nodes = self.stateful(_having_any(at_rest), _having_any(written), _having_any(inline))
        return None if ANYTHING in names else tuple(sorted(names)), nodes

    def touches_only_styles(self) -> bool:
        """Only a fix can be known to have changed nothing else."""
        fix, old, new = self.after.replay.fix, self.before.tree, self.after.tree
        if not fix or any(isinstance(edit, Create | Move | Remove) for edit in fix.edits):
            return False
        changed = {name for n in self.edited for name, _ in old[n].attributes.items() ^ new[n].attributes.items()}
        return changed <= {"style", "class"}


def _having_any(names: Mapping[T, set[str]]) -> list[T]:
    return [key for key, own in names.items() if own]


def _restyled(was: Styles, now: Styles) -> set[str]:
    names = {name for part in was.keys() & now.keys() for name, _ in was[part].items() ^ now[part].items()}
    return {name for name in names if not PAINT.fullmatch(name)} | ({"content"} if was.keys() != now.keys() else set())


def _redeclared(was: str | None, now: str | None) -> set[str]:
    """Colours are left out of the values, so that `border: 1px solid` in another colour counts as paint."""
    one, other = (
        {(d.name, COLOUR.sub("", d.value), d.important) for d in declarations(text or "")} for text in (was, now)
    )
    if any(name.startswith("--") and LENGTH.search(value) for name, value, _ in one ^ other):
        return {ANYTHING}
    return {name for name, _, _ in one ^ other if not PAINT.fullmatch(name)}


def _differs(old: TreeNode, new: TreeNode) -> bool:
    return old is not new and (old.tag, old.attributes, old.parent) != (new.tag, new.attributes, new.parent)


def _content(side: Side, number: int) -> tuple[object, ...]:
    """An element's tag and children, apart from comments and white space."""
    children = (side.tree[child] for child in side.tree[number].children)
    own = (one.number if one.is_element else one.data.strip() for one in children if one.tag != "#comment")
    return (side.tree[number].tag, *(item for item in own if item != ""))
