"""Calls matching.js. One browser serves the whole process, and starts when it is first needed."""

import atexit
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson

from rammendo.browser.locate import find_browser, may_sandbox
from rammendo.browser.matching.pipe import BrowserGone, PipedBrowser
from rammendo.browser.scripts import bundle, checked
from rammendo.util.errors import UsageError

# Enough for the pages and sheets on which one colour is planned.
MOST_KEPT = 120
# Arguments cross as JSON text, which is far faster than a structure.
CALL = """function (name, ...given) {
  return this[name](...given.map((one) => (typeof one === "string" ? JSON.parse(one) : one)));
}"""


@dataclass(frozen=True, eq=False)
class Kept:
    """An argument that the browser makes once, with the export `maker`, and keeps for later calls."""

    maker: str
    source: Callable[[], object]


class _Tab:
    def __init__(self, browser: PipedBrowser) -> None:
        self.browser = browser
        # Each one's object id, the one that was used last at the end.
        self._kept: dict[Kept, str] = {}

    @cached_property
    def _exports(self) -> str:
        """The module's object id."""
        return str(checked(self.browser.send("Runtime.evaluate", {"expression": bundle("matching")}))["objectId"])

    def call(self, name: str, *arguments: object) -> dict[str, Any]:
        given = [{"value": name}, *map(self._argument, arguments)]
        request = {"objectId": self._exports, "functionDeclaration": CALL, "arguments": given}
        return checked(self.browser.send("Runtime.callFunctionOn", request))

    def _argument(self, argument: object) -> dict[str, str]:
        if not isinstance(argument, Kept):
            return {"value": orjson.dumps(argument).decode()}
        if argument in self._kept:
            self._kept[argument] = self._kept.pop(argument)
        else:
            self._kept[argument] = self.call(argument.maker, argument.source())["objectId"]
        if len(self._kept) > MOST_KEPT:
            self.browser.send("Runtime.releaseObject", {"objectId": self._kept.pop(next(iter(self._kept)))})
        return {"objectId": self._kept[argument]}


class MatchingBrowser:
    def __init__(self) -> None:
        # What --browser names.
        self.setting: str | None = None
        self._sandboxed = may_sandbox()
        self._tab: _Tab | None = None
        self._lock = threading.RLock()
        atexit.register(self.close)

    def start(self) -> _Tab:
        """It does not wait for the browser, so it can be called ahead of need."""
        with self._lock:
            self._tab = self._tab or _Tab(PipedBrowser(find_browser(self.setting).path, self._sandboxed))
            return self._tab

    def ask(self, name: str, *arguments: object) -> Any:
        """Calls an export that returns JSON text. If the browser is lost, a new one is asked, once."""
        with self._lock:
            try:
                return self._ask(name, arguments)
            except UsageError:
                return self._ask(name, arguments)

    def _ask(self, name: str, arguments: tuple[object, ...]) -> Any:
        tab = self.start()
        try:
            return orjson.loads(tab.call(name, *arguments)["value"])
        except BrowserGone as error:
            self._sandboxed &= tab.browser.has_answered  # some machines allow no sandbox
            self.close()
            raise UsageError(f"The browser that matches style rules failed: {error}.") from error

    def close(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            tab.browser.close()


MATCHING = MatchingBrowser()
