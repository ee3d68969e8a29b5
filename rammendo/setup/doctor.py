"""Tries what a run needs, rather than only looking for it."""

import asyncio
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from rammendo import __version__
from rammendo.ask.prompt import Prompt
from rammendo.ask.providers.keys import SERVICES
from rammendo.browser.locate import find_browser
from rammendo.browser.scripts import axe_source
from rammendo.model.records.findings import AXE
from rammendo.model.settings import ScanSettings
from rammendo.scan.config import DEFAULT_FILE, read_config
from rammendo.store.run import RUNS
from rammendo.util.errors import UsageError
from rammendo.workers.lane import WorkerSetup
from rammendo.workers.local import open_local_workers


@dataclass(frozen=True)
class Diagnosis:
    state: Literal["ok", "note", "missing"]
    subject: str
    detail: str


def examine(browser: str | None) -> list[Diagnosis]:
    found = [Diagnosis("ok", "rammendo", f"{__version__} on Python {platform.python_version()}")]
    for subject, look in (
        ("browser", lambda: asyncio.run(_browser(browser))),
        ("fonts", _fonts),
        ("settings", _settings),
        ("runs", _runs_folder),
        ("key", _key),
        ("cluster", _cluster),
        ("sass", _sass),
    ):
        try:
            found.extend(look())
        except UsageError as error:
            found.append(Diagnosis("missing", subject, str(error)))
    return found


async def _browser(setting: str | None) -> list[Diagnosis]:
    executable = find_browser(setting)
    async with open_local_workers(WorkerSetup(axe_source(), ScanSettings(), scans=False), 1, setting) as local:
        axe, version = (await local.catalogue([])).by_checker[AXE], await local.browser_version()
        unsandboxed = [Diagnosis("note", "sandbox", "Chromium's sandbox does not work here, so pages run without it")]
        return [
            Diagnosis("ok", "browser", f"Chromium {version} starts: {executable.path}, found by {executable.found_by}"),
            Diagnosis(
                "ok",
                "axe",
                f"{axe.version} runs, with {sum(rule.by_default for rule in axe.rules)} default rules",
            ),
            *unsandboxed * local.lost_sandbox,
        ]


def _fonts() -> Iterator[Diagnosis]:
    if shutil.which("fc-list") and not subprocess.run(["fc-list", ":lang=ja"], capture_output=True, check=False).stdout:
        yield Diagnosis(
            "note",
            "fonts",
            "no Chinese, Japanese or Korean font, so axe skips the contrast of such text; install fonts-noto-cjk",
        )


def _settings() -> Iterator[Diagnosis]:
    prompt, config = Prompt.load(None), read_config(None)
    table = (
        f"{DEFAULT_FILE} is valid, with {len(config.sites)} sites"
        if DEFAULT_FILE.is_file()
        else f"no {DEFAULT_FILE}, which is optional"
    )
    yield Diagnosis("ok", "settings", f"the prompt {prompt.name} loads; {table}")


def _runs_folder() -> Iterator[Diagnosis]:
    folder = RUNS if RUNS.is_dir() else Path()
    try:
        with tempfile.TemporaryFile(dir=folder):
            yield Diagnosis(
                "ok", "runs", f"{RUNS}/ can be written, with {shutil.disk_usage(folder).free / 1e9:,.0f} GB free"
            )
    except OSError as error:
        yield Diagnosis("note", "runs", f"{RUNS}/ cannot be written here ({error.strerror}); use --out")


def _key() -> Iterator[Diagnosis]:
    variables = [service.key_variable for service in SERVICES.values()]
    found = [name for name in variables if os.environ.get(name, "").strip()]
    yield from (Diagnosis("ok", "key", f"{name} is set; it was not tried") for name in found)
    if not found:
        need = "Their services need one; --dry-run, --model rules and a local model do not"
        yield Diagnosis("note", "key", f"{' and '.join(variables)} are not set. {need}")
    if not find_spec("openai"):
        yield Diagnosis(
            "note", "openai", "its SDK is not installed. --provider openai needs it: install rammendo[openai]"
        )


def _cluster() -> Iterator[Diagnosis]:
    if not find_spec("distributed"):
        yield Diagnosis("note", "cluster", "Dask is not installed. Only --cluster needs it: install rammendo[cluster]")


def _sass() -> Iterator[Diagnosis]:
    if not shutil.which("sass"):
        yield Diagnosis("note", "sass", "Dart Sass is not on PATH. Only `fix` without --build uses it: npm i -g sass")
