"""Playwright's driver, a process that takes a while to start."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from playwright.async_api import Playwright, async_playwright

_starting: ContextVar[asyncio.Task[Playwright] | None] = ContextVar("driver", default=None)


@asynccontextmanager
async def driver() -> AsyncIterator[asyncio.Task[Playwright]]:
    """It does not wait for the start. Blocks inside this one share it, so a command can begin with it."""
    if outer := _starting.get():
        yield outer
        return
    starting = asyncio.create_task(async_playwright().start())
    _starting.set(starting)
    try:
        yield starting
    finally:
        _starting.set(None)
        await (await starting).stop()
