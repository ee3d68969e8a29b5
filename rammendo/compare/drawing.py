"""Draws an outline in a terminal, as Markdown or as HTML. Text from pages and models stays text in each."""

import re
from collections.abc import Iterator
from io import StringIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from rammendo.compare.outline import Block, Cell, Grid, Notice, Outline, Pictures, Tiles, Words
from rammendo.report.console import plain, printable

COLOURS = {"good": "green", "review": "yellow", "bad": "red"}
# GitHub refuses a comment of more than 65,536 characters.
LONGEST_CELL = 200
# Markdown's own marks, and the text that GitHub would turn into a mention, an issue link, an emoji or a formula.
SPECIAL = re.compile(r"[\\`*\[\]<>|~&$]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")
ACTIVE = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|\w+:)|(?<=www)\.")


def in_terminal(outline: Outline) -> Iterator[RenderableType]:
    yield plain(outline.title, "bold").append_text(plain(f"  {outline.byline}", "not bold"))
    for section in outline.sections:
        yield Text()
        yield plain(section.title, "bold underline")
        for number, block in enumerate(section.blocks):
            if number and (isinstance(block, Grid | Notice) or isinstance(section.blocks[number - 1], Grid)):
                yield Text()
            yield from _terminal_block(block)


def as_text(outline: Outline) -> str:
    out = Console(file=(text := StringIO()), width=120, color_system=None)
    for part in in_terminal(outline):
        out.print(part)
    return text.getvalue()


def styled(words: Words) -> Text:
    return plain(words.text, f"bold {COLOURS.get(words.tone, '')}" if words.tone else "")


def _terminal_block(block: Block) -> Iterator[RenderableType]:
    if isinstance(block, Words):
        yield styled(block)
    elif isinstance(block, Notice):
        yield plain(f"{block.title}:", f"bold {COLOURS.get(block.tone, '')}")
        yield from (plain(f"  {line}", COLOURS.get(block.tone, "")) for line in block.lines)
    elif isinstance(block, Tiles):
        tiles = (
            plain(f"{t.count:,} {t.name}", f"bold {COLOURS.get(t.tone, '') if t.count else ''}") for t in block.tiles
        )
        yield Text(", ").join(tiles)
    elif isinstance(block, Grid):
        yield _terminal_table(block)
        if block.left_off:
            yield plain(f"and {block.left_off:,} more: see --all or --json", "dim")


def _terminal_table(block: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in block.headings:
        table.add_column(plain(heading.lstrip("#")), justify="right" if heading[0] == "#" else "left", overflow="fold")
    for row in block.rows:
        texts = (plain(cell.text, COLOURS.get(cell.tone or "", "")) for cell in row)
        table.add_row(
            *(
                Text.assemble(text, "\n", plain(cell.below, "dim")) if cell.below else text
                for text, cell in zip(texts, row, strict=True)
            )
        )
    return table


def as_markdown(outline: Outline) -> str:
    parts = [f"## {outline.title}", _escaped(outline.byline)]
    for section in outline.sections:
        parts += [f"### {section.title}", *map(_markdown_block, section.blocks)]
    return "\n\n".join(parts) + "\n"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _escaped(text: str) -> str:
    return ACTIVE.sub("\\g<0>&#8203;", SPECIAL.sub(r"\\\g<0>", _one_line(text)))


def _markdown_cell(cell: Cell) -> str:
    text, below = (part if len(part) <= LONGEST_CELL else f"{part[:LONGEST_CELL]}…" for part in (cell.text, cell.below))
    if cell.code:
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        # A backslash before the bar would undo the bar's escape, and end the cell inside the markup.
        text = (
            f"{fence} "
            + re.sub(r"(\\*)\|", lambda bar: f"{bar[1]}{' ' * bool(bar[1])}\\|", _one_line(text))
            + f" {fence}"
        )
    return (text if cell.code else _escaped(text)) + (f"<br>{_escaped(below)}" if below else "")


def _markdown_block(block: Block) -> str:
    if isinstance(block, Words):
        return f"**{_escaped(block.text)}**" if block.tone else _escaped(block.text)
    if isinstance(block, Notice):
        return "\n".join([f"> **{block.title}**", *(f"> - {_escaped(line)}" for line in block.lines)])
    if isinstance(block, Tiles):
        return ", ".join(f"**{tile.count:,}** {tile.name}" for tile in block.tiles)
    if isinstance(block, Pictures):
        return ""
    rows = [
        [_escaped(heading.lstrip("#")) for heading in block.headings],
        ["--:" if heading[0] == "#" else "---" for heading in block.headings],
        *(map(_markdown_cell, row) for row in block.rows),
    ]
    more = f"\n\nAnd {block.left_off:,} more." if block.left_off else ""
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + more


def as_html(outline: Outline) -> Iterator[bytes]:
    from rammendo.report.html.page import render_page

    return render_page("diff.html", styles=["diff.css"], outline=outline)
