"""The plan for finishing a run in place, with the settings that it was started with."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rammendo.ask.custom import Fixer
from rammendo.ask.prompt import Prompt
from rammendo.model.settings import AskSettings, FixerKind, ProviderName, Settings
from rammendo.plan import resolve
from rammendo.plan.models import base_url, described_provider, split_provider, workspace_id
from rammendo.plan.options import Options, spelled
from rammendo.plan.resources import Resources
from rammendo.plan.trust import asking_objection, scan_objection
from rammendo.store.ownership import is_own
from rammendo.store.run import MANIFEST, find_run, is_run, read_manifest
from rammendo.util.errors import DamagedRunError, UsageError

# These change how fast a run goes or how far, and never what it finds.
MAY_CHANGE = ("lanes", "browser", "cluster", "concurrency", "max_cost", "api_key_env", "workspace_id", "send_private")
# These are compared with each model's own settings.
OF_A_MODEL = ("model", "provider", "base_url", "price", "prices")


@dataclass(frozen=True)
class ResumePlan:
    # The runs that share one cap, each with the settings under which it will ask.
    runs: dict[Path, AskSettings]
    resources: Resources
    custom: Fixer | None
    # For someone else's run: why it may not scan, and why each may not ask. They count only if there is such work left.
    may_not_scan: str | None
    may_not_ask: dict[Path, str | None]


def plan_resume(name: str | Path, options: Options, custom: Fixer | None = None, trusted: bool = False) -> ResumePlan:
    resolve.check(options)
    manifests = {folder: read_manifest(folder) for folder in _sharing_a_cap(name, options)}
    first = next(iter(manifests.values()))
    options = replace(options, local_only=options.local_only and first.still_scanning)
    foreign = [folder for folder in manifests if not trusted and not is_own(folder)]
    _refuse_changes(first.settings, options)
    stored = {folder: manifest.settings.ask for folder, manifest in manifests.items()}
    if options.model and {split_provider(name, ProviderName.ANTHROPIC)[1] for name in options.model} != {
        ask.model for ask in stored.values()
    }:
        raise _would_change("model")
    providers = {ask.provider for ask in stored.values() if ask.kind is FixerKind.MODEL}
    if options.provider and options.provider not in providers:
        raise _would_change("provider")
    described = described_provider(options, providers) if providers else None
    # A server or a key that is named for one provider says nothing about the other's.
    others = replace(options, base_url=None, api_key_env=None, price=None)
    flags = {folder: options if ask.provider is described else others for folder, ask in stored.items()}
    asks = {folder: _asking_on(ask, flags[folder], folder in foreign) for folder, ask in stored.items()}
    lead = next(iter(manifests))
    return ResumePlan(
        runs=asks,
        resources=Resources.of(options),
        custom=custom,
        may_not_scan=scan_objection(lead, first.settings.scan) if lead in foreign else None,
        may_not_ask={f: asking_objection(f, asks[f], flags[f]) for f in foreign if asks[f].kind is FixerKind.MODEL},
    )


def _asking_on(ask: AskSettings, options: Options, foreign: bool) -> AskSettings:
    changed: dict[str, Any] = {} if options.max_cost is None else {"max_cost": options.max_cost}
    if ask.kind is not FixerKind.MODEL:
        return ask.model_copy(update=changed)
    if options.base_url and base_url(options.base_url, ask.provider) != ask.base_url:
        raise _would_change("base_url")
    # For someone else's run these are allowed: they confirm its price, and do not change it.
    for name in ("price", "prices"):
        if name in options.given() and not foreign:
            raise _would_change(name)
    changed["api_key_env"] = options.api_key_env or ask.api_key_env
    if ask.provider is ProviderName.ANTHROPIC:
        kept = None if foreign or options.workspace_id else ask.workspace_id
        changed["workspace_id"] = kept or workspace_id(options)
    return ask.model_copy(update=changed)


def _would_change(name: str) -> UsageError:
    return UsageError(
        f"{spelled(name)} would change this run's results. Resume without it, or start a new run with it."
    )


def _sharing_a_cap(name: str | Path, options: Options) -> list[Path]:
    """The run, and those that share its cap. The folder that holds such runs stands for all of them."""
    inside = sorted(path.parent for path in Path(name).glob(f"*/{MANIFEST}")) if not is_run(Path(name)) else []
    siblings = [folder for folder in inside if read_manifest(folder).settings.ask.shares_cap_with]
    folder = siblings[0] if siblings else find_run(name)
    names = read_manifest(folder).settings.ask.shares_cap_with
    others = [folder.resolve().parent / other for other in names]
    for other, path in zip(names, others, strict=True):
        if not re.fullmatch(r"\w[\w.-]*", other) or path.is_symlink():
            raise DamagedRunError(f"{folder} shares its cap with {other!r}, which is not a plain folder beside it.")
    if (missing := [other.name for other in others if not is_run(other)]) and options.max_cost is None:
        raise UsageError(
            f"{folder} shares its cap with {', '.join(missing)}, which is not beside it. "
            "Give --max-cost for those that are."
        )
    return [folder, *(other for other in others if is_run(other))]


def _refuse_changes(settings: Settings, options: Options) -> None:
    scan = settings.scan
    stored: dict[str, Any] = {
        name: value
        for part in (scan, scan.discovery, settings.questions, settings.ask, settings.judge)
        for name, value in dict(part).items()
    }
    stored |= {"seed": settings.seed, "inject_fault": settings.faults}
    spelling: dict[str, Callable[[], object]] = {
        "prompt": lambda: Prompt.load(options.prompt, settings.questions.scope).info,
        "inject_fault": lambda: resolve.faults(options),
    }
    for name, value in options.given().items():
        wanted = (
            spelling[name]()
            if name in spelling
            else resolve.listed(value)
            if isinstance(value, list | tuple)
            else value
        )
        harmless = name in (*MAY_CHANGE, *OF_A_MODEL) or (name == "local_only" and settings.scan.local_only)
        if not harmless and stored.get(name) != wanted:
            raise _would_change(name)
