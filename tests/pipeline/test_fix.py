"""`rammendo fix`, from sites to a patch."""

import base64
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rammendo.patch.parse.project import Project
from rammendo.pipeline.fix.sass import DartSass
from tests.support.commands import rammendo, records, refusal, scan
from tests.support.service import Service
from tests.support.sites import page

CSS = ":root { --muted: #999; }\n.hint { color: var(--muted); }\n"
HINTS = '<p class="hint">Prices include tax</p><p class="hint">Returns are free</p>'
LINK = '<link rel="stylesheet" href="site.css">'
CONTRAST = ("--rules", "color-contrast")


def shop(folder, body=HINTS):
    folder.mkdir(parents=True)
    (folder / "site.css").write_text(CSS)
    (folder / "index.html").write_text(page(body, LINK))
    return folder


def fix(tmp_path, site, root, *args, **keywords):
    options = ("--root", root, "--local-only", "--pictures", 0, "--json", "--out", tmp_path / "out")
    return json.loads(rammendo("fix", site, *options, *args, **keywords).stdout)


@pytest.mark.slow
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
    assert "before fixes were written" in report and "The site is unchanged" not in report
    assert "before fixes were written" in " ".join(rammendo("show", tmp_path / "out/rules-1").stdout.split())
    rammendo("audit", tmp_path / "out/model-1")


def project(tmp_path, files, script):
    """Returns its root, and the option that builds it into dist/."""
    root = tmp_path / "project"
    for name, text in {**files, ".gitignore": "dist\n", "build.py": f"from pathlib import Path\n{script}"}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run([sys.executable, "build.py"], cwd=root, check=True)
    return root, ("--build", f'"{sys.executable}" build.py')


THEMED = """
import shutil, tomllib
shutil.copytree("src", "dist", dirs_exist_ok=True)
Path("dist/site.css").write_text(Path("src/site.css").read_text() % tomllib.loads(Path("theme.toml").read_text()))
"""


def test_a_colour_changes_where_the_project_names_it_unless_that_harms_something(tmp_path):
    css = ".hint { color: %(muted)s; }\n.note { color: %(pale)s; }\n.dark { color: %(pale)s; background: #222; }\n"
    files = {
        "theme.toml": 'muted = "#999999"\nunused = "#999999"\npale = "#AAAAAA"\n',
        "src/site.css": css,
        "src/index.html": page(HINTS + '<p class="note">New</p><p class="dark">Open late</p>', LINK),
    }
    root, build = project(tmp_path, files, THEMED)
    account = fix(tmp_path, root / "dist", root, *build, *CONTRAST, "--write", "--rounds", 1)
    assert (root / "theme.toml").read_text() == 'muted = "#767676"\nunused = "#999999"\npale = "#AAAAAA"\n'
    assert account["tokens"] == ["muted in theme.toml:1 from #999999 to #767676"]
    assert "pale in theme.toml:3" in account["warnings"][0] and "#767676" in (root / "dist/site.css").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("rule", [".text-grey-N{color:C}", ":root{--grey-N:C}.text-grey-N{color:var(--grey-N)}"])
def test_a_utility_class_gives_way_to_the_next_in_its_scale_that_passes(tmp_path, rule):
    script = f"""
html, greys = Path("index.src").read_text(), dict(zip((400, 500, 600, 700), (0xAA, 0x88, 0x66, 0x44)))
rules = ({rule!r}.replace("N", str(n)).replace("C", "#" + hex(c)[2:] * 3) for n, c in greys.items() if str(n) in html)
Path("dist").mkdir(exist_ok=True)
Path("dist/index.html").write_text(html)
Path("dist/site.css").write_text("".join(rules))
"""
    root, build = project(
        tmp_path, {"index.src": page('<p class="text-grey-400">Prices include tax</p>', LINK)}, script
    )
    account = fix(tmp_path, root / "dist", root, *build, *CONTRAST)
    assert account["tokens"] == ["text-grey-400 to text-grey-600 in 1 place"] and account["files"] == ["index.src"]


@pytest.mark.slow
def test_a_main_landmark_goes_in_the_layout(tmp_path):
    script = """
Path("dist").mkdir(exist_ok=True)
for name in ("rye", "oats"):
    body = f"<h1>{name}</h1><p>Baked daily</p>"
    Path(f"dist/{name}.html").write_text(Path("layout.html").read_text().replace("{{ content }}", body))
"""
    layout = '<!doctype html><html lang="en"><title>Shop</title><body><header>Shop</header>{{ content }}</body></html>'
    root, build = project(tmp_path, {"layout.html": layout}, script)
    account = fix(tmp_path, root / "dist", root, *build, "--checks", "axe", "--include-unreviewed", "--write")
    assert "<main>{{ content }}</main>" in (root / "layout.html").read_text()
    assert account["fixed"] == account["findings"] > 0


@pytest.mark.slow
def test_an_app_whose_build_renames_classes_gets_its_colour_and_its_main_landmark_in_the_source(tmp_path):
    script = """
parts = {"Top": "<header>Shop</header>", "Title": "<h1>Rye</h1>", "Hint": '<p class="_hint_x1">Baked daily</p>'}
body = Path("App.jsx").read_text()
for name, html in parts.items():
    body = body.replace(f"<{name} />", html)
Path("dist").mkdir(exist_ok=True)
Path("dist/site.css").write_text(Path("Hint.module.css").read_text().replace(".hint", "._hint_x1"))
Path("dist/index.html").write_text(f'<html lang="en"><title>Shop</title><link rel="stylesheet" href="site.css">{body}')
"""
    css = ".hint { color: #999; }\n.unused { color: #999; }\n"
    root, build = project(tmp_path, {"App.jsx": "<Top />\n<Title />\n<Hint />\n", "Hint.module.css": css}, script)
    account = fix(tmp_path, root / "dist", root, *build, "--checks", "axe", "--include-unreviewed", "--write")
    assert (root / "Hint.module.css").read_text() == css.replace("#999", "#767676", 1)
    assert (root / "App.jsx").read_text() == "<Top />\n<main>\n  <Title />\n  <Hint />\n</main>\n"
    assert account["fixed"] == account["findings"] > 1


@pytest.mark.slow
def test_a_token_is_left_alone_if_it_harms_a_built_page_that_was_not_scanned(tmp_path):
    files = {
        "theme.toml": 'muted = "#999999"\n',
        "src/site.css": ".hint, .dark { color: %(muted)s; }\n.dark { background: #222; }\n",
        "src/index.html": page(HINTS, LINK),
        "src/night.html": page('<p class="dark">Open late</p>', LINK),
    }
    root, build = project(tmp_path, files, THEMED)
    only = ("--web-root", root / "dist", "--rounds", 1)
    account = fix(tmp_path, root / "dist/index.html", root, *build, *CONTRAST, *only)
    assert account["tokens"] == [] and "theme.toml" not in account["files"]


@pytest.mark.slow
def test_a_real_tag_is_preferred_where_it_changes_nothing_else(tmp_path):
    html = """<!doctype html><html lang="en"><title>Shop</title><style>h2, h4 { font-size: 20px; margin: 0 }</style>
    <header>Shop</header><div id="content"><h1>Bread</h1><h4>Rye</h4><p>Baked daily</p></div></html>"""
    (site := tmp_path / "shop").mkdir()
    (site / "index.html").write_text(html)
    fix(tmp_path, site, site, "--checks", "axe", "--include-unreviewed", "--write")
    assert '<main id="content"><h1>Bread</h1><h2>Rye</h2>' in (site / "index.html").read_text()


@pytest.mark.slow
def test_an_output_that_the_build_skips_while_it_is_up_to_date_is_not_patched(tmp_path):
    script = """
built, css = Path("site.css"), ".hint { color: #999; }"
if not built.exists() or built.read_text() != css:
    built.write_text(css)
"""
    root, build = project(tmp_path, {"index.html": page(HINTS, LINK)}, script)
    account = fix(tmp_path, root, root, *build, *CONTRAST)
    assert (account["fixed"], account["files"]) == (2, ["index.html"])


def test_a_build_that_is_broken_already_changes_nothing(tmp_path):
    site = shop(tmp_path / "shop")
    done = rammendo(
        "fix", site, "--root", site, "--write", "--build", "echo no Sass here; exit 4", status=1, cwd=tmp_path
    )
    assert "does not build as it is" in done.stderr and "no Sass here" in done.stderr
    assert (site / "site.css").read_text() == CSS


@pytest.mark.slow
def test_a_finding_that_goes_with_its_style_sheet_is_not_fixed(tmp_path):
    script = """
import shutil
shutil.copytree("src", "dist", dirs_exist_ok=True)
if "#999;" not in Path("src/site.css").read_text():
    Path("dist/site.css").write_text("")
"""
    css = CSS + ".offer { display: none } h1 { color: #fff; background: #036 }\n"
    files = {"src/site.css": css, "src/index.html": page(HINTS + '<p class="offer">Next week</p>', LINK)}
    root, build = project(tmp_path, files, script)
    account = fix(tmp_path, root / "dist", root, *build, *CONTRAST)
    assert (account["fixed"], account["files"]) == (0, [])


@pytest.mark.slow
def test_what_the_user_saves_meanwhile_is_kept(tmp_path):
    site = shop(tmp_path / "shop")
    saves = f'echo "/* mine */" >> "{site / "site.css"}"'
    account = fix(tmp_path, site, site, "--build", saves, *CONTRAST, "--write", status=1)
    assert "changed while the patch was being made" in account["notWritten"] and not account["written"]
    assert (site / "site.css").read_text().startswith(CSS + "/* mine */")


@pytest.mark.slow
def test_a_sheet_must_stay_safe_for_a_page_that_was_not_scanned(tmp_path):
    site = shop(tmp_path / "shop")
    (site / "night.html").write_text(page('<p class="hint" style="background: #111">Open late</p>', LINK))
    account = fix(tmp_path, site / "index.html", site, *CONTRAST)
    assert account["files"] == [] and "night.html" in account["causes"][0]["reason"]


@pytest.mark.slow
def test_it_takes_replies_and_renews_the_hash_of_a_sheet(tmp_path):
    site = shop(tmp_path / "shop")
    (site / "index.html").write_text(page(HINTS, LINK.replace(">", f' integrity="{hash_of(CSS)}">')))
    [cause] = records(scan(tmp_path / "scan", site, *CONTRAST), "causes")
    text = 'EDITS:\n```json\n[{"css": ":root", "set": {"--muted": "#555"}}]\n```\nEXPLANATION: Darker.'
    (tmp_path / "replies.jsonl").write_text(json.dumps({"causeId": cause["id"], "text": text}))
    account = fix(tmp_path, site, site, *CONTRAST, "--replies", tmp_path / "replies.jsonl", "--write")
    assert account["fixed"] == 2 and (site / "site.css").read_text() == CSS.replace("#999", "#555")
    assert hash_of(CSS.replace("#999", "#555")) in (site / "index.html").read_text()


def hash_of(text):
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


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


SCSS = """@use "sass:color";
$brand: #5b8def;
.hint { color: $brand; user-select: none; }
.note { color: $brand; box-shadow: 0 0 1px rgba($brand, 0.5); }
.note:hover { color: color.adjust($brand, $lightness: -10%); }
"""
# As an older compiler, a prefixer and a minifier left it.
BUILT = (
    ".hint{color:#5B8DEF;-webkit-user-select:none;user-select:none}"
    ".note{color:#5b8def;-webkit-box-shadow:0 0 1px rgba(91,141,239,.5)}.note:hover{color:#2d6deb}"
)


def sass_shop(tmp_path):
    site = shop(tmp_path / "shop", HINTS + '<p class="note">Baked today</p>')
    (site / "site.scss").write_text(SCSS)
    (site / "site.css").write_text(BUILT)
    return site


@pytest.mark.slow
def test_without_a_build_dart_sass_carries_a_token_to_the_sheet_and_keeps_its_prefixes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(__file__).parents[2] / "scripts/node/node_modules/.bin"), prepend=os.pathsep)
    site = sass_shop(tmp_path)
    account = fix(tmp_path, site, site, "--write", *CONTRAST)
    [token] = account["tokens"]
    shade, built = token[-7:], (site / "site.css").read_text()
    assert account["fixed"] == 3 and (site / "site.scss").read_text() == SCSS.replace("#5b8def", shade)
    assert built.startswith(f".hint{{color:{shade};-webkit-user-select:none;")
    assert "#2d6deb" not in built and "91,141,239" not in built


def test_without_dart_sass_no_sheet_is_taken_for_compiled(tmp_path, monkeypatch):
    site = sass_shop(tmp_path)
    monkeypatch.setenv("PATH", "")
    assert DartSass(Project(site, listed=["site.scss", "site.css"])).outputs == {}
