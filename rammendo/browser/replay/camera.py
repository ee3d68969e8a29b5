"""Takes the picture of an element that the replay has posed."""

import base64

from rammendo.browser.world import World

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
