"""Progress on standard error: bars in a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich

from rammendo.render.console import console, plain, printable
from rammendo.workers.progress import Progress

LOG_EVERY = 30


class Bars(Progress):
    def __init__(self) -> None:
        self._console = console(stderr=True)
        name = rich.TextColumn("{task.description}", markup=False)
        columns = (
            name,
            rich.BarColumn(),
            rich.MofNCompleteColumn(),
            rich.TimeRemainingColumn(elapsed_when_finished=True),
        )
        self.display = rich.Progress(
            *columns, console=self._console, transient=True, disable=not self._console.is_terminal, refresh_per_second=4
        )
        self._tasks: dict[str, rich.Task] = {}
        self._logged = 0.0

    def stage(self, name: str, total: int) -> None:
        if name not in self._tasks:
            self.display.add_task(printable(name), total=0)
            self._tasks[name] = self.display.tasks[-1]
        self._current = self._tasks[name]
        self.display.update(self._current.id, total=(self._current.total or 0) + total)
        self._log()

    def advance(self, steps: int = 1) -> None:
        self.display.advance(self._current.id, steps)
        if time.monotonic() - self._logged > LOG_EVERY:
            self._log()

    def say(self, message: str) -> None:
        self._console.print(plain(message), soft_wrap=True)

    def _log(self) -> None:
        self._logged, task = time.monotonic(), self._current
        if not self._console.is_terminal:
            done = f"{task.completed:,.0f} of {task.total:,.0f}" if task.completed else f"{task.total:,.0f} to do"
            self.say(f"{task.description}: {done}")


@contextmanager
def shown_progress() -> Iterator[Progress]:
    bars = Bars()
    if bars.display.disable:
        yield bars
    else:
        with bars.display:
            yield bars
