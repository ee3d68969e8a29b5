"""`--since` takes over a page only if nothing that it loads has changed."""

import pytest

from tests.support.commands import rammendo, records, scan, summary
from tests.support.sites import Response, page

PALE = '<p class="hint">Open on Sundays</p>'


def sheet(colour):
    return Response(f".hint {{ color: {colour} }}", headers={"Content-Type": "text/css"})


@pytest.mark.slow
def test_a_served_page_is_reused_only_if_all_its_responses_are_the_same(site, tmp_path):
    def using(name):
        return page(PALE, f'<link rel="stylesheet" href="/{name}">')

    pages = {
        "same": using("same.css"),
        "redirected": using("redirect?/same.css"),
        "still-missing": using("missing.css"),
        "restyled": using("edited.css"),
        "no-longer-missing": using("late.css"),
        "other-data": page("<script>fetch('/data')</script>"),
        "posts": page("<script>fetch('/count', { method: 'POST' })</script>"),
        "listens": page("<script>new WebSocket(location.origin.replace('http', 'ws') + '/socket')</script>"),
    }
    urls = [site.add(f"/{name}", text) for name, text in pages.items()]
    site.routes |= {"/same.css": sheet("#aaa"), "/edited.css": sheet("#aaa"), "/data": "1", "/count": "1"}
    rules = ("--rules", "color-contrast")
    old = scan(tmp_path / "old", *urls, *rules)
    site.routes |= {"/edited.css": sheet("#555"), "/late.css": sheet("#aaa"), "/data": "2"}
    new = scan(tmp_path / "new", *urls, *rules, "--since", old)

    def names(lines):
        return {line["url"].rpartition("/")[2] for line in lines}

    assert names(one for one in records(new, "pages") if one["reused"]) == {"same", "redirected", "still-missing"}
    assert names(records(new, "findings")) == {"same", "redirected", "no-longer-missing"}
    assert summary(new)["pagesReused"] == 3 and site.paths_asked().count("/count") == 2
    rammendo("audit", new)
    assert records(new, "causes") == records(scan(tmp_path / "full", *urls, *rules), "causes")

    for name, other in {"rules": ("--rules", "label"), "view": (*rules, "--viewport", "400x700")}.items():
        again = summary(scan(tmp_path / name, urls[0], *other, "--since", old))
        assert again["pagesReused"] == 0 and "not_reused" in str(again["notes"])


def test_it_writes_the_requests_that_a_full_scan_writes(tmp_path):
    site, link = tmp_path / "site", '<link rel="stylesheet" href="site.css">'
    site.mkdir()
    (site / "site.css").write_text(".hint { color: #999 }")
    for name in ("a", "b"):
        (site / f"{name}.html").write_text(page(f'<p class="hint">Shelf {name}</p><h4>Rye</h4>', link))
    old = scan(tmp_path / "old", site)
    # The other page's question lists every background that the colour is used on, so this changes it too.
    (site / "b.html").write_text(page('<p class="hint" style="background: #001">Shelf b</p>', link))
    quick, full = scan(tmp_path / "quick", site, "--since", old), scan(tmp_path / "full", site)
    assert [one["reused"] for one in records(quick, "pages")] == [True, False]
    assert records(quick, "requests") == records(full, "requests")
    assert "#999999 on #000011" in (quick / "requests.jsonl").read_text()
