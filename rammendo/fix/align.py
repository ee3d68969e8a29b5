"""Pairs the elements of a replacement with those of the page that they are edits of."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rammendo.model.markup import VOID
from rammendo.model.tree import Tree, TreeNode

# With more pairs to compare than this, equal elements are paired first, and then the stretches between them.
QUICK_TABLE = 2_500
# A stretch with more pairs than this is not compared.
LARGEST_TABLE = 250_000
# What each sign that two elements are the same adds to their likeness.
SAME_TAG, SAME_TEXT, KEEPS_ALL_ATTRIBUTES, ADDS_NO_ATTRIBUTES = 4, 3, 5, 1
# These only choose between candidates that have one of those signs.
SAME_START_TAG, SAME_OWN_TEXT, AS_MANY_CHILDREN = 1, 0.5, 0.25


@dataclass(frozen=True)
class Profile:
    number: int
    tag: str
    attributes: frozenset[tuple[str, str]]
    own_text: str
    text: str
    children: int

    @classmethod
    def of(cls, tree: Tree, node: TreeNode) -> "Profile":
        own_text, text = (words.replace(" ", "") for words in (tree.own_text(node.number), tree.text(node.number)))
        children = sum(tree[child].is_element for child in node.children)
        return cls(node.number, node.tag, frozenset(node.attributes.items()), own_text, text, children)

    @property
    def signature(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.tag, self.attributes


def align(olds: Sequence[Profile], news: Sequence[Profile]) -> dict[int, int]:
    """From each new element to its old one. Both lists are in document order."""
    pairs = dict(_in_order(olds, news) if len(olds) * len(news) <= QUICK_TABLE else _around_equals(olds, news))
    # An unpaired new element with the start tag of an unpaired old one is that element, moved.
    taken, waiting = set(pairs.values()), defaultdict[object, deque[int]](deque)
    for old in olds:
        if old.number not in taken:
            waiting[old.signature].append(old.number)
    for new in news:
        if new.number not in pairs and waiting[new.signature]:
            pairs[new.number] = waiting[new.signature].popleft()
    return pairs


def can_become(old: str, new: str) -> bool:
    """Whether an edit can change one tag to the other. Their content must be parsed in the same way."""
    if old == new:
        return True
    return (old in VOID) == (new in VOID) and {old, new}.isdisjoint({"template", "script", "svg", "math"})


def _likeness(old: Profile, new: Profile) -> float:
    if not can_become(old.tag, new.tag):
        return 0
    score: float = SAME_TAG if old.tag == new.tag else 0
    if shared := len(old.attributes & new.attributes):
        score += KEEPS_ALL_ATTRIBUTES * shared / len(old.attributes) + ADDS_NO_ATTRIBUTES * shared / len(new.attributes)
    if old.text and old.text == new.text:
        score += SAME_TEXT
    return score + _tie_break(old, new) if score else 0


def _tie_break(old: Profile, new: Profile) -> float:
    score = 0.0
    if old.signature == new.signature:
        score += SAME_START_TAG
    if old.own_text == new.own_text:
        score += SAME_OWN_TEXT
    if old.children == new.children:
        score += AS_MANY_CHILDREN
    return score


def _in_order(olds: Sequence[Profile], news: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """The pairing with the greatest total likeness, among those that keep the order."""
    scores = [[_likeness(old, new) for new in news] for old in olds]
    best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
    for i in reversed(range(len(olds))):
        for j in reversed(range(len(news))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + scores[i][j])
    i = j = 0
    while i < len(olds) and j < len(news):
        if scores[i][j] and best[i][j] == best[i + 1][j + 1] + scores[i][j]:
            yield news[j].number, olds[i].number
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1


def _around_equals(olds: Sequence[Profile], news: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    before, after = ([(one.signature, one.text) for one in side] for side in (olds, news))
    for step, i1, i2, j1, j2 in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if step == "equal":
            yield from ((new.number, old.number) for old, new in zip(olds[i1:i2], news[j1:j2], strict=True))
        elif (i2 - i1) * (j2 - j1) <= LARGEST_TABLE:
            yield from _in_order(olds[i1:i2], news[j1:j2])
