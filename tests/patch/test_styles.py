"""Edits of style sheets, planned in process."""

import json

import pytest

from rammendo.patch.account import account_of
from rammendo.patch.styles.selectors import list_key, overlap
from tests.support.plans import Fix, patched
from tests.support.sites import page

NOTE = "Accessibility fixes. Keep them last: they override the rules above."
DARKER = {"css": ".soft", "set": {"color": "#555"}}


def linking(*sheets, body='<p class="soft loud">A</p>'):
    links = "".join(f'<link rel="stylesheet" href="/{sheet}">' for sheet in sheets)
    return page(body).replace("</head>", f"{links}</head>")


def styled(files, *edits, links=("site.css",), served=None):
    source = linking(*links)
    result = patched({"index.html": source, **files}, source, Fix("p", edits=list(edits)), served=served)
    assert result.refusals or result.found_again == [True]
    return result


@pytest.mark.parametrize(
    ("css", "edit", "expected"),
    [
        (".soft { COLOR : #aaa /* pale */ }", DARKER, ".soft { COLOR : #555 /* pale */ }"),
        ("a{top:0}.soft{color:#aaa!important}", DARKER, "a{top:0}.soft{color:#555!important}"),
        ("/* .soft { color: red } */ .soft { content: '}'; color: #aaa }", DARKER, "/* .soft { color: red } */ .soft { content: '}'; color: #555 }"),
        (".soft { color: red; color: var(--a) }", DARKER, ".soft { color: red; color: #555 }"),
        (".soft {\r\n\ttop: 0; /* up */\r\n}", DARKER, ".soft {\r\n\ttop: 0; /* up */\r\n\tcolor: #555;\r\n}"),
        (".soft{top:0}", DARKER, ".soft{top:0;color:#555}"),
        (".soft { color: #aaa }\n@media print { .soft { color: #aaa } }", {**DARKER, "at": "@media print"}, ".soft { color: #aaa }\n@media print { .soft { color: #555 } }"),
        (".soft {\n  color: #aaa;\n  top: 0;\n}", {"css": ".soft", "set": {"color": None}}, ".soft {\n  top: 0;\n}"),
        (".soft { background: teal }", {"css": ".soft", "set": {"background-color": "#055"}}, ".soft { background: #055 }"),
        (".soft { background: teal url(a;b); }", {"css": ".soft", "set": {"background-color": "#055"}}, ".soft { background: teal url(a;b); background-color: #055; }"),
        ("P>*.soft:BEFORE,[a=b] { color: #aaa }", {"css": 'p > .soft::before, [a="b"]', "set": {"color": "#555"}}, "P>*.soft:BEFORE,[a=b] { color: #555 }"),
        (":root { --Soft: #aaa }", {"css": ":root", "set": {"--Soft": "#555"}}, ":root { --Soft: #555 }"),
        ("a {\n\ttop: 0;\n}\n/*# sourceMappingURL=a.map */", {"addCss": "p a,q{top:1px}"}, f"a {{\n\ttop: 0;\n}}\n\n/* {NOTE} */\np a,\nq {{\n\ttop: 1px;\n}}\n/*# sourceMappingURL=a.map */"),
        ("a{top:0}", {"addCss": "@media print { a { top: 1px; left: 0 } }"}, "a{top:0}@media print{a{top:1px;left:0}}"),
    ],
)  # fmt: skip
def test_the_smallest_edit_of_a_served_sheet(css, edit, expected):
    assert styled({"site.css": css}, edit).files == {"site.css": expected}


def test_a_style_element_in_a_page_and_in_a_layout():
    source = page('<p class="soft">A</p>').replace("</head>", "<style>.soft { color: #aaa }</style></head>")
    layout = source.replace('<p class="soft">A</p>', "{% block a %}{% endblock %}")
    for name, text in {"index.html": source, "base.html": layout}.items():
        assert patched({name: text}, source, Fix("p", edits=[DARKER])).files == {name: text.replace("#aaa", "#555")}
    computed = {"base.html": layout.replace("#aaa", "{{ theme.soft }}")}
    assert patched(computed, source, Fix("p", edits=[DARKER])).reasons == ["computed"]


def test_a_minified_sheet_is_patched_with_its_twin_and_not_with_another_sites():
    readable = ".soft {\n  color: #aaaaaa;\n}\n"
    files = {"site.min.css": ".soft{color:#aaa}", "site.css": readable, "old/site.css": readable}
    result = styled(files, DARKER, links=["site.min.css"])
    assert result.files == {"site.min.css": ".soft{color:#555}", "site.css": readable.replace("#aaaaaa", "#555")}
    [built] = account_of(result.plan, list(result.files), False, None, []).built
    assert (built.path, built.built_from) == ("site.min.css", ("site.css",))


def test_a_twin_whose_minifier_joined_the_rule_with_another_gets_an_override():
    files = {"site.css": ".soft { color: #aaa }\n.pale { color: #aaa }\n", "site.min.css": ".pale,.soft{color:#aaa}"}
    assert styled(files, DARKER).files == {
        "site.css": files["site.css"].replace("aaa", "555", 1),
        "site.min.css": files["site.min.css"] + ".soft{color:#555}",
    }


def test_a_sibling_in_the_output_folder_is_not_taken_for_a_source():
    sheet = ".soft {\n  color: #aaa;\n}\n"
    result = styled({"dist/site.css": sheet, "dist/site.rtl.css": sheet}, DARKER, links=["dist/site.css"])
    assert result.files == {"dist/site.css": sheet.replace("aaa", "555")}


def test_a_sheet_that_changed_since_the_scan_is_left_alone():
    result = styled({"site.css": ".soft { color: blue }"}, DARKER, served={"site.css": ".soft { color: #aaa }"})
    assert (result.files, result.reasons) == ({}, ["no_match"])


OWN = "a {\n  top: 0;\n}\n"


@pytest.mark.parametrize(
    ("path", "banner"), [("vendor/kit.css", ""), ("css/kit.css", "/*! Kit v1.2.3 | MIT License */\n")]
)
def test_a_vendors_rule_is_overridden_with_the_rules_that_beat_it(path, banner):
    theirs = banner + ".soft { color: #aaa }\n.loud, .far { color: red }\n.far { color: blue }\n.soft-x { color: tan }"
    result = styled({path: theirs, "site.css": OWN}, DARKER, links=[path, "site.css"])
    rules = [(".soft", "#555"), (".loud", "red"), (".soft-x", "tan")]
    added = "\n".join(f"{selector} {{\n  color: {colour};\n}}\n" for selector, colour in rules)
    assert result.files == {"site.css": f"{OWN}\n/* {NOTE} */\n{added}"}


def test_with_no_later_sheet_of_its_own_the_page_gets_a_style_element():
    result = styled({}, DARKER, links=["kit.css"], served={"kit.css": ".soft { color: #aaa }"})
    added = f"\n<style>\n  /* {NOTE} */\n  .soft {{\n    color: #555;\n  }}\n</style>"
    assert result.files == {"index.html": linking("kit.css").replace("</head>", f"{added}</head>")}


def test_a_vendors_rule_that_never_wins_gets_no_override():
    files = {"vendor/kit.css": ".soft{color:#333}", "site.css": ".soft{color:#aaa}"}
    assert styled(files, DARKER, links=list(files)).files == {"site.css": ".soft{color:#555}"}


def test_a_repeated_rule_takes_the_value_that_another_edit_gives_it():
    files = {"vendor/kit.css": ".soft{color:#aaa}", "site.css": ".loud{color:red}"}
    result = styled(files, DARKER, {"css": ".loud", "set": {"color": "#900"}}, links=list(files))
    assert result.files == {"site.css": ".loud{color:#900}.soft{color:#555}.loud{color:#900}"}


@pytest.mark.parametrize(
    ("theirs", "edit", "order"),
    [
        (".soft { color: #aaa }", {"css": ".soft", "set": {"color": None}}, 1),
        (".soft { color: #aaa }" + "".join(f".soft-{n} {{ color: red }}" for n in range(9)), DARKER, 1),
        (".soft { color: #aaa }", {"addCss": ".loud { color: #555 }"}, -1),
        (".soft { color: #aaa }", {"css": ".soft", "set": {"background": "url(a.png)"}}, 1),
    ],
)
def test_an_override_that_would_act_otherwise_is_left_out(theirs, edit, order):
    files = {"vendor/kit.css": theirs, "site.css": OWN}
    result = styled(files, edit, links=list(files)[::order])
    assert (result.files, result.reasons) == ({}, ["vendor"])


BUILT = ".soft {\n  color: #aaa;\n}\n"


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("site.scss", "// .soft { a: b }\n.so { &ft { color: #aaa; } }", "// .soft { a: b }\n.so { &ft { color: #555; } }"),
        ("site.scss", "$pale: #aaa !default;\n.soft { color: $pale }", "$pale: #555 !default;\n.soft { color: $pale }"),
        ("site.less", "@pale: #aaa;\n.soft { color: @pale }", "@pale: #555;\n.soft { color: @pale }"),
        ("site.scss", "$a: #aaa;\n$b: darken($a, 9%);\n.soft { color: $a }", "$a: #aaa;\n$b: darken($a, 9%);\n.soft { color: #555 }"),
        ("site.scss", '$a: #aaa;\n@import "package";\n.soft { color: $a }', '$a: #aaa;\n@import "package";\n.soft { color: #555 }'),
        ("site.scss", ".soft { color: lighten(#777, 20%) }", ".soft { color: #555 }"),
        ("site.scss", "@each $n in soft { .#{$n} { color: #aaa } }\n", f"@each $n in soft {{ .#{{$n}} {{ color: #aaa }} }}\n\n// {NOTE}\n.soft {{\n  color: #555;\n}}\n"),
        ("site.sass", ".soft\n  color: #aaa\n", f".soft\n  color: #aaa\n\n// {NOTE}\n.soft\n  color: #555\n"),
    ],
)  # fmt: skip
def test_sass_and_less_without_a_map(name, source, expected):
    assert styled({f"src/{name}": source}, DARKER, served={"site.css": BUILT}).files == {f"src/{name}": expected}


def test_a_vendors_sass_is_reached_by_a_variable_only_if_that_feeds_nothing_else():
    files = {
        "site.css": BUILT,
        "scss/site.scss": '@import "colours", "../vendor/kit";\n',
        "scss/_colours.scss": "$pale: #aaa;\n",
        "vendor/_kit.scss": "$pale: #ccc !default;\n.soft { color: $pale; }\n",
    }
    assert styled(files, DARKER).files == {
        "scss/_colours.scss": "$pale: #555;\n",
        "site.css": BUILT.replace("aaa", "555"),
    }
    files["vendor/_kit.scss"] += "@mixin edge { border-color: $pale; }"
    result, override = styled(files, DARKER), BUILT.replace("aaa", "555")
    assert result.files == {
        "scss/site.scss": f"{files['scss/site.scss']}\n// {NOTE}\n{override}",
        "site.css": f"{BUILT}\n/* {NOTE} */\n{override}",
    }
    account = account_of(result.plan, list(result.files), False, None, [])
    assert "$pale (scss/_colours.scss:1) may feed more than was judged" in account.notes[0]
    assert [(one.path, one.built_from) for one in account.built] == [("site.css", ("scss/site.scss",))]


@pytest.mark.parametrize("uses", [1, 2])
def test_a_source_map_leads_into_a_mixin_only_if_it_made_one_declaration(uses):
    source = "@mixin pale {\n  color: #aaa;\n}\n.soft { @include pale; }\n"
    built = BUILT + BUILT.replace("soft", "other") * (uses - 1) + "/*# sourceMappingURL=site.css.map */"
    fields = {"version": 3, "sources": ["src/main.scss"], "mappings": "AAGA;EAFE;;AAEF;EAFE"}
    result = styled({"src/main.scss": source, "site.css": built, "site.css.map": json.dumps(fields)}, DARKER)
    expected = source.replace("aaa", "555") if uses == 1 else f"{source}\n// {NOTE}\n{BUILT.replace('aaa', '555')}"
    assert result.files["src/main.scss"] == expected


@pytest.mark.parametrize("edit", [{"css": ".soft", "set": {"color": "$secret"}}, {"addCss": "@import 'a';"}])
def test_what_would_be_code_is_not_written(edit):
    result = styled({"site.scss": BUILT, "site.css": BUILT}, edit)
    assert (result.files, result.reasons) == ({}, ["unwritable"])


def test_one_fix_for_several_pages_is_one_edit_and_another_value_is_a_conflict():
    source, other = linking("site.css"), {"css": ".soft", "set": {"color": "#111"}}
    fixes = Fix("p", edits=[DARKER], page="/a"), Fix("p", edits=[DARKER], page="/b"), Fix("p", edits=[other], page="/c")
    result = patched({"site.css": BUILT}, dict.fromkeys(["/a", "/b", "/c"], source), *fixes)
    assert (result.files, result.reasons) == ({"site.css": BUILT.replace("aaa", "555")}, [None, None, "conflict"])


def test_selectors_and_properties():
    assert list_key("b ,A>i") == list_key("a > i, b") != list_key("a i, b")
    assert list_key(".A") != list_key(".a")
    assert overlap("border-top", "border-color") and overlap("background", "background-color")
    assert not (overlap("color", "color-scheme") or overlap("border", "border-radius") or overlap("--a", "--a-b"))
