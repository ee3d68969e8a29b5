"""Changes to style rules, and to computed styles in every state."""

import re
from collections.abc import Iterator, Sequence

from rammendo.judge.observe.observation import StateView
from rammendo.judge.subtract.changes import Change, Declared, Style, UntriedRule
from rammendo.judge.subtract.markup import declared
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.fix import DOCUMENT

# One that is missing here is taken as a change of its own on each element, which can only cost a review.
INHERITED = re.compile(
    r"color|font.*|line-height|(letter|word)-.*|text-(align.*|size-adjust|indent|transform|shadow|rendering|wrap.*|emphasis.*|underline.*)"
    r"|white-space.*|direction|visibility|cursor|list-style.*|fill.*|stroke.*|caret-color|accent-color|quotes|tab-size"
    r"|-webkit-(text-(fill|stroke).*|locale|font-smoothing|tap-highlight-color|border-\w+-spacing)|border-collapse"
    r"|pointer-events|interactivity|color-scheme|overflow-wrap|hyphens|writing-mode|caption-side|empty-cells"
)
UNOBSERVED_PSEUDO = re.compile(r"::(?!before|after|marker|placeholder|slotted|part)[\w-]+")
# In a list of selectors, one such as `::selection` that is about every element.
OF_EVERY_ELEMENT = re.compile(r"(?:^|, )\*?::[\w-]+(?=,|$)")
PIXELS = re.compile(r"-?[\d.]+px")
LINE_PROPERTY = re.compile(r"(border|outline)(-top|-right|-bottom|-left)?(-style|-color|-width|-offset)?")


def changes(pair: PagePair) -> Iterator[Change]:
    yield from _rules(pair)
    met = set()
    for view in pair.states:
        for change, follows in _computed(pair, view):
            key = (change.node, change.pseudo, change.name, change.old, change.new)
            if key not in met and not follows:
                yield change
            met.add(key)


def without_idle_declarations(found: Sequence[Change], pair: PagePair) -> list[Change]:
    """Leaves out what is declared about borders, or outlines, where none is drawn any differently in any state."""
    parts = (values for view in pair.seen.states for own in view.styles.values() for values in own.values())
    differing = {name for values in parts for name, (old, new) in values.items() if _is_redrawn(name, old, new)}
    redrawn = {name.partition("-")[0] for name in differing}

    def is_idle(change: Change) -> bool:
        if not isinstance(change, Declared) or change.node == DOCUMENT:
            return False
        line = LINE_PROPERTY.fullmatch(change.name)
        return line is not None and line[1] not in redrawn

    return [change for change in found if not is_idle(change)]


def _is_redrawn(name: str, old: str | None, new: str | None) -> bool:
    return new is not None and new != (old or PLAIN.get(name))


def _rules(pair: PagePair) -> Iterator[Change]:
    for rule in pair.seen.rules:
        node = rule.nodes[0] if rule.nodes else DOCUMENT
        # A rule for every element's scroll bars or selection says nothing about a new one.
        pseudo = UNOBSERVED_PSEUDO.search(rule.selector if rule.edited else OF_EVERY_ELEMENT.sub("", rule.selector))
        if not rule.nodes:
            yield UntriedRule(node, rule.selector, "it matches nothing on this page")
        elif not rule.tried:
            yield UntriedRule(node, rule.selector, f"no window that was tried meets {' '.join(rule.at)}")
        elif pseudo:
            yield UntriedRule(node, rule.selector, f"{pseudo[0]} is not observed")
        if rule.edited:
            yield from declared(node, *rule.text, rule.selector)


def _computed(pair: PagePair, view: StateView) -> Iterator[tuple[Style, bool]]:
    """Each with whether it only follows from another change."""
    for node, parts in view.styles.items():
        if node not in pair.new:
            continue
        parent = next(iter(pair.above(node)), DOCUMENT)
        for pseudo, values in parts.items():
            source = view.styles.get(node if pseudo else parent, {}).get("", {})
            if node not in pair.old:
                values = _against_old_holder(pair, view, node, values) if not pseudo else {}
                source = source if parent in pair.old else {}
            elif None in values["display"]:
                continue  # a pseudo-element that came or went is a change of generated content, or of a list's marker
            elif not pseudo and parent not in pair.old:
                source = {}
            for name, (old, new) in values.items():
                if old != new and new is not None:
                    yield Style(node, pseudo, name, old, new, state=view.label), _follows(name, values, source)


Values = dict[str, tuple[str | None, str | None]]


def _against_old_holder(pair: PagePair, view: StateView, node: int, values: Values) -> Values:
    """A new element's own styles, and those that text in it now inherits in the place of others."""
    found = {
        name: both for name, both in values.items() if not INHERITED.fullmatch(name) and both[1] != PLAIN.get(name)
    }
    if (holder := view.holders.get(pair.heirs.get(node, DOCUMENT))) is not None:
        for name in filter(INHERITED.fullmatch, {**holder, **values}):
            found[name] = (holder.get(name) or PLAIN.get(name, "initial"), values.get(name, (None, "initial"))[1])
    # These take the text's colour. Where one shows, so does its line's style, or it is the ink whose contrast is read.
    found = {name: both for name, both in found.items() if not name.endswith("-color") or name == "background-color"}
    # Every element has these on most sites, or in a flex container. Where they matter, they show as a reflow.
    usual = {("box-sizing", "border-box"), ("min-width", "auto"), ("min-height", "auto")}
    return {name: both for name, both in found.items() if (name, both[1]) not in usual}


# The values that say nothing, among the properties that are always kept.
PLAIN = {
    "color": "rgb(0, 0, 0)",
    "font-size": "16px",
    "font-weight": "400",
    "font-style": "normal",
    "background-color": "rgba(0, 0, 0, 0)",
    "display": "inline",
    "text-decoration-line": "none",
    "border-bottom-width": "0px",
    "animation-iteration-count": "1",
}


def _follows(name: str, values: Values, parent: Values) -> bool:
    """Whether the change is inherited, or is that of the element's own colour or font size."""
    old, new = both = values[name]
    if INHERITED.fullmatch(name) and parent.get(name) == both:
        return True
    if name != "color" and values.get("color") == both:
        return True
    # `auto` is reported only for an item of a flex or grid container, so this follows from the parent's display.
    if name in ("min-width", "min-height") and {old, new} <= {"auto", "0px"}:
        return True
    sizes = values.get("font-size", (None, None))
    numbers = [float(text[:-2]) for text in (old, new, *sizes) if text and PIXELS.fullmatch(text)]
    scaled = len(numbers) == 4 and abs(numbers[0] * numbers[3] - numbers[1] * numbers[2]) < 0.5
    return name != "font-size" and sizes[0] != sizes[1] and scaled
