"""Two real scans of a site, before and after each kind of change. Each page is one case."""

import base64
import json

import pytest

from rammendo.compare.baseline import write_baseline
from rammendo.compare.comparison import as_json, compare, open_side
from rammendo.compare.measures import how_it_worsened
from rammendo.compare.pages import read_moves
from rammendo.compare.site_outline import outline_of
from rammendo.render.html import as_html
from rammendo.render.markdown import as_markdown
from rammendo.render.terminal import as_text
from rammendo.store.run import StoredRun
from tests.support.commands import rammendo, records, scan
from tests.support.sites import PNG, Response, Site, page

BUTTON = '<button style="width:30px;height:30px"></button>'
STYLE = "<style>.faint { color: #aaa }</style>"
LOOSE = f"<h1>Shop</h1><div>{BUTTON}</div><p>Tea</p>{BUTTON}"
FAINT = '<p style="color:#bbb;background:#fff{}">Faint words</p>'


def cards(names, first="", last=BUTTON):
    return "".join(f"<div>{first}<h2>{name}</h2><p>All about {name}</p>{last}</div>" for name in names.split())


def link(href):
    return f'<a href="{href}" style="display:inline-block;width:30px;height:30px"></a>'


def frame(path):
    return f'<iframe title="Widget" src="{path}"></iframe>'


def stray(names):
    return f"<ul>{''.join(f'<div><b>{name}</b></div>' for name in names.split())}</ul>"


def faint(text, tag="p", more=""):
    return f'<{tag} class="faint"{more}>{text}</{tag}>'


def pictures(*sources):
    return "".join(f'<img src="{source}">' for source in sources)


def whole(body):
    return Response(f'<!doctype html><html lang="en"><title>Shop</title>{STYLE}{body}</html>')


# The old and new markup, and how many are new, fixed, unchanged and not compared.
CASES = {
    "classes": ('<button class="css-1a2b3c"></button>', '<p>Sale</p><button class="css-9z8y7x"></button>', (0, 0, 1, 0)),
    "ids": ('<p>Name</p><input id="field-1"><p>Town</p><input id="field-2">', '<p>Name</p><input id="field-2"><p>Town</p><input id="field-3">', (0, 0, 2, 0)),
    "busters": ('<img src="/a.png?v=1"><img src="/b.3fa9c1d2.png">', '<img src="/a.png?v=2"><img src="/b.77e0ab41.png">', (0, 0, 2, 0)),
    "stacked-hashes": ('<p>Tea</p><img src="/b-fc08c913da5c.png">', '<p>Rye</p><img src="/b-fc08c913da5c.77e0ab41.png">', (0, 0, 1, 0)),
    "reordered": (cards("Tea Rye Jam Oats", BUTTON, ""), cards("Jam Tea Oats Rye", BUTTON, ""), (0, 0, 4, 0)),
    "reordered-inside": (stray("Tea Rye Jam"), stray("Jam Tea Rye"), (0, 0, 1, 0)),
    "one-more-twin": (cards("Tea Rye"), cards("Tea Jam Rye"), (1, 0, 2, 0)),
    "swapped-picture": ('<img src="/img-product12.png">', '<img src="/img-product13.png">', (1, 1, 0, 0)),
    "swapped-field": ('<input id="email">', '<input id="phone">', (1, 1, 0, 0)),
    "swapped-field-elsewhere": ('<p>Tea</p><input name="q" id="phone-search"><p>Rye</p><p>Jam</p><p>Oats</p>', '<p>Tea</p><p>Rye</p><p>Jam</p><input name="q"><p>Oats</p>', (1, 1, 0, 0)),
    "moved-field": ('<p>Tea</p><input name="q" id="q-17"><p>Rye</p><p>Jam</p><p>Oats</p>', '<p>Tea</p><p>Rye</p><p>Jam</p><input name="q" id="q-42"><p>Oats</p>', (0, 0, 1, 0)),
    "swapped-numbered-field": ('<input id="f1"><input id="f2">', '<input id="f2"><input id="f3">', (1, 1, 1, 0)),
    "swapped-link": (link("https://one.example/shop"), link("https://two.example/shop"), (1, 1, 0, 0)),
    "swapped-twin": (f"<p>Tea</p>{BUTTON}<p>Rye</p><p>Jam</p><p>Oats</p>", f"<p>Tea</p><p>Rye</p><p>Jam</p>{BUTTON}<p>Oats</p>", (1, 1, 0, 0)),
    "reworded": (faint("Earnings (monthly)") + faint("Open tasks"), faint("Income this month") + faint("To do"), (0, 0, 2, 0)),
    "reworded-and-shifted": (f"<p>Tea</p>{faint('Monthly')}<p>Rye</p>", f"<hr><p>Tea</p>{faint('Each month')}<p>Rye</p>", (0, 0, 1, 0)),
    "dropped-and-added": (faint("Tea") + faint("Rye") + faint("Jam"), faint("Rye") + faint("Jam") + faint("Oats"), (1, 1, 2, 0)),
    "replaced-by-another-kind": (faint("Tea"), FAINT.format(""), (1, 1, 0, 0)),
    "link-leads-elsewhere": (faint("Tea", "a", ' href="/tea"'), faint("Rye", "a", ' href="/rye"'), (1, 1, 0, 0)),
    "heading-level": (faint("Tea", "h6") + faint("Tea", "h5"), faint("Tea", "h2") + faint("Tea", "h3"), (0, 0, 2, 0)),
    "labelled": (f'<input class="faint" value="a">{BUTTON}<input type="email">', f'<label for="n">Name</label><input id="n" name="n" class="faint" value="a">{BUTTON}<label>Mail <input type="email"></label>', (0, 2, 2, 0)),
    "built": (pictures("/src/people/8.png", "/src/people/9.png", "/src/people/8.png"), pictures("/assets/8-CQnrj2m9.png", "/assets/9-Bx_kLp-a.png", "/assets/8-CQnrj2m9.png"), (0, 0, 3, 0)),
    "built-again": (pictures("/assets/logo-DwKpTmXa.png"), pictures("/assets/logo-C-zQrLbe.png"), (0, 0, 1, 0)),
    "built-inline": (pictures("/src/dot.png"), pictures(f"data:image/png;base64,{base64.b64encode(PNG).decode()}"), (0, 0, 1, 0)),
    "built-and-swapped": (pictures("/src/8.png"), pictures("/assets/9-CQnrj2m9.png"), (1, 1, 0, 0)),
    "same-name-other-folder": (pictures("/ann/photo.png"), pictures("/bob/photo.png"), (1, 1, 0, 0)),
    "word-like-a-hash": (pictures("/team-portrait.png"), pictures("/team-overview.png"), (1, 1, 0, 0)),
    "paler": (faint("Tea") + faint("Rye", more=' style="color:#ccc"'), faint("Tea", more=' style="color:#ddd"') + faint("Rye"), (0, 0, 2, 0)),
    "landmark-role": (whole(f'<div class="body">{LOOSE}</div>'), whole(f'<div class="body" role="main">{LOOSE}</div>'), (0, 2, 2, 0)),
    "landmark-wrapped": (whole(f"<nav>Home</nav>{LOOSE}"), whole(f"<nav>Home</nav><main>{LOOSE}</main>"), (0, 2, 2, 0)),
    "landmark-in-part": (whole("<div><div>Tea</div><p>Rye</p><p>Jam</p></div>"), whole("<div><main>Tea</main><p>Rye</p><p>Jam</p></div>"), (0, 0, 2, 0)),
    "landmark-lost": (whole("<main>Tea</main>"), whole("<div>Tea</div>"), (1, 0, 0, 0)),
    "mended": ('<img src="/a.png">', '<img src="/a.png" alt="A loaf">', (0, 1, 0, 0)),
    "undecided": (FAINT.format(""), FAINT.format(";background:linear-gradient(#fff,#eee)"), (0, 0, 0, 1)),
    "page-down": ('<img src="/a.png">', Response(status=404), (0, 0, 0, 1)),
    "page-was-down": (Response(status=404), '<img src="/a.png">', (0, 0, 0, 1)),
    "redirected": ('<img src="/a.png">', Response(status=302, headers={"Location": "/mended"}), (0, 0, 0, 1)),
    "frame-down": (frame("/only-old"), frame("/only-old"), (0, 0, 0, 1)),
    "frame-was-down": (frame("/only-new"), frame("/only-new"), (0, 0, 0, 1)),
    "frame-added": ("", frame("/only-new"), (1, 0, 0, 0)),
    "rule-off": ("<select><option>A</option></select>", "<select><option>A</option></select>", (0, 0, 0, 1)),
}  # fmt: skip
RULES = "image-alt,button-name,link-name,label,list,color-contrast,region"
LISTS = ("new", "fixed", "unchanged", "notCompared")


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """The new site has another host and another port."""
    folder, origins = tmp_path_factory.mktemp("identity"), []
    for side, (name, rules) in enumerate([("old", f"{RULES},select-name"), ("new", RULES)]):
        with Site() as site:
            origins.append(site.other if side else site.own)
            site.add(f"/only-{name}", page('<img src="/w.png">'))
            for case, bodies in CASES.items():
                site.add(f"/{case}", page(bodies[side], STYLE) if isinstance(bodies[side], str) else bodies[side])
            scan(folder / name, *(f"{origins[-1]}/{case}" for case in CASES), "--rules", rules, status=3)
    return folder / "old", folder / "new", ("--map-origin", "=".join(origins))


@pytest.fixture(scope="module")
def compared(scans):
    old, new, moved = scans
    return json.loads(rammendo("diff", old, new, *moved, "--json").stdout)


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_change(scans, compared, case):
    ids = {one["id"] for run in scans[:2] for one in records(run, "findings") if one["url"].endswith(f"/{case}")}
    assert tuple(len(ids.intersection(compared[name])) for name in LISTS) == CASES[case][2]


def test_the_twin_that_was_added_is_the_one_named(scans, compared):
    [added] = (f for f in records(scans[1], "findings") if f["id"] in compared["new"] and "one-more-twin" in f["url"])
    assert added["surroundings"]["textBefore"].endswith("Jam")


def test_every_finding_is_in_exactly_one_list(scans, compared):
    listed = [name for kind in LISTS for name in compared[kind]]
    everything = [one["id"] for run in scans[:2] for one in records(run, "findings")]
    assert sorted([*listed, *set(compared["oldIds"].values())]) == sorted(everything)
    assert [one["what"] for one in compared["apparatus"]] == ["rules", "origin (--map-origin)"]


def test_another_host_is_not_guessed(scans):
    result = json.loads(rammendo("diff", *scans[:2], "--json", "--fail-on", "new", status=1).stdout)
    assert result["fixed"] == result["unchanged"] == []
    assert " ".join(scans[2]) in result["warnings"][0]


def test_a_baseline_gives_the_same_answer_as_its_run(scans, compared, tmp_path):
    old, new, moved = scans
    rammendo("baseline", old, "--output", tmp_path / "base.jsonl", status=3)
    result = json.loads(rammendo("diff", tmp_path / "base.jsonl", new, *moved, "--json").stdout)
    assert [sorted(result[name]) for name in (*LISTS, "worse")] == [
        sorted(compared[name]) for name in (*LISTS, "worse")
    ]
    assert (tmp_path / "base.jsonl").stat().st_size < (old / "findings.jsonl").stat().st_size / 2


def test_a_baseline_of_the_first_version_knows_rewording_and_landmarks_and_hides_nothing(scans, compared, tmp_path):
    old, new, moved = scans
    write_baseline(StoredRun(old), file := tmp_path / "base.jsonl")
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    file.write_text(
        "\n".join(json.dumps({k: v for k, v in line.items() if k not in ("parts", "measures")}) for line in lines)
    )
    result = as_json(compare(open_side(str(file)), open_side(str(new)), read_moves(moved[1:]), fail_on=["worse"]))
    assert set(result["new"]) >= set(compared["new"])
    cases = {one["url"].rpartition("/")[2] for one in result["details"]["new"]}
    assert not cases & {
        "reworded-and-shifted",
        "built",
        "landmark-role",
        "landmark-wrapped",
        "classes",
        "ids",
        "reordered",
    }
    assert result["worse"] == [] and any("holds no measurement" in gap for gap in result["gaps"])


def test_paler_text_is_worse_and_fails_only_its_own_gate(scans, compared):
    old, new, moved = scans
    [worse] = compared["details"]["worse"]
    assert (worse["url"].endswith("/paler"), worse["note"]) == (True, "contrast fell from 2.32:1 to 1.35:1")
    assert compared["worse"] == [worse["id"]] and worse["id"] in compared["unchanged"]
    done = rammendo("diff", old, new, *moved, "--fail-on", "new,worse", "--json", status=1)
    assert json.loads(done.stdout)["gate"]["failing"] == [*compared["new"], worse["id"]]
    assert "new findings and 1 worse finding" in done.stderr
    sides = open_side(str(old)), open_side(str(new))
    for gate, failing in (("new", compared["new"]), ("worse", compared["worse"])):
        result = compare(*sides, read_moves(moved[1:]), [gate])
        assert [item.finding.id for item in result.ruling.failing] == failing
    outline = outline_of(result, None)
    for drawn in (as_text(outline), as_markdown(outline), b"".join(as_html(outline)).decode()):
        assert "Of the unchanged, 1 got worse" in drawn and "2.32" in drawn


@pytest.mark.parametrize(
    ("rule", "old", "new", "words"),
    [
        ("color-contrast", {"default": 3.55}, {"default": 3.54}, ""),
        ("color-contrast", {"default": 3.55}, {"default": 4.1}, ""),
        ("color-contrast", {"default": 3, "dark": 3}, {"default": 3, "dark": 2}, "from 3:1 to 2:1 in the variant dark"),
        ("target-size", {"default": 20}, {"default": 12}, "fell from 20 px to 12 px"),
        ("aria-valid-attr", {"default": 1}, {"default": 2}, "rose from 1 to 2"),
        ("label", {"dark": None}, {"default": None, "dark": None}, "now also fails in the variant default"),
        ("label", {"default": None}, {"default": None, "phone": None}, ""),
    ],
)
def test_what_counts_as_worse(rule, old, new, words):
    said = how_it_worsened(rule, tuple(old.items()), tuple(new.items()), scanned_before=["default", "dark"])
    assert said.endswith(words) and bool(said) == bool(words)


def test_the_next_landmark_of_a_clash_is_not_new_but_another_clash_is(site, tmp_path):
    def navs(*names):
        places = zip(("north", "east", "south", "west"), names, strict=False)
        return page("".join(f'<nav id="{place}" aria-label="{name}">{place}</nav>' for place, name in places))

    sides = {"old": [("", "", ""), ("", "", "Top", "End")], "new": [("Top", "", ""), ("Side", "", "Top", "Top")]}
    for side, pages in sides.items():
        urls = [site.add(f"/{number}", navs(*names)) for number, names in enumerate(pages)]
        scan(tmp_path / side, *urls, "--rules", "landmark-unique")
    found = json.loads(rammendo("diff", tmp_path / "old", tmp_path / "new", "--json").stdout)
    assert [len(found[name]) for name in LISTS] == [1, 1, 1, 0]
    assert found["details"]["new"][0]["url"].endswith("/1")
