"""What is worked out about frozen pages to write their questions. A run keeps it, so `--since` need not do it again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

import orjson

from rammendo.store.blobs import Blobs
from rammendo.store.run import StoredRun
from rammendo.util.errors import DamagedRunError
from rammendo.util.seeded import digest

T = TypeVar("T")
# All of it is held in memory. Past this many values, the rest is worked out whenever it is needed.
MOST_KEPT = 50_000


class WorkedOut:
    def __init__(self, earlier: StoredRun | None = None) -> None:
        """`earlier` must be a run of this version of rammendo."""
        self._earlier: dict[str, Any] = {}
        self._kept: dict[str, Any] = {}
        if earlier and earlier.manifest.worked_out:
            with suppress(DamagedRunError):
                self._earlier = orjson.loads(earlier.blobs.get(earlier.manifest.worked_out))

    def get(self, inputs: Sequence[object], work_out: Callable[[], T]) -> T:
        """`inputs` are all that the value depends on. It must come back the same from JSON."""
        key = digest(*inputs, length=24)
        known = self._kept if key in self._kept else self._earlier
        value = known[key] if key in known else work_out()
        if len(self._kept) < MOST_KEPT:
            self._kept[key] = value
        return cast(T, value)

    def store(self, blobs: Blobs) -> str | None:
        return blobs.put(orjson.dumps(self._kept)) if self._kept else None
