"""Awkward pages: each is truly scanned, or named with its cause."""

import re
import tomllib

import pytest

from rammendo.browser import limits
from rammendo.browser.scripts import axe_source, with_prelude
from tests.support.cases import CASES, fill, publish
from tests.support.commands import fix_reply, judge, rammendo, records, scan, summary
from tests.support.sites import Response, Site, page

PAGES = {
    case["name"]: case for file in sorted(CASES.glob("pages*.toml")) for case in tomllib.loads(file.read_text())["page"]
}
ARTICLE = "".join(
    f'<p>Part {n} of the <b>long</b> story of <i>bread</i>, told in <span>many</span> <a href="#{n}">words</a>, {"and more " * 28}</p>'
    for n in range(3000)
)
NOTED = {
    "closed_shadow_root": '<div id="a"></div><script>a.attachShadow({mode: "closed"})</script>',
    "embedded_object": '<object data="a.png" aria-label="Plan" width="50" height="50"></object>',
    "covered": '<p>Bread</p><div style="position:fixed;inset:0;background:#fff">We use cookies <button id="no">Reject</button></div>',
    "resources_missing": '<link rel="stylesheet" href="gone.css">',
    "requests_pending": '<img alt="" src="/hang">',
}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    with Site() as site:
        urls = {name: publish(site, case) for name, case in PAGES.items()}
        urls |= {kind: site.add(f"/{kind}", page(body)) for kind, body in NOTED.items()}
        flaky = iter([Response(status=503), page("")])
        urls["retried"] = site.add("/flaky", lambda _: next(flaky))
        urls["huge"] = site.add("/huge", page(f"<div hidden>{'<i></i>' * limits.ELEMENTS}</div>"))
        urls["remote"] = "https://shop.example/"
        urls["file"] = site.add("/file", page(f'<iframe title="a" src="file://{CASES}/pages.toml"></iframe>'))
        run = scan(
            tmp_path_factory.mktemp("pages") / "run",
            *urls.values(),
            "--timeout",
            8,
            "--lanes",
            3,
            "--per-host",
            8,
            status=3,
        )
    pages, findings = {p["url"]: p for p in records(run, "pages")}, records(run, "findings")
    return site, run, {name: (pages[url], [f for f in findings if f["url"] == url]) for name, url in urls.items()}


@pytest.mark.parametrize("name", PAGES)
def test_an_awkward_page_is_recorded_rightly(scanned, name):
    site, _, found = scanned
    case, (record, findings) = PAGES[name], found[name]
    if record["status"] != "scanned":
        assert record["reason"] and not findings
        if case.get("or_not_scanned"):
            return
    assert record["status"] in case.get("status", ["scanned"]), record["reason"]
    for wanted in case.get("finds", []):
        fields = {
            k: None if v == "null" else fill(site, v) if isinstance(v, str) else v
            for k, v in wanted.items()
            if k != "html"
        }
        assert any(wanted["html"] in finding["html"] and fields.items() <= finding.items() for finding in findings), (
            wanted
        )
    assert sum(f["rule"] == "image-alt" for f in findings) == sum(
        w["rule"] == "image-alt" for w in case.get("finds", [])
    )
    assert sum(frame["status"] != "scanned" for frame in record["frames"]) >= case.get("unscanned", 0)


@pytest.mark.parametrize("kind", [*NOTED, "retried"])
def test_a_fallback_or_blind_spot_is_tagged_and_counted(scanned, kind):
    _, run, found = scanned
    assert (found[kind][0]["status"], [note["kind"] for note in found[kind][0]["notes"]]) == ("scanned", [kind])
    assert summary(run)["notes"][kind]["count"] >= 1


def test_a_banner_comes_with_the_step_that_closes_it(scanned):
    assert "{ click = '#no' }" in scanned[2]["covered"][0]["notes"][0]["detail"]


def test_limits_and_confinement(scanned):
    found = scanned[2]
    assert "limit of 100,000 elements" in found["huge"][0]["reason"]
    assert (found["remote"][0]["status"], "--local-only" in found["remote"][0]["reason"]) == ("skipped", True)
    assert [frame["status"] for frame in found["file"][0]["frames"]] == ["not_loaded"]


def test_every_finding_reproduces_with_the_site_gone(scanned, tmp_path):
    own = [finding for finding in records(scanned[1], "findings") if finding["rule"] == "image-alt"]
    replies = [(f, fix_reply(f["html"], re.sub("<img", '<img alt="A rye loaf"', f["html"], count=1))) for f in own]
    verdicts = judge(tmp_path / "run", scanned[1], replies)
    assert len(own) > 25
    assert [(f["url"], v["reason"]) for f, v in zip(own, verdicts, strict=True) if v["trial"] != "needs_review"] == []
    rammendo("audit", scanned[1])


def test_a_long_article_is_not_held_to_the_deadline_for_loading(site, tmp_path):
    assert len(ARTICLE) > 1_000_000
    run = scan(tmp_path / "run", site.add("/", page(f'{ARTICLE}<img src="end.png">')), "--timeout", 10)
    assert [finding["html"] for finding in records(run, "findings")] == ['<img src="end.png">']


def test_the_memoiser_is_replaced_only_in_an_axe_that_names_it():
    # Were it missed after an upgrade, the findings would stay right and large pages would quietly get slow.
    assert "=memoizeForAxe(" in with_prelude(axe_source())
    assert "=memoizeForAxe(" not in with_prelude(axe_source().replace("_memoizedFns", "_remembered"))
