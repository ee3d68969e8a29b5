"""Patches on static HTML, planned in process."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rammendo.model.values import MarkupOrigin
from rammendo.patch.edit.diff import file_diff
from rammendo.patch.parse.files import SourceFile, list_files, write_all
from rammendo.util.errors import UsageError
from tests.support.plans import Fix, patched, write_files
from tests.support.sites import page

ALT = ("<img", '<img alt="Wool"')


def fixed(source, *fixes):
    result = patched({"index.html": source}, source, *fixes)
    assert [refusal.detail for refusal in result.refusals] == []
    assert all(result.found_again)
    return result.files["index.html"]


@pytest.mark.parametrize(
    ("source", "fix", "expected"),
    [
        ("<img src='a.png'>", Fix("img", ALT), "<img src='a.png' alt='Wool'>"),
        ("<img src=a title=>", Fix("img", ALT), '<img alt="Wool" src=a title=>'),
        ("<IMG SRC=a.png>", Fix("img", ALT), '<IMG SRC=a.png ALT="Wool">'),
        ('<img src="a.png" />', Fix("img", ALT), '<img src="a.png" alt="Wool" />'),
        ('<img\n   src="a.png"\n>', Fix("img", ALT), '<img\n   src="a.png"\n   alt="Wool"\n>'),
        ("<img alt src=a>", Fix("img", ('alt=""', 'alt="A b"')), '<img alt="A b" src=a>'),
        ('<img alt=" " src=a>', Fix("img", ('alt=" "', 'alt=""')), '<img alt="" src=a>'),
        ("<a href=?a&copy=1 TabIndex = 3>x</a>", Fix("a", ('"3"', '"0"')), "<a href=?a&copy=1 TabIndex = 0>x</a>"),
        ("<p role=a id=b role=c>x</p>", Fix("p", (' role="a"', "")), "<p id=b>x</p>"),
        ('<p id=b role="a"lang=en>x</p>', Fix("p", (' role="a"', "")), "<p id=b lang=en>x</p>"),
        ('<p style="COLOR:#aaa;top:0">x</p>', Fix("p", '<p style="color: #111; top: 0">x</p>'), '<p style="COLOR:#111;top:0">x</p>'),
        ('<p style="top:0;">x</p>', Fix("p", ("top:0;", "top:0;color:red")), '<p style="top:0; color: red;">x</p>'),
        ('<p style="top:0; left:0">x</p>', Fix("p", ("; left:0", "")), '<p style="top:0">x</p>'),
        ('<p style="top:0">x</p>', Fix("p", ("top:0", "left:0")), '<p style="left: 0">x</p>'),
        ("<p class='a  b c'>x</p>", Fix("p", ("a  b c", "c a d")), "<p class='a  c d'>x</p>"),
        ("<H4 >A &amp; B</H4 >", Fix("h4", "<h2>A &amp; B</h2>"), "<H2 >A &amp; B</H2 >"),
        ("<h4>A</h3>", Fix("h4", "<h2>A</h2>"), "<h2>A</h2>"),
        ("<p>A\n<p>B", Fix("p", "<h2>A\n</h2>"), "<h2>A</h2>\n<p>B"),
        ("<table><tr><td>A<td>B</table>", Fix("td", "<th>A</th>"), "<table><tr><th>A<td>B</table>"),
        ("<div><li>A<li>B</div>", Fix("li", "<ul>{}</ul>"), "<div><ul><li>A</li></ul><li>B</div>"),
        ("\n <div>\n  A\n </div>\n", Fix("div", "<main>{}</main>"), "\n <main>\n <div>\n  A\n </div>\n </main>\n"),
        ("<div><div>A</div></div>", Fix("div div", "<div>{}</div>"), "<div><div><div>A</div></div></div>"),
        ("<ul>A<li>B</li><b>C</b></ul>", Fix("ul", "<ul><li>A</li><li>B</li><li><b>C</b></li></ul>"), "<ul><li>A</li><li>B</li><li><b>C</b></li></ul>"),
        ("<ul><div><li>A</li></div></ul>", Fix("ul", "<ul><li>A</li></ul>"), "<ul><li>A</li></ul>"),
        ("<form>\n  <input id=q>\n</form>", Fix("input", '<label for="q">Find</label>\n{}'), '<form>\n  <label for="q">Find</label>\n  <input id=q>\n</form>'),
        ("<p>Name <input></p>", Fix("input", "<label>Name {}</label>"), "<p>Name <label>Name <input></label></p>"),
        ("<button><i></i></button>", Fix("button", ("</i>", "</i> Close")), "<button><i></i> Close</button>"),
        ("<a href=x>Read&nbsp;it  here</a>", Fix("a", ("here", "in the guide")), "<a href=x>Read&nbsp;it  in the guide</a>"),
        ("<p>Say le four now</p>", Fix("p", ("le four", '<i lang="fr">le four</i>')), '<p>Say <i lang="fr">le four</i> now</p>'),
        ("<!-- <img src=a> --><script>'<img src=a>'</script><textarea><img src=a></textarea><img src=a>", Fix("img", ALT), "<!-- <img src=a> --><script>'<img src=a>'</script><textarea><img src=a></textarea><img src=a alt=\"Wool\">"),
        ("<table><tr><td><img src=a></td></tr><img src=a></table>", Fix("img", ALT), '<table><tr><td><img src=a></td></tr><img src=a alt="Wool"></table>'),
        ("<svg viewBox='0 0 1 1'><path d=M0 /></svg>", Fix("svg", ("<path", "<title>Cart</title><path")), "<svg viewBox='0 0 1 1'><title>Cart</title><path d=M0 /></svg>"),
        ("<p>{{ shown }}</p><img src=a>", Fix("img", ALT), '<p>{{ shown }}</p><img src=a alt="Wool">'),
        ("<img src=a>", Fix("img", ("<img", "<img alt='{{a}} <?b \"c\"'")), '<img src=a alt="&#123;&#123;a&#125;&#125; &lt;?b &quot;c&quot;">'),
    ],
)  # fmt: skip
def test_the_smallest_edit_in_the_files_own_spelling(source, fix, expected):
    assert fixed(page(source), fix) == page(expected)


@pytest.mark.parametrize("nth", range(3))
def test_twins_are_told_apart_by_their_place(nth):
    twins = ["<p><img src=a></p>"] * 3
    source = page("".join(twins))
    twins[nth] = '<p><img src=a alt="Wool"></p>'
    assert fixed(source, Fix("img", ALT, nth)) == page("".join(twins))


def test_a_twin_that_a_script_cloned_is_not_guessed():
    result = patched({"index.html": page("<img src=a>")}, page("<img src=a><img src=a>"), Fix("img", ALT))
    assert (result.files, result.reasons) == ({}, ["several_matches"])
    assert [str(place) for place in result.refusals[0].candidates] == ["index.html:1"]


def test_what_a_script_added_or_set_is_left_out():
    shown = page('<aside><img src=a></aside><p><img src=a></p><a id=x href=y tabindex="4">Go</a>')
    fixes = (
        Fix("img", ALT),
        Fix("img", ALT, 1),
        Fix("a", ('"4"', '"0"')),
        Fix("a", (' tabindex="4"', ""), rule="b", origin=MarkupOrigin.SCRIPT),
    )
    result = patched({"index.html": page("<p><img src=a></p><a id=x href=y>Go</a>")}, shown, *fixes)
    assert result.reasons == ["no_match", None, "computed", "computed"]
    assert result.files == {"index.html": page('<p><img src=a alt="Wool"></p><a id=x href=y>Go</a>')}


def test_the_pages_path_chooses_the_file():
    source = page("<img src=a>")
    files = dict.fromkeys(["index.html", "docs/index.html", "docs/a.html", "old/docs/a.html", "a.html"], source)
    for path, name in {
        "/": "index.html",
        "/docs/": "docs/index.html",
        "/docs/a": "docs/a.html",
        "/a.html?x": "a.html",
    }.items():
        assert list(patched(files, {path: source}, Fix("img", ALT, page=path)).files) == [name]


def test_another_page_with_the_same_element_is_not_the_source():
    files = {"other.html": page("<img src=a><p>Other</p>")}
    result = patched(files, {"/gone.html": page("<img src=a><p>Gone</p>")}, Fix("img", ALT, page="/gone.html"))
    assert (result.files, result.reasons) == ({}, ["no_match"])


def test_html_and_head_that_are_only_implied():
    source = "<!doctype html>\n<meta charset=utf-8>\n<p>A"
    fixes = Fix("html", ("<html", '<html lang="en"')), Fix("html", ("</head>", "<title>Shop</title></head>"), rule="b")
    assert fixed(source, *fixes) == '<!doctype html>\n<html lang="en">\n<meta charset=utf-8>\n<title>Shop</title>\n<p>A'


def test_omitted_children_stay_as_they_are():
    after = '<html lang="en"><!-- rammendo: children omitted (9 chars) --></html>'
    assert fixed("<HTML><BODY><P>A</BODY></HTML>", Fix("html", after)) == '<HTML LANG="en"><BODY><P>A</BODY></HTML>'


def test_fixes_of_one_element_merge_unless_they_disagree():
    fixes = [
        Fix("a", ("<a", '<a style="color: red"'), rule="a"),
        Fix("a", ("<a", '<a style="text-decoration: underline"'), rule="b"),
        Fix("a", "<nav>{}</nav>", rule="c"),
        Fix("a", ("<a", '<a style="color: blue"'), rule="d"),
    ]
    result = patched({"index.html": page("<a>Go</a>")}, page("<a>Go</a>"), *fixes)
    assert result.files["index.html"] == page('<nav><a style="color: red; text-decoration: underline">Go</a></nav>')
    assert result.reasons == [None, None, None, "conflict"]


def test_an_edit_that_would_parse_otherwise_is_refused():
    source = page("<p><b>A</b></p>")
    assert patched({"index.html": source}, source, Fix("b", "<div>{}</div>")).reasons == ["unwritable"]


def test_a_page_that_the_browser_read_in_another_encoding():
    source = page("<p>Café <img src=é.png></p><p>Thé <img src=é.png></p>").replace('<meta charset="utf-8">', "")
    result = patched({"index.html": source}, source.encode().decode("cp1252"), Fix("img", ("<img", '<img alt="É"'), 1))
    assert result.files["index.html"] == source.replace("png></p></main>", 'png alt="&#201;"></p></main>')


ENCODINGS = {"utf-8": "é☕", "utf-8-sig": "é", "utf-16": "é☕", "cp1252": "é€", "shift_jis": "表", "koi8-r": "ж"}
UNTIDY = [
    "<p>one", "<P ALIGN=center>two</P>", "<!-- <img src=a> -->", "<b><i>three</b></i>", "&amp;&copy &", "</span>", "\t \x0c",
    "<table><td>cell</table>", "<script>if (a<b) '<img src=a>'</script>", "<img src=a>", "<br/>", "a < b", "\n", "\n\n", "@",
]  # fmt: skip
TARGETS = [
    ("<IMG id=it  src='a'", " alt='Wool'", " >", ALT),
    ("<a id=it tabindex=", "0", ">x</a>", ('tabindex=""', 'tabindex="0"')),
    ('<button id="it">', "Close", "</button >", ("></", ">Close</")),
]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(UNTIDY), max_size=8),
    st.lists(st.sampled_from(UNTIDY), max_size=8),
    st.sampled_from(TARGETS),
    st.sampled_from(list(ENCODINGS)),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_bytes_outside_the_edit_never_change(tmp_path_factory, before, after, target, encoding, line_end):
    start, added, end, change = target
    start, added, end = (start + '"', added, '"' + end) if added == "0" else (start, added, end)

    def written(middle):
        text = f"<meta charset={encoding}>\n{''.join(before)}{start}{middle}{end}{''.join(after)}"
        return text.replace("@", ENCODINGS[encoding]).replace("\n", line_end)

    old, new = written("").encode(encoding), written(added).encode(encoding)
    result = patched({"index.html": old}, written(""), Fix("#it", change))
    assert result.files == {"index.html": new}
    folder = tmp_path_factory.mktemp("apply")
    (folder / "index.html").write_bytes(old)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=result.diff, cwd=folder, check=True)
    assert (folder / "index.html").read_bytes() == new


@given(st.binary(max_size=40), st.sampled_from([b"", b"\xff\xfe", b"<meta charset=sjis>", b"<meta charset=hex>"]))
def test_any_bytes_are_decoded_without_loss(content, start):
    file = SourceFile.decode("a.html", start + content)
    assert file.encode(file.text) == start + content


@pytest.mark.parametrize("name", ["a b.html", 'é"\t.html'])
def test_git_applies_a_diff_in_a_folder_of_a_repository(tmp_path, name):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write_files(tmp_path, {f"site/{name}": "a\nb"})
    subprocess.run(["git", "apply"], input=file_diff(name, b"a\nb", b"a\nc"), cwd=tmp_path / "site", check=True)
    assert (tmp_path / "site" / name).read_text() == "a\nc"


@pytest.mark.parametrize("repository", [True, False])
def test_ignored_files_and_links_are_never_read(tmp_path, repository):
    names = ["root/a.html", "root/dist/a.html", "root/node_modules/a.html", "outside/a.html"]
    write_files(tmp_path, {"root/.gitignore": "dist/\n", **dict.fromkeys(names, "")})
    (tmp_path / "root/link.html").symlink_to(tmp_path / "outside/a.html")
    (tmp_path / "root/linked").symlink_to(tmp_path / "outside")
    if repository:
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert list_files(tmp_path / "root") == [".gitignore", "a.html"]


def test_writing_keeps_the_mode_and_stops_at_a_file_that_changed(tmp_path):
    write_files(tmp_path, {"a": "1", "b": "changed"})
    (tmp_path / "a").chmod(0o751)
    contents = {SourceFile.decode("a", b"1"): b"2"}
    with pytest.raises(UsageError, match="changed while"):
        write_all(tmp_path, {**contents, SourceFile.decode("b", b"1"): b"2"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "1", "b": "changed"}
    write_all(tmp_path, contents)
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("2", 0o751)


@pytest.mark.parametrize("now", ["<img id=i src=b>", "<img src=b>", "<p class=a>New</p>", ""])
def test_a_source_that_changed_since_the_scan_is_left_alone(now):
    then = "<p class=a>Old</p>" if "<p" in now else now.replace("=b", "=a") or "<img src=a>"
    result = patched({"index.html": page(now)}, page(then), Fix("h1 + *", (" ", ' title="A" ')))
    assert (result.files, result.reasons) == ({}, ["no_match"])


def test_another_sites_page_at_the_same_address_is_not_the_source():
    shown = page("<img src=a><p>Theirs</p>").replace("<title>Shop", "<title>Theirs")
    assert patched({"index.html": page("<img src=a><p>Ours</p>")}, shown, Fix("img", ALT)).reasons == ["no_match"]
