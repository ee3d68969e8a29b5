"""Browser processes. Each lane has its own, so one that hangs or is killed costs one page and no other."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, Playwright
from playwright.async_api import Error as BrowserError

from rammendo import __version__
from rammendo.browser.driver import driver
from rammendo.browser.locate import may_sandbox
from rammendo.model.settings import View
from rammendo.util.errors import UsageError, first_line, suggestion
from rammendo.util.urls import LOCAL_DOMAIN

__all__ = ["BrowserError", "BrowserProcess", "Chromium", "chromium", "replay_flags", "scan_flags"]

AGENT = f"rammendo/{__version__}"
START_DEADLINE = 60
CLOSE_DEADLINE = 5
QUIET_FLAGS = ["--disable-quic", "--disable-gpu", "--no-pings", "--disable-domain-reliability"]
# A process serves one page, too briefly to repay the optimising compilers or a collector on threads of its own.
BRIEF_SCRIPTS = "--js-flags=--no-turbofan --no-maglev --single-threaded-gc"
# A scan ends before its garbage matters. A replay takes trial after trial, so its heap is kept near what is in use.
SCAN_SCRIPTS = f"{BRIEF_SCRIPTS} --min-semi-space-size=16 --initial-old-space-size=128"
REPLAY_SCRIPTS = f"{BRIEF_SCRIPTS} --max-semi-space-size=8 --heap-growing-percent=30"
# Or Chromium starts a spare process for each context, which is never used. Other sites' frames still get their own.
NO_SPARE_PROCESS = "--renderer-process-limit=1"
# A proxy, or WebRTC's own sockets, would get round the resolver.
CONFINED_FLAGS = [
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # for the headless shell
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",  # for the whole browser
]


def scan_flags(local_only: bool, folder_port: int | None = None, loopback_hosts: Iterable[str] = ()) -> list[str]:
    rules = [f"MAP *.{LOCAL_DOMAIN} 127.0.0.1:{folder_port}"] if folder_port else []
    if local_only:
        # Exclusions beat every mapping, so names under .localhost are mapped rather than excluded.
        addresses = {host for host in loopback_hosts if not host.endswith(".localhost")}
        rules += ["MAP *.localhost 127.0.0.1", "MAP * ~NOTFOUND"]
        rules += [f"EXCLUDE {host}" for host in sorted({"localhost", "127.0.0.?", "::1", *addresses})]
    # Without a process for each site, a busy third-party frame blocks the page around it.
    flags = ["--site-per-process", NO_SPARE_PROCESS, SCAN_SCRIPTS, *(CONFINED_FLAGS if local_only else [])]
    return [*flags, f"--host-resolver-rules={', '.join(rules)}"] if rules else flags


def replay_flags() -> list[str]:
    # A replay's frames share one process and one interceptor. Its scripts may run, so no host is ever within reach.
    confined = ["--disable-site-isolation-trials", "--host-resolver-rules=MAP * ~NOTFOUND", *CONFINED_FLAGS]
    return [*confined, REPLAY_SCRIPTS, "--disable-smooth-scrolling"]


class Chromium:
    def __init__(self, playwright: Playwright, executable: str) -> None:
        self.playwright, self.executable = playwright, executable
        self.sandboxed = may_sandbox()

    @property
    def lost_sandbox(self) -> bool:
        return not self.sandboxed

    async def launch(self, flags: list[str], headless: bool = True) -> Browser:
        sandboxed = self.sandboxed
        try:
            return await self.playwright.chromium.launch(
                executable_path=self.executable,
                args=[*QUIET_FLAGS, *flags],
                headless=headless,
                chromium_sandbox=sandboxed,
                handle_sigint=False,
                handle_sigterm=False,
                timeout=START_DEADLINE * 1000,
            )
        except BrowserError as error:
            if not (sandboxed and "sandbox" in str(error).lower()):
                raise
            self.sandboxed = False
            return await self.launch(flags, headless)

    def context_options(self, view: View) -> dict[str, Any]:
        options: dict[str, Any] = {"viewport": {"width": view.width, "height": view.height}}
        if view.device:
            devices = self.playwright.devices
            if view.device not in devices:
                raise UsageError(f"Unknown device {view.device!r}.{suggestion(view.device, devices)}")
            options = {name: value for name, value in devices[view.device].items() if name != "default_browser_type"}
        return {**options, "color_scheme": view.color_scheme, "locale": view.locale}


@asynccontextmanager
async def chromium(executable: str) -> AsyncIterator[Chromium]:
    async with driver() as starting:
        # Playwright leaves its driver running if it is cancelled while that starts.
        yield Chromium(await asyncio.shield(starting), executable)


class BrowserProcess:
    def __init__(self, owner: Chromium, flags: list[str]) -> None:
        self._owner, self.flags = owner, flags
        self._browser: Browser | None = None
        self._agent = ""
        self.process_group: int | None = None

    async def browser(self) -> Browser:
        if self._browser and self._browser.is_connected():
            return self._browser
        await self.close()
        browser = self._browser = await self._owner.launch(self.flags)
        async with self.while_alive(START_DEADLINE):
            session = await browser.new_browser_cdp_session()
            self._agent = (await session.send("Browser.getVersion"))["userAgent"]
            processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        if hasattr(os, "getpgid"):
            with suppress(ProcessLookupError):
                group = os.getpgid(next(process["id"] for process in processes if process["type"] == "browser"))
                self.process_group = group if group != os.getpgrp() else None
        return browser

    async def version(self) -> str:
        """Also the first start, where a failure is the user's set-up and not a page's."""
        try:
            return (await self.browser()).version
        except (BrowserError, TimeoutError) as error:
            raise UsageError(f"The browser {self._owner.executable} did not start: {first_line(error)}") from error

    @property
    def alive(self) -> bool:
        return bool(self._browser and self._browser.is_connected())

    async def responds(self) -> bool:
        """Unlike `alive`, this also finds out that the browser hangs, or that Playwright's driver has died."""
        if not self._browser:
            return False
        try:
            async with self.while_alive(CLOSE_DEADLINE):
                await (await self._browser.new_browser_cdp_session()).detach()
        except Exception:  # a dead driver raises a bare Exception
            return False
        return True

    @asynccontextmanager
    async def while_alive(self, seconds: float) -> AsyncIterator[None]:
        """A time limit that also ends when the browser dies, because some calls to a dead browser never return."""
        browser = self._browser
        async with asyncio.timeout(seconds if self.alive else 0) as limit:

            def expire(_: Browser) -> None:
                if not limit.expired():
                    limit.reschedule(0)

            if browser:
                browser.on("disconnected", expire)
            try:
                yield
            finally:
                if browser:
                    browser.remove_listener("disconnected", expire)

    @asynccontextmanager
    async def context(self, view: View, agent_suffix: str = "", **extra: Any) -> AsyncIterator[BrowserContext]:
        browser = await self.browser()
        options = self._owner.context_options(view)
        options["user_agent"] = f"{options.get('user_agent', self._agent)} {AGENT} {agent_suffix}".strip()
        try:
            async with self.while_alive(START_DEADLINE):
                context = await browser.new_context(service_workers="block", accept_downloads=False, **options, **extra)
        except TimeoutError:
            await self.close()
            raise
        try:
            yield context
        finally:
            try:
                async with asyncio.timeout(CLOSE_DEADLINE):
                    await context.close()
            except (BrowserError, TimeoutError):
                await self.close()  # the next page gets a new browser

    async def close(self) -> None:
        browser, group = self._browser, self.process_group
        self._browser = self.process_group = None
        if group:
            # Nothing in the browser is worth saving, and a hung one would not close when asked.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
        if browser:
            with suppress(BrowserError, TimeoutError):
                async with asyncio.timeout(CLOSE_DEADLINE):
                    await browser.close()
