"""The files under a root: which may be read, how they are decoded without loss, and how they are replaced."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import webencodings

from rammendo.util.errors import UsageError

LARGEST_SOURCE = 20_000_000
CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?\s*([\w-]+)""", re.IGNORECASE)
UTF_16 = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


@dataclass(frozen=True, eq=False)
class SourceFile:
    path: str
    content: bytes
    # With its byte order mark and its line ends, so that `encode(text)` is `content`.
    text: str
    encoding: str

    @classmethod
    def decode(cls, path: str, content: bytes) -> "SourceFile":
        for encoding in filter(None, (UTF_16.get(content[:2]), "utf-8", _declared(content), "cp1252")):
            with suppress(UnicodeError, LookupError):
                if (text := content.decode(encoding)).encode(encoding) == content:
                    return cls(path, content, text, encoding)
        return cls(path, content, content.decode("latin-1"), "latin-1")

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding)

    @property
    def says_unicode(self) -> bool:
        """Whether a character beyond ASCII is sure to be read as it is written."""
        if self.text.startswith("\ufeff"):
            return True
        return self.encoding == "utf-8" and _declared(self.content) == "utf-8"


def _declared(content: bytes) -> str | None:
    """Python's name for the encoding that a browser takes the file's label to mean."""
    found = CHARSET.search(content[:8192])
    encoding = webencodings.lookup(found[1].decode()) if found else None
    # A label that can be read as ASCII is not in UTF-16, whatever it says.
    return None if encoding is None or encoding.name.startswith("utf-16") else encoding.codec_info.name


def checked_root(root: Path) -> Path:
    if not root.is_dir():
        raise UsageError(f"--root {root} is not a folder." if root.exists() else f"There is no folder at {root}.")
    return root.resolve()


def list_files(root: Path) -> list[str]:
    """Without what git ignores, installed packages, runs, and links, which could lead out of the root."""
    paths = set(_not_ignored(root))
    runs = tuple(
        path.removesuffix("run.json") for path in paths if path.endswith("run.json") and _is_manifest(root / path)
    )
    is_no_link = cache(lambda folder: (root / folder).resolve() == root / folder)
    return sorted(
        path
        for path in paths
        if not {".git", "node_modules"} & set(path.split("/"))
        and not path.startswith(runs)
        and is_no_link(path.rpartition("/")[0])
        and (file := root / path).is_file()
        and not file.is_symlink()
    )


def _is_manifest(path: Path) -> bool:
    return path.name == "run.json" and path.with_name("findings.jsonl").is_file()


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # A hook that calls rammendo has these set for its own repository.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)


def _not_ignored(root: Path) -> Iterator[str]:
    if not shutil.which("git"):
        if any(root.rglob(".gitignore")):
            raise UsageError(f"{root} has a .gitignore, and git is needed to read it. Install git.")
        yield from (path.relative_to(root).as_posix() for path in root.rglob("*"))
        return
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    listed = _git(root, *listing)
    # A folder in no repository, or one that was named although it is ignored, goes by its own .gitignore files.
    if listed.returncode or (not listed.stdout and not _git(root, "check-ignore", "-q", ".").returncode):
        with tempfile.TemporaryDirectory() as empty:
            _git(Path(empty), "init", "-q", "--template=")
            listed = _git(root, f"--git-dir={empty}/.git", "--work-tree=.", *listing)
    if listed.returncode:
        raise UsageError(f"git could not list {root}: {listed.stderr.decode(errors='replace').strip()}")
    for path in filter(None, os.fsdecode(listed.stdout).split("\0")):
        inner = root / path
        if (inner / ".git").exists() and not inner.is_symlink() and inner != root:
            yield from (f"{path.rstrip('/')}/{below}" for below in _not_ignored(inner))
        else:
            yield path


def write_all(root: Path, contents: Mapping[SourceFile, bytes]) -> None:
    """Every new file is written in full before the first takes an old one's place."""
    staged: dict[Path, Path] = {}
    try:
        for file, content in contents.items():
            path = root / file.path
            if path.resolve() != path or path.read_bytes() != file.content:
                raise UsageError(f"{path} changed while the patch was being made. Nothing was written.")
            if not path.stat().st_mode & stat.S_IWUSR:
                raise UsageError(f"{path} is read-only. Nothing was written.")
            handle, name = tempfile.mkstemp(dir=path.parent, prefix=".rammendo-")
            staged[path] = Path(name)
            with os.fdopen(handle, "wb") as partial:
                partial.write(content)
                partial.flush()
                os.fsync(handle)
            with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no owners
                os.chown(name, path.stat().st_uid, path.stat().st_gid)
            shutil.copymode(path, name)
        for path, written in staged.items():
            if path.stat().st_nlink > 1:
                shutil.copyfile(written, path)  # a new file in its place would part it from its hard links
            else:
                written.replace(path)
    finally:
        for written in staged.values():
            written.unlink(missing_ok=True)
