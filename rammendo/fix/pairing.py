"""Pairs the nodes of two frozen frames, and says where that is unsure."""

from dataclasses import dataclass
from functools import cached_property

from rammendo.fix.align import Profile, align
from rammendo.model.tree import CONTENT, SHADOW, Tree, TreeNode

ADDRESSES = ("src", "href", "id", "name")
SHOWN_WITHOUT_TEXT = ("canvas", "iframe", "img", "input", "object", "svg", "textarea", "video")
# A page that lost more elements than this, and kept less than this share, was rebuilt.
REBUILT_ELEMENTS_GONE = 20
REBUILT_KEPT_SHARE = 0.5
# Unless fewer than this many came for each that went: then a part of it was retired, perhaps with a note in its place.
REBUILT_NEW_SHARE = 0.2


@dataclass(frozen=True)
class NodePairing:
    old: Tree
    new: Tree
    # From the nodes of the new frame to their twins. Text and comments have none.
    twins: dict[int, int]

    @classmethod
    def of(cls, old: Tree, new: Tree) -> "NodePairing":
        olds, news = ([Profile.of(tree, node) for node in tree.elements(skip=())] for tree in (old, new))
        twins = align(olds, news)
        twins |= _retagged_in_place(old, new, twins)
        for number, twin in list(twins.items()):
            holders = {old[child].tag: child for child in old[twin].children if old[child].tag in (SHADOW, CONTENT)}
            twins |= {child: holders[new[child].tag] for child in new[number].children if new[child].tag in holders}
        return cls(old, new, twins)

    @classmethod
    def same(cls, tree: Tree) -> "NodePairing":
        return cls(
            tree,
            tree,
            {node.number: node.number for node in tree.walk() if node.is_element or node.tag in (SHADOW, CONTENT)},
        )

    @cached_property
    def numbering(self) -> list[int]:
        """For each node of the new frame, its twin's number or one that the old frame does not use."""
        return [self.twins.get(number, self.old.next_number + number) for number in range(self.new.next_number)]

    @cached_property
    def heirs(self) -> dict[int, int]:
        return {twin: number for number, twin in self.twins.items()}

    @cached_property
    def gone(self) -> list[TreeNode]:
        return [node for node in self.old.elements(skip=()) if node.number not in self.heirs]

    @cached_property
    def come(self) -> list[TreeNode]:
        return [node for node in self.new.elements(skip=()) if node.number not in self.twins]

    @cached_property
    def rebuilt(self) -> bool:
        """Whether most of the page gave way to something else, or to nothing. To retire a part of it is neither.

        One list of countries can have more options than the rest of its page has elements, so those do not count.
        """
        kept, gone, come = (
            sum(node.tag != "option" for node in nodes)
            for nodes in (map(self.old.__getitem__, self.heirs), self.gone, self.come)
        )
        is_mostly_gone = gone > REBUILT_ELEMENTS_GONE and kept < REBUILT_KEPT_SHARE * (kept + gone)
        is_emptied = gone > 1 and _has_content(self.old) and not _has_content(self.new)
        return is_emptied or (is_mostly_gone and come > REBUILT_NEW_SHARE * gone)

    def doubt(self, number: int) -> str | None:
        """Why it is unsure what became of an element of the old frame."""
        node, text = self.old[number], self.old.text(number)
        marks = {(name, value) for name, value in node.attributes.items() if name in ADDRESSES and value != "#"}
        if number in self.heirs:
            heir, now = self.new[self.heirs[number]], self.new.text(self.heirs[number])
            if node.tag in ("html", "body") or marks & heir.attributes.items() or (text and text in now):
                return None
            if self.rebuilt or (text and now and not node.attributes.items() & heir.attributes.items()):
                return f"the {heir.label} in its place has other text or attributes, and may be another element"
            return None
        if self.rebuilt:
            return "most of the page was rebuilt, so the element may be there in another form"
        words = node.attributes.get("alt") or text
        for other in self.come:
            if marks & other.attributes.items() or (words and words == self.new.text(other.number)):
                return f"a new {other.label} resembles it, and may have taken its place"
        return None


def _has_content(tree: Tree) -> bool:
    """Whether its main part holds anything for a visitor, apart from its title."""
    elements = list(tree.elements())
    mains = (one for one in elements if one.tag == "main" or one.attributes.get("role") == "main")
    main = next(mains, None) or next((one for one in elements if one.tag == "body"), None)
    if main is None:
        return False
    parts = (one for one in tree.elements(main.number) if one.tag not in ("h1", "noscript", "script", "style"))
    return any(one.tag in SHOWN_WITHOUT_TEXT or tree.own_text(one.number) for one in parts)


def _retagged_in_place(old: Tree, new: Tree, twins: dict[int, int]) -> dict[int, int]:
    """An empty element that has another tag now can be known only by its place, between the same neighbours."""
    found, taken = dict[int, int](), set(twins.values())
    for number, twin in twins.items():
        olds, news = (
            [tree[child] for child in tree[parent].children if tree[child].is_element]
            for tree, parent in ((old, twin), (new, number))
        )
        pairs = list(zip(olds, news, strict=True)) if len(olds) == len(news) else []
        left = [(was, now) for was, now in pairs if twins.get(now.number) != was.number]
        if all(
            was.number not in taken
            and now.number not in twins
            and (was.attributes, old.text(was.number)) == (now.attributes, new.text(now.number))
            for was, now in left
        ):
            found |= {now.number: was.number for was, now in left}
    return found
