"""The pictures that a reviewer decides by."""

import io
import json

import pytest
from PIL import Image

from rammendo.store.blobs import Blobs
from tests.support.commands import fix_reply, rammendo, records, scan
from tests.support.reports import finding
from tests.support.sites import page

pytestmark = pytest.mark.slow
CORNERS = {"red": (255, 0, 0), "lime": (0, 255, 0), "blue": (0, 0, 255)}


def poster(width, height):
    """With a square of one colour in each of three corners."""
    places = zip(CORNERS, ((0, 0), (width - 60, 0), (width - 60, height - 60)), strict=True)
    squares = "".join(f'<rect x="{x}" y="{y}" width="60" height="60" fill="{fill}"/>' for fill, (x, y) in places)
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{squares}</svg>'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    (site := folder / "site").mkdir()
    (site / "large.svg").write_text(poster(1600, 1400))
    (site / "lazy.svg").write_text(poster(300, 200))
    (site / "index.html").write_text(
        page(
            "<style>#buy { color: #aaa } #buy:hover { color: #fff; background: #00f }</style>"
            '<p style="position:fixed;inset:0 0 auto;margin:0;height:90px;background:#eee">Shop</p>'
            '<p style="margin-top:120px"><a id="buy" href="/buy">Buy a poster today</a></p>'
            '<img id="large" src="large.svg"><div style="height:20000px"></div>'
            '<img id="lazy" src="lazy.svg" loading="lazy"><div style="height:400px"></div>'
        )
    )
    scan(folder / "scan", site)
    link = finding(folder / "scan", "buy")
    text = fix_reply(link["html"], link["html"].replace(" href", ' style="color:#333" href'))
    (folder / "replies.jsonl").write_text(json.dumps({"findingId": link["id"], "text": text}))
    rammendo("verify", folder / "scan", "--replies", folder / "replies.jsonl", "--out", folder / "run", status=3)
    return folder / "run"


def picture_of(run, element_id):
    return next(one for one in records(run, "pictures") if one["findingId"] == finding(run, element_id)["id"])


def colours_in(run, blob):
    counts = Image.open(io.BytesIO(Blobs(run).get(blob))).convert("RGB").getcolors(1 << 24)
    return {
        name
        for name, wanted in CORNERS.items()
        if sum(n for n, seen in counts if all(abs(a - b) < 40 for a, b in zip(seen, wanted, strict=True))) > 400
    }


@pytest.mark.parametrize("name", ["large", "lazy"])
def test_the_whole_image_is_shown(run, name):
    assert colours_in(run, picture_of(run, name)["before"]) == CORNERS.keys()


def test_the_state_that_decided_is_shown(run):
    picture = picture_of(run, "buy")
    assert picture["state"] == "on hover"
    assert "blue" in colours_in(run, picture["stateBefore"]) & colours_in(run, picture["stateAfter"])
    assert "blue" not in colours_in(run, picture["after"])
    assert "stateAfter" in (run / "report.html").read_text().partition('id="shared-data"')[0]
