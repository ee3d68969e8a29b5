"""Patches on templates and components, planned in process."""

import html
import re

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.support.plans import Fix, patched
from tests.support.sites import page

ALT = ("<img", '<img alt="Wool"')
RED = ("<b", '<b style="color: red"')
LIST = '<ul class="w"><li><img src="a.png"><b>A</b></li><li><img src="b.png"><b>B</b></li></ul>'
LOOPS = {
    "a.html": '{% for w in ws if w.n > 1 %}<li><img src="{{ w["src"] }}"><b>{{ w.name }}</b></li>{% empty %}<li>None</li>{% endfor %}',
    "a.liquid": '{%- for w in ws -%}<li><img src="{{ w.src }}"><b>{{ w.name | upcase }}</b></li>{%- endfor -%}',
    "a.hbs": '{{#each ws}}<li><img src="{{src}}"><b>{{{name}}}</b></li>{{else}}<li>None</li>{{/each}}',
    "a.html.erb": '<% @ws.each do |w| %><li><img src="<%= w["src"] %>"><b><%= w.name %></b></li><% end %>',
    "a.php": '<?php foreach ($ws as $w) { ?><li><img src="<?= $w->src ?>"><b><?php echo "?>" ?></b></li><?php } ?>',
    "b.php": '<?php while (next($ws)): ?><li><img src="<?= $w->src ?>"><b><?= $w->name ?></b></li><?php endwhile ?>',
    "a.vue": '<li v-for="w in ws" :key="w.id"><img :src="w.src"><b>{{ w.n > 1 ? w.name : "" }}</b></li>',
    "a.svelte": "{#each ws as w}<li on:click={() => go({ w })}><img src={w.src}/><b>{w.name}</b></li>{/each}",
    "a.jsx": "{ws.map((w) => <li key={w.id}><img src={w.src} /><b>{w.name}</b></li>)}",
    "a.tsx": "{ws.map((w: Wool) => { return <li key={w.id}><img src={w.src} /><b>{w.name}</b></li>; })}",
}


def in_file(name, body):
    if name.endswith("sx"):
        return f"export const A = () => ({body});\n".replace(" class=", " className=")
    if name.endswith("astro"):
        return f"---\nconst on = '<b>{{';\n---\n{body}"
    return f"<template>{body}</template>" if name.endswith("vue") else body


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_takes_one_edit_for_all_and_never_one_images_description(name):
    source = in_file(name, f'<ul class="w">{LOOPS[name]}</ul>')
    result = patched({name: source}, page(LIST), Fix("img", ALT), Fix("b", RED), Fix("b", RED, 1))
    assert result.reasons == ["in_loop", None, None]
    assert [str(place) for place in result.refusals[0].candidates] == [f"{name}:1"]
    style = '{{ color: "red" }}' if name.endswith("sx") else '"color: red"'
    assert result.files == {name: source.replace("<b>", f"<b style={style}>")}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_with_one_round_is_still_a_loop(name):
    shown = page('<ul class="w"><li><img src="a.png"><b>A</b></li></ul>')
    assert patched({name: in_file(name, f'<ul class="w">{LOOPS[name]}</ul>')}, shown, Fix("img", ALT)).reasons == [
        "in_loop"
    ]


def test_a_loop_is_left_alone_if_its_rounds_differ():
    files = {"a.html": f'<ul class="w">{LOOPS["a.html"]}</ul>'}
    assert patched(files, page(LIST), Fix("b", RED)).reasons == ["in_loop"]
    blue = Fix("b", ("<b", '<b style="color: blue"'), 1)
    assert patched(files, page(LIST), Fix("b", RED), blue).reasons == ["conflict", "conflict"]


@pytest.mark.parametrize(
    ("name", "source", "shown", "fix", "expected"),
    [
        ("a.html", "<img src=\"{{ url_for('static', filename='a.png') }}\">", '<img src="/s/a.png">', Fix("p *", ALT), "<img src=\"{{ url_for('static', filename='a.png') }}\" alt=\"Wool\">"),
        ("a.html", '{# <img src="a"> #}<img src="{% static \'a\' %}">', '<img src="/s/a">', Fix("img", ALT), '{# <img src="a"> #}<img src="{% static \'a\' %}" alt="Wool">'),
        ("a.html", '<b class="a {% if x %}b{% endif %}"{% if y %} hidden{% endif %}>{{ x }}</b>', '<b class="a b">A</b>', Fix("b", RED), '<b class="a {% if x %}b{% endif %}"{% if y %} hidden{% endif %} style="color: red">{{ x }}</b>'),
        ("a.html", '<b style="top: {{ y }}; color: #aaa">A</b>', '<b style="top: 0; color: #aaa">A</b>', Fix("b", ("#aaa", "#111")), '<b style="top: {{ y }}; color: #111">A</b>'),
        ("a.html", '<b class="n">{{ x }}</b>', '<b class="n">A b</b>', Fix("b", ("A b", "<i>A b</i>")), '<b class="n"><i>{{ x }}</i></b>'),
        ("a.html", '<b class="n">{% for x in xs %}<i>{{ x }}</i>{% endfor %}</b>', '<b class="n"><i>A</i><i>B</i></b>', Fix("b", '<b class="n"><u><i>A</i><i>B</i></u></b>'), '<b class="n"><u>{% for x in xs %}<i>{{ x }}</i>{% endfor %}</u></b>'),
        ("a.html", '<b class="n">{% for x in xs %}<i>{{ x }}</i>{% endfor %}</b>', '<b class="n"><i>A</i><i>B</i></b>', Fix("b", '<b class="n"><u><i>A</i></u><u><i>B</i></u></b>'), '<b class="n">{% for x in xs %}<u><i>{{ x }}</i></u>{% endfor %}</b>'),
        ("a.php", '<?php if ($a) { ?><img src="a"><?php } else { ?><img src="b"><?php } ?>', '<img src="b">', Fix("img", ("<img", '<img alt="<?= 1 ?>"')), '<?php if ($a) { ?><img src="a"><?php } else { ?><img src="b" alt="&lt;?= 1 ?&gt;"><?php } ?>'),
        ("a.svelte", '<button class="x" class:on onclick={go}></button>', '<button class="x on svelte-1x"></button>', Fix("button", ("></", ">{a}</")), '<button class="x" class:on onclick={go}>&#123;a&#125;</button>'),
        ("a.astro", '<b class="x" class:list={[on]}>A</b>', '<b class="x on" data-astro-cid-1a="">A</b>', Fix("b", ("<b", '<b lang="fr"')), '<b class="x" class:list={[on]} lang="fr">A</b>'),
        ("a.vue", '<b class="x" :style="s" @click="go">A</b>', '<b class="x" data-v-1a="" style="top: 0px;">A</b>', Fix("b", ("0px;", "0px; color: red")), '<b class="x" :style="s" @click="go" style="color: red">A</b>'),
        ("a.jsx", '<b className="x" tabIndex={3}>A</b>', '<b class="x" tabindex="3">A</b>', Fix("b", ('x" tabindex="3', 'x y" tabindex="0')), '<b className="x y" tabIndex={0}>A</b>'),
        ("a.jsx", "<b style={{ color: '#aaa', top: 0 }}>A</b>", '<b style="color: rgb(170, 170, 170); top: 0px;">A</b>', Fix("b", ("rgb(170, 170, 170)", "#111; font-size: 2em")), "<b style={{ color: '#111', top: 0, fontSize: '2em' }}>A</b>"),
        ("a.jsx", '{on && <input id="q" onChange={go} />}', '<input id="q">', Fix("input", '<label for="q" class="l">{Find}</label>{}'), '{on && <><label htmlFor="q" className="l">&#123;Find&#125;</label><input id="q" onChange={go} /></>}'),
        ("a.jsx", "<b\n  onClick={go}\n>A</b>", "<b>A</b>", Fix("b", ("<b", '<b lang="fr"')), '<b\n  onClick={go}\n  lang="fr"\n>A</b>'),
        ("a.tsx", '<button className="x" />', '<button class="x"></button>', Fix("button", ("></", ">Close</")), '<button className="x">Close</button>'),
        ("a.jsx", '<b aria-hidden>A</b>', '<b aria-hidden="true">A</b>', Fix("b", '<i tabindex="0">A</i>'), '<i tabIndex={0}>A</i>'),
    ],
)  # fmt: skip
def test_edits_in_each_languages_own_spelling(name, source, shown, fix, expected):
    result = patched({name: in_file(name, f'<p id="p">{source}</p>')}, page(f'<p id="p">{shown}</p>'), fix)
    assert [refusal.detail for refusal in result.refusals] == []
    assert result.files == {name: in_file(name, f'<p id="p">{expected}</p>')}
    assert all(result.found_again)


@pytest.mark.parametrize(
    ("name", "source", "shown", "after", "reason"),
    [
        ("a.html", '<b tabindex="{{ n }}">A</b>', '<b tabindex="3">A</b>', ('"3"', '"0"'), "computed"),
        ("a.html", '<b {% if x %}role="x"{% endif %}>A</b>', '<b role="x">A</b>', (' role="x"', ""), "computed"),
        ("a.html", "<b {{ attributes }}>A</b>", '<b role="x">A</b>', (' role="x"', ""), "computed"),
        ("a.html", '<h{{ n }} id="h">A</h{{ n }}>', '<h4 id="h">A</h4>', '<h2 id="h">A</h2>', "computed"),
        ("a.html", '<b class="x">{{ label }}</b>', '<b class="x">Here</b>', ("Here", "Guide"), "computed"),
        ("a.html", '<img src="{{ hero }}">', '<img src="a">', ALT, "computed"),
        ("a.html", '{% if x %}<img src="a">{% else %}<img src="a">{% endif %}', '<img src="a">', ALT, "several_matches"),
        ("a.html", '<img src="{{ p.dir }}/a.png">', '<img src="p/a.png">', ALT, "computed"),
        ("a.php", '<img src="<?= thumbnail() ?>">', '<img src="a">', ALT, "computed"),
        ("a.html", '<img src="b">{{ x }}', '<img src="a">', ALT, "no_match"),
        ("a.html", '<p><img src="a"></p>{{ x }}', '<img src="a">', ALT, "no_match"),
        ("a.jsx", "<b style={styles.faint}>A</b>", '<b style="color: gray;">A</b>', ("gray", "red"), "computed"),
        ("a.jsx", "<b>A</b>", "<b>A</b>", ("<b", '<b style="color: red !important"'), "unwritable"),
        ("a.jsx", '<img src="a" alt={text} />', '<img src="a">', ALT, "computed"),
        ("a.vue", '<img src="a" :alt="text">', '<img src="a">', ALT, "computed"),
        ("a.vue", "<b>A</b>", "<b>A</b>", ("<b", '<b v-html="x"'), "unwritable"),
        ("a.vue", "<b>A</b>", "<b>A</b>", ("<b", '<b :title="x"'), "unwritable"),
        ("a.vue", '<b v-if="x">A</b><i v-else>B</i>', "<b>A</b>", "<u>{}</u>", "unwritable"),
        ("a.svelte", "<b>A</b>", "<b>A</b>", ("<b", "<b use:act"), "unwritable"),
    ],
)  # fmt: skip
def test_what_is_left_out(name, source, shown, after, reason):
    files = {name: in_file(name, f'<div id="d">{source}</div>')}
    result = patched(files, page(f'<div id="d">{shown}</div>'), Fix("#d > *", after))
    assert (result.files, result.reasons) == ({}, [reason])


def extending(body):
    return '{% extends "base.html" %}{% block a %}' + body + "{% endblock %}"


BASE = page('{% include "logo.html" %}{% block a %}{% endblock %}')


def test_a_name_from_one_pages_words_stays_out_of_a_partial_that_shows_other_words_elsewhere():
    part = '<section class="intro"><h2 class="title">%s</h2></section>'
    files = {"intro.html": part % "{{ title }}"}
    name = ("<section", '<section aria-label="Wool"')
    for other, reason in (("Silk", "shared"), ("Wool", None)):
        pages = {"/a": page(part % "Wool"), "/b": page(part % other)}
        assert patched(files, pages, Fix("section", name, page="/a")).reasons == [reason]


def test_a_shared_partial_is_one_edit():
    files = {"base.html": BASE, "logo.html": '<img src="logo">', "a.html": extending("A"), "b.html": extending("B")}
    pages = {f"/{name}": page(f'<img src="logo">{name.upper()}') for name in "ab"}
    result = patched(files, pages, Fix("img", ALT, page="/a"), Fix("img", ALT, page="/b"))
    assert (result.files, result.reasons) == ({"logo.html": '<img src="logo" alt="Wool">'}, [None, None])


def test_one_pages_title_does_not_go_into_a_shared_layout():
    untitled = {"/a": page("A"), "/b": page("B"), "base.html": BASE}
    *pages, (name, base) = ((key, text.replace("<title>Shop</title>", "")) for key, text in untitled.items())
    title = Fix("html", ("</head>", "<title>A</title></head>"), page="/a")
    result = patched({name: base}, dict(pages), title, Fix("html", ('"en"', '"de"'), page="/a", rule="b"))
    assert (result.reasons, result.files) == (["shared", None], {name: base.replace('"en"', '"de"')})


def test_twin_templates_are_told_apart_by_path_or_by_neighbours():
    files = {"base.html": BASE, "t/a.html": extending('<img src="x">'), "t/b.html": extending('<img src="x">')}
    assert list(patched(files, {"/b/": page('<img src="x">')}, Fix("img", ALT, page="/b/")).files) == ["t/b.html"]
    unnamed = patched(files, {"/c": page('<img src="x">')}, Fix("img", ALT, page="/c"))
    assert [str(place) for place in unnamed.refusals[0].candidates] == ["t/a.html:1", "t/b.html:1"]
    files = {name: extending(f'<h2>{name}</h2><img src="x">') for name in ("one.html", "two.html")}
    assert list(patched(files, page('<h2>two.html</h2><img src="x">'), Fix("img", ALT)).files) == ["two.html"]


@pytest.mark.parametrize("nth", range(2))
def test_twins_in_one_template(nth):
    parts = ['{{ a }}<img src="x">'] * 2
    files = {"a.html": f"<div>{''.join(parts)}</div>"}
    parts[nth] = '{{ a }}<img src="x" alt="Wool">'
    result = patched(files, page('<div>A<img src="x">B<img src="x"></div>'), Fix("img", ALT, nth))
    assert result.files == {"a.html": f"<div>{''.join(parts)}</div>"}


def test_a_component_that_is_used_twice_gets_no_description():
    files = {"Card.jsx": in_file("a.jsx", '<p class="card"><img src={src} /></p>')}
    shown = page('<p class="card"><img src="a"></p><p class="card"><img src="b"></p>')
    assert patched(files, shown, Fix("img", ALT), Fix("img", None, 1)).reasons == ["in_loop"]


@pytest.mark.parametrize("built", ["dist", "site", "rendered"])
def test_a_builds_output_is_never_patched_in_place_of_its_template(built):
    shown = page('<img src="logo">A')
    files = {"src/base.html": BASE, "src/logo.html": '<img src="logo">', "src/index.html": extending("A")}
    result = patched({**files, f"{built}/index.html": shown}, shown, Fix("img", ALT))
    assert list(result.files) == ([] if built == "rendered" else ["src/logo.html"])


def test_a_static_page_beside_an_app_is_not_taken_for_a_component():
    shown = page('<img src="logo">A')
    files = {"public/about.html": shown, "Logo.jsx": in_file("a.jsx", '<img src="logo" />')}
    result = patched(files, {"/about.html": shown}, Fix("img", ALT, page="/about.html"))
    assert (result.files, result.reasons) == ({}, ["several_matches"])


def test_an_imported_image_is_known_by_its_files_name():
    files = {
        f"{name}.jsx": f'import it from "./{name}.png";\n' + in_file("a.jsx", "<img src={it} />")
        for name in ("logo", "map")
    }
    assert list(patched(files, page('<img src="/assets/map-1a2b.png">'), Fix("img", ALT)).files) == ["map.jsx"]


def test_a_fix_that_changes_one_round_of_a_loop_inside_it_is_left_out():
    files = {"a.html": f'<ul class="w">{LOOPS["a.html"]}</ul>'}
    assert patched(files, page(LIST), Fix("ul", RED)).reasons == ["in_loop"]
    assert patched(files, page(LIST), Fix("ul", LIST.replace(*RED))).reasons == [None]


def test_a_computed_image_is_described_only_if_every_page_shows_the_same_one():
    files = {"base.html": page('<img src="{{ shop.logo }}">{{ content }}')}
    for other, reason in (("logo", None), ("map", "computed")):
        pages = {"/a": page('<img src="logo">'), "/b": page(f'<img src="{other}">')}
        assert patched(files, pages, Fix("img", ALT, page="/a")).reasons == [reason]


def test_a_layout_component_that_has_no_head():
    files = {"app/layout.tsx": in_file("a.tsx", "<html><body>{children}</body></html>")}
    result = patched(files, "<title>Shop</title><p>A", Fix("html", ("<html", '<html lang="en"')))
    assert result.files == {"app/layout.tsx": files["app/layout.tsx"].replace("<html", '<html lang="en"')}


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["{{", "}}", "{%", "{#", "<?", "<%", "'", '"', "&amp;", "é", "7*7", "\\", "\u202e"]),
        min_size=1,
        max_size=6,
    )
)
def test_a_models_words_come_out_of_the_template_as_they_went_in(pieces):
    words = "".join(pieces)
    after = f'<a href="x" title="{html.escape(words)}">{html.escape(words)}</a>'
    result = patched({"a.html": "{{ x }}\r\n<a href='x'></a>\r\n"}, page('<a href="x"></a>'), Fix("a", after))
    source = result.files["a.html"]
    link = LexborHTMLParser(jinja2.Template(source).render()).css_first("a")
    assert (link.attributes["title"], link.text()) == (words, words)
    assert re.fullmatch(r"\{\{ x \}\}\r\n<a href='x' title='[^{}<>]+'>[^{}<>]+</a>\r\n", source)


def test_routes_that_share_an_html_tag_each_get_their_own_landmark():
    views = {
        "/": '<div class="shop"><p>Rye and spelt</p></div>',
        "/login": '<div class="door"><p>Sign in here</p></div>',
    }
    files = {f"{name}.jsx": f"export default () => {view.replace('class=', 'className=')};" for name, view in zip("AB", views.values(), strict=True)}  # fmt: skip
    pages = {path: page(f'<div id="root">{view}</div>') for path, view in views.items()}
    edits = [{"select": "#root > div", "set": {"role": "main"}}]
    fixes = (Fix("html", edits=edits, page=path, rule="landmark-one-main") for path in views)
    result = patched({"index.html": page('<div id="root"></div>'), **files}, pages, *fixes)
    assert result.files == {name: text.replace('">', '" role="main">', 1) for name, text in files.items()}


@pytest.mark.parametrize(("tag", "placed"), [("h1", False), ("h2", True)])
def test_what_a_page_may_have_once_is_not_written_in_a_loop(tag, placed):
    files = {"list.j2": page('{% for post in posts %}<h4 class="title">{{ post.title }}</h4>{% endfor %}')}
    result = patched(files, page('<h4 class="title">Rye</h4>'), Fix("h4", f'<{tag} class="title">Rye</{tag}>'))
    assert bool(result.files) is placed
