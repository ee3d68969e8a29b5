"""Pairs the elements of a static file with those of the page that a browser made of it.

Scripts and later edits make the two differ. Elements that look alike are paired in order, and only where both sides
have equally many between the same neighbours. If a script has cloned one, the original is unknown, and none is paired.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any

from rammendo.patch.locate.likeness import KnownChanges, agreement
from rammendo.patch.locate.order import in_order
from rammendo.patch.parse.page import Node
from rammendo.patch.parse.source import Element
from rammendo.patch.parse.values import AttributeSlot, ascii_only, can_render, comparable_value

Either = Node | Element
Key = Callable[[Either], Hashable]
ONE_OF_A_KIND = ("html", "head", "body")


def _exact(item: Either) -> Hashable:
    return item.signature, item.own_text


def _in_parent(item: Either) -> Hashable:
    return _exact(item), item.parent and item.parent.tag[0] != "#" and item.parent.signature


def _by_id(item: Either) -> Hashable:
    """An element with no id is its own key, and so matches nothing."""
    return item.tag if item.tag in ONE_OF_A_KIND else (item.tag, dict(item.signature[1]).get("id") or item)


def align(elements: list[Element], nodes: list[Node], known: KnownChanges) -> dict[Node, Element]:
    def steady(item: Either) -> tuple[tuple[str, str], ...]:
        """Leaves out what a fix or a wrong encoding can change."""
        return tuple((name, ascii_only(value)) for name, value in item.signature[1] if name not in known.names)

    keys: list[Key] = [
        _in_parent,
        _exact,
        lambda item: (item.tag, steady(item), ascii_only(item.own_text)),
        lambda item: (steady(item), ascii_only(item.own_text)),
        _by_id,
        lambda item: (item.tag, steady(item)),
        # For an element to which a script has added attributes or classes.
        lambda item: (item.tag, ascii_only(item.own_text)),
    ]

    def fits(element: Element, node: Node) -> bool:
        if _by_id(element) == _by_id(node):
            ours, theirs = dict(steady(element)), dict(steady(node))
            return all(can_render(ours.get(name, ""), theirs.get(name, "")) for name in ("src", "href"))
        if ascii_only(element.own_text) != ascii_only(node.own_text) and letters(element) != letters(node):
            return False
        if element.signature == node.signature or agreement(element, node, known) is not None:
            return True
        is_telling = bool(element.own_text or element.slots)
        return is_telling and element.tag == node.tag and _has_all(node, element, known.names)

    def letters(item: Either) -> list[str]:
        """Of all the text inside it, which stays the same when a fix wraps some of it."""
        return sorted("".join(ascii_only(known.without_words(inner.own_text)) for inner in item.elements()))

    pairs: dict[Node, Element] = {}
    stretches = [(elements, nodes)]
    while stretches:
        ours, theirs = stretches.pop()
        anchors = next(filter(None, (_anchors(ours, theirs, key, fits) for key in keys)), []) if ours and theirs else []
        i = j = 0
        for at, to in anchors:
            pairs[theirs[to]] = ours[at]
            stretches.append((ours[i:at], theirs[j:to]))
            i, j = at + 1, to + 1
        if anchors:
            stretches.append((ours[i:], theirs[j:]))
    return _with_moved_rows(pairs, elements, nodes)


def _with_moved_rows(pairs: dict[Node, Element], elements: list[Element], nodes: list[Node]) -> dict[Node, Element]:
    """A script that sorts rows leaves their text as it was, so a row with unique text can be followed."""

    def rows(items: Iterable[Either]) -> dict[Hashable, list[Any]]:
        found = defaultdict[Hashable, list[Any]](list)
        for item in (item for item in items if item.tag in ("tr", "li")):
            found[tuple((inner.tag, inner.own_text) for inner in item.elements())].append(item)
        return found

    written, moved = rows(elements), dict[Node, Element]()
    for key, (row, *twins) in rows(nodes).items():
        if not twins and len(written.get(key, ())) == 1 and any(inner.own_text for inner in row.elements()):
            own = dict(zip(row.elements(), written[key][0].elements(), strict=True))
            if all(_has_all(node, element) for node, element in own.items()):
                moved |= own
    taken = set(moved.values())
    return {node: element for node, element in pairs.items() if element not in taken} | moved


def _has_all(node: Node, element: Element, changed: Collection[str] = ()) -> bool:
    """Whether the node has all the attributes, classes and styles that are written.

    A script may have added more, or moved a value to a data attribute, as tooltips do with a title.
    """
    moved = {comparable_value(name, value) for name, value in node.attributes.items() if name.startswith("data-")}

    def has(slot: AttributeSlot, written: str) -> bool:
        if slot[0] == "value" and node.attributes.get("type") == "password":
            return True  # a scan masks it
        is_there = slot in node.slots and can_render(written, comparable_value(slot[0], node.slots[slot]))
        return is_there or (bool(written) and written in moved)

    return all(
        has((name, key), comparable_value(name, part.value))
        for (name, key), (_, part) in element.slots.items()
        if name == "class" or name not in changed
    )


def _anchors(
    elements: list[Element], nodes: list[Node], key: Key, fits: Callable[[Element, Node], bool]
) -> list[tuple[int, int]]:
    """Pairs the indexes of elements whose key is unique on both sides, or else is equally common on both."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, element in enumerate(elements):
        places[key(element)][0].append(index)
    for index, node in enumerate(nodes):
        places[key(node)][1].append(index)
    even = [(ours, theirs) for ours, theirs in places.values() if len(ours) == len(theirs)]
    for groups in ([group for group in even if len(group[0]) == 1], even):
        found = [(i, j) for ours, theirs in groups for i, j in zip(ours, theirs, strict=True)]
        if found := sorted((i, j) for i, j in found if fits(elements[i], nodes[j])):
            return in_order(found)
    return []
