"""Finding pages in sitemaps and by their links, on sites that redirect, on previews and on staging servers."""

import gzip
import ssl
import subprocess

import pytest

from rammendo.model.settings import ScanSettings
from rammendo.pipeline.stages.scan import list_pages
from rammendo.scan.addresses import mapped_url, read_origin_map
from rammendo.scan.secrets import Secrets
from rammendo.scan.sources import Sources
from rammendo.util.errors import UsageError
from tests.support.commands import rammendo, records, scan, summary
from tests.support.sites import QuietHandler, Response, Server, links, page


def urlset(*urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"


def redirect(to):
    return Response(status=301, headers={"Location": to})


def mapped(url, **discovery):
    """The pages and notes that --sitemap gives."""
    sources = Sources()
    sources.read([url])
    return list_pages(sources, ScanSettings(local_only=True, discovery={"sitemap": True, **discovery}), Secrets())


def test_discovery_stays_on_the_site_and_counts_what_it_leaves_out(site, tmp_path):
    site.add("/robots.txt", f"User-agent: *\nDisallow: /private\nSitemap: {site.own}/map.xml.gz")
    site.add("/map.xml.gz", Response(gzip.compress(urlset(f"{site.own}/mapped", f"{site.other}/foreign").encode())))
    home = links("/a", "/a#top", "/private", "/logout", "/drafts/1", "/menu.pdf", f"{site.other}/foreign")
    for path, body in {
        "/": f'{home}<a href="/bye">Sign out</a>',
        "/mapped": "",
        "/a": links("/b", "/c"),
        "/b": "",
    }.items():
        site.add(path, page(body))
    run = scan(tmp_path / "run", site.own, "--crawl", "--sitemap", "--max-pages", 4, "--exclude-url", "/drafts/*")
    assert [record["url"].removeprefix(site.own) for record in records(run, "pages")] == ["", "/a", "/b", "/mapped"]
    assert set(site.paths_asked()) - {"/favicon.ico"} == {"/", "/a", "/b", "/mapped", "/robots.txt", "/map.xml.gz"}
    assert summary(run)["notes"]["left_out"]["count"] == 7
    assert all("rammendo/" in headers["User-Agent"] for _, headers in site.requests)


def test_a_crawl_through_redirects_has_one_site_and_each_page_once(site, tmp_path):
    start = site.add("/start", redirect(f"{site.other}/"))
    site.add("/", page(links("/", "/shop", "/shop/")))
    site.add("/shop", redirect("/shop/"))
    site.add("/shop/", page('<img src="a.png">'))
    run = scan(tmp_path / "run", start, "--crawl")
    pages = records(run, "pages")
    assert [(one["url"], one["aliases"]) for one in pages] == [
        (start, []),
        (f"{site.other}/shop/", [f"{site.other}/shop"]),
    ]
    assert len({one["site"] for one in pages}) == len(records(run, "findings")) == 1
    rammendo("audit", run)


def test_a_sitemap_that_names_another_host_is_named_and_can_be_mapped(site):
    site.add("/robots.txt", f"Sitemap: {site.own}/index.xml")
    site.add("/index.xml", urlset("https://www.shop.example/a?b=1"))
    pages, [note] = mapped(site.own)
    assert len(pages) == 1 and f"--map-origin https://www.shop.example={site.own}" in note.detail
    site.add("/robots.txt", "Sitemap: https://shop.example/index.xml")
    pages, notes = mapped(site.own, map_origins=read_origin_map([f"shop.example={site.own}"]))
    assert ([one.url for one in pages], notes) == ([site.own, f"{site.own}/a?b=1"], [])


def test_the_sitemap_of_the_host_that_a_site_moved_to_is_its_own(site):
    site.add("/", lambda request: page("") if "localhost" in request.headers["Host"] else redirect(f"{site.other}/"))
    site.add("/sitemap.xml", urlset(f"{site.other}/a"))
    first, found = mapped(site.own)[0]
    assert (found.url, found.site) == (f"{site.other}/a", first.site)


def test_an_origin_map_moves_only_what_is_under_it():
    moves = read_origin_map(["https://a.example=https://a.example/pr-7/"])
    urls = ["https://a.example/x", "https://a.example/pr-7/x", "https://a.example.org/x"]
    assert [mapped_url(url, moves) for url in urls] == [urls[1], urls[1], urls[2]]
    with pytest.raises(UsageError, match="is written like"):
        read_origin_map(["https://a.example"])


def test_a_feed_will_do_as_a_sitemap(site):
    site.add("/robots.txt", f"Sitemap: {site.own}/feed")
    site.add("/feed", '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/news/1"/></entry></feed>')
    assert [(one.url, one.pending) for one in mapped(site.own)[0]] == [(site.own, True), (f"{site.own}/news/1", True)]


@pytest.mark.slow
def test_a_staging_site_with_its_own_certificate(tmp_path):
    key = tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=staging -keyout key.pem -out cert.pem"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", key)

    class Handler(QuietHandler):
        def do_GET(self):
            self.send(Response(urlset(f"{origin}/a") if self.path == "/sitemap.xml" else page("")))

    server = Server(Handler, tls)
    origin = f"https://127.0.0.1:{server.server_port}"
    try:
        [refused] = records(scan(tmp_path / "strict", origin, status=3), "pages")
        run = scan(tmp_path / "run", origin, "--insecure", "--sitemap")
    finally:
        server.stop()
    assert (refused["status"], "--insecure" in refused["reason"]) == ("unreachable", True)
    assert summary(run)["pages"]["scanned"] == summary(run)["notes"]["certificate_not_checked"]["count"] == 2
