"""All the checkers as one. The catalogue, the scan and the replay call this, and it gives each checker its rules."""

from collections.abc import Iterator, Sequence

from rammendo.browser.capture.visit import Capture
from rammendo.browser.replay.page import Replay
from rammendo.browser.session import BrowserProcess
from rammendo.checks.axe import Axe
from rammendo.checks.catalogue import Catalogue
from rammendo.checks.checker import Checker
from rammendo.checks.opened import check_opened, scan_opened
from rammendo.checks.own.checker import Own
from rammendo.checks.rules import rule_of, uses_the_page
from rammendo.checks.scan_results import ScanResults
from rammendo.model.records import Finding
from rammendo.model.records.findings import AXE
from rammendo.model.results import Results


def members(axe_script: str) -> list[Checker]:
    axe = Axe(axe_script)
    return [axe, Own(axe)]


def rules_of(checker: str, rules: Sequence[str]) -> tuple[str, ...]:
    return tuple(rule for rule in rules if rule_of(rule).checker == checker)


class Checkers:
    def __init__(self, axe_script: str) -> None:
        self._members = members(axe_script)

    async def catalogue(self, process: BrowserProcess) -> Catalogue:
        return Catalogue({checker.name: await checker.list_rules(process) for checker in self._members})

    async def scan(self, capture: Capture, replay: Replay, rules: Sequence[str]) -> ScanResults:
        parts = [await checker.scan(capture, replay, own) for checker, own in self._with(rules)]
        if uses_the_page(rules) and (of_axe := rules_of(AXE, rules)):
            parts.append(await scan_opened(replay, of_axe, ScanResults.joined(parts)))
        return ScanResults.joined(parts)

    async def check(self, replay: Replay, rules: Sequence[str], findings: Sequence[Finding]) -> Results:
        parts = []
        for checker, own_rules in self._with(rules):
            at_rest = [one for one in findings if one.checker == checker.name and not one.opening]
            parts.append(await checker.check(replay, own_rules, at_rest))
        return Results.joined([*parts, await check_opened(replay, findings)])

    def _with(self, rules: Sequence[str]) -> Iterator[tuple[Checker, tuple[str, ...]]]:
        """Each checker that has some of the rules, with those."""
        for checker in self._members:
            if own_rules := rules_of(checker.name, rules):
                yield checker, own_rules
