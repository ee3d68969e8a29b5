"""Content-addressed storage for frozen pages and their resources. Equal content is stored once."""

import gzip
import hashlib
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

from rammendo.store.files import replace_file
from rammendo.util.errors import DamagedRunError


class Blobs:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "blobs"

    def path(self, name: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{64}", name):
            raise DamagedRunError(f"{name!r} is not the name of a blob in {self.folder}.")
        path = self.folder / name[:2] / f"{name}.gz"
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise DamagedRunError(f"{path} is a link or a special file, and a run may hold neither.")
        return path

    def put(self, content: bytes) -> str:
        name = hashlib.sha256(content).hexdigest()
        path = self.path(name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, [gzip.compress(content, compresslevel=3, mtime=0)], durable=False)
        return name

    def get(self, name: str) -> bytes:
        path = self.path(name)
        try:
            content = gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise DamagedRunError(f"{path} is missing or damaged ({type(error).__name__}).") from error
        if hashlib.sha256(content).hexdigest() != name:
            raise DamagedRunError(f"{path} does not hold the content that its name is the hash of.")
        return content

    def names(self) -> Iterator[str]:
        return (path.name.removesuffix(".gz") for path in self.folder.glob("??/*.gz"))

    def take(self, other: "Blobs", name: str) -> None:
        """Raises DamagedRunError unless `other` has the blob whole."""
        content = other.get(name)
        if other.path(name).exists():
            self._link(other, name)
        else:
            self.put(content)

    def _link(self, other: "Blobs", name: str) -> None:
        """Hard links cost no space and, as blobs never change, leave each run able to stand alone."""
        target = self.path(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(other.path(name), target)
        except FileExistsError:
            pass
        except OSError:
            shutil.copyfile(other.path(name), target)

    def take_all(self, other: "Blobs") -> None:
        for name in other.names():
            self._link(other, name)
        for content in other.in_memory():
            self.put(content)

    def in_memory(self) -> list[bytes]:
        """The blobs that the folder does not hold."""
        return []


class ScratchBlobs(Blobs):
    """Reads a run's blobs, and keeps new ones in memory, so that the run stays as it is."""

    def __init__(self, stored: Blobs) -> None:
        super().__init__(stored.folder.parent)
        self._stored = stored
        self._new: dict[str, bytes] = {}

    def put(self, content: bytes) -> str:
        name = hashlib.sha256(content).hexdigest()
        self._new[name] = content
        return name

    def get(self, name: str) -> bytes:
        return self._new[name] if name in self._new else self._stored.get(name)

    def in_memory(self) -> list[bytes]:
        return [*self._stored.in_memory(), *self._new.values()]
