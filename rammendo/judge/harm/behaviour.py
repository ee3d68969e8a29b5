"""What the element does. An attribute may change only if the rule calls for it, or it is known to be harmless."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from rammendo.judge.harm.content import is_functional
from rammendo.judge.scene import NAMING, Pair, Scene
from rammendo.model.markup import quoted

# These are judged by their effect, in the other checks.
BY_EFFECT = frozenset({"style", "class", "role", "tabindex", "aria-hidden", "(css)"})
INERT_ADDITIONS = frozenset({"id", "focusable", "xmlns"})
# Adding one of these breaks nothing, though a person should see it.
TOLERATED_ADDITIONS = re.compile(
    r"alt|title|lang|xml:lang|scope|rel|width|height|loading|decoding|data-.*|aria-(label|describ|descr).*"
)
# These tell people that a control does not work. A fix may set one only to mend it, or its misspelling.
DISABLING = ("aria-disabled", "aria-readonly", "aria-busy")
ZOOM_LIMITS = ("user-scalable", "maximum-scale")
WIDGETS = frozenset("button checkbox combobox link menuitem option radio slider switch tab textbox treeitem".split())


def is_called_for(scene: Scene, name: str, value: str | None) -> bool:
    remedy = scene.remedy
    if scene.among(name, remedy.mends) or (value is None and scene.among(name, remedy.drops)):
        return True
    if name in DISABLING and value is not None and not get_close_matches(name, scene.flagged, cutoff=0.85):
        return False
    return scene.among(name, remedy.sets) or (scene.may_name and name in NAMING)


def attributes_changed(scene: Scene) -> Iterator[str]:
    for pair in scene.kept:
        for name, old, new in pair.changed_attributes():
            if name == "content" and scene.among(name, scene.remedy.mends):
                yield from _content_changed(old or "", new or "")
            elif name in BY_EFFECT or _is_idle_type(pair, name):
                continue
            elif is_called_for(scene, name, new):
                # A wildcard in the remedy lets a fix add states. It does not let it drop or flip sound ones.
                sound = name.startswith("aria-") and name not in NAMING and name not in scene.flagged
                if old is not None and sound and pair.old.role == pair.new.role and "aria-*" in scene.remedy.sets:
                    yield _describe(pair, name, old, new)
            elif old is not None or not (name in INERT_ADDITIONS or TOLERATED_ADDITIONS.fullmatch(name)):
                yield _describe(pair, name, old, new)
    for new_element in (scene.added[node] for node in sorted(scene.wrappers)):
        for name, value in new_element.attributes.items():
            harmless = name in BY_EFFECT | INERT_ADDITIONS | {"for"} or TOLERATED_ADDITIONS.fullmatch(name)
            if not (harmless or is_called_for(scene, name, value)):
                yield f"the new {new_element.label} around the content has {name}={quoted(value)}"


def _is_idle_type(pair: Pair, name: str) -> bool:
    """A type that spells out the default, or type="button" outside any form."""
    idle_button = pair.new.tag == "button" and pair.new.owner is None
    return (
        name == "type"
        and bool(pair.new.input_type)
        and (pair.old.input_type == pair.new.input_type or (pair.new.input_type == "button" and idle_button))
    )


def _describe(pair: Pair, name: str, old: str | None, new: str | None) -> str:
    if old is None:
        return f"the {pair.label} gained {name}={quoted(new or '')}, which the rule does not call for"
    if new is None:
        return f"the {pair.label} lost its {name}={quoted(old)}"
    return f"the {name} of the {pair.label} changed from {quoted(old, 120)} to {quoted(new, 120)}"


def read_viewport(content: str) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+)\s*=\s*([^\s,;]*)", content.lower()))


def viewport_parts(content: str) -> dict[str, str]:
    """Without the limits on zooming, which are the rule's business."""
    parts = read_viewport(content).items()
    return {name: value.removesuffix(".0") for name, value in parts if name not in ZOOM_LIMITS}


def _content_changed(old: str, new: str) -> Iterator[str]:
    if refresh := re.match(r"\s*[\d.]+(.*)", old, re.DOTALL):
        if not re.fullmatch(rf"\s*[\d.]+{re.escape(refresh[1])}", new):
            yield f"the refresh leads somewhere else: {quoted(new)} in place of {quoted(old)}"
        return
    kept = viewport_parts(new)
    for name, value in viewport_parts(old).items():
        if kept.get(name) != value and not (name == "minimum-scale" and name not in kept):
            yield f"the viewport lost {name}={value}, which lays the page out on a phone"


def hooks_broken(scene: Scene) -> Iterator[str]:
    seen = scene.seen
    yield from (
        f"the class {name} is gone; it styles nothing here, so scripts may need it" for name in seen.script_classes
    )
    yield from (f"the id {quoted(taken)} is already used in the page" for taken in seen.taken_ids)
    if seen.changed_templates:
        yield "the content of a <template> changed"


def keyboard_reach_changed(scene: Scene) -> Iterator[str]:
    remedy = scene.remedy
    for pair in scene.kept:
        old, new = pair.old.tab_index, pair.new.tab_index
        if old is not None and new is None:
            # Inside a control, the inner link or field is the one that people need.
            if not remedy.unfocuses or (pair.old.exposed and pair.node != scene.seen.target):
                yield f"the Tab key no longer reaches the {pair.label}"
        elif old is None and new == 0:
            if not (remedy.focuses or pair.new.role in WIDGETS):
                yield f"the {pair.label} is a new stop for the Tab key"
        elif old != new and not (old and scene.among("tabindex", remedy.mends)):
            yield f"the {pair.label} moved in the tab order, to tabindex {new}"
        elif pair.old.focusable and not pair.new.focusable and not remedy.unfocuses:
            yield f"the {pair.label} can no longer take the focus"


def function_changed(scene: Scene) -> Iterator[str]:
    for pair in scene.kept:
        old, new = pair.old, pair.new
        if pair.retagged and (is_functional(old) or (is_functional(new) and old.role != new.role)):
            yield f"the {old.label} became a {new.label}, which does not work as it did"
        if old.owner != new.owner and not (old.tag == "label" and old.owner is None and scene.may_name):
            yield f"the {pair.label} now belongs to another {'field' if old.tag == 'label' else 'form'}, or to none"
        if old.disabled != new.disabled:
            yield f"the {pair.label} is now {'disabled' if new.disabled else 'enabled'}"
        if old.value != new.value and not scene.among("value", scene.remedy.sets):
            yield f"the value of the {pair.label} changed from {quoted(old.value or '')} to {quoted(new.value or '')}"
        if old.control != new.control and not scene.among("button", scene.remedy.sheds):
            yield f"the {pair.label} is no longer in the same link or button"
    for pair in scene.moved_text:
        if _control_of(pair, old=True, scene=scene) != _control_of(pair, old=False, scene=scene):
            yield f"the text {quoted(pair.old.text, 40)} moved into or out of a link or button"


def _control_of(pair: Pair, old: bool, scene: Scene) -> int | None:
    facts, side = (pair.old, scene.old) if old else (pair.new, scene.new)
    if facts.role in ("link", "button") or "onclick" in facts.attributes or facts.tag == "summary":
        return next(node for node, other in side.items() if other is facts)
    return facts.control
