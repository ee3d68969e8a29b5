"""What assistive technology is told: whether an element is there, its role and its name."""

from collections.abc import Iterator

from rammendo.judge.harm.appearance import what
from rammendo.judge.scene import Pair, Scene
from rammendo.judge.text_flow import squeezed
from rammendo.model.markup import quoted

NAME_RULES = ("link-name", "button-name", "aria-command-name")


def silenced(scene: Scene) -> Iterator[str]:
    for pair in [*scene.kept, *scene.moved_text]:
        old, new = pair.old, pair.new
        if scene.made_decorative(pair):
            if pair.node == scene.seen.target and _is_nameless(scene, old.control):
                yield "the picture is all that its link or button shows, so it cannot be decorative"
        elif old.exposed and not new.exposed:
            yield f"{what(old)} is now hidden from assistive technology"
        elif new.exposed and not old.exposed and not _may_be_exposed(scene, pair):
            yield f"{what(old)} was hidden from assistive technology, and no longer is"


def _may_be_exposed(scene: Scene, pair: Pair) -> bool:
    carries_the_name = scene.may_name and not pair.old.text and pair.node in scene.seen.inside_target
    return carries_the_name or scene.among("aria-hidden", f"{scene.remedy.mends} {scene.remedy.sets}")


def _is_nameless(scene: Scene, control: int | None) -> bool:
    return any((rule, scene.finding.frame, control) in scene.baseline.failing for rule in NAME_RULES)


def role_changed(scene: Scene) -> Iterator[str]:
    remedy = scene.remedy
    for pair in scene.kept:
        old, new = pair.old.role, pair.new.role
        if old == new or scene.made_decorative(pair) or _is_named_icon(scene, pair):
            continue
        may_go = old is None or scene.among(old, remedy.sheds)
        may_come = new is None or scene.among(new, remedy.gains) or (new == "presentation" and old is not None)
        # Only a wrong role attribute may go. A role that comes with the tag is the element's true one.
        native = "role" not in pair.old.attributes and old is not None and remedy.sheds == "*"
        native &= pair is scene.target or not scene.among(new, remedy.recasts)
        if not (may_go and may_come) or pair.node not in scene.edited or (native and pair.old.focusable):
            yield f"the role of the {pair.label} changed from {old or 'none'} to {new or 'none'}"
    for new_element in scene.added.values():
        role = new_element.role
        if role not in (None, "presentation", "rowgroup") and not scene.among(role, remedy.gains):
            yield f"it adds a {new_element.label} with the role {role}, which the rule does not call for"


def _is_named_icon(scene: Scene, pair: Pair) -> bool:
    return scene.remedy.names and pair.new.role == "img" and pair.old.role == "presentation" and bool(pair.new.name)


def name_changed(scene: Scene) -> Iterator[str]:
    for pair in scene.kept:
        if not pair.renamed or scene.made_decorative(pair):
            continue
        old, new = pair.old.name, pair.new.name
        related = pair.node in scene.edited or pair.node in scene.seen.ancestors
        grew = all(word in squeezed(new) for word in old.split())
        if related and (scene.remedy.renames or (grew and (scene.remedy.names or scene.remedy.writes))):
            continue
        # A label elsewhere that holds the element, or points at it, grows with it.
        if grew and scene.target and scene.target.renamed and squeezed(scene.target.new.name) in squeezed(new):
            continue
        if related and not old:
            continue  # a name that nobody asked for, and that replaces none, is left to a person
        yield f"the name of the {pair.label} changed from {quoted(old)} to {quoted(new)}"
