"""The colour of a text and of what is behind it, as expressions that can be worked out again after an edit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from rammendo.model.colour import BLACK, CLEAR, WHITE, Colour, contrast
from rammendo.style.cascade import Cascade, ComputedStyle, StyleState
from rammendo.style.colours import colours_in, gradient_stops, parse_colour
from rammendo.style.conditions import Screen, widths_in
from rammendo.style.switches import ACTIVE, AT_REST, FOCUS, HOVER, are_actions
from rammendo.style.values import UNCHANGED, DeclarationSlot, Overrides, Value

DARK_CANVAS = Colour(18, 18, 18)
MOST_STATES = 40
LAYER_PROPERTIES = ("background-color", "background-image", "opacity")
# A pointer that presses also hovers, and gives the focus.
PRESSED = frozenset({HOVER, FOCUS, ACTIVE})
SCREEN_ONLY = re.compile(r"width|prefers-color-scheme")


class Layer(NamedTuple):
    """What one element around the text paints."""

    colour: Value | None
    image: Value | None
    opacity: Value | None


@dataclass(frozen=True)
class Paint:
    ink: Value | None
    # From the text outwards, as far as can show.
    layers: tuple[Layer, ...]
    # Whether the element is drawn in the dark colour scheme.
    dark: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.ink, self.layers, self.dark))

    @cached_property
    def slots(self) -> frozenset[DeclarationSlot]:
        values = [self.ink, *(value for layer in self.layers for value in layer)]
        return frozenset[DeclarationSlot]().union(*(value.slots for value in values if value))

    @cached_property
    def over_picture(self) -> bool:
        """Then what is behind the text is not known."""
        return any(layer.image and "url(" in layer.image.text().lower() for layer in self.layers)

    @cached_property
    def ground(self) -> Value | None:
        """The nearest background colour that mostly covers what is behind it."""
        return next((one.colour for one in self.layers if background(one.colour, self.dark).alpha > 0.5), None)

    def text_colour(self, overrides: Overrides = UNCHANGED) -> Colour:
        return (self.ink and parse_colour(self.ink.text(overrides), self.dark)) or (WHITE if self.dark else BLACK)

    def seen(self, overrides: Overrides = UNCHANGED) -> list[tuple[Colour, Colour]]:
        """The text and its background as they are drawn: one pair, or one for each stop of a gradient."""
        pairs = [(self.text_colour(overrides), CLEAR)]
        for layer in self.layers:
            colour, share = background(layer.colour, self.dark, overrides), opacity(layer.opacity, overrides)
            stops = gradient_stops(layer.image.text(overrides), self.dark)[:4] if layer.image else []
            fills = [stop.over(colour) for stop in stops] or [colour]
            drawn = ((text.over(fill), back.over(fill)) for text, back in pairs[:8] for fill in fills)
            pairs = [(t.with_alpha(t.alpha * share), b.with_alpha(b.alpha * share)) for t, b in drawn]
        canvas = DARK_CANVAS if self.dark else WHITE
        return [(text.over(canvas), back.over(canvas)) for text, back in pairs]

    def ratio(self, overrides: Overrides = UNCHANGED) -> float:
        return min(contrast(*pair) for pair in self.seen(overrides))


def background(value: Value | None, dark: bool = False, overrides: Overrides = UNCHANGED) -> Colour:
    return _first_colour(value.text(overrides), dark) if value else CLEAR


@lru_cache(maxsize=5000)
def _first_colour(text: str, dark: bool) -> Colour:
    return next((colour for _, colour in colours_in(text, dark)), CLEAR)


def opacity(value: Value | None, overrides: Overrides = UNCHANGED) -> float:
    """What is wholly transparent is taken as it will be once it has faded in."""
    found = value and re.fullmatch(r"(\d*\.?\d+)(%?)", value.text(overrides).strip())
    return min(float(found[1]) / (100 if found[2] else 1), 1) or 1 if found else 1


@lru_cache(maxsize=50_000)
def paint_of(style: ComputedStyle, state: StyleState) -> Paint:
    schemes = style.keyword("color-scheme", state).split()
    dark = "dark" in schemes and (state.screen.dark or "light" not in schemes)
    layers = [layer for around in _painters(style) if (layer := _layer_of(around, state, dark))]
    # Past an opaque background nothing shows, unless an opacity there or further out lets it through.
    faded = max((at for at, layer in enumerate(layers) if layer.opacity), default=-1)
    solid = (at for at, layer in enumerate(layers) if at > faded and background(layer.colour, dark).alpha == 1)
    return Paint(style.value("color", state), tuple(layers[: next(solid, len(layers)) + 1]), dark)


@lru_cache(maxsize=5000)
def _painters(style: ComputedStyle) -> list[ComputedStyle]:
    """Its own and those around it, as far as they paint anything in some state."""
    return [around for around in style.lineage() if around.sets_any(LAYER_PROPERTIES)]


@lru_cache(maxsize=50_000)
def _layer_of(style: ComputedStyle, state: StyleState, dark: bool) -> Layer | None:
    colour, image, share = (style.value(name, state) for name in LAYER_PROPERTIES)
    layer = Layer(
        colour if background(colour, dark).alpha else None,
        image if image and re.search(r"url\(|gradient\(", image.text(), re.IGNORECASE) else None,
        share if opacity(share) < 1 else None,
    )
    return layer if any(layer) else None


def paint_at_rest(cascade: Cascade, node: int) -> Paint:
    return paint_of(cascade.style(node), cascade.rest)


def states_of(style: ComputedStyle, rest: StyleState) -> Iterator[StyleState]:
    """The states that the rules of the element and of its ancestors tell apart, the one at rest first."""
    matches = [match for around in style.lineage() for match in around.matches]
    # The fewest switches that make a rule match, or stop matching.
    switched = {min(match.when, key=lambda on: (len(on), sorted(on))) for match in matches}
    switched |= {frozenset([one]) for match in matches if AT_REST in match.when for one in match.selector.switches}
    actions = {on for on in switched if are_actions(on)}
    toggled = {on | action for on in switched - actions for action in (AT_REST, *actions & {frozenset([HOVER])})}
    ons = {AT_REST, *(on | PRESSED if ACTIVE in on else on for on in actions), *toggled}
    by_screen = {match.queries: match for match in matches if any(map(SCREEN_ONLY.search, match.queries))}
    screens: dict[tuple[bool, ...], Screen] = {}
    widths = sorted({width for queries in by_screen for query in queries for width in widths_in(query)})
    schemes = bool(style.keyword("color-scheme", rest))
    for dark, width in product((rest.screen.dark, not rest.screen.dark), (rest.screen.width, *widths)):
        screen = Screen(width, rest.screen.height, dark)
        screens.setdefault((dark and schemes, *(match.applies_on(screen) for match in by_screen.values())), screen)
    ordered = sorted(ons, key=lambda on: (not are_actions(on), len(on), sorted(on)))
    return (StyleState(screen, on) for screen in screens.values() for on in ordered[:MOST_STATES])


def state_words(state: StyleState, rest: StyleState) -> str:
    """Such as ":hover, dark"."""
    implied = PRESSED - {ACTIVE} if ACTIVE in state.on else AT_REST
    parts = sorted(switch.name for switch in state.on - implied)
    if state.screen.dark != rest.screen.dark:
        parts.append("dark" if state.screen.dark else "light")
    if state.screen.width != rest.screen.width:
        parts.append(f"{state.screen.width:g}px wide")
    return ", ".join(parts) or "at rest"
