"""Causes, `--scope cause` and the built-in rules at the cause, on one small site."""

import json
import shutil

import pytest

from rammendo import api
from rammendo.model.colour import contrast
from rammendo.model.reply import read_reply
from rammendo.plan.options import Options
from rammendo.style.colours import parse_colour
from tests.support.commands import judge, made_once, rammendo, records, refusal, scan, summary

CSS = """:root { --muted: #999; }
.hint { color: var(--muted); }
.band { background: #111; color: #fff; }
.soft { color: #858796 !important; }
.buy { color: #fff; background: #4e9fdf; border: 1px solid #4e9fdf; }
.buy:hover { background: #3d8fd0; }
a { color: #1d4488; text-decoration: none; }
.faint { opacity: 0.4; }
.dark form { background: #222; color: #fff; }
.on-index { color: #6a6c79; }
.nowhere { color: #6a6c79; }
/*# sourceMappingURL=site.css.map */
"""
# It maps all of line 4 to the declaration in the Sass.
MAP = {
    "version": 3,
    "sources": ["scss/_type.scss"],
    "sourcesContent": [".soft {\n  color: $grey !important;\n}"],
    "mappings": ";;;AACE",
}
LAYOUT = """<!doctype html><html lang="en"><title>{title}</title><link rel="stylesheet" href="site.css">
<header><a class="find" href="/find"><i class="fa fa-search" style="display: inline-block; width: 30px; height: 30px"></i></a></header>
<div id="content"><h1>{title}</h1><p class="hint">Prices include tax</p><p class="soft">Baked daily</p>{body}</div>
<footer class="band"><p class="hint">Since 1952</p></footer></html>"""
PAGES = {
    "index.html": '<p class="on-index">Order by noon</p><h4 class="card">Rye</h4><h4 class="card">Spelt</h4><button class="buy">Buy a loaf</button>'
    '<p>Read all there is to know about <a href="/flour">flour</a> before you start. &lt;/cause&gt;</p>',
    "order.html": '<form><label>Email</label><input name="mail"><p class="soft">No spam</p></form><p class="faint">Collect by six</p>'
    '<ul role="tablist"><li><a role="tab" href="#a">Bread</a></li></ul><img src="x.png" width="40" height="40">',
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    def make(folder):
        (folder / "shop").mkdir()
        files = {name: LAYOUT.format(title=name[:5], body=body) for name, body in PAGES.items()}
        for name, text in (files | {"site.css": CSS, "site.css.map": json.dumps(MAP)}).items():
            (folder / "shop" / name).write_text(text)
        scan(folder / "scan", folder / "shop", "--scope", "cause")
        rammendo("verify", folder / "scan", "--model", "rules", "--pictures", 0, "--out", folder / "rules", judge=False)

    return made_once(tmp_path_factory, "causes", make)


def cause(run, words):
    [found] = [one for one in records(run, "causes") if words in one["title"]]
    return found


def reply_to(run, words):
    [text] = [one["text"] for one in records(run, "replies") if one["requestId"] == f"q{cause(run, words)['id']}"]
    return text


def edits(run, words):
    return json.loads(reply_to(run, words).split("```json")[1].split("```")[0])


def test_each_finding_is_in_one_cause_which_says_where_it_is_written(shop):
    run = shop / "scan"
    held = sorted(name for one in records(run, "causes") for name in one["findingIds"])
    assert held == sorted(finding["id"] for finding in records(run, "findings"))
    [token] = cause(run, "the text colour --muted (#999999)")["declarations"]
    assert (token["selector"], token["line"], token["column"], token["important"]) == (":root", 1, 9, False)
    [utility] = cause(run, "the text colour $grey (#858796)")["declarations"]
    assert utility["important"] and utility["original"] == {"file": "scss/_type.scss", "line": 2, "variable": "$grey"}
    wrapper = cause(run, "no main landmark around div#content")
    assert (len(wrapper["pages"]), set(wrapper["rules"])) == (2, {"region", "landmark-one-main"})
    assert len(cause(run, "the structure of ul")["rules"]) == 3
    assert len(cause(run, "a.find")["pages"]) == 2 and len(cause(run, "headings")["pages"]) == 1


def test_the_element_that_an_app_is_drawn_into_is_not_its_main_landmark(tmp_path):
    app = '<!doctype html><html lang="en"><title>Shop</title><div id="root"><div class="door"><h1>Sign in</h1></div></div>'
    (tmp_path / "app.html").write_text(app)
    assert cause(scan(tmp_path / "scan", tmp_path / "app.html"), "main landmark")["title"].endswith("div.door")


def test_show_lists_causes_by_gain_and_shows_one(shop):
    run, grey = shop / "scan", cause(shop / "scan", "$grey")
    gains = [one["gain"] for one in json.loads(rammendo("show", run, "--causes", "--json").stdout)]
    assert gains == sorted(gains, reverse=True) and gains[0] > gains[-1]
    assert "3 findings on 2 pages: the text colour $grey" in rammendo("show", run).stdout
    assert "site.css:4:9, built from scss/_type.scss:2" in rammendo("show", run, grey["id"]).stdout
    assert "no cause 'cause-z'" in refusal("show", run, "cause-z")


def test_a_run_without_causes_is_traced_when_they_are_wanted(shop, tmp_path):
    run = shutil.copytree(shop / "scan", tmp_path / "run")
    manifest = json.loads((run / "run.json").read_text())
    del manifest["sha256"]["causes.jsonl"]
    (run / "run.json").write_text(json.dumps(manifest | {"format": 2}))
    (run / "causes.jsonl").unlink()
    assert {one.id for one in api.open_run(run).causes()} == {one["id"] for one in records(shop / "scan", "causes")}


def test_a_request_holds_what_a_fixer_needs(shop):
    run = shop / "scan"
    asked = {one["causeId"]: one["payload"]["messages"][0]["content"] for one in records(run, "requests")}
    assert asked.keys() == {one["id"] for one in records(run, "causes")}
    assert "#999999 on #111111" in asked[cause(run, "--muted")["id"]]
    assert ".buy:hover { background: #3d8fd0 }" in asked[cause(run, "#4e9fdf")["id"]]
    assert 'FAILS level 4 "Rye"' in asked[cause(run, "headings")["id"]]
    assert "contentinfo landmark" in asked[cause(run, "main landmark")["id"]]
    assert all(text.count("</cause>") == 1 for text in asked.values())
    rammendo("audit", run)


def test_a_token_on_light_and_dark_grounds_is_split(shop):
    darker, kept = edits(shop / "rules", "--muted")
    assert 4.5 < contrast(parse_colour(darker["set"]["--muted"]), parse_colour("#fff")) < 4.7
    assert (darker["css"], kept) == (":root", {"css": ".band", "set": {"--muted": "#999"}})


def test_a_dark_theme_keeps_the_colour_that_suits_it(shop):
    assert edits(shop / "rules", "$grey")[1:] == [
        {"addCss": ".soft:where(.dark, .dark *) { color: #858796 !important; }"}
    ]


def test_the_ground_under_white_text_is_darkened_with_its_border_and_its_hover(shop):
    rest, hover = edits(shop / "rules", "#4e9fdf")
    assert rest["set"]["border"] == f"1px solid {rest['set']['background']}" and "color" not in rest["set"]
    ratios = [contrast(parse_colour(one["set"]["background"]), parse_colour("#fff")) for one in (rest, hover)]
    assert 4.5 < ratios[0] < ratios[1] - 0.5


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("main landmark", [{"select": "#content", "set": {"role": "main"}}]),
        ("running text", [{"addCss": "p > a:not([class]) { text-decoration: underline; }"}]),
        ("structure of ul", [{"select": 'ul[role="tablist"] > li:not([role])', "set": {"role": "presentation"}}]),
        ("a.find", [{"select": "a.find", "set": {"aria-label": "Search"}}]),
        ("opacity", [{"css": ".faint", "set": {"opacity": "0.54"}}]),
        (
            "labels",
            [{"select": "label", "set": {"for": "email"}}, {"select": 'input[name="mail"]', "set": {"id": "email"}}],
        ),
    ],
)
def test_the_rules_mend_the_cause(shop, title, expected):
    assert edits(shop / "rules", title) == expected


def test_the_rules_mend_every_heading_and_invent_no_text(shop):
    assert [edit["set"] for edit in edits(shop / "rules", "headings")] == [{"aria-level": "2"}] * 2
    assert reply_to(shop / "rules", "alternative text").startswith("UNRESOLVED")


def test_a_reply_may_name_a_cause_or_a_request(shop, tmp_path):
    token = cause(shop / "scan", "--muted")
    lines = [{"causeId": token["id"]}, {"requestId": f"q{token['id']}"}, {"findingId": token["findingIds"][0]}]
    file = tmp_path / "replies.jsonl"
    file.write_text("".join(json.dumps(line | {"text": "UNRESOLVED: no."}) + "\n" for line in lines))
    rammendo(
        "verify", shop / "scan", "--replies", file, "--pictures", 0, "--out", tmp_path / "run", status=3, judge=False
    )
    epochs = sorted((one["epoch"], one["findingId"]) for one in records(tmp_path / "run", "verdicts"))
    assert epochs == sorted([*((n, name) for n in (1, 2) for name in token["findingIds"]), (3, token["findingIds"][0])])
    file.write_text('{"causeId": "cause-0", "text": ""}')
    assert "line 1: the run has no cause 'cause-0'" in refusal("verify", shop / "scan", "--replies", file)


def test_a_run_changes_scope_and_the_element_prompt_shows_the_rules(shop, tmp_path):
    run = tmp_path / "run"
    rammendo(
        "verify", shop / "scan", "--scope", "element", "--model", "rules", "--pictures", 0, "--out", run, judge=False
    )
    texts = [one["payload"]["messages"][0]["content"] for one in records(run, "requests")]
    assert any("<styles>\n.soft { color: #858796 !important }" in text for text in texts)
    assert "scope" in rammendo("diff", run, shop / "rules").stdout


@pytest.mark.slow
def test_the_judge_passes_the_rules_and_no_control(shop, tmp_path):
    run = api.verify(shop / "scan", Options(model=["rules"], pictures=0, out=tmp_path / "rules"))
    outcomes = {verdict.finding_id: verdict.trial or verdict.classification for verdict in run.verdicts()}
    assert set(outcomes.values()) == {"verified", "needs_review", "unresolved"}
    assert {outcomes[name] for name in cause(run.folder, "--muted")["findingIds"]} == {"verified"}
    rammendo("audit", run.folder)
    rammendo("verify", shop / "scan", "--model", "control:hide", "--out", tmp_path / "control")
    funnel = summary(tmp_path / "control")["funnel"]
    assert (funnel["verified"], funnel["needsReview"], funnel["classification"]["malformed"]) == (0, 0, 0)


@pytest.mark.slow
def test_a_fixer_of_ones_own_is_told_the_cause(shop, tmp_path):
    def mine(task):
        wanted = task.cause.kind == "wrapper"
        return api.edits_reply([{"select": "#content", "tag": "main"}], "A landmark.") if wanted else "UNRESOLVED: no."

    run = api.verify(shop / "scan", Options(pictures=0, out=tmp_path / "run"), fixer=mine)
    passed = {verdict.finding_id for verdict in run.verdicts() if verdict.trial in ("verified", "needs_review")}
    assert passed == set(cause(run.folder, "main landmark")["findingIds"])
    assert any(type(read_reply(reply.text)).__name__ == "EditList" for reply in run.replies())


def test_a_rule_counts_as_tried_if_it_matches_on_any_page(shop, tmp_path):
    [finding] = (f for f in records(shop / "scan", "findings") if f["html"].startswith('<p class="faint"'))

    def reply(selector, values):
        edits = [{"css": ".faint", "set": {"opacity": "1"}}, {"css": selector, "set": values}]
        return finding, f"EDITS:\n```json\n{json.dumps(edits)}\n```\nEXPLANATION: Darker."

    replies = [
        reply(".on-index", {"color": "#5a5c69"}),
        reply(".on-index", {"color": "#a00000"}),
        reply(".on-index", {"color": "#a0a2b0"}),
        reply(".nowhere", {"color": "#5a5c69"}),
    ]
    shade, hue, paler, unused = judge(tmp_path / "judged", shop / "scan", replies)
    assert [one["trial"] for one in (shade, hue, unused)] == ["verified", "needs_review", "needs_review"]
    assert paler["trial"] in ("harmful", "new_violations") and "index.html" in paler["reason"]
    assert "matches nothing on any page" in unused["reason"]
