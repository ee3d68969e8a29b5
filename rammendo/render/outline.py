"""What an output says, without its layout. Every string in it is plain text, which each format escapes."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, TypeVar

T = TypeVar("T")
Tone = Literal["good", "review", "neutral", "bad", "unknown", "flow"]
REST_IN = "--all or --json"


@dataclass(frozen=True)
class Span:
    """A part of a line. Markdown shows neither `tone` nor `quiet`, so the words must do without them."""

    text: str
    tone: Tone | None = None
    strong: bool = False
    quiet: bool = False
    code: bool = False


Inline = str | Span | tuple[str | Span, ...]


def spans_of(inline: Inline) -> tuple[Span, ...]:
    parts = inline if isinstance(inline, tuple) else (inline,)
    return tuple(part if isinstance(part, Span) else Span(part) for part in parts)


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone | None = None
    # Markup or an id.
    code: bool = False
    # A second, quieter line.
    below: str = ""


@dataclass(frozen=True)
class Words:
    kind: ClassVar[str] = "words"
    text: Inline
    # Words with a tone are a conclusion, and stand out.
    tone: Tone | None = None

    @property
    def spans(self) -> tuple[Span, ...]:
        spans = spans_of(self.text)
        return tuple(replace(span, tone=self.tone, strong=True) for span in spans) if self.tone else spans


@dataclass(frozen=True)
class Notice:
    kind: ClassVar[str] = "notice"
    tone: Tone
    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Alert:
    """Lines that must not be missed, in a box."""

    kind: ClassVar[str] = "alert"
    tone: Tone
    lines: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Names, each with its value."""

    kind: ClassVar[str] = "facts"
    pairs: Sequence[tuple[Inline, Inline]]


@dataclass(frozen=True)
class ListItem:
    text: Inline
    # Further lines.
    below: Sequence[Inline] = ()
    # It stands before the text.
    count: int | None = None
    parts: Sequence["ListItem"] = ()


@dataclass(frozen=True)
class ItemList:
    kind: ClassVar[str] = "items"
    items: Sequence[ListItem]
    numbered: bool = False
    # How many items are not shown, and where a reader finds them.
    left_off: int = 0
    rest_in: str = REST_IN


@dataclass(frozen=True)
class CodeBlock:
    kind: ClassVar[str] = "code"
    text: str
    language: Literal["", "diff"] = ""


@dataclass(frozen=True)
class Details:
    """Markdown and HTML show its blocks only when it is opened."""

    kind: ClassVar[str] = "details"
    summary: Inline
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Tile:
    tone: Tone
    count: int
    name: str
    about: str


@dataclass(frozen=True)
class Tiles:
    kind: ClassVar[str] = "tiles"
    tiles: Sequence[Tile]

    @property
    def shares(self) -> list[tuple[Tone, int]]:
        return [(tile.tone, tile.count) for tile in self.tiles]


@dataclass(frozen=True)
class Grid:
    kind: ClassVar[str] = "grid"
    caption: str
    # A heading that starts with # is that of a column of numbers.
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # How many rows are not shown, and where a reader finds them.
    left_off: int = 0
    rest_in: str = REST_IN


@dataclass(frozen=True)
class PicturePair:
    title: str
    about: str
    # WebP images.
    before: bytes
    after: bytes

    @property
    def addresses(self) -> dict[str, str]:
        images = {"Before": self.before, "After": self.after}
        return {when: f"data:image/webp;base64,{b64encode(image).decode()}" for when, image in images.items()}


@dataclass(frozen=True)
class Pictures:
    """Only HTML shows them."""

    kind: ClassVar[str] = "pictures"
    pairs: Sequence[PicturePair]


Block = Words | Notice | Alert | Facts | ItemList | CodeBlock | Details | Tiles | Grid | Pictures


@dataclass(frozen=True)
class Section:
    id: str
    # Without one, only space sets it apart.
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Outline:
    title: str = ""
    byline: Inline = ""
    sections: list[Section] = field(default_factory=list)

    @property
    def sections_with_words(self) -> list[Section]:
        """For the formats that show no pictures."""
        return [one for one in self.sections if not all(isinstance(block, Pictures) for block in one.blocks)]

    def add(self, id: str, title: str, *blocks: Block | None) -> None:
        """Empty blocks are dropped, and so is a section of nothing else."""
        if kept := [block for block in blocks if block and not _is_empty(block)]:
            self.sections.append(Section(id, title, kept))


def _is_empty(block: Block) -> bool:
    match block:
        case Grid(rows=content) | ItemList(items=content):
            return not content
        case Notice(lines=lines) | Alert(lines=lines):
            return not lines
        case Facts(pairs=pairs) | Pictures(pairs=pairs):
            return not pairs
    return False


def grid(
    caption: str,
    headings: Sequence[str],
    items: Sequence[T],
    row: Callable[[T], Sequence[Cell | str | int]],
    limit: int | None = None,
    rest_in: str = REST_IN,
) -> Grid:
    def cell(value: Cell | str | int) -> Cell:
        return value if isinstance(value, Cell) else Cell(value if isinstance(value, str) else f"{value:,}")

    shown = items[:limit]
    return Grid(caption, headings, [list(map(cell, row(item))) for item in shown], len(items) - len(shown), rest_in)
