"""What a trial needs of the page after a change."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from rammendo.browser.replay.page import Replay
from rammendo.checks.running.running_page import RunningPage
from rammendo.judge.subtract.changes import Change
from rammendo.model.reasons import Reason
from rammendo.model.records import Finding
from rammendo.model.results import Result
from rammendo.model.tree import Tree


class Unsafe(Exception):
    """The change adds code or a remote resource, so it is not made."""


@dataclass(frozen=True)
class Versions:
    """A page before and after a change. A node that is in both has one number."""

    before: Replay
    after: Replay
    # Both trees of each frame that may differ.
    trees: Mapping[int, tuple[Tree, Tree]]
    # Whether a change in a frame is left out: it is the page's own noise, or is judged on other pages.
    ignores: Callable[[int, Change], bool] = lambda frame, change: False

    # The rest is known only of a second scan.
    # Its failures that the first scan lacked. Both scans ran every rule, so the trial need not.
    new_failures: Sequence[Result] | None = None
    # By finding id, why its element could not be followed into the second scan.
    unpaired: Mapping[str, Reason] = field(default_factory=dict)
    # Whether so little of the page is left that its changes cannot be followed.
    rebuilt: bool = False
    # Each of its frames as a running page, and whether it was sent other scripts.
    second_run: Callable[[int], RunningPage] | None = None
    scripts_changed: bool = False

    @property
    def is_second_scan(self) -> bool:
        return self.new_failures is not None


class After(Protocol):
    @property
    def is_reply(self) -> bool:
        """A reply is taken whole or not at all, and may only fix. Whoever edits the source may do other work too."""

    def opened(self, page: Replay, findings: Sequence[Finding]) -> AbstractAsyncContextManager[Versions]:
        """`page` is as it was again when the block ends. Raises Unsafe or Misfit."""
