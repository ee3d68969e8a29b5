"""Opens a run of any released format as a run of today's."""

from collections.abc import Callable
from pathlib import Path

from rammendo.model.settings import FORMAT
from rammendo.store.run import StoredRun, find_run
from rammendo.upgrade import steps

# In order, each with the last format that needs it. A step must leave alone what is upgraded already: earlier
# releases copied parts of old runs into new ones, and a resume can be killed while it writes the upgrade down.
STEPS: tuple[tuple[int, Callable[[StoredRun], None]], ...] = (
    (1, steps.add_judge_version),
    (2, steps.add_causes),
    (1, steps.add_fixes),
    (2, steps.add_frame_evidence),
    (2, steps.mark_private_pages),
)


def open_run(name: str | Path, check_seal: bool = True) -> StoredRun:
    """`name` is a path, a name in runs/, or `latest`."""
    run = StoredRun(find_run(name), check_seal)
    upgrade(run)
    return run


def upgrade(run: StoredRun) -> None:
    """The folder stays as it is. A file is upgraded when it is first read, so a command pays only for what it uses."""
    for last_format, step in STEPS:
        if run.manifest.format <= last_format:
            step(run)
    run.manifest = run.manifest.model_copy(update={"format": FORMAT})
