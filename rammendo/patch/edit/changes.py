"""A stored Fix as the changes that a file can take: set an attribute, rename an element, splice tags and words.

The Fix says which element became which. A file cannot move an element, so one that moves is written anew.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rammendo.model.fix import Fix, Move, Remove, Retag, SetAttribute
from rammendo.model.tree import COMMENT, TEXT, Tree
from rammendo.patch.locate.order import in_order
from rammendo.patch.parse.page import APART, Node, PageTree, Token, tokens_of
from rammendo.patch.parse.values import AttributeSlot, comparable_value


@dataclass(frozen=True)
class SetValue:
    node: Node
    slot: AttributeSlot
    # None removes it.
    value: str | None
    spelled: str = ""


@dataclass(frozen=True)
class Rename:
    node: Node
    tag: str


@dataclass(frozen=True)
class Splice:
    """Replaces `old` by `new`, between two tokens of the page. A neighbour is None if it cannot be an anchor."""

    left: Token | None
    right: Token | None
    old: tuple[Token, ...]
    new: tuple[Token, ...]
    # The white space that the fix has behind `new`.
    gap: str = ""
    # Which neighbour an insertion belongs to: a wrapper's start tag to what follows, its end tag to what precedes.
    follows_left: bool = False


MarkupChange = SetValue | Rename | Splice


def changes_of(page: PageTree, fix: Fix) -> list[MarkupChange]:
    """Those of the markup. The edits of style sheets are placed by `patch.styles`."""
    if not (edits := [edit for edit in fix.edits if isinstance(edit, SetAttribute | Retag | Move | Remove)]):
        return []
    before, after = page.tree, page.tree.edited(fix.edits)
    splices, rewritten = list[MarkupChange](), set[Node]()
    for number in _outermost_rearranged(before, after, {e.node for e in edits if isinstance(e, Move | Remove)}):
        old = page.nodes.get(number, page.root)
        new, numbers = _as_nodes(after, number)
        pairs = _staying(old, {node: page.nodes[n] for node, n in numbers.items() if n in page.nodes})
        rewritten |= set(old.elements()) - set(pairs.values())
        splices += _splices(_tokens(old), _tokens(new), pairs)
    changes: list[MarkupChange] = []
    for number in dict.fromkeys(edit.node for edit in edits if isinstance(edit, SetAttribute | Retag)):
        if number in page.nodes and number in after and page.nodes[number] not in rewritten:
            changes += _on_element(page.nodes[number], Node.make(after[number].tag, {**after[number].attributes}, None))
    return [*changes, *splices]


def _outermost_rearranged(before: Tree, after: Tree, moved: set[int]) -> Iterator[int]:
    """The nodes whose children change, without those that stand in the markup of another such node."""
    parents = {tree.parent_of(number).number for tree in (before, after) for number in moved if number in tree}
    parents = {number for number in parents if number in before and number in after}
    for number in sorted(parents):
        if parents.isdisjoint(_markup_ancestors(before, number)):
            yield number


def _markup_ancestors(tree: Tree, number: int) -> Iterator[int]:
    """The nodes around this one, up to and including its document, shadow root or template content."""
    node = tree[number]
    while node.is_element:
        node = tree.parent_of(node.number)
        yield node.number


def _as_nodes(tree: Tree, number: int) -> tuple[Node, dict[Node, int]]:
    """A copy of the node's markup, and the number of each element in it."""
    made = {number: Node.make(tree[number].tag, {**tree[number].attributes}, None)}
    for node in list(tree.walk(number, skip=APART))[1:]:
        parent = made[tree.parent_of(node.number).number]
        if node.tag == TEXT:
            parent.add_text(node.data)
        elif node.tag != COMMENT:
            made[node.number] = Node.make(node.tag, {**node.attributes}, parent)
    return made[number], {node: own for own, node in made.items()}


def _tokens(node: Node) -> list[Token]:
    return tokens_of(node.children if node.tag.startswith("#") else [node], node)


def _staying(top: Node, same: dict[Node, Node]) -> dict[Node, Node]:
    """From each new element to its old self, for those that keep their order and their nearest staying ancestor."""
    inside = set(top.elements())
    news = [new for new, old in same.items() if old in inside]
    kept: dict[Node, Node] = {}
    olds: set[Node] = set()
    for at, _ in in_order([(at, same[new].number) for at, new in enumerate(news)]):
        new, old = news[at], same[news[at]]
        new_parent = next((kept[node] for node in new.ancestors() if node in kept), None)
        if new_parent is next((node for node in old.ancestors() if node in olds), None):
            kept[new] = old
            olds.add(old)
    return kept


def _on_element(old: Node, new: Node) -> Iterator[MarkupChange]:
    if old.tag != new.tag:
        yield Rename(old, new.spelled.get(new.tag, new.tag))
    for slot in {**old.slots, **new.slots}:
        if not _same(slot[0], old.slots.get(slot), value := new.slots.get(slot)):
            yield SetValue(old, slot, value, new.spelled.get(slot[0], slot[0]))


def anchored_at(target: Node, change: MarkupChange) -> MarkupChange:
    """Anchors an insertion beside the finding's element at that element. Its neighbour may come from another loop."""
    if not isinstance(change, Splice) or change.old:
        return change
    if change.right == Token("open", target):
        return replace(change, left=None, follows_left=False)
    if change.left == Token("close", target):
        return replace(change, right=None, follows_left=True)
    return change


def nodes_of(change: MarkupChange) -> list[Node]:
    """The elements of the page that a change is made on, or beside."""
    if not isinstance(change, Splice):
        return [change.node]
    return [token.node for token in change.old or (change.left, change.right) if token]


def _same(name: str, one: str | None, other: str | None) -> bool:
    if one is None or other is None:
        return one is other
    if name == "style":
        return comparable_value(name, one) == comparable_value(name, other)
    return one.replace("\r\n", "\n") == other


def _splices(olds: list[Token], news: list[Token], pairs: dict[Node, Node]) -> Iterator[Splice]:
    """Compares the stretches between the tags of the elements that stay."""
    paired = set(pairs.values())
    old_stops = [i for i, token in enumerate(olds) if token.kind != "word" and token.node in paired]
    new_stops = [j for j, token in enumerate(news) if token.kind != "word" and token.node in pairs]
    i = j = 0
    for old_stop, new_stop in zip([*old_stops, len(olds)], [*new_stops, len(news)], strict=True):
        # Tags that are not paired never count as equal, so that what is taken out or put in is balanced.
        before = [token.key if token.kind == "word" else token for token in olds[i:old_stop]]
        after = [token.key if token.kind == "word" else token for token in news[j:new_stop]]
        steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if before != after else []
        for step, i1, i2, j1, j2 in steps:
            if step != "equal":
                left = olds[i + i1 - 1] if i + i1 else None
                right = olds[i + i2] if i + i2 < len(olds) else None
                gap = news[j + j2].gap if j + j2 < len(news) else ""
                yield from _sided(Splice(left, right, (*olds[i + i1 : i + i2],), (*news[j + j1 : j + j2],), gap))
        i, j = old_stop + 1, new_stop + 1


def _sided(splice: Splice) -> Iterator[Splice]:
    """Decides which neighbour an insertion belongs to. End tags of earlier wrappers are split off, and go left."""
    if splice.old:
        yield splice
        return
    left, right, new = splice.left, splice.right, splice.new
    opened = {token.node for token in new if token.kind == "open"}
    closed = {token.node for token in new if token.kind == "close"}
    cut = max((at + 1 for at, token in enumerate(new) if token.kind == "close" and token.node not in opened), default=0)
    if cut:
        yield replace(splice, new=new[:cut], gap="" if new[cut:] else splice.gap, follows_left=True)
    if not new[cut:]:
        return
    if left is None or right is None or opened - closed:
        follows_left = right is None
    elif right.gap and bool(new[cut].gap) != bool(splice.gap):
        follows_left = not new[cut].gap
    else:
        follows_left = left.kind != "word" or right.kind != "close"
    yield replace(splice, new=new[cut:], follows_left=follows_left)
