"""Which changes bear on a finding. Nobody says which edit of the source was meant for which finding."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge.assessment import Assessment, Harmed, assess, best_claim
from rammendo.judge.harm import Freedom
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.styles import INHERITED
from rammendo.model.reasons import Reason, ReasonCode
from rammendo.model.records import Finding


def assess_for(finding: Finding, scene: Scene, other_scenes: Sequence[Scene]) -> Assessment:
    """A change that only the remedy of another finding explains is left to that finding."""
    if _was_deleted(finding, scene) and (block := _retired_block(finding, scene)) is not None:
        words = f"the {scene.pair.label(block)} was retired, and the failing element with it; that is no fix"
        return Assessment([], [], [], retired=Reason(ReasonCode.RETIRED, words))
    own = [one for one in _bearing_on(finding, scene) if best_claim(one, [scene]) or not best_claim(one, other_scenes)]
    found = assess(scene.pair, own, [scene], Freedom.TO_REWORK)
    harms = found.harms
    if any(isinstance(one, c.TextAdded) for one in own):  # words may take the place of a picture or an icon
        harms = [harm for harm in harms if not isinstance(harm.change, c.Removed)]
    if _was_deleted(finding, scene):
        deleted = Reason(ReasonCode.ELEMENT_LOST, f"the {scene.pair.label(finding.node)} was deleted")
        harms = [Harmed(c.Removed(finding.node), deleted), *harms]
    excused = [harm.reason for harm in found.harms if harm not in harms]
    unexplained = [*found.unexplained, *(Reason(ReasonCode.OTHER_MARKUP, one.words) for one in excused)]
    return Assessment(harms, found.to_confirm, unexplained)


def elements_near(finding: Finding, scene: Scene) -> set[int]:
    """The element, what it holds, its new wrappers and its labels."""
    pair, node = scene.pair, finding.node
    near = {node}
    if not has_trait(finding.rule, Trait.ABOUT_POSITION) and not _is_whole_page(finding, scene):
        for tree, elements in ((pair.before, pair.old), (pair.after, pair.new)):
            if node in elements:
                near.update(one.number for one in tree.elements(node))
    labels = (label for label, (_, now) in pair.seen.controls.items() if now and now.owner == node)
    return near | {above for above in pair.above(node) if pair.is_new(above)} | {*labels}


def _is_whole_page(finding: Finding, scene: Scene) -> bool:
    return scene.pair.element(finding.node).tag in ("html", "body")


def _was_deleted(finding: Finding, scene: Scene) -> bool:
    """A wrapper that has gone, and left what it held, is no loss by itself."""
    pair = scene.pair
    if finding.node in pair.new or best_claim(c.Removed(finding.node), [scene]):
        return False
    is_wrapper = has_trait(finding.rule, Trait.ABOUT_POSITION)
    return not (is_wrapper and any(one.number in pair.new for one in pair.before.elements(finding.node)))


def _retired_block(finding: Finding, scene: Scene) -> int | None:
    """The first element of a block that went as a whole: the failing element, and sound content beside it."""
    pair, tree = scene.pair, scene.pair.before
    lineage = [finding.node, *pair.above(finding.node)]
    outermost = [*takewhile(lambda node: node not in pair.new, lineage)][-1]
    # A section need have no element of its own, so siblings that went together are one block.
    siblings = (child for child in tree.parent_of(outermost).children if child in pair.old)
    runs = ([*run] for _, run in groupby(siblings, key=lambda node: node in pair.new))
    block = next(run for run in runs if outermost in run)
    # `region` blames content for where it stands, and finds no fault in it.
    if has_trait(finding.rule, Trait.BLAMES_OUTERMOST):
        return block[0]
    own = (one for one in scene.baseline.violations if one.frame == finding.frame)
    failing = {one.node for one in own if not has_trait(one.rule, Trait.ABOUT_POSITION)}
    for part in (one for root in block for one in tree.elements(root)):
        # A label goes with its field, and an element's words go with the element.
        is_part_of_failing = part.number in lineage or not failing.isdisjoint([part.number, *pair.above(part.number)])
        is_label = any(tree[one].tag == "label" for one in (part.number, *pair.above(part.number)))
        if part.number not in pair.new and tree.own_text(part.number) and not (is_part_of_failing or is_label):
            return block[0]
    return None


def _bearing_on(finding: Finding, scene: Scene) -> list[c.Change]:
    near = elements_near(finding, scene)
    above = [number for number in scene.pair.above(finding.node) if number not in near]
    found = [one for node in near for one in scene.of(c.Change, node) if not _is_in_a_style_rule(one)]
    found += [one for node in above for one in scene.of(c.Change, node) if _reaches_descendants(one)]
    if _is_whole_page(finding, scene):
        found += [one for one in scene.changes if best_claim(one, [scene])]
    return [one for one in dict.fromkeys(found) if not isinstance(one, c.Reflow | c.UntriedRule | c.Overflow)]


def _is_in_a_style_rule(change: c.Change) -> bool:
    """A rule's declarations are judged by their effects, which are changes of their own."""
    return isinstance(change, c.Declared) and bool(change.selector)


def _reaches_descendants(change: c.Change) -> bool:
    if isinstance(change, c.InUse) and change.node == 0:
        return False  # it is about the page as a whole
    if isinstance(change, c.Style):
        return bool(INHERITED.fullmatch(change.name)) or change.name in ("opacity", "background-color")
    return isinstance(change, c.Exposure | c.InUse | c.Role | c.CueLost)
