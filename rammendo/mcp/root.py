"""The folders that the server may read, and the one that it works in."""

import os
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rammendo.store.run import RUNS
from rammendo.util.errors import UsageError

# The server's runs have a folder of their own, so that git can be told to ignore them and no others.
OWN_RUNS = RUNS / "mcp"


def enter_root(given: Path | None, client_roots: Sequence[str], started_in: Path) -> list[Path]:
    """Makes the root the working folder, where rammendo.toml and runs/ are. Returns the folders that may be read."""
    folders = [given] if given else _local_folders(client_roots)
    if not folders and started_in in (Path(started_in.anchor), Path.home().resolve()):
        raise UsageError(f"The server was started in {started_in}, which is no project. Start it with --root DIR.")
    folders = folders or [started_in]
    is_inside = any(started_in.is_relative_to(folder) for folder in folders)
    os.chdir(started_in if is_inside and not given else folders[0])
    return folders


def _local_folders(addresses: Sequence[str]) -> list[Path]:
    paths = (Path(url2pathname(urlsplit(one).path)).resolve() for one in addresses if one.startswith("file:"))
    return [path for path in paths if path.is_dir()]


def new_run_folder(label: str) -> Path:
    OWN_RUNS.mkdir(parents=True, exist_ok=True)
    (OWN_RUNS / ".gitignore").write_text("*\n")
    stem = f"{datetime.now():%Y-%m-%d-%H%M%S}-{label}"
    folders = (OWN_RUNS / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
