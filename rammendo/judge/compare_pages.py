"""Measures a page before and after a change, and subtracts the one from the other."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from rammendo.checks.running.running_page import RunningPage
from rammendo.judge import fidelity, outcomes
from rammendo.judge.after.interface import Versions
from rammendo.judge.experiment import NO_RESULTS, Experiment, FrameChanges
from rammendo.judge.observe.observation import Observation, Use
from rammendo.judge.observe.observer import observe
from rammendo.judge.observe.side import Side
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract import subtract
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.use.compare import UseComparison
from rammendo.model.fix import DOCUMENT
from rammendo.model.records import Finding


class PageComparison:
    """Each of its steps fills in a part of the experiment."""

    def __init__(self, versions: Versions, findings: Sequence[Finding], experiment: Experiment) -> None:
        self._versions, self._findings, self._experiment = versions, findings, experiment
        self._baseline = NO_RESULTS
        # A second scan has run every rule already. They are run again only to see why a finding has gone.
        self._runs_rules = bool(findings) or not versions.is_second_scan

    async def build(self) -> None:
        before, after = self._versions.before, self._versions.after
        await asyncio.gather(before.build(), after.build())
        if self._runs_rules:
            # A page with a fix in it remembers its results from before the fix.
            self._baseline = await (after if after.fix else before).baseline(self._findings)
        unfaithful = {frame: await self._unfaithful(frame) for frame in self._versions.trees}
        self._experiment.not_reproduced = fidelity.not_reproduced(self._findings, before, self._baseline, unfaithful)

    async def run_rules(self) -> None:
        versions, experiment = self._versions, self._experiment
        if self._runs_rules:
            experiment.results = await versions.after.rescan(self._findings)
        if versions.new_failures is not None:
            experiment.new_failures = versions.new_failures
        elif experiment.results.failing.keys() - self._baseline.failing.keys():
            frames = {frame: await self._outlines(frame) for frame in versions.trees}
            experiment.new_failures = outcomes.new_failures(self._baseline, experiment.results, frames)

    async def observe(self, repeats_actions: bool = True) -> None:
        for frame in self._versions.trees:
            self._experiment.frames[frame] = await self._observed(frame, repeats_actions)

    async def _observed(self, frame: int, repeats_actions: bool) -> FrameChanges:
        versions, findings = self._versions, [finding for finding in self._findings if finding.frame == frame]
        unfaithful, is_reply = await self._unfaithful(frame), self._experiment.is_reply

        def changes_in(seen: Observation) -> FrameChanges:
            pair = PagePair(*versions.trees[frame], seen, versions.before.evidence(frame))
            changes = [one for one in changes_of(pair, unfaithful, is_reply) if not versions.ignores(frame, one)]
            return FrameChanges(pair, changes, findings, self._baseline, is_reply)

        def is_enough(at_rest: Observation) -> bool:
            """One harm decides a reply. For a change to the source, every harm is listed."""
            return is_reply and bool(changes_in(at_rest).whole.harms)

        targets = [finding.node for finding in findings]
        frozen = changes_in(await observe(*self._sides(frame), targets, versions.after.thorough, is_enough))
        page = RunningPage.of(versions.before, frame)
        use = await UseComparison(versions, page, frozen, is_reply).run(repeats_actions)
        return frozen if use == Use() else changes_in(frozen.pair.seen.model_copy(update={"use": use}))

    def _sides(self, frame: int) -> tuple[Side, Side]:
        old, new = self._versions.trees[frame]
        return Side(self._versions.before, frame, old), Side(self._versions.after, frame, new)

    async def _outlines(self, frame: int) -> tuple[outcomes.LandmarkMap, outcomes.LandmarkMap]:
        old, new = [outcomes.LandmarkMap.of(side.tree, await side.accessible()) for side in self._sides(frame)]
        return old, new

    async def _unfaithful(self, frame: int) -> dict[int, fidelity.Difference]:
        found = await fidelity.differences(self._versions.before, frame)
        if self._versions.is_second_scan:
            return found | await fidelity.differences(self._versions.after, frame)
        return found


def changes_of(pair: PagePair, unfaithful: Mapping[int, fidelity.Difference], is_reply: bool) -> Iterator[c.Change]:
    """`unfaithful` says, by element, how the frozen page draws it otherwise than the live one did."""
    changes = [one for one in subtract(pair) if is_reply or not _is_for_other_pages(one, pair)]
    yield from changes
    for node in dict.fromkeys(change.node for change in changes if isinstance(change, c.Style)):
        if node in unfaithful:
            yield c.Blind(node, f"the frozen page differs from the live one: {unfaithful[node].words}")


def _is_for_other_pages(change: c.Change, pair: PagePair) -> bool:
    """A style sheet serves many pages, and may be edited for another. It is judged by what its rules do to this one."""
    if isinstance(change, c.UnshownContent) and pair.element(change.node).tag == "style":
        return bool(pair.seen.rules)
    return isinstance(change, c.Declared | c.UntriedRule) and change.node == DOCUMENT
