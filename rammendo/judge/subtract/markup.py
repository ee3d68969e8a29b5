"""Changes to the tree and to its text."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from rammendo.judge.subtract.changes import (
    Added,
    Attribute,
    Change,
    ClassName,
    Declared,
    Moved,
    Removed,
    Reordered,
    Retagged,
    TextAdded,
    TextChanged,
    TextMoved,
    UnshownContent,
)
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.css import classes_in, declarations
from rammendo.model.tree import Tree, TreeNode

# For these, checked and checked="checked" are two spellings of one thing.
BOOLEAN = frozenset(
    """allowfullscreen async autofocus autoplay checked controls default defer disabled formnovalidate hidden inert
    ismap itemscope loop multiple muted novalidate nowrap open playsinline readonly required reversed
    selected""".split()
)


def changes(pair: PagePair) -> Iterator[Change]:
    old, new = pair.old, pair.new
    yield from (Removed(node) for node in old if node not in new)
    for number, node in new.items():
        if (was := old.get(number)) is None:
            yield Added(number)
            yield from _attributes(pair, TreeNode(number, node.tag), node)
        elif was is not node:
            if was.tag != node.tag:
                yield Retagged(number, was.tag, node.tag)
            yield from _attributes(pair, was, node)
            if was.parent != node.parent and _kept_parent(pair, pair.before, was) != _kept_parent(
                pair, pair.after, node
            ):
                yield Moved(number)
        if was and node.tag in ("template", "style") and _inside(pair.before, number) != _inside(pair.after, number):
            yield UnshownContent(number)
    yield from _reordered(pair)
    yield from _text(pair)


def _inside(tree: Tree, number: int) -> str:
    return "".join("".join(tree.html(child) for child in tree.markup_children(number)).split())


def _kept_parent(pair: PagePair, tree: Tree, node: TreeNode) -> int | None:
    return next(
        (one.number for one in tree.ancestors(node.number) if one.number in pair.old and one.number in pair.new), None
    )


def _attributes(pair: PagePair, was: TreeNode, node: TreeNode) -> Iterator[Change]:
    if was.attributes == node.attributes:
        return
    for name in sorted({*was.attributes, *node.attributes} - {"class", "style"}):
        old, new = was.attributes.get(name), node.attributes.get(name)
        if old != new and not (name in BOOLEAN and {old, new} == {"", name}):
            yield Attribute(node.number, name, old, new)
    for name in sorted({*was.classes} ^ {*node.classes}):
        styled = any(name in classes_in(rule.selector) for rule in pair.seen.rules)
        yield ClassName(node.number, name, name in node.classes, styled)
    yield from declared(node.number, was.attributes.get("style"), node.attributes.get("style"))


def declared(node: int, old: str | None, new: str | None, selector: str | None = None) -> Iterator[Declared]:
    was, now = (
        {one.name: _spelling(one.value, one.important) for one in declarations(text or "")} for text in (old, new)
    )
    for name in was | now:
        if was.get(name, "").replace(" ", "") != now.get(name, "").replace(" ", ""):
            yield Declared(node, name, was.get(name), now.get(name), selector)


def _spelling(value: str, important: bool) -> str:
    return " ".join([*value.split(), "!important"] if important else value.split())


def _reordered(pair: PagePair) -> Iterator[Change]:
    # A container that an element leaves or enters is left out: passing its start tag changes no reading order.
    moved = (n for n, node in pair.new.items() if n in pair.old and pair.old[n].parent != node.parent)
    containers = {side[n].parent for n in moved for side in (pair.old, pair.new)}
    before = [n for n in pair.old if n in pair.new and n not in containers]
    after = [n for n in pair.new if n in pair.old and n not in containers]
    if before != after:
        for step, _, _, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if step != "equal" and first < last:
                yield Reordered(after[first])


def _text(pair: PagePair) -> Iterator[Change]:
    yield from (TextChanged(*damage) for damage in pair.text.damage)
    yield from (TextAdded(holder, text) for text, holder in pair.text.added)
    heirs = Counter(source for source, _ in pair.text.moved)
    for source, heir in pair.text.moved:
        yield TextMoved(
            heir, source, split=heirs[source] > 1 or bool(source in pair.new and pair.after.own_text(source))
        )
