import re
from collections.abc import Iterator

from rammendo.judge.harm import ratio
from rammendo.judge.observe.pixels import contrast_of, is_as_styled
from rammendo.judge.remedies.base import Claim, Confirm, Remedy
from rammendo.judge.remedies.links_in_text import FURTHEST_LINE, gains_underline, is_underlined_always
from rammendo.judge.scene import Scene
from rammendo.judge.subtract import changes as c
from rammendo.judge.subtract.looks import required_contrast
from rammendo.model.colour import COLOUR, Colour, alpha_of, hue_distance, is_grey, rgb_of
from rammendo.model.fix import DOCUMENT

DECLARED = re.compile(
    r"(.*-)?color|background|border(-top|-right|-bottom|-left)?|fill|stroke|opacity|text-decoration(-line|-thickness)?"
)
# A token may hold a colour in any spelling, or the bare channels of one.
TOKEN = re.compile(
    r"(#[0-9a-f]{3,8}|[a-z]+|(rgb|hsl|hwb|(ok)?l(ab|ch)|color|var|light-dark)[a-z-]*\(.*\)"
    r"|[\d.%, deg]{5,})( !important)?",
    re.IGNORECASE,
)
INKS = ("color", "-webkit-text-fill-color", "fill")
SAME_HUE = 40
# By how much the strongest channel exceeds the weakest.
FAINT_COLOUR, CLEAR_COLOUR = 12, 64
# Text that passes, and that the fix was not for, may lose this share of its contrast.
SLIGHTLY = 0.1


class Contrast(Remedy):
    """Give the failing text, or the ground that it already has, another shade of its hue, or make it more opaque.
    Text may also turn grey. The change may be made inline, by a class, on a new `<span>` around the text, in a style
    rule or in a token. Whatever else had the old colour may take the new one, and a link may gain an underline. A new
    background, another hue, a larger font, and a colour that may be the key to a chart are left to a person."""

    title = "Contrast"
    rules = ("color-contrast", "color-contrast-enhanced")

    def claim(self, change: c.Change, scene: Scene) -> Claim:
        pair = scene.pair
        match change:
            case c.Declared() if change.node == DOCUMENT:
                return _is_another_shade(change)
            case c.Declared(name=name, old=old, new=new) if name.startswith("--"):
                return all(TOKEN.fullmatch(value) for value in (old, new) if value)
            case c.Declared(name=name):
                return bool(DECLARED.fullmatch(name))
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
            case c.ContrastFell(old=old, new=new, required=required):
                # The colours of what is being mended may shift in any state, as long as it can be read there.
                own = scene.is_near_failing(change.node) or bool(change.state) or not pair.after.own_text(change.node)
                enough = max(required, 7 if scene.rule.endswith("enhanced") and required > 3 else 0)
                # A shape that was too faint to carry meaning, and that this state does not show, loses nothing.
                unseen = bool(change.state) and not change.on_screen and old < required
                return (new >= enough and (own or new >= (1 - SLIGHTLY) * old)) or (
                    (new >= 0.97 * old or unseen) and not pair.after.own_text(change.node)
                )
        return None

    def _style(self, change: c.Style, scene: Scene) -> Claim:
        node, name, old, new = change.node, change.name, change.old or "", change.new
        mended = node in scene.around_failing or scene.pair.heirs.get(node) in scene.failing
        if name == "opacity":
            return mended and bool(old) and float(new) > float(old)
        if name == "text-decoration-line":
            return (old, new) == ("none", "underline") and scene.pair.new[node].tag == "a"
        if name == "text-decoration-thickness":
            # Where the underline was all that showed a state, a thicker one shows it now.
            is_thin = new.endswith("px") and 0 < float(new[:-2]) <= FURTHEST_LINE
            return is_thin and bool(change.state) and gains_underline(scene, node)
        olds, news = COLOUR.findall(old), COLOUR.findall(new)
        if not olds or COLOUR.sub("", old) != COLOUR.sub("", new):
            return None
        swaps = [(was, now) for was, now in zip(olds, news, strict=True) if was != now]
        if any(not alpha_of(was) or alpha_of(now) < alpha_of(was) for was, now in swaps):
            return None
        # In another state it takes the colours that go with its new one. A border goes with its ground.
        recoloured = mended or node in _recoloured(scene)
        own = (mended and name in ("color", "background-color")) or (
            recoloured and (change.state or name.startswith("border"))
        )
        if mended and name in INKS and scene.pair.new[node].namespace:
            own = True
        if not (own or all((rgb_of(was), rgb_of(now)) in _swaps(scene) for was, now in swaps)):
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
            if (
                change.name == "background-color"
                and not tags & {"a", "button", "input"}
                and change.old
                and _colours_a_shape(scene, change.old)
            ):
                yield f"the background of {pair.what(change.node)} is no key to the shapes that keep its old colour"

    def way_out(self, scene: Scene, node: int) -> str | None:
        wrapped = any(change.source == node for change in scene.of(c.TextMoved))
        return "the text passes inside a new element" if wrapped and not scene.pair.after.own_text(node) else None

    def loophole(self, scene: Scene, node: int) -> str | None:
        for holder in (node, *(heir for heir, source in scene.pair.heirs.items() if source == node)):
            look, pixels = scene.pair.looks(holder)[1], scene.pair.rest.pixels.get(holder, (None, None))[1]
            if look and pixels and look.ink and not is_as_styled(look, pixels):
                seen = contrast_of(look, pixels) or 1
                if seen < required_contrast(look):
                    return f"the pixels show the text at {ratio(seen)}"
        return None


def _is_another_shade(change: c.Declared) -> bool:
    """For a rule that matches nothing here. What it does on other pages is tried there, for harm."""
    if change.name.startswith("text-decoration"):
        return change.new == "underline"
    olds, news = (COLOUR.findall(value or "") for value in (change.old, change.new))
    alike = olds and COLOUR.sub("", change.old or "") == COLOUR.sub("", change.new or "")
    return bool(alike and DECLARED.fullmatch(change.name)) and all(
        _keeps_hue(rgb_of(old), rgb_of(new), change.name == "color") for old, new in zip(olds, news, strict=True)
    )


def _keeps_hue(old: Colour, new: Colour, may_be_grey: bool) -> bool:
    chroma = old.chroma
    if is_grey(new):
        return may_be_grey or chroma < CLEAR_COLOUR
    return chroma >= FAINT_COLOUR and hue_distance(old, new) <= SAME_HUE


def _swaps(scene: Scene) -> set[tuple[Colour, Colour]]:
    """The old and new colours of the failing text and of its grounds."""
    return scene.once(
        _swaps,
        lambda: {
            (rgb_of(old), rgb_of(new))
            for node in scene.around_failing
            for name in (*INKS, "background-color")
            for old, new in [scene.pair.style(node, name)]
            if old and new and old != new
        },
    )


def _recoloured(scene: Scene) -> set[int]:
    """The elements that take one of those swaps at rest, and what they hold."""

    def find() -> set[int]:
        colours = (
            (n, scene.pair.style(n, name)) for n in scene.pair.rest.styles for name in ("color", "background-color")
        )
        swapped = {node for node, (old, new) in colours if old and new and (rgb_of(old), rgb_of(new)) in _swaps(scene)}
        return swapped | {n for n in scene.pair.new if not swapped.isdisjoint(scene.pair.above(n))}

    return scene.once(_recoloured, find)


def _colours_a_shape(scene: Scene, colour: str) -> bool:
    return not is_grey(rgb_of(colour)) and rgb_of(colour) in {rgb_of(kept) for kept in scene.pair.seen.shape_colours}
