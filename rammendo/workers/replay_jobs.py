"""The jobs that open a frozen page: trying fixes, and taking pictures."""

from dataclasses import dataclass, field

from rammendo.browser.replay.evidence import Pose
from rammendo.browser.replay.page import Replay
from rammendo.judge.bystanders import damage_to
from rammendo.judge.rule_use import RuleUse
from rammendo.judge.verdict import Outcome, guarded, tried
from rammendo.model.fix import Create, Fix
from rammendo.model.records import ControlTrial, Finding, Picture, Verdict
from rammendo.model.reply import EditList, Replacement
from rammendo.model.values import Trial
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.lane import Lane

Judged = Verdict | ControlTrial


@dataclass(frozen=True)
class Attempt:
    """One reply on one page. With no findings, the page only shares a style sheet with those that have some."""

    reply: Replacement | EditList
    # Each with its record so far, which lacks only its trial.
    subjects: tuple[tuple[Finding, Judged], ...]
    # Set where the reply edits style sheets, so that its results on all pages can be joined.
    shared_as: str | None = None


@dataclass(frozen=True)
class Attempted:
    url: str
    shared_as: str | None
    records: list[Judged]
    # For a page with no findings: what the reply does to it, if that is bad.
    damage: Outcome | None = None
    rule_use: RuleUse = field(default_factory=RuleUse)


@dataclass(frozen=True)
class TrialJob:
    url: str
    frozen: str
    rules: tuple[str, ...]
    attempts: tuple[Attempt, ...]
    thorough: bool
    # What the whole page lacks, for a run that does not record where.
    blind: str = ""
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[Attempted]:
        replay = await lane.replay(blobs, self.frozen, self.rules)
        replay.thorough = self.thorough
        return [await self._attempt(attempt, replay) for attempt in self.attempts]

    async def _attempt(self, attempt: Attempt, replay: Replay) -> Attempted:
        use = RuleUse()

        async def on_bystander() -> list[Outcome]:
            found = await damage_to(replay, attempt.reply, use) if isinstance(attempt.reply, EditList) else None
            return [{"trial": found[0], "reason": found[1]} if found else {}]

        if not attempt.subjects:
            return Attempted(self.url, attempt.shared_as, [], (await guarded(on_bystander, replay, 1))[0] or None, use)
        # Edits apply in the finding's own document or shadow root.
        by_root: dict[tuple[int, int], list[tuple[Finding, Judged]]] = {}
        for finding, record in attempt.subjects:
            root = (
                replay.tree(finding.frame).root_of(finding.node)
                if len(attempt.subjects) > 1 and finding.node >= 0
                else 0
            )
            by_root.setdefault((finding.frame, root), []).append((finding, record))
        records = []
        for subjects in by_root.values():
            findings = [finding for finding, _ in subjects]
            outcomes = await tried(findings, attempt.reply, replay, self.blind, use if attempt.shared_as else None)
            records += [record.model_copy(update=one) for (_, record), one in zip(subjects, outcomes, strict=True)]
        return Attempted(self.url, attempt.shared_as, records, rule_use=use)

    def lost(self, reason: str) -> list[Attempted]:
        fault: Outcome = {"trial": Trial.HARNESS_ERROR, "reason": reason}
        return [
            Attempted(self.url, one.shared_as, [record.model_copy(update=fault) for _, record in one.subjects], fault)
            for one in self.attempts
        ]


@dataclass(frozen=True)
class PictureSubject:
    finding: Finding
    fix: Fix | None = None
    # The state in which the fix did harm, if that was not the page at rest.
    pose: Pose | None = None


@dataclass(frozen=True)
class PictureJob:
    frozen: str
    rules: tuple[str, ...]
    subjects: tuple[PictureSubject, ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[Picture]:
        replay = await lane.replay(blobs, self.frozen, self.rules)
        return [await pictures_of(subject, replay, blobs) for subject in self.subjects]

    def lost(self, reason: str) -> list[Picture]:
        return [Picture(finding_id=subject.finding.id, problem=reason) for subject in self.subjects]


async def pictures_of(subject: PictureSubject, replay: Replay, blobs: Blobs) -> Picture:
    finding, fix, pose = subject.finding, subject.fix, subject.pose
    at_rest = Pose(node=finding.node)
    shots: dict[str, tuple[Pose, Fix | None]] = {"before": (at_rest, None)}
    if fix:
        shots["after"] = (at_rest, fix)
    if fix and pose:
        # An element that the fix made is not in the page before it, so the finding's own is shown there.
        is_new = any(isinstance(edit, Create) and edit.node == pose.node for edit in fix.edits)
        shots["state_before"] = (pose.model_copy(update={"node": finding.node}) if is_new else pose, None)
        shots["state_after"] = (pose, fix)
    names, problem = {}, None
    try:
        for name, shot in shots.items():
            names[name] = blobs.put(await replay.picture(finding.frame, *shot))
    except Exception as error:  # a missing picture is recorded, and costs no verdict
        problem = f"{type(error).__name__}: {first_line(error)}"
        await replay.discard()
    return Picture(finding_id=finding.id, problem=problem, state=pose.label if pose else None, **names)
