"""The job of taking pictures in a frozen page."""

from dataclasses import dataclass

from rammendo.browser.replay.evidence import Pose
from rammendo.browser.replay.page import Replay
from rammendo.checks.poses import pose_of
from rammendo.model.fix import Create, Fix
from rammendo.model.records import Finding, Picture
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.lane import Lane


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
    shown = pose_of(finding)
    shots: dict[str, tuple[Pose, Fix | None]] = {"before": (shown, None)}
    if fix:
        shots["after"] = (shown, fix)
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
