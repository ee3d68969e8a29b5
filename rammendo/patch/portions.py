"""Divides a reply that words several elements into portions, each of which a person can decide alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rammendo.model.records import Finding, Page
from rammendo.model.reply import EditList
from rammendo.model.reply_edits import AddRules, Instruction, SetAttributes, SetStyles
from rammendo.model.reply_wording import wordings_of
from rammendo.store.frozen import FrozenPage
from rammendo.store.run import StoredRun
from rammendo.style.matching import SelectorMatcher

# Attributes by which one edit names the element of another, as a label names its field.
TIES = ("id", "for", "aria-labelledby", "aria-describedby")


@dataclass
class Portion:
    finding_ids: set[str] = field(default_factory=set)
    # Places in the reply's parts. A part that is in no portion serves them all.
    parts: set[int] = field(default_factory=set)


def wordings_in(part: Instruction) -> int:
    return len(wordings_of(EditList((part,), "")))


class Portions:
    def __init__(self, run: StoredRun) -> None:
        self._blobs, self._pages = run.blobs, {page.url: page for page in run.read(Page)}
        self._matcher = lru_cache(maxsize=4)(self._open)
        self._selected = lru_cache(maxsize=1000)(
            lambda frozen, frame, root, text: self._matcher(frozen, frame).select(text, root)
        )

    def of(self, parts: Sequence[Instruction], findings: Sequence[Finding]) -> list[Portion]:
        """One portion with everything, unless each finding has parts of its own and several portions have wordings."""
        whole = [Portion({finding.id for finding in findings}, set(range(len(parts))))]
        if sum(wordings_in(part) > 0 for part in parts) < 2 or len(findings) < 2:
            return whole
        portions: list[Portion] = []
        for finding in findings:
            if not (own := self._own_parts(parts, finding)):
                return whole
            joined = Portion({finding.id}, own)
            for other in [one for one in portions if one.parts & own]:
                portions.remove(other)
                joined = Portion(joined.finding_ids | other.finding_ids, joined.parts | other.parts)
            portions.append(joined)
        shared = set(range(len(parts))).difference(*(portion.parts for portion in portions))
        if len(portions) < 2 or any(wordings_in(parts[at]) for at in shared):
            return whole
        return sorted(portions, key=lambda portion: min(portion.parts))

    def nodes(self, part: Instruction, finding: Finding) -> list[int]:
        """The elements that the part names, in the finding's frozen page."""
        if isinstance(part, SetStyles | AddRules) or finding.node < 0:
            return []
        frozen = self._frozen(finding)
        root = self._matcher(frozen, finding.frame).tree.root_of(finding.node)
        return self._selected(frozen, finding.frame, root, part.select)

    def _own_parts(self, parts: Sequence[Instruction], finding: Finding) -> set[int]:
        """Those that edit its element or something inside it, and those that are tied to them by an id."""
        if finding.node < 0:
            return set()
        tree = self._matcher(self._frozen(finding), finding.frame).tree
        inside = {node.number for node in tree.elements(finding.node)}
        own = {at for at, part in enumerate(parts) if not inside.isdisjoint(self.nodes(part, finding))}
        names = {tree[finding.node].attributes.get("id")}.union(*(_ties(parts[at]) for at in own))
        return own | {at for at, part in enumerate(parts) if _ties(part) & names}

    def _frozen(self, finding: Finding) -> str:
        return self._pages[finding.url].in_variant(finding.variant).frozen or ""

    def _open(self, frozen: str, frame: int) -> SelectorMatcher:
        return SelectorMatcher(FrozenPage.load(self._blobs, frozen).tree(self._blobs, frame))


def _ties(part: Instruction) -> set[str]:
    values = [part.set.get(name) or "" for name in TIES] if isinstance(part, SetAttributes) else []
    return {name for value in values for name in value.split()}
