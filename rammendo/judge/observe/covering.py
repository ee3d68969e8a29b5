"""Finds out from pixels whether something is covered. Boxes that overlap only raise the question."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rammendo.browser.replay.evidence import Look
from rammendo.judge import thresholds
from rammendo.judge.observe.side import Side, State

if TYPE_CHECKING:
    from PIL.Image import Image

LookPairs = dict[int, tuple[Look | None, Look | None]]


class CoverTest:
    """An element draws the pixels that change when it is made invisible."""

    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self._tests_left = thresholds.MOST_COVER_TESTS

    async def settled(self, state: State, looks: LookPairs, whole_pages: Sequence[Mapping[int, Look]]) -> LookPairs:
        """The looks, with `covered` set where the pixels show it, and a new `under` taken back where they do not."""
        seen = {node: (was, now) for node, (was, now) in looks.items() if was and now and was.seen}
        at_stake = [node for node, (was, now) in seen.items() if was.under is not None and not now.seen]
        found: LookPairs = {
            node: (seen[node][0]._replace(covered=True), seen[node][1]) for node in await self._buried(state, at_stake)
        }
        for node, (was, now) in seen.items():
            if not now.seen or now.under in (None, was.under) or now.kind == "picture" or not self._tests_left:
                continue
            self._tests_left -= 1
            is_covered = await _is_covered(self._after, state, node, whole_pages[1])
            was_covered = is_covered and await _is_covered(self._before, state, node, whole_pages[0])
            found[node] = was._replace(covered=was_covered), now._replace(covered=is_covered, under=was.under)
        return looks | found

    async def _buried(self, state: State, nodes: list[int]) -> list[int]:
        """Those that drew nothing at all on the first page."""
        found, waiting = [], nodes
        for _ in range(thresholds.SHOTS_AT_REST):
            if not waiting:
                break
            shown, blanked = [await _photos(self._before, state, waiting, without) for without in ((), nodes)]
            found += [node for node in shown.keys() & blanked if not _count(_difference(shown[node], blanked[node]))]
            waiting = [node for node in waiting[1:] if node not in shown]
        return found


async def _is_covered(side: Side, state: State, node: int, looks: Mapping[int, Look]) -> bool:
    """Whether the element over it blots out its ink, or writes other text into it."""
    from PIL import ImageChops

    if (cover := looks[node].under) is None:
        return False
    photos = [await _photos(side, state, [node], without) for without in ((), (node,), (cover,), (node, cover))]
    if not all(photos):
        return False
    both, cover_alone, alone, neither = (one[node] for one in photos)
    ink, ink_left = _difference(alone, neither), _difference(both, cover_alone)
    if not _count(ink_left):
        return True
    dimmed = ImageChops.subtract(ink, ink_left.point(lambda level: level / thresholds.LEAST_UNCOVERED_SHARE))
    spoilt = _count(dimmed)
    if looks[cover].kind == "text":
        spoilt = max(spoilt, _count(_difference(cover_alone, neither)))
    # The square of the font's size is about the ink of five letters.
    return spoilt > min(thresholds.MOST_COVERED_SHARE * _count(ink), looks[node].font_size ** 2)


async def _photos(side: Side, state: State, nodes: Sequence[int], without: Sequence[int]) -> "dict[int, Image]":
    await side.replay.show_in(state.environment)
    photos = await side.replay.pixels(side.frame, nodes, state.switches, without)
    return {node: image for node, (image, _) in photos.items()}


def _difference(one: "Image", other: "Image") -> "Image":
    from PIL import ImageChops

    return ImageChops.difference(one, other).convert("L")


def _count(difference: "Image") -> int:
    return sum(difference.histogram()[thresholds.SAME_GROUND_DISTANCE + 1 :])
