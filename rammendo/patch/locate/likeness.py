"""Whether a source element's start tag can have rendered a page's."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rammendo.patch.edit.changes import MarkupChange, Rename, SetValue
from rammendo.patch.parse.page import Node, Signature
from rammendo.patch.parse.source import Element, SourceLanguage
from rammendo.patch.parse.values import HOLE, AttributeSlot, can_render, comparable, comparable_value

# What frameworks add of their own accord.
GENERATED = re.compile(
    r"data-(v-\w+|reactroot|svelte-h|astro-[\w-]+)=|(value|checked|selected)=|class=(svelte|s)-[\w-]+"
)
COLOUR = re.compile(r"rgb\([\d,]+\)")


class KnownChanges:
    """What the run's fixes change. Matching ignores these, so that source which is patched already is still found."""

    def __init__(self, changes: Iterable[MarkupChange] = ()) -> None:
        self.values: dict[Signature, set[tuple[AttributeSlot, str | None]]] = defaultdict(set)
        self.tags: dict[Signature, set[str]] = defaultdict(set)
        self.elements: set[Signature] = set()
        self.words: set[str] = set()
        for change in changes:
            if isinstance(change, SetValue):
                value = None if change.value is None else comparable_value(change.slot[0], change.value)
                self.values[change.node.signature].add((change.slot, value))
            elif isinstance(change, Rename):
                self.tags[change.node.signature].add(change.tag.lower())
            else:
                tokens = (*change.old, *change.new)
                self.elements |= {token.node.signature for token in tokens if token.kind == "open"}
                self.words |= {comparable(token.word) for token in tokens if token.kind == "word"}
        self.names = {slot[0] for values in self.values.values() for slot, _ in values}

    def without_words(self, text: str) -> str:
        for word in sorted(self.words, key=lambda word: (-len(word), word)):
            text = text.replace(word, "")
        return text

    def tags_for(self, node: Node) -> set[str]:
        return {node.tag, *self.tags.get(node.signature, ())}


def same_tag(element: Element, node: Node, known: KnownChanges) -> bool:
    return can_render(element.tag, node.tag) or element.tag in known.tags.get(node.signature, ())


def agreement(element: Element, node: Node, known: KnownChanges) -> int | None:
    """How many of the node's values the source spells out, or None if it cannot have rendered them."""
    if not same_tag(element, node, known):
        return None
    allowed, hits = known.values.get(node.signature, set()), 0
    for slot, (attribute, part) in element.slots.items():
        pattern, value = comparable_value(slot[0], part.value), node.slots.get(slot)
        if value is not None and can_render(pattern, comparable_value(slot[0], value)):
            # An asset's name in the value is a hit. Its absence is no miss: a build may inline the file, or rename it.
            if pattern != HOLE or (attribute.asset and attribute.asset in value):
                hits += 1
        elif (slot, pattern) in allowed:
            if value is not None:
                hits += 1
        elif not attribute.optional and not _may_differ(element, slot[0], pattern, value):
            return None
    for slot in node.slots.keys() - element.slots.keys():
        if (slot, None) in allowed:
            hits += 1
        elif not _may_add(element, slot):
            return None
    return hits


def _may_differ(element: Element, name: str, pattern: str, value: str | None) -> bool:
    """Whether the source can have rendered the element, although the page has another value or none."""
    if value is None and pattern == HOLE:
        return True
    if not element.document.language.is_component:
        return False
    if name == "style":
        # Styles that a framework sets come back respelt by the browser, so only colours can be compared.
        return not (value and COLOUR.fullmatch(pattern))
    return name in ("value", "checked", "selected", "muted")  # frameworks set these as properties


def _may_add(element: Element, slot: AttributeSlot) -> bool:
    language, written = element.document.language, element.named(slot[0])
    if element.spread or any(attribute.computed for attribute in written):
        return True
    if not language.is_component:
        return False
    # Vue hands a component's class, style and id on to its root element.
    is_root = language is SourceLanguage.VUE and element.parent is not None and element.parent.tag == "#root"
    return (
        bool(GENERATED.fullmatch("=".join(slot)))
        or (slot[0] == "style" and bool(written))
        or (is_root and slot[0] in ("class", "style", "id"))
    )
