from collections.abc import Iterator

from rammendo.judge.remedies.base import Claim, Confirm, Harm, Remedy
from rammendo.judge.scene import NAMING, Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.text_flow import squeezed
from rammendo.model.markup import quoted

PICTURES = ("image-alt", "role-img-alt", "svg-img-alt", "image-redundant-alt", "object-alt")
# The browser gives these a name of its own, or the name is what is wrong.
RENAMING = (
    "image-redundant-alt", "input-button-name", "input-image-alt", "label-title-only", "label-content-name-mismatch",
    "form-field-multiple-labels", "frame-title-unique", "table-duplicate-name", "aria-braille-equivalent",
)  # fmt: skip
NAMELESS = (
    "area-alt", "aria-command-name", "aria-dialog-name", "aria-input-field-name", "aria-meter-name",
    "aria-progressbar-name", "aria-tab-name", "aria-toggle-field-name", "aria-tooltip-name", "aria-treeitem-name",
    "button-name", "document-title", "frame-title", "label", "link-name", "select-name", "summary-name",
)  # fmt: skip
CONTROL_RULES = ("link-name", "button-name", "aria-command-name")


class Naming(Remedy):
    """Give the element a name: by an attribute, a `<label>`, a `<title>`, or words inside it. A picture may instead
    be marked as decorative, unless it is all that its link or button shows. A frame too small to see may be hidden
    from everyone. Only a person can say whether a name is true, so these fixes are `needs_review`."""

    title = "Names"
    rules = tuple(dict.fromkeys((*PICTURES, *RENAMING, *NAMELESS)))
    clashing = ("frame-title-unique",)
    worded = (
        *NAMELESS,
        "image-alt",
        "role-img-alt",
        "svg-img-alt",
        "object-alt",
        "input-button-name",
        "input-image-alt",
    )

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        node = change.node
        if (
            _is_unseen_frame(scene, node)
            and isinstance(change, c.Exposure | c.TabStop | c.Attribute)
            and not scene.has(c.Name, node)
        ):
            return getattr(change, "name", "tabindex") in ("tabindex", "aria-hidden") and Confirm(
                "the frame holds nothing that anyone needs"
            )
        if _is_made_decorative(scene, node):
            match change:
                case c.Role() | c.Exposure():
                    return _decorative(scene, node)
                case c.Name() | c.Attribute(name="role" | "aria-hidden" | "alt"):
                    return True
        match change:
            case c.Attribute(name="value") | c.Field(name="value") if scene.rule == "input-button-name":
                return node in scene.failing
            case c.Attribute(name="summary") if scene.rule == "table-duplicate-name":
                return Confirm("the table's summary is right")
            case c.Attribute(name=name) if name.startswith("aria-braille") and scene.rule == "aria-braille-equivalent":
                return Confirm(f"the {name} is right")
            case c.Role(new="image") | c.Attribute(name="role", new="img") | c.Exposure(exposed=True):
                return (
                    scene.is_inside_failing(node)
                    and not scene.pair.after.own_text(node)
                    and scene.pair.accessible(node)[0].role in (None, "SvgRoot", "EmbeddedObject", "PluginObject")
                )
        return claim_naming(change, scene, may_replace=scene.rule in RENAMING)

    def asserts(self, scene: Scene) -> Iterator[str]:
        if scene.rule == "document-title":
            yield from (f"{quoted(one.text)} is a true title" for one in scene.of(c.TextAdded))
        elif not scene.has(c.Name) and not any(_is_made_decorative(scene, node) for node in scene.targets):
            yield "the element's name is right"

    def way_out(self, scene: Scene, node: int) -> str | None:
        old, new = scene.pair.accessible(node)
        if _is_made_decorative(scene, node):
            return "the picture is marked as decorative"
        if _is_unseen_frame(scene, node) and scene.has(c.Exposure, node):
            return "the frame is hidden from everyone"
        if new.name and (scene.has(c.Retagged, node) or scene.rule in RENAMING) and old.role == new.role:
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
            return any(
                pair.new[target].attributes.get("id") == new for target in scene.failing if target in pair.new
            ) and not any(one.old is not None for one in scene.of(c.Field, node))
        case c.Attribute(name="focusable" | "xmlns", old=None):
            return True
        case c.Retagged(old="span" | "div" | "p", new="label") | c.Role(new="LabelText") if node in pair.old:
            control = pair.seen.controls.get(node, (None, None))[1]
            return bool(control and control.owner in scene.failing)
        case c.Field(name="owner", old=None, new=field):
            return field in scene.failing
        case c.Name(old=old, new=new):
            grew = all(word in squeezed(new) for word in old.split())
            if not (grew or (may_replace and scene.is_near_failing(node))):
                return None
            # Whatever holds the element, or is labelled by it, says its name too.
            if node not in scene.failing and any(new and one.new in new for one in _new_names(scene)):
                return True
            return Confirm(
                f"{quoted(new)} is a true name for the {pair.label(node)}"
                if new
                else f"the {pair.label(node)} needs no name"
            )
        case c.Description(old=old, new=new):
            return (
                scene.is_near_failing(node)
                and (not old or may_replace or old in pair.accessible(node)[1].name)
                and (not new or Confirm(f"{quoted(new)} describes the {pair.label(node)}"))
            )
        case c.TextAdded(text=text):
            return _gives_a_name(scene, node, text) and (
                any(text in one.new for one in _new_names(scene)) or Confirm(f"the new text {quoted(text)} is true")
            )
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
    pair, around = scene.pair, [holder, *scene.pair.above(holder)]
    names = [
        pair.accessible(node)[1].name
        for node in pair.seen.accessible
        if node in scene.failing or (pair.is_new(node) and node not in around[:1])
    ]
    if any(squeezed(text) in squeezed(name) for name in names) or (
        scene.rule == "document-title" and pair.new[holder].tag == "title"
    ):
        return True
    # A label, or a control's own words, would be its name if an aria-label did not outrank them.
    owners = (control.owner for node in around if (control := pair.seen.controls.get(node, (None, None))[1]))
    in_control = any(pair.accessible(node)[1].role in ("link", "button") for node in around if node in scene.failing)
    return any(owner in scene.failing for owner in owners) or (
        in_control and len(pair.text.added) <= len(scene.failing)
    )


def _is_unseen_frame(scene: Scene, node: int) -> bool:
    look = scene.pair.looks(node)[0]
    return scene.rule == "frame-title" and node in scene.failing and bool(look and min(look.box[2:]) <= 6)


def _is_made_decorative(scene: Scene, node: int) -> bool:
    """A picture that has just been taken from assistive technology, where the rule allows that."""
    pair = scene.pair
    if node not in pair.old or node not in pair.new or not scene.is_inside_failing(node) or scene.has(c.TabStop, node):
        return False
    silenced = any(not one.exposed for one in scene.of(c.Exposure, node)) or any(
        one.new is None for one in scene.of(c.Role, node)
    )
    if not silenced or "tabindex" in pair.old[node].attributes:
        return False
    if scene.rule in PICTURES:
        return node in scene.failing
    # The icon of a control that is being named.
    return node not in scene.failing and not (pair.accessible(node)[0].name or pair.before.text(node))


def _decorative(scene: Scene, node: int) -> Claim:
    if node not in scene.failing:
        return True
    frame = scene.findings[0].frame
    for control in scene.pair.above(node):
        if any((rule, frame, control) in scene.baseline.failing for rule in CONTROL_RULES) and not scene.has(
            c.Name, control
        ):
            return Harm("the picture is all that its link or button shows, so it cannot be decorative")
    return Confirm("the picture is decorative")
