"""One run over several states of each page."""

import json
import re

import pytest

from rammendo.judge.verdict import Outcome
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.values import Trial
from rammendo.plan.options import Options
from rammendo.plan.resolve import scan_settings
from rammendo.scan.config import read_config
from rammendo.scan.sources import Sources
from rammendo.trials.variants import over_all_variants
from rammendo.util.errors import UsageError
from tests.support.commands import fix_reply, judge, rammendo, records, refusal, scan, summary
from tests.support.sites import page

STYLE = """<meta name="viewport" content="width=device-width"><style>
.hint { color: #999 } .narrow { display: none }
@media (max-width: 600px) { .narrow { display: inline-block } .wide { display: none } }
@media (prefers-color-scheme: dark) { .hint { color: #aaa } .price { color: #bbb } }</style>"""
BODY = """<p class="hint">Prices include tax</p><p class="price">Four pounds</p>
<p><a class="wide" href="/a" tabindex="1">Help</a></p><p><a href="/a" tabindex="1">Help</a></p>
<p><a class="narrow" href="/call" tabindex="2">Call us</a></p><button id="open">Menu</button><script>
document.getElementById("open").onclick = () =>
  document.querySelector("h1").insertAdjacentHTML("afterend", '<p><a href="/basket" tabindex="3">Basket</a></p>')</script>"""
CONFIG = '[variants.menu]\nsteps = [{ click = "#open" }]'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    (folder / "site").mkdir()
    (folder / "site/index.html").write_text(page(BODY, STYLE))
    (folder / "rammendo.toml").write_text(CONFIG)
    return scan(folder / "run", "site", "--variant", "phone,menu", "--variant", "dark", cwd=folder)


def test_a_finding_is_counted_once_and_names_its_variants(run):
    findings = records(run, "findings")
    assert sorted((found["html"], *found["variants"]) for found in findings) == [
        ('<a class="narrow" href="/call" tabindex="2">Call us</a>', "phone"),
        ('<a class="wide" href="/a" tabindex="1">Help</a>', "default", "dark", "menu"),
        ('<a href="/a" tabindex="1">Help</a>', "default", "dark", "menu", "phone"),
        ('<a href="/basket" tabindex="3">Basket</a>', "menu"),
        ('<p class="hint">Prices include tax</p>', "default", "dark", "menu", "phone"),
        ('<p class="price">Four pounds</p>', "dark"),
    ]
    [hint] = (found for found in findings if "hint" in found["html"])
    assert {name: checks[0]["data"]["fgColor"] for name, checks in hint["variantChecks"].items()} == {"dark": "#aaaaaa"}
    assert (summary(run)["funnel"]["findings"], len(records(run, "pages"))) == (6, 1)
    rammendo("audit", run)


def test_every_output_names_the_variants(run):
    [found] = (found for found in records(run, "findings") if "wide" in found["html"])
    assert "default, dark, menu" in rammendo("show", run, found["id"]).stdout
    for form in ("csv", "sarif", "junit", "markdown"):
        assert "default, dark, menu" in rammendo("report", run, "--format", form).stdout


@pytest.mark.slow
def test_a_fix_is_tried_in_a_variant_that_shows_its_finding(run, tmp_path):
    only = [found for found in records(run, "findings") if found["variants"] in (["phone"], ["menu"])]
    replies = [(found, fix_reply(found["html"], re.sub(r' tabindex="."', "", found["html"]))) for found in only]
    assert [verdict["trial"] for verdict in judge(tmp_path / "run", run, replies)] == ["verified"] * 2


@pytest.mark.slow
def test_a_fix_must_hold_in_every_variant_that_shows_its_finding(run, tmp_path):
    [hint] = (found for found in records(run, "findings") if "hint" in found["html"])
    by_day = {"css": ".hint", "set": {"color": "#666"}}
    by_night = by_day | {"at": "@media (prefers-color-scheme: dark)"}
    texts = [
        f"EDITS:\n```json\n{json.dumps(edits)}\n```\nEXPLANATION: Dark." for edits in ([by_day], [by_day, by_night])
    ]
    half, whole = judge(tmp_path / "run", run, [(hint, text) for text in texts])
    assert (half["trial"], whole["trial"]) == ("still_failing", "verified")
    assert half["reason"].startswith("in the variant dark, color-contrast still fails")


@pytest.mark.parametrize("there", [None, Outcome.of(Trial.APPLY_FAILED, Reason(ReasonCode.MISFIT, "no match"))])
def test_a_fix_that_could_not_be_tried_in_a_variant_is_not_verified(there):
    joined = over_all_variants(Outcome.of(Trial.VERIFIED, Reason(ReasonCode.PASSES, "")), {"phone": there})
    assert (joined.trial, joined.reason_code) == ("needs_review", "variant_not_tried")


@pytest.mark.slow
def test_a_variant_that_cannot_be_scanned_is_a_gap_and_fixes_nothing(run, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(page(BODY.replace('"open"', '"other"'), STYLE))
    (tmp_path / "rammendo.toml").write_text(f"timeout = 5\n{CONFIG}")
    broken = scan(tmp_path / "run", "site", "--variant", "menu", cwd=tmp_path, status=3)
    [record] = records(broken, "pages")
    assert (record["status"], record["variants"][0]["status"]) == ("scanned", "failed")
    assert summary(broken)["gaps"] == ["1 variant not scanned."]
    result = json.loads(rammendo("diff", run, broken, "--json", "--fail-on", "new", status=3).stdout)
    assert [len(result[name]) for name in ("new", "fixed", "unchanged", "notCompared")] == [0, 0, 3, 3]


def settings(tmp_path, text, **options):
    (tmp_path / "rammendo.toml").write_text(text)
    return scan_settings(Options(**options), read_config(tmp_path / "rammendo.toml"), Sources())


def test_a_variant_lies_over_its_sites_settings_and_the_flags(tmp_path):
    text = """steps = [{ click = "#consent" }]
        [variants.phone]
        viewport = "320x600"
        [sites."a.example/basket".variants.voucher]
        steps = [{ click = "#voucher" }]"""
    chosen = settings(tmp_path, text, variant=["phone,voucher"], device="Pixel 7", locale="de")
    assert list(chosen.defaults.variants) == ["phone"]
    view = chosen.defaults.in_variant("phone").view
    assert (view.width, view.device, view.locale) == (320, None, "de")
    steps = chosen.sites["https://a.example/basket"].in_variant("voucher").steps
    assert [step.selector for step in steps] == ["#consent", "#voucher"]
    with pytest.raises(UsageError, match="Did you mean 'voucher'"):
        settings(tmp_path, text, variant=["vouchre"])


def test_two_colour_schemes_are_refused_with_the_way_to_get_both():
    assert "--variant" in refusal("scan", "localhost", "--color-scheme", "dark", "--color-scheme", "light", "--dry-run")
