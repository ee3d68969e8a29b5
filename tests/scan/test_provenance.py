"""Whether a finding's element is in the HTML that the server sent."""

import pytest

from tests.support.commands import records, scan, summary
from tests.support.sites import Response, Site, page

BODY = """
<IMG SRC=served.png><img id="changed" src="changed.png"><p id="twins"><img src="twin.png"></p>
<table><tr><td><a href="/cell"></a></table><button id="filled"></button><a href="/caf\xe9"></a>
<div><template shadowrootmode="open"><img src="shadow.png"></template></div>
<iframe title="Written" id="written"></iframe><iframe title="Inline" srcdoc="<img src=inline.png>"></iframe>
<script>
  document.querySelector("main").insertAdjacentHTML("beforeend", '<img src="made.png">');
  changed.className = "loaded";
  twins.append(twins.firstChild.cloneNode());
  filled.append(document.createElement("i"));
  written.contentDocument.body.innerHTML = '<img src="written.png">';
</script>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    body = page(BODY).replace("utf-8", "windows-1252").encode("cp1252")
    with Site() as site:
        url = site.add("/", Response(body, headers={"Content-Type": "text/html"}))
        return scan(tmp_path_factory.mktemp("origins") / "run", url, "--rules", "image-alt,link-name,button-name")


@pytest.mark.parametrize(
    ("part", "origins"),
    [
        ("served.png", ["served"]),
        ("/cell", ["served"]),
        ("/café", ["served"]),
        ("shadow.png", ["served"]),
        ("inline.png", ["served"]),
        ("made.png", ["script"]),
        ("changed.png", ["script"]),
        ("filled", ["script"]),
        ("written.png", ["script"]),
        ("twin.png", ["served", "script"]),
    ],
)
def test_where_markup_comes_from(run, part, origins):
    assert [finding["markupOrigin"] for finding in records(run, "findings") if part in finding["html"]] == origins


def test_the_summary_counts_both(run):
    assert summary(run)["markupOrigin"] == {"served": 6, "script": 5, "unknown": 0}
