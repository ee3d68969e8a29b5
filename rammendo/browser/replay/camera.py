"""Takes pictures of the elements that the replay has posed."""

import base64
import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rammendo.browser.world import World

if TYPE_CHECKING:
    from PIL.Image import Image

MARGIN = 48
SMALLEST = (440, 140)
LARGEST = (900, 480)
# The longer side of a picture that shows a whole image.
LARGEST_IMAGE = 1100
LONGEST_PAGE = 4000


async def photograph(world: World, whole: bool) -> bytes:
    """A `whole` subject is scaled down to fit. Any other that is too large is shown from its start."""
    session = world.session
    view = (await session.send("Page.getLayoutMetrics"))["cssVisualViewport"]
    quads = (await session.send("DOM.getContentQuads", await world.handle("subject")))["quads"] or [[0, 0]]
    clip, overflows = {"scale": 1.0}, False
    for axis, (start, length, room) in enumerate((("x", "width", "clientWidth"), ("y", "height", "clientHeight"))):
        edges = [edge for quad in quads for edge in quad[axis::2]]
        low, span = min(edges), max(edges) - min(edges)
        scrolled = view[f"page{start.upper()}"]
        size = min(max(span + 2 * MARGIN, SMALLEST[axis]), view[room], math.inf if whole else LARGEST[axis])
        # Centred if it fits, and else from its start.
        offset = max(min(low + (span - size) / 2, low - MARGIN / 4, view[room] - size), 0)
        if whole and span > view[room]:
            offset, size, overflows = max(low, -scrolled), span, True
        clip[start], clip[length] = round(scrolled + offset), round(size)
        clip["scale"] = min(clip["scale"], LARGEST_IMAGE / size)
    request = {"format": "webp", "quality": 75, "clip": clip, "captureBeyondViewport": overflows}
    return base64.b64decode((await session.send("Page.captureScreenshot", request))["data"])


async def photograph_page(world: World) -> bytes:
    """From its top, as far as LONGEST_PAGE."""
    metrics = await world.session.send("Page.getLayoutMetrics")
    width, height = metrics["cssLayoutViewport"]["clientWidth"], min(metrics["cssContentSize"]["height"], LONGEST_PAGE)
    clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": min(LARGEST[0] / width, 1)}
    request = {"format": "webp", "quality": 75, "clip": clip, "captureBeyondViewport": True}
    return base64.b64decode((await world.session.send("Page.captureScreenshot", request))["data"])


async def crops(world: World, boxes: Sequence[Sequence[float]], origin: Sequence[float]) -> "list[Image]":
    """The pixels of some boxes in the frame's window, where the posed element's corner is at `origin`."""
    from PIL import Image  # only a trial pays for the import

    session = world.session
    view = (await session.send("Page.getLayoutMetrics"))["cssLayoutViewport"]
    shift = [0.0, 0.0]
    if world.frame_id != (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]:
        quads = (await session.send("DOM.getContentQuads", await world.handle("subject")))["quads"] or [origin]
        shift = [min(edge for quad in quads for edge in quad[axis::2]) - origin[axis] for axis in (0, 1)]
    edges = [
        (round(x + shift[0]), round(y + shift[1]), round(x + shift[0] + width), round(y + shift[1] + height))
        for x, y, width, height in boxes
    ]
    left, top = (min(edge[side] for edge in edges) for side in (0, 1))
    width, height = max(edge[2] for edge in edges) - left, max(edge[3] for edge in edges) - top
    clip = {"x": left + view["pageX"], "y": top + view["pageY"], "width": width, "height": height, "scale": 1}
    shot = await session.send("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True, "clip": clip})
    image = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")
    scale = image.width / width  # a phone has several pixels to one of CSS
    return [
        image.crop(tuple(round((side - start) * scale) for side, start in zip(edge, (left, top) * 2, strict=True)))  # type: ignore[arg-type]
        for edge in edges
    ]
