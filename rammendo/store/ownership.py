"""Whether this user made a run, here. Anyone else's run.json is data: it may not choose a key, a server or a file.

The mark is a hash of run.json together with the inode and the change time of a file that is written only once.
Neither a copy nor an archive can set those two, so the mark does not travel with the run.
"""

import hashlib
import os
from pathlib import Path

from rammendo.store.files import replace_file
from rammendo.store.run import MANIFEST, PROMPT

MARK = ".made-here"


def _mark(folder: Path, manifest: bytes) -> bytes:
    anchor = (folder / PROMPT).lstat()
    return hashlib.sha256(f"{anchor.st_ino} {anchor.st_ctime_ns} ".encode() + manifest).hexdigest().encode()


def is_own(folder: Path) -> bool:
    try:
        owners = {path.lstat().st_uid for path in (folder / PROMPT, folder / MARK)}
        if hasattr(os, "getuid") and owners != {os.getuid()}:
            return False
        return _mark(folder, (folder / MANIFEST).read_bytes()) in (folder / MARK).read_bytes().split()
    except OSError:
        return False


def mark_as_own(folder: Path, *manifests: bytes) -> None:
    """Pass both the current run.json and its replacement, so that the run stays ours if a kill comes in between."""
    replace_file(folder / MARK, [_mark(folder, manifest) + b"\n" for manifest in manifests], durable=False)
