"""Two real scans of a site, before and after each kind of change. Each page is one case."""

import json

import pytest

from tests.support.commands import rammendo, records, scan
from tests.support.sites import Response, Site, page

BUTTON = '<button style="width:30px;height:30px"></button>'
FAINT = '<p style="color:#bbb;background:#fff{}">Faint words</p>'


def cards(names, first="", last=BUTTON):
    return "".join(f"<div>{first}<h2>{name}</h2><p>All about {name}</p>{last}</div>" for name in names.split())


def link(href):
    return f'<a href="{href}" style="display:inline-block;width:30px;height:30px"></a>'


def frame(path):
    return f'<iframe title="Widget" src="{path}"></iframe>'


def stray(names):
    return f"<ul>{''.join(f'<div><b>{name}</b></div>' for name in names.split())}</ul>"


# The old and new body, and how many are new, fixed, unchanged and not compared.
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
RULES = "image-alt,button-name,link-name,label,list,color-contrast"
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
                site.add(f"/{case}", page(bodies[side]) if isinstance(bodies[side], str) else bodies[side])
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
    assert sorted([*listed, *compared["oldIds"].values()]) == sorted(everything)
    assert [one["what"] for one in compared["apparatus"]] == ["rules", "origin (--map-origin)"]


def test_another_host_is_not_guessed(scans):
    result = json.loads(rammendo("diff", *scans[:2], "--json", "--fail-on", "new", status=1).stdout)
    assert result["fixed"] == result["unchanged"] == []
    assert " ".join(scans[2]) in result["warnings"][0]


def test_a_baseline_gives_the_same_answer_as_its_run(scans, compared, tmp_path):
    old, new, moved = scans
    rammendo("baseline", old, "--output", tmp_path / "base.jsonl", status=3)
    result = json.loads(rammendo("diff", tmp_path / "base.jsonl", new, *moved, "--json").stdout)
    assert {name: sorted(result[name]) for name in LISTS} == {name: sorted(compared[name]) for name in LISTS}
    assert (tmp_path / "base.jsonl").stat().st_size < (old / "findings.jsonl").stat().st_size / 2
