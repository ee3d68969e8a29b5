"""Each step gives a run one thing that an earlier format lacked. runs.py says which formats need which."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import orjson

from rammendo.model.records import Cause, Finding, Page, Reply, Verdict
from rammendo.model.reply import Replacement, read_reply
from rammendo.model.tree import Tree
from rammendo.model.values import PASSING
from rammendo.store.blobs import Blobs
from rammendo.store.frozen import FrameEvidence, FrozenPage, store_fix
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError

# As the host of a closed shadow root, the root element says that it may be anywhere in the frame.
ANYWHERE = (0,)


def add_judge_version(run: StoredRun) -> None:
    """The first judge did not record its version."""
    versions = run.manifest.versions
    if versions.judge_browser and versions.judge is None:
        run.manifest = run.manifest.model_copy(update={"versions": versions.model_copy(update={"judge": 1})})


def add_causes(run: StoredRun) -> None:
    """They are traced from the frozen pages, without source maps, which only the site has."""

    def traced(stored: Iterator[Cause]) -> list[Cause]:
        from rammendo.scan.causes.grouping import trace_causes  # slow to load
        from rammendo.scan.causes.originals import Originals

        causes = list(stored) if (run.folder / Cause.file).is_file() else []
        if causes or run.manifest.still_scanning:
            return causes
        return trace_causes(run, Originals())

    run.amend(Cause, traced)


def add_fixes(run: StoredRun) -> None:
    """A verdict that passed gets the Fix that its reply compiles to."""

    def with_fixes(stored: Iterator[Verdict]) -> list[Verdict]:
        verdicts = list(stored)
        fixes = _compile_fixes(run, [verdict for verdict in verdicts if verdict.trial in PASSING and not verdict.fix])
        return [verdict.model_copy(update={"fix": fixes.get(verdict.key(), verdict.fix)}) for verdict in verdicts]

    run.amend(Verdict, with_fixes)


def _compile_fixes(run: StoredRun, verdicts: list[Verdict]) -> dict[tuple[str, int], str]:
    """The blob of each Fix, by its verdict's key. What cannot be compiled is left for `patch` and `audit` to report."""
    from rammendo.fix.parsing import Misfit  # slow to load
    from rammendo.fix.replacement import compile_replacement

    pages = {page.url: page for page in run.read(Page)}
    replies = {reply.key(): reply.text for reply in run.read(Reply)}
    by_finding: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        by_finding.setdefault(verdict.finding_id, []).append(verdict)

    @lru_cache(maxsize=8)  # findings come page by page
    def tree_of(url: str, frame: int) -> Tree:
        return FrozenPage.load(run.blobs, pages[url].frozen or "").tree(run.blobs, frame)

    fixes = {}
    for finding in run.read(Finding):
        for verdict in by_finding.get(finding.id, ()):
            reply = read_reply(replies.get((verdict.request_id, verdict.epoch, verdict.attempt), ""), finding.html)
            if isinstance(reply, Replacement) and finding.url in pages:
                with suppress(Misfit, DamagedRunError):
                    fix = compile_replacement(tree_of(finding.url, finding.frame), finding, reply.after)
                    fixes[verdict.key()] = store_fix(run.blobs, fix)
    return fixes


def add_frame_evidence(run: StoredRun) -> None:
    """A frame without evidence gets some without fingerprints, so its rebuilt copy is not checked."""
    if run.manifest.format == 2 and not run.manifest.scanned_in:
        return  # a run of format 2 lacks it only if it took its scan from one of format 1

    def with_evidence(pages: Iterator[Page]) -> Iterator[Page]:
        for page in pages:
            yield page.model_copy(update={"frozen": _frozen_with_evidence(run.blobs, page)})

    run.amend(Page, with_evidence)


def _frozen_with_evidence(blobs: Blobs, page: Page) -> str | None:
    if page.frozen is None:
        return None
    try:
        frozen = orjson.loads(blobs.get(page.frozen))
        lacking = [frame for frame in frozen["frames"] if not frame.get("evidence")]
    except (DamagedRunError, ValueError, LookupError, TypeError, AttributeError):
        return page.frozen  # whatever needs this frozen page reports the damage
    if not lacking:
        return page.frozen
    # The page's note says that it has a closed shadow root, but not where.
    has_closed_root = any(note.kind == "closed_shadow_root" for note in page.notes)
    unknown = FrameEvidence(closed_roots=ANYWHERE if has_closed_root else (), paints=(), rendering={})
    for frame in lacking:
        frame["evidence"] = blobs.put(unknown.model_dump_json().encode())
    return blobs.put(orjson.dumps(frozen))


def mark_private_pages(run: StoredRun) -> None:
    """By the settings under which each was loaded."""
    scan = run.manifest.settings.scan
    if not scan.uses_credentials:
        return
    from rammendo.scan.config import site_of_address
    from rammendo.scan.secrets import Secrets

    def marked(page: Page) -> Page:
        private = Secrets.is_ever_private(site_of_address(scan, page.address), page.address)
        return page.model_copy(update={"private": private})

    run.amend(Page, lambda pages: list(map(marked, pages)))
