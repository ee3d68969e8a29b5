"""Judges a change that was made elsewhere, from the two frozen pages and a mapping between their nodes.

No reply says which change was meant for which finding. So a finding answers for the changes that bear on it, and
the others are the page's.
"""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rammendo.browser.replay.page import Replay
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge import fidelity, outcomes
from rammendo.judge.assessment import Assessment, assess, best_claim
from rammendo.judge.experiment import Experiment
from rammendo.judge.harm import SENSES, harm_in, is_functional, loss_of_use
from rammendo.judge.observe.observer import observe
from rammendo.judge.observe.side import Side
from rammendo.judge.scene import Scene, scenes_of
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract import subtract
from rammendo.judge.subtract.pair import PagePair
from rammendo.judge.subtract.styles import INHERITED
from rammendo.judge.verdict import Outcome, outcome_of
from rammendo.model.fix import DOCUMENT
from rammendo.model.records import Finding
from rammendo.model.results import Result, Results


@dataclass(frozen=True)
class PageJudgement:
    # By finding id: the fields of a Judgement, with `trial` and `reason`.
    findings: dict[str, Outcome]
    # The changes that no remedy of these findings explains: harms, then the rest.
    harms: list[str]
    others: list[str]
    new_failures: list[Result]


@dataclass(frozen=True)
class LiveChange:
    """What is known when the second page was live too, and so ran its scripts."""

    new_failures: list[Result]
    # Whether a change in a frame is one that the page makes by itself.
    is_noise: Callable[[int, c.Change], bool]


async def judge_pages(
    before: Replay, after: Replay, fixed: Sequence[Finding], frames: Collection[int], live: LiveChange | None = None
) -> PageJudgement:
    """`after` comes from `before.beside`, with the numbering that gives each of its nodes its twin's number.

    `fixed` are findings of the first page that the second should no longer have, and `frames` those to compare.
    """
    await asyncio.gather(before.build(), after.build())
    baseline = results = Results(violations=(), undecided=(), passes=(), crashed=())
    if fixed or not live:
        baseline, results = await asyncio.gather(before.baseline(), after.rescan(fixed))
    trees = {frame: (before.tree(frame), after.tree(frame)) for frame in frames}
    failures = live.new_failures if live else outcomes.new_failures(baseline, results, trees)
    judged = PageJudgement({}, [], [], failures)
    for frame, (old, new) in trees.items():
        own = [finding for finding in fixed if finding.frame == frame]
        targets = [finding.node for finding in own]
        seen = await observe(Side(before, frame, old), Side(after, frame, new), targets, before.thorough)
        pair = PagePair(old, new, seen, was := before.evidence(frame))
        if live and was.recorded and (now := after.evidence(frame)).recorded:
            listeners = {after.number(frame, node): events for node, events in now.listeners.items()}
            names = now.script_names if now.scripts != was.scripts else None
            pair = replace(pair, listeners_after=listeners, names_after=names)
        changes = [one for one in subtract(pair) if not (live and live.is_noise(frame, one)) and _is_here(one, pair)]
        changed = {one.node for one in changes if not isinstance(one, c.ScriptHook)}
        changes = [one for one in changes if one.node in changed]
        unfaithful = dict(await fidelity.differences(before, frame))
        if live:
            unfaithful |= await fidelity.differences(after, frame)
        experiment = _FrameExperiment(scenes_of(pair, changes, own, baseline), results, failures, unfaithful)
        judged.findings.update({finding.id: await outcome_of(finding, experiment) for finding in own})
        # A reflow follows from some other change, which is listed itself.
        causes = [change for change in changes if not isinstance(change, c.Reflow)]
        rest = assess(pair, causes, [*experiment.scenes.values()], loss_of_use)
        judged.harms.extend(dict.fromkeys(harm for _, harm in rest.harms))
        asked = {what for finding in own for what in experiment.assessment(finding).to_confirm}
        judged.others.extend(rest.unexplained)
        judged.others.extend(f"a person must confirm that {what}" for what in rest.to_confirm if what not in asked)
    return judged


def _is_here(change: c.Change, pair: PagePair) -> bool:
    """A style sheet serves many pages, and may be edited for another. It is judged by what its rules do to this one."""
    if isinstance(change, c.UnshownContent) and pair.element(change.node).tag == "style":
        return not pair.seen.rules
    return not (isinstance(change, c.UntriedRule | c.Declared) and change.node == DOCUMENT)


class _FrameExperiment(Experiment):
    def __init__(
        self, scenes: Mapping[str, Scene], results: Results, failures: list[Result], unfaithful: dict[int, str]
    ) -> None:
        self.scenes, self._results, self._failures, self._unfaithful = scenes, results, failures, unfaithful
        self._assessed: dict[str, Assessment] = {}

    async def not_reproduced(self, finding: Finding) -> str | None:
        scene = self.scenes[finding.rule]
        return fidelity.why_not_reproduced(finding, scene.pair.before, scene.baseline, self._unfaithful)

    async def prepare(self) -> None:
        return None

    async def results(self) -> Results:
        return self._results

    def assessment(self, finding: Finding) -> Assessment:
        if finding.id not in self._assessed:
            scene = self.scenes[finding.rule]
            others = [other for other in self.scenes.values() if other is not scene]
            # What the remedy of another finding explains, that finding answers for.
            own = [
                one for one in _bearing_on(finding, scene) if best_claim(one, [scene]) or not best_claim(one, others)
            ]
            # Words may take the place of a picture or an icon.
            reworded = any(isinstance(one, c.TextAdded) for one in own)
            found = assess(scene.pair, own, [scene], partial(_harm_but_for_copy, reworded=reworded))
            if _was_deleted(finding, scene):
                found.harms.insert(0, (c.Removed(finding.node), f"the {scene.pair.label(finding.node)} was deleted"))
            self._assessed[finding.id] = found
        return self._assessed[finding.id]

    async def new_failures(self, finding: Finding) -> list[Result]:
        near = _near(finding, self.scenes[finding.rule])
        return [one for one in self._failures if one.frame == finding.frame and one.node in near]


def _was_deleted(finding: Finding, scene: Scene) -> bool:
    """A wrapper that has gone, and left what it held, is no loss by itself."""
    pair = scene.pair
    if finding.node in pair.new or best_claim(c.Removed(finding.node), [scene]):
        return False
    is_wrapper = has_trait(finding.rule, Trait.ABOUT_POSITION)
    return not (is_wrapper and any(one.number in pair.new for one in pair.before.elements(finding.node)))


def _harm_but_for_copy(change: c.Change, pair: PagePair, reworded: bool) -> str | None:
    """Whoever edits the source may reword it and rework its markup. Only a fixer is told not to."""
    reworked = isinstance(change, c.TextChanged | c.TextAdded | c.Name | c.Added | c.Reordered | c.Attribute)
    if isinstance(change, c.Retagged) and not (is_functional(pair.old[change.node]) or change.old in SENSES):
        reworked = change.new not in SENSES
    return None if reworked or (reworded and isinstance(change, c.Removed)) else harm_in(change, pair)


def _near(finding: Finding, scene: Scene) -> set[int]:
    """The element, what it holds, its new wrappers and its labels."""
    pair, node = scene.pair, finding.node
    near = {node}
    if not has_trait(finding.rule, Trait.ABOUT_POSITION) and pair.element(node).tag not in ("html", "body"):
        for tree, elements in ((pair.before, pair.old), (pair.after, pair.new)):
            near.update(one.number for one in tree.elements(node)) if node in elements else None
    labels = (label for label, (_, now) in pair.seen.controls.items() if now and now.owner == node)
    return near | {above for above in pair.above(node) if pair.is_new(above)} | {*labels}


def _bearing_on(finding: Finding, scene: Scene) -> list[c.Change]:
    pair, near = scene.pair, _near(finding, scene)
    above = [number for number in pair.above(finding.node) if number not in near]
    whole_page = pair.element(finding.node).tag in ("html", "body")

    def reaches_down(change: c.Change) -> bool:
        if isinstance(change, c.Style):
            return bool(INHERITED.fullmatch(change.name)) or change.name in ("opacity", "background-color")
        return isinstance(change, c.Exposure | c.ListenerLost | c.Role | c.CueLost)

    # A rule's declarations are judged by their effects, which are changes of their own.
    own = (
        one for node in near for one in scene.of(c.Change, node) if not (isinstance(one, c.Declared) and one.selector)
    )
    found = [*own, *(one for node in above for one in scene.of(c.Change, node) if reaches_down(one))]
    found += [one for one in scene.changes if whole_page and best_claim(one, [scene])]
    return [one for one in dict.fromkeys(found) if not isinstance(one, c.Reflow | c.UntriedRule | c.Overflow)]
