"""What a fix changes, as the smallest steps: set an attribute, rename an element, put in or take out tags and words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rammendo.model.markup import VOID
from rammendo.patch.parse.page import Node, Token, tokens_of
from rammendo.patch.parse.values import Slot, comparable_value

# Past this many comparisons, only elements that are written alike are paired.
TABLE_CELLS = 250_000


@dataclass(frozen=True)
class Set:
    node: Node
    slot: Slot
    # None takes it away.
    value: str | None
    spelled: str = ""


@dataclass(frozen=True)
class Rename:
    node: Node
    tag: str


@dataclass(frozen=True)
class Splice:
    """`old` gives way to `new`, between two tokens of the page. At the fixed element's edge, one of them is None."""

    left: Token | None
    right: Token | None
    old: tuple[Token, ...]
    new: tuple[Token, ...]
    # The white space that AFTER has behind `new`.
    gap: str = ""
    # Which neighbour an insertion belongs to: a wrapper's start tag to what follows, its end tag to what precedes.
    follows_left: bool = False


Change = Set | Rename | Splice


def changes_between(target: Node, after: Node) -> list[Change]:
    pairs = _nested_alike(_pair(list(target.elements()), list(after.elements())), target)
    changes: list[Change] = []
    for new, old in pairs.items():
        if old.tag != new.tag:
            changes.append(Rename(old, new.spelled.get(new.tag, new.tag)))
        for slot in {**old.slots, **new.slots}:
            before, value = old.slots.get(slot), new.slots.get(slot)
            if not _same(slot[0], before, value):
                changes.append(Set(old, slot, value, new.spelled.get(slot[0], slot[0])))
    return [*changes, *_splices(tokens_of([target], target), tokens_of(after.children, after), pairs)]


def _same(name: str, one: str | None, other: str | None) -> bool:
    if one is None or other is None:
        return one is other
    if name == "style":
        return comparable_value(name, one) == comparable_value(name, other)
    return one.replace("\r\n", "\n") == other


def _text(node: Node) -> str:
    return "".join(inner.own_text for inner in node.elements())


def _likeness(old: Node, new: Node, same_text: bool) -> float:
    if (old.tag in VOID) != (new.tag in VOID):
        return 0
    shared = len(set(old.signature[1]) & set(new.signature[1]))
    attributes = shared and 5 * shared / len(old.attributes) + shared / len(new.attributes)
    evidence = 4 * (old.tag == new.tag) + attributes + 3 * same_text
    return evidence and evidence + (old.signature == new.signature) + (old.own_text == new.own_text) / 2


def _pair(olds: list[Node], news: list[Node]) -> dict[Node, Node]:
    """From each element of AFTER to the one that it is an edit of: the likest pairing that keeps their order."""
    if len(olds) * len(news) > TABLE_CELLS:
        keys = [[(node.signature, node.own_text) for node in side[1:]] for side in (olds, news)]
        blocks = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_matching_blocks()
        pairs = {news[1 + j + step]: olds[1 + i + step] for i, j, size in blocks for step in range(size)}
        twin = next((new for new in news if new not in pairs and new.signature == olds[0].signature), news[0])
        return dict(sorted({**pairs, twin: olds[0]}.items(), key=lambda pair: pair[1].number))
    texts = {node: _text(node) for node in (*olds, *news)}
    scores = [[_likeness(old, new, bool(texts[old]) and texts[old] == texts[new]) for new in news] for old in olds]
    if news and not any(scores[0]) and (olds[0].tag in VOID) == (news[0].tag in VOID):
        scores[0][0] = 0.1
    best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
    for i in reversed(range(len(olds))):
        for j in reversed(range(len(news))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + scores[i][j])
    pairs, i, j = {}, 0, 0
    while i < len(olds) and j < len(news):
        if scores[i][j] and best[i][j] == best[i + 1][j + 1] + scores[i][j]:
            pairs[news[j]] = olds[i]
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


def _nested_alike(pairs: dict[Node, Node], target: Node) -> dict[Node, Node]:
    """An element that moves to another parent is taken out in one place and written anew in the other."""
    kept: dict[Node, Node] = {}
    olds: set[Node] = set()
    for new, old in pairs.items():
        new_parent = next((kept[node] for node in new.ancestors() if node in kept), None)
        if old is target or new_parent is next((node for node in old.ancestors() if node in olds), None):
            kept[new] = old
            olds.add(old)
    return kept


def _splices(olds: list[Token], news: list[Token], pairs: dict[Node, Node]) -> Iterator[Splice]:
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
