"""Runs written straight to disk, for comparisons that need many sites or exact outcomes and no browser."""

from rammendo.model.records import Finding, Page, Reply, Request, Surroundings, Verdict
from rammendo.model.settings import Manifest, RunStatus
from rammendo.model.values import Classification, Trial
from rammendo.report.summary import summarise
from rammendo.scan.identity import traits_of
from rammendo.store.writer import RunWriter
from rammendo.util.seeded import digest
from rammendo.util.urls import site_of

VERSIONS = {"rammendo": "1", "python": "3", "playwright": "1", "browser": "156", "axe": "4.12.1", "axeSha256": "a" * 64}


def image(name):
    return f'<img src="/{name}.png">'


def finding(url, html, node, impact="critical"):
    where = Surroundings(landmark="main")
    return Finding(
        id=digest(url, html, node, length=16), url=url, site=site_of(url), rule="image-alt", impact=impact,
        tags=("wcag2a",), help="Images need text", help_url="", target=("img",), html=html, html_length=len(html),
        source_kind="refetched", children_omitted=False, attributes_elided=False, in_iframe=False, frame_path=(),
        iframe_src=None, iframe_origin=None, page_origin=None, third_party=False, origin_note=None, frame=0, node=node,
        checks=(), surroundings=where, traits=traits_of(html, where, []),
    )  # fmt: skip


def _verdict(found, request_id, outcome):
    fields = {"classification": "valid_applicable", "untried": outcome == "untried"}
    if outcome in list(Trial):
        fields["trial"] = outcome
    elif outcome in list(Classification):
        fields["classification"] = outcome
    return Verdict(finding_id=found.id, request_id=request_id, reason="made up", **fields)


def made_run(folder, pages, model="rules", impact="critical", rules=("image-alt",), faults=(), **versions):
    """`pages` gives each URL its markup, as a list for a dry run or with an outcome for each. None is a failed page."""
    dry_run = not any(isinstance(elements, dict) for elements in pages.values())
    settings = {
        "dryRun": dry_run,
        "scan": {},
        "questions": {"prompt": {"name": "fix.md", "sha256": "b" * 64}},
        "ask": {"model": model, "kind": "rules"},
        "faults": faults,
    }
    manifest = Manifest(created="", settings=settings, versions=VERSIONS | versions, enabled_rules=rules, planned=True)
    records, causes = [], {}
    for url, elements in pages.items():
        listed = Page(url=url, address=url, identity=url, site=site_of(url), listed_in="test")
        found = [finding(url, html, node, impact) for node, html in enumerate(elements or ())]
        status = "timeout" if elements is None else "scanned"
        records += [
            *found,
            Page.model_validate({**dict(listed), "status": status, "pending": False, "findings": len(found)}),
        ]
        for one in () if dry_run else found:
            cause = causes.setdefault((one.site, one.html), [])
            cause.append(one.id)
            records.append(_verdict(one, f"q{cause[0]}", elements[one.html]))
    for (site, _), ids in causes.items():
        records.append(Request(id=f"q{ids[0]}", site=site, rule="image-alt", finding_ids=ids, payload={}))
        records.append(Reply(request_id=f"q{ids[0]}", finding_ids=ids, fixer=model))
    folder.mkdir(parents=True)
    run = RunWriter.create(folder, manifest, "", sorted(records, key=lambda record: record.file))
    run.seal(RunStatus.COMPLETE, None, summarise)
    run.release()
    return folder


def on_sites(count, *outcomes):
    """That many sites of one page, each with these outcomes."""
    return {f"https://site{n}.example/": {image(i): one for i, one in enumerate(outcomes)} for n in range(count)}
