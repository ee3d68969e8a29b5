"""The job that judges one page, in one variant, by its frozen copies in two runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rammendo.browser.replay.evidence import Pose
from rammendo.browser.replay.page import Replay
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rules_with
from rammendo.judge.pages import LiveChange, judge_pages
from rammendo.judge.pairing.scans import Scan, ScanPairing
from rammendo.judge.verdict import Outcome, guarded
from rammendo.model.records import Finding
from rammendo.model.results import Result
from rammendo.model.values import Trial, gravity
from rammendo.scan.identity import stable_url
from rammendo.store.blobs import Blobs
from rammendo.workers.lane import Lane


@dataclass
class PageChange:
    # NEW's.
    url: str
    variant: str
    # By the id of each fixed finding: its `trial` and `reason`.
    findings: dict[str, Outcome] = field(default_factory=dict)
    # The page's other changes, each with its trial.
    others: list[tuple[Trial, str]] = field(default_factory=list)
    # The fixed findings whose elements could not be followed into NEW.
    unsure: set[str] = field(default_factory=set)
    # By finding id, WebP images before and after.
    pictures: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)


@dataclass(frozen=True)
class ChangeJob:
    url: str
    variant: str
    old: Scan
    new: Scan
    # OLD's findings that are gone, and NEW's that are new.
    fixed: tuple[Finding, ...]
    added: tuple[Finding, ...]
    pictures: int = 0
    host: None = None

    @property
    def frozen(self) -> str:
        return self.old.frozen

    async def run(self, lane: Lane, blobs: Blobs) -> PageChange:
        found = PageChange(self.url, self.variant)
        # The gate has compared every rule on the live pages. Only those that are said to be fixed are run again.
        rules = {finding.rule for finding in self.fixed}
        if any(has_trait(rule, Trait.ABOUT_PICTURE) for rule in rules):
            rules.update(rules_with(Trait.UNNAMED_CONTROL))

        async def judge() -> list[Outcome]:
            await self._judge(before, found)
            return []

        async with await lane.own_replay(blobs, self.frozen, tuple(sorted(rules))) as before:
            errors = await guarded(judge, before, 1)
        return self.lost(str(errors[0]["reason"])) if errors else found

    async def _judge(self, before: Replay, found: PageChange) -> None:
        pairing = ScanPairing(self.old, self.new, stable_url)
        for finding in self.fixed:
            if doubt := pairing.doubt(finding):
                found.unsure.add(finding.id)
                found.findings[finding.id] = {"trial": Trial.CANNOT_TELL, "reason": f"the pairing is unsure: {doubt}"}
        sure = [finding for finding in self.fixed if finding.id not in found.unsure]
        if not (frames := pairing.changed_frames | {finding.frame for finding in sure}):
            return
        live = LiveChange(list(self._new_failures(pairing)), pairing.is_noise)
        async with before.beside(pairing.blobs, pairing.frozen, pairing.numbering) as after:
            judged = await judge_pages(before, after, sure, sorted(frames), live)
            found.findings |= judged.findings
            found.others = [(Trial.HARMFUL, harm) for harm in judged.harms]
            found.others += [(Trial.NEEDS_REVIEW, other) for other in judged.others]
            if any(pairing.frames[frame].nodes.rebuilt for frame in frames):
                found.others = [(Trial.CANNOT_TELL, "most of the page was rebuilt, so its changes cannot be followed")]
            for finding in self._to_show(sure, found):
                old, new = before.tree(finding.frame), after.tree(finding.frame)
                around = (finding.node, *(one.number for one in old.ancestors(finding.node)))
                shown = await after.picture(finding.frame, Pose(node=next(n for n in around if n in new)))
                found.pictures[finding.id] = (await before.picture(finding.frame, Pose(node=finding.node)), shown)

    def _new_failures(self, pairing: ScanPairing) -> Iterator[Result]:
        for index, frame in pairing.frames.items():
            for one in (finding for finding in self.added if finding.frame == frame.new_index and finding.node >= 0):
                node, message = frame.nodes.numbering[one.node], "; ".join(check.message for check in one.checks)
                yield Result(rule=one.rule, frame=index, node=node, element=f"<{one.traits.tag}>", message=message)

    def _to_show(self, findings: list[Finding], found: PageChange) -> list[Finding]:
        """One for each rule and trial, the gravest first."""
        kinds = {(gravity(Trial(str(found.findings[one.id]["trial"]))), one.rule): one for one in reversed(findings)}
        return [kinds[kind] for kind in sorted(kinds)[: self.pictures]]

    def lost(self, reason: str) -> PageChange:
        fault: Outcome = {"trial": Trial.HARNESS_ERROR, "reason": reason}
        findings = {finding.id: fault for finding in self.fixed}
        return PageChange(self.url, self.variant, findings, [(Trial.HARNESS_ERROR, reason)])
