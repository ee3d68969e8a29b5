"""Writes a run as a journal, then seals it: sorted, without superseded lines, and hashed."""

import shutil
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import count, groupby
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from rammendo.model.records import RECORD_TYPES, Call, Model, Record
from rammendo.model.settings import FORMAT, Manifest, RunStatus, StopReason
from rammendo.store.blobs import Blobs
from rammendo.store.files import append_lines, refuse_links, replace_file, sha256_of
from rammendo.store.ownership import is_own, mark_as_own
from rammendo.store.run import (
    MANIFEST,
    PROMPT,
    REPORT,
    RUNS,
    SUMMARY,
    Offsets,
    StoredRun,
    is_run,
    line_of,
    read_manifest,
)
from rammendo.util.errors import UsageError

LOCK = ".lock"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def check_free(out: Path | None) -> None:
    if out is None or not out.exists():
        return
    if is_run(out):
        raise UsageError(f"{out} already holds a run, and a run is never overwritten. Choose another --out.")
    if not out.is_dir():
        raise UsageError(f"--out {out} is a file, not a folder.")
    if any(out.iterdir()):
        raise UsageError(f"--out {out} is not empty. Choose a new or empty folder.")


def make_folder(out: Path | None, label: str) -> Path:
    check_free(out)
    stem = f"{datetime.now():%Y-%m-%d-%H%M%S}-{label}"
    for number in count(1):
        folder = out or RUNS / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            if out is None and folder.exists():
                continue
            folder.mkdir(exist_ok=out is not None)
        except OSError as error:
            if out is None and folder.is_dir():
                continue  # another process took the name just now
            raise UsageError(f"Cannot make the run folder {folder}: {error.strerror}.") from error
        break
    return folder


def hold(folder: Path) -> FileLock:
    refuse_links(folder)
    lock = FileLock(folder / LOCK, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"Another process is working on {folder}.") from None
    return lock


def pretty(model: Model) -> bytes:
    return orjson.dumps(model.model_dump(mode="json"), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def take_blobs(folder: Path, source: StoredRun) -> None:
    for content in source.amended.values():
        content()  # amending a file can add blobs
    Blobs(folder).take_all(source.blobs)


class RunWriter(StoredRun):
    """A run that this process holds."""

    def __init__(self, folder: Path, lock: FileLock) -> None:
        self._known_offsets: dict[str, Offsets] = {}
        super().__init__(folder)
        self._lock = lock
        self.is_own = is_own(folder)
        self._call_numbers = count(max((call.number for call in self.read(Call)), default=0) + 1)

    @classmethod
    def create(
        cls,
        folder: Path,
        manifest: Manifest,
        prompt: str,
        records: Iterable[Record] = (),
        source: StoredRun | None = None,
        copied: Iterable[type[Record]] = (),
        own: bool = True,
    ) -> "RunWriter":
        """run.json is written last, so a folder is a run only once all that it starts from is there.

        `own` is False when the settings that say whom to ask were taken from someone else's run.
        """
        lock = hold(folder)
        if is_run(folder):
            raise UsageError(f"{folder} already holds a run, and a run is never overwritten.")
        if manifest.settings.scan.uses_credentials:
            folder.chmod(0o700)  # it will hold what the site shows only to someone who has logged in
        for kind in RECORD_TYPES:
            (folder / kind.file).touch()
        (folder / PROMPT).write_bytes(prompt.encode())
        if source:
            take_blobs(folder, source)
            for kind in copied:
                if source.sealed and kind.file not in source.amended:
                    shutil.copyfile(source.folder / kind.file, folder / kind.file)
                else:
                    replace_file(folder / kind.file, source.current_lines(kind))
        for name, some in groupby(records, key=lambda record: record.file):
            with (folder / name).open("ab") as file:
                file.writelines(map(line_of, some))
        if own:
            mark_as_own(folder, pretty(manifest))
        replace_file(folder / MANIFEST, [pretty(manifest)])
        return cls(folder, lock)

    @classmethod
    def hold(cls, folder: Path) -> "RunWriter":
        lock = hold(folder)
        try:
            return cls(folder, lock)
        except UsageError:
            lock.release()
            raise

    def reopen(self) -> None:
        """Makes the run a journal again, without the lines that a kill left torn or without their page."""
        if self.amended:
            take_blobs(self.folder, self)
        # run.json claims today's format only once the files have it, so a kill in between does no harm.
        stored_format = read_manifest(self.folder).format
        self.update(format=stored_format, status=RunStatus.RUNNING, stopped=None, stopped_by=None, sha256={})
        self._compact()
        self.amended, self.blobs = {}, Blobs(self.folder)
        self.update(format=FORMAT)
        for derived in (SUMMARY, REPORT):
            (self.folder / derived).unlink(missing_ok=True)

    def update(self, **fields: Any) -> None:
        manifest = self.manifest.model_copy(update=fields)
        if self.is_own:
            mark_as_own(self.folder, (self.folder / MANIFEST).read_bytes(), pretty(manifest))
        replace_file(self.folder / MANIFEST, [pretty(manifest)])
        self.manifest = manifest

    def append(self, *records: Record, durable: bool = False) -> None:
        """The records must be of one kind. `durable` waits for the disk, and is for what cost money."""
        if records:
            self._known_offsets.pop(records[0].file, None)
            append_lines(self.folder / records[0].file, b"".join(map(line_of, records)), durable)

    def replace(self, kind: type[Record], records: Iterable[Record]) -> None:
        self._replace_lines(kind, map(line_of, records))

    def _replace_lines(self, kind: type[Record], lines: Iterable[bytes]) -> None:
        replace_file(self.folder / kind.file, lines)
        self._known_offsets.pop(kind.file, None)

    def _offsets(self, kind: type[Record]) -> Offsets:
        """Nobody else writes, so a file that several stages read is sorted once."""
        if kind.file in self.amended:
            return super()._offsets(kind)
        if kind.file not in self._known_offsets:
            self._known_offsets[kind.file] = super()._offsets(kind)
        return self._known_offsets[kind.file]

    def next_call_number(self) -> int:
        return next(self._call_numbers)

    def seal(
        self,
        status: RunStatus,
        stopped: str | None,
        summarise: Callable[[StoredRun], Model],
        stopped_by: StopReason | None = None,
    ) -> None:
        self._compact()
        finished = StoredRun(self.folder, check_seal=False)
        ending = {"status": status, "stopped": stopped, "stopped_by": stopped_by}
        finished.manifest = self.manifest.model_copy(update=ending)
        replace_file(self.folder / SUMMARY, [pretty(summarise(finished))])
        names = [*(kind.file for kind in RECORD_TYPES), PROMPT, SUMMARY]
        self.update(**ending, sha256={name: sha256_of(self.folder / name) for name in names})

    def release(self) -> None:
        self._lock.release()

    def _compact(self) -> None:
        for kind in RECORD_TYPES:
            self._replace_lines(kind, self.current_lines(kind))
        for partial in self.folder.rglob(".*.partial"):
            partial.unlink()
