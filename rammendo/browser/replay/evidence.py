"""What a rebuilt page reports. These are measurements; judge/ draws the conclusions."""

from typing import Literal, NamedTuple

from rammendo.model.records import Model

# Left, top, width and height, in pixels from the page's corner.
Box = tuple[int, int, int, int]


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
    # Whether its lines of text are drawn over each other, and the element that is drawn over it.
    piled: bool
    under: int | None
    # The colour that it draws with and the colour behind that, going by the styles of the elements around it.
    ink: str | None
    ground: str
    # False where a picture, a filter or the like makes `ground` unreliable.
    plain: bool
    font_size: float
    font_weight: int

    @property
    def visible(self) -> bool:
        return self.shown and self.opacity > 0.02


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


class Switch(NamedTuple):
    """Turns a pseudo-class, a class or an attribute on or off, on some elements."""

    kind: Literal["pseudo", "class", "attribute"]
    name: str
    value: str | None
    on: bool
    nodes: tuple[int, ...]


class Environment(NamedTuple):
    """How the window differs from the one that the page was scanned in. None leaves a part as it was."""

    width: int | None = None
    height: int | None = None
    color_scheme: Literal["light", "dark"] | None = None
    forced_colors: Literal["active"] | None = None
    reduced_motion: Literal["reduce"] | None = None
    contrast: Literal["more"] | None = None
    media: Literal["print"] | None = None


class Pose(Model):
    """An element, and the state of the page in which to show it."""

    node: int
    label: str = ""
    environment: Environment = Environment()
    switches: tuple[Switch, ...] = ()
