"""A run of two clients' sites for the tests of the reports, and ways to read what is made of it."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

from rammendo import api
from rammendo.model.settings import RunStatus
from rammendo.report.publish import FORMATS
from rammendo.report.subject import ReportSubject
from rammendo.report.summary import summarise
from rammendo.store.run import StoredRun
from rammendo.store.writer import RunWriter
from tests.support.commands import fix_reply, made_once, rammendo, records, scan
from tests.support.sites import Site, page

# Text that would be markup, a formula, a mention or a link if it were not kept as text.
AWKWARD = '=1+1 </script><img src=x onerror="window.ran=1"> <!-- ]]> ``` | @octocat [here](1) {0} \x1b \u202e \uffff é'
OPEN_ALL = "document.querySelectorAll('details').forEach((details) => (details.open = true))"
# Also the rules that axe leaves off by default, but for those of level AAA.
SCAN = """axe.run({rules: Object.fromEntries(
    axe.getRules().map((rule) => [rule.ruleId, {enabled: !rule.tags.includes("wcag2aaa")}]))
}).then((found) => found.violations.map((rule) => [rule.id, rule.nodes[0].html, rule.nodes[0].failureSummary]))"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect width="40" height="40"/></svg>'


def clients_run(tmp_path_factory):
    """Made once. Its replies end as verified, needs_review, harmful, malformed, declined and absent."""

    def make(folder):
        with Site() as shop, Site() as clinic:
            _scan_both(folder / "scan", shop, clinic)
        lines = [
            {"findingId": finding["id"], "text": text}
            for finding in records(folder / "scan", "findings")
            for text in _replies_to(finding["html"])
        ]
        (folder / "replies.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        options = ["--replies", folder / "replies.jsonl", "--pictures", 2, "--out", folder / "run"]
        rammendo("verify", folder / "scan", *options, status=3)

    return made_once(tmp_path_factory, "clients", make) / "run"


def _scan_both(out, shop, clinic):
    shop.add("/widget", page('<input id="vendor-field">'))
    logo = '<img id="logo" src="/logo.png" width="40" height="40">'
    body = (
        f'{logo}<p id="pale" style="color:#aaa">Fresh every day</p><button id="basket"></button>'
        '<select id="size"><option>Small</option></select><a id="skipped" href="/x" tabindex="3">Offers</a>'
        f'<iframe title="Booking" src="{shop.other}/widget"></iframe><iframe title="Gone" src="/gone"></iframe>'
    )
    awkward = "<textarea id=awkward>&lt;/script&gt;&lt;script&gt;window.ran=1&lt;/script&gt;</textarea>"
    urls = [
        shop.add("/", page(body + awkward)),
        shop.add("/about", page(logo)),
        f"{shop.own}/missing",
        clinic.add("/clinic-page", page('<img id="clinic-field" src="/clinic.png" width="60" height="60">')),
        f"{clinic.own}/clinic-missing",
    ]
    scan(out, *urls, "--disable", "landmark-unique", status=3)


def _replies_to(html):
    def adding(attribute):
        return fix_reply(html, html.replace(" id=", f" {attribute} id=", 1))

    replies = {
        "logo": [adding('alt="Corner shop"')],
        "pale": [fix_reply(html, html.replace("#aaa", "#555")) + f" {AWKWARD}"],
        "basket": [adding("hidden"), adding('aria-label="Open the basket"')],
        "size": [AWKWARD],
        "awkward": [f"UNRESOLVED: {AWKWARD}"],
        "clinic-field": [adding('alt="Book at the clinic"')],
    }
    return next((texts for name, texts in replies.items() if f'id="{name}"' in html), [])


def gallery_run(tmp_path_factory):
    """Made once, with its source in `site` beside it. A misspelt fix is tried on one of its two occurrences."""
    footer = f'<p>{"Visit us. " * 40}<img id="panda" src="panda.svg" width="80" height="60"></p>'
    body = (
        '\n<p id="faint" class="faint">Open daily</p>\n<a id="home" href="/"><img id="mark" src="mark.svg"></a>\n'
        '<p id="shaded" style="background:linear-gradient(#fff,#eee)">Feeding times</p>\n'
        f'<div id="long" tabindex="3"><p>{"Bears sleep. " * 1500}</p></div>\n'
    )
    changes = {
        "faint": 'EDITS:\n```json\n[{"css": ".faint", "set": {"color": "#555"}}]\n```\nEXPLANATION: Darker.',
        "panda": (" src=", ' alt="A panda eating bambo" src='),
        "home": (" src=", ' alt="Zoo home page" src='),
        "mark": (" src=", ' alt="Zoo logo" src='),
        "long": ('tabindex="3"', 'tabindex="0"'),
    }

    def fixer(task):
        html = task.finding.html
        change = next(change for name, change in changes.items() if f'id="{name}"' in html)
        return change if isinstance(change, str) else fix_reply(html, html.replace(*change, 1))

    def make(folder):
        (site := folder / "site").mkdir()
        (site / "site.css").write_text("p { margin: 1em }\n.faint { color: #aaa }\n")
        for name in ("panda", "mark"):
            (site / f"{name}.svg").write_text(SQUARE)
        (site / "index.html").write_text(page(f'<link rel="stylesheet" href="site.css">{body}{footer}'))
        (site / "bears.html").write_text(page(footer))
        scan(folder / "scan", site)
        with ThreadPoolExecutor() as thread:  # the tests' own Playwright may be running an event loop in this one
            options = api.Options(occurrences=1, pictures=0, out=folder / "run")
            thread.submit(api.verify, folder / "scan", options, fixer=fixer).result()

    return made_once(tmp_path_factory, "gallery", make) / "run"


def finding(run, element_id):
    return next(one for one in records(run, "findings") if f'id="{element_id}"' in one["html"])


def rendered(run, format_name, site=None, root=None):
    return b"".join(FORMATS[format_name](ReportSubject.of(StoredRun(run), site, root))).decode("utf-8-sig")


def altered(run, out, change, stopped=None):
    """A copy of the run that `change(writer)` has worked on, sealed again."""
    writer = RunWriter.hold(shutil.copytree(run, out))
    writer.reopen()
    change(writer)
    writer.seal(RunStatus.INCOMPLETE if stopped else RunStatus.COMPLETE, stopped, summarise)
    writer.release()
    return out


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").press("Enter")
    return download.value.path()
