"""One fix in one frame, for all the findings there that it serves.

Evidence is gathered when a check first asks for it, and once for all the findings.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from rammendo.browser.replay.page import Replay
from rammendo.browser.replay.selectors import PageSelectors
from rammendo.fix.edit_list import compile_edits
from rammendo.fix.parsing import Misfit
from rammendo.fix.replacement import compile_replacement
from rammendo.judge import fidelity, outcomes, unsafe
from rammendo.judge.assessment import Assessment, assess
from rammendo.judge.observe.observation import Observation
from rammendo.judge.observe.observer import observe
from rammendo.judge.observe.side import Side
from rammendo.judge.rule_use import RuleUse
from rammendo.judge.scene import Scene, scenes_of
from rammendo.judge.subtract import subtract
from rammendo.judge.subtract.changes import Blind, Style, UntriedRule
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.fix import DOCUMENT, Fix
from rammendo.model.records import Finding
from rammendo.model.reply import EditList, Replacement
from rammendo.model.results import Result, Results


def _assessment_of(scenes: Mapping[str, Scene]) -> Assessment:
    first = next(iter(scenes.values()))
    return first.once(assess, lambda: assess(first.pair, first.changes, list(scenes.values())))


class Experiment(ABC):
    """What the trial's checks can ask. `scenes`, by rule, are set once `prepare` has found no misfit."""

    scenes: Mapping[str, Scene] = {}

    async def risk(self) -> str | None:
        """The code or remote resource that the fix adds."""
        return None

    @abstractmethod
    async def not_reproduced(self, finding: Finding) -> str | None: ...

    @abstractmethod
    async def prepare(self) -> str | None:
        """Makes the change and observes it. Returns why it cannot be made, if it cannot."""

    @abstractmethod
    async def results(self) -> Results:
        """axe's results for the changed page."""

    def assessment(self, finding: Finding) -> Assessment:
        """A reply is taken whole or not at all, so each of its findings answers for every change."""
        return _assessment_of(self.scenes)

    async def new_failures(self, finding: Finding) -> list[Result]:
        first, after = next(iter(self.scenes.values())), await self.results()
        trees = {finding.frame: (first.pair.before, first.pair.after)}
        return first.once(outcomes.new_failures, lambda: outcomes.new_failures(first.baseline, after, trees))


class ReplyExperiment(Experiment, AsyncExitStack):
    """Tries a reply in a frozen page. Use `async with`: on leaving, the page is restored."""

    def __init__(
        self,
        findings: Sequence[Finding],
        reply: Replacement | EditList,
        replay: Replay,
        blind: str = "",
        rule_use: RuleUse | None = None,
    ) -> None:
        """`blind` says what the whole page lacks, for a run that does not record where.

        With `rule_use`, a rule that matches nothing here is noted there, since another page may try it.
        """
        super().__init__()
        self.findings, self.reply, self.replay, self._blind = findings, reply, replay, blind
        self.frame, self._rule_use = findings[0].frame, rule_use
        self.fix: Fix | None = None
        self._misfit: str | None = None
        self._results: Results | None = None

    async def _compile(self) -> None:
        if self.fix or self._misfit:
            return
        tree, first = self.replay.tree(self.frame), self.findings[0]
        try:
            if isinstance(self.reply, Replacement):
                self.fix = compile_replacement(tree, first, self.reply.after)
            else:
                await self.replay.build()
                root, selectors = tree.root_of(first.node), PageSelectors(self.replay)
                self.fix = await compile_edits(tree, self.frame, root, self.reply.edits, selectors)
        except Misfit as misfit:
            self._misfit = str(misfit)

    async def risk(self) -> str | None:
        first = self.findings[0]
        if isinstance(self.reply, Replacement):
            return unsafe.added_risk(first.html, self.reply.after, first.surroundings)
        if risk := unsafe.risk_in_styles(self.reply):
            return risk
        await self._compile()
        return unsafe.risk_in_edits(self.fix, self.replay.tree(self.frame)) if self.fix else None

    async def not_reproduced(self, finding: Finding) -> str | None:
        baseline = await self.replay.baseline()
        self._differing = await fidelity.differences(self.replay, self.frame)
        return fidelity.why_not_reproduced(finding, self.replay.tree(self.frame), baseline, self._differing)

    async def prepare(self) -> str | None:
        await self._compile()
        if self.fix is None or self.scenes:
            return self._misfit
        replay, before = self.replay, self.replay.tree(self.frame)
        baseline, after = await replay.baseline(), before.edited(self.fix.edits)
        await replay.original.build()
        await self.enter_async_context(replay.edited(self.fix))
        sides = Side(replay.original, self.frame, before), Side(replay, self.frame, after)

        def scenes(seen: Observation) -> Mapping[str, Scene]:
            return self._scenes_of(PagePair(before, after, seen, replay.evidence(self.frame)), baseline)

        targets = [finding.node for finding in self.findings]
        seen = await observe(*sides, targets, replay.thorough, lambda rest: bool(_assessment_of(scenes(rest)).harms))
        self.scenes = scenes(seen)
        if self._rule_use:
            self._rule_use.note(seen.rules)
        return None

    def _scenes_of(self, pair: PagePair, baseline: Results) -> Mapping[str, Scene]:
        changes = subtract(pair)
        if self._rule_use:
            changes = [one for one in changes if not (isinstance(one, UntriedRule) and one.node == DOCUMENT)]
        for node in dict.fromkeys(change.node for change in changes if isinstance(change, Style)):
            if why := self._blind or (
                node in self._differing and f"the frozen page differs from the live one: {self._differing[node]}"
            ):
                changes.append(Blind(node, why))
        return scenes_of(pair, changes, self.findings, baseline)

    async def results(self) -> Results:
        if self._results is None:
            self._results = await self.replay.rescan(self.findings)
        return self._results
