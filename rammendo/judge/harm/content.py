"""Content that is lost, changed or made up."""

from collections.abc import Iterator

from rammendo.browser.replay.evidence import Facts
from rammendo.judge.scene import Scene
from rammendo.judge.text_flow import squeezed
from rammendo.model.markup import quoted

# These do something by their tag alone, whether or not they show.
FUNCTIONAL = frozenset(
    """area audio base button canvas datalist details dialog embed fieldset form frame iframe img input label link map
    meta noscript object optgroup option picture script select slot source style summary template textarea title track
    video""".split()
)
# A struck price is no longer the price, and 10<sup>2</sup> is not 102.
SENSES = {"del": "struck", "s": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}
PLAIN = frozenset({"div", "span", "br", "tbody", "style"})


def is_functional(facts: Facts) -> bool:
    return facts.tag in FUNCTIONAL or "href" in facts.attributes


def elements_lost(scene: Scene) -> Iterator[str]:
    for node, old in scene.lost.items():
        is_target = node == scene.seen.target
        hooks = [name for name in old.attributes if name in ("id", "name") or name.startswith(("on", "data-"))]
        if old.kind in ("picture", "control", "shape") or old.focusable or (is_functional(old) and not is_target):
            yield f"the {old.label} is gone"
        elif hooks and not is_target:
            yield f"the {old.label} is gone, and its {hooks[0]} with it"
        elif old.role not in (None, "presentation") and old.content and not scene.among(old.role, scene.remedy.sheds):
            yield f"the {old.role} {quoted(old.content)} is gone"


def text_changed(scene: Scene) -> Iterator[str]:
    if scene.text.damage:
        yield scene.text.damage


def sense_changed(scene: Scene) -> Iterator[str]:
    holders = [(pair.old, pair.new) for pair in scene.kept]
    for holder, heir in scene.text.moved:
        old, new = scene.old.get(holder), scene.new.get(heir)
        if old and new and not (heir in scene.added and new.parent == holder and new.tag not in SENSES):
            holders.append((old, new))
    for old, new in holders:
        if SENSES.get(old.tag) != SENSES.get(new.tag):
            yield f"text that was in a {old.label} is now in a {new.label}, which changes what it says"


def text_invented(scene: Scene) -> Iterator[str]:
    for text, holder in scene.text.added:
        holders = [scene.new[node] for node in (holder, *scene.new_around(holder)) if node in scene.new]
        written = any(scene.among(facts.tag, scene.remedy.writes) for facts in holders)
        if not (written or (scene.may_name and _names_the_target(scene, text, holder, holders))):
            yield f"the text {quoted(text)} was not there before, and is no part of a name that the rule calls for"


def _names_the_target(scene: Scene, text: str, holder: int, holders: list[Facts]) -> bool:
    names = [facts.name for node, facts in scene.new.items() if node == scene.seen.target or node in scene.wrappers]
    if any(squeezed(text) in squeezed(name) for name in names):
        return True
    # A label, or a control's own words, would be its name if an aria-label did not outrank them.
    is_label = any(facts.tag == "label" and facts.owner == scene.seen.target for facts in holders)
    role = scene.target.new.role if scene.target else None
    return is_label or (
        role in ("link", "button") and holder in scene.seen.inside_target and len(scene.text.added) == 1
    )


def elements_invented(scene: Scene) -> Iterator[str]:
    remedy, filled = scene.remedy, scene.filled
    for node, new in scene.added.items():
        if scene.among(new.tag, remedy.writes) or (scene.may_name and new.tag in ("label", "title") and node in filled):
            continue
        draws = new.kind in ("picture", "control", "shape") and not (node in scene.wrappers and new.kind == "shape")
        if draws or new.focusable or (is_functional(new) and new.tag != "style"):
            yield f"it adds a {new.label} that was not there before"
        elif node not in filled and (new.role not in (None, "presentation", "rowgroup") or new.tag not in PLAIN):
            yield f"it adds an empty {new.label}"


def reordered(scene: Scene) -> Iterator[str]:
    before, after = scene.seen.region_before, scene.seen.region_after
    # What leaves or enters a container passes its start tag, and is read no sooner or later for that.
    moved = (pair for pair in scene.kept if pair.old.parent != pair.new.parent)
    containers = {parent for pair in moved for parent in (pair.old.parent, pair.new.parent)}
    common = (set(before) & set(after)) - containers
    if [node for node in before if node in common] != [node for node in after if node in common]:
        yield "the elements are in another order, which is also the order of reading and of the Tab key"
