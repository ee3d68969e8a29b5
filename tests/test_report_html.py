"""The HTML report, in a real browser."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source
from rammendo.model.records import Finding, Verdict
from rammendo.util.seeded import digest
from tests.support.commands import rammendo, records, summary
from tests.support.reports import altered, clients_run, finding, rendered
from tests.support.sites import page as whole_page

OPEN_ALL = "document.querySelectorAll('details').forEach((details) => (details.open = true))"
# Also the rules that axe leaves off by default, but for those of level AAA.
SCAN = """axe.run({rules: Object.fromEntries(
    axe.getRules().map((rule) => [rule.ruleId, {enabled: !rule.tags.includes("wcag2aaa")}]))
}).then((found) => found.violations.map((rule) => [rule.id, rule.nodes[0].html, rule.nodes[0].failureSummary]))"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return clients_run(tmp_path_factory)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser().path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's report. It must raise no error, and ask for nothing but itself."""
    contexts, problems = [], []

    def opened(run, **view):
        file = tmp_path / f"{len(contexts)}.html"
        file.write_bytes(rendered(run, "html").encode())
        contexts.append(browser.new_context(**view))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda asked: asked.url.startswith((file.as_uri(), "data:")) or problems.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not problems


def cause(page, element_id):
    return page.locator(".cause", has=page.locator("summary code", has_text=f'id="{element_id}"'))


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").press("Enter")
    return download.value.path()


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


def test_that_scan_can_fail(visit, run):
    page = visit(run)
    page.evaluate("document.querySelector('label').remove(); document.querySelector('input').placeholder = ''")
    page.evaluate(axe_source())
    assert "label" in [rule for rule, *_ in page.evaluate(SCAN)]


def test_it_leads_with_the_answer_and_sets_apart_what_is_not_the_clients(visit, run):
    page, funnel = visit(run), summary(run)["funnel"]
    expect(page.locator("h2").first).to_contain_text(f"1 is a verified fix and {funnel['needsReview']} need")
    expect(page.locator("#answer")).to_contain_text("No conclusion is possible")
    expect(page.locator("#answer")).to_contain_text("2 pages not scanned")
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
    logo = cause(page, "logo").first
    expect(logo.locator("ins")).to_have_text('alt="Corner shop"')
    expect(logo.locator(".spoken")).to_contain_text(["none", "Corner shop"])
    expect(logo.locator(".verdict")).to_contain_text("a person must confirm")
    raw = cause(page, "size").locator(".fold pre").all_text_contents() + logo.locator(".fold pre").all_text_contents()
    [request] = [one for one in records(run, "requests") if finding(run, "size")["id"] in one["findingIds"]]
    assert request["payload"]["system"][0]["text"] in raw
    assert request["payload"]["messages"][0]["content"] in raw
    assert next(reply["text"] for reply in records(run, "replies") if "Corner shop" in reply["text"]) in raw
    link = logo.get_by_role("link", name="WCAG 1.1.1")
    expect(link).to_have_attribute("href", "https://www.w3.org/WAI/WCAG22/Understanding/non-text-content")
    pale = cause(page, "pale")
    assert pale.locator("del, ins").all_inner_texts() == ["#aaa", "#555"]
    expect(pale).to_contain_text("No picture: they are taken of the 2 gravest causes.")
    widths = page.evaluate("Promise.all([...document.images].map((i) => i.decode().then(() => i.naturalWidth)))")
    assert len(widths) >= 2
    assert all(widths)


def test_causes_are_ranked_by_impact_and_reach(visit, run, tmp_path):
    def spread(writer):
        wide = next(one for one in writer.read(Finding) if "clinic-field" in one.html)
        changes = {"html": '<input id="wide">', "rule": "label"}
        writer.append(*(wide.model_copy(update={"id": f"{n:016}", "node": 900 + n, **changes}) for n in range(7)))

    page = visit(altered(run, tmp_path / "spread", spread))
    impacts = page.locator("#causes .impact").all_text_contents()
    assert impacts == ["critical"] * (len(impacts) - 2) + ["serious"] * 2
    first = page.locator(".cause").first
    expect(first).to_contain_text("7 times")
    first.get_by_role("button", name="2 occurrences left").click()
    expect(first.locator(".places li")).to_have_count(7)


def test_captured_markup_is_only_text(visit, run):
    page = visit(run, bypass_csp=True)
    page.evaluate(OPEN_ALL)
    expect(cause(page, "awkward").locator(".verdict")).to_contain_text('</script><img src=x onerror="window.ran=1">')
    expect(cause(page, "awkward").locator(".verdict")).to_contain_text(r"\u202e")
    assert page.locator("main :is(script, textarea, [onerror], #logo)").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_system_text_is_stored_once(run):
    system = records(run, "requests")[0]["payload"]["system"][0]["text"]
    assert rendered(run, "html").count(json.dumps(system[:40])[1:-1]) == 1


def test_filters_and_search(visit, run):
    page = visit(run)
    listed = page.locator("#causes .cause")
    everything = listed.count()
    page.get_by_label("Outcome").select_option("harmful")
    expect(listed).to_contain_text(['id="basket"'])
    expect(listed).to_have_count(1)
    page.get_by_label("Search").fill("no such words")
    expect(page.locator("#matches")).to_contain_text("0 causes")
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
    expect(page.locator("#review-progress")).to_contain_text("0 accepted")
    page.get_by_role("button", name="Review next").press("Enter")
    rejected = page.locator(".cause:focus-within .places").inner_text()
    page.keyboard.type("aur" + "a" * len(due))
    expect(page.locator("#review-progress")).to_contain_text("0 fixes to review")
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
        "format": 1,
        "run": "run",
        "decisions": expected,
    }
    page.reload()
    expect(page.locator("#review-progress")).to_contain_text("0 fixes to review")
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
    cause(page, "clinic-field").get_by_role("button", name="Accept").click()
    cause(page, "basket").get_by_role("button", name="Reject").click()
    patch = rammendo("patch", run, "--root", source, "--decisions", saved(page), status=None).stdout
    assert 'alt="Book at the clinic"' in patch
    assert "Open the basket" not in patch


def test_a_closed_fix_is_opened_before_it_can_be_decided(visit, run):
    page = visit(run)
    clinic = cause(page, "clinic-field")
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

    clinic = cause(visit(altered(run, tmp_path / "untried", untry)), "clinic-field")
    expect(clinic.locator(".verdict")).to_contain_text("Tried elsewhere")
    expect(clinic.locator(".decide")).to_have_count(0)


def test_a_long_list_grows_on_demand_and_prints_open(visit, run, tmp_path):
    def multiply(writer):
        first = next(one for one in writer.read(Finding) if one.third_party is False)
        writer.append(
            *(first.model_copy(update={"id": f"{n:016}", "node": 900 + n, "html": f"<p>{n}"}) for n in range(220))
        )

    page = visit(altered(run, tmp_path / "long", multiply))
    listed = page.locator("#causes .cause")
    expect(listed).to_have_count(50)
    page.locator("#causes .more").click()
    expect(listed).to_have_count(100)
    expect(listed.nth(50).locator("summary").first).to_be_focused()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#causes .cause[open]")).to_have_count(200)
    expect(page.locator("#causes").get_by_text("Not printed:")).to_be_visible()
    expect(page.locator("#filters")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("#causes .cause[open]")).to_have_count(1)
