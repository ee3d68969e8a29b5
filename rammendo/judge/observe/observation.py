"""What was measured on two pages. Each pair is (before, after), and only what differs, or explains that, is kept."""

from typing import NamedTuple

from pydantic import Field

from rammendo.browser.replay.evidence import Accessible, Box, Control, Environment, Look, Scrolling
from rammendo.model.reasons import ReasonCode
from rammendo.model.records import Model, Note
from rammendo.model.records.findings import Switch

# Some text, and the number of the element that holds it. A leading space parts it from the run before.
TextPiece = tuple[str, int]
# By pseudo-element ("" for the element itself) and property. A side that lacks the element has None.
StylePairs = dict[str, dict[str, tuple[str | None, str | None]]]


class Pixels(NamedTuple):
    """Of an element's first line of text, or of its box."""

    ground: str
    # The pixel that stands out most from the ground.
    extreme: str
    # Whether a click in its middle reaches it.
    reached: bool


class FocusSign(NamedTuple):
    """The clearest difference that the focus makes to an element and to what is near it."""

    # That of a new line with its ground, or of a colour with the one that it replaces.
    contrast: float
    # False on a picture or a gradient.
    plain: bool = True
    # A new shape, such as an underline, counts as the greatest contrast.
    by_shape: bool = False
    comes_into_view: bool = False
    # In pixels, if it is a line.
    thickness: float = 0


class StateView(Model):
    # As it stands in a sentence, such as "on hover". Empty for the page as it was scanned.
    label: str = ""
    # "focus", "hover", "disabled" or "" for the states of elements, and "window" for another size or scheme.
    kind: str = ""
    # What puts the page in this state.
    environment: Environment = Environment()
    switches: tuple[Switch, ...] = ()
    styles: dict[int, StylePairs] = Field(default_factory=dict)
    looks: dict[int, tuple[Look | None, Look | None]] = Field(default_factory=dict)
    pixels: dict[int, tuple[Pixels | None, Pixels | None]] = Field(default_factory=dict)
    # For an element whose text another may have taken over: all its styles that are not initial, as it was.
    holders: dict[int, dict[str, str]] = Field(default_factory=dict)
    # For elements photographed on both sides: the pixels that clearly changed, for each pixel of width.
    redrawn: dict[int, float] = Field(default_factory=dict)
    # Elements that looked different in this state than at rest, and no longer do.
    cues_lost: tuple[int, ...] = ()
    # For the focused elements whose sign differs, or that come into view with the focus.
    focus_signs: dict[int, tuple[FocusSign, FocusSign]] = Field(default_factory=dict)
    # Pairs of items, such as tabs, that could be told apart and no longer can.
    now_alike: tuple[tuple[int, int], ...] = ()
    # None where it did not change.
    scrolling: tuple[Scrolling, Scrolling] | None = None
    # The elements whose own content moved, and by how many pixels the page is wider than its window.
    moved: tuple[int, ...] = ()
    overflow: tuple[int, int] = (0, 0)


class RuleChange(Model):
    """A style rule that was edited, added or removed, or that matches other elements now."""

    selector: str
    at: tuple[str, ...]
    # Its declarations. None on a side that lacks it, or where it matches nothing and was not edited.
    text: tuple[str | None, str | None]
    # Whether the rule itself changed, rather than what it matches.
    edited: bool
    nodes: tuple[int, ...]
    # Whether its media queries held in any window that was tried.
    tried: bool = True


class UseProblem(NamedTuple):
    node: int
    code: ReasonCode
    words: str
    is_harm: bool


class Use(Model):
    """What came of using both pages."""

    problems: tuple[UseProblem, ...] = ()
    # The labels of the states that no visitor was seen to reach, where that matters, and of those that the site lacks.
    unreached: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    # The lost Tab stops that an arrow key reaches instead.
    reached_by_arrows: tuple[int, ...] = ()
    # The elements that are hidden now and that a control shows, each with the label of its state.
    folded: tuple[tuple[int, str], ...] = ()
    # Why the page was not used, or not fully.
    notes: tuple[Note, ...] = ()


class Observation(Model):
    # The first is the page as it was scanned.
    states: tuple[StateView, ...]
    rules: tuple[RuleChange, ...] = ()
    accessible: dict[int, tuple[Accessible, Accessible]] = Field(default_factory=dict)
    controls: dict[int, tuple[Control | None, Control | None]] = Field(default_factory=dict)
    # These two are empty when nothing in them changed.
    tab_order: tuple[tuple[tuple[int, Box], ...], tuple[tuple[int, Box], ...]] = ((), ())
    text: tuple[tuple[TextPiece, ...], tuple[TextPiece, ...]] = ((), ())
    # The colours of the plain shapes that were not recoloured, such as the bars of a chart.
    shape_colours: tuple[str, ...] = ()
    use: Use = Use()
    # What could not be measured, each with the element that it concerns.
    blind: tuple[tuple[int, str], ...] = ()
