"""The contrast of what an element draws besides its content."""

from collections.abc import Iterable, Iterator

from rammendo.browser.replay.evidence import Look, Mark, Part
from rammendo.judge.thresholds import CONTRAST_NOISE
from rammendo.model.colour import contrast, rgb_of


def contrast_of_mark(mark: Mark) -> float:
    return contrast(rgb_of(mark.ink), rgb_of(mark.ground))


def clearest(marks: Iterable[Mark]) -> Mark | None:
    return max(marks, key=contrast_of_mark, default=None)


def lines_of(look: Look) -> list[Mark]:
    return [mark for mark in look.marks if mark.part == "line"]


def fainter_parts(was: Look, now: Look) -> Iterator[tuple[Mark, Mark]]:
    """Before and after. A part that is drawn in several ways, as an edge may be, is as clear as the clearest of them.

    A line means nothing by itself. It counts as a field's edge, as a sign of the focus, or as what sets an item apart.
    """
    if was.marks == now.marks:
        return
    parts: set[Part] = {mark.part for mark in was.marks} - {"line"}
    for part in sorted(parts):
        old, new = (clearest(mark for mark in look.marks if mark.part == part) for look in (was, now))
        if old and new and contrast_of_mark(new) < contrast_of_mark(old) - CONTRAST_NOISE:
            yield old, new
