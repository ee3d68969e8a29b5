"""The browser profile in which live pages are loaded.

A lane keeps its profile and tab from one page of a site to the next, since a warm renderer and cache save much work.
No page may change the next. So the profile is wiped in between, and is dropped where a wipe could miss something.
"""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as BrowserError

from rammendo.browser.capture.responses import KnownFiles
from rammendo.browser.capture.traffic import Traffic
from rammendo.browser.scripts import ScriptError, bundle
from rammendo.browser.session import START_DEADLINE, BrowserProcess
from rammendo.browser.world import Sessions, World
from rammendo.model.settings import View

# The renderer and Playwright both keep something of each page, so memory would grow without this.
MOST_PAGES = 25
WIPE_DEADLINE = 3


@dataclass(frozen=True)
class ProfileSettings:
    view: View
    agent_suffix: str
    insecure: bool
    # Playwright's storage state.
    login: dict[str, Any] | None
    # Pages with equal settings may share a profile. None gives the page one of its own.
    shared_by: Hashable | None


@dataclass
class Profile:
    settings: ProfileSettings
    page: Page
    closing: AsyncExitStack
    files: KnownFiles = field(default_factory=dict)
    pages: int = 0


@dataclass(frozen=True)
class BlankTab:
    """A tab that is ready for one page."""

    sessions: Sessions
    traffic: Traffic
    files: KnownFiles


class Profiles:
    def __init__(self, process: BrowserProcess) -> None:
        self.process = process
        self._kept: Profile | None = None

    @asynccontextmanager
    async def tab(self, settings: ProfileSettings) -> AsyncIterator[BlankTab]:
        """The profile is kept only if the block ends without an error."""
        if self._kept and (self._kept.settings != settings or not self.process.alive):
            await self._drop()
        profile = self._kept = self._kept or await self._open(settings)
        is_clean = False
        try:
            async with self.process.while_alive(START_DEADLINE):
                sessions = await Sessions.attach(profile.page)
            with Traffic(profile.page) as traffic:
                yield BlankTab(sessions, traffic, profile.files)
                profile.pages += 1
                if settings.shared_by is not None and profile.pages < MOST_PAGES:
                    is_clean = await self._wipe(sessions, traffic)
        finally:
            if not is_clean:
                await self._drop()

    async def close(self) -> None:
        await self.process.close()
        await self._drop()

    async def _open(self, settings: ProfileSettings) -> Profile:
        options = {"storage_state": settings.login, "ignore_https_errors": settings.insecure}
        async with AsyncExitStack() as closing:
            context = await closing.enter_async_context(
                self.process.context(settings.view, settings.agent_suffix, **options)
            )
            async with self.process.while_alive(START_DEADLINE):
                await context.add_init_script(f"{bundle('watch')}.watch(); {bundle('internals')}.serveInternals()")
                await context.add_init_script(f"{bundle('source-hints')}.serveSourceHints()")
                page = await context.new_page()
            return Profile(settings, page, closing.pop_all())

    async def _drop(self) -> None:
        profile, self._kept = self._kept, None
        if profile:
            await profile.closing.aclose()

    async def _wipe(self, sessions: Sessions, traffic: Traffic) -> bool:
        """False if the page may have left something behind."""
        session = sessions.main
        try:
            async with self.process.while_alive(WIPE_DEADLINE):
                # From here on no handler of the page's runs, not even as it is unloaded.
                await session.send("Emulation.setScriptExecutionDisabled", {"value": True})
                if not await _kept_to_itself(session, traffic):
                    return False
                await _leave_for_blank_page(sessions)
                [origin] = traffic.origins
                await asyncio.gather(
                    session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}),
                    sessions.page.context.clear_cookies(),
                    session.send("Page.resetNavigationHistory"),
                    session.send("Emulation.setScriptExecutionDisabled", {"value": False}),
                    # This empties the renderer's own cache. A sheet in it brings along the fonts that it last needed.
                    session.send("Network.setCacheDisabled", {"cacheDisabled": True}),
                    session.send("Network.setCacheDisabled", {"cacheDisabled": False}),
                )
                if traffic.may_have_cached_data:
                    await session.send("Network.clearBrowserCache")
                await session.detach()
        except (BrowserError, ScriptError, TimeoutError):
            return False
        return True


async def _kept_to_itself(session: CDPSession, traffic: Traffic) -> bool:
    """Another origin has storage of its own. A worker, a popup or a late answer could still write after the wipe."""
    own = (await session.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
    targets = (await session.send("Target.getTargets"))["targetInfos"]
    has_company = sum(target.get("browserContextId") == own for target in targets) > 1
    return len(traffic.origins) == 1 and not (has_company or traffic.opened_popup or traffic.unanswered)


async def _leave_for_blank_page(sessions: Sessions) -> None:
    """The blank page inherits the origin and the renderer, so it can clear what belongs to the tab."""
    arrived = asyncio.Event()
    sessions.main.on("Page.frameNavigated", lambda event: None if "parentId" in event["frame"] else arrived.set())
    await (await World.open(sessions.main, sessions.main_frame_id, "wipe")).call("leave")
    await arrived.wait()
    await (await World.open(sessions.main, sessions.main_frame_id, "wipe")).call("clearTab")
