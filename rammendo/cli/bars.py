"""Progress on standard error: one bar in a terminal, and a few lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich

from rammendo.render.console import console, plain, printable
from rammendo.workers.progress import Progress

# In seconds. A log shows that a long stage is alive.
LOG_EVERY = 60


class _Counting(Progress):
    def __init__(self) -> None:
        self.name, self.done, self.total = "", 0, 0

    def stage(self, name: str, total: int) -> None:
        if name != self.name or self.done >= self.total:
            self.name, self.done, self.total = name, 0, 0
        self.total += total
        self.show()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        self.show()

    def status(self, message: str) -> None:
        self.stage(message, 0)

    def show(self) -> None:
        raise NotImplementedError


class Bar(_Counting):
    """It shows the latest stage."""

    def __init__(self, display: rich.Progress) -> None:
        super().__init__()
        self._display, self._task = display, display.add_task("Starting", total=None)

    def show(self) -> None:
        if self.done:
            self._display.update(self._task, completed=self.done, total=self.total)
        else:
            self._display.remove_task(self._task)
            self._task = self._display.add_task(printable(self.name), total=self.total or None)

    def say(self, message: str) -> None:
        self._display.console.print(plain(message), soft_wrap=True)


class Log(_Counting):
    """A stage is logged when it first comes, and then only after a long silence."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()
        self._logged_at = time.monotonic()

    def show(self) -> None:
        if self.name not in self._seen or time.monotonic() - self._logged_at > LOG_EVERY:
            self._seen.add(self.name)
            steps = f"{self.done:,} of {self.total:,}" if self.done else f"{self.total:,} to do"
            self.say(f"{self.name}: {steps}" if self.total else self.name)

    def say(self, message: str) -> None:
        self._logged_at = time.monotonic()
        console(stderr=True).print(plain(message), soft_wrap=True)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    if not (terminal := console(stderr=True)).is_terminal:
        yield Log()
        return
    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn("{task.completed:,.0f} of {task.total:,.0f}"),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(*columns, console=terminal, transient=True, refresh_per_second=4) as display:
        yield Bar(display)
