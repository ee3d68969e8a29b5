"""The cascade of a frozen page, from the matches that Chromium gives."""

import os
import signal
from contextlib import closing

import pytest
from selectolax.lexbor import LexborHTMLParser

from rammendo.ask.rules.outline import mended_levels
from rammendo.browser.matching.pipe import BrowserGone, PipedBrowser
from rammendo.browser.matching.questions import MATCHING, MatchingBrowser
from rammendo.model.tree import Tree
from rammendo.style.cascade import Cascade
from rammendo.style.colours import parse_colour
from rammendo.style.conditions import Screen, holding
from rammendo.style.document import StyledDocument
from rammendo.style.origins import origin_of_colour
from rammendo.style.paint import paint_at_rest, state_words
from rammendo.style.sheets import parse_sheet
from rammendo.style.survey import Survey
from rammendo.util.errors import UsageError


def document(css, body, sheets=None):
    entries = []

    def add(node, parent):
        number = len(entries)
        if node.is_text_node:
            entries.append([parent, "#text", node.text_content])
        elif node.is_element_node:
            entries.append([parent, node.tag, [[name, value or ""] for name, value in node.attributes.items()]])
            for child in node.iter(include_text=True):
                add(child, number)

    add(LexborHTMLParser(f"<style>{css}</style><body>{body}").root, -1)
    return StyledDocument(Tree.of(entries), base="http://shop.localhost/", fetch=(sheets or {}).get)


def paint(css, body='<div class="box"><p id="it" class="hint">Rye</p></div>', sheets=None):
    page = document(css, body, sheets)
    return paint_at_rest(Cascade(page), page.matcher.select("#it")[0])


@pytest.mark.parametrize(
    "css",
    [
        "p { color: red } .hint { color: #123456 } p { color: red }",
        "#it { color: red } p { color: #123456 !important }",
        "body { color: #123456 } p { color: red; color: inherit }",
        ":root { --a: #123456; --b: var(--a) } p { color: var(--none, var(--b)) }",
        ".box { color: #123456; --a: var(--a) } p { color: var(--a) }",
        ":root { --a: red; --b: var(--a) } .box { --a: #123456; --b: var(--a) } p { color: var(--b) }",
        ":root { --rgb: 18, 52, 86 } p { --o: 1; color: rgba(var(--rgb), var(--o)) }",
        "p { color: #123456 } @media (max-width: 600px) { p { color: red } } @media print { p { color: red } }",
        "@layer a, b; @layer b { p { color: #123456 } } @layer a { #it { color: red } }",
        "@layer a { p { color: #123456 !important } } #it { color: red !important }",
        ".box { color: red; & > p { color: #123456; &:hover { color: red } } }",
        "p { color: #123456 } :where(#it) { color: red } p::before, p:not(.hint) { color: red }",
        "p { color: #123456 } p, ::-moz-selection { color: red }",
        'p { content: "}"; /* { */ background: url(a{.png); color: #123456 } @keyframes p { p { color: red } }',
        ".box:has(> .hint) :nth-child(2n + 1):last-of-type { color: light-dark(#123456, red) }",
        "p { color: red } :nth-child(1 of .hint) { color: #123456 } .hint { color: red }",
        "p { color: #123456 } .box:has(.box .hint) p { color: red }",
        "p { color: #123456 } @supports (color: no-such-colour) { p { color: red } }",
        "p { color: #123456 } @scope (body) to (.box) { p { color: red } }",
        "@scope (.box) { p { color: #123456 } } @scope (body) { p { color: red } } p { color: red }",
        "@scope (body) { @scope (.box) { > p { color: #123456 } } } @scope { #it { color: red } }",
        "p:read-only:dir(ltr) { color: #123456 } p { color: red } #it:no-such-state, #it { color: red }",
        '@import "a.css" layer(base); @property --a { initial-value: #123456 } p { color: var(--a) }',
    ],
)
def test_the_winning_colour(css):
    assert paint(css, sheets={"http://shop.localhost/a.css": "#it { color: red }"}).text_colour().hex == "#123456"


def test_backgrounds_and_opacity_are_blended_from_the_text_outwards():
    [(text, ground)] = paint(".box { background: #000 url(a.png) } p { color: #fff; opacity: 0.5 }").seen()
    assert (text.hex, ground.hex) == ("#808080", "#000000")
    stops = paint("p { color: #000; background: linear-gradient(90deg, #fff 10%, #888) }").seen()
    assert [ground.hex for _, ground in stops] == ["#ffffff", "#888888"]


@pytest.mark.parametrize(
    ("css", "name", "respelled"),
    [
        (":root { --a: #999; --b: var(--a) } p { color: var(--b) }", "--a", "#336699"),
        (":root { --a: 9, 9, 9 } p { color: rgba(var(--a), 1) }", "--a", "51, 102, 153"),
        (":root { --a: 0 0% 60% } p { color: hsl(var(--a)) }", "--a", "210 50% 40%"),
        ("p { --o: 1; color: rgb(9 9 9 / var(--o)) }", "color", "rgb(51 102 153 / var(--o))"),
        ("p { color: var(--none, #999) }", "color", "var(--none, #336699)"),
        ("p { color: light-dark(#999, #eee) }", "color", "light-dark(#336699, #eee)"),
    ],
)
def test_a_colour_is_respelled_where_and_as_it_is_written(css, name, respelled):
    origin = origin_of_colour(paint(css).ink)
    assert (origin.written.name, origin.respelled(parse_colour("#369"))) == (name, respelled)


def test_a_survey_finds_hidden_text_in_each_state_that_the_rules_name():
    css = """a { color: #111 } a:hover { color: #222 } .menu { display: none } .menu.open a { color: #333 }
        .dark a { color: #444 } .other a { color: red } @media (width < 40rem) { a { color: #555 } }
        @media (prefers-color-scheme: dark) { a { color: #666 } }"""
    survey = Survey(document(css, '<div class="menu"><a href="/">Rye</a></div>'))
    first = {use.paint.text_colour().hex: state_words(use.state, survey.paints.rest) for use in reversed(survey.uses)}
    assert first == {
        "#111111": "at rest",
        "#222222": ":hover",
        "#333333": ".open",
        "#444444": ".dark",
        "#555555": "639px wide",
        "#666666": "dark",
    }


def test_a_state_ends_the_rules_that_bar_it():
    css = ".tab:not(.active) { color: #111 } .tab { color: #222 } .active { color: red }"
    survey = Survey(document(css, '<p class="tab">Rye</p>'))
    colours = {state_words(use.state, survey.paints.rest): use.paint.text_colour().hex for use in survey.uses}
    assert colours == {"at rest": "#111111", ".active": "#222222"}


def test_a_shadow_roots_rules_reach_its_host_and_no_further():
    css = ":host(.card) { color: #123456 } :host(.other) p, x-card { color: red }"
    entries = [[-1, "html", []], [0, "x-card", [["class", "card"]], {"defined": True}], [1, "#shadow", {}]]
    entries += [[2, "style", []], [3, "#text", css], [2, "p", []], [0, "p", []]]
    page = StyledDocument(Tree.of(entries))
    assert [paint_at_rest(Cascade(page), node).text_colour().hex for node in (5, 6)] == ["#123456", "#000000"]


def test_matching_runs_nothing_of_the_page():
    change = "document.querySelector('#it').remove()"
    page = document("", f'<p id="it">Rye</p><img src="data:," onerror="{change}"><script>{change}</script>')
    assert page.matcher.select("#it") == page.matcher.select("#it") != []


def test_a_browser_that_dies_is_replaced_and_gets_the_page_again():
    page = document("", '<p id="it">Rye</p>')
    found = page.matcher.select("#it")
    os.killpg(MATCHING.start().browser._process.pid, signal.SIGKILL)
    assert page.matcher.select("#it") == found != []


def test_a_browser_that_hangs_is_ended_with_all_that_it_started(tmp_path, monkeypatch):
    (script := tmp_path / "browser").write_text("#!/bin/sh\nsleep 600\nexit\n")
    script.chmod(0o755)
    monkeypatch.setattr("rammendo.browser.matching.pipe.CALL_DEADLINE", 0.1)
    with pytest.raises(BrowserGone), closing(PipedBrowser(str(script), sandboxed=False)) as browser:
        browser.send("Runtime.enable", {})


def test_a_browser_that_cannot_start_is_named():
    browser = MatchingBrowser()
    browser.setting = "false"
    with pytest.raises(UsageError, match="matches style rules failed"):
        browser.ask("describe", "p")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("@media only screen and (min-width:768px)", True),
        ("@media (min-width:768px)and (max-width:991.98px)", False),
        ("@media print, (400px <= width <= 90em)", True),
        ("@media not all and (prefers-color-scheme: dark)", True),
        ("@media (forced-colors: active)", False),
        ("@supports not (display: grid)", False),
        ("@supports (display: gird)", False),
        ("@supports selector(:has(a))", True),
        ("@media (hover: hover) and (max-device-width: 1024px)", False),
        ("@media (hover: hover) and (min-aspect-ratio: 3/2)", True),
        ("@container card (min-width: 2000px)", False),
        ("@container card (min-width: 200px)", True),
    ],
)
def test_conditions(condition, expected):
    assert bool(holding(frozenset([condition]), Screen())) is expected


def test_a_declarations_place():
    sheet = parse_sheet("a { top: 0 }\n@media (hover) {\n  b { top: 0; color: red")
    rule = sheet.rules[-1]
    assert (rule.at, sheet.position(rule.start + rule.declarations[1].start)) == (("@media (hover)",), (3, 15))


def test_each_elements_selector_matches_it_alone():
    row = '<li class="item active"><a id="twice" class="md:flex w-1/2" href="#">A</a><o:p></o:p><b></b><b></b></li>'
    page = document("", f'<ul>{row}{row}</ul><div><div><p id="9">B</p></div></div><svg><foreignObject/></svg>')
    for node in page.tree.elements():
        assert page.matcher.select(page.namer.selector(node.number)) == [node.number]


def test_a_class_that_a_build_made_up_names_no_element():
    page = document("", '<p class="_note_1gesw_7 Hero_note__aB3xZ card__title">A</p><p>B</p>')
    assert page.namer.selector(page.matcher.select("p")[0]) == "p.card__title"


def test_a_class_that_elements_have_is_no_theme():
    css = "p { color: #111 } .btn--theme { background: #222 } .dark { background: #333 }"
    survey = Survey(document(css, '<p>Rye</p><b class="btn--theme"></b>'))
    assert {use.paint.seen()[0][1].hex for use in survey.uses} == {"#ffffff", "#333333"}


def test_rows_that_look_alike_share_one_style():
    page = document("li + li, li ~ .x { color: red } ul li { color: #999 }", "<ul>" + "<li>Rye</li>" * 5000)
    cascade = Cascade(page)
    assert len({cascade.style(number) for number in page.matcher.select("li")}) == 2


@pytest.mark.parametrize(
    ("levels", "mended"),
    [([1, 3, 3, 5, 2, 4], [1, 2, 2, 3, 2, 3]), ([3, 1, 2, 3], [3, 1, 2, 3]), ([1, 6, 4, 6, 1], [1, 2, 2, 3, 1])],
)
def test_an_outline_keeps_its_nesting_and_skips_no_level(levels, mended):
    assert mended_levels(levels) == mended


def test_a_sheet_is_found_under_the_address_that_the_browser_requested():
    sheets = {"http://shop.localhost/st%C3%ADl.css": "p { color: #123456 }"}
    body = '<link rel="stylesheet" href=" css/../stíl.css#v"><p id="it">Rye</p>'
    assert paint("", body, sheets).text_colour().hex == "#123456"
