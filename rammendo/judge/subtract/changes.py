"""Every way in which two pages can differ. `node` is the element that a change is about."""

from dataclasses import dataclass, field
from enum import Enum

from rammendo.model.reasons import Reason


@dataclass(frozen=True)
class Change:
    node: int
    # The state that shows it, such as "on hover". Empty for the page at rest.
    state: str = field(default="", kw_only=True)


# --- The markup


@dataclass(frozen=True)
class Added(Change):
    pass


@dataclass(frozen=True)
class Removed(Change):
    pass


@dataclass(frozen=True)
class Retagged(Change):
    old: str
    new: str


@dataclass(frozen=True)
class Moved(Change):
    """Into another element that was there already. Gaining or losing a wrapper is no move."""


@dataclass(frozen=True)
class Reordered(Change):
    pass


@dataclass(frozen=True)
class Attribute(Change):
    """Any but `class` and `style`. The attributes of a new element count too."""

    name: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class ClassName(Change):
    name: str
    added: bool
    # Whether a style rule now matches other elements because of it.
    styled: bool


@dataclass(frozen=True)
class UnshownContent(Change):
    """The content of a <style>, a <template> or the like."""


# --- The text


@dataclass(frozen=True)
class TextAdded(Change):
    text: str


@dataclass(frozen=True)
class TextChanged(Change):
    description: str
    # Whether no other text stands in its place.
    is_removal: bool = False


@dataclass(frozen=True)
class TextMoved(Change):
    """`node` now holds text that `source` held."""

    source: int
    # Whether some of the source's text stayed or went elsewhere.
    split: bool


# --- What assistive technology is told, and what the keyboard reaches


@dataclass(frozen=True)
class Role(Change):
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Name(Change):
    old: str
    new: str


@dataclass(frozen=True)
class Description(Change):
    old: str
    new: str


@dataclass(frozen=True)
class AriaState(Change):
    name: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class ListMarker(Change):
    old: str
    new: str


@dataclass(frozen=True)
class Exposure(Change):
    exposed: bool


@dataclass(frozen=True)
class TabStop(Change):
    reached: bool


@dataclass(frozen=True)
class TabOrder(Change):
    # A stop that comes later on the page, and that the Tab key now reaches first though it did not before.
    overtaken_by: int | None


@dataclass(frozen=True)
class Field(Change):
    """The `owner`, `disabled`, `value` or `type` of a control."""

    name: str
    old: object
    new: object


# --- Styles


@dataclass(frozen=True)
class Declared(Change):
    """A declaration as it is written: in a style attribute, or in the rule that `selector` names."""

    name: str
    old: str | None
    new: str | None
    selector: str | None = None


@dataclass(frozen=True)
class UntriedRule(Change):
    selector: str
    why: str


@dataclass(frozen=True)
class Style(Change):
    """A computed value. One that only follows from the parent's, or from the element's colour, is left out."""

    pseudo: str
    name: str
    # None for a new element.
    old: str | None
    new: str


# --- What is seen


@dataclass(frozen=True)
class Visibility(Change):
    visible: bool
    # False for something that was out of sight already, such as a closed drawer.
    was_seen: bool = True


@dataclass(frozen=True)
class Generated(Change):
    old: str
    new: str


@dataclass(frozen=True)
class ContrastFell(Change):
    old: float
    new: float
    # What WCAG asks of it: of text by its size, and 3 of an icon. 1 for a control that is disabled.
    required: float
    # False for something that is not on screen in this state, whose ground is only known from its styles.
    on_screen: bool


class Drawn(Enum):
    FOCUS_SIGN = "focus indicator"
    EDGE = "edge"
    PLACEHOLDER = "placeholder"
    GENERATED_TEXT = "generated text"
    ICON = "icon"


@dataclass(frozen=True)
class MarkFaded(Change):
    """Something that the element draws besides its content has fallen, and is below its ratio."""

    drawn: Drawn
    old: float
    new: float
    required: float
    on_screen: bool
    # Whether a line of another thickness has taken the old one's place.
    is_redrawn: bool = False


class Impairment(Enum):
    FADED = "has faded"
    SHRUNK = "has shrunk too far to be made out"
    ENLARGED = "has more than doubled in size"
    REDUCED = "takes less than half of the room that it took"
    CLIPPED = "is clipped or moved out of sight"
    CUT_OFF = "is cut off, and no scrolling shows the rest"
    PILED = "has its lines drawn over each other"
    COVERED = "is covered by something else"
    UNCLICKABLE = "can no longer be clicked"


@dataclass(frozen=True)
class Impaired(Change):
    how: Impairment


@dataclass(frozen=True)
class CueLost(Change):
    """The element looked different in this state than at rest, and no longer does."""

    focus: bool


@dataclass(frozen=True)
class LooksAlike(Change):
    """Two items of one kind, such as the current tab and another, could be told apart and no longer can."""

    other: int


@dataclass(frozen=True)
class StrikeLost(Change):
    """Its text was struck out, and no longer is."""


@dataclass(frozen=True)
class LinkBlends(Change):
    """A link in running text, which only its colour set apart, is now too close to that text."""

    ratio: float


@dataclass(frozen=True)
class Reflow(Change):
    count: int


@dataclass(frozen=True)
class Overflow(Change):
    pixels: int


@dataclass(frozen=True)
class BlankScroll(Change):
    """The page scrolls further, through a stretch of so many pixels that shows nothing."""

    pixels: int


@dataclass(frozen=True)
class ScrollLocked(Change):
    """The page no longer scrolls down, which leaves so many pixels of it out of reach."""

    pixels: int


# --- Scripts, and the limits of the evidence


@dataclass(frozen=True)
class InUse(Change):
    """The running page does something else, or could not be used to find out."""

    reason: Reason
    is_harm: bool


@dataclass(frozen=True)
class Blind(Change):
    why: str
