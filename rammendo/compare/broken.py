"""Signs that NEW is a broken build. What such a page lacks was not checked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rammendo.compare.snapshot import PageEntry, RunSnapshot, Snapshot, page_path
from rammendo.model.markup import quoted
from rammendo.render.words import counted
from rammendo.scan.identity import stable_url
from rammendo.store.frozen import FailedRequest, FrozenPage
from rammendo.util.errors import DamagedRunError
from rammendo.util.urls import origin_of

# By the browser's name for it, each kind of request that a page's content or look depends on.
NEEDED = {"stylesheet": "the style sheet", "script": "the script", "fetch": "the data", "xhr": "the data"}


class Breakage(NamedTuple):
    # Completes "in NEW,".
    words: str
    # Whether the site itself refuses something in the place of what the page had.
    is_loss: bool = False
    # Whether findings may have gone though their elements are there, as when a style sheet is missing.
    hides_findings: bool = True


def breakage(old: Snapshot, was: PageEntry, new: Snapshot, now: PageEntry) -> Breakage | None:
    """Both pages were scanned. What OLD lacked or threw already is no sign."""
    if not isinstance(new, RunSnapshot) or new.frozen_name(now) == old.frozen_name(was):
        return None
    before, after = old.frozen(was), new.frozen(now)
    if after is None:
        return None
    known = before.failed_requests if before else None
    # Where OLD does not say what it lacked, it may have lacked the same.
    if known is not None or "resources_missing" not in was.coverage.unusual:
        lacked = {stable_url(one.url) for one in known or ()}
        failed = (
            one for one in after.failed_requests or () if one.kind in NEEDED and stable_url(one.url) not in lacked
        )
        if found := [one for request in failed if (one := _missing(request, before, after))]:
            return max(found, key=lambda one: one.is_loss)
    return _thrown(old, before, new, after) if isinstance(old, RunSnapshot) and before else None


def _missing(request: FailedRequest, before: FrozenPage | None, after: FrozenPage) -> Breakage | None:
    """A new script of someone else's that does not load, as under --local-only, takes nothing away."""
    is_own = origin_of(request.url) == origin_of(after.frames[0].url)
    has_fewer = before is not None and _loaded(after)[request.kind] < _loaded(before)[request.kind]
    # An app may well ask its API for something that only a server has.
    if not (has_fewer or (is_own and request.kind in ("stylesheet", "script"))):
        return None
    address = stable_url(request.url) if is_own else request.url
    how = f"is missing (HTTP {request.status})" if request.status else "did not load"
    return Breakage(f"{NEEDED[request.kind]} {address[:200]} {how}", is_own and has_fewer and bool(request.status))


def _loaded(page: FrozenPage) -> Counter[str]:
    answered = [one.content_type for one in page.recording.exchanges if one.status == 200] if page.recording else []
    data = sum("json" in kind for kind in answered)
    sheets = sum("css" in one.content_type for one in page.resources.values())
    return Counter(stylesheet=sheets, script=sum("script" in kind for kind in answered), fetch=data, xhr=data)


def _thrown(old: RunSnapshot, before: FrozenPage, new: RunSnapshot, after: FrozenPage) -> Breakage | None:
    """A build renames what an error's message names, so only a further error counts."""
    if not (before.recording and after.recording):
        return None
    errors, earlier = set(after.recording.errors), set(before.recording.errors)
    try:
        if len(errors) > len(earlier) and _elements(new, after) < _elements(old, before):
            words = f"a script throws {quoted(min(errors - earlier), 120)}, and a part of the page is gone"
            return Breakage(words, hides_findings=False)
    except DamagedRunError:  # the comparison warns of that itself
        pass
    return None


def _elements(side: RunSnapshot, page: FrozenPage) -> int:
    return sum(1 for _ in page.tree(side.run.blobs, 0).elements())


def missing_pages(
    new: Snapshot, pairs: Sequence[tuple[PageEntry, PageEntry]], missing: Sequence[PageEntry]
) -> Iterator[tuple[PageEntry, str]]:
    """Those of OLD's pages that NEW lacks and does not seem to have retired, each with why."""
    if not (missing and pairs):
        return
    by_path = {(origin_of(page.coverage.address), page_path(page.coverage.address)): page for page in missing}
    linked_from: dict[PageEntry, str] = {}
    for was, now in pairs:
        frozen = new.frozen(now)
        for link in frozen.links if frozen else ():
            is_own = origin_of(link.url) == origin_of(now.coverage.address)
            if is_own and (page := by_path.get((origin_of(was.coverage.address), page_path(link.url)))):
                linked_from.setdefault(page, now.url)
    # A page that was renamed has a successor.
    most_are_gone = 2 * len(new.pages) < len(pairs) + len(missing)
    for page in missing:
        if page in linked_from:
            yield page, f"{linked_from[page]} still links to it"
        elif most_are_gone:
            yield page, f"NEW has only {counted(len(new.pages), 'page')} of {len(pairs) + len(missing):,}"
