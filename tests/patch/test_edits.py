"""Stored fixes that edit other elements than the finding's own, planned in process."""

import pytest

from rammendo.patch.account import account_of
from rammendo.patch.account_outline import account_outline
from rammendo.pipeline.fix.account import ending_of
from rammendo.render.terminal import as_text
from tests.support.plans import Fix, patched
from tests.support.sites import page

BODY = '<div id="all">\n  <h4>A</h4>\n  <p>B <b>C</b></p>\n  <h4>D</h4>\n</div>'


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([{"select": "#all", "set": {"role": "main"}}], BODY.replace('"all"', '"all" role="main"')),
        ([{"select": "h4", "tag": "h2"}, {"select": "h4", "set": {"class": "h4"}}], BODY.replace("<h4>", '<h2 class="h4">').replace("/h4", "/h2")),
        ([{"select": "#all > :first-child", "through": "p", "wrap": "<section></section>"}], BODY.replace("<h4>A", "<section><h4>A").replace("</p>", "</p></section>")),
        ([{"select": "p + h4", "html": "<h4>D</h4><hr>"}, {"select": "#all", "tag": "article"}], BODY.replace("D</h4>", "D</h4>\n  <hr>").replace("div", "article")),
        ([{"select": "p", "html": "<p>B</p>\n<b>C</b>"}], BODY.replace("<b>C</b></p>", "</p>\n  <b>C</b>")),
    ],
)  # fmt: skip
def test_edits_far_from_the_finding(edits, expected):
    result = patched({"index.html": page(BODY)}, page(BODY), Fix("b", edits=edits))
    assert (result.files, result.found_again) == ({"index.html": page(expected)}, [True])


def test_a_finding_that_a_script_made_is_mended_by_its_wrapper():
    fix = Fix("i", edits=[{"select": "#all", "set": {"role": "main"}}])
    result = patched({"index.html": page(BODY)}, page(BODY.replace("</div>", "<i>E</i></div>")), fix)
    assert result.files == {"index.html": page(BODY.replace('"all"', '"all" role="main"'))}


def test_a_shared_fix_is_placed_for_the_findings_that_are_in_the_source():
    edits = [{"select": "img", "set": {"alt": ""}}]
    files, shown = {"index.html": page("<img src=a>")}, page("<img src=a><img src=b>")
    result = patched(files, shown, Fix("img", edits=edits), Fix("img", nth=1, edits=edits))
    assert (result.files, result.reasons) == ({"index.html": page('<img src=a alt="">')}, [None, "no_match"])
    assert len(result.plan.proposals[0].omitted) == 1
    assert patched(files, shown, Fix("img", edits=edits)).reasons == ["no_match"]


def test_a_far_edit_in_a_loop_must_be_made_in_every_round():
    files = {"a.html": '<ul class="w">{% for w in ws %}<li class="r"><h4>{{ w }}</h4></li>{% endfor %}</ul>'}
    shown = page('<ul class="w"><li class="r"><h4>A</h4></li><li class="r"><h4>B</h4></li></ul>')
    assert patched(files, shown, Fix("h1", edits=[{"select": "li + li h4", "tag": "h2"}])).reasons == ["in_loop"]
    result = patched(files, shown, Fix("h1", edits=[{"select": "h4", "tag": "h2"}]))
    assert result.files == {"a.html": files["a.html"].replace("h4", "h2")}


def test_a_table_whose_script_sorts_the_rows_and_shows_few():
    def table(numbers, row="<tr>"):
        rows = "".join(f"{row}<td>Name {n}</td><td><img src=a></td></tr>" for n in numbers)
        return page(f'<table id="t"><tbody>{rows}</tbody></table>')

    fixes = [Fix("img", ("<img", '<img alt=""'), nth) for nth in range(3)]
    result = patched({"index.html": table(range(50))}, table([30, 7, 12], '<tr class="odd">'), *fixes)
    expected = table(range(50))
    for number in (30, 7, 12):
        expected = expected.replace(f" {number}</td><td><img src=a", f' {number}</td><td><img src=a alt=""')
    assert result.files == {"index.html": expected}


def test_a_page_that_is_built_from_a_language_that_is_not_read_names_the_edit_to_make_there():
    files = {"dist/index.html": page(BODY), "src/index.pug": "h4 A"}
    result = patched(files, page(BODY), Fix("h4", "<h2>A</h2>"))
    account = account_of(result.plan, list(result.files), False, None, [])
    [fix] = account.fixes
    assert (fix.status, fix.also_edit) == ("placed", "src/index.pug")
    assert all(words in as_text(account_outline(account, "run")) for words in ("Also edit src/index.pug", *fix.to_do))
    ending = ending_of(result.plan.proposals[0].chosen.verdict, fix)
    assert (ending.status, ending.location) == ("needs_person", "src/index.pug")
