"""What a site's settings ask to be done to its pages: headers to send, and steps to take."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as BrowserError
from playwright.async_api import TimeoutError as BrowserTimeout

from rammendo.browser.capture.outcome import NotScanned
from rammendo.model.settings import Step
from rammendo.model.values import PageStatus
from rammendo.util.errors import first_line
from rammendo.util.urls import origin_of


async def send_headers(session: CDPSession, address: str, headers: dict[str, str]) -> None:
    """Playwright's own header options follow redirects to other origins. CDP asks again at every hop."""
    origin = origin_of(address)
    if not headers:
        return
    replaced = {name.lower() for name in headers}

    async def add(event: dict[str, Any]) -> None:
        sent = event["request"]["headers"]
        if origin_of(event["request"]["url"]) == origin:
            sent = {name: value for name, value in sent.items() if name.lower() not in replaced} | headers
        listed = [{"name": name, "value": value} for name, value in sent.items()]
        with suppress(BrowserError):  # the page dropped the request
            await session.send("Fetch.continueRequest", {"requestId": event["requestId"], "headers": listed})

    session.on("Fetch.requestPaused", add)
    await session.send("Fetch.enable", {"patterns": [{"urlPattern": f"{origin}/*"}]})


async def take_step(page: Page, number: int, step: Step, timeout: float) -> None:
    target, limit = page.locator(step.selector).filter(visible=True).first, timeout * 1000
    actions: dict[str, Callable[[], Awaitable[None]]] = {
        "click": lambda: target.click(timeout=limit),
        "fill": lambda: target.fill(step.value, timeout=limit),
        "press": lambda: target.press(step.value, timeout=limit) if step.selector else page.keyboard.press(step.value),
        "wait_for": lambda: target.wait_for(timeout=limit),
    }
    name = f"step {number} ({step.action} {step.selector or step.value})"
    try:
        async with asyncio.timeout(timeout + 5):
            await actions[step.action]()
            await page.mouse.move(-1, -1)  # or hover styles would be scanned as the page's own
    except (BrowserTimeout, TimeoutError):
        raise NotScanned(PageStatus.FAILED, f"{name} matched nothing usable in {timeout:g} s") from None
    except BrowserError as error:
        raise NotScanned(PageStatus.FAILED, f"{name} failed: {first_line(error)}") from None
