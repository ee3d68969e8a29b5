"""A run of cause scope, from its review in a browser to the patch."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from playwright.sync_api import expect

from rammendo import api
from rammendo.browser.scripts import axe_source
from rammendo.model.reply import read_reply
from rammendo.model.reply_edits import AddRules, SetStyles
from rammendo.patch.reply_parts import colours_of, key_of, parts_of, with_shades
from rammendo.store.run import StoredRun
from tests.support.commands import fix_reply, made_once, rammendo, records, scan
from tests.support.reports import OPEN_ALL, SCAN, saved
from tests.support.sites import page as whole_page

pytestmark = pytest.mark.slow

ANIMALS = ("panda", "bear", "otter")
CSS = ":root { --brand: #f6c23e }\n.offer { color: #f6c23e }\n.offer:hover { color: #dda20a }\n.hint { color: #aaa }\n"
BROWN = {"css": ".offer", "set": {"color": "#8a6800"}}
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def fixer(task):
    """The fix for the grey carries the yellow's edit too."""
    if task.finding.rule == "image-alt":
        edits = [{"select": f"#{name}", "set": {"alt": f"A sleping {name}"}} for name in ANIMALS]
    elif "offer" in task.finding.html:
        edits = [BROWN, {"css": ".offer:hover", "set": {"color": "#6b5000"}}]
    else:
        edits = [{"css": ".hint", "set": {"color": "#707070"}}, {"css": ".offer", "set": {"color": "#8A6800"}}]
    return api.edits_reply(edits, "Fixed.")


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    def make(folder):
        (site := folder / "site").mkdir()
        (site / "site.css").write_text(CSS)
        for name, colour in zip(ANIMALS, ("red", "green", "blue"), strict=True):
            Image.new("RGB", (300, 900), colour).save(site / f"{name}.png")
        head, hint = '<link rel="stylesheet" href="site.css">', '\n<p class="hint">Open daily</p>'
        images = "".join(f'\n<p><img id="{name}" src="{name}.png"></p>' for name in ANIMALS)
        (site / "index.html").write_text(whole_page(f'{hint}\n<p class="offer">Half price</p>{images}', head))
        (site / "visit.html").write_text(whole_page(hint, head))
        scan(folder / "scan", site, "--scope", "cause")
        with ThreadPoolExecutor() as thread:  # the tests' own Playwright may be running an event loop in this one
            thread.submit(api.verify, folder / "scan", api.Options(out=folder / "run"), fixer=fixer).result()

    return made_once(tmp_path_factory, "zoo", make) / "run"


def question(page, words):
    return page.locator(".decide", has=page.locator(".question", has_text=words))


def swatch(page, token):
    return page.get_by_role("group", name=f"Decide on the colour {token}")


def patched(zoo, page):
    return rammendo("patch", zoo, "--root", zoo.with_name("site"), "--decisions", saved(page))


def test_a_correction_a_rejected_colour_and_another_shade_reach_the_patch(visit, zoo):
    page = visit(zoo, viewport={"width": 390, "height": 700})
    expect(page.locator("#review-progress")).to_contain_text("3 findings to review, and 2 colours")
    page.get_by_role("button", name="Review next").click()
    panda = question(page, "panda")
    for part in (panda.locator("img"), panda.get_by_role("button", name="Accept")):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert len({question(page, name).locator("img").get_attribute("src") for name in ANIMALS}) == 3
    panda.get_by_role("textbox").fill('A sleeping panda & "cub"')
    page.keyboard.press("Enter")
    expect(question(page, "bear")).to_be_focused()
    page.keyboard.press("r")  # and the otter is left undecided

    yellow, grey = swatch(page, "--brand"), swatch(page, ".hint")
    expect(yellow).to_contain_text(re.compile(r"Large change.*1\.65:1.*color of \.offer, on hover", re.DOTALL))
    expect(yellow).to_contain_text("Rejecting it also takes its edits out of 1 other fix")
    yellow.get_by_role("button", name="Reject").click()
    expect(grey).to_contain_text("What remains of it is tried again")
    code = grey.get_by_label("Hex code for .hint", exact=True)
    code.fill("#999999")
    expect(grey.locator(".pairs .chip")).to_have_text(["under 4.5", "under 4.5"])
    code.fill("#555555")
    code.press("Enter")

    added = [line for line in patched(zoo, page).stdout.splitlines() if re.match(r"\+[^+]", line)]
    assert [re.sub(r"^\+|<p><img.* alt=|></p>", "", line) for line in added] == [
        '"A sleeping panda &amp; &quot;cub&quot;"',
        ".hint { color: #555555 }",
    ]


def test_a_typed_wording_is_kept_and_reaches_the_copy_and_the_markup(visit, zoo):
    page = visit(zoo, root=zoo.with_name("site"), permissions=CLIPBOARD)
    page.evaluate(OPEN_ALL)
    question(page, "otter").get_by_role("textbox").fill("An otter <asleep>")
    page.reload()
    page.evaluate(OPEN_ALL)
    expect(page.locator("#review-progress")).to_contain_text("1 change of yours is not accepted yet")
    assert json.loads(saved(page).read_bytes())["decisions"] == []
    images = page.locator(".entry", has=question(page, "otter"))
    expect(images.locator(".edits")).to_contain_text('alt="An otter &lt;asleep&gt;"')
    expect(images.locator(".verdict")).to_have_count(1)
    images.get_by_role("button", name="Copy edit").click()
    expect(images.locator(".copying")).to_contain_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "An otter &lt;asleep&gt;" in copied and "sleping otter" not in copied
    page.evaluate(axe_source())
    assert page.evaluate(SCAN) == []


def test_what_is_handed_over_is_of_the_page_in_view_and_names_the_line_to_edit(visit, zoo):
    page = visit(zoo, root=zoo.with_name("site"), permissions=CLIPBOARD)
    [later] = [one for one in records(zoo, "findings") if one["url"].endswith("visit.html")]
    page.get_by_label("Page", exact=True).select_option("site/visit.html")
    page.evaluate(OPEN_ALL)

    def copied(button):
        page.evaluate("navigator.clipboard.writeText('')")
        page.get_by_role("button", name=button).click()
        return page.wait_for_function("navigator.clipboard.readText()").json_value()

    edit, link = copied("Copy edit"), copied("Copy link")
    assert "visit.html" in edit and "index.html" not in edit and "Lines to edit:\nsite.css:4:" in edit
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".entry[open] .named")).to_contain_text(later["id"])


def test_whole_pages_are_shown_with_all_the_fixes(visit, zoo):
    page, blobs = visit(zoo), StoredRun(zoo).blobs
    expect(page.locator("#pages summary")).to_have_text(["site/index.html", "site/visit.html"])
    expect(page.locator(".first img")).to_have_count(3)
    first = {one["id"] for one in records(zoo, "findings") if one["url"].endswith("index.html")}
    [pictured] = [one for one in records(zoo, "pictures") if one["pageBefore"] and one["findingId"] in first]
    before, after = (Image.open(io.BytesIO(blobs.get(pictured[name]))) for name in ("pageBefore", "pageAfter"))
    assert before.size == after.size and before.height > 1500 and before.tobytes() != after.tobytes()


def test_an_edit_is_the_same_however_it_is_spelled_and_only_its_colours_are_shaded():
    added = "#bad, .a { color: RED !important; font-family: Tan } @media print { a:hover { color: red } }"
    reply = read_reply(api.edits_reply([{"addCss": added}], "Fixed."))
    assert key_of(parts_of(reply)[0]) == key_of(SetStyles(".a,#bad", {"color": "#f00"}))
    assert key_of(parts_of(reply)[0]) != key_of(SetStyles(".a", {"color": "#f00"}))
    shaded = added.replace("RED", "#aa0000").replace("red", "#aa0000")
    assert with_shades(reply, {"#ff0000": "#aa0000"}).edits == (AddRules(shaded),)
    inline = read_reply(fix_reply('<p style="background: red">', '<p style="background: red; color: #111">'))
    assert [colour.hex for *_, colour in colours_of(inline)] == ["#111111"]
