"""A browser that a person, or a list of steps, logs in with."""

import asyncio
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page

from rammendo.browser.capture.outcome import NotScanned
from rammendo.browser.capture.steps import send_headers, take_step
from rammendo.browser.session import chromium, scan_flags
from rammendo.model.settings import SiteSettings
from rammendo.util.errors import UsageError, first_line
from rammendo.util.urls import loopback_hosts


@dataclass(frozen=True)
class Login:
    address: str
    site: SiteSettings
    headers: dict[str, str]
    wait_for: str | None
    headless: bool
    timeout: float
    local_only: bool


async def log_in(executable: str, login: Login, say: Callable[[str], None]) -> dict[str, Any]:
    """Returns Playwright's storage state."""
    async with chromium(executable) as owner:
        try:
            browser = await owner.launch(
                scan_flags(login.local_only, None, loopback_hosts([login.address])), login.headless
            )
            context = await browser.new_context(
                ignore_https_errors=login.site.insecure, **owner.context_options(login.site.view)
            )
            page = await context.new_page()
            await send_headers(await context.new_cdp_session(page), login.address, login.headers)
            await page.goto(login.address, wait_until="domcontentloaded", timeout=login.timeout * 1000)
            for number, step in enumerate(login.site.steps if login.headless else (), 1):
                await take_step(page, number, step, login.timeout)
            if login.wait_for:
                await page.locator(login.wait_for).first.wait_for(timeout=login.timeout * 1000 if login.headless else 0)
            elif not login.headless:
                say("Log in, then press Enter here or close the page.")
                await _enter_or_closed(page)
            return dict(await context.storage_state(indexed_db=True))
        except (BrowserError, NotScanned) as error:
            raise UsageError(f"The login did not finish: {first_line(error)}") from error


async def _enter_or_closed(page: Page) -> None:
    done, loop = asyncio.Event(), asyncio.get_running_loop()

    def read_line() -> None:
        if sys.stdin.readline():
            with suppress(RuntimeError):  # the page was closed first, and the loop has ended
                loop.call_soon_threadsafe(done.set)

    page.on("close", lambda _: done.set())
    threading.Thread(target=read_line, daemon=True).start()
    await done.wait()
