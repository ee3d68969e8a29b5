"""The runs of bases that were scanned before. They are kept inside .git, where no listing or commit sees them."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rammendo.model.records import Page
from rammendo.store.frozen_check import damaged_blobs
from rammendo.store.run import StoredRun
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import DamagedRunError, UsageError

MOST_KEPT = 3


@dataclass(frozen=True)
class KeptRuns:
    """Each is named by a hash of all that it was made from. One that is lost or damaged is only made again."""

    folder: Path

    def take(self, key: str, target: Path) -> StoredRun | None:
        """A copy, so that the gate's result stands alone."""
        try:
            run = open_run(shutil.copytree(self.folder / key, target))
            frozen = (name for page in run.read(Page) for name in page.frozen_copies().values())
            for damage in damaged_blobs(run.blobs, frozen, [run.manifest.versions.axe_sha256]):
                raise DamagedRunError(damage)
        except (OSError, UsageError):
            shutil.rmtree(target, ignore_errors=True)
            return None
        with suppress(OSError):
            (self.folder / key).touch()
        return run

    def latest(self) -> StoredRun | None:
        """Another commit's run still saves scanning the pages that are the same."""
        with suppress(OSError, UsageError, IndexError):
            return open_run(self._by_age()[-1])
        return None

    def keep(self, key: str, run: StoredRun) -> None:
        """Raises OSError."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            copy = shutil.copytree(run.folder, Path(scratch, key))
            shutil.rmtree(self.folder / key, ignore_errors=True)
            copy.rename(self.folder / key).touch()
        for old in self._by_age()[:-MOST_KEPT]:
            shutil.rmtree(old, ignore_errors=True)

    def _by_age(self) -> list[Path]:
        kept = (path for path in self.folder.iterdir() if not path.name.startswith("."))
        return sorted(kept, key=lambda path: path.stat().st_mtime)
