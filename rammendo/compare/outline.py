"""The content of a comparison, without its layout. The terminal, Markdown and HTML all draw the same outline."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeVar

T = TypeVar("T")
Tone = Literal["good", "review", "neutral", "bad", "unknown", "flow"]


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
    text: str
    # Words with a tone are a conclusion, and stand out.
    tone: Tone | None = None


@dataclass(frozen=True)
class Notice:
    kind: ClassVar[str] = "notice"
    tone: Tone
    title: str
    lines: Sequence[str]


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
    left_off: int = 0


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


Block = Words | Notice | Tiles | Grid | Pictures


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Outline:
    title: str
    byline: str
    sections: list[Section] = field(default_factory=list)

    def add(self, id: str, title: str, *blocks: Block | None) -> None:
        """Empty blocks are dropped, and so is a section of nothing else."""
        if kept := [block for block in blocks if block and not _is_empty(block)]:
            self.sections.append(Section(id, title, kept))


def _is_empty(block: Block) -> bool:
    match block:
        case Grid(rows=items) | Notice(lines=items) | Pictures(pairs=items):
            return not items
    return False


def grid(
    caption: str,
    headings: Sequence[str],
    items: Sequence[T],
    row: Callable[[T], Sequence[Cell | str | int]],
    limit: int | None = None,
) -> Grid:
    def cell(value: Cell | str | int) -> Cell:
        return value if isinstance(value, Cell) else Cell(value if isinstance(value, str) else f"{value:,}")

    shown = items[:limit]
    return Grid(caption, headings, [list(map(cell, row(item))) for item in shown], len(items) - len(shown))
