"""Changes to what can be seen, read and clicked, in every state. It does not matter by which means they came."""

from collections.abc import Iterator
from dataclasses import replace

from rammendo.browser.replay.evidence import Look, Scrolling
from rammendo.checks import wcag
from rammendo.checks.wcag import required_of_text
from rammendo.judge import thresholds
from rammendo.judge.observe.observation import Pixels, StateView
from rammendo.judge.observe.pixels import contrast_of
from rammendo.judge.subtract.changes import (
    BlankScroll,
    Blind,
    Change,
    ContrastFell,
    Generated,
    Impaired,
    Impairment,
    LinkBlends,
    Overflow,
    Reflow,
    ScrollLocked,
    Visibility,
)
from rammendo.judge.subtract.marks import faded_marks, focus_changes
from rammendo.judge.subtract.pair import PagePair
from rammendo.model.colour import contrast, rgb_of

PICTURE_TAGS = ("img", "svg", "iframe", "object", "video", "canvas")


def required_contrast(look: Look) -> float:
    is_text = look.kind in ("text", "control")
    return required_of_text(look.font_size, look.font_weight) if is_text else wcag.LOW_CONTRAST


def changes(pair: PagePair) -> Iterator[Change]:
    met = set()
    for view in pair.states:
        for change in _in_state(pair, view):
            if change not in met:
                met.add(change)
                yield replace(change, state=view.label)


def _in_state(pair: PagePair, view: StateView) -> Iterator[Change]:
    for node, (was, now) in view.looks.items():
        if now and not was and node in pair.heirs:
            was = view.looks.get(pair.heirs[node], (None, None))[0]
            yield from _moved_text(view, node, was, now) if was else ()
        elif was and now:
            yield from _kept(pair, view, node, was, now)
    yield from focus_changes(view)
    if view.moved and (view is pair.rest or not pair.rest.moved):
        yield Reflow(view.moved[0], len(view.moved))
    if view.kind in ("", "window") and view.overflow[1] > max(view.overflow[0], 0) + thresholds.OVERFLOW_SLACK_PX:
        yield Overflow(next(iter(pair.new)), view.overflow[1])
    if view.scrolling and not view.environment.media:
        yield from _scrolling(next(iter(pair.new)), *view.scrolling)


def _scrolling(root: int, was: Scrolling, now: Scrolling) -> Iterator[Change]:
    further_down = min(now.down - was.down, now.blank_down - was.blank_down)
    further_sideways = min(now.sideways - was.sideways, now.blank_sideways - was.blank_sideways)
    if (blank := max(further_down, further_sideways)) >= thresholds.LONG_BLANK_PX:
        yield BlankScroll(root, blank)
    if not was.out_of_reach and now.out_of_reach > thresholds.OVERFLOW_SLACK_PX:
        yield ScrollLocked(root, now.out_of_reach)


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
            yield Visibility(node, now.visible, was.seen)
        return
    if was.kind != now.kind and "text" in (was.kind, now.kind):
        return  # its text came or went, which is a change of the text
    if was.kind and was.seen and (how := _impairment(pair, view, node, was, now)):
        yield Impaired(node, how)
    elif was.seen and now.under not in (None, was.under) and now.kind != "picture":
        yield Blind(node, "it was not measured whether something covers it")
    elif was.kind and was.visible and now.in_view > thresholds.CLEARLY_SHOWN_AREA and not was.in_view:
        yield Visibility(node, True)
    yield from _contrast(view, node, was, now)
    yield from faded_marks(view, node, was, now)
    if (ratio := _link_ratio(pair, view, node, 1)) is not None and ratio < wcag.LOW_CONTRAST:
        old = _link_ratio(pair, view, node, 0)
        if old is None or ratio < old - thresholds.CONTRAST_NOISE:
            yield LinkBlends(node, ratio)


def _impairment(pair: PagePair, view: StateView, node: int, was: Look, now: Look) -> Impairment | None:
    old, new = view.pixels.get(node, (None, None))
    is_much_smaller = _is_much_smaller(pair, node, was, now)
    if not now.area or _is_too_small_now(was, now) or (is_much_smaller and _is_tiny(pair, node, now)):
        return Impairment.SHRUNK
    if now.in_view / now.area < thresholds.LEAST_IN_VIEW_SHARE * was.in_view / was.area:
        return Impairment.CLIPPED
    if _is_newly_cut_off(was, now) and not _has_whole_text_in_title(pair, node):
        return Impairment.CUT_OFF
    if now.piled and not was.piled:
        return Impairment.PILED
    if now.covered:
        return Impairment.COVERED
    if now.opacity < thresholds.LEAST_OPACITY_SHARE * was.opacity and now.ink is None and not _is_drawn_by_marks(now):
        return Impairment.FADED
    if old and new and old.reached and not new.reached and _is_operable(pair, node):
        return Impairment.UNCLICKABLE
    if old and new and (was.ink, was.ground, was.marks) == (now.ink, now.ground, now.marks) and _is_blurred(old, new):
        return Impairment.FADED
    if now.area > thresholds.MOST_PICTURE_GROWTH * was.area and pair.element(node).tag in PICTURE_TAGS:
        return Impairment.ENLARGED
    return Impairment.REDUCED if is_much_smaller else None


def _is_newly_cut_off(was: Look, now: Look) -> bool:
    least = thresholds.LEAST_CUT_OFF_EM * now.font_size
    return was.cut_off < least <= now.cut_off - was.cut_off


def _has_whole_text_in_title(pair: PagePair, node: int) -> bool:
    titles = (pair.after[number].attributes.get("title", "") for number in (node, *pair.above(node)))
    return any(pair.after.own_text(node) in title for title in titles)


def _is_drawn_by_marks(look: Look) -> bool:
    """Such as an icon of a font, whose contrast says whether it has faded."""
    return any(mark.part.endswith(("icon", "text")) for mark in look.marks)


def _is_too_small_now(was: Look, now: Look) -> bool:
    has_letters = was.kind in ("text", "control")
    return has_letters and now.font_size < thresholds.SMALLEST_TEXT_PX <= was.font_size


def _is_tiny(pair: PagePair, node: int, look: Look) -> bool:
    if look.kind == "text":
        return look.area < thresholds.SMALLEST_LETTER_AREA * len(pair.after.own_text(node))
    least = thresholds.SMALLEST_CONTROL_PX if look.kind == "control" else thresholds.SMALLEST_PICTURE_PX
    return min(look.box[2:]) < least if any(look.box) else look.area < least**2


def _is_much_smaller(pair: PagePair, node: int, was: Look, now: Look) -> bool:
    if was.kind != "text":
        return was.kind != "shape" and now.area < thresholds.LEAST_SIZE_SHARE * was.area
    # A smaller font is a change of style. Letters that take far less room than their font would are squeezed.
    letters = max(len(pair.after.own_text(node)), 1) / max(len(pair.before.own_text(node)), 1)
    font_scale = max(now.font_size, 1) / max(was.font_size, 1)
    expected_area = was.area * letters * font_scale**2
    return now.area < thresholds.LEAST_TEXT_SIZE_SHARE * expected_area


def _is_blurred(old: Pixels, new: Pixels) -> bool:
    """Whether the strongest pixel stands out far less than it did, though the styles give the same colours."""
    before, after = (contrast(rgb_of(one.extreme), rgb_of(one.ground)) for one in (old, new))
    is_much_fainter = after - 1 < thresholds.LEAST_SHARPNESS_SHARE * (before - 1)
    return before > thresholds.FAINT_CONTRAST and after < wcag.LOW_CONTRAST and is_much_fainter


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
    if old is None or new is None:
        # Where the ground is the same picture, ink that moves away from the styles' ground is taken as no worse.
        styled = [contrast(rgb_of(look.ink or ""), rgb_of(look.ground)) for look in (was, now)]
        if now.seen and now.kind == "text" and (styled[1] < styled[0] or was.plain != now.plain):
            yield Blind(node, "its contrast on a picture or gradient was not measured")
    elif new < old - thresholds.CONTRAST_NOISE or (new < required_contrast(now) and old >= required_contrast(was)):
        required = 1 if view.kind == "disabled" else required_contrast(now)
        yield ContrastFell(node, old, new, required, now.seen)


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
