"""The review of a judged change, and what keeps a broken build from passing."""

import json

import pytest

from tests.support.commands import rammendo, scan
from tests.support.plans import write_files
from tests.support.sites import page

SHEET = '<link rel="stylesheet" href="site.css">'
HINT = '<p class="hint">Prices include tax</p>'
LOAVES = "".join(f"<p>Loaf number {number}</p>" for number in range(30))
CHOIR = '<!doctype html><html lang="en"><title>Choir</title><h1>Choir</h1><p>On Tuesdays.</p>{}<footer>Hall</footer>'
STRAY = page("").replace("</main>", "</main><p>On Tuesdays.</p>{}")
DRAW = "app.innerHTML = '<form><label>Name <input></label><button>Pay</button></form>'"
SALE = "".join(f"<p>Egg number <b>{number}</b></p>" for number in range(15))
# Each page before and after.
PAGES = {
    "a.html": (page(f"<p>Open at 6</p>{HINT}", SHEET), page(f"<p>Open at 7</p>{HINT}", SHEET)),
    "b.html": (page(f"<p>Open at 6</p>{HINT}", SHEET), page(f"<p>Open at 7</p>{HINT}", SHEET)),
    "hidden.html": (page(LOAVES), page(LOAVES, "<style>p { visibility: hidden }</style>")),
    "filler.html": (page('<img src="a.png">'), page('<img src="a.png" alt="image">')),
    "gains.html": (
        page("<button>Sizes</button>", "<style>button:focus { outline: none }</style>"),
        page('<button aria-expanded="false">Sizes</button>'),
    ),
    "menu-by-focus.html": tuple(
        page('<div><a href="#">Breads</a><p>Rye</p></div>', f"<style>p {{ display: none }} {shown}</style>")
        for shown in ("div:hover p { display: block }", "div:hover p, div:focus-within p { display: block }")
    ),
    "choir.html": (CHOIR.format(""), CHOIR.format("<p>Tenors wanted.</p>")),
    "stray.html": (STRAY.format(""), STRAY.format("<div>Tenors wanted.</div>")),
    "retired.html": (page(f"<p>Bread</p><section><h2>Easter</h2>{SALE}</section>"), page("<p>Bread</p>")),
    "emptied.html": (page("<p>Bread</p><p>Cakes</p>"), page("").replace("<h1>Shop</h1>", "<h1>Shop</h1><div></div>")),
    "unstyled.html": (page(HINT, SHEET), page(HINT, SHEET.replace("site", "main"))),
    "throws.html": tuple(page(f'<div id="app"></div><script>{start}{DRAW}</script>') for start in ("", "renamed();")),
    "menu.html": (page('<a href="order.html">Order</a>'), page('<a href="order.html">Order</a>')),
    "order.html": (page(""), None),
    "unlinked.html": (page(""), None),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    for side, colour in enumerate(("#aaa", "#555")):
        files = {name: both[side] for name, both in PAGES.items() if both[side]}
        write_files(folder / f"{side}/site", files | {"site.css": f".hint {{ color: {colour} }}"})
        scan(folder / f"run-{side}", "site", cwd=folder / str(side))
    gate = ("--fail-on", "new,worse,harmful", "--json", "--output", folder / "comment.md")
    done = rammendo("diff", folder / "run-0", folder / "run-1", *gate, status=1)
    comment = (folder / "comment.md").read_text()
    sections = dict(part.split("\n", 1) for part in comment.split("\n### ")[1:])
    return json.loads(done.stdout), comment, sections


def test_the_verdict_leads_and_every_harm_is_named(judged):
    _, comment, sections = judged
    assert comment.splitlines()[2].startswith("**The gate failed") and next(iter(sections)) == "Harm"
    assert all(f'"Loaf number {number}"' in sections["Harm"] for number in range(30))


def test_credit_goes_by_cause_and_to_what_no_rule_saw_and_never_to_filler(judged):
    sections = judged[2]
    [fixed] = sections["Fixed"].strip().splitlines()
    assert "2 really fixed" in fixed and "#aaa" in fixed.replace("\\", "") and '"Prices include tax"' in fixed
    assert "given filler" in sections["Gone, without credit"]
    assert 'focus now reveals the paragraph "Rye"' in sections["Also improved"]
    assert "shows that it has the focus" in sections["Also improved"] and "aria-expanded" in sections["Also improved"]


def test_what_pages_share_is_said_once(judged):
    [line] = (line for line in judged[2]["To review"].splitlines() if "Open at 7" in line)
    assert "site/a.html, site/b.html" in line


def test_more_content_outside_landmarks_is_new_only_where_the_page_had_a_main_one(judged):
    result = judged[0]
    assert [one["url"] for one in result["details"]["new"]] == ["site/stray.html"]
    assert len(result["moreOfTheSame"]) == 1 and {*result["moreOfTheSame"]} <= {*result["unchanged"]}


def test_a_broken_build_is_no_fix_and_a_retired_section_or_page_is_no_broken_build(judged):
    result = judged[0]
    trials, gaps = {one["url"]: one["trial"] for one in result["judged"]["pages"]}, " ".join(result["gaps"])
    wanted = {"retired": "needs_review", "emptied": "cannot_tell", "unstyled": "harmful", "throws": "harmful"}
    assert {name: trials[f"site/{name}.html"] for name in wanted} == wanted
    assert [one["url"] for one in result["details"]["notCompared"]] == ["site/unstyled.html"]
    assert "/main.css is missing (HTTP 404)" in gaps and "renamed is not defined" in gaps
    assert "NEW lacks 1 page of OLD: site/order.html, though site/menu.html still links to it" in gaps
