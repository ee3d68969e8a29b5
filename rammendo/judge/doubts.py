"""What a harmless, working fix still asserts, or changes unasked. Only a person can confirm these."""

from collections import Counter
from collections.abc import Callable, Iterator

from rammendo.judge.harm.behaviour import BY_EFFECT, INERT_ADDITIONS, viewport_parts
from rammendo.judge.loopholes import has_another_face, line_colours
from rammendo.judge.scene import NAMING, Pair, Scene
from rammendo.model.markup import quoted

# These follow the text's colour or the tag, without being set.
DERIVED_STYLES = ("unicode-bidi", "box-shadow", "text-shadow", "text-decoration-color", "border-bottom-color")


def wording(scene: Scene) -> Iterator[str]:
    target = scene.target
    for pair in sorted(scene.kept, key=lambda pair: pair is not target):
        if scene.made_decorative(pair):
            if pair is target:
                yield "the picture is decorative"
        elif pair.renamed and (pair is target or not (target and target.renamed)):
            yield (
                f"{quoted(pair.new.name)} is a true name for the {pair.label}"
                if pair.new.name
                else f"the {pair.label} needs no name"
            )
    for node, new in scene.added.items():
        if new.name and any(name in new.attributes for name in NAMING) and node in scene.wrappers:
            yield f"{quoted(new.name)} is a true name for the new {new.label}"
    name = target.new.name if target and target.renamed else ""
    yield from (f"the new text {quoted(text)} is true" for text, _ in scene.text.added if text not in name)


def attribute_values(scene: Scene) -> Iterator[str]:
    remedy = scene.remedy
    for pair in scene.kept:
        for name, old, new in pair.changed_attributes():
            if name == "content" and (extra := viewport_parts(new or "").keys() - viewport_parts(old or "").keys()):
                yield f"the viewport should also set {min(extra)}"
            spoken_for = name in NAMING and (pair.renamed or scene.made_decorative(pair))
            free = scene.among(name, remedy.mends) or (new is None and scene.among(name, remedy.drops))
            if not (free or spoken_for or name in BY_EFFECT or (old is None and name in INERT_ADDITIONS)):
                yield f"the {pair.label} can do without {name}" if new is None else f"{name}={quoted(new)} is right"
    for node in sorted(scene.wrappers):
        for name in scene.added[node].attributes.keys() - BY_EFFECT - INERT_ADDITIONS - {*NAMING, "for"}:
            yield f"{name}={quoted(scene.added[node].attributes[name])} is right"


def structure(scene: Scene) -> Iterator[str]:
    evident = scene.remedy.evident
    for pair in scene.kept:
        old, new = pair.old, pair.new
        if scene.made_decorative(pair):
            continue
        if old.role != new.role and not scene.among(new.role, evident):
            yield f"the {pair.label} should have {f'the role {new.role}' if new.role else 'no role'}"
        elif old.role == new.role == "heading":
            yield from _heading_level(scene, pair)
        elif pair.retagged and old.role == new.role and scene.finding.rule not in ("blink", "marquee"):
            yield f"the {old.label} may become a {new.label}"
        if (old.tab_index is None) != (new.tab_index is None) and not (scene.remedy.focuses and pair is scene.target):
            yield f"the Tab key should {'skip' if new.tab_index is None else 'reach'} the {pair.label}"
    for node, new in scene.added.items():
        if new.tag in ("div", "span") and node not in scene.filled:
            yield f"the empty {new.label} is wanted"
        elif new.role not in (None, "rowgroup") and not scene.among(new.role, evident):
            yield f"the content belongs in a {new.role}"
        elif new.tag not in ("div", "span", "label", "title", "style", "tbody", "dl") and not new.role:
            yield f"the new {new.label} is wanted"
    for old in scene.lost.values():
        if old.attributes or old.tag not in ("div", "span", "br"):
            yield f"the {old.label} that was removed is not needed"


def regrouping(scene: Scene) -> Iterator[str]:
    for pair in scene.kept:
        old, new = pair.old, pair.new
        # A list that stands in a list belongs to the item before it.
        if old.parent not in (new.parent, *scene.lost) and new.parent not in scene.added and new.role != "list":
            yield f"the {pair.label} belongs in another element that was there already"
    heirs = Counter(holder for holder, _ in scene.text.moved)
    for holder, heir in scene.text.moved:
        if holder not in scene.lost and heir not in scene.added:
            yield "text belongs in another element that was there already"
        split = heirs[holder] > 1 or (holder in scene.new and scene.new[holder].text)
        if split and heir in scene.added and scene.added[heir].role:
            yield f"{quoted(scene.added[heir].text, 40)} stands by itself"


def _heading_level(scene: Scene, pair: Pair) -> Iterator[str]:
    old, new = (facts.attributes.get("aria-level") or facts.tag.removeprefix("h") for facts in (pair.old, pair.new))
    # The level next to the previous heading's keeps this one as its sub-heading, which is how it stood.
    nearest = str(scene.finding.surroundings.previous_heading_level + 1)
    if old != new and not (scene.finding.rule == "heading-order" and pair is scene.target and new == nearest):
        yield f"the heading {quoted(pair.new.content, 40)} belongs at level {new}"


def restyling(scene: Scene) -> Iterator[str]:
    styles = scene.remedy.styles
    for pair in [*scene.kept, *scene.moved_text]:
        old, new = pair.old, pair.new
        moved = any(pair is other for other in scene.moved_text)
        computed = [name for name in new.style if old.style[name] != new.style[name] and name not in DERIVED_STYLES]
        declared = [
            name for name in sorted({*old.declared, *new.declared}) if old.declared.get(name) != new.declared.get(name)
        ]
        # A new holder of text does not inherit its old one's box, which is still there around it.
        changed = (
            [*(n for n in computed if n.startswith(("color", "font", "text-tr"))), *new.declared]
            if moved
            else computed + declared
        )
        if pair.node not in scene.edited and changed:
            yield f"the {changed[0]} of a {pair.label} elsewhere on the page may change"
        elif uncalled := [name for name in changed if not scene.among(name, styles)]:
            yield f"the {uncalled[0]} of the {pair.label} may change"
        elif not moved and (needless := [name for name in declared if not _needs(scene, pair, name)]):
            yield f"the {needless[0]} of the {pair.label} may change"
    for hook, name in scene.seen.tied_styles:
        if name == "opacity" or not scene.among(name, styles):  # in another state it may hide
            yield f"{hook} may come or go, though " + (f"it also sets {name}" if name else "its styles cannot be read")
    for node in sorted(scene.wrappers):
        if uncalled := [name for name in scene.added[node].declared if not scene.among(name, styles)]:
            yield f"the new {scene.added[node].label} may set {uncalled[0]}"
    sheets = [facts for facts in scene.added.values() if facts.tag == "style"]
    if sheets or any("(css)" in (name for name, _, _ in pair.changed_attributes()) for pair in scene.kept):
        yield "the <style> does no harm at other sizes and in other states"


def _needs(scene: Scene, pair: Pair, name: str) -> bool:
    """Whether a style that the rule calls for is set on what fails it, and in a way that can help."""
    finding = scene.finding
    if name in ("fill", "stroke") and pair.new.tag not in ("text", "tspan", "textPath"):
        return False
    if name.endswith("-spacing") and pair.new.style.get(name, "").startswith("-"):
        return pair.new.style[name] == pair.old.style[name]
    return (finding.rule, finding.frame, pair.node) in scene.baseline.failing


def rule_itself(scene: Scene) -> Iterator[str]:
    if scene.finding.rule == "link-in-text-block" and (link := scene.target):
        # Other colours may match the background, and an offset may take the line anywhere.
        lined = link.new.style["color"] in line_colours(link) and "text-underline-offset" not in link.new.declared
        if not (lined or has_another_face(link)) or "line-through" in link.new.style["text-decoration-line"]:
            yield "the link stands out from the text around it"
    if scene.remedy.claim:
        yield scene.remedy.claim


DOUBTS: list[Callable[[Scene], Iterator[str]]] = [
    wording,
    attribute_values,
    structure,
    regrouping,
    restyling,
    rule_itself,
]


def doubts_about(scene: Scene) -> list[str]:
    return list(dict.fromkeys(doubt for check in DOUBTS for doubt in check(scene)))
