from collections.abc import Iterator

from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait, rule_of, rules_with
from rammendo.judge import needs, thresholds
from rammendo.judge.remedies.base import (
    Claim,
    Confirm,
    Harm,
    Remedy,
)
from rammendo.judge.scene import NAMING, Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.nouns import noun_of
from rammendo.judge.subtract.text_flow import squeezed
from rammendo.model.markup import quoted

# Chromium's roles for the elements that may be given the role `img`.
UNDECLARED_PICTURES = (None, "SvgRoot", "EmbeddedObject", "PluginObject")


class Naming(Remedy):
    """Give the element a name: by an attribute, a `<label>`, a `<title>`, or words inside it. A picture may instead
    be marked as decorative, unless it is all that its link or button shows. Three things may be hidden from
    everyone: a frame too small to see, a picture link whose address another link names, and a text field that is
    out of sight to trap robots. Only a person can say whether a name is true, so these fixes are `needs_review`."""

    title = "Names"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        node, at_fault = change.node, rule_of(scene.rule).attribute
        if _is_unseen_frame(scene, node) and not scene.has(c.Name, node):
            match change:
                case c.Exposure() | c.TabStop() | c.Attribute(name="tabindex" | "aria-hidden"):
                    return Confirm("the frame holds nothing that anyone needs")
                case c.Attribute():
                    return False
        if _is_put_away(scene, node):
            match change:
                case c.Exposure() | c.Visibility() | c.TabStop() | c.Attribute(name="tabindex" | "aria-hidden"):
                    return Confirm(f"nobody needs the {scene.pair.label(node)}")
        if _is_made_decorative(scene, node):
            match change:
                case c.Role() | c.Exposure():
                    return _decorative(scene, node)
                case c.Name() | c.Attribute(name="role" | "aria-hidden" | "alt"):
                    return True
        match change:
            case c.Attribute(name="value") | c.Field(name="value") if at_fault == "value":
                return node in scene.failing
            case c.Attribute(name="summary") if at_fault == "summary":
                return Confirm("the table's summary is right")
            case c.Attribute(name=name) if name.startswith("aria-braille") and at_fault == "aria-braille":
                return Confirm(f"the {name} is right")
            case c.Role(new="image") | c.Attribute(name="role", new="img") | c.Exposure(exposed=True):
                return (
                    scene.is_inside_failing(node)
                    and not scene.pair.after.own_text(node)
                    and scene.pair.accessible(node)[0].role in UNDECLARED_PICTURES
                )
        return claim_naming(change, scene, may_replace=has_trait(scene.rule, Trait.WRONG_NAME))

    def asserts(self, scene: Scene) -> Iterator[str]:
        if has_trait(scene.rule, Trait.UNNAMED_PAGE):
            yield from (f"{quoted(one.text)} is a true title" for one in scene.of(c.TextAdded))
        elif not scene.has(c.Name) and not any(_needs_no_name(scene, node) for node in scene.targets):
            yield "the element's name is right"

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        old, new = scene.pair.accessible(node)
        if _is_made_decorative(scene, node):
            return "the picture is marked as decorative"
        if _is_unseen_frame(scene, node) and scene.has(c.Exposure, node):
            return "the frame is hidden from everyone"
        if _is_put_away(scene, node):
            return "what nobody needs is hidden from everyone"
        if (
            new.name
            and (scene.has(c.Retagged, node) or has_trait(scene.rule, Trait.WRONG_NAME))
            and old.role == new.role
        ):
            return "the element has a name, and the same role"
        return None


def claim_naming(change: c.Change, scene: Scene, may_replace: bool = False) -> Claim:
    """The changes by which an element at or around a failing one gets a name. Other remedies allow these too."""
    pair, node = scene.pair, change.node
    match change:
        case c.Attribute(name=name) if name in NAMING:
            return scene.is_near_failing(node) or pair.is_new(node)
        case c.Attribute(name="id", old=None, new=new):
            return sum(one.attributes.get("id") == new for one in pair.new.values()) == 1
        case c.Attribute(name="for", new=new):
            ids = (pair.new[target].attributes.get("id") for target in scene.failing if target in pair.new)
            labelled_another_field = any(one.old is not None for one in scene.of(c.Field, node))
            return new in ids and not labelled_another_field
        case c.Attribute(name="focusable" | "xmlns", old=None):
            return True
        case c.Retagged(old="span" | "div" | "p", new="label") | c.Role(new="LabelText") if node in pair.old:
            return _labels_a_failing_field(scene, node)
        case c.Field(name="owner", old=None, new=field):
            return field in scene.failing
        case c.Name(old=old, new=new):
            keeps_old_words = all(word in squeezed(new) for word in old.split())
            if not (keeps_old_words or (may_replace and scene.is_near_failing(node))):
                return None
            # Whatever holds the element, or is labelled by it, says its name too.
            if node not in scene.failing and any(new and one.new in new for one in _new_names(scene)):
                return True
            if not new:
                return Confirm(f"the {pair.label(node)} needs no name")
            # A new element is known by that very name.
            named = f"new {noun_of(pair.new[node]) or 'block'}" if pair.is_new(node) else pair.label(node)
            return Confirm(f"{quoted(new)} is a true name for the {named}")
        case c.Description(old=old, new=new):
            loses_words = old not in pair.accessible(node)[1].name
            if not scene.is_near_failing(node) or (loses_words and not may_replace):
                return False
            return Confirm(f"{quoted(new)} describes the {pair.label(node)}") if new else True
        case c.TextAdded(text=text):
            if not _gives_a_name(scene, node, text):
                return False
            # A person is asked about the new name anyway.
            is_in_new_name = any(text in one.new for one in _new_names(scene))
            return is_in_new_name or Confirm(f"the new text {quoted(text)} is true")
        case (
            c.Added()
            | c.Role(old=None, new="LabelText")
            | c.Style(old=None)
            | c.Declared(selector=None)
            | c.ClassName()
        ) if pair.is_new(node):
            holds_words = any(scene.has(c.TextAdded, one.number) for one in pair.after.elements(node))
            return pair.new[node].tag in ("label", "span", "title") and (holds_words or scene.wraps(node))
        case c.Reflow():
            return scene.has(c.TextAdded)
    return None


def _new_names(scene: Scene) -> list[c.Name]:
    return scene.once(_new_names, lambda: [one for node in scene.failing for one in scene.of(c.Name, node) if one.new])


def _gives_a_name(scene: Scene, holder: int, text: str) -> bool:
    """Whether new text, in the element `holder`, is there to name a failing element."""
    pair, around = scene.pair, [holder, *scene.pair.above(holder)]
    if has_trait(scene.rule, Trait.UNNAMED_PAGE) and pair.new[holder].tag == "title":
        return True
    named = (node for node in pair.seen.accessible if node in scene.failing or (pair.is_new(node) and node != holder))
    if any(squeezed(text) in squeezed(pair.accessible(node)[1].name) for node in named):
        return True
    # A label, or a control's own words, would be its name if an aria-label did not outrank them.
    if any(_labels_a_failing_field(scene, node) for node in around):
        return True
    in_control = any(pair.accessible(node)[1].role in ("link", "button") for node in around if node in scene.failing)
    one_text_for_each = len(pair.text.added) <= len(scene.failing)
    return in_control and one_text_for_each


def _labels_a_failing_field(scene: Scene, node: int) -> bool:
    _, control = scene.pair.seen.controls.get(node, (None, None))
    return control is not None and control.owner in scene.failing


def _is_unseen_frame(scene: Scene, node: int) -> bool:
    """Whether the element is a frame that has no name, and is too small to see."""
    if node not in scene.failing or not has_trait(scene.rule, Trait.NEEDS_WORDS):
        return False
    look, _ = scene.pair.looks(node)
    if look is None or scene.pair.element(node).tag not in ("iframe", "frame"):
        return False
    _, _, width, height = look.box
    return min(width, height) <= thresholds.UNSEEN_FRAME_PX


def _needs_no_name(scene: Scene, node: int) -> bool:
    return _is_made_decorative(scene, node) or _is_put_away(scene, node)


def _is_put_away(scene: Scene, node: int) -> bool:
    """A duplicate link or a spam trap that is now neither announced nor reached by the Tab key."""
    now = scene.pair.looks(node)[1]
    if node not in scene.failing or now is None or now.exposed or not needs.is_spare(scene.pair, node):
        return False
    return not now.shown or scene.pair.new[node].attributes.get("tabindex") == "-1"


def _is_made_decorative(scene: Scene, node: int) -> bool:
    """A picture that has just been taken from assistive technology, where the rule allows that."""
    pair = scene.pair
    if node not in pair.old or node not in pair.new or not scene.is_inside_failing(node) or scene.has(c.TabStop, node):
        return False
    is_hidden = any(not one.exposed for one in scene.of(c.Exposure, node))
    lost_its_role = any(one.new is None for one in scene.of(c.Role, node))
    if not (is_hidden or lost_its_role) or "tabindex" in pair.old[node].attributes:
        return False
    if has_trait(scene.rule, Trait.ABOUT_PICTURE):
        return node in scene.failing
    # The icon of a control that is being named.
    return node not in scene.failing and not (pair.accessible(node)[0].name or pair.before.text(node))


def _decorative(scene: Scene, node: int) -> Claim:
    if node not in scene.failing:
        return True
    frame, rules = scene.findings[0].frame, rules_with(Trait.UNNAMED_CONTROL)
    for control in scene.pair.above(node):
        was_unnamed = any((rule, frame, control) in scene.baseline.failing for rule in rules)
        if was_unnamed and not scene.has(c.Name, control):
            return Harm("the picture is all that its link or button shows, so it cannot be decorative")
    return Confirm("the picture is decorative")
