"""What a checker is: something that has rules, and runs them on a page."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from rammendo.browser.capture.visit import Capture
from rammendo.browser.replay.page import Replay
from rammendo.browser.session import BrowserProcess
from rammendo.checks.catalogue import RuleList
from rammendo.checks.rules import rule_of
from rammendo.checks.scan_results import Observed, ScanResults, Violation
from rammendo.checks.wcag import criteria_of, tags_of
from rammendo.model.records import Check, Finding
from rammendo.model.results import Result, Results


class Checker(ABC):
    """Each method is given only the rules whose row in the table has this checker's name."""

    name: str

    @abstractmethod
    async def list_rules(self, process: BrowserProcess) -> RuleList: ...

    @abstractmethod
    async def check(self, replay: Replay, rules: tuple[str, ...], findings: Sequence[Finding]) -> Results:
        """Runs the rules on a page that is built, and that may have a fix in it. It leaves the page as it was.

        `findings` are those that the fix is for. Each of them that now passes must be among the passes.
        """

    async def scan(self, capture: Capture, replay: Replay, rules: tuple[str, ...]) -> ScanResults:
        """The results for a page that was just captured. They come from its frozen copy, so the site is not touched.

        `replay` is not built yet. That costs a browser, so only a checker that needs the page does it.
        """
        await replay.build()
        return await self.described(replay, await self.check(replay, rules, ()))

    def tags_of(self, rule: str) -> tuple[str, ...]:
        return tags_of(criteria_of(rule))

    async def described(self, replay: Replay, results: Results) -> ScanResults:
        """The results with all that a finding says of its element."""
        return ScanResults(
            violations=tuple([await self._violation(replay, result) for result in results.violations]),
            undecided=tuple([Observed(**await self._described(replay, result)) for result in results.undecided]),
            crashed=results.crashed,
        )

    async def _violation(self, replay: Replay, result: Result) -> Violation:
        criteria = criteria_of(result.rule)
        return Violation(
            **await self._described(replay, result),
            impact=result.impact,
            tags=self.tags_of(result.rule),
            help=rule_of(result.rule).barrier.what,
            help_url=criteria[0].url if criteria else "",
        )

    async def _described(self, replay: Replay, result: Result) -> dict[str, Any]:
        """The result's own fields, with its element's start tag, ancestry and markup."""
        element = await replay.call(result.frame, "describe", result.node)
        checks = (Check(id=result.rule, message=result.message, data=result.data),)
        place = {"checker": self.name, "rule": result.rule, "frame": result.frame, "node": result.node}
        return {**element, **place, "checks": checks}
