"""What a frozen page shows: its headings, its landmarks and its links in running text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rammendo.model.fix import DOCUMENT
from rammendo.model.markup import BLOCKS
from rammendo.model.tree import CONTENT, RAW_TEXT, TEXT, Tree, TreeNode
from rammendo.style.cascade import Cascade
from rammendo.style.elements import is_link
from rammendo.style.naming import PLAIN_NAME, plain_classes
from rammendo.style.syntax import escaped

# The rules that bear on the questions below.
LAYOUT = re.compile(r"display|visibility|text-decoration|list-style", re.IGNORECASE)
NEVER_SHOWN = frozenset({"head", "template", "link", "meta", "datalist", *RAW_TEXT} - {"iframe"})
LANDMARK_TAGS = {
    "main": "main", "nav": "navigation", "aside": "complementary", "header": "banner", "footer": "contentinfo",
    "search": "search", "section": "region", "form": "form",
}  # fmt: skip
SECTIONING = frozenset({"article", "aside", "main", "nav", "section"})


@dataclass(frozen=True)
class Heading:
    node: TreeNode
    level: int
    text: str


def role_of(node: TreeNode) -> str:
    return next(iter(node.attributes.get("role", "").lower().split()), "")


def landmark_of(tree: Tree, node: TreeNode) -> str | None:
    if role := role_of(node):
        return role if role in LANDMARK_TAGS.values() else None
    if node.tag in ("section", "form") and not node.attributes.keys() & {"aria-label", "aria-labelledby", "title"}:
        return None
    if node.tag in ("header", "footer") and any(
        above.tag in SECTIONING or role_of(above) == "main" for above in tree.ancestors(node.number)
    ):
        return None
    return LANDMARK_TAGS.get(node.tag)


def is_announced(cascade: Cascade, node: TreeNode) -> bool:
    """Going by the element alone, and not by its ancestors."""
    display, attributes = cascade.keyword(node.number, "display"), node.attributes
    closed = ("hidden" in attributes or (node.tag == "dialog" and "open" not in attributes)) and not display
    silenced = attributes.get("aria-hidden") == "true" or "inert" in attributes
    return not (node.tag in NEVER_SHOWN or display == "none" or closed or silenced)


def headings(cascade: Cascade) -> Iterator[Heading]:
    """Those that a screen reader lists, in order."""
    tree = cascade.tree
    for node in tree.elements():
        by_tag = re.fullmatch(r"h([1-6])", node.tag)
        if role_of(node) == "heading" or (by_tag and not role_of(node)):
            shown = all(is_announced(cascade, one) for one in (node, *tree.ancestors(node.number)))
            if shown and cascade.keyword(node.number, "visibility") not in ("hidden", "collapse"):
                given = node.attributes.get("aria-level", "")
                level = int(given) if re.fullmatch("[1-9]", given) else int(by_tag[1]) if by_tag else 2
                yield Heading(node, level, tree.text(node.number))


def prose_around(cascade: Cascade, link: TreeNode) -> TreeNode | None:
    """The block whose running text holds the link, as axe's link-in-text-block decides it."""
    block = next((one for one in cascade.tree.ancestors(link.number) if _is_block(cascade, one)), None)
    inline = not _is_block(cascade, link) and cascade.tree.text(link.number)
    return block if block and inline and _is_mostly_prose(cascade, block.number) else None


def _is_block(cascade: Cascade, node: TreeNode) -> bool:
    display = cascade.keyword(node.number, "display")
    return display not in ("inline", "contents") if display else node.tag in BLOCKS


@lru_cache(maxsize=8)
def _is_mostly_prose(cascade: Cascade, block: int) -> bool:
    tree, lead, stack = cascade.tree, 0, list(cascade.tree[block].children)
    while stack:
        node = tree[stack.pop()]
        if node.tag == TEXT:
            lead += len(" ".join(node.data.split()))
        elif is_link(node):
            lead -= len(tree.text(node.number))
        elif node.is_element and is_announced(cascade, node) and not _is_block(cascade, node):
            stack += node.children
    return lead > 0


def prose_link_selector(tree: Tree, link: TreeNode) -> str:
    """Matches the link and its like, but no button or menu item."""
    classes = plain_classes(link)[:2]
    own = "a:not([class])" if "class" not in link.attributes else ".".join(["a", *classes])
    steps = [own]
    for above in tree.ancestors(link.number):
        if tree.root_of(above.number) != tree.root_of(link.number):
            break
        name = above.attributes.get("id", "")
        mark = next((f".{one}" for one in plain_classes(above)), f"#{name}" if PLAIN_NAME.fullmatch(name) else "")
        if above.tag in ("p", "dd", "blockquote", "figcaption", "footer", "body") or mark:
            steps.append(escaped(above.tag) + (mark if above.tag != "p" else ""))
            break
        steps.append(escaped(above.tag))
    return " > ".join(reversed(steps))


def body_of(tree: Tree) -> TreeNode | None:
    return next((node for node in tree.elements(DOCUMENT, (CONTENT, "head")) if node.tag == "body"), None)
