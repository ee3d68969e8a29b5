"""Draws an outline as GitHub's Markdown. Text cannot format, link, mention anyone or refer to an issue."""

import html
import re
from collections.abc import Iterator

from rammendo.render.console import printable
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
    Pictures,
    Span,
    Tiles,
    Words,
    spans_of,
)
from rammendo.render.words import cut

# GitHub refuses a comment of more than 65,536 characters, so no cell or piece of code may take much of it.
LONGEST_CELL = 200
# What could start markup, a link or a formula. An underscore within a word is harmless.
MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]")
LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# GitHub finds mentions, issues, addresses and emoji after it has undone the escapes. A zero-width space stops that.
ACTIVE = re.compile(r"@|#(?=\d|$)|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)


def as_markdown(outline: Outline) -> str:
    parts = [outline.title and f"## {escaped(outline.title)}", _inline(outline.byline)]
    for section in outline.sections_with_words:
        parts += [section.title and f"### {escaped(section.title)}", *map(block_as_markdown, section.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def escaped(text: str) -> str:
    return _inert(LIST_NUMBER.sub(r"\1\\\2", MARKUP.sub(r"\\\g<0>", _one_line(text))))


def _inert(text: str) -> str:
    return ACTIVE.sub(r"\g<0>&#8203;", html.escape(text, quote=False))


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _fence(content: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", content))])


def _code(text: str) -> str:
    content = cut(_one_line(text), LONGEST_CELL)
    if not content:
        return ""
    fence, pad = _fence(content, 1), " " if "`" in content else ""
    return f"{fence}{pad}{content}{pad}{fence}"


def _inline(inline: Inline) -> str:
    return "".join(map(_span, spans_of(inline))).strip()


def _span(span: Span) -> str:
    """Spaces at its ends stay outside its marks, or those would not count."""
    drawn = _code(span.text) if span.code else escaped(span.text)
    if span.strong and drawn:
        drawn = f"**{drawn}**"
    before = " " if span.text[:1].isspace() else ""
    after = " " if drawn and span.text[-1:].isspace() else ""
    return before + drawn + after


def block_as_markdown(block: Block) -> str:
    match block:
        case Words():
            return _inline(block.spans)
        case Notice(_, title, lines):
            return "\n".join([f"> **{escaped(title)}**", *(f"> - {escaped(line)}" for line in lines)])
        case Alert(tone, lines):
            bullet = "- " if len(lines) > 1 else ""
            mark = "[!CAUTION]" if tone == "bad" else "[!WARNING]"
            return "\n".join([f"> {mark}", *(f"> {bullet}{escaped(line)}" for line in lines)])
        case Tiles(tiles):
            return ", ".join(f"**{tile.count:,}** {escaped(tile.name)}" for tile in tiles)
        case Facts(pairs):
            return "\n".join(f"- {_inline(name)}: {_inline(value)}" for name, value in pairs)
        case ItemList(items):
            marks = (f"{number}. " if block.numbered else "- " for number in range(1, len(items) + 1))
            listed = (line for item, mark in zip(items, marks, strict=True) for line in _item(item, mark))
            return "\n".join(listed) + _left_off(block)
        case Grid():
            return _table(block) + _left_off(block)
        case CodeBlock(text, language):
            fence = _fence(text, 3)
            return "\n".join([fence + language, *printable(text).splitlines(), fence])
        case Details(summary, blocks):
            opening = f"<details><summary>{''.join(map(_html_span, spans_of(summary)))}</summary>"
            return "\n\n".join([opening, *map(block_as_markdown, blocks), "</details>"])
        case Pictures():
            return ""


def _html_span(span: Span) -> str:
    """Inside a <summary>, Markdown is not read."""
    text = _inert(re.sub(r"\s+", " ", printable(span.text)))
    return f"<b>{text}</b>" if span.strong else text


def _item(item: ListItem, mark: str) -> Iterator[str]:
    count = "" if item.count is None else f"**{item.count:,}** "
    yield mark + count + "<br>".join(map(_inline, [item.text, *item.below]))
    for part in item.parts:
        yield from (" " * len(mark) + line for line in _item(part, "- "))


def _left_off(block: Grid | ItemList) -> str:
    return f"\n\nAnd {block.left_off:,} more: see {escaped(block.rest_in)}." if block.left_off else ""


def _table(grid: Grid) -> str:
    rows = [
        [escaped(heading.lstrip("#")) for heading in grid.headings],
        ["--:" if heading.startswith("#") else "---" for heading in grid.headings],
        *(map(_cell, row) for row in grid.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell) -> str:
    if cell.code:
        # A bar ends the cell even in code, unless it is escaped. A backslash just before it would undo that escape.
        text = _code(cell.text).replace("\\|", "\\ |").replace("|", "\\|")
    else:
        text = escaped(cut(cell.text, LONGEST_CELL))
    return f"{text}<br>{escaped(cut(cell.below, LONGEST_CELL))}" if cell.below else text
