"""Reads a run, finished or not. A sealed run opens only if its files are as they were sealed."""

import copy
import io
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import orjson
from pydantic import ValidationError

from rammendo.model.records import RECORD_TYPES, Cause, Finding, Page, Record, Request, Undecided, by_gain
from rammendo.model.settings import FORMAT, Manifest, RunStatus
from rammendo.store.blobs import Blobs, ScratchBlobs
from rammendo.store.files import refuse_links, sha256_of
from rammendo.util.errors import DamagedRunError, UsageError

R = TypeVar("R", bound=Record)
# Each key of a journal in order, with the offset of its last line.
Offsets = list[tuple[Any, int]]

RUNS = Path("runs")
# It lies beside the runs of a `fix`.
FIX_ACCOUNT = "fix.json"
MANIFEST = "run.json"
SUMMARY = "summary.json"
PROMPT = "prompt.md"
REPORT = "report.html"


def is_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}" if field else first["msg"]


def line_of(record: Record) -> bytes:
    # JSON allows these raw, but Python's splitlines() and some editors would split the record there.
    text = record.model_dump_json().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
    return text.encode() + b"\n"


def stored_manifests() -> list[Path]:
    """Those of the runs in runs/, and in the folders of runs there."""
    return [*RUNS.glob(f"*/{MANIFEST}"), *RUNS.glob(f"*/*/{MANIFEST}")]


def find_run(name: str | Path) -> Path:
    """The folder that a user means: a path, a name in runs/, or `latest`."""
    folder = Path(name)
    for candidate in (folder, RUNS / folder):
        if is_run(candidate):
            return candidate
    if str(name) == "latest":
        manifests = stored_manifests()
        if not manifests:
            raise UsageError(f"There is no latest run: {RUNS}/ holds none.")
        return max(manifests, key=lambda path: (path.stat().st_mtime_ns, path)).parent
    if not folder.exists():
        raise UsageError(f"There is no run at {folder}.")
    if inside := sorted(str(path.parent) for path in folder.glob(f"*/{MANIFEST}")):
        raise UsageError(f"{folder} is not a run, but holds some: {', '.join(inside[:5])}.")
    raise UsageError(f"{folder} is not a run: it has no {MANIFEST}.")


def read_manifest(folder: Path) -> Manifest:
    refuse_links(folder)
    refuse_links(folder / "blobs")  # the many files one level down are checked as each is used
    path = folder / MANIFEST
    try:
        fields = orjson.loads(path.read_bytes())
    except orjson.JSONDecodeError as error:
        raise DamagedRunError(f"{path}, line {error.lineno}: {error.msg}.") from error
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise DamagedRunError(f"{path} has no format number, so it is not a rammendo run.")
    if version > FORMAT:
        raise UsageError(f"{path} has format {version}, and this rammendo reads up to {FORMAT}. Upgrade rammendo.")
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise DamagedRunError(f"{path}: {explain(error)}.") from error


class StoredRun:
    """A run that a user names may have an earlier format, so open it with `upgrade.runs.open_run`."""

    def __init__(self, folder: Path, check_seal: bool = True) -> None:
        """`check_seal` is False only to seal the run, and for the audit, whose job is to describe the damage."""
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.blobs = Blobs(folder)
        # By name, the files that are read from memory. Each function gives its file's content.
        self.amended: dict[str, Callable[[], bytes]] = {}
        if check_seal and self.sealed:
            self._check_seal()

    def broken_seals(self) -> Iterator[tuple[str, str]]:
        """Each file that is not as it was sealed, with what is wrong. No name in run.json is used as a path."""
        known = (kind.file for kind in RECORD_TYPES)
        record_files = [name for name in known if name in self.manifest.sha256 or (self.folder / name).exists()]
        names = [*record_files, PROMPT, SUMMARY]
        present = [name for name in names if (self.folder / name).is_file()]
        with ThreadPoolExecutor() as threads:
            hashes = dict(zip(present, threads.map(sha256_of, (self.folder / name for name in present)), strict=True))
        for name in names:
            if name not in hashes:
                yield name, "is missing"
            elif hashes[name] != self.manifest.sha256.get(name):
                yield name, "does not have the hash in run.json"

    def _check_seal(self) -> None:
        for name, fault in self.broken_seals():
            for kind in (kind for kind in RECORD_TYPES if kind.file == name):
                sum(1 for _ in self._scan(kind))  # raises an error that names the line, if one cannot be read
            if read_manifest(self.folder) != self.manifest:
                raise UsageError(f"Another process is working on {self.folder}. Try again.")
            raise DamagedRunError(
                f"{self.folder / name} {fault}, so the run was changed or damaged after it was sealed. "
                "Get a whole copy of it; `rammendo audit` says more."
            )

    @property
    def sealed(self) -> bool:
        return self.manifest.status is not RunStatus.RUNNING

    def amend(self, kind: type[R], change: Callable[[Iterator[R]], Iterable[R]]) -> None:
        """From now on, `kind` reads as what `change` makes of its records. New blobs stay in memory too.

        `change` is called once, at the first read.
        """
        if not self.amended:
            self.blobs = ScratchBlobs(self.blobs)
        before = copy.copy(self)
        self.amended = self.amended | {kind.file: cache(lambda: b"".join(map(line_of, change(before.read(kind)))))}

    def open_records(self, kind: type[Record], buffering: int = -1) -> BinaryIO:
        if kind.file in self.amended:
            return io.BytesIO(self.amended[kind.file]())
        path = self.folder / kind.file
        if not path.is_file():
            raise DamagedRunError(f"{path} is missing.")
        return path.open("rb", buffering=buffering)

    def read(self, kind: type[R]) -> Iterator[R]:
        """The records of one file in sorted order, streamed."""
        return (record for _, record in self.located(kind))

    def fields(self, kind: type[Record]) -> Iterator[dict[str, Any]]:
        """The records as plain JSON, which is several times as fast as `read`."""
        if not self.sealed:
            yield from map(orjson.loads, self.current_lines(kind))
            return
        with self.open_records(kind, buffering=1 << 20) as file:
            yield from map(orjson.loads, file)

    def located(self, kind: type[R]) -> Iterator[tuple[int, R]]:
        """Each record with its offset, so that a caller can hold that instead and come back with `at`."""
        if self.sealed:
            return self._scan(kind)
        return ((offset, kind.model_validate_json(line)) for offset, line in self._current(kind))

    def at(self, kind: type[R], offset: int) -> R:
        with self.open_records(kind) as file:
            file.seek(offset)
            return kind.model_validate_json(file.readline())

    def causes(self) -> list[Cause]:
        """Those that gain most first."""
        return by_gain(self.read(Cause))

    def current_lines(self, kind: type[Record]) -> Iterator[bytes]:
        return (line for _, line in self._current(kind))

    def _current(self, kind: type[Record]) -> Iterator[tuple[int, bytes]]:
        """The lines of a journal that count, sorted. Only their keys and offsets are held in memory."""
        if kind is Request and not self.manifest.planned:
            return
        # A page's line is written after its findings. Findings without it are from a scan that a kill cut short.
        ended = {page.url for page in self.read(Page) if not page.pending} if kind in (Finding, Undecided) else None
        offsets = self._offsets(kind)
        with self.open_records(kind) as file:
            for key, offset in offsets:
                if ended is None or key[0] in ended:
                    file.seek(offset)
                    yield offset, file.readline()

    def _offsets(self, kind: type[Record]) -> Offsets:
        return sorted({record.key(): offset for offset, record in self._scan(kind)}.items())

    def _scan(self, kind: type[R]) -> Iterator[tuple[int, R]]:
        path, offset = self.folder / kind.file, 0
        with self.open_records(kind, buffering=1 << 20) as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n") and not self.sealed:
                    return  # torn by a kill: that piece of work is still to do
                try:
                    yield offset, kind.model_validate_json(line)
                except ValidationError as error:
                    raise DamagedRunError(f"{path}, line {number}: {explain(error)}.") from error
                offset += len(line)

    def prompt_text(self) -> str:
        try:
            return (self.folder / PROMPT).read_bytes().decode()
        except (OSError, UnicodeError) as error:
            raise DamagedRunError(f"{self.folder / PROMPT} is missing or damaged.") from error
