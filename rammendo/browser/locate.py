"""Finds a browser. Run as a module, it prints the path, which is how the set-up script asks."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rammendo.util.errors import UsageError

SETTING = "RAMMENDO_BROWSER"
# The headless shell comes first: it starts and opens pages faster than the whole browser.
HEADLESS_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell")
COMMANDS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome", "microsoft-edge")
USUAL_PLACES = (
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "${PROGRAMFILES}/Google/Chrome/Application/chrome.exe",
    "${PROGRAMFILES(X86)}/Google/Chrome/Application/chrome.exe",
    "${LOCALAPPDATA}/Google/Chrome/Application/chrome.exe",
)
PLAYWRIGHT_CACHES = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright", "${LOCALAPPDATA}/ms-playwright")


@dataclass(frozen=True)
class Executable:
    path: str
    found_by: str


def may_sandbox() -> bool:
    """Chromium refuses a sandbox as root."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


def _expand(place: str) -> Path:
    return Path(os.path.expandvars(place)).expanduser()


def _runnable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def _playwright_builds(windowed: bool) -> Iterator[Path]:
    setting = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    patterns = ["chromium-*/*/chrome", "chromium-*/*/chrome.exe", "chromium-*/*/*.app/Contents/MacOS/*"]
    if not windowed:
        patterns.insert(0, "chromium_headless_shell-*/*/*headless?shell*")
    for cache in [setting] if setting else PLAYWRIGHT_CACHES:
        for pattern in patterns:
            yield from sorted(_expand(cache).glob(pattern), reverse=True)


def find_browser(setting: str | None = None, windowed: bool = False) -> Executable:
    source = "--browser" if setting else SETTING
    if setting := setting or os.environ.get(SETTING):
        if path := shutil.which(_expand(setting)):
            return Executable(path, source)
        raise UsageError(f"{source} names {setting}, which is not a program that can be run.")
    for command in COMMANDS if windowed else HEADLESS_COMMANDS + COMMANDS:
        if path := shutil.which(command):
            return Executable(path, "PATH")
    for place in map(_expand, USUAL_PLACES):
        if _runnable(place):
            return Executable(str(place), "its usual place")
    for build in _playwright_builds(windowed):
        if _runnable(build):
            return Executable(str(build), "Playwright")
    raise UsageError(
        f"No Chromium or Chrome was found. Install one (apt-get install chromium, or "
        f"{sys.executable} -m playwright install chromium), or set {SETTING}."
    )


if __name__ == "__main__":
    try:
        print(find_browser().path)
    except UsageError as error:
        sys.exit(str(error))
