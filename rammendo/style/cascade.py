"""Which declaration wins for an element, in any state."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from rammendo.model.css import declarations
from rammendo.model.tree import CONTENT, SHADOW, TreeNode
from rammendo.style.conditions import Screen
from rammendo.style.document import PageSheet, StyledDocument
from rammendo.style.elements import is_link
from rammendo.style.matching import Matched, Selector
from rammendo.style.sheets import CONDITIONS, QUERIES, StyleRule, layer_path
from rammendo.style.switches import AT_REST, Switch
from rammendo.style.values import INLINE, DeclarationSlot, Value, Written, slot_of

# The rules that can bear on colour. Without the others, many more elements share a style.
PAINTS = re.compile(r"(?:^|[;{\s/])(?:color|background|opacity|--)", re.IGNORECASE)
INHERITED = frozenset({"color", "color-scheme", "visibility", "list-style-type"})
SHORTHANDS = {
    "background": ("background-color", "background-image"),
    "text-decoration": ("text-decoration-line",),
    "list-style": ("list-style-type",),
}
VARIABLE = re.compile(r"var\(\s*(--[^\s,)]+)", re.IGNORECASE)
FIELD = "color: #000; background-color: #fff"
DEFAULTS = {
    "a": "color: light-dark(#00e, #9e9eff); text-decoration: underline",
    "button": "color: #000; background-color: #efefef",
    "mark": "color: #000; background-color: #ff0",
    **dict.fromkeys(("input", "select", "textarea", "dialog"), FIELD),
}
UNLAYERED = UNSCOPED = 1 << 20


class StyleState(NamedTuple):
    screen: Screen
    on: frozenset[Switch] = AT_REST


@dataclass(frozen=True, eq=False)
class Match:
    """One selector of a rule, for all the elements that it matches alike."""

    sheet: PageSheet
    rule: StyleRule
    selector: Selector
    # What decides between equal specificities: how near its scope's root is, then its sheet's place and its own.
    order: tuple[int, int, int]
    layer: int
    # A rule that comes from inside the element's shadow root loses to the others.
    from_inside: bool
    # The sets of the selector's switches under which it matches.
    when: frozenset[frozenset[Switch]]

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        return (*(at for at in self.sheet.at if at.startswith(CONDITIONS)), *self.rule.conditions)

    @cached_property
    def queries(self) -> tuple[str, ...]:
        return tuple(condition for condition in self.conditions if condition.lower().startswith(QUERIES))

    def applies_on(self, screen: Screen) -> bool:
        return all(self.sheet.holds(query, screen) for query in self.queries)

    def applies(self, state: StyleState) -> bool:
        return state.on & self.selector.switches in self.when and (not self.queries or self.applies_on(state.screen))


class ComputedStyle:
    """The style of all the elements that match the same rules under ancestors that do too."""

    def __init__(
        self,
        parent: "ComputedStyle | None",
        matches: tuple[Match, ...],
        own: tuple[Written, ...],
        registered: dict[str, str],
    ) -> None:
        """`own` holds the browser's defaults and the style attribute."""
        self.parent, self.matches, self._own, self._registered = parent, matches, own, registered
        self._declared: dict[StyleState, dict[str, Written]] = {}
        # By the places of the matches that apply. Most states leave those as they are.
        self._winners: dict[tuple[int, ...], dict[str, Written]] = {}
        self._values: dict[tuple[str, StyleState], tuple[Value | None, bool]] = {}
        self._nearest: dict[str, ComputedStyle | None] = {}

    def lineage(self) -> Iterator["ComputedStyle"]:
        """Itself, then its ancestors."""
        style: ComputedStyle | None = self
        while style:
            yield style
            style = style.parent

    @cached_property
    def _names(self) -> frozenset[str]:
        """The properties that are set on the element itself in some state."""
        written = chain(self._own, *(written_in(match.sheet, match.rule) for match in self.matches))
        return frozenset(name for one in written for name in (one.name, *SHORTHANDS.get(one.name, ())))

    def sets_any(self, names: Iterable[str]) -> bool:
        return not self._names.isdisjoint(names)

    def declared(self, state: StyleState) -> dict[str, Written]:
        """The winning declaration of each property that is set on the element itself."""
        if state not in self._declared:
            applying = tuple(index for index, match in enumerate(self.matches) if match.applies(state))
            if applying not in self._winners:
                self._winners[applying] = self._winners_among(self.matches[index] for index in applying)
            self._declared[state] = self._winners[applying]
        return self._declared[state]

    def _winners_among(self, matches: Iterable[Match]) -> dict[str, Written]:
        ranked: list[tuple[tuple[int, ...], Written]] = [
            ((written.declaration.important, 2 if written.slot else -2), written) for written in self._own
        ]
        for match in matches:
            for written in written_in(match.sheet, match.rule):
                sign = -1 if (important := written.declaration.important) else 1
                place = (-sign * match.from_inside, sign * match.layer, match.selector.specificity, *match.order)
                ranked.append(((important, *place), written))
        ranked.sort(key=lambda entry: entry[0])
        return {name: written for _, written in ranked for name in (written.name, *SHORTHANDS.get(written.name, ()))}

    def value(self, name: str, state: StyleState) -> Value | None:
        """None where nothing sets it. A longhand's value may be that of its shorthand."""
        inherited = name in INHERITED or name.startswith("--")
        style: ComputedStyle | None = self
        while style and (style := style._nearest_setting(name) if inherited else style):
            if (name, state) not in style._values:
                style._values[name, state] = None, False  # so a custom property that names itself has no value
                style._values[name, state] = style._own_value(name, state, inherited)
            found, inherits = style._values[name, state]
            if not inherits:
                return found
            style = style.parent
        initial = declarations(f"{name}: {self._registered[name]}") if name in self._registered else ()
        return Value(Written(initial[0])) if initial else None

    def _nearest_setting(self, name: str) -> "ComputedStyle | None":
        if name not in self._nearest:
            self._nearest[name] = next((style for style in self.lineage() if name in style._names), None)
        return self._nearest[name]

    def keyword(self, name: str, state: StyleState) -> str:
        value = self.value(name, state)
        return value.text().strip().lower() if value else ""

    def _own_value(self, name: str, state: StyleState, inherited: bool) -> tuple[Value | None, bool]:
        """The value, or whether the parent's is taken."""
        if name not in self._names or not (written := self.declared(state).get(name)):
            return None, inherited
        used = ((other, self.value(other, state)) for other in VARIABLE.findall(written.declaration.value))
        value = Value(written, tuple((other, found) for other, found in used if found))
        match value.text().strip().lower():
            case "inherit":
                return None, True
            case "currentcolor" if name == "color":
                return None, True
            case "initial":
                return None, False
            case "" | "unset" | "revert" | "revert-layer":
                return None, inherited
        return value, False


@lru_cache(maxsize=20_000)
def written_in(sheet: PageSheet, rule: StyleRule) -> tuple[Written, ...]:
    return tuple(Written(one, slot_of(rule, one.name), sheet, rule) for one in rule.declarations)


class Cascade:
    def __init__(self, document: StyledDocument, declaring: re.Pattern[str] | None = None) -> None:
        """`declaring` keeps only the rules whose text it finds."""
        self.document, self.tree, self.rest = document, document.tree, StyleState(document.screen)
        self._declaring = declaring
        self._added: Sequence[PageSheet] = ()
        self._base: Cascade | None = None
        self._matched: dict[int, dict[int, list[Match]]] = {}
        self._styles: dict[int, ComputedStyle] = {}
        self._shared: dict[object, ComputedStyle] = {}
        self._layers: dict[int, dict[tuple[str, ...], int]] = {}
        self._slots: dict[int, dict[str, int]] = {}

    def with_added(self, sheets: Sequence[PageSheet]) -> "Cascade":
        """With these after the last sheet of every root. Only they are matched, and untouched styles are shared."""
        if not sheets:
            return self
        later = Cascade(self.document, self._declaring)
        later._added, later._base, later._shared = sheets, self, self._shared
        return later

    def style(self, number: int) -> ComputedStyle:
        pending, at = [], self.tree[number]
        while at.is_element and at.number not in self._styles:
            pending.append(at)
            at = self._drawn_in(at)
        parent = self._styles.get(at.number)
        for node in reversed(pending):
            parent = self._styles[node.number] = self._style(node, parent)
        return self._styles[number]

    def keyword(self, number: int, name: str) -> str:
        """The element's value for a property, at rest."""
        return self.style(number).keyword(name, self.rest)

    def _drawn_in(self, node: TreeNode) -> TreeNode:
        parent = self.tree.parent_of(node.number)
        if parent.tag == SHADOW:
            return self.tree.parent_of(parent.number)
        if (shadow := self._shadow_of(parent)) is None:
            return parent
        if shadow not in self._slots:
            slots = [other for other in self.tree.elements(shadow, (CONTENT, SHADOW)) if other.tag == "slot"]
            self._slots[shadow] = {slot.attributes.get("name", ""): slot.number for slot in reversed(slots)}
        return self.tree[self._slots[shadow].get(node.attributes.get("slot", ""), parent.number)]

    def _shadow_of(self, node: TreeNode) -> int | None:
        return next((child for child in node.children[:1] if self.tree[child].tag == SHADOW), None)

    def _all_matches(self, node: TreeNode) -> list[Match]:
        found = self._base._all_matches(node) if self._base else []
        for root in (self.tree.root_of(node.number), self._shadow_of(node)):
            if root is not None:
                found += self._matches_in(root).get(node.number, ())
        return found

    def _matches_in(self, root: int) -> dict[int, list[Match]]:
        """By element, the matches of the root's sheets, or only those of the added sheets if there are any."""
        if root not in self._matched:
            by_node = defaultdict(list)
            for place, (sheet, found) in self._sheets_matched(root):
                for matched in found:
                    rule = sheet.parsed.rules[matched.place]
                    if self._declaring is None or self._declaring.search(rule.body):
                        order = (-(UNSCOPED if matched.distance is None else matched.distance), place, matched.place)
                        layer = self._rank(root, sheet, rule)
                        match = Match(sheet, rule, matched.selector, order, layer, matched.from_inside, matched.when)
                        for number in matched.nodes:
                            by_node[number].append(match)
            self._matched[root] = by_node
        return self._matched[root]

    def _sheets_matched(self, root: int) -> Iterator[tuple[int, tuple[PageSheet, Iterable[Matched]]]]:
        own = self.document.matched(root)
        added = ((sheet, self.document.matcher.match(sheet.parsed, root, None)) for sheet in self._added)
        return enumerate(added, len(own)) if self._added else enumerate(own)

    def _style(self, node: TreeNode, parent: ComputedStyle | None) -> ComputedStyle:
        matches = self._all_matches(node)
        defaults = DEFAULTS.get(node.tag, "") if node.tag != "a" or is_link(node) else ""
        own = [Written(one) for one in declarations(defaults)]
        inline = node.attributes.get("style", "") if not node.state.get("styleRefused") else ""
        if inline and (self._declaring is None or self._declaring.search(inline)):
            selector = self.document.namer.selector(node.number)
            own += [Written(one, DeclarationSlot(INLINE, selector, one.name)) for one in declarations(inline)]
        key = (parent, *matches, *own)
        if key not in self._shared:
            self._shared[key] = ComputedStyle(parent, tuple(matches), tuple(own), self._registered)
        return self._shared[key]

    @cached_property
    def _registered(self) -> dict[str, str]:
        return {name: value for sheet in self.document.sheets() for name, value in sheet.parsed.registered.items()}

    def _rank(self, root: int, sheet: PageSheet, rule: StyleRule) -> int:
        if not (path := layer_path(sheet.at) + rule.layer):
            return UNLAYERED
        if root not in self._layers:
            # A sheet's imports are listed before it, but a statement that orders their layers comes first.
            sheets = sorted(self.document.sheets(root), key=lambda one: bool(layer_path(one.at)))
            named = [layer_path(one.at) + layer for one in sheets for layer in ((), *one.parsed.layers)]
            seen = list(dict.fromkeys(layer[:depth] for layer in named for depth in range(1, len(layer) + 1)))
            # A layer's own rules beat those of the layers inside it.
            seen = sorted(seen, key=lambda layer: [*(seen.index(layer[: n + 1]) for n in range(len(layer))), UNLAYERED])
            self._layers[root] = {layer: rank for rank, layer in enumerate(seen)}
        return self._layers[root].get(path, len(self._layers[root]))
