"""The jobs that open a frozen page: trying fixes, and taking pictures."""

from dataclasses import dataclass

from rammendo.browser.replay.page import Misfit, Replay
from rammendo.judge.case import restored
from rammendo.judge.verdict import tried
from rammendo.model.records import ControlTrial, Finding, Picture, Verdict
from rammendo.model.values import Trial
from rammendo.store.blobs import Blobs
from rammendo.util.errors import first_line
from rammendo.workers.lane import Lane

Judged = Verdict | ControlTrial


@dataclass(frozen=True)
class Entry:
    finding: Finding
    after: str
    # The record so far, which lacks only its trial.
    record: Judged


@dataclass(frozen=True)
class TrialJob:
    frozen: str
    rules: tuple[str, ...]
    entries: tuple[Entry, ...]
    thorough: bool
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[Judged]:
        replay = await lane.replay(blobs, self.frozen, self.rules)
        replay.thorough = self.thorough
        return [await tried(entry.finding, entry.record, entry.after, replay) for entry in self.entries]

    def lost(self, reason: str) -> list[Judged]:
        return [
            entry.record.model_copy(update={"trial": Trial.HARNESS_ERROR, "reason": reason}) for entry in self.entries
        ]


@dataclass(frozen=True)
class PictureJob:
    frozen: str
    rules: tuple[str, ...]
    # Each with the AFTER to show, if any.
    subjects: tuple[tuple[Finding, str | None], ...]
    host: None = None

    async def run(self, lane: Lane, blobs: Blobs) -> list[Picture]:
        replay = await lane.replay(blobs, self.frozen, self.rules)
        return [await _pictures_of(finding, after, replay, blobs) for finding, after in self.subjects]

    def lost(self, reason: str) -> list[Picture]:
        return [Picture(finding_id=finding.id, problem=reason) for finding, _ in self.subjects]


async def _pictures_of(finding: Finding, after: str | None, replay: Replay, blobs: Blobs) -> Picture:
    images, problem = [], None
    try:
        images.append(await replay.picture(finding.frame, finding.node))
        if after is not None:
            images.append(await replay.picture(finding.frame, finding.node, await restored(finding, after, replay)))
    except Misfit as misfit:
        problem = str(misfit)
    except Exception as error:  # a missing picture is recorded, and costs no verdict
        problem = f"{type(error).__name__}: {first_line(error)}"
        await replay.discard()
    names = dict(zip(("before", "after"), map(blobs.put, images), strict=False))
    return Picture(finding_id=finding.id, problem=problem, **names)
