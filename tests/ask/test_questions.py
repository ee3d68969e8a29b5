"""A request holds what the judge will hold its answer to."""

import base64
import io
import re

import pytest
from PIL import Image

from tests.support.commands import rammendo, records, scan, summary
from tests.support.service import Service, verify
from tests.support.sites import page

DARK = "<style>.hint { color: #aaa } h3 { font-size: 2rem } @media (prefers-color-scheme: dark) { body { background: #121a2b } }</style>"
CARD = '<a href="/rye"><div><img src="rye.png"></div>' + "<i></i>" * 60 + "<p>Dark rye loaf</p></a>"
TABLES = "<table><tr><td><table><tr><td id='menu'>Menu</td><td id='story'>{}</td></tr></table></td></tr></table>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site = tmp_path_factory.mktemp("questions")
    Image.new("RGB", (2000, 1000), "red").save(site / "rye.png")
    (site / "card.html").write_text(page(f'{CARD}<img src="gone.png"><h3>Hours</h3><p class="hint">Open</p>', DARK))
    story = "<p>We bake every morning.</p>" * 400 + "<h2>Our breads today</h2>"
    (site / "old.html").write_text(f'<!doctype html><html lang="en"><title>Shop</title>{TABLES.format(story)}')
    return scan(tmp_path_factory.mktemp("runs") / "run", site)


def asked(run, rule, holding=""):
    found = [
        one for one in records(run, "requests") if one["rule"] == rule and holding in str(one["payload"]["messages"])
    ]
    [request] = found
    content = request["payload"]["messages"][0]["content"]
    return request, content if isinstance(content, str) else content[-1]["text"]


@pytest.mark.parametrize(
    ("rule", "evidence"),
    [
        ("page-has-heading-one", 'level 2 "Our breads today": h2'),
        ("landmark-one-main", "<td> #story: 1"),
        ("landmark-one-main", ": 396 <p>)"),
        ("heading-order", "h3 { font-size: 2rem }"),
        ("color-contrast", "dark: #aaaaaa on #121a2b"),
    ],
)
def test_a_request_holds_its_evidence(run, rule, evidence):
    assert evidence in asked(run, rule)[1]


def test_a_picture_comes_with_its_links_words_and_a_missing_one_is_not_the_models_fault(run, tmp_path):
    request, text = asked(run, "image-alt", "rye.png")
    image = Image.open(io.BytesIO(base64.b64decode(request["payload"]["messages"][0]["content"][0]["source"]["data"])))
    assert image.size == (512, 256) and 'The <a> around it says "Dark rye loaf"' in text
    assert (request["lacksPicture"], asked(run, "image-alt", "gone.png")[0]["lacksPicture"]) == (False, True)
    with Service(lambda *_: "UNRESOLVED: I cannot see it.") as service:
        done = verify(run, tmp_path / "declined", service)
    assert "1 decline is not the model’s fault" in " ".join(done.stdout.split())


def test_a_dry_run_of_a_run_writes_other_questions_and_counts_causes_as_show_does(run, tmp_path):
    done = rammendo("verify", run, "--dry-run", "--scope", "cause", "--text-only", "--out", tmp_path / "causes")
    requests = records(tmp_path / "causes", "requests")
    assert all(one["causeId"] and isinstance(one["payload"]["messages"][0]["content"], str) for one in requests)
    assert summary(tmp_path / "causes")["dryRun"] and not records(tmp_path / "causes", "calls")
    listed = rammendo("show", run, "--causes").stdout
    assert {int(re.search(r"(\d+) causes", text)[1]) for text in (done.stdout, listed)} == {len(requests)}
    rammendo("audit", tmp_path / "causes")
