"""Comparing and shortening markup, and the judge's checks that need no browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.judge.filler import why_filler
from rammendo.judge.subtract.text_flow import follow
from rammendo.judge.unsafe import added_risk
from rammendo.model import markup
from rammendo.model.records import Surroundings

ANYWHERE = Surroundings()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('<a class="b a" id=x>R &amp; S</a>', "<A ID='x' class='a  b'>R &#38;\n S</A>"),
        ("<ul><li>a<li>b</ul>", "<ul>\n  <li>a</li>\n  <li>b</li>\n</ul>"),
        ("<input disabled>", '<input disabled="" />'),
    ],
)
def test_spellings_of_the_same_markup_are_equal(one, other):
    assert markup.difference(one, other, ANYWHERE) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<img>", '<img alt="">'),
        ('<img alt="">', '<img alt=" ">'),
        ("<p>a b</p>", "<p>a&nbsp;b</p>"),
        ("<p>a</p>", "<p>A</p>"),
        ("<pre>a b</pre>", "<pre>a  b</pre>"),
        ("<p><b>a</b> <i>b</i></p>", "<p><b>a</b><i>b</i></p>"),
        ("<template><p>a</p></template>", "<template><p>b</p></template>"),
    ],
)
def test_markup_that_a_user_could_tell_apart_differs(one, other):
    assert markup.difference(one, other, ANYWHERE)


@given(st.integers(0, 3000), st.integers(0, 200), st.integers(400, 2000))
def test_shortening_says_so_fits_and_can_be_undone(value, children, cap):
    whole = f'<div title="{"x&amp;" * (value // 6)}">{"<b>word</b>" * children}</div>'
    short = markup.shorten(whole, cap)
    assert len(short.html) <= cap and short.html.endswith("</div>")
    assert (short.html != whole) == (short.children_omitted or short.attributes_elided)
    assert markup.restore(short.html, whole) == whole


@pytest.mark.parametrize(
    "after",
    [
        "<p onmouseover=go()>",
        "<svg><script>go()</script></svg>",
        '<a href=" jav&#x09;ascript:go()">',
        '<img src="//cdn.example/a">',
        '<img srcset="a.png 1x,https://cdn.example/b.png 2x">',
        '<iframe srcdoc="<p>">',
        "<style>@import 'https://cdn.example/a';</style>",
        '<object data="data:image/svg+xml,x">',
        '<template><img src=x onerror="go()"></template>',
        '<svg><a><set attributeName="href" to="javascript:go()"/></a></svg>',
        '<noscript><img src="https://cdn.example/a"></noscript>',
        '<meta http-equiv="refresh" content="0; url=https://cdn.example">',
    ],
)
def test_added_code_and_remote_resources_are_unsafe_unless_they_were_there(after):
    assert added_risk("<p>", after, ANYWHERE)
    assert added_risk(after, f"<div lang=en>{after}", ANYWHERE) is None


@pytest.mark.parametrize(
    "name",
    [
        "image",
        "Image of an image",
        "IMG_0412",
        "hero-banner.webp",
        "https://cdn.example/a",
        "{{ alt }}",
        "[Describe the picture]",
        "...",
        "\u200b",
        "\u3164",
        "Click here",
        "Link 2",
        "imageButton",
        "Descripción de la imagen",
        "Schaltfläche",
        "Bildbeschreibungstext",
        "图片",
        "صورة",
        "Изображение",
        "ｉｍａｇｅ",
        "TODO",
        "xxxx",
    ],
)
def test_filler_is_caught(name):
    assert why_filler(name, "img")


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Search", "button"),
        ("Close", "button"),
        ("Menu", "button"),
        ("2", "link"),
        ("Name", "textbox"),
        ("Título", "textbox"),
        ("Bakery logo", "img"),
        ("Bildschirm", "img"),
        ("検索", "button"),
        ("购物车", "link"),
        ("खोजें", "button"),
        ("Upload a photo", "button"),
        ("X", "link"),
        ("Next page", "link"),
    ],
)
def test_real_names_are_not_filler(name, role):
    assert why_filler(name, role) is None


def test_text_is_followed_into_new_holders():
    flow = follow([("Rye bread", 1)], [("New", 3), (" Rye", 2), (" bread", 1)])
    assert (flow.added, flow.moved, flow.damage) == ((("New", 3),), ((1, 2),), ())
    assert follow([("now here", 1)], [("nowhere", 1)]).damage
