"""Draws an outline in a terminal, or as plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import pairwise

from rich import box
from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from rammendo.render.console import plain
from rammendo.render.outline import (
    Alert,
    Block,
    Cell,
    CodeBlock,
    Details,
    Facts,
    Grid,
    Inline,
    ItemList,
    ListItem,
    Notice,
    Outline,
    Span,
    Tile,
    Tiles,
    Words,
    spans_of,
)

COLOURS = {"good": "green", "review": "yellow", "bad": "red"}
INDENT = "  "
COUNT_WIDTH = 7
# On a narrower screen, a table's columns stand one space apart and not two.
ROOMY_WIDTH = 100


def print_outline(outline: Outline, out: Console, wrap: bool = True) -> None:
    """Without `wrap`, a long line stays whole, so that it can be searched for or copied."""
    _Printer(out, wrap).outline(outline)


def as_text(outline: Outline) -> str:
    text = StringIO()
    print_outline(outline, Console(file=text, width=120, color_system=None))
    return text.getvalue()


def styled(inline: Inline) -> Text:
    """It is one line, so that text from a page cannot pass for a line of ours."""
    return Text.assemble(*(plain(span.text.replace("\n", " "), _style(span)) for span in spans_of(inline)))


def _style(span: Span) -> str:
    weight = "bold" if span.strong else "dim" if span.quiet else ""
    return f"{weight} {COLOURS.get(span.tone or '', '')}".strip()


@dataclass
class _Printer:
    out: Console
    wrap: bool

    def outline(self, outline: Outline) -> None:
        if outline.title:
            self.line((Span(outline.title, strong=True), INDENT, *spans_of(outline.byline)))
        for number, section in enumerate(outline.sections_with_words):
            if number or outline.title:
                self.out.print()
            if section.title:
                self.out.print(styled(section.title), style="bold underline")
            self.block(section.blocks[0])
            for previous, block in pairwise(section.blocks):
                if isinstance(block, Grid | Notice) or isinstance(previous, Grid):
                    self.out.print()
                self.block(block)

    def line(self, inline: Inline, margin: Inline = "") -> None:
        """Where the text wraps, it goes on below itself and not below the margin."""
        text, start = styled(inline), styled(margin)
        pieces = text.wrap(self.out, max(self.out.width - len(start), 1)) if self.wrap else [text]
        for piece in pieces:
            whole = Text.assemble(start, piece)
            whole.rstrip()
            self.out.print(whole, soft_wrap=True)
            start = Text(" " * len(start))

    def block(self, block: Block) -> None:
        match block:
            case Words():
                self.line(block.spans)
            case Notice(tone, title, lines):
                self.line(Span(f"{title}:", tone, strong=True))
                for line in lines:
                    self.line(Span(line, tone), INDENT)
            case Alert(tone, lines):
                for line in lines:
                    text = styled(Span(line, tone, strong=True))
                    self.out.print(Panel(text, border_style=COLOURS.get(tone, "none"), box=box.HEAVY))
            case Tiles(tiles):
                self.line(tuple(_tiles(tiles)))
            case Facts(pairs):
                width = max(len(styled(name)) for name, _ in pairs)
                for name, value in pairs:
                    self.line(value, (*spans_of(name), " " * (width - len(styled(name))), INDENT))
            case ItemList(items):
                for number, item in enumerate(items, 1):
                    self.item(item, f"{number:>{len(str(len(items)))}}. " if block.numbered else "")
                self.left_off(block)
            case Grid():
                self.out.print(_table(block, roomy=self.out.width >= ROOMY_WIDTH))
                self.left_off(block)
            case CodeBlock(text):
                for line in text.splitlines():
                    self.out.print(plain(INDENT + line), soft_wrap=True)
            case Details(summary, blocks):
                self.line(summary)
                for inner in blocks:
                    self.block(inner)

    def item(self, item: ListItem, number: str = "", indent: str = "") -> None:
        first = spans_of(item.text)[0]
        count = "" if item.count is None else f"{item.count:>{COUNT_WIDTH},}{INDENT}"
        self.line(item.text, (number, Span(count, first.tone, strong=first.strong), indent))
        for line in item.below:
            self.line(line, " " * len(number + count + indent) or INDENT)
        for part in item.parts:
            self.item(part, " " * len(number), indent + INDENT)

    def left_off(self, block: Grid | ItemList) -> None:
        if block.left_off:
            self.line(Span(f"and {block.left_off:,} more: see {block.rest_in}", quiet=True))


def _tiles(tiles: Sequence[Tile]) -> Iterator[str | Span]:
    for number, tile in enumerate(tiles):
        if number:
            yield ", "
        yield Span(f"{tile.count:,} {tile.name}", tile.tone if tile.count else None, strong=True)


def _table(grid: Grid, roomy: bool) -> Table:
    padding = (0, 1) if roomy else (0, 0)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding, collapse_padding=True)
    for heading in grid.headings:
        numeric = heading.startswith("#")
        # Only the columns of words give way on a narrow screen.
        table.add_column(
            styled(heading.lstrip("#")), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in grid.rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(cell: Cell) -> Text:
    text = styled(Span(cell.text, cell.tone))
    return Text.assemble(text, "\n", styled(Span(cell.below, quiet=True))) if cell.below else text
