"""Changes to what can be seen, read and clicked, in every state. It does not matter by which means they came."""

from collections.abc import Iterator
from dataclasses import replace

from rammendo.browser.replay.evidence import Look
from rammendo.judge import thresholds
from rammendo.judge.observe.observation import Pixels, StateView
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

PICTURE_TAGS = ("img", "svg", "iframe", "object", "video", "canvas")


def required_contrast(look: Look) -> float:
    is_bold = look.font_weight >= thresholds.BOLD_WEIGHT
    is_large = look.font_size >= (thresholds.LARGE_BOLD_TEXT_PX if is_bold else thresholds.LARGE_TEXT_PX)
    return thresholds.TEXT_CONTRAST if look.kind in ("text", "control") and not is_large else thresholds.LOW_CONTRAST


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
    if view.kind in ("", "window") and view.overflow[1] > max(view.overflow[0], 0) + thresholds.OVERFLOW_SLACK_PX:
        yield Overflow(next(iter(pair.new)), view.overflow[1])


def _moved_text(view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    if was.visible != now.visible:
        yield Visibility(node, now.visible)
    elif now.visible and was.in_view and not now.in_view:
        yield Impaired(node, Impairment.CLIPPED)
    elif _is_too_small_now(was, now):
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
    elif was.kind and was.visible and now.in_view > thresholds.CLEARLY_SHOWN_AREA and not was.in_view:
        yield Visibility(node, True)
    yield from _contrast(view, node, was, now)
    if (ratio := _link_ratio(pair, view, node, 1)) is not None and ratio < thresholds.LOW_CONTRAST:
        old = _link_ratio(pair, view, node, 0)
        if old is None or ratio < old - thresholds.CONTRAST_NOISE:
            yield LinkBlends(node, ratio)


def _impairment(pair: PagePair, view: StateView, node: int, was: Look, now: Look) -> Impairment | None:
    old, new = view.pixels.get(node, (None, None))
    if _has_shrunk(pair, node, was, now):
        return Impairment.SHRUNK if was.kind != "shape" or not now.area else None
    if now.area > thresholds.MOST_PICTURE_GROWTH * was.area and pair.element(node).tag in PICTURE_TAGS:
        return Impairment.ENLARGED
    if now.in_view / now.area < thresholds.LEAST_IN_VIEW_SHARE * was.in_view / was.area:
        return Impairment.CLIPPED
    if now.piled and not was.piled:
        return Impairment.PILED
    if now.under is not None and was.under is None:
        return Impairment.COVERED
    if now.opacity < thresholds.LEAST_OPACITY_SHARE * was.opacity and now.ink is None:
        return Impairment.FADED
    if old and new and old.reached and not new.reached and _is_operable(pair, node):
        return Impairment.UNCLICKABLE
    if old and new and (was.ink, was.ground) == (now.ink, now.ground) and _is_blurred(old, new):
        return Impairment.FADED
    return None


def _is_too_small_now(was: Look, now: Look) -> bool:
    return now.font_size < thresholds.SMALLEST_TEXT_PX <= was.font_size


def _has_shrunk(pair: PagePair, node: int, was: Look, now: Look) -> bool:
    if was.kind != "text":
        return now.area < thresholds.LEAST_SIZE_SHARE * was.area
    # A smaller font is a change of style. Letters that take far less room than their font would are squeezed.
    letters = max(len(pair.after.own_text(node)), 1) / max(len(pair.before.own_text(node)), 1)
    font_scale = max(now.font_size, 1) / max(was.font_size, 1)
    expected_area = was.area * letters * font_scale**2
    return _is_too_small_now(was, now) or now.area < thresholds.LEAST_TEXT_SIZE_SHARE * expected_area


def _is_blurred(old: Pixels, new: Pixels) -> bool:
    """Whether the strongest pixel stands out far less than it did, though the styles give the same colours."""
    before, after = (contrast(rgb_of(one.extreme), rgb_of(one.ground)) for one in (old, new))
    is_much_fainter = after - 1 < thresholds.LEAST_SHARPNESS_SHARE * (before - 1)
    return before > thresholds.FAINT_CONTRAST and after < thresholds.LOW_CONTRAST and is_much_fainter


def _is_operable(pair: PagePair, node: int) -> bool:
    around = (pair.after[number] for number in (node, *pair.above(node)))
    return any(
        one.tag in ("a", "button", "input", "select", "textarea", "summary") or "onclick" in one.attributes
        for one in around
    )


def _contrast(view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    old_pixels, new_pixels = view.pixels.get(node, (None, None))
    if not (was.ink and now.ink):
        return
    needs_no_more = required_contrast(now) <= required_contrast(was)
    if needs_no_more and (was.ink, was.ground) == (now.ink, now.ground) and not (old_pixels and new_pixels):
        return
    if needs_no_more and old_pixels and old_pixels == new_pixels and not was.plain:
        return  # what changed lies behind a picture
    old, new = contrast_of(was, old_pixels), contrast_of(now, new_pixels)
    on_screen = now.visible and now.in_view > thresholds.ON_SCREEN_AREA
    if old is None or new is None:
        # Where the ground is the same picture, ink that moves away from the styles' ground is taken as no worse.
        styled = [contrast(rgb_of(look.ink or ""), rgb_of(look.ground)) for look in (was, now)]
        if on_screen and now.kind == "text" and (styled[1] < styled[0] or was.plain != now.plain):
            yield Blind(node, "its contrast on a picture or gradient was not measured")
    elif new < old - thresholds.CONTRAST_NOISE or (new < required_contrast(now) and old >= required_contrast(was)):
        required = 1 if view.kind == "disabled" else required_contrast(now)
        yield ContrastFell(node, old, new, required, on_screen)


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
