"""All that was found out about one change to one page. The trial's checks read nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rammendo.judge import bearing
from rammendo.judge.assessment import Assessment, assess
from rammendo.judge.harm import Freedom
from rammendo.judge.scene import Scene, scenes_of
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.results import Result, Results
from rammendo.model.values import Trial

NO_RESULTS = Results(violations=(), undecided=(), passes=(), crashed=())


class FrameChanges:
    """The changes to one frame, and who answers for each: a finding, or the page."""

    def __init__(
        self,
        pair: PagePair,
        changes: Sequence[c.Change],
        findings: Sequence[Finding],
        baseline: Results,
        is_reply: bool,
    ) -> None:
        self.pair, self.changes, self._findings, self._is_reply = pair, changes, findings, is_reply
        self.scenes = scenes_of(pair, changes, findings, baseline)
        self._assessed: dict[str, Assessment] = {}

    @cached_property
    def whole(self) -> Assessment:
        scenes = list(self.scenes.values())
        if self._is_reply:
            return assess(self.pair, self.changes, scenes, Freedom.TO_FIX)
        # A reflow follows from some other change, which is listed itself.
        causes = [change for change in self.changes if not isinstance(change, c.Reflow)]
        return assess(self.pair, causes, scenes, Freedom.TO_REMOVE)

    def assessment(self, finding: Finding) -> Assessment:
        """Each finding of a reply answers for every change. In the source, it answers for those that bear on it."""
        if self._is_reply:
            return self.whole
        if finding.id not in self._assessed:
            others = [scene for rule, scene in self.scenes.items() if rule != finding.rule]
            self._assessed[finding.id] = bearing.assess_for(finding, self.scenes[finding.rule], others)
        return self._assessed[finding.id]

    def of_the_page(self) -> Iterator[tuple[Trial, Reason]]:
        asked = {what for finding in self._findings for what in self.assessment(finding).to_confirm}
        yield from ((Trial.HARMFUL, harm.reason) for harm in self.whole.harms)
        yield from ((Trial.NEEDS_REVIEW, reason) for reason in (*self.whole.unexplained, *self.whole.gains))
        for what in self.whole.to_confirm:
            if what not in asked:
                yield Trial.NEEDS_REVIEW, Reason(ReasonCode.TO_CONFIRM, f"a person must confirm that {what}")


@dataclass
class Experiment:
    is_reply: bool
    # Why the change was not made, if it was not.
    risk: str | None = None
    misfit: str | None = None
    # By finding id, why the frozen page cannot stand in for the live one.
    not_reproduced: Mapping[str, Reason] = field(default_factory=dict)
    frames: dict[int, FrameChanges] = field(default_factory=dict)
    # What the rules say of the changed page.
    results: Results = NO_RESULTS
    new_failures: Sequence[Result] = ()

    def scene(self, finding: Finding) -> Scene:
        return self.frames[finding.frame].scenes[finding.rule]

    def assessment(self, finding: Finding) -> Assessment:
        return self.frames[finding.frame].assessment(finding)

    def new_failures_of(self, finding: Finding) -> Sequence[Result]:
        if self.is_reply:
            return self.new_failures
        near = bearing.elements_near(finding, self.scene(finding))
        return [one for one in self.new_failures if one.frame == finding.frame and one.node in near]
