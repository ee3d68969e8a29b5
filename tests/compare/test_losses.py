"""What `diff --judge` calls harm in somebody's change, what it leaves to review, and how it words both."""

import json

import pytest

from tests.support.commands import rammendo, scan
from tests.support.sites import Site, page

FIELD = '<form><label for="a">Town</label> <input id="a" name="town" placeholder="Leeds"></form>'
TWO_FIELDS = '<p><label for="in">From</label><input id="in"></p><p><label for="out">To</label><input id="out"></p>'
UNCROSSED = [('"in">From', '"out">From'), ('"out">To', '"in">To')]
CROSSED = TWO_FIELDS.replace(*UNCROSSED[0]).replace(*UNCROSSED[1])
CHOICES = (
    '<fieldset><legend>Size</legend><label><input type="radio">S</label><label><input type="radio">L</label></fieldset>'
)
MENU = '<h2 role="button" tabindex="0" aria-expanded="false">Menu</h2>'
SKIP = '<a href="#top">Skip</a>'
HEADER = (
    f'{SKIP} <a href="/a">Rye</a> <a href="#end">Prices</a><div id="top"><h1>Shop</h1></div><p id="end">Two euros</p>'
)
STACK = '<style>.on,.off{position:absolute;margin:0;width:200px;background:#fff}.on{z-index:1}</style><p class="on">Rye bread</p><p class="off">Oat cakes</p>'
NOTE = '<p style="margin:0">Open daily</p><div style="position:relative;top:-20px;height:20px;background:#ffd;left:600px"></div>'
TABS = '<p><button>Rye</button><button id="b">Oat</button></p><script>/**/</script>'
ONE_STOP = ('id="b"', 'id="b" tabindex="-1"')
ARROWS = ("/**/", 'onkeydown = (event) => { if (event.key == "ArrowRight") b.focus() }')
FOLDED = '<button onclick="nextSibling.hidden = false">More</button><p>Two days</p>'
RING = (
    '<style>a{display:block}a:focus{outline:2px solid}</style><div style="width:fit-content"><a href="/a">Rye</a></div>'
)
DRAWN = '<style>input{opacity:0}label::before{content:"";padding:8px;border:2px solid #555}</style><label><input type="checkbox">Gift</label>'
ITEM = '<ul><li><a href="/rye">Rye</a></li></ul><script>onresize = () => {}</script>'
BOX = '<div>Our loaves: <a href="/rye">Rye</a></div><script>onresize = () => {}</script>'
PALE = '<p style="color:#aaa">Ends soon</p>'
SALE = f"<h2>Sale</h2><p>Half price</p>{PALE}"
# The page, the edits that are made to it, its trial, and words of a reason.
CHANGES = {
    "label": (FIELD, [('<label for="a">Town</label>', "")], "harmful", 'the field "Town" lost its label'),
    "label-reworded": (FIELD, [("Town", "City")], "needs_review", 'the text changed from "Town" to "City"'),
    "label-crossed": (TWO_FIELDS, UNCROSSED, "harmful", 'the label "From" now leads to another field'),
    "label-uncrossed": (CROSSED, [edit[::-1] for edit in UNCROSSED], "needs_review", "From"),
    "name": (FIELD, [(' name="town"', "")], "harmful", "no longer sent"),
    "group": (CHOICES, [("<legend>Size</legend>", "<p>Size</p>")], "harmful", 'the choices under "Size"'),
    "state": (MENU, [(' aria-expanded="false"', "")], "harmful", 'the button "Menu" no longer says whether it is open'),
    "state-moved": (MENU, [(MENU, '<h2><button aria-expanded="false">Menu</button></h2>')], "needs_review", "Menu"),
    "one-stop": (TABS, [ONE_STOP], "harmful", 'the Tab key no longer reaches the button "Oat"'),
    "one-stop-and-arrows": (TABS, [ONE_STOP, ARROWS], "needs_review", "Oat"),
    "skip-link": (HEADER, [(SKIP, "")], "harmful", 'the link "Skip" is gone'),
    "contents-link": (HEADER, [('<a href="#end">Prices</a>', "")], "needs_review", 'the link "Prices" is gone'),
    "target": (HEADER, [(' id="end"', "")], "harmful", "no longer leads anywhere"),
    "radio-name": (CHOICES.replace("radio", 'radio" name="s'), [('"s">L', '"l">L')], "harmful", "no longer shares"),
    "live-region": ('<p role="status"></p>', [(' role="status"', "")], "harmful", "no longer announced"),
    "headers": ("<table><tr><th>Loaf<th>Price<tr><td>Rye<td>4</table>", [("<th>", "<td>")], "harmful", "no longer has headers"),
    "captions": ('<video controls><track kind="captions"></video>', [('<track kind="captions">', "")], "harmful", "captions"),
    "folded": (FOLDED, [("<p>", "<p hidden>")], "needs_review", "hidden until a control is pressed"),
    "folded-for-good": (FOLDED.replace("hidden =", "title ="), [("<p>", "<p hidden>")], "harmful", "no longer shown"),
    "ring-clipped": (RING, [("fit-content", "fit-content;overflow:hidden")], "harmful", "focus indicator"),
    "drawn-checkbox": (DRAWN, [("#555", "#eee")], "harmful", 'the edge of the label "Gift"'),
    "words-before-link": (ITEM, [("<li>", '<li class="a">Our list: ')], "needs_review", "Our list"),
    "link-left-its-box": (BOX, [("<div>", '<div id="box">'), (' <a href="/rye">Rye</a>', "")], "needs_review", "Rye"),
    "was-covered": (STACK, [(".on{", ".off{display:none}.on{")], "needs_review", "was out of sight"),
    "was-on-top": (STACK, [("z-index:1", "display:none")], "harmful", '"Rye bread" is no longer shown'),
    "covered": (NOTE, [("600px", "0")], "harmful", '"Open daily" is covered'),
    "box-over": (NOTE, [("600px", "0;clip-path:circle(0)")], "needs_review", ""),
    "print": ("<style></style><p>Rye</p>", [("<style>", "<style>@media print{p{display:none}}")], "needs_review", "in print"),
    "narrower": ('<input aria-label="Town" style="width:900px">', [("900", "200")], "needs_review", "less than half"),
    "ornament": ('<a href="/a"><i>«</i> Back</a>', [("<i>", '<i aria-hidden="true">')], "needs_review", "«"),
    "minus-sign": ('<a href="/a"><i>-</i>5 euros</a>', [("<i>", '<i aria-hidden="true">')], "harmful", "hidden from"),
    "tiny": ('<input aria-label="Town" style="width:900px">', [("900", "1")], "harmful", "shrunk too far"),
    "retired": (f"<h2>Hours</h2><p>Nine to five</p>{SALE}", [(SALE, "")], "needs_review", "was retired"),
    "deleted": (f"<p>Rye</p><div>{PALE}</div>", [(f"<div>{PALE}</div>", "")], "harmful", "was deleted"),
}  # fmt: skip


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, bodies = tmp_path_factory.mktemp("losses"), {name: case[0] for name, case in CHANGES.items()}
    with Site() as site:
        urls = [site.add(f"/{name}", lambda _, name=name: page(bodies[name])) for name in CHANGES]
        old = scan(folder / "old", *urls)
        for name, (_, edits, *_) in CHANGES.items():
            for edit in edits:
                bodies[name] = bodies[name].replace(*edit)
        new = scan(folder / "new", *urls)
    judged = json.loads(rammendo("diff", old, new, "--judge", "--json").stdout)["judged"]
    return {one["url"].rpartition("/")[2]: one for one in judged["pages"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_harmful_only_if_something_usable_is_lost(pages, name):
    *_, trial, words = CHANGES[name]
    assert pages[name]["trial"] == trial and words in " ".join(pages[name]["reasons"]), pages[name]["reasons"]


@pytest.mark.slow
def test_a_removed_element_is_one_change(pages):
    assert pages["contents-link"]["reasons"] == ['the link "Prices" is gone']
