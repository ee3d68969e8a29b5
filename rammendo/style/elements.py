"""Kinds of element, by their markup."""

from rammendo.model.tree import TreeNode

CONTROLS = frozenset({"button", "input", "select", "textarea"})


def is_link(node: TreeNode) -> bool:
    return node.tag in ("a", "area") and "href" in node.attributes


def is_focusable(node: TreeNode) -> bool:
    return is_link(node) or node.tag in CONTROLS or node.tag == "summary" or "tabindex" in node.attributes
