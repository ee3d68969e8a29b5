"""Site lists, however they were saved."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rammendo.scan.sources import Sources
from rammendo.util.errors import UsageError

A, B = "https://a.example/", "https://b.example/shop?x=1,2"
SITEMAP = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{A}</loc></url><url><loc>\n{B}\n</loc></url></urlset>'
SHAPES = {
    "plain.txt": f"# clients\n\n  {A}  # home\n{B}\n{A}\n",
    "ranked.csv": f'1,{A}\n2,"{B}"\n',
    "titled.csv": f'Kunden 2026;\n;\nName;URL\nBäckerei;{A}\n"Müller; Söhne";{B}\n',
    "tabs.tsv": f"url\tnote\n{A}\tshop.example\n{B}\t\n",
    "pa11yci.json": json.dumps({"defaults": {}, "urls": [A, {"url": B}]}, indent=1),
    "sitemap.xml": SITEMAP,
    "feed.rss": f'<rss xmlns:a="http://www.w3.org/2005/Atom"><channel><link>{A}x</link><item><a:link href="x"/><link>{A}</link></item><item><guid>{B}</guid></item></channel></rss>',
    "feed.atom": f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{A}"><entry><link rel="edit" href="x"/><link href="/"/></entry><entry><link href="{B}"/></entry></feed>',
    "tickets.csv": f'Ticket,URL\n#1042,{A}\n# done, {A}old\n#N/A,"{B}"\n',
    "spaced.txt": f"{A} {B}\n",
    "ragged.txt": f"{A}\n{A}; {B}\n",
}


def read(folder, name, content):
    (folder / name).write_bytes(content)
    sources = Sources()
    sources.read([str(folder / name)])
    return sources


@given(
    st.sampled_from(list(SHAPES)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
def test_a_list_gives_the_same_pages_however_it_was_saved(tmp_path_factory, name, encoding, line_end, zipped):
    content = SHAPES[name].replace("\n", line_end).encode(encoding)
    sources = read(tmp_path_factory.mktemp("list"), name, gzip.compress(content) if zipped else content)
    assert [page.url for page in sources.page_list.pages.values()] + [url for url, _ in sources.mapped] == [A, B]


def test_bare_and_international_hosts_get_a_scheme(tmp_path):
    pages = read(tmp_path, "sites.txt", "faß.de\n127.0.0.1:8000/a\nWWW.Shop.example".encode()).page_list.pages.values()
    assert [(page.url, page.address) for page in pages] == [
        ("https://faß.de", "https://xn--fa-hia.de/"),
        ("http://127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("https://WWW.Shop.example", "https://www.shop.example/"),
    ]


def test_spellings_that_a_browser_takes_for_one_address_are_one_page(tmp_path):
    text = f"{A}y\n{A}x/../y\n{A}./y#top\nHTTPS://A.example:443/y\n{A}é\n{A}%C3%A9"
    assert list(read(tmp_path, "sites.txt", text.encode()).page_list.pages) == [f"{A}y", f"{A}%C3%A9"]


@pytest.mark.parametrize(
    ("url", "address", "identity"),
    [
        (f"{A}x/../y", f"{A}y", "a.example/x/../y"),
        (f"{A}{{a}}?q=it's`#/é", f"{A}%7Ba%7D?q=it%27s`#/%C3%A9", "a.example/{a}?q=it's%60#/é"),
        ("http://[::1]:8000", "http://[::1]:8000/", "[::1]/"),
        ("https://faß.de/é", "https://xn--fa-hia.de/%C3%A9", "xn--fa-hia.de/%C3%A9"),
    ],
)
def test_the_identity_that_finding_ids_come_from_keeps_the_listed_spelling(tmp_path, url, address, identity):
    [page] = read(tmp_path, "sites.txt", url.encode()).page_list.pages.values()
    assert (page.address, page.identity) == (address, identity)


@pytest.mark.parametrize("cell", ["1042", "19.99", "1.2.2026", "12:30", "0x7f", "https:///a.example", "a.example\\[x"])
def test_a_number_or_a_slip_that_a_browser_would_load_is_refused(tmp_path, cell):
    pages = read(tmp_path, "sites.txt", f"{A}\n{cell}".encode()).page_list.pages.values()
    assert [page.pending for page in pages] == [True, False]


def test_a_bad_line_is_a_record_with_its_number_and_no_password(tmp_path):
    pages = list(
        read(
            tmp_path, "sites.txt", f"{A}\nftp://a.example\nhttps://ada:secret@a.example/\n{B}".encode()
        ).page_list.pages.values()
    )
    assert [page.pending for page in pages] == [True, False, False, True]
    assert "sites.txt:2: only http" in pages[1].reason
    assert "secret" not in repr(pages)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# nothing\n", "lists no pages"),
        (b"PK\x03\x04", "spreadsheet"),
        (b'{"urls": [', "line 1: not valid JSON"),
        (b"<urlset><url>", "not well-formed"),
        (b"<!doctype html><p>", "an HTML page"),
        (b"\x1f\x8bnot gzip", "damaged gzip"),
        (f"{A};{A}x\n{A}y;{A}z".encode(), "both hold addresses"),
    ],
)
def test_what_is_no_list_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, "sites.csv", content)


@pytest.mark.parametrize(
    ("text", "scanned", "refused", "ignored"),
    [
        (f"Name,URL\nAcme,no website\nBeta,tbd\nRye,{A}", [A], ["no website", "tbd"], []),
        (f"Client sites,\nName,URL\nAcme,htp:/acme\nRye,{A}", [A], ["htp:/acme"], [":1 was taken for a title"]),
        (f"Wer,Wo\nAcme,tbd\nRye,{A}", [A], ["tbd"], [":1 was taken for a title"]),
        (f"url,name\n#N/A,Acme\n{A},Rye\n#REF!,Beta", [A], ["#N/A", "#REF!"], []),
        (f"url\n#N/A\n{A}\n#12", [A], ["#N/A"], []),
        (f"name,url\n#Acme,{A}old\nRye,{A}", [A], [], [":2 starts with #"]),
        (
            f"{A}\n{A}1,{A}2\nc.example,b.example",
            [A, f"{A}1", f"{A}2", "https://c.example", "https://b.example"],
            [],
            [],
        ),
        (f"url,logo\n{A},{A}logo.png", [A], [], ["column 2 has 1 more"]),
        (f"name,url\nRye,{A} {A}2", [A, f"{A}2"], [], []),
    ],
)
def test_no_row_and_no_address_goes_without_a_word(tmp_path, text, scanned, refused, ignored):
    page_list = read(tmp_path, "sites.csv", text.encode()).page_list
    assert [page.url for page in page_list.pages.values() if page.pending] == scanned
    assert [page.url for page in page_list.pages.values() if not page.pending] == refused
    assert all(words in note.detail for words, note in zip(ignored, page_list.notes, strict=True))


def test_a_sitemap_cannot_name_a_local_file(tmp_path):
    (tmp_path / "secret.html").write_text("<p>")
    entity = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "file://{tmp_path}/secret.html">]>'
    sources = read(
        tmp_path,
        "sitemap.xml",
        f"{entity}<urlset><url><loc>file://{tmp_path}/secret.html</loc></url><url><loc>{A}&x;</loc></url></urlset>".encode(),
    )
    assert (sources.folders, [url for url, _ in sources.mapped]) == ({}, [A])


def test_a_folder_is_its_pages_without_hidden_files_packages_and_runs(tmp_path):
    for name in (
        "index.html",
        "shop/a b.HTM",
        ".git/x.html",
        "node_modules/x.html",
        "runs/one/report.html",
        "runs/one/run.json",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    sources = Sources()
    sources.read([str(tmp_path)])
    assert [page.address.split("localhost")[1] for page in sources.page_list.pages.values()] == [
        "/index.html",
        "/shop/a%20b.HTM",
    ]


def test_two_folders_of_one_name_are_told_apart_by_their_parents_in_any_order(tmp_path):
    names = ["acme/www/public", "bravo/www/public", "docs"]
    for name in names:
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "index.html").write_text("<p>Hello")
    for order in (names, names[::-1]):
        sources = Sources()
        sources.read(order, tmp_path)
        sites = {page.url.split("/")[0]: page.site for page in sources.page_list.pages.values()}
        assert sites == {"acme": "acme-www-public", "bravo": "bravo-www-public", "docs": "docs"}
