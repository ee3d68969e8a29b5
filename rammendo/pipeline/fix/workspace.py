"""A copy of the project in which `fix` tries its patches. The user's own files are not touched."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from rammendo.patch.check.copies import copy_project, write_to_copy
from rammendo.patch.parse.files import SourceFile, list_files
from rammendo.pipeline.build import run_build
from rammendo.pipeline.gate.repository import Repository, neutral_environment
from rammendo.util.errors import UsageError
from rammendo.workers.progress import Progress

# Each file that is changed, as the user has it, with what it is to hold.
Contents = Mapping[SourceFile, bytes]


def laid_over(contents: Contents, later: Contents) -> Contents:
    """`later` was made from the files as `contents` leaves them."""
    first = {file.path: file for file in contents}
    joined = {**contents, **{first.get(file.path, file): content for file, content in later.items()}}
    return {file: joined[file] for file in sorted(joined, key=lambda file: file.path) if joined[file] != file.content}


class Workspace:
    def __init__(self, root: Path, folder: Path, build: str | None, progress: Progress) -> None:
        """Raises BuildFailed if the project does not build as it is."""
        self.root, self.folder, self.build, self._progress = root, folder, build, progress
        self._shown: Contents = {}
        listed = {path: _stamp(folder / path) for path in list_files(root)}
        self._build()
        # What a build writes is no source, whatever its name or its folder.
        self.sources = [path for path, stamp in listed.items() if stamp and stamp == _stamp(folder / path)]

    def moved(self, path: Path) -> Path:
        """A path of the user's, as it lies here."""
        path = path.resolve()
        return self.folder / path.relative_to(self.root) if path.is_relative_to(self.root) else path

    def show(self, contents: Contents) -> None:
        """Gives the copy these changes and no others, and builds it. Raises BuildFailed."""
        was, now = ({file.path: content for file, content in one.items()} for one in (self._shown, contents))
        if was == now:
            return
        wanted = {file.path: file.content for file in self._shown} | now
        write_to_copy(self.folder, {path: content for path, content in wanted.items() if content != was.get(path)})
        self._shown = contents
        self._build()

    def forget_rebuilt(self) -> list[str]:
        """The changed files that the build wrote again, which are no sources from now on.

        Some builds leave an output alone while it is up to date, so the first build does not show them all.
        """
        rebuilt = [file.path for file, new in self._shown.items() if (self.folder / file.path).read_bytes() != new]
        self.sources[:] = [path for path in self.sources if path not in rebuilt]
        return rebuilt

    def _build(self) -> None:
        if self.build:
            self._progress.status("Building a copy")
            run_build(self.build, self.folder, neutral_environment(), ends_its_helpers=True)


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


@contextmanager
def copied(root: Path, build: str | None, progress: Progress) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="rammendo-fix-", ignore_cleanup_errors=True) as name:
        copy = Path(name).resolve() / (root.name or "root")
        # A build writes into files, so it cannot be given hard links to the user's.
        copy_project(root, copy, by_links=not build)
        if build:
            _lend_surroundings(root, copy)
        yield Workspace(root, copy, build, progress)


def _lend_surroundings(root: Path, copy: Path) -> None:
    """A build may ask git for the revision, and may load packages that are installed above the project."""
    if shutil.which("git"):
        with suppress(UsageError):  # it is in no repository, or in one without a commit
            Repository.around(root).lend_history(copy)
    for packages in [folder / "node_modules" for folder in root.parents if (folder / "node_modules").is_dir()][:1]:
        copy.with_name("node_modules").symlink_to(packages)
