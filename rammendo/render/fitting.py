"""Shortens an outline until its Markdown fits in a comment on GitHub."""

from dataclasses import replace

from rammendo.render.markdown import as_markdown
from rammendo.render.outline import Block, Details, Grid, ItemList, Notice, Outline, Section, Words

# GitHub refuses more than 65,536 characters. This counts bytes, and leaves room for a line that a workflow adds.
COMMENT_BYTES = 65_000
# Every list keeps this many entries, until all of them are that short.
KEPT_AT_FIRST = 3
SHORTENED = Section(
    "shortened", "", [Words("This was shortened to fit in a comment. Each list says how much it leaves out.")]
)


def as_comment(outline: Outline) -> str:
    """The sections stand in the order of their importance, so the last is shortened first."""
    text, sections = as_markdown(outline), list(outline.sections)
    for fewest in (KEPT_AT_FIRST, 0):
        for index in reversed(range(len(sections))):
            while len(text.encode()) > COMMENT_BYTES:
                shorter = replace(sections[index], blocks=[_shorter(block, fewest) for block in sections[index].blocks])
                if shorter == sections[index]:
                    break
                sections[index] = shorter
                text = as_markdown(replace(outline, sections=[*sections, SHORTENED]))
    return text


def _shorter(block: Block, fewest: int) -> Block:
    """A tenth shorter, so that little more is cut than must be."""

    def kept(length: int) -> int:
        return min(length, max(length * 9 // 10, fewest))

    match block:
        case ItemList(items):
            shown = items[: kept(len(items))]
            return replace(block, items=shown, left_off=block.left_off + len(items) - len(shown))
        case Grid(rows=rows):
            some = rows[: kept(len(rows))]
            return replace(block, rows=some, left_off=block.left_off + len(rows) - len(some))
        case Notice(lines=lines) if len(lines) > KEPT_AT_FIRST + 1:
            return replace(block, lines=[*lines[:KEPT_AT_FIRST], f"And {len(lines) - KEPT_AT_FIRST:,} more."])
        case Details(blocks=blocks):
            return replace(block, blocks=[_shorter(inner, fewest) for inner in blocks])
    return block
