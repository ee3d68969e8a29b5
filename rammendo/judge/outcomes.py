"""Reads axe's results for the second page against those for the first."""

from collections import Counter

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.remedies import remedy_for
from rammendo.judge.remedies.landmarks import LANDMARKS
from rammendo.judge.scene import Scene
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.records import Finding
from rammendo.model.results import Result, Results
from rammendo.model.tree import Tree, TreeNode

LANDMARK_TAGS = frozenset("aside footer header main nav search".split())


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


def why_undecided(finding: Finding, scene: Scene, after: Results) -> str | None:
    before = scene.baseline
    if crashed := {crash.rule for crash in after.crashed} - {crash.rule for crash in before.crashed}:
        return f"axe's rule {min(crashed)} crashed on the edited page"
    for result in scene.once((why_undecided, id(after)), lambda: _newly_undecided(scene, after)):
        is_target = result.key == (finding.rule, finding.frame, finding.node)
        if is_target or result.key not in before.failing:
            return f"axe cannot decide {result.rule} on {result.element}: {result.message}"
    if how_it_passes(finding, scene, after):
        why = (
            remedy_for(finding.rule).why_defect_remains(scene, finding.node) if finding.node in scene.pair.new else None
        )
        return why and f"axe no longer objects, but {why}"
    if finding.node not in scene.pair.new:
        return "the element was removed, which shows nothing about the defect"
    return f"{finding.rule} no longer applies to the element, in a way that is not a known remedy for it"


def _newly_undecided(scene: Scene, after: Results) -> list[Result]:
    known, frame = {result.key for result in scene.baseline.undecided}, scene.findings[0].frame
    changed = {change.node for change in scene.changes}

    def bears_on_the_fix(result: Result) -> bool:
        edited = (
            result.frame == frame
            and result.node in scene.pair.new
            and not changed.isdisjoint([result.node, *scene.pair.above(result.node)])
        )
        targeted = result.rule == scene.rule and result.node in scene.targets
        return targeted or (
            edited
            and (
                not has_trait(result.rule, Trait.DEPENDS_ON_LAYOUT)
                or (
                    scene.is_inside_failing(result.node)
                    and scene.pair.new[result.node].tag != "html"
                    and not scene.pair.rest.moved
                )
            )
        )

    return [result for result in after.undecided if result.key not in known and bears_on_the_fix(result)]


def how_it_passes(finding: Finding, scene: Scene, after: Results) -> str | None:
    if (finding.rule, finding.frame, finding.node) in after.passing:
        return f"the element passes {finding.rule}"
    remedy = remedy_for(finding.rule)
    if finding.node not in scene.pair.new and not remedy.may_remove:
        return None
    way = remedy.why_rule_no_longer_applies(scene, finding.node)
    return way and f"{way}, which is a known remedy for {finding.rule}"


def new_failures(before: Results, after: Results, trees: dict[int, tuple[Tree, Tree]]) -> list[Result]:
    """The failures that the first page did not have. This is the one place that decides what is new.

    `trees` holds both versions of each frame that changed, with their nodes numbered alike.
    """
    known = set(before.failing)
    for result in before.violations:
        if _is_clashing(result.rule):
            known |= {(result.rule, *place) for place in result.related}
    gone = Counter(result.key for result in before.violations if result.key not in after.failing)
    found = []
    for result in (result for result in after.violations if result.key not in known):
        old, new = trees.get(result.frame, (None, None))
        if old and new and result.node in new.nodes:
            inside = [node.number for node in new.elements(result.node) if node.number in old]
            if has_trait(result.rule, Trait.BLAMES_OUTERMOST) and _was_outside_landmarks(old, new, result.node, inside):
                continue
            # A failure that an element had, and that its new wrapper has now, is the same failure.
            handed_on = (key for node in inside if gone[key := (result.rule, result.frame, node)] > 0)
            if result.node not in old and (old_failure := next(handed_on, None)):
                gone[old_failure] -= 1
                continue
        found.append(result)
    return found


def _was_outside_landmarks(old: Tree, new: Tree, node: int, kept_inside: list[int]) -> bool:
    """`region` blames the outermost element that it can, and none that is empty or hidden. So its blame can move to
    content that was outside every landmark all along, or to that content's new label."""
    if kept_inside:
        around = [old[kept_inside[0]], *old.ancestors(kept_inside[0])]
        unmade = (old[n] for n in kept_inside if not _is_landmark(new[n]))
        return not any(map(_is_landmark, [*around, *unmade]))
    parent = next(one.number for one in new.ancestors(node) if one.number in old)
    is_label = new[node].tag == "label" or any(one.tag in ("a", "button") for one in new.ancestors(node))
    return is_label and not any(map(_is_landmark, (old[parent], *old.ancestors(parent))))


def _is_landmark(node: TreeNode) -> bool:
    named = node.tag in ("section", "form") and not {"aria-label", "aria-labelledby"}.isdisjoint(node.attributes)
    role = node.attributes.get("role")
    return role in LANDMARKS if role else named or node.tag in LANDMARK_TAGS
