"""What a rebuilt page reports. These are measurements; judge/ draws the conclusions."""

from typing import Any, Literal, NamedTuple

from rammendo.model.records import Model
from rammendo.model.records.findings import Switch

# Left, top, width and height, in pixels from the page's corner.
Box = tuple[int, int, int, int]
# A line is an outline, a border, a shadow or a bar. An edge is one of the lines and fills that show where a field is.
Part = Literal["line", "edge", "placeholder", "icon", "::before icon", "::after icon", "::before text", "::after text"]
# In square pixels. Text that is hidden for screen readers alone is clipped to a pixel or so.
ON_SCREEN_AREA = 4


class Mark(NamedTuple):
    """One thing that an element draws besides its content."""

    part: Part
    ink: str
    ground: str
    # False where a picture, a filter or the like makes `ground` unreliable.
    plain: bool
    # The thickness of a line, or the size and weight of letters.
    size: float
    weight: int


class Look(NamedTuple):
    """How one element is drawn in one state."""

    # What it draws by itself: text, a picture, a control, a shape, or nothing.
    kind: str | None
    shown: bool
    # Whether assistive technology is given it.
    exposed: bool
    # What ::before and ::after put in it.
    generated: str
    box: Box
    # The square pixels that it draws over, and how many of them are not clipped or off the page.
    area: int
    in_view: int
    opacity: float
    # Whether its lines of text are drawn over each other, and the element whose box lies over it.
    piled: bool
    under: int | None
    # The colour of its content and the colour behind that, going by the styles of the elements around it.
    ink: str | None
    ground: str
    # False where a picture, a filter or the like makes `ground` unreliable.
    plain: bool
    font_size: float
    font_weight: int
    # The length in pixels of the text that is clipped away.
    cut_off: int = 0
    # Whether it is hidden in one of the ways that keep something for screen readers.
    visually_hidden: bool = False
    # For an element with a tabindex: whether it scrolls, has a pointer's cursor, or has a hidden tip.
    invites_use: bool = False
    marks: tuple[Mark, ...] = ()
    # Whether pixels showed that it is covered. They are asked only where that decides something.
    covered: bool = False
    # Whether the Tab key reaches it whenever it is shown.
    tabbable: bool = False

    @classmethod
    def of(cls, row: list[Any]) -> "Look":
        """From a row that view.js wrote."""
        look = cls(*row)
        return look._replace(box=tuple(row[4]), marks=tuple(Mark(*mark) for mark in look.marks))

    @property
    def visible(self) -> bool:
        return self.shown and self.opacity > 0.02

    @property
    def seen(self) -> bool:
        """Whether it draws something that is on the screen, or can be scrolled to."""
        return self.visible and self.in_view > ON_SCREEN_AREA and not self.covered


class Scrolling(NamedTuple):
    """In pixels."""

    # How far the page can be scrolled.
    down: int
    sideways: int
    # How far the content reaches below a window that cannot be scrolled.
    out_of_reach: int
    # The longest stretch that has no content.
    blank_down: int
    blank_sideways: int


class Accessible(NamedTuple):
    """One node of Chromium's accessibility tree."""

    role: str | None = None
    name: str = ""
    description: str = ""
    # A list item's bullet or number.
    marker: str = ""
    # Such as level, checked and expanded.
    states: tuple[tuple[str, str], ...] = ()


class Control(NamedTuple):
    # The form of a field, or the field of a label.
    owner: int | None
    disabled: bool
    value: str | None
    type: str | None


class Environment(NamedTuple):
    """How the window differs from the one that the page was scanned in. None leaves a part as it was."""

    width: int | None = None
    height: int | None = None
    color_scheme: Literal["light", "dark"] | None = None
    forced_colors: Literal["active"] | None = None
    reduced_motion: Literal["reduce"] | None = None
    contrast: Literal["more"] | None = None
    media: Literal["print"] | None = None
    touch: Literal[True] | None = None


class Pose(Model):
    """An element, and the state of the page in which to show it."""

    node: int
    label: str = ""
    environment: Environment = Environment()
    switches: tuple[Switch, ...] = ()
