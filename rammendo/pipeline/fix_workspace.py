"""Where `fix` tries its patches: a copy of the root, or the root itself when a build must run there."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rammendo.patch.check.copies import copy_site
from rammendo.patch.parse.files import SourceFile, write_all
from rammendo.pipeline.build import run_build


class Workspace:
    def __init__(self, root: Path, folder: Path, build: str | None) -> None:
        self.root, self.folder, self._build = root, folder, build
        # Each file that a round changed, as it was at first and as it is to be.
        self.contents: dict[SourceFile, bytes] = {}
        self._before_last: tuple[dict[SourceFile, bytes], Mapping[SourceFile, bytes]] = ({}, {})

    def moved(self, folders: Mapping[str, str]) -> dict[str, str]:
        """The scanned folders, as they lie here."""
        paths = {host: Path(folder).resolve() for host, folder in folders.items()}
        return {
            host: str(self.folder / path.relative_to(self.root) if path.is_relative_to(self.root) else path)
            for host, path in paths.items()
        }

    def apply(self, contents: Mapping[SourceFile, bytes]) -> None:
        """Raises BuildFailed, with the files written."""
        write_all(self.folder, contents)
        self._before_last = dict(self.contents), contents
        first = {file.path: file for file in self.contents}
        self.contents |= {first.get(file.path, file): content for file, content in contents.items()}
        self.build()

    def undo(self) -> None:
        """Takes the last patch back."""
        self.contents, last = self._before_last
        now = {SourceFile.decode(file.path, (self.folder / file.path).read_bytes()): file.content for file in last}
        write_all(self.folder, now)
        self.build()

    def build(self) -> None:
        if self._build:
            run_build(self._build, self.folder)


@contextmanager
def copied(root: Path, build: str | None, with_packages: bool) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="rammendo-fix-") as name:
        copy = Path(name).resolve() / (root.name or "root")
        if build:
            # A build writes into files, so it cannot be given hard links to the user's.
            shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", copy.parent.name))
        else:
            copy_site(root, copy, with_packages)
        yield Workspace(root, copy, build)
