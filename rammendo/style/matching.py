"""Matches selectors against a frozen tree, as it is or with some states switched on."""

import re
from collections.abc import Callable, Iterator, Sequence

from rammendo.model.fix import DOCUMENT
from rammendo.model.tree import CONTENT, SHADOW, TEXT, Tree, TreeNode
from rammendo.style.selectors import Selector, Simple, parse_selectors

NTH = re.compile(r"(?:([+-]?\d*)n)?([+-]?\d+)?")
CONTROLS = frozenset({"button", "input", "select", "textarea"})
AT_REST = frozenset[str]()
VALUE_TESTS: dict[str, Callable[[str, str], bool]] = {
    "": lambda value, wanted: True,
    "=": str.__eq__,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
    "^=": lambda value, wanted: bool(wanted) and value.startswith(wanted),
    "$=": lambda value, wanted: bool(wanted) and value.endswith(wanted),
    "*=": lambda value, wanted: bool(wanted) and wanted in value,
}


def is_link(node: TreeNode) -> bool:
    return node.tag in ("a", "area") and "href" in node.attributes


def is_focusable(node: TreeNode) -> bool:
    return is_link(node) or node.tag in CONTROLS or node.tag == "summary" or "tabindex" in node.attributes


class SelectorMatcher:
    """A state that is switched on holds for every element that could be in it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._classes: dict[int, frozenset[str]] = {}
        self._siblings: dict[tuple[int, str | None], list[TreeNode]] = {}
        self._places: dict[tuple[int, str | None], int] = {}
        self._reached: dict[tuple[Selector, int, int, frozenset[str]], bool] = {}

    def select(self, text: str, root: int = DOCUMENT) -> list[int]:
        selectors = parse_selectors(text)
        inside = self.tree.elements(root, (CONTENT, SHADOW))
        return [node.number for node in inside if any(self.matches(one, node) for one in selectors)]

    def matches(self, selector: Selector, node: TreeNode, on: frozenset[str] = AT_REST, host: bool = False) -> bool:
        """With `host`, the node is seen from inside its own shadow root."""
        if host:
            return len(selector.compounds) == 1 and self._is_host(selector.compounds[0][1], node, on)
        return self._from(selector, len(selector.compounds) - 1, node, on)

    def classes(self, node: TreeNode) -> frozenset[str]:
        if node.number not in self._classes:
            self._classes[node.number] = frozenset(node.classes)
        return self._classes[node.number]

    def place(self, node: TreeNode, tag: str | None = None) -> tuple[int, Sequence[TreeNode]]:
        """Its index among its sibling elements, or among those with the tag, and those siblings."""
        parent = self.tree.parent_of(node.number)
        if (parent.number, tag) not in self._siblings:
            children = (self.tree[child] for child in parent.children)
            found = [child for child in children if child.is_element and tag in (None, child.tag)]
            self._siblings[parent.number, tag] = found
            self._places.update({(child.number, tag): index for index, child in enumerate(found)})
        return self._places[node.number, tag], self._siblings[parent.number, tag]

    def _from(self, selector: Selector, at: int, node: TreeNode, on: frozenset[str]) -> bool:
        combinator, compound = selector.compounds[at]
        subject = at == len(selector.compounds) - 1
        for simple in compound:
            if not self._has(simple, node, on) and not (
                on and simple.switch in on and _can_switch(simple, compound, node, subject)
            ):
                return False
        if at == 0:
            return True
        if combinator in " ~":
            return self._reaches(selector, at - 1, node, on, combinator)
        return self._step(selector, at - 1, self._next_to(node, combinator), on)

    def _next_to(self, node: TreeNode, combinator: str) -> TreeNode | None:
        if combinator in " >":
            return self.tree.parent_of(node.number) if node.is_element else None
        index, siblings = self.place(node)
        return siblings[index - 1] if index else None

    def _step(self, selector: Selector, at: int, node: TreeNode | None, on: frozenset[str]) -> bool:
        if node is not None and node.tag == SHADOW:
            return at == 0 and self._is_host(selector.compounds[0][1], self.tree.parent_of(node.number), on)
        return node is not None and node.is_element and self._from(selector, at, node, on)

    def _reaches(self, selector: Selector, at: int, node: TreeNode, on: frozenset[str], combinator: str) -> bool:
        """Whether an ancestor or an earlier sibling matches. Remembered, or a long list would take quadratic time."""
        passed, found = [], False
        other = self._next_to(node, combinator)
        while other is not None and not found:
            if (key := (selector, at, other.number, on)) in self._reached:
                found = self._reached[key]
                break
            passed.append(key)
            found, other = self._step(selector, at, other, on), self._next_to(other, combinator)
        self._reached.update(dict.fromkeys(passed, found))
        return found

    def _is_host(self, compound: tuple[Simple, ...], node: TreeNode, on: frozenset[str]) -> bool:
        def fits(simple: Simple) -> bool:
            seen = [node, *(self.tree.ancestors(node.number) if simple.name == "host-context" else ())]
            return not simple.inner or any(self.matches(one, other, on) for one in simple.inner for other in seen)

        return bool(compound) and all(s.kind == "pseudo" and s.name.startswith("host") and fits(s) for s in compound)

    def _has(self, simple: Simple, node: TreeNode, on: frozenset[str]) -> bool:
        match simple.kind:
            case "class":
                return simple.name in self.classes(node)
            case "tag":
                return simple.name == node.tag.lower()
            case "id":
                return simple.name == node.attributes.get("id")
            case "attribute":
                if (value := node.attributes.get(simple.name)) is None:
                    return False
                pair = (value.lower(), simple.value.lower()) if simple.any_case else (value, simple.value)
                return VALUE_TESTS[simple.operator](*pair)
        return simple.kind == "pseudo" and self._is(simple, node, on)

    def _is(self, simple: Simple, node: TreeNode, on: frozenset[str]) -> bool:
        name, attributes = simple.name, node.attributes
        match name:
            case "is" | "where" | "-webkit-any":
                return any(self.matches(one, node, on) for one in simple.inner)
            case "not":
                return not any(self.matches(one, node, on) for one in simple.inner)
            case "has":
                return any(self.matches(one, other, on) for one in simple.inner for other in self._related(one, node))
            case "root" | "scope":
                return node.parent == DOCUMENT
            case "link" | "any-link" | "-webkit-any-link":
                return is_link(node)
            case "disabled" | "required" | "open":
                return name in attributes
            case "enabled":
                return node.tag in CONTROLS and "disabled" not in attributes
            case "checked":
                return bool(node.state.get("checked", "checked" in attributes))
            case "defined":
                return "-" not in node.tag or bool(node.state.get("defined"))
            case "placeholder-shown":
                return "placeholder" in attributes and not node.state.get("value", attributes.get("value"))
            case "empty":
                return not any(self.tree[child].is_element or self.tree[child].tag == TEXT for child in node.children)
            case "lang" | "dir":
                chain = (other.attributes.get(name) for other in [node, *self.tree.ancestors(node.number)])
                return VALUE_TESTS["|="](next(filter(None, chain), "ltr").lower(), simple.value.strip("\"'").lower())
        return name.endswith(("-child", "-of-type")) and self._is_nth(simple, node)

    def _related(self, relative: Selector, node: TreeNode) -> Iterator[TreeNode]:
        """The elements that an argument of :has() could match."""
        combinator = relative.compounds[0][0]
        if combinator in " >":
            starts = [self.tree[child] for child in node.children if self.tree[child].is_element]
        else:
            index, siblings = self.place(node)
            starts = list(siblings[index + 1 : index + 2 if combinator == "+" else None])
        deep = combinator == " " or len(relative.compounds) > 1
        for start in starts:
            yield from self.tree.elements(start.number, (CONTENT, SHADOW)) if deep else [start]

    def _is_nth(self, simple: Simple, node: TreeNode) -> bool:
        index, siblings = self.place(node, node.tag if simple.name.endswith("type") else None)
        if simple.name.startswith("only"):
            return len(siblings) == 1
        position = len(siblings) - index if "last" in simple.name else index + 1
        written = simple.value.lower().replace(" ", "") or "1"
        if not (formula := NTH.fullmatch({"odd": "2n+1", "even": "2n"}.get(written, written))):
            return False
        step = 0 if formula[1] is None else int({"": "1", "+": "1", "-": "-1"}.get(formula[1], formula[1]))
        rest = position - int(formula[2] or 0)
        return rest == 0 if step == 0 else rest % step == 0 and rest // step >= 0


def _can_switch(simple: Simple, compound: tuple[Simple, ...], node: TreeNode, subject: bool) -> bool:
    if simple.kind == "pseudo":
        if simple.name in ("focus", "focus-visible"):
            return is_focusable(node)
        return {"visited": is_link(node), "checked": node.tag == "input"}.get(simple.name, True)
    if simple.is_theme:
        return node.tag in ("html", "body")
    # `.active` alone says nothing of which elements get the class. `.tab.active` and `.active > .tab` do.
    return not subject or any(other.kind != "pseudo" and not other.switch for other in compound)
