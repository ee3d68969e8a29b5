"""Every block is drawn in every format, and whatever text it holds stays text."""

import re
from html.parser import HTMLParser
from io import StringIO
from typing import get_args

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from rammendo.render import outline as o
from rammendo.render.console import printable
from rammendo.render.fitting import as_comment
from rammendo.render.html import as_html
from rammendo.render.markdown import as_markdown, block_as_markdown, escaped
from rammendo.render.terminal import as_text, print_outline

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = "MARK <script>x</script> [a](b) ![c](d) **e** ``` | \\| @all #12 \x1b[2J \u202e [red]f\n# g"


def every_block(text):
    line = (text, " ", o.Span(text, strong=True), " ", o.Span(text, code=True))
    return [
        o.Words(line),
        o.Notice("review", text, [text]),
        o.Alert("bad", [text, text]),
        o.Facts([(text, line)]),
        o.ItemList([o.ListItem(line, [text], 3, [o.ListItem(text, count=2)])], numbered=True),
        o.CodeBlock(text),
        o.Details(line, [o.Words(text)]),
        o.Tiles([o.Tile("good", 1, text, text)]),
        o.Grid(text, [text, "#Count"], [[o.Cell(text, below=text), o.Cell(text, code=True)]]),
    ]


def outline_of(*blocks, title=""):
    outline = o.Outline(title, title)
    outline.add("only", title, *blocks)
    return outline


def tags_in(html):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(html)
    return tags


def test_no_kind_of_block_is_left_untested():
    assert {type(block) for block in every_block("")} == set(get_args(o.Block)) - {o.Pictures}


@pytest.mark.parametrize("number", range(len(every_block(""))))
def test_text_stays_text(number):
    hostile, harmless = (outline_of(every_block(text)[number], title=text) for text in (HOSTILE, "word"))
    for draw in (lambda one: GITHUB.render(as_markdown(one)), lambda one: b"".join(as_html(one)).decode()):
        assert tags_in(draw(hostile)) == tags_in(draw(harmless))
        assert draw(hostile).count("MARK") > draw(outline_of(o.Words("word"), title=HOSTILE)).count("MARK")
        assert not re.search("[\x1b\u202e]", draw(hostile))
    outside_code = re.sub(r"(?s)<code.*?</code>", "", GITHUB.render(as_markdown(hostile)))
    if not isinstance(hostile.sections[0].blocks[0], o.CodeBlock):
        assert "@all" not in outside_code and "#12" not in outside_code
    text = as_text(hostile)
    assert "[red]f" in text and not re.search("[\x1b\u202e]", text)


@given(st.text("aw1 _*`[]()<>&|\\#!~:/.-+=@$\n;", min_size=1, max_size=40).filter(str.strip))
@example("10. a")
@example("#")
def test_escaped_markdown_reads_back_as_it_was(value):
    [opening, inline, _] = GITHUB.parse(escaped(value))
    assert opening.type == "paragraph_open"
    assert {child.type for child in inline.children} == {"text"}
    assert inline.children[0].content.replace("\u200b", "") == " ".join(printable(value).split())


def test_a_colour_can_be_copied_from_markdown_and_an_address_is_no_link():
    assert escaped("#a89888 at 4.5:1") == "\\#a89888 at 4.5:1"
    assert escaped("see https://a.example :tada:") == "see https:&#8203;//a.example :&#8203;tada:"


def test_a_long_cell_says_how_much_was_cut():
    assert "(50 more characters)" in block_as_markdown(o.Grid("", ["A"], [[o.Cell("a" * 250)]]))


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [(True, ["1. one two three", "   four five", "   six"]), (False, ["1. one two three four five", "   six"])],
)
def test_a_wrapped_line_goes_on_below_itself(wrap, expected):
    out = Console(file=StringIO(), width=17)
    listed = o.ItemList([o.ListItem("one two three\nfour five", ["six"])], numbered=True)
    print_outline(outline_of(listed), out, wrap)
    assert out.file.getvalue().splitlines() == expected


def test_what_is_left_off_is_counted_in_every_format():
    outline = outline_of(o.grid("Numbers", ["#N"], range(5), lambda n: [n], limit=2, rest_in="the log"))
    for drawn in (as_text(outline), as_markdown(outline), b"".join(as_html(outline)).decode()):
        assert "3 more: see the log" in drawn


@pytest.mark.slow
def test_a_comment_is_cut_from_its_end_until_it_fits_and_says_so():
    def with_lists(*lengths):
        outline = o.Outline("Review")
        for number, length in enumerate(lengths):
            outline.add(str(number), "", o.ItemList([o.ListItem(f"List {number}: {'è' * 100}")] * length))
        return outline

    assert as_comment(with_lists(100, 100)) == as_markdown(with_lists(100, 100))
    for lengths in ((200, 5000), (5000, 5000)):
        text = as_comment(with_lists(*lengths))
        shown = [text.count(f"List {number}:") for number in (0, 1)]
        assert 55_000 < len(text.encode()) < 65_536 and "This was shortened" in text
        assert shown[0] >= 200 and shown[1] >= 3 and f"And {5000 - shown[1]:,} more" in text
