"""Finds the fixes that a reviewer should see together: those for one element, or for a link and the image in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

from rammendo.model.records import Finding, Verdict
from rammendo.model.values import Trial
from rammendo.report.entries import FindingGroup
from rammendo.report.subject import ReportSubject
from rammendo.store.frozen import FrozenPage
from rammendo.util.errors import DamagedRunError

# These take their name from what is inside them.
NAMED_BY_CONTENT = ("a", "button", "summary", "label", "h1", "h2", "h3", "h4", "h5", "h6")


def companions_of(subject: ReportSubject, entries: Sequence[FindingGroup]) -> dict[int, set[int]]:
    """By the place of an entry in `entries`, the places of its companions."""
    reviewed = {verdict.finding_id for verdict in subject.run.read(Verdict) if verdict.trial is Trial.NEEDS_REVIEW}
    entry_at = {offset: number for number, entry in enumerate(entries) for offset in entry.offsets}
    pages, companions = {page.url: page for page in subject.pages()}, defaultdict(set)
    wanted = (
        (entry_at[offset], finding)
        for offset, finding in (subject.run.located(Finding) if reviewed else ())
        if finding.id in reviewed and offset in entry_at and finding.node >= 0
    )
    for (url, variant), on_page in groupby(wanted, lambda pair: (pair[1].url, pair[1].variant)):
        for one, other in _pairs(subject, pages[url].in_variant(variant).frozen or "", list(on_page)):
            if one != other:
                companions[one].add(other)
                companions[other].add(one)
    return companions


def _pairs(subject: ReportSubject, frozen: str, found: list[tuple[int, Finding]]) -> Iterator[tuple[int, int]]:
    at_node = defaultdict(list)
    for entry, finding in found:
        at_node[finding.frame, finding.node].append(entry)
    for entries in at_node.values():
        yield from combinations(entries, 2)
    if len(at_node) < 2:
        return
    named = {(finding.frame, finding.node) for _, finding in found if finding.traits.tag in NAMED_BY_CONTENT}
    for frame in {frame for frame, _ in named}:
        try:
            tree = FrozenPage.load(subject.run.blobs, frozen).tree(subject.run.blobs, frame)
        except DamagedRunError:  # the fixes are still listed, only not side by side
            continue
        for node in (node for own, node in at_node if own == frame):
            for outer in (one.number for one in tree.ancestors(node) if (frame, one.number) in named):
                yield from ((one, other) for one in at_node[frame, outer] for other in at_node[frame, node])
