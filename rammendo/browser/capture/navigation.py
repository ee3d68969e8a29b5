"""Navigations as the page's own process announces them.

Their requests are reported by the browser's process, and on a busy machine that can be long after the page asked.
These events come in order with the answers to our calls, so none can be missed between two looks at the page.
"""

import time
from typing import Any

from playwright.async_api import CDPSession

# A navigation that nothing more is heard of for this long was cancelled, by a `beforeunload` handler or a policy.
PATIENCE = 5.0


class Navigations:
    def __init__(self, main_frame_id: str) -> None:
        self._main_frame_id = main_frame_id
        self._asked_at: dict[str, float] = {}
        # How many documents the top frame has shown.
        self.documents = 0

    async def listen(self, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", self._on_asked)
        session.on("Page.frameNavigated", self._on_arrived)
        for ended in ("Page.frameStoppedLoading", "Page.frameDetached"):
            session.on(ended, lambda event: self._end(event["frameId"]))
        await session.send("Page.enable")

    @property
    def under_way(self) -> bool:
        return any(time.monotonic() - asked_at < PATIENCE for asked_at in self._asked_at.values())

    def _on_asked(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab" and event["url"].startswith("http"):
            self._asked_at[event["frameId"]] = time.monotonic()

    def _on_arrived(self, event: dict[str, Any]) -> None:
        self._end(event["frame"]["id"])
        if event["frame"]["id"] == self._main_frame_id:
            self._asked_at.clear()
            self.documents += 1

    def _end(self, frame_id: str) -> None:
        self._asked_at.pop(frame_id, None)
