"""Reads real pixels: what is behind some text, whether the text shows, and whether an element was redrawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rammendo.browser.replay.evidence import Look
from rammendo.judge import thresholds
from rammendo.judge.observe.observation import Pixels
from rammendo.judge.observe.side import Side, State
from rammendo.model.colour import Colour, contrast, distance, rgb_of

if TYPE_CHECKING:
    from PIL.Image import Image

Photos = dict[int, tuple["Image", bool]]
LARGEST_SAMPLE = 60_000


async def photograph(side: Side, state: State, nodes: Sequence[int], most_shots: int) -> Photos:
    """Each shot takes all the elements that are in view with the first one that is still wanted."""
    found: Photos = {}
    waiting = list(nodes)
    for _ in range(most_shots):
        if not waiting:
            break
        await side.replay.show_in(state.environment)
        found |= await side.replay.pixels(side.frame, waiting, state.switches)
        waiting = [node for node in waiting[1:] if node not in found]
    return found


def read_pixels(image: "Image", reached: bool) -> Pixels:
    while image.width * image.height > LARGEST_SAMPLE:
        image = image.reduce(2)
    counted = [(count, Colour(*rgb)) for count, rgb in image.getcolors(LARGEST_SAMPLE) or []]  # type: ignore[misc]
    total = image.width * image.height
    most, ground = max(counted)
    # A picture or a gradient has no one colour, so the median stands for it.
    if most < thresholds.PLAIN_GROUND_SHARE * total:
        below = 0
        for count, ground in sorted(counted, key=lambda entry: entry[1].luminance):  # noqa: B007
            if (below := below + count) >= total / 2:
                break
    ends = (choose((colour for _, colour in counted), key=lambda colour: colour.luminance) for choose in (min, max))
    extreme = max(ends, key=lambda colour: contrast(colour, ground))
    return Pixels(ground.hex, extreme.hex, reached)


def redrawn(before: "Image", after: "Image") -> float:
    """The pixels that clearly differ, for each pixel of width. A line under a link gives about 1."""
    from PIL import ImageChops

    if abs(before.width - after.width) > 1:
        return float(after.height)
    return (
        sum(ImageChops.difference(before, after).convert("L").histogram()[thresholds.REDRAWN_PIXEL_DIFFERENCE :])
        / after.width
    )


def is_as_styled(look: Look, pixels: Pixels) -> bool:
    """Whether the pixels show the colours that the styles promise."""
    return distance(rgb_of(look.ground), rgb_of(pixels.ground)) <= thresholds.SAME_GROUND_DISTANCE and _ink_shows(
        look, pixels
    )


def _ink_shows(look: Look, pixels: Pixels) -> bool:
    ground = rgb_of(pixels.ground)
    return distance(rgb_of(pixels.extreme), ground) >= thresholds.LEAST_INK_SHARE * distance(
        rgb_of(look.ink or pixels.ground), ground
    )


def contrast_of(look: Look, pixels: Pixels | None) -> float | None:
    """Pixels overrule styles. None if there are none, and the styles do not tell."""
    if look.ink is None:
        return contrast(rgb_of(pixels.extreme), rgb_of(pixels.ground)) if pixels else None
    if look.kind not in ("text", "control"):
        pixels = None  # a shape fills its own box, so its pixels do not show its ground
    if pixels is None or is_as_styled(look, pixels):
        return contrast(rgb_of(look.ink), rgb_of(look.ground)) if look.plain or pixels else None
    drawn = look.ink if _ink_shows(look, pixels) or look.kind == "control" else pixels.extreme
    return contrast(rgb_of(drawn), rgb_of(pixels.ground))
