"""One frame of a page, frozen or running, that can be measured under other conditions than it was scanned in."""

import base64
import io
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from playwright.async_api import Page

from rammendo.browser.world import World

if TYPE_CHECKING:
    from PIL.Image import Image

# Chromium's own settings, in pixels.
DEFAULT_FONT_SIZES = {"standard": 16, "fixed": 13}


class Surface:
    """`world` must export `probe`. `settle` waits until the page has answered a change. Callers keep the deadline."""

    def __init__(self, tab: Page, world: World, settle: Callable[[], Awaitable[None]]) -> None:
        self._tab, self._world, self.settle = tab, world, settle

    async def probe(self, name: str, *args: Any) -> Any:
        """Calls one of the probes in probes.js."""
        return await self._world.call("probe", name, args)

    @property
    def window(self) -> tuple[int, int]:
        size = self._tab.viewport_size
        assert size  # every context is given one
        return size["width"], size["height"]

    async def screenshot(self) -> "Image":
        """The tab's window, with one pixel for each of CSS."""
        from PIL import Image  # only a run that looks at pixels pays for the import

        shot = await self._world.session.send("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True})
        image = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")
        view = (await self._world.session.send("Page.getLayoutMetrics"))["cssVisualViewport"]
        size = round(view["clientWidth"]), round(view["clientHeight"])
        return image if image.size == size else image.resize(size, Image.Resampling.NEAREST)

    async def corner(self) -> tuple[float, float]:
        """Where the frame's window starts in a screenshot."""
        return await self._world.corner()

    @asynccontextmanager
    async def kept_in_place(self) -> AsyncIterator[None]:
        """The focus and all scrolling are put back when the block ends."""
        await self.probe("notePlace")
        yield
        await self.probe("returnToPlace")

    @asynccontextmanager
    async def in_window(self, width: int, height: int) -> AsyncIterator[None]:
        before = self.window
        await self._resize(width, height)
        yield
        await self._resize(*before)

    @asynccontextmanager
    async def with_styles(self, css: str) -> AsyncIterator[None]:
        await self.probe("overrideStyles", css)
        yield
        await self.probe("overrideStyles", "")

    @asynccontextmanager
    async def with_larger_font(self, times: int) -> AsyncIterator[None]:
        """As when a visitor sets a larger font in the browser's settings."""
        await self._set_font(times)
        yield
        await self._set_font(1)

    async def _resize(self, width: int, height: int) -> None:
        await self._tab.set_viewport_size({"width": width, "height": height})
        await self.probe("nextFrame")
        await self.settle()

    async def _set_font(self, times: int) -> None:
        sizes = {name: size * times for name, size in DEFAULT_FONT_SIZES.items()}
        await self._world.session.send("Page.setFontSizes", {"fontSizes": sizes})
        await self.probe("nextFrame")
        await self.settle()
