"""The HTML report, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from rammendo.browser.scripts import axe_source
from rammendo.model.records import Finding, Verdict
from rammendo.util.seeded import digest
from tests.support.commands import rammendo, records, summary
from tests.support.reports import OPEN_ALL, SCAN, altered, clients_run, finding, gallery_run, rendered, saved
from tests.support.sites import page as whole_page


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return clients_run(tmp_path_factory)


def entry(page, element_id):
    return page.locator(".entry", has=page.locator("summary code", has_text=f'id="{element_id}"'))


@pytest.mark.parametrize(
    ("name", "scheme", "width"),
    [("run", "light", 1280), ("run", "dark", 320), ("scan", "light", 320)],
)
def test_it_has_no_violation_and_fits_the_screen(visit, run, name, scheme, width):
    page = visit(run.with_name(name), color_scheme=scheme, viewport={"width": width, "height": 720})
    page.evaluate(OPEN_ALL)
    if name == "run":
        page.get_by_role("button", name="Accept").first.click()
        page.get_by_role("button", name="Reject").last.click()
    page.evaluate(axe_source())
    assert page.evaluate(SCAN) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.querySelectorAll('.scroller')].every((t) => t.scrollWidth <= t.clientWidth)")


def test_that_scan_can_fail(visit, run):
    page = visit(run)
    page.evaluate(
        "document.querySelector('#filters label').remove(); document.querySelector('#filter-text').placeholder = ''"
    )
    page.evaluate(axe_source())
    assert "label" in [rule for rule, *_ in page.evaluate(SCAN)]


def test_it_leads_with_what_to_fix_and_sets_apart_what_is_not_the_clients(visit, run):
    page, funnel = visit(run), summary(run)["funnel"]
    first = page.locator("main > section").first
    expect(first.locator("h2")).to_contain_text(f"{funnel['own']} accessibility findings on 3 pages")
    expect(first).to_contain_text("people who use a screen reader")
    expect(first).to_contain_text("The site is unchanged.")
    expect(first).to_contain_text("2 pages not scanned")
    expect(first.locator(".first li").first).to_contain_text("Images have no description")
    expect(first.locator(".first li").first).to_contain_text("Would clear 2 findings on 2 pages")
    doubted = len({one["findingId"] for one in records(run, "verdicts") if one["trial"] == "needs_review"})
    expect(first).to_contain_text(f"{doubted} findings have a fix that needs a person's review")
    expect(page.locator("#review-progress")).to_contain_text(f"{doubted} findings to review")
    expect(page.locator("#answer")).to_contain_text(f"1 is a verified fix and {funnel['needsReview']} need")
    expect(page.locator("#answer")).to_contain_text("No conclusion is possible")
    expect(page.locator("#not-scanned")).to_contain_text("/missing")
    expect(page.locator("#not-scanned")).to_contain_text("/gone")
    expect(page.locator("#third-party h3")).to_have_text(finding(run, "vendor-field")["iframeOrigin"])
    expect(page.locator("#third-party")).to_contain_text("vendor-field")
    expect(page.locator("#findings")).not_to_contain_text("vendor-field")
    for one in records(run, "findings"):
        expect(page.locator(".places code", has_text=one["id"])).to_have_count(1)


def test_a_cause_tells_its_whole_story(visit, run):
    page = visit(run)
    page.evaluate(OPEN_ALL)
    logo = entry(page, "logo").first
    expect(logo.locator("ins")).to_have_text('alt="Corner shop"')
    expect(logo.locator(".spoken")).to_contain_text(["none", "Corner shop"])
    expect(logo.locator(".question")).to_have_text("Does Corner shop describe this picture?")
    raw = entry(page, "size").locator(".fold pre").all_text_contents() + logo.locator(".fold pre").all_text_contents()
    [request] = [one for one in records(run, "requests") if finding(run, "size")["id"] in one["findingIds"]]
    assert request["payload"]["system"][0]["text"] in raw
    assert request["payload"]["messages"][0]["content"] in raw
    assert next(reply["text"] for reply in records(run, "replies") if "Corner shop" in reply["text"]) in raw
    link = logo.get_by_role("link", name="WCAG 1.1.1")
    expect(link).to_have_attribute("href", "https://www.w3.org/WAI/WCAG22/Understanding/non-text-content")
    pale = entry(page, "pale")
    assert pale.locator("del, ins").all_inner_texts() == ["#aaa", "#555"]
    expect(pale).to_contain_text("No picture: they are taken of the 2 gravest entries.")
    widths = page.evaluate("Promise.all([...document.images].map((i) => i.decode().then(() => i.naturalWidth)))")
    assert len(widths) >= 2
    assert all(widths)


def test_entries_are_ranked_by_impact_and_reach(visit, run, tmp_path):
    def spread(writer):
        wide = next(one for one in writer.read(Finding) if "clinic-field" in one.html)
        changes = {"html": '<input id="wide">', "rule": "label"}
        writer.append(*(wide.model_copy(update={"id": f"{n:016}", "node": 900 + n, **changes}) for n in range(7)))

    page = visit(altered(run, tmp_path / "spread", spread))
    impacts = page.locator("#entries .impact").all_text_contents()
    assert impacts == ["critical"] * (len(impacts) - 2) + ["serious"] * 2
    first = page.locator(".entry").first
    expect(first).to_contain_text("7 times")
    first.locator("summary").first.click()
    first.get_by_role("button", name="2 occurrences left").click()
    expect(first.locator(".places li")).to_have_count(7)


def test_captured_markup_is_only_text(visit, run):
    page = visit(run, bypass_csp=True)
    page.evaluate(OPEN_ALL)
    expect(entry(page, "awkward").locator(".verdict")).to_contain_text('</script><img src=x onerror="window.ran=1">')
    expect(entry(page, "awkward").locator(".verdict")).to_contain_text(r"\u202e")
    assert page.locator("main :is(script, textarea, [onerror], #logo)").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_system_text_is_stored_once(run):
    system = records(run, "requests")[0]["payload"]["system"][0]["text"]
    assert rendered(run, "html").count(json.dumps(system[:40])[1:-1]) == 1


def test_filters_and_search(visit, run):
    page = visit(run)
    listed = page.locator("#entries .entry")
    everything = listed.count()
    page.get_by_label("Outcome").select_option("harmful")
    expect(listed).to_contain_text(['id="basket"'])
    expect(listed).to_have_count(1)
    page.get_by_label("Search").fill("no such words")
    expect(page.locator("#matches")).to_contain_text("0 findings")
    page.get_by_role("button", name="Clear").click()
    expect(listed).to_have_count(everything)
    page.get_by_label("Search").fill("BOOK clinic")
    expect(listed).to_have_count(1)
    page.locator("#rates").get_by_role("link", name="color-contrast").click()
    expect(listed).to_have_count(1)
    expect(listed).to_contain_text('id="pale"')


def test_reviewing_by_keyboard_saves_what_patch_reads(visit, run):
    page = visit(run)
    due = [verdict for verdict in records(run, "verdicts") if verdict["trial"] == "needs_review"]
    page.get_by_label("Search").press("a")
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.locator("#review-progress")).to_contain_text("0 fixes accepted")
    page.get_by_role("button", name="Review next").press("Enter")
    shown = page.locator(".entry:focus-within .places").inner_text()
    [html] = {one["html"] for one in records(run, "findings") if one["id"] in shown}
    rejected = {one["id"] for one in records(run, "findings") if one["html"] == html}
    page.keyboard.type("auraa")  # the logo is on two pages, and is asked about once
    expect(page.locator("#review-progress")).to_contain_text("0 findings to review")
    texts = {(reply["findingIds"][0], reply["epoch"]): reply["text"] for reply in records(run, "replies")}
    expected = [
        {
            "findingId": verdict["findingId"],
            "epoch": verdict["epoch"],
            "decision": "reject" if verdict["findingId"] in rejected else "accept",
            "reply": digest(texts[verdict["findingId"], verdict["epoch"]]),
        }
        for verdict in due
    ]
    file = saved(page)
    written = json.loads(file.read_bytes())
    assert written | {"decisions": sorted(written["decisions"], key=lambda entry: entry["findingId"])} == {
        "format": 2,
        "run": "run",
        "decisions": expected,
    }
    page.reload()
    expect(page.locator("#review-progress")).to_contain_text("0 findings to review")
    elsewhere = visit(run)
    elsewhere.locator("#review-file").set_input_files(run / "summary.json")
    expect(elsewhere.locator("#review-progress")).to_contain_text("not a decisions file")
    elsewhere.locator("#review-file").set_input_files(file)
    expect(elsewhere.locator("#review-progress")).to_contain_text("Loaded.")
    assert json.loads(saved(elsewhere).read_bytes()) == written


def test_patch_applies_the_fix_that_was_accepted_and_no_other(visit, run, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "index.html").write_text(whole_page(finding(run, "basket")["html"]))
    (source / "clinic-page.html").write_text(whole_page(finding(run, "clinic-field")["html"]))
    page = visit(run)
    page.evaluate(OPEN_ALL)
    entry(page, "clinic-field").get_by_role("button", name="Accept").click()
    entry(page, "basket").get_by_role("button", name="Reject").click()
    patch = rammendo("patch", run, "--root", source, "--decisions", saved(page), status=None).stdout
    assert 'alt="Book at the clinic"' in patch
    assert "Open the basket" not in patch


def test_a_closed_fix_is_opened_before_it_can_be_decided(visit, run):
    page = visit(run)
    clinic = entry(page, "clinic-field")
    clinic.evaluate("(details) => (details.open = false)")
    clinic.locator("summary").first.press("a")
    expect(clinic.get_by_role("button", name="Accept")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("a")
    expect(clinic.locator(".decided")).to_contain_text("Accepted")


def test_an_untried_occurrence_is_told_apart_and_takes_no_decision(visit, run, tmp_path):
    target = finding(run, "clinic-field")["id"]

    def untry(writer):
        verdict = next(one for one in writer.read(Verdict) if one.finding_id == target)
        writer.append(verdict.model_copy(update={"trial": None, "untried": True}))

    clinic = entry(visit(altered(run, tmp_path / "untried", untry)), "clinic-field")
    expect(clinic.locator(".verdict")).to_contain_text("Tried elsewhere")
    expect(clinic.locator(".decide")).to_have_count(0)


def test_a_long_list_grows_on_demand_and_prints_what_is_filtered(visit, run, tmp_path):
    def multiply(writer):
        first = next(one for one in writer.read(Finding) if one.third_party is False)
        writer.append(
            *(first.model_copy(update={"id": f"{n:016}", "node": 900 + n, "html": f"<p>{n}"}) for n in range(220))
        )

    page = visit(altered(run, tmp_path / "long", multiply))
    listed = page.locator("#entries .entry")
    expect(listed).to_have_count(50)
    page.locator("#entries .more").click()
    expect(listed).to_have_count(100)
    expect(listed.nth(50).locator("summary").first).to_be_focused()
    page.get_by_label("Search").fill("<p>")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("button:visible")).to_have_count(0)
    expect(page.locator("#entries .entry[open]")).to_have_count(200)
    expect(page.locator("#entries").get_by_text("Not printed: 20 entries")).to_be_visible()
    expect(page.locator("#filters")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("#entries .entry[open]")).to_have_count(0)
    page.evaluate("document.querySelector('#filters').reset(); dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#entries .entry:visible")).to_have_count(0)


def test_a_page_filter_counts_that_page_and_survives_a_reload(visit, run):
    page = visit(run)
    about = next(one["url"] for one in records(run, "pages") if one["url"].endswith("/about"))
    page.get_by_label("Page", exact=True).select_option(about)
    expect(page.locator("#matches")).to_contain_text("1 finding in 1 entry")
    page.get_by_role("link", name="Method").click()
    expect(page).to_have_url(re.compile(r"#method\?page="))
    page.reload()
    expect(page.get_by_label("Page", exact=True)).to_have_value(about)
    page.locator(".first a").first.click()
    expect(page.locator("#matches")).to_contain_text("2 findings in")
    page.get_by_role("button", name="Clear").click()
    entry(page, "pale").locator("summary").first.click()
    expect(page).to_have_url(re.compile(f"finding={finding(run, 'pale')['id']}"))
    page.reload()
    expect(page.locator(".entry[open]")).to_contain_text(["Fresh every day"])


def test_a_click_advances_once_and_can_be_undone(visit, run):
    page = visit(run)
    progress = page.locator("#review-progress")
    page.get_by_role("button", name="Review next").click()
    first = page.locator(".entry[open] .places").inner_text()
    page.locator(".entry[open]").get_by_role("button", name="Accept").dblclick()
    expect(progress).to_contain_text("1 fix accepted, 0 rejected")
    expect(page.locator(".entry[open] .places")).not_to_have_text(first, use_inner_text=True)
    page.keyboard.type("a" * 5)
    expect(page.get_by_role("button", name="Save decisions")).to_be_focused()
    page.keyboard.press("u")
    expect(progress).to_contain_text("0 findings to review, and 1 colour")
    page.keyboard.press("u")
    expect(progress).to_contain_text("1 finding to review")
    page.get_by_label("Decision").select_option("undecided")
    expect(page.locator("#entries .entry")).to_have_count(1)


def test_a_link_shows_a_third_partys_finding(visit, run):
    page = visit(run)
    page.goto(f"{page.url}#findings?finding={finding(run, 'vendor-field')['id']}")
    expect(page.locator("#third-party .entry[open]")).to_be_in_viewport()


def test_two_tabs_keep_each_others_decisions(visit, run):
    page = visit(run)
    other = page.context.new_page()
    other.goto(page.url)
    for tab, name, button in ((page, "clinic-field", "Accept"), (other, "pale", "Reject")):
        tab.evaluate(OPEN_ALL)
        entry(tab, name).get_by_role("button", name=button).click()
        for either in (page, other):
            expect(entry(either, name).locator(".decided")).to_contain_text(f"{button}ed")
    page.reload()
    expect(page.locator("#review-progress")).to_contain_text("1 fix accepted, 1 rejected")


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    return gallery_run(tmp_path_factory)


@pytest.mark.slow
def test_a_correction_reaches_every_page_and_a_verified_fix_can_be_rejected(visit, gallery):
    page = visit(gallery)
    page.evaluate(OPEN_ALL)
    entry(page, "faint").get_by_role("button", name="Reject").click()
    field = entry(page, "panda").get_by_label("Wording: alt")
    expect(field).to_have_value("A panda eating bambo")
    field.fill('A panda & "bamboo"')
    field.press("Enter")
    expect(entry(page, "panda").locator(".decided")).to_have_text("✓ Corrected")
    page.reload()
    file, blobs = saved(page), sorted(gallery.rglob("*"))
    assert json.loads(file.read_bytes())["format"] == 2
    assert sum(one["untried"] for one in records(gallery, "verdicts")) == 1
    patch = rammendo("patch", gallery, "--root", gallery.with_name("site"), "--decisions", file).stdout
    assert patch.count('alt="A panda &amp; &quot;bamboo&quot;"') == 2
    assert "eating" not in patch and "#555" not in patch
    assert sorted(gallery.rglob("*")) == blobs


@pytest.mark.slow
def test_a_correction_that_fails_its_trial_is_left_out(gallery, tmp_path):
    def patched(was, **expected):
        line = {"findingId": finding(gallery, "panda")["id"], "decision": "accept"}
        decisions = {"format": 2, "decisions": [line | {"corrections": [{"was": was, "now": "image"}]}]}
        (tmp_path / "decisions.json").write_text(json.dumps(decisions))
        options = ("--root", gallery.with_name("site"), "--decisions", tmp_path / "decisions.json")
        return rammendo("patch", gallery, *options, **expected)

    done = patched("A panda eating bambo")
    assert "is left out as placeholder" in done.stderr
    assert "alt=" not in done.stdout and "#555" in done.stdout
    assert "no wording 'A bear'" in patched("A bear", status=2).stderr


def test_edits_companions_and_undecided_results_are_shown(visit, gallery):
    page = visit(gallery, viewport={"width": 320, "height": 720})
    page.evaluate(OPEN_ALL)
    assert entry(page, "faint").locator(".edits :is(del, ins)").all_inner_texts() == ["color: #aaa;", "color: #555;"]
    expect(entry(page, "faint").locator(".edits")).to_contain_text("site.css:2")
    link = entry(page, "home").first
    expect(link.locator(".companion")).to_contain_text("Zoo logo")
    expect(link.locator(".companion")).to_contain_text("They differ in alt")
    expect(entry(page, "panda").locator(".companion")).to_have_count(0)
    expect(page.locator("#undecided li")).to_contain_text([re.compile(r'id="shaded".*index\.html.*gradient')])
    page.evaluate(axe_source())
    assert page.evaluate(SCAN) == []


def test_a_copied_edit_has_its_line_and_no_marker(visit, gallery):
    page = visit(gallery, root=gallery.with_name("site"), permissions=["clipboard-read", "clipboard-write"])
    page.evaluate(OPEN_ALL)
    long = entry(page, "long")
    expect(long.locator(".sides")).to_contain_text("children omitted")
    long.get_by_role("button", name="Copy edit").click()
    expect(long.locator(".copying")).to_contain_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert re.search(r'index\.html:\d+:\d+\n.*With:\n<div id="long" tabindex="0">\n', copied, re.DOTALL)
    assert "omitted" not in copied
    page.evaluate("navigator.clipboard.writeText('')")
    long.locator(".sides pre").last.select_text()
    page.keyboard.press("Control+c")
    expect(long.locator(".copying")).to_contain_text("the edit was copied")
    assert page.evaluate("navigator.clipboard.readText()") == copied
