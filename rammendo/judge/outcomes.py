"""Reads axe's results for the edited page against those for the frozen one."""

from collections import Counter

from rammendo.browser.replay.evidence import AxeResults, Result
from rammendo.judge.remedies import Exit, remedy_for
from rammendo.judge.scene import Scene

# Whether axe can decide these depends on what happens to overlap, which any reflow changes.
BY_LAYOUT = ("color-contrast", "color-contrast-enhanced", "link-in-text-block", "target-size")


def _in_edit(scene: Scene, result: Result) -> bool:
    return result.frame == scene.finding.frame and result.node in scene.edited


def still_failing(scene: Scene, after: AxeResults) -> Result | None:
    """The rule's failure on the element, or on a part of the edit that it has moved to."""
    finding = scene.finding
    place = (finding.frame, finding.node)
    for result in after.violations:
        if result.rule == finding.rule:
            blamed = (result.frame, result.node) == place or (scene.remedy.shared and place in result.related)
            if blamed or (_in_edit(scene, result) and result.key not in scene.baseline.failing):
                return result
    return None


def why_undecided(scene: Scene, after: AxeResults) -> str | None:
    finding, before = scene.finding, scene.baseline
    if crashed := {crash.rule for crash in after.crashed} - {crash.rule for crash in before.crashed}:
        return f"axe's rule {min(crashed)} crashed on the edited page"
    known = {result.key for result in before.undecided} | before.failing.keys()
    for result in after.undecided:
        is_target = result.key == (finding.rule, finding.frame, finding.node)
        if is_target or (result.key not in known and (_in_edit(scene, result) or result.rule not in BY_LAYOUT)):
            return f"axe cannot decide {result.rule} on {result.element}: {result.message}"
    if how_it_passes(scene, after):
        return None
    if scene.target is None:
        return "the element was removed, which shows nothing about the defect"
    return f"{finding.rule} no longer applies to the element, in a way that is not a known remedy for it"


def how_it_passes(scene: Scene, after: AxeResults) -> str | None:
    finding, target, remedy = scene.finding, scene.target, scene.remedy
    passing = {result.node for result in after.passes if (result.rule, result.frame) == (finding.rule, finding.frame)}
    if finding.node in passing:
        return f"the element passes {finding.rule}"
    if target is None:
        bare = scene.old[finding.node].attributes.keys() == {"role"} and bool(scene.kept)
        return f"{Exit.UNWRAPPED.value}, which is a known remedy" if bare and Exit.UNWRAPPED in remedy.exits else None
    mendable = f"{remedy.sets} {remedy.drops} {remedy.mends}" + (" aria-label*" if remedy.renames else "")
    # aria-hidden="false" is as good as none, and alt="" is what made an image presentational.
    dropped = [
        name for name, old, new in target.changed_attributes() if new is None or (name, new) == ("aria-hidden", "false")
    ]
    taken = {
        Exit.ATTRIBUTE_DROPPED: any(scene.among(name, mendable) for name in dropped),
        Exit.ROLE_CHANGED: target.old.role != target.new.role
        or (target.old.attributes.get("alt") == "" and target.renamed),
        Exit.RETAGGED: target.retagged,
        Exit.DECORATIVE: scene.made_decorative(target),
        Exit.TEXT_WRAPPED: bool(scene.moved_text) and all(pair.node in passing for pair in scene.moved_text),
    }
    return next(
        (f"{way.value}, which is a known remedy for {finding.rule}" for way in remedy.exits if taken.get(way)), None
    )


def new_failures(scene: Scene, after: AxeResults) -> list[Result]:
    before, frame = scene.baseline, scene.finding.frame
    known = set(before.failing)
    for result in before.violations:
        if remedy_for(result.rule).shared:
            known |= {(result.rule, *place) for place in result.related}
    # A failure that an element of the edit had before, and that its new wrapper has now, is the same failure.
    region = set(scene.seen.region_before)
    handed_on = Counter(
        r.rule for r in before.violations if r.frame == frame and r.node in region and r.key not in after.failing
    )
    found = []
    for result in after.violations:
        inherited = result.rule == "region" and any(
            ("region", result.frame, node) in known for node in result.ancestors
        )
        if result.key in known or inherited:
            continue
        is_wrapper = result.frame == frame and result.node in scene.wrappers
        if is_wrapper and handed_on[result.rule] > 0:
            handed_on[result.rule] -= 1
        else:
            found.append(result)
    return found
