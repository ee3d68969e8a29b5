"""Reads the checkers' results for the second page against those for the first."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from rammendo.browser.replay.evidence import Accessible
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of
from rammendo.judge.remedies import remedy_for
from rammendo.judge.remedies.landmarks import LANDMARKS
from rammendo.judge.scene import Scene
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding
from rammendo.model.results import Result, Results
from rammendo.model.tree import Tree


class LandmarkMap(NamedTuple):
    """A frame's tree, and the elements that the browser takes for landmarks."""

    tree: Tree
    landmarks: frozenset[int]

    @classmethod
    def of(cls, tree: Tree, accessible: Mapping[int, Accessible]) -> "LandmarkMap":
        # A form is a landmark only if it has a name, but Chromium reports the role of every form.
        found = (node for node, one in accessible.items() if one.role in LANDMARKS and (one.name or one.role != "form"))
        return cls(tree, frozenset(found))

    def is_in_landmark(self, node: int) -> bool:
        return not self.landmarks.isdisjoint([node, *(one.number for one in self.tree.ancestors(node))])


def _is_clashing(rule: str) -> bool:
    return has_trait(rule, Trait.BLAMES_ONE_OF_A_SET)


def _took_over(pair: PagePair, node: int, target: int) -> bool:
    """Whether the element is the target, is inside it, or is new and holds what it held."""
    if node not in pair.new:
        return False
    inside = target in (node, *pair.above(node)) or pair.heirs.get(node) == target
    return inside or (pair.is_new(node) and target in pair.new and node in pair.above(target))


def still_failing(finding: Finding, scene: Scene, after: Results) -> Result | None:
    """The rule's failure on the element, or on a part of it that the failure has moved to."""
    if failure := after.failing.get((finding.rule, finding.frame, finding.node)):
        return failure
    place = (finding.frame, finding.node)
    for result in scene.once((still_failing, id(after)), lambda: _moved_failures(scene, after)):
        if (_is_clashing(finding.rule) and place in result.related) or (
            result.key not in scene.baseline.failing
            and result.frame == finding.frame
            and _took_over(scene.pair, result.node, finding.node)
        ):
            return result
    return None


def _moved_failures(scene: Scene, after: Results) -> list[Result]:
    own = (result for result in after.violations if result.rule == scene.rule)
    return [result for result in own if _is_clashing(result.rule) or result.key not in scene.baseline.failing]


def why_undecided(finding: Finding, scene: Scene, after: Results) -> Reason | None:
    before = scene.baseline
    if crashed := {crash.rule for crash in after.crashed} - {crash.rule for crash in before.crashed}:
        return Reason(ReasonCode.RULE_CRASHED, f"the rule {min(crashed)} crashed on the edited page")
    for result in scene.once((why_undecided, id(after)), lambda: _newly_undecided(scene, after)):
        is_target = result.key == (finding.rule, finding.frame, finding.node)
        if is_target or result.key not in before.failing:
            words = f"{rule_of(result.rule).checker} cannot decide {result.rule} on {result.element}: {result.message}"
            return Reason(ReasonCode.UNDECIDED, words)
    if how_it_passes(finding, scene, after):
        if finding.node not in scene.pair.new:
            return None
        why = remedy_for(finding.rule).why_defect_remains(scene, finding.node)
        return Reason(ReasonCode.DEFECT_REMAINS, f"{finding.checker} no longer objects, but {why}") if why else None
    if finding.node not in scene.pair.new:
        return Reason(ReasonCode.ELEMENT_REMOVED, "the element was removed, which shows nothing about the defect")
    words = f"{finding.rule} no longer applies to the element, in a way that is not a known remedy for it"
    return Reason(ReasonCode.NO_LONGER_APPLIES, words)


def _newly_undecided(scene: Scene, after: Results) -> list[Result]:
    known, frame = {result.key for result in scene.baseline.undecided}, scene.findings[0].frame
    changed = {change.node for change in scene.changes}

    def bears_on_the_fix(result: Result) -> bool:
        if result.rule == scene.rule and result.node in scene.targets:
            return True
        if result.frame != frame or result.node not in scene.pair.new:
            return False
        if changed.isdisjoint([result.node, *scene.pair.above(result.node)]):
            return False
        if not has_trait(result.rule, Trait.DEPENDS_ON_LAYOUT):
            return True
        is_part_of_the_fix = scene.is_inside_failing(result.node) and scene.pair.new[result.node].tag != "html"
        return is_part_of_the_fix and not scene.pair.rest.moved

    return [result for result in after.undecided if result.key not in known and bears_on_the_fix(result)]


def how_it_passes(finding: Finding, scene: Scene, after: Results) -> str | None:
    if (finding.rule, finding.frame, finding.node) in after.passing:
        return f"the element passes {finding.rule}"
    remedy = remedy_for(finding.rule)
    if finding.node not in scene.pair.new and not remedy.may_remove:
        return None
    way = remedy.why_rule_no_longer_applies(scene, finding.node)
    return way and f"{way}, which is a known remedy for {finding.rule}"


def new_failures(
    before: Results, after: Results, frames: Mapping[int, tuple[LandmarkMap, LandmarkMap]]
) -> list[Result]:
    """The failures that the first page did not have. This is the one place that decides what is new.

    `frames` holds both versions of each frame that changed, with their nodes numbered alike.
    """
    known = set(before.failing)
    for result in before.violations:
        if _is_clashing(result.rule):
            known |= {(result.rule, *place) for place in result.related}
    gone = Counter(result.key for result in before.violations if result.key not in after.failing)
    found = []
    for result in (result for result in after.violations if result.key not in known):
        old, new = frames.get(result.frame, (None, None))
        if old and new and result.node in new.tree.nodes:
            inside = [node.number for node in new.tree.elements(result.node) if node.number in old.tree]
            if has_trait(result.rule, Trait.BLAMES_OUTERMOST) and _was_outside_landmarks(old, new, result.node, inside):
                continue
            # A failure that an element had, and that its new wrapper has now, is the same failure.
            handed_on = (key for node in inside if gone[key := (result.rule, result.frame, node)] > 0)
            if result.node not in old.tree and (old_failure := next(handed_on, None)):
                gone[old_failure] -= 1
                continue
        found.append(result)
    return found


def _was_outside_landmarks(old: LandmarkMap, new: LandmarkMap, node: int, kept_inside: list[int]) -> bool:
    """`region` blames the outermost element that it can, and none that is empty or hidden. So its blame can move to
    content that was outside every landmark all along, or to that content's new label."""
    if kept_inside:
        lost_landmarks = (old.landmarks - new.landmarks).intersection(kept_inside)
        return not lost_landmarks and not old.is_in_landmark(kept_inside[0])
    parent = next(one.number for one in new.tree.ancestors(node) if one.number in old.tree)
    is_label = new.tree[node].tag == "label" or any(one.tag in ("a", "button") for one in new.tree.ancestors(node))
    return is_label and not old.is_in_landmark(parent)
