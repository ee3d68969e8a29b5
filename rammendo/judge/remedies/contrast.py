import re
from collections.abc import Iterator
from itertools import product

from rammendo.checks import wcag
from rammendo.checks.rule import Trait
from rammendo.checks.rules import has_trait
from rammendo.judge import thresholds
from rammendo.judge.harm import ratio
from rammendo.judge.observe.pixels import contrast_of, is_as_styled
from rammendo.judge.remedies.base import (
    Claim,
    Confirm,
    Remedy,
)
from rammendo.judge.remedies.links_in_text import gains_underline, is_underlined_always
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.looks import required_contrast
from rammendo.model.colour import COLOUR, Colour, alpha_of, hue_distance, is_grey, rgb_of
from rammendo.model.fix import DOCUMENT

COLOUR_PROPERTY = re.compile(
    r"(.*-)?color|background|border(-top|-right|-bottom|-left)?|fill|stroke|opacity|text-decoration(-line|-thickness)?"
)
# A token may hold a colour in any spelling, or the bare channels of one.
TOKEN_VALUE = re.compile(
    r"(#[0-9a-f]{3,8}|[a-z]+|(rgb|hsl|hwb|(ok)?l(ab|ch)|color|var|light-dark)[a-z-]*\(.*\)"
    r"|[\d.%, deg]{5,})( !important)?",
    re.IGNORECASE,
)
INKS = ("color", "-webkit-text-fill-color", "fill")


class Contrast(Remedy):
    """Give the failing text, or the ground that it already has, another shade of its hue, or make it more opaque.
    Text may also turn grey. The change may be made inline, by a class, on a new `<span>` around the text, in a style
    rule or in a token. Whatever else had the old colour may take the new one, and a link may gain an underline. A new
    background, another hue, a larger font, and a colour that may be the key to a chart are left to a person."""

    title = "Contrast"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair = scene.pair
        match change:
            case c.Declared() if change.node == DOCUMENT:
                return _is_another_shade(change)
            case c.Declared(name=name, old=old, new=new) if name.startswith("--"):
                return all(TOKEN_VALUE.fullmatch(value) for value in (old, new) if value)
            case c.Declared(name=name):
                return bool(COLOUR_PROPERTY.fullmatch(name))
            case c.Attribute(name="color" | "bgcolor" | "text" | "fill"):
                return scene.is_near_failing(change.node)
            case c.ClassName(styled=styled):
                return styled
            case c.Added(node=node):
                return pair.new[node].tag == "span" and pair.heirs.get(node) in scene.failing
            case c.TextMoved(node=node, source=source):
                return source in scene.failing and pair.is_new(node) and pair.new[node].parent == source
            case c.Style():
                return self._style(change, scene)
            case c.CueLost():
                return is_underlined_always(change, scene)
            case c.ContrastFell():
                return _is_acceptable_fall(change, scene)
        return None

    def _style(self, change: c.Style, scene: Scene) -> Claim:
        node, name, old, new = change.node, change.name, change.old or "", change.new
        if name == "opacity":
            return _is_being_fixed(scene, node) and bool(old) and float(new) > float(old)
        if name == "text-decoration-line":
            return (old, new) == ("none", "underline") and scene.pair.new[node].tag == "a"
        if name == "text-decoration-thickness":
            # Where the underline was all that showed a state, a thicker one shows it now.
            is_thin = new.endswith("px") and 0 < float(new[:-2]) <= thresholds.LARGEST_UNDERLINE_PX
            return is_thin and bool(change.state) and gains_underline(scene, node)
        swaps = _swapped_colours(old, new)
        if swaps is None or any(not alpha_of(was) or alpha_of(now) < alpha_of(was) for was, now in swaps):
            return None
        follows_the_fix = all((rgb_of(was), rgb_of(now)) in _swaps_of_the_fix(scene) for was, now in swaps)
        if not (follows_the_fix or _may_take_own_colour(change, scene)):
            return None
        # A coloured ground often says something, as a badge's does, so it may not turn grey as text may.
        may_be_grey = name != "background-color"
        if not change.state and not all(_keeps_hue(rgb_of(was), rgb_of(now), may_be_grey) for was, now in swaps):
            return Confirm(f"the {name} of {scene.pair.what(node)} may take another hue")
        return True

    def asserts(self, scene: Scene) -> Iterator[str]:
        pair = scene.pair
        for change in scene.of(c.Style):
            if change.state or change.node not in scene.around_failing:
                continue
            if pair.style(change.node, "animation-iteration-count")[1] == "infinite":
                yield f"{pair.what(change.node)} can be read all through its animation"
            tags = {pair.new[number].tag for number in (change.node, *pair.above(change.node))}
            in_control = not tags.isdisjoint(("a", "button", "input"))
            if change.name == "background-color" and not in_control and _colours_a_shape(scene, change.old or ""):
                yield f"the background of {pair.what(change.node)} is not a chart's legend (a shape has its old colour)"

    def why_rule_no_longer_applies(self, scene: Scene, node: int) -> str | None:
        wrapped = any(change.source == node for change in scene.of(c.TextMoved))
        return "the text passes inside a new element" if wrapped and not scene.pair.after.own_text(node) else None

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        wrappers = [heir for heir, source in scene.pair.heirs.items() if source == node]
        for holder in (node, *wrappers):
            look, pixels = scene.pair.looks(holder)[1], scene.pair.rest.pixels.get(holder, (None, None))[1]
            if look and pixels and look.ink and not is_as_styled(look, pixels):
                seen = contrast_of(look, pixels) or 1
                if seen < required_contrast(look):
                    return f"the pixels show the text at {ratio(seen)}"
        return None


def _is_being_fixed(scene: Scene, node: int) -> bool:
    """Whether the element holds failing text: as before, or as its new wrapper."""
    return node in scene.around_failing or scene.pair.heirs.get(node) in scene.failing


def _may_take_own_colour(change: c.Style, scene: Scene) -> bool:
    """Whether the property may take a colour other than the one that the failing text or its ground took."""
    is_being_fixed = _is_being_fixed(scene, change.node)
    is_svg = bool(scene.pair.new[change.node].namespace)
    if is_being_fixed and (change.name in ("color", "background-color") or (is_svg and change.name in INKS)):
        return True
    # A recoloured element needs hover and focus colours to match, and a border that goes with its ground.
    is_recoloured = is_being_fixed or change.node in _recoloured(scene)
    return is_recoloured and (bool(change.state) or change.name.startswith("border"))


def _is_acceptable_fall(change: c.ContrastFell, scene: Scene) -> bool:
    is_text = bool(scene.pair.after.own_text(change.node))
    required = change.required
    if has_trait(scene.rule, Trait.ENHANCED_CONTRAST) and required > wcag.LOW_CONTRAST:
        required = max(required, wcag.ENHANCED_TEXT_CONTRAST)
    if change.new >= required:
        is_bystander_at_rest = is_text and not change.state and not scene.is_near_failing(change.node)
        return not is_bystander_at_rest or change.new >= thresholds.LEAST_BYSTANDER_CONTRAST_SHARE * change.old
    if is_text:
        return False
    # A shape that was too faint to carry meaning, and that this state does not show, loses nothing.
    is_unseen = bool(change.state) and not change.on_screen and change.old < change.required
    return is_unseen or change.new >= thresholds.LEAST_SHAPE_CONTRAST_SHARE * change.old


def _swapped_colours(old: str, new: str) -> list[tuple[str, str]] | None:
    """The colours that differ between two CSS values. None if they hold no colour, or differ in more than colours."""
    olds, news = COLOUR.findall(old), COLOUR.findall(new)
    if not olds or COLOUR.sub("", old) != COLOUR.sub("", new):
        return None
    return [(was, now) for was, now in zip(olds, news, strict=True) if was != now]


def _is_another_shade(change: c.Declared) -> bool:
    """For a style rule that matches nothing here. What it does on other pages is tried there, for harm."""
    if change.name.startswith("text-decoration"):
        return change.new == "underline"
    swaps = _swapped_colours(change.old or "", change.new or "")
    if swaps is None or not COLOUR_PROPERTY.fullmatch(change.name):
        return False
    return all(_keeps_hue(rgb_of(old), rgb_of(new), may_be_grey=change.name == "color") for old, new in swaps)


def _keeps_hue(old: Colour, new: Colour, may_be_grey: bool) -> bool:
    if is_grey(new):
        return may_be_grey or old.chroma < thresholds.CLEAR_CHROMA
    return old.chroma >= thresholds.FAINT_CHROMA and hue_distance(old, new) <= thresholds.SAME_HUE_DEGREES


def _swaps_of_the_fix(scene: Scene) -> set[tuple[Colour, Colour]]:
    """The old and new colours of the failing text and of its grounds."""
    return scene.once(
        _swaps_of_the_fix,
        lambda: {
            (rgb_of(old), rgb_of(new))
            for node in scene.around_failing
            for name in (*INKS, "background-color")
            for old, new in [scene.pair.style(node, name)]
            if old and new and old != new
        },
    )


def _recoloured(scene: Scene) -> set[int]:
    """The elements that take one of the fix's swaps at rest, and what they hold."""

    def find() -> set[int]:
        swapped = set()
        for node, name in product(scene.pair.rest.styles, ("color", "background-color")):
            old, new = scene.pair.style(node, name)
            if old and new and (rgb_of(old), rgb_of(new)) in _swaps_of_the_fix(scene):
                swapped.add(node)
        return swapped | {n for n in scene.pair.new if not swapped.isdisjoint(scene.pair.above(n))}

    return scene.once(_recoloured, find)


def _colours_a_shape(scene: Scene, colour: str) -> bool:
    return not is_grey(rgb_of(colour)) and rgb_of(colour) in {rgb_of(kept) for kept in scene.pair.seen.shape_colours}


class Scrim(Contrast):
    """For text on a picture or a gradient, the same as for other text. A scrim or a shadow behind the text is a change
    of design, and is left to a person."""

    title = "Contrast on a picture"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        behind = ("background-color", "background-image", "box-shadow", "text-shadow")
        if claim := super().claim(change, scene):
            return claim
        if isinstance(change, c.Style) and change.name in behind:
            return Confirm("the text may have a scrim behind it")
        return isinstance(change, c.Declared) and change.name in behind

    def why_defect_remains(self, scene: Scene, node: int) -> str | None:
        return None  # the rule itself has gone by the pixels


class FieldEdge(Remedy):
    """Give a field's border another shade, or give a border to a field that has none."""

    title = "Edges of fields"

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        match change:
            case c.Declared(name=name, new=new):
                return name.startswith("border") or (name.startswith("--") and bool(TOKEN_VALUE.fullmatch(new or "")))
            case c.Style(node=node, name=name) if name.startswith("border") and "radius" not in name:
                is_field = scene.pair.new[node].tag in ("input", "select", "textarea") or scene.is_near_failing(node)
                return is_field or Confirm(f"{scene.pair.what(node)} may take the fields' new border too")
            case c.ClassName(styled=styled):
                return styled
            case c.Reflow():
                return any(one.name.endswith("-width") for one in scene.of(c.Style))
        return None
