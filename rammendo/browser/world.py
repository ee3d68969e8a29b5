"""Isolated worlds: our scripts see a frame's DOM, but none of the built-ins that the page may have replaced."""

import asyncio
from typing import Any

import orjson
from playwright.async_api import CDPSession, Frame, Page
from playwright.async_api import Error as BrowserError

from rammendo.browser.scripts import bundle, checked, with_prelude

CALL = "function (name, args) { return this[name](...JSON.parse(args)); }"


class World:
    """One of our modules, loaded into one frame. No call has a time limit: callers keep the deadline."""

    def __init__(self, session: CDPSession, frame_id: str, exports: str) -> None:
        self.session, self.frame_id, self._exports = session, frame_id, exports

    @classmethod
    async def open(cls, session: CDPSession, frame_id: str, module: str, axe: str | None = None) -> "World":
        created = await session.send("Page.createIsolatedWorld", {"frameId": frame_id, "worldName": module})
        where = {"contextId": created["executionContextId"]}
        if axe:
            checked(await session.send("Runtime.evaluate", {"expression": with_prelude(axe), **where}))
        exports = checked(await session.send("Runtime.evaluate", {"expression": bundle(module), **where}))
        return cls(session, frame_id, exports["objectId"])

    async def _invoke(self, name: str, args: tuple[Any, ...], **options: Any) -> dict[str, Any]:
        request = {
            "objectId": self._exports,
            "functionDeclaration": CALL,
            "arguments": [{"value": name}, {"value": orjson.dumps(args).decode()}],
            "awaitPromise": True,
            **options,
        }
        return checked(await self.session.send("Runtime.callFunctionOn", request))

    async def call(self, name: str, *args: Any) -> Any:
        """Calls an export that returns JSON text. One string crosses far faster than a structure."""
        return orjson.loads((await self._invoke(name, args)).get("value", "null"))

    async def handle(self, name: str, *args: Any) -> dict[str, str]:
        """Calls an export that returns an element, and gives the argument by which CDP commands name it."""
        return {"objectId": (await self._invoke(name, args))["objectId"]}

    async def backend_ids(self, name: str, *args: Any) -> list[int]:
        """Calls an export that returns a list of nodes, and gives the ids by which CDP reports them."""
        shallow = {"serialization": "deep", "maxDepth": 1, "additionalParameters": {"maxNodeDepth": 0}}
        listed = (await self._invoke(name, args, serializationOptions=shallow))["deepSerializedValue"]["value"]
        return [node["value"]["backendNodeId"] for node in listed]

    async def corner(self) -> tuple[float, float]:
        """Where the frame's window starts in the tab's."""
        if self.frame_id == await _target_id(self.session):
            return 0, 0
        owner = await self.session.send("DOM.getFrameOwner", {"frameId": self.frame_id})
        box = await self.session.send("DOM.getBoxModel", {"backendNodeId": owner["backendNodeId"]})
        return box["model"]["content"][0], box["model"]["content"][1]

    async def describe(self, node: int) -> dict[str, Any]:
        """What the browser knows of an element, such as the id of the frame that it holds."""
        return dict((await self.session.send("DOM.describeNode", await self.handle("element", node)))["node"])


class Sessions:
    """The CDP sessions of a page. A frame in another process has one of its own."""

    def __init__(self, page: Page, main: CDPSession, main_frame_id: str) -> None:
        self.page, self.main, self.main_frame_id = page, main, main_frame_id
        self._remote: dict[str, CDPSession] = {}
        self._asked: dict[Frame, str] = {}

    @classmethod
    async def attach(cls, page: Page) -> "Sessions":
        main = await page.context.new_cdp_session(page)
        await _move_from_under_pointer(main)
        return cls(page, main, await _target_id(main))

    async def remote(self) -> dict[str, CDPSession]:
        """By frame id. Attaching needs only the browser's process, so a busy frame cannot stall it."""
        fresh = [frame for frame in self.page.frames if frame.parent_frame and self._asked.get(frame) != frame.url]
        await asyncio.gather(*map(self._attach_frame, fresh))
        return self._remote

    async def _attach_frame(self, frame: Frame) -> None:
        self._asked[frame] = frame.url
        try:
            session = await self.page.context.new_cdp_session(frame)
            self._remote[await _target_id(session)] = session
        except BrowserError:
            return  # it shares its parent's session, or it has gone

    async def open_child(self, parent: CDPSession, frame_id: str, module: str, axe: str | None = None) -> World:
        try:
            return await World.open(parent, frame_id, module, axe)
        except BrowserError:
            if frame_id not in await self.remote():
                raise
            return await World.open(self._remote[frame_id], frame_id, module, axe)


async def _move_from_under_pointer(session: CDPSession) -> None:
    """Even a headless browser has a pointer. It rests in the screen's corner, and would hover what a page has there."""
    window = (await session.send("Browser.getWindowForTarget"))["windowId"]
    await session.send("Browser.setWindowBounds", {"windowId": window, "bounds": {"left": 100, "top": 100}})


async def _target_id(session: CDPSession) -> str:
    return str((await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"])
