"""Takes pictures of the elements that the replay has posed."""

import base64
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rammendo.browser.world import World

if TYPE_CHECKING:
    from PIL.Image import Image

MARGIN = 48
SMALLEST = (440, 140)
LARGEST = (900, 480)


async def photograph(world: World) -> bytes:
    session = world.session
    view = (await session.send("Page.getLayoutMetrics"))["cssVisualViewport"]
    quads = (await session.send("DOM.getContentQuads", await world.handle("subject")))["quads"] or [[0, 0]]
    clip = {"scale": 1.0}
    for axis, (start, length, room) in enumerate((("x", "width", "clientWidth"), ("y", "height", "clientHeight"))):
        edges = [edge for quad in quads for edge in quad[axis::2]]
        low, span = min(edges), max(edges) - min(edges)
        size = min(max(span + 2 * MARGIN, SMALLEST[axis]), LARGEST[axis], view[room])
        # Centred if it fits, and else from its start.
        offset = min(low + (span - size) / 2, low - MARGIN / 4)
        clip[start] = round(view[f"page{start.upper()}"] + max(min(offset, view[room] - size), 0))
        clip[length] = round(size)
    shot = await session.send("Page.captureScreenshot", {"format": "webp", "quality": 75, "clip": clip})
    return base64.b64decode(shot["data"])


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
