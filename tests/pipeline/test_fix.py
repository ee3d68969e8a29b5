"""`rammendo fix`, from sites to a patch."""

import json
import subprocess
import sys

import pytest

from tests.support.commands import rammendo, records, refusal
from tests.support.service import Service
from tests.support.sites import page

CSS = ":root { --muted: #999; }\n.hint { color: var(--muted); }\n"
HINTS = '<p class="hint">Prices include tax</p><p class="hint">Returns are free</p>'
LINK = '<link rel="stylesheet" href="site.css">'
BUILD = "import shutil; shutil.copytree('src', 'dist', dirs_exist_ok=True)"


def shop(folder, body=HINTS):
    folder.mkdir(parents=True)
    (folder / "site.css").write_text(CSS)
    (folder / "index.html").write_text(page(body, LINK))
    return folder


def fix(tmp_path, site, root, *args, **keywords):
    options = ("--root", root, "--local-only", "--pictures", 0, "--json", "--out", tmp_path / "out")
    return json.loads(rammendo("fix", site, *options, *args, **keywords).stdout)


def test_it_mends_the_token_and_writes_nothing_unless_told_to(tmp_path):
    site = shop(tmp_path / "shop", HINTS + '<img src="a.png" width="40" height="40">')
    account = fix(tmp_path, site, site)
    assert [account[key] for key in ("findings", "fixed", "needsPerson", "left", "rescanned")] == [3, 2, 0, 1, True]
    assert "what the picture shows" in account["causes"][0]["reason"]
    assert (site / "site.css").read_text() == CSS and not account["written"]
    subprocess.run(["git", "apply", tmp_path / "out/fix.patch"], cwd=site, check=True)
    assert (site / "site.css").read_text() == CSS.replace("#999", "#767676")


@pytest.mark.slow
def test_a_model_gets_only_what_the_rules_leave(tmp_path):
    site = shop(tmp_path / "shop", HINTS + '<img src="rye-loaf.png" width="40" height="40">')
    reply = 'EDITS:\n```json\n[{"select": "img", "set": {"alt": "A rye loaf"}}]\n```\nEXPLANATION: By its file.'
    with Service(lambda *_: reply) as service:
        model = ("--model", "claude-sonnet-5-6", "--base-url", service.url)
        account = fix(tmp_path, site, site, "--write", "--include-unreviewed", *model)
    assert len(service.payloads) == 1 and [one["rule"] for one in records(tmp_path / "out/model-1", "requests")] == [
        "image-alt"
    ]
    assert (account["fixed"], account["fixedUnreviewed"], account["written"]) == (3, 1, True)
    assert 'alt="A rye loaf"' in (site / "index.html").read_text() and "#767676" in (site / "site.css").read_text()
    report = (tmp_path / "out/rules-1/report.html").read_text()
    assert "before fixes were written" in report and "The site is unchanged" not in report and "site.css:1:" in report
    assert "before fixes were written" in " ".join(rammendo("show", tmp_path / "out/rules-1").stdout.split())
    rammendo("audit", tmp_path / "out/model-1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "status", "fixed"), [(BUILD, 0, 2), ("pass", 0, 0), ("exit('no Sass here')", 1, 2)]
)
def test_a_build_shows_what_is_really_gone(tmp_path, command, status, fixed):
    root = shop(tmp_path / "shop/src").parent
    (root / ".gitignore").write_text("dist\n")
    subprocess.run([sys.executable, "-c", BUILD], cwd=root, check=True)
    account = fix(tmp_path, root / "dist", root, "--build", f'"{sys.executable}" -c "{command}"', status=status)
    assert (account["fixed"], account["files"], account["rescanned"]) == (fixed, ["src/site.css"], not status)
    assert ("no Sass here" in (account["buildError"] or "")) == bool(status)
    assert (root / "src/site.css").read_text() == (root / "dist/site.css").read_text() == CSS


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("shop --root missing", "no folder at"),
        ("shop --root shop --model control:hide", "cheats on purpose"),
        ("shop --root shop --model a --model b", "one --model"),
        ("http://127.0.0.1:9/ --root shop --build make", "--build needs --write"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, arguments, cause):
    shop(tmp_path / "shop")
    assert cause in refusal("fix", *arguments.split(), "--local-only", cwd=tmp_path)
    assert not (tmp_path / "runs").exists()
