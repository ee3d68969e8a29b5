"""Our way of running axe against axe as it comes, for the newest version."""

from collections import Counter

import pytest
from playwright.sync_api import sync_playwright

from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source, with_prelude
from tests.support.commands import ROOT, fix_reply, judge, records, scan, summary
from tests.support.sites import page

NEWEST = ROOT / "scripts/node/node_modules/axe-core-newest/axe.min.js"
INTERNALS = """
<ul><x-item>Rye</x-item></ul><ul id="private"><x-private>Spelt</x-private></ul><x-button></x-button>
<p id="words">Order</p><x-named></x-named><label>Size <x-field></x-field></label><script>
const define = (name, keep, set) => customElements.define(name, class extends HTMLElement {
  static formAssociated = name === "x-field";
  connectedCallback() { const internals = Object.assign(this.attachInternals(), set); if (keep) this[keep] = internals; }
});
define("x-item", "_internals", { role: "listitem" });
define("x-private", null, { role: "listitem" });
define("x-button", Symbol("internals"), { role: "list", ariaLabel: "Loaves" });
define("x-named", "internals", { role: "button", ariaLabelledByElements: [words] });
define("x-field", "internals", { role: "textbox" });
</script><x-item id="stray">Oats</x-item><p style="color:#aaa">Pale words</p><a href="/" tabindex="2">Home</a>"""


def test_the_memoiser_is_replaced_only_in_an_axe_that_names_it():
    # Were it missed after an upgrade, the findings would stay right and large pages would get slow.
    for script in (None, NEWEST, NEWEST.with_name("axe.js")):
        assert "memoizeForAxe(" in with_prelude(axe_source(script))
    assert "memoizeForAxe(" not in with_prelude(axe_source().replace("_memoizedFns", "_remembered"))


@pytest.mark.slow
def test_the_newest_axe_finds_what_it_finds_by_itself(site, tmp_path):
    url = site.add("/", page(INTERNALS))
    run = scan(tmp_path / "run", url, "--axe-script", NEWEST)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=find_browser().path).new_page()
        tab.goto(url)
        tab.evaluate(NEWEST.read_text())
        stock = tab.evaluate("axe.run().then(r => r.violations.flatMap(v => v.nodes.map(n => [v.id, n.target[0]])))")
    findings = records(run, "findings")
    assert Counter((found["rule"], found["target"][0]) for found in findings) == Counter(map(tuple, stock))
    assert [found["target"] for found in findings if found["rule"] == "list"] == [["#private"]]
    assert "tuning_not_applied" not in summary(run)["notes"]
    [link] = (found for found in findings if found["rule"] == "tabindex")
    [verdict] = judge(tmp_path / "judged", run, [(link, fix_reply(link["html"], '<a href="/">Home</a>'))])
    assert verdict["trial"] == "verified"


@pytest.mark.slow
def test_a_tuning_that_does_not_apply_is_noted(site, tmp_path):
    (tmp_path / "axe.js").write_text(axe_source().replace("_memoizedFns", "_remembered"))
    run = scan(tmp_path / "run", site.add("/", page('<img src="a.png">')), "--axe-script", tmp_path / "axe.js")
    assert "memoiser" in summary(run)["notes"]["tuning_not_applied"]["examples"][0]
    assert [found["rule"] for found in records(run, "findings")] == ["image-alt"]
