"""Awkward pages: each is truly scanned, or named with its cause."""

import asyncio
import os
import re
import tomllib

import pytest

from rammendo.browser import limits
from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.profiles import Profiles
from rammendo.browser.capture.visit import Tab, VisitSettings, visit
from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source
from rammendo.browser.session import BrowserProcess, chromium, scan_flags
from rammendo.model.settings import SiteSettings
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
# These take until the deadline.
NEVER_READY = ("script-never-loads", "busy-loop", "reloads-for-ever")
UNLOADED = {
    f"file://{CASES}/pages.toml": "may not be loaded",
    "https://widget.example/": "--local-only",
    "/redirect?https://moved.example/": "--local-only",
    "/frame-that-refuses/bank.html": "refuses to be framed",
    "/gone": "HTTP 404",
}
NOTED = {
    "closed_shadow_root": '<div id="a"></div><script>a.attachShadow({mode: "closed"})</script>',
    "embedded_object": '<object data="a.png" aria-label="Plan" width="50" height="50"></object>',
    "covered": '<p>Bread</p><div style="position:fixed;inset:0;background:#fff">We use cookies <button id="no">Reject</button></div>',
    "resources_missing": '<link rel="stylesheet" href="gone.css">',
    "requests_pending": '<img alt="" src="/hang">',
}


def scan_cases(site, folder, urls, *options):
    run = scan(folder / "run", *urls.values(), "--lanes", 3, "--per-host", 8, *options, status=3)
    pages, findings = {p["url"]: p for p in records(run, "pages")}, records(run, "findings")
    return site, run, {name: (pages[url], [f for f in findings if f["url"] == url]) for name, url in urls.items()}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    with Site() as site:
        urls = {name: publish(site, case) for name, case in PAGES.items() if name not in NEVER_READY}
        urls |= {kind: site.add(f"/{kind}", page(body)) for kind, body in NOTED.items()}
        flaky = iter([Response(status=503), page("")])
        urls["retried"] = site.add("/flaky", lambda _: next(flaky))
        urls["error_status_accepted"] = site.add("/app/orders", Response(page('<img src="a.png">'), 404))
        urls["bare-404"] = site.add("/app/gone", Response("<title>404 Not Found</title><h1>Not Found</h1>", 404))
        urls["empty-404"] = f"{site.own}/app/nothing"
        urls["remote"] = "https://shop.example/"
        urls["unloaded"] = site.add("/unloaded", page("".join(f'<iframe src="{src}"></iframe>' for src in UNLOADED)))
        folder = tmp_path_factory.mktemp("pages")
        (folder / "app.toml").write_text(f'[sites."{site.own}/app"]\naccept_status = 404')
        return scan_cases(site, folder, urls, "--config", folder / "app.toml")


@pytest.fixture(scope="module")
def waited_out(tmp_path_factory):
    with Site() as site:
        urls = {name: publish(site, PAGES[name]) for name in NEVER_READY}
        urls["huge"] = site.add("/huge", page(f"<div hidden>{'<i></i>' * limits.ELEMENTS}</div>"))
        return scan_cases(site, tmp_path_factory.mktemp("slow-pages"), urls, "--timeout", 5)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] if name in NEVER_READY else []) for name in PAGES]
)
def test_an_awkward_page_is_recorded_rightly(request, name):
    site, _, found = request.getfixturevalue("waited_out" if name in NEVER_READY else "scanned")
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
    assert not {finding["rule"] for finding in findings} & set(case.get("never", ()))
    assert sum(frame["status"] != "scanned" for frame in record["frames"]) >= case.get("unscanned", 0)


@pytest.mark.parametrize("kind", [*NOTED, "retried", "error_status_accepted"])
def test_a_fallback_or_blind_spot_is_tagged_and_counted(scanned, kind):
    _, run, found = scanned
    assert (found[kind][0]["status"], [note["kind"] for note in found[kind][0]["notes"]]) == ("scanned", [kind])
    assert summary(run)["notes"][kind]["count"] >= 1


def test_a_banner_comes_with_the_step_that_closes_it(scanned):
    assert "{ click = '#no' }" in scanned[2]["covered"][0]["notes"][0]["detail"]


def test_only_a_real_page_is_scanned_with_an_accepted_error_status(scanned):
    found = scanned[2]
    assert [len(found["error_status_accepted"][1]), found["error_status_accepted"][0]["httpStatus"]] == [1, 404]
    assert found["bare-404"][0]["status"] == found["empty-404"][0]["status"] == "http_error"


def test_what_was_not_loaded_says_why(scanned):
    found = scanned[2]
    assert (found["remote"][0]["status"], "--local-only" in found["remote"][0]["reason"]) == ("skipped", True)
    for frame, reason in zip(found["unloaded"][0]["frames"], UNLOADED.values(), strict=True):
        assert frame["status"] != "scanned" and reason in frame["reason"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is sure to have no sandbox")
def test_root_is_told_that_there_is_no_sandbox(scanned):
    assert summary(scanned[1])["notes"]["no_sandbox"]["count"] == 1


@pytest.mark.slow
def test_a_page_with_too_many_elements_is_refused(waited_out):
    assert "limit of 100,000 elements" in waited_out[2]["huge"][0]["reason"]


def test_an_orientation_lock_is_found_and_an_unreadable_sheet_is_noted(site, tmp_path):
    lock = "@media (orientation: portrait) { html { transform: rotate(90deg) } }"
    site.add("/lock.css", Response(lock, headers={"Content-Type": "text/css"}))
    urls = [
        site.add("/a", page("", "<style>@import '/lock.css';</style>")),
        site.add(
            "/b", page("", f'<style>p {{ margin: 0 }}</style><link rel="stylesheet" href="{site.other}/lock.css">')
        ),
    ]
    run = scan(tmp_path / "run", *urls, "--rules", "css-orientation-lock")
    assert [(one["findings"], [note["kind"] for note in one["notes"]]) for one in records(run, "pages")] == [
        (1, []),
        (0, ["sheet_not_checked"]),
    ]


@pytest.mark.parametrize(("destination", "status"), [("/gone", "http_error"), ("/login", "blocked"), ("/next", None)])
def test_a_page_that_leaves_after_it_seemed_ready_is_judged_by_where_it_went(site, monkeypatch, destination, status):
    site.add("/login", page('<h2>Log in</h2><input type="password">'))
    site.add("/next", page('<img src="a.png">'))
    face = Tab._face

    async def leave_once(tab, deadline):
        shown = await face(tab, deadline)
        monkeypatch.setattr(Tab, "_face", face)
        async with tab._page.expect_event("framenavigated"):
            await tab._page.evaluate("to => void setTimeout(() => location.replace(to))", destination)
        return shown

    async def visited():
        order = VisitSettings(site.add("/", page("")), SiteSettings(), axe_source(), ("image-alt",), 30, True)
        async with chromium(find_browser().path) as owner:
            process = BrowserProcess(owner, scan_flags(local_only=True))
            try:
                return await visit(Profiles(process), order)
            except NotScanned as refusal:
                return refusal
            finally:
                await process.close()

    monkeypatch.setattr(Tab, "_face", leave_once)
    outcome = asyncio.run(visited())
    assert (getattr(outcome, "status", None), outcome.final_url) == (status, site.own + destination)


@pytest.mark.slow
def test_every_finding_reproduces_with_the_site_gone(scanned, tmp_path):
    own = [finding for finding in records(scanned[1], "findings") if finding["rule"] == "image-alt"]
    replies = [(f, fix_reply(f["html"], re.sub("<img", '<img alt="A rye loaf"', f["html"], count=1))) for f in own]
    verdicts = judge(tmp_path / "run", scanned[1], replies)
    assert len(own) > 25
    assert [(f["url"], v["reason"]) for f, v in zip(own, verdicts, strict=True) if v["trial"] != "needs_review"] == []
    rammendo("audit", scanned[1])


@pytest.mark.slow
def test_a_long_article_is_not_held_to_the_deadline_for_loading(site, tmp_path):
    assert len(ARTICLE) > 1_000_000
    run = scan(tmp_path / "run", site.add("/", page(f'{ARTICLE}<img src="end.png">')), "--timeout", 10)
    assert [finding["html"] for finding in records(run, "findings")] == ['<img src="end.png">']


def test_a_login_form_in_a_folder_is_the_page_and_no_wall(tmp_path):
    (tmp_path / "site").mkdir()
    form = '<title>Sign in</title><main><h1>Sign in</h1><label>Password <input type="password"></label></main>'
    (tmp_path / "site/index.html").write_text(form)
    assert [one["status"] for one in records(scan(tmp_path / "run", tmp_path / "site"), "pages")] == ["scanned"]
