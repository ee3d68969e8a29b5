"""The plan for joining shards: all those of one run, and no others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rammendo.model.settings import Manifest, RunStatus, Shard
from rammendo.plan import resolve
from rammendo.plan.options import Options
from rammendo.plan.resources import Resources
from rammendo.store.frozen_check import check_frozen_pages
from rammendo.store.run import MANIFEST, StoredRun, is_run
from rammendo.store.writer import check_free
from rammendo.upgrade.runs import open_run
from rammendo.util.errors import UsageError

# These may differ between the machines of one run.
LOCAL_TO_A_SHARD = (
    "settings.shard.index",
    "settings.ask.maxCost",
    "settings.ask.workspaceId",
    "settings.ask.sharesCapWith",
    "settings.scan.folders.",
    "settings.scan.listedFolders.",
    "versions.python",
)


@dataclass(frozen=True)
class MergePlan:
    # In the order of their numbers.
    shards: list[StoredRun]
    out: Path | None
    resources: Resources


def plan_merge(names: Sequence[str], options: Options) -> MergePlan:
    resolve.check(options)
    check_free(options.out)
    return MergePlan(_open_shards(names), options.out, Resources.of(options))


def _open_shards(names: Sequence[str]) -> list[StoredRun]:
    """A folder of runs stands for all of them, which is how CI hands back a matrix's artifacts."""
    inside = {name: sorted(Path(name).glob(f"*/{MANIFEST}")) if not is_run(Path(name)) else [] for name in names}
    runs = [open_run(folder) for name in names for folder in [path.parent for path in inside[name]] or [Path(name)]]
    for run in runs:
        if run.manifest.settings.shard is None:
            raise UsageError(f"{run.folder} is not a shard: it was made without --shard.")
        if run.manifest.status is not RunStatus.COMPLETE:
            raise UsageError(f"{run.folder} is not complete. Run `rammendo resume {run.folder}` first.")
        if difference := next(_differences(_comparable(runs[0].manifest), _comparable(run.manifest), ""), None):
            raise UsageError(f"{runs[0].folder} and {run.folder} are not shards of one run: {difference}.")
        check_frozen_pages(run)
    runs.sort(key=lambda run: _shard(run).index)
    indexes, count = [_shard(run).index for run in runs], _shard(runs[0]).count
    if repeated := [index for index in indexes if indexes.count(index) > 1]:
        raise UsageError(f"Shard {repeated[0]}/{count} is given twice.")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in indexes]:
        raise UsageError(f"Missing shards: {', '.join(missing[:20])}. Without them, pages would vanish.")
    return runs


def _shard(run: StoredRun) -> Shard:
    return run.manifest.settings.shard or Shard(index=1, count=1)


def _comparable(manifest: Manifest) -> dict[str, Any]:
    return manifest.model_dump(mode="json", include={"settings", "versions", "enabled_rules", "rejudged"})


def _differences(one: Any, other: Any, path: str) -> Iterator[str]:
    if path.startswith(LOCAL_TO_A_SHARD) or one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            yield from _differences(one.get(key), other.get(key), f"{path}.{key}".removeprefix("."))
    elif path == "settings.shard.listing":
        yield "they were given different lists of pages"
    else:
        yield f"{path} is {str(one)[:60]} in one and {str(other)[:60]} in the other"
