"""Plain files: writing that a kill cannot corrupt, and reading that stays inside the run."""

import hashlib
import os
import threading
from collections.abc import Iterable
from pathlib import Path

from rammendo.util.errors import DamagedRunError


def refuse_links(folder: Path) -> None:
    """A link could make us read or overwrite a file outside the run, and reading a pipe would never end."""
    if not folder.is_dir():
        return
    for entry in list(os.scandir(folder)):
        if not (entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False)):
            raise DamagedRunError(f"{entry.path} is a link or a special file, and a run may hold neither.")


def replace_file(path: Path, chunks: Iterable[bytes], durable: bool = True) -> None:
    """Readers see the old file or the whole new one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def append_lines(path: Path, lines: bytes, durable: bool) -> None:
    """Adds all of the lines or none, so that a full disk leaves no torn line for the next append to extend."""
    with path.open("ab", buffering=0) as file:
        start, rest = file.tell(), memoryview(lines)
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            file.truncate(start)
            raise
        if durable:
            os.fsync(file.fileno())


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        # Large pieces, so that a thread that hashes seldom waits for the interpreter's lock.
        while piece := file.read(1 << 23):
            digest.update(piece)
    return digest.hexdigest()
