"""Source locations from development builds, and attributes on a package's components."""

import pytest

from rammendo.model.records import Finding, Verdict
from rammendo.patch.account import account_of
from rammendo.patch.locate.locations import locate_findings
from rammendo.patch.parse.files import write_all
from rammendo.patch.parse.project import Project
from rammendo.patch.plan import PatchPlan
from rammendo.patch.selection import Chosen, Selection
from rammendo.store.run import StoredRun
from tests.support import builds
from tests.support.commands import scan
from tests.support.plans import Fix, patched, write_files
from tests.support.sites import page

pytestmark = pytest.mark.slow

# In each app, line 3 uses a package's component, and line 4 has an element of the app's own.
USES = '<Meter kind="wool" />\n<img src="a.png" />\n'
METER = '<div><div role="progressbar" aria-valuenow="1">1</div></div>'
APPS = {
    "react": {
        "main.jsx": 'import { createRoot } from "react-dom/client"; import Meter from "kit";\n'
        f"const App = () => <p>\n{USES}</p>;\ncreateRoot(document.getElementById('app')).render(<App />);",
        "node_modules/kit/index.jsx": f"export default () => {METER};",
    },
    "vue": {
        "main.js": 'import { createApp } from "vue"; import App from "./App.vue"; createApp(App).mount("#app");',
        "App.vue": f'<script setup>import Meter from "kit/Meter.vue";</script>\n<template><p>\n{USES}</p></template>',
        "node_modules/kit/Meter.vue": f"<script setup>defineProps(['kind'])</script><template>{METER}</template>",
    },
    "svelte": {
        "main.js": 'import { mount } from "svelte"; import App from "./App.svelte";\n'
        'mount(App, { target: document.getElementById("app") });',
        "App.svelte": f'<script>import Meter from "kit/Meter.svelte";</script>\n<section>\n{USES}</section>',
        "node_modules/kit/Meter.svelte": METER,
    },
}
FILES = {"react": "main.jsx", "vue": "App.vue", "svelte": "App.svelte"}


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    if tool := builds.missing_tool("react"):
        pytest.skip(f"it needs {tool}")
    folder = tmp_path_factory.mktemp("apps")
    for kind, files in APPS.items():
        write_files(folder / kind, {**files, "index.html": page('<div id="app"></div><script src="app.js"></script>')})
        built = builds.build(kind, folder / kind, "dev")
        write_files(folder / "built" / kind, {name: built[name] for name in ("index.html", "app.js")})
    return folder, StoredRun(scan(folder / "run", folder / "built", "--rules", "image-alt,aria-progressbar-name"))


@pytest.mark.parametrize("kind", APPS)
def test_a_development_build_gives_the_place_and_an_attribute_goes_on_the_component(apps, kind):
    (folder, run), name = apps, FILES[kind]
    root, findings = folder / kind, [finding for finding in run.read(Finding) if f"/{kind}/" in finding.url]
    assert [(one.source_hint.framework, one.source_hint.of_component) for one in findings] == [(kind, True), (kind, False)]  # fmt: skip
    places = locate_findings(run, root)
    assert [(str(places[one.id]), places[one.id].kind) for one in findings] == [(f"{name}:3", "component"), (f"{name}:4", "element")]  # fmt: skip

    def plan(*changes):
        verdict = Verdict.model_construct(trial="verified")
        given = [Chosen(findings[0], verdict, None, findings[0].html.replace(*change)) for change in changes]
        return PatchPlan(run, Project(root), Selection(given))

    [left_out] = plan(("div", "span")).proposals
    assert left_out.refusal.reason == "component"
    named = plan(("<div", '<div aria-label="Stock"'))
    assert account_of(named, [], False, None, []).fixes[0].unconfirmed
    write_all(root, named.contents())
    assert (root / name).read_text() == APPS[kind][name].replace('"wool"', '"wool" aria-label="Stock"')
    assert plan(("<div", '<div aria-label="Stock"')).contents() == {}


def outcome(files, shown, fix):
    return account_of(patched(files, page(shown), fix).plan, [], False, None, []).fixes[0]


def test_with_no_evidence_there_is_no_candidate_but_the_place_around_it_and_the_edit_in_words():
    files = {
        "form.html": '<form id="edit" class="wide">\n{{ field }}</form>',
        "file_input.html": '<input type="{{ type }}" name="{{ name }}">',
    }
    shown = '<form id="edit" class="wide"><input type="text" name="q"></form>'
    left_out = outcome(files, shown, Fix("input", ("<input", '<input aria-label="Find"')))
    assert (left_out.candidates, left_out.location, left_out.location_kind) == ((), "form.html:1", "enclosing")
    assert left_out.to_do == ('set aria-label="Find" on <input name="q">',)
