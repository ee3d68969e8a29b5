"""Changes to what can be seen, read and clicked, in every state. It does not matter by which means they came."""

from collections.abc import Iterator
from dataclasses import replace

from rammendo.browser.replay.evidence import Look
from rammendo.judge.observe.observation import StateView
from rammendo.judge.observe.pixels import contrast_of
from rammendo.judge.subtract.changes import (
    Blind,
    Change,
    ContrastFell,
    CueLost,
    Generated,
    Impaired,
    Impairment,
    LinkBlends,
    Overflow,
    Reflow,
    Visibility,
)
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.colour import contrast, rgb_of

SMALLEST_TEXT = 9
# Of what could be seen before, at least this share must be left.
LEAST_SIZE, LEAST_IN_VIEW, LEAST_SHARPNESS = 0.5, 0.7, 0.4
NON_TEXT = 3.0
ROUNDING = 0.02


def required_contrast(look: Look) -> float:
    large = look.font_size >= 24 or (look.font_size >= 18.66 and look.font_weight >= 700)
    return 4.5 if look.kind in ("text", "control") and not large else NON_TEXT


def changes(pair: PagePair) -> Iterator[Change]:
    at_rest = set()
    for view in pair.seen.states:
        for change in _in_state(pair, view):
            if change not in at_rest:
                at_rest.add(change)
                yield replace(change, state=view.label)


def _in_state(pair: PagePair, view: StateView) -> Iterator[Change]:
    for node, (was, now) in view.looks.items():
        if now and not was and node in pair.heirs:
            was = view.looks.get(pair.heirs[node], (None, None))[0]
            yield from _moved_text(view, node, was, now) if was else ()
        elif was and now:
            yield from _kept(pair, view, node, was, now)
    yield from (CueLost(node, focus=view.kind == "focus") for node in view.cues_lost)
    if view.moved and (view is pair.rest or not pair.rest.moved):
        yield Reflow(view.moved[0], len(view.moved))
    if view.kind in ("", "window") and view.overflow[1] > max(view.overflow[0], 0) + 8:
        yield Overflow(next(iter(pair.new)), view.overflow[1])


def _moved_text(view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    if was.visible != now.visible:
        yield Visibility(node, now.visible)
    elif now.visible and was.in_view and not now.in_view:
        yield Impaired(node, Impairment.CLIPPED)
    elif now.font_size < SMALLEST_TEXT <= was.font_size:
        yield Impaired(node, Impairment.SHRUNK)
    yield from _contrast(view, node, was, now)


def _kept(pair: PagePair, view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    if was.generated != now.generated:
        yield Generated(node, was.generated, now.generated)
    if was.visible != now.visible:
        if was.kind or now.kind:
            yield Visibility(node, now.visible)
        return
    if was.kind != now.kind and "text" in (was.kind, now.kind):
        return  # its text came or went, which is a change of the text
    if was.kind and was.visible and was.in_view and (how := _impairment(pair, view, node, was, now)):
        yield Impaired(node, how)
    elif was.kind and was.visible and now.in_view > 16 and not was.in_view:
        yield Visibility(node, True)
    yield from _contrast(view, node, was, now)
    if (ratio := _link_ratio(pair, view, node, 1)) is not None and ratio < NON_TEXT:
        old = _link_ratio(pair, view, node, 0)
        if old is None or ratio < old - ROUNDING:
            yield LinkBlends(node, round(ratio, 2))


def _impairment(pair: PagePair, view: StateView, node: int, was: Look, now: Look) -> Impairment | None:
    old, new = view.pixels.get(node, (None, None))
    size = now.area / was.area
    if was.kind == "text":
        # A smaller font is a change of style. Letters that take far less room than their font would are squeezed.
        letters = max(len(pair.after.own_text(node)), 1) / max(len(pair.before.own_text(node)), 1)
        size /= letters * max(now.font_size / max(was.font_size, 1), 0.1) ** 2
    if (was.kind == "text" and now.font_size < SMALLEST_TEXT <= was.font_size) or size < (
        0.6 if was.kind == "text" else LEAST_SIZE
    ):
        return Impairment.SHRUNK if was.kind != "shape" or not now.area else None
    if size > 1 / LEAST_SIZE and pair.element(node).tag in ("img", "svg", "iframe", "object", "video", "canvas"):
        return Impairment.ENLARGED
    if now.in_view / now.area < LEAST_IN_VIEW * was.in_view / was.area:
        return Impairment.CLIPPED
    if now.piled and not was.piled:
        return Impairment.PILED
    if now.under is not None and was.under is None:
        return Impairment.COVERED
    if now.opacity < 0.75 * was.opacity and now.ink is None:
        return Impairment.FADED
    if old and new and old.reached and not new.reached and _is_operable(pair, node):
        return Impairment.UNCLICKABLE
    if old and new and (was.ink, was.ground) == (now.ink, now.ground):
        before, after = (contrast(rgb_of(one.extreme), rgb_of(one.ground)) for one in (old, new))
        if after < NON_TEXT and after - 1 < LEAST_SHARPNESS * (before - 1) and before > 1.5:
            return Impairment.FADED
    return None


def _is_operable(pair: PagePair, node: int) -> bool:
    around = (pair.after[number] for number in (node, *pair.above(node)))
    return any(
        one.tag in ("a", "button", "input", "select", "textarea", "summary") or "onclick" in one.attributes
        for one in around
    )


def _contrast(view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    old_pixels, new_pixels = view.pixels.get(node, (None, None))
    if not (was.ink and now.ink) or (
        (was.ink, was.ground) == (now.ink, now.ground)
        and required_contrast(was) >= required_contrast(now)
        and not (old_pixels and new_pixels)
    ):
        return
    if old_pixels and old_pixels == new_pixels and not was.plain and required_contrast(was) >= required_contrast(now):
        return  # what changed lies behind a picture
    old, new = contrast_of(was, old_pixels), contrast_of(now, new_pixels)
    on_screen = now.visible and now.in_view > 4
    if old is None or new is None:
        # Where the ground is the same picture, ink that moves away from the styles' ground is taken as no worse.
        styled = [contrast(rgb_of(look.ink or ""), rgb_of(look.ground)) for look in (was, now)]
        if on_screen and now.kind == "text" and (styled[1] < styled[0] or was.plain != now.plain):
            yield Blind(node, "its contrast on a picture or gradient was not measured")
    elif new < old - ROUNDING or (new < required_contrast(now) and old >= required_contrast(was)):
        required = 1 if view.kind == "disabled" else required_contrast(now)
        yield ContrastFell(node, round(old, 2), round(new, 2), required, on_screen)


def _link_ratio(pair: PagePair, view: StateView, node: int, side: int) -> float | None:
    """The contrast of a link with the running text around it. None if it is no such link, or has another sign."""
    tree = (pair.before, pair.after)[side]
    if view.kind not in ("", "window") or tree[node].tag != "a" or "href" not in tree[node].attributes:
        return None
    parent = tree.parent_of(node).number

    def own(name: str, number: int = node) -> str:
        return pair.style(number, name, view)[side] or ""

    if own("display") != "inline" or not own("color", parent) or len(tree.own_text(parent)) <= len(tree.text(node)):
        return None
    signs = ("text-decoration-line", "border-bottom-width", "font-weight", "font-style", "font-size")
    if any(own(name) != own(name, parent) for name in signs) or own("background-color") != "rgba(0, 0, 0, 0)":
        return None
    return contrast(rgb_of(own("color")), rgb_of(own("color", parent)))
