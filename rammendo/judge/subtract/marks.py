"""What fades among the things that an element draws besides its content, the sign of its focus included."""

from collections.abc import Iterator

from rammendo.browser.replay.evidence import Look, Mark
from rammendo.checks import wcag
from rammendo.checks.wcag import required_of_text
from rammendo.judge import thresholds
from rammendo.judge.observe.marks import contrast_of_mark, fainter_parts
from rammendo.judge.observe.observation import StateView
from rammendo.judge.subtract.changes import Blind, Change, CueLost, Drawn, MarkFaded

DRAWN = {
    "placeholder": Drawn.PLACEHOLDER,
    "edge": Drawn.EDGE,
    "icon": Drawn.ICON,
    "::before icon": Drawn.ICON,
    "::after icon": Drawn.ICON,
    "::before text": Drawn.GENERATED_TEXT,
    "::after text": Drawn.GENERATED_TEXT,
}


def faded_marks(view: StateView, node: int, was: Look, now: Look) -> Iterator[Change]:
    if view.kind == "disabled":
        return
    for old, new in fainter_parts(was, now):
        ratios = contrast_of_mark(old), contrast_of_mark(new)
        change = MarkFaded(node, DRAWN[new.part], *ratios, _required(new), on_screen=now.seen)
        yield from _if_it_matters(change, old.plain and new.plain)


def focus_changes(view: StateView) -> Iterator[Change]:
    for node in view.cues_lost:
        signs = view.focus_signs.get(node)
        # A wrapper's ring is no part of the element, and still shows its focus.
        if not signs or signs[1].contrast < wcag.LOW_CONTRAST:
            yield CueLost(node, focus=view.kind == "focus")
    for node, (old, new) in view.focus_signs.items():
        if node in view.cues_lost:
            continue
        if old.by_shape:
            if new.contrast < thresholds.INVISIBLE_CONTRAST:
                yield CueLost(node, focus=True)
        else:
            ratios = old.contrast, new.contrast, wcag.LOW_CONTRAST
            is_redrawn = new.thickness not in (0, old.thickness)
            change = MarkFaded(node, Drawn.FOCUS_SIGN, *ratios, on_screen=True, is_redrawn=is_redrawn)
            yield from _if_it_matters(change, old.plain and new.plain)


def _required(mark: Mark) -> float:
    is_text = DRAWN[mark.part] in (Drawn.PLACEHOLDER, Drawn.GENERATED_TEXT)
    return required_of_text(mark.size, mark.weight) if is_text else wcag.LOW_CONTRAST


def _if_it_matters(change: MarkFaded, is_on_plain_ground: bool) -> Iterator[Change]:
    """A fall is no change if the mark still has its ratio, or lacked it and has lost too little to see."""
    if change.new >= change.required:
        return
    if change.old < change.required:
        is_line = change.drawn in (Drawn.EDGE, Drawn.FOCUS_SIGN)
        share = thresholds.LEAST_LINE_CONTRAST_SHARE if is_line else thresholds.LEAST_SHAPE_CONTRAST_SHARE
        if not change.on_screen or change.old < thresholds.MADE_OUT_CONTRAST or change.new >= share * change.old:
            return
    if is_on_plain_ground:
        yield change
    else:
        yield Blind(change.node, f"its {change.drawn.value} may have faded, on a picture or gradient")
