"""Asks the axe script itself which rules it has, so that rule names are checked against the version in use."""

from dataclasses import dataclass

from rammendo.browser.session import BrowserProcess
from rammendo.browser.world import ScriptError, Sessions, World
from rammendo.model.records import Note
from rammendo.model.settings import ScanSettings, View
from rammendo.util.errors import UsageError, first_line, suggestion


@dataclass(frozen=True)
class RuleInfo:
    id: str
    tags: tuple[str, ...]
    by_default: bool
    # Experimental and deprecated rules run only when they, or that very tag, are named.
    held_back_by: tuple[str, ...]


@dataclass(frozen=True)
class Catalogue:
    version: str
    rules: tuple[RuleInfo, ...]
    # The parts of this axe that could not be replaced by faster ones.
    untuned: tuple[str, ...] = ()

    def notes(self) -> list[Note]:
        return [
            Note(kind="tuning_not_applied", detail=f"axe {self.version} keeps its own {part}, which is slower")
            for part in self.untuned
        ]

    def select(self, settings: ScanSettings) -> tuple[str, ...]:
        """The rules named by --rules together with those that have one of --tags, less --disable."""
        ids, tags = {rule.id for rule in self.rules}, {tag for rule in self.rules for tag in rule.tags}
        for kind, names, known in (("rule", settings.rules + settings.disable, ids), ("tag", settings.tags, tags)):
            for name in names:
                if name not in known:
                    raise UsageError(f"axe {self.version} has no {kind} {name!r}.{suggestion(name, known)}")
        wanted = set(settings.tags)
        chosen = set(settings.rules) | {
            rule.id for rule in self.rules if wanted & set(rule.tags) and wanted >= set(rule.held_back_by)
        }
        if not settings.rules and not settings.tags:
            chosen = {rule.id for rule in self.rules if rule.by_default}
        if not (enabled := chosen - set(settings.disable)):
            raise UsageError("No rule is left to run: check --tags, --rules and --disable.")
        return tuple(sorted(enabled))


async def read_catalogue(process: BrowserProcess, axe: str) -> Catalogue:
    async with process.context(View()) as context:
        sessions = await Sessions.attach(await context.new_page())
        try:
            world = await World.open(sessions.main, sessions.main_frame_id, "catalogue", axe)
            found = await world.call("catalogue")
        except ScriptError as error:
            raise UsageError(f"The axe script is not axe-core 4.8 or newer: {first_line(error)}") from error
    rules = (RuleInfo(r["id"], tuple(r["tags"]), r["byDefault"], tuple(r["heldBackBy"])) for r in found["rules"])
    return Catalogue(found["version"], tuple(rules), tuple(found["untuned"]))
