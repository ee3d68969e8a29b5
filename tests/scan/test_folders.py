"""How a local folder's pages are served."""

from tests.support.commands import records, scan
from tests.support.sites import page


def test_an_app_is_loaded_where_its_router_expects_it_and_a_plain_page_under_its_name(tmp_path):
    (site := tmp_path / "dist/about").mkdir(parents=True)
    (site / "index.html").write_text(page("<p>Since 1950</p>"))
    shell = '<!doctype html><title>Shop</title><div id="app"></div><script src="app.js"></script>'
    (site.parent / "index.html").write_text(shell)
    (site.parent / "app.js").write_text('if (location.pathname === "/") app.innerHTML = "<h1>Rye</h1>";')
    scan(tmp_path / "run", site.parent)
    ends = [(one["status"], one["finalUrl"].split("localhost")[1]) for one in records(tmp_path / "run", "pages")]
    assert ends == [("scanned", "/about/index.html"), ("scanned", "/")]
