"""The rules that the checkers have, and the choice among them that a run's settings make."""

from dataclasses import dataclass

from rammendo.model.records import Note
from rammendo.model.records.findings import RAMMENDO
from rammendo.model.settings import ScanSettings
from rammendo.util.errors import UsageError, suggestion


@dataclass(frozen=True)
class ListedRule:
    id: str
    tags: tuple[str, ...]
    by_default: bool
    # Experimental and deprecated rules run only when they, or that very tag, are named.
    held_back_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class RuleList:
    """What one checker says of itself."""

    version: str
    rules: tuple[ListedRule, ...]
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Catalogue:
    by_checker: dict[str, RuleList]

    def notes(self) -> list[Note]:
        return [note for listed in self.by_checker.values() for note in listed.notes]

    def select(self, settings: ScanSettings) -> tuple[str, ...]:
        """The rules named by --rules together with those that have one of --tags, less --disable.

        Without --checks all, one of our own rules runs only if --rules names it.
        """
        rules = [rule for listed in self.by_checker.values() for rule in listed.rules]
        self._check_names("rule", settings.rules + settings.disable, {rule.id for rule in rules})
        self._check_names("tag", settings.tags, {tag for rule in rules for tag in rule.tags})
        if settings.checks != "all":
            rules = [rule for name, listed in self.by_checker.items() if name != RAMMENDO for rule in listed.rules]
        if settings.rules or settings.tags:
            wanted = set(settings.tags)
            tagged = (rule.id for rule in rules if wanted & set(rule.tags) and wanted >= set(rule.held_back_by))
            chosen = {*settings.rules, *tagged}
        else:
            chosen = {rule.id for rule in rules if rule.by_default}
        if not (enabled := chosen - set(settings.disable)):
            raise UsageError("No rule is left to run: check --tags, --rules and --disable.")
        return tuple(sorted(enabled))

    def _check_names(self, kind: str, names: tuple[str, ...], known: set[str]) -> None:
        for name in names:
            if name not in known:
                checkers = " and ".join(f"{checker} {listed.version}" for checker, listed in self.by_checker.items())
                verb = "has" if len(self.by_checker) == 1 else "have"
                raise UsageError(f"{checkers} {verb} no {kind} {name!r}.{suggestion(name, known)}")
