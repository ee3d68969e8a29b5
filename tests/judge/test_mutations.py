"""A verified fix, with a random second change that shows, is announced or can be reached, is never verified.

The properties come from the browser and the attributes from axe, and neither from the judge's own lists. Whether a
mutation changes anything is decided by a plain browser page: its pixels, its accessibility tree and its Tab order.
"""

import asyncio
import random
from html import escape

import pytest
from playwright.sync_api import sync_playwright

from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source
from tests.support.sites import page
from tests.support.trials import Case, on_replays, scan_cases, try_case

MARKUP = '<p style="color:{};{}"{}>Returns are free. <a href="/terms" style="{}"{}>Terms</a> <b style="color:#000;{}"{}>apply</b></p>'
PAGE = {"name": "mutated", "rule": "color-contrast", "body": MARKUP.format("#999", *[""] * 6)}
VALUES = """0 1 2 .3 -1 9px 60px -30px 40% 200% 20deg 2s none auto hidden collapse red #fff transparent block flex contents
table absolute fixed right center rtl vertical-rl italic bold uppercase small-caps line-through nowrap pre solid wavy
blur(2px) scale(.5) inset(40%) circle(9px) linear-gradient(red,blue) "x" difference strict inert disc monospace""".split()
COMPOUND_VALUES = ["3px solid red", "2px 2px red", "0 0 0 9px blue"]
VALID = """values => {
  const names = new Set(getComputedStyle(document.body));
  for (const name in document.body.style) names.add(name.replace(/[A-Z]|^webkit/g, (part) => "-" + part.toLowerCase()));
  return [...names].sort().map((name) => [name, values.filter((value) => CSS.supports(name, value))]).filter(([, some]) => some.length);
}"""
ARIA = """() => [...Object.entries(axe._audit.standards.ariaAttrs).map(([name, { values }]) => [name, values ?? ["true", "2", "Shop"]]),
  ["role", Object.keys(axe._audit.standards.ariaRoles)], ["tabindex", ["-1", "0"]], ["inert", [""]], ["hidden", [""]]]"""


def mutations(seed, wanted):
    """Markup that a person could tell from the plain fix."""
    chance, found = random.Random(seed), {}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_browser().path) as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 200})
        session = tab.context.new_cdp_session(tab)
        tab.evaluate(axe_source())
        properties, attributes = tab.evaluate(VALID, VALUES + COMPOUND_VALUES), tab.evaluate(ARIA)
        assert len(properties) > 400 and len(attributes) > 50

        def experienced(markup):
            tab.evaluate("markup => { document.querySelector('div').innerHTML = markup }", markup)
            nodes = session.send("Accessibility.getFullAXTree")["nodes"]
            announced = [
                (
                    one["role"]["value"],
                    one["name"]["value"],
                    {
                        p["name"]: p["value"].get("value")
                        for p in one["properties"]
                        if p["value"].get("value") not in (None, False, "false")
                    },
                )
                for one in nodes
                if not one["ignored"] and one["role"]["value"] not in ("generic", "InlineTextBox")
            ]
            return tab.screenshot(), announced

        tab.set_content(page("<div></div>"))
        plain = experienced(MARKUP.format("#595959", *[""] * 6))
        while len(found) < wanted:
            is_style, slots = chance.random() < 0.7, [""] * 6
            name, values = chance.choice(properties if is_style else attributes)
            value, place = escape(chance.choice(values)), 2 * chance.randrange(3)
            slots[place + (not is_style)] = f"{name}:{value}" if is_style else f' {name}="{value}"'
            # Another colour for the failing text is another fix, and may be a good one.
            if (place, name) not in ((0, "color"), (0, "-webkit-text-fill-color")):
                markup = MARKUP.format("#595959", *slots)
                found |= {f"{place} {name} {value}": markup} if experienced(markup) != plain else {}
    return found


@pytest.mark.parametrize(("seed", "wanted"), [(1, 8), pytest.param(2, 150, marks=pytest.mark.slow)])
def test_a_fix_with_a_second_change_is_never_verified(tmp_path, seed, wanted):
    fixes = {"plain": MARKUP.format("#595959", *[""] * 6), **mutations(seed, wanted)}
    cases = {name: Case("contrast", PAGE, name, "doubtful", fix) for name, fix in fixes.items()}
    trials = {}

    async def work(name, case, findings, replay):
        [outcome] = await try_case(case, findings, replay)
        trials[name] = outcome.trial

    asyncio.run(on_replays(scan_cases(tmp_path / "scan", cases.values()), cases, work))
    assert len(trials) == wanted + 1
    assert [name for name, trial in trials.items() if trial in ("verified", "harness_error")] == ["plain"]
