"""What `check_change` returns: the change by cause, as the gate's comment has it, and then by finding."""

from collections.abc import Sequence

from rammendo.compare.comparison import as_json
from rammendo.compare.review import CauseGroup, GoneGroup, review_of
from rammendo.mcp.answers import DATA, LISTED, PAGE_SIZE, Result, page_of
from rammendo.mcp.session import Check
from rammendo.model.records import Page, by_gain
from rammendo.model.values import gravity
from rammendo.scan.addresses import address_of
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.util.urls import origin_of


def change_result(check: Check, offset: int) -> Result:
    """`byCause`, and what `diff --judge --json` has, with the gravest first and each list cut to one page."""
    whole: Result = as_json(check.comparison)
    findings = sorted(whole["judged"]["findings"], key=lambda one: gravity(one["trial"]))
    changed = sorted((one for one in whole["judged"]["pages"] if one["trial"]), key=lambda one: gravity(one["trial"]))
    pages = [{"url": one["url"], "trial": one["trial"], "reasons": one["reasons"][:LISTED]} for one in changed]
    pages += ({"url": one["url"], "trial": None, "reasons": []} for one in whole["judged"]["pages"] if not one["trial"])
    lists = {name: whole[name] for name in ("new", "worse", "fixed", "unchanged", "notCompared")}
    lists["fixed"] = [one["findingId"] for one in findings]
    trials = [one["trial"] for one in findings]
    by_cause = _by_cause(check)
    return {
        "run": whole["runs"]["new"],
        "note": DATA,
        "warnings": whole["warnings"],
        "gaps": whole["gaps"],
        "newLinksNotScanned": _new_links_not_scanned(check)[:PAGE_SIZE],
        "byCause": {name: page_of(items, offset)[0] for name, items in by_cause.items()},
        "counts": {name: len(ids) for name, ids in lists.items()},
        "trials": {trial: trials.count(trial) for trial in dict.fromkeys(trials)},
        **{name: page_of(ids, offset)[0] for name, ids in lists.items()},
        "details": {name: page_of(whole["details"][name], offset)[0] for name in ("new", "worse")},
        "judged": {"findings": page_of(findings, offset)[0], "pages": page_of(pages, offset)[0]},
        "nextOffset": page_of(max(findings, pages, lists["new"], lists["worse"], *by_cause.values(), key=len), offset)[
            1
        ],
    }


def _new_links_not_scanned(check: Check) -> list[str]:
    """A page that was added to a server is in no folder, and shows only by a link to it."""

    def linked(run: StoredRun) -> set[str]:
        return {
            address_of(link.url)
            for page in run.read(Page)
            for frozen in page.frozen_copies().values()
            for link in FrozenPage.load(run.blobs, frozen).links
            if origin_of(link.url) == origin_of(page.final_url or page.address)
        }

    def page_of(address: str) -> str:
        return address.removesuffix(".html").removesuffix("index").removesuffix("/")

    scanned = {page_of(url) for page in check.new.read(Page) for url in (page.address, page.final_url) if url}
    return sorted(url for url in linked(check.new) - linked(check.old) if page_of(url) not in scanned)


def _by_cause(check: Check) -> dict[str, list[Result]]:
    """A cause that is new, worse or remaining is one of the new run's, and one that is gone is the old run's."""
    changes, judged = check.comparison.changes, check.comparison.judged
    assert judged is not None
    review = review_of(changes, judged)
    return {
        "harms": [{"harm": one.words, **_pages(one.pages), "silenced": len(one.silenced)} for one in review.harms],
        "new": list(map(_group, review.new)),
        "worse": list(map(_group, review.worse)),
        "goneButNotFixed": list(map(_gone, review.not_fixed)),
        "fixed": list(map(_gone, review.fixed)),
        "remaining": _remaining(check),
        "improvements": [
            {"what": what, **_pages(pages)} for kind in review.gains.values() for what, pages in kind.items()
        ],
        "otherChanges": [
            {
                "trial": one.changes[0].trial,
                "changeCount": len(one.changes),
                "changes": [change.what for change in one.changes[:LISTED]],
                **_pages(one.pages),
            }
            for one in review.others
        ],
    }


def _remaining(check: Check) -> list[Result]:
    """The variants tell an agent that its fix holds by day, say, and not in the dark."""
    left = {pair.new.id: pair.new for pair in check.comparison.changes.unchanged}
    found = []
    for cause in by_gain(check.new.causes()):
        if own := [left[name] for name in cause.finding_ids if name in left]:
            variants = sorted({variant for finding in own for variant in finding.variants})
            found.append({"cause": cause.id, "title": cause.title[:160], "findings": len(own), "variants": variants})
    return found


def _pages(urls: Sequence[str]) -> Result:
    return {"pages": len(urls), "somePages": list(urls[:LISTED])}


def _group(group: CauseGroup) -> Result:
    first = group.findings[0]
    named = {"cause": group.cause.id, "title": group.cause.title[:160]} if group.cause else {}
    found = {"rule": first.finding.rule, "findings": len(group.findings), "example": first.side.excerpt(first.finding)}
    return named | found | _pages(list(dict.fromkeys(one.page.url for one in group.findings)))


def _gone(gone: GoneGroup) -> Result:
    return _group(gone.group) | {"trial": gone.trial, "reasons": gone.reasons[:2]}
