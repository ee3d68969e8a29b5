"""What one of our rules is given, and what it gives back."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rammendo.browser.probe.surface import Surface
from rammendo.browser.replay.page import Replay
from rammendo.browser.use.tab import CannotRun
from rammendo.checks.running.running_page import RunningPage
from rammendo.checks.running.with_fix import performance_with
from rammendo.model.tree import Tree


class Remark(NamedTuple):
    """What a rule says of one element. The message says what was done, and what happened."""

    node: int
    message: str
    # What was measured, for the repairs and the report.
    data: dict[str, Any] | None = None
    outcome: Literal["fails", "undecided", "passes"] = "fails"

    def doubted(self, why: str) -> "Remark":
        if self.outcome != "fails":
            return self
        return self._replace(message=f"{self.message} That is not certain: {why}.", outcome="undecided")


class Abstain(Exception):
    """The rule cannot be run on this frame. The message says why."""


Measure = Callable[[Surface], Awaitable[list[Remark]]]


@dataclass
class Subject:
    """One frame of a page that is built, and that may have a fix in it."""

    replay: Replay
    frame: int
    # In a trial, the elements of the rule's findings. They must be examined, and others need not be.
    at_stake: frozenset[int] = frozenset()
    # In a scan, the texts whose contrast axe could not decide.
    unsure_contrast: tuple[int, ...] = ()
    # How many things were not tried, for want of room or time.
    left_out: Counter[str] = field(default_factory=Counter)
    _running: RunningPage | None = None

    @property
    def frozen(self) -> Surface:
        return self.replay.surface(self.frame)

    @cached_property
    def tree(self) -> Tree:
        tree, fix = self.replay.tree(self.frame), self.replay.fix
        return tree.edited(fix.edits) if fix and fix.frame == self.frame else tree

    @property
    def has_scripts(self) -> bool:
        return RunningPage.of(self.replay, self.frame).has_scripts

    async def running(self) -> RunningPage:
        """Raises Abstain."""
        if self._running is None:
            page, fix = RunningPage.of(self.replay, self.frame), self.replay.fix
            if why := await page.why_it_does_not_run():
                raise Abstain(f"the page could not be used: {why}")
            if fix and fix.frame == self.frame:
                if (performance := await performance_with(fix, page)) is None:
                    raise Abstain("a script makes the element, so its new structure could not be tried")
                page = page.performed_as(performance, self.tree)
            self._running = page
        return self._running

    async def running_if_it_can(self) -> RunningPage | None:
        try:
            return await self.running()
        except Abstain:
            return None

    async def measured(self, measure: Measure) -> list[Remark]:
        """Measures the frozen page. Scripts may mend what that shows, so the running page must show it too."""
        suspects = await measure(self.frozen)
        if not (suspects and self.has_scripts):
            return suspects

        async def again(page: RunningPage) -> set[int]:
            return {remark.node for remark in await page.player.measure(page.performance, measure)}

        return await self.confirmed(suspects, again)

    async def confirmed(
        self, suspects: list[Remark], find: Callable[[RunningPage], Awaitable[Iterable[int]]]
    ) -> list[Remark]:
        """Those of the suspects that `find` finds in the running page. If it does not run, they are undecided."""
        if self.replay.is_patched:
            return suspects
        try:
            found = set(await find(await self.running()))
        except (Abstain, CannotRun) as why:
            return [remark.doubted(f"a script may mend it, and {why}") for remark in suspects]
        return [remark for remark in suspects if remark.node in found]

    def with_its_styles(self, remarks: list[Remark]) -> list[Remark]:
        """They are undecided if the page is laid out without something that its author meant it to have."""
        lacking = [one.url for one in self.replay.page.failed_requests or () if one.kind in ("stylesheet", "font")]
        return [remark.doubted(f"{lacking[0]} did not load") if lacking else remark for remark in remarks]
