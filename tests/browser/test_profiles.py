"""A lane keeps its tab between the pages of a site. Nothing that one page leaves may reach the next."""

import asyncio
import json
from itertools import count

import pytest

from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.profiles import Profiles
from rammendo.browser.capture.visit import VisitSettings, visit
from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source
from rammendo.browser.session import BrowserProcess, chromium, scan_flags
from rammendo.model.settings import SiteSettings
from tests.support.sites import Response, page

KEPT = {"Cache-Control": "max-age=600", "ETag": '"1"'}
SCRIPT = {"Content-Type": "text/javascript"}
# Each script asks for /hold until it is done, so that the scan waits for it.
HELD = "<script>(async () => {{ let i = 0; const hold = setInterval(() => document.body.dataset.n = i++, 10); {}; clearInterval(hold) }})()</script>"
SHARED = 'new SharedWorker("data:text/javascript,let n = 0; onconnect = e => e.ports[0].postMessage(n++)")'
READ_ALL = (
    f"const shared = {SHARED};"
    + """
document.title = JSON.stringify({
  cookie: document.cookie, local: localStorage.length, session: sessionStorage.length, name: window.name,
  history: history.length, state: history.state, referrer: document.referrer,
  databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
  files: (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length,
  locks: (await navigator.locks.query()).held.length, api: await (await fetch("/api")).text(),
  visitors: await new Promise(done => shared.port.onmessage = event => done(event.data)),
  framed: await new Promise(done => { onmessage = event => done(event.data); frame.src = frame.dataset.src }),
})"""
)
WRITE_ALL = """
document.cookie = "a=1; max-age=600"; localStorage.a = sessionStorage.a = window.name = "1";
history.pushState({a: 1}, "", "#a"); navigator.locks.request("a", () => new Promise(() => {}));
await new Promise(done => indexedDB.open("a").onsuccess = done); await caches.open("a");
await (await navigator.storage.getDirectory()).getFileHandle("a", {create: true});
await (await fetch("/api")).text(); await (await fetch("/login")).text();
onpagehide = () => { localStorage.b = sessionStorage.b = "1"; navigator.sendBeacon("/login") }"""
WRITERS = {
    "storage": WRITE_ALL,
    "shared worker": f"await new Promise(done => {SHARED}.port.onmessage = done)",
    "worker": 'await new Promise(done => new Worker("/worker.js").onmessage = done)',
    "frame of another origin": 'await new Promise(done => { onmessage = done; frame.src = frame.dataset.src + "#a" })',
    "late answer": 'navigator.sendBeacon("/hang")',
}


def in_one_lane(visits):
    """For each address and options, the capture or refusal, and the tab that is kept afterwards."""

    async def run():
        async with chromium(find_browser().path) as owner:
            profiles, found = Profiles(BrowserProcess(owner, scan_flags(local_only=True))), []
            try:
                for address, options in visits:
                    order = VisitSettings(address, SiteSettings(), axe_source(), ("image-alt",), 30, True, **options)
                    try:
                        outcome = await visit(profiles, order)
                    except NotScanned as refusal:
                        outcome = refusal
                    found.append((outcome, profiles._kept))
            finally:
                await profiles.close()
            return found

    return asyncio.run(run())


@pytest.mark.parametrize("writer", WRITERS)
def test_no_page_changes_the_next(site, writer):
    frame = f'<iframe id="frame" title="Other" data-src="{site.other}/framed"></iframe>'
    site.add(
        "/framed", "<script>parent.postMessage(localStorage.length, '*'); localStorage[location.hash] = 1</script>"
    )
    site.add("/api", lambda request: Response(request.headers.get("Cookie", "nobody"), headers=KEPT))
    site.add("/login", Response(headers={"Set-Cookie": "id=7; HttpOnly; Max-Age=600"}))
    site.add("/worker.js", Response("postMessage(0); setInterval(() => indexedDB.open('w'), 5)", headers=SCRIPT))
    writing = site.add("/write", page(frame + HELD.format(WRITERS[writer])))
    reading = site.add("/read", page(frame + HELD.format(READ_ALL)))
    (alone, _), (_, kept), (after, _) = in_one_lane([(reading, {}), (writing, {}), (reading, {})])
    first, second = (json.loads(one.frames[0].result["title"]) for one in (alone, after))
    assert first == second
    assert (first["api"], first["visitors"], first["local"]) == ("nobody", 0, 0)
    assert bool(kept) == (writer == "storage")


def test_a_sites_pages_share_a_tab_and_its_files_and_each_holds_only_what_it_needs(site):
    css = "@font-face { font-family: Rye; src: url(/rye.woff2) } b { font-family: Rye; background: url(/b.png) }"
    site.add("/site.css", Response(css, headers={"Content-Type": "text/css", **KEPT}))
    site.add("/rye.woff2", Response(b"wOF2", headers={"Content-Type": "font/woff2", **KEPT}))
    link = '<link rel="stylesheet" href="/site.css">'
    bold, plain = site.add("/bold", page("<b>Rye</b>", link)), site.add("/plain", page("Rye", link))
    (first, tab), (second, same_tab), (third, _) = in_one_lane([(bold, {}), (plain, {}), (bold, {})])
    assert tab is same_tab is not None
    assert site.paths_asked().count("/site.css") == 1
    assert list(second.resources) == [f"{site.own}/site.css"]
    assert third.resources == first.resources


def test_a_login_a_failure_another_origin_and_another_scan_each_get_a_new_profile(site):
    versions = count()
    site.add("/site.css", lambda _: Response(f"/*{next(versions)}*/", headers={"Content-Type": "text/css", **KEPT}))
    home = site.add("/", page("Rye", '<link rel="stylesheet" href="/site.css">'))
    visits = [(home, {}), (home, {"scan": "later"}), (home, {"headers": {"X-Key": "1"}}), (site.own + "/gone", {})]
    outcomes, tabs = zip(*in_one_lane([*visits, (home, {}), (site.other + "/", {})]), strict=True)
    assert [one.resources[f"{site.own}/site.css"].body for one in outcomes[:3]] == [b"/*0*/", b"/*1*/", b"/*2*/"]
    assert tabs[2:4] == (None, None)
    assert tabs[4] is not tabs[5]
