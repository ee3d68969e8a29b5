"""`diff --judge` on a site that is edited between two scans, and that varies by itself."""

import json
import secrets
import time

import pytest

from tests.support.commands import rammendo, records, refusal, scan
from tests.support.sites import Site, page

pytestmark = pytest.mark.slow

PALE = '<p style="color:#aaa">Prices include tax</p>'
FAQ = '<div class="faq"><h4><button>Delivery</button></h4></div><script>document.querySelector(".faq h4")?.addEventListener("click", () => alert("Two days"))</script>'
SLIDES = "".join(f'<p class="slide">Slide {word}</p>' for word in ("one", "two", "three"))
NOISE = f"""<style>.slide:not(.active){{display:none}}</style>{SLIDES}<p id="clock"></p><svg aria-hidden="true"></svg>
<input type="hidden" value="TOKEN"><p>Made at TIME</p><script>
const chance = crypto.getRandomValues(new Uint32Array(2)).map((one) => one % 1e6);
document.querySelectorAll(".slide")[chance[0] % 3].classList.add("active");
clock.textContent = chance[1]; clock.id = "c" + chance[1].toString(36);
document.querySelector("svg").innerHTML = `<rect height="9" width="${{chance[1] % 90}}"/>`.repeat(chance[1] % 9 + 1);
</script>"""
HOVER = "<style>a{color:#aaa} a:hover{background:#222;color:#fff}</style><p><a href='/'>Home</a></p>"
TOTAL = '<style>.total{color:#aaa}</style><p class="total">Total: 0</p><button onclick="document.querySelector(\'.total\').remove()">Clear</button>'
# The copy is compared with the live page at the size that was scanned, whatever size was tried last.
RESPONSIVE = "<style>p{color:#aaa} @media (max-width:600px){p{color:#000}}</style><p>Prices include tax</p>"
NOTE_AND_FORM = "<p hidden>Sold out</p><form><button>Order</button></form>"
TWO_LINKS = '<p><a href="/stay">Stay</a></p><p><a href="/leave">Leave</a></p>'
# The page, the edits that are made to it, the trial of its fixed finding, that of the page, and words of a reason.
CHANGES = {
    "noisy": (NOISE + PALE, [], None, None, ""),
    "noisy-fixed": (NOISE + PALE, [("#aaa", "#707070")], "verified", "verified", "passes color-contrast"),
    "copy": (
        PALE + "<p>Open at 6</p>",
        [("#aaa", "#707070"), ("at 6", "at 7")],
        "verified",
        "needs_review",
        "Open at 7",
    ),
    "hidden": ("<form><input></form>", [("<form", "<form hidden")], "harmful", "harmful", "no longer shown"),
    "deleted": ('<img src="a.png">', [('<img src="a.png">', "")], "harmful", "harmful", "was deleted"),
    "replaced": (PALE, [(PALE, "<p>We sell cake</p>")], "cannot_tell", "cannot_tell", "pairing is unsure"),
    "listener": (FAQ, [("<h4>", "<h2>"), ("</h4>", "</h2>")], "harmful", "harmful", "no longer shows the message"),
    "hover": (HOVER, [("<a ", "<a style='color:#555' ")], "harmful", "harmful", "on hover"),
    "responsive": (RESPONSIVE, [("#aaa", "#707070")], "verified", "verified", "passes color-contrast"),
    "hook": (TOTAL, [('class="total"', 'style="color:#555"')], "harmful", "harmful", "now throws"),
    "bystander": ("<button>Pay</button>", [("<button", "<button disabled")], None, "harmful", "is now disabled"),
    "hidden-moved": (
        NOTE_AND_FORM,
        [("<p hidden", "<p"), ("<form", "<form hidden")],
        None,
        "harmful",
        "no longer shown",
    ),
    "links-swapped": (
        TWO_LINKS,
        [('/stay">S', '/leave">S'), ('/leave">L', '/stay">L')],
        None,
        "needs_review",
        "/leave",
    ),
    "broken": ("<p>Rye</p>", [("<p", '<p style="color:#ccc"')], None, "harmful", "1 new finding of color-contrast"),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, bodies = tmp_path_factory.mktemp("changes"), {name: case[0] for name, case in CHANGES.items()}

    def serve(name):
        values = {"TOKEN": secrets.token_hex(16), "TIME": time.strftime("%H:%M:%S")}
        body = bodies[name]
        for word, value in values.items():
            body = body.replace(word, value)
        return page(body)

    with Site() as site:
        urls = [site.add(f"/{name}", lambda _, name=name: serve(name)) for name in CHANGES]
        old = scan(folder / "old", *urls)
        for name, (_, edits, *_) in CHANGES.items():
            for edit in edits:
                bodies[name] = bodies[name].replace(*edit)
        return old, scan(folder / "new", *urls)


@pytest.fixture(scope="module")
def judged(runs):
    report = runs[0].parent / "diff.html"
    done = rammendo("diff", *runs, "--fail-on", "harmful", "--json", "--output", report, status=1)
    return json.loads(done.stdout), report.read_text(), done.stderr


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_gets_its_verdicts(runs, judged, name):
    *_, of_finding, of_page, words = CHANGES[name]
    own = {finding["id"] for finding in records(runs[0], "findings") if finding["url"].endswith(f"/{name}")}
    verdicts = judged[0]["judged"]
    [found] = (one for one in verdicts["pages"] if one["url"].endswith(f"/{name}"))
    assert found["trial"] == of_page and words in " ".join(found["reasons"]), found
    trials = [one["trial"] for one in verdicts["findings"] if one["findingId"] in own]
    assert trials == ([of_finding] if of_finding else [])


def test_the_gate_names_the_harm_and_the_report_shows_it(judged):
    result, html, errors = judged
    assert len(result["gate"]["failing"]) == 5 and "5 harmful fixes and harm on" in errors
    assert any(url.endswith("/bystander") for url in result["gate"]["harmedPages"])
    assert "1 fixed finding could not be judged" in result["gaps"][0]
    assert "3 really fixed" in html and html.count("data:image/webp") == 16


def test_changes_are_ranked_on_the_same_findings(runs):
    old, new = runs
    best, idle = json.loads(rammendo("diff", old, old, new, "--judge", "--json").stdout)["ranking"]
    assert (best["run"], best["verified"], best["harmful"], best["rank"]) == (str(new), 3, 5, 1)
    assert (idle["verified"], idle["untouched"], idle["losses"]) == (0, 10, 3)


def test_a_baseline_cannot_be_judged_and_says_what_to_keep(runs, tmp_path):
    rammendo("baseline", runs[0], "--output", tmp_path / "base.jsonl")
    assert "Keep the whole folder" in refusal("diff", tmp_path / "base.jsonl", runs[1], "--judge")
