"""Checks the user's options and turns them into settings, before anything is loaded or written."""

import math
import re
from dataclasses import fields
from typing import Any, TypeVar

from rammendo.ask.prompt import Prompt
from rammendo.model.records import Model
from rammendo.model.settings import (
    AskSettings,
    Discovery,
    Fault,
    FixerKind,
    JudgeSettings,
    ProviderName,
    QuestionSettings,
    ScanSettings,
    Settings,
    Shard,
)
from rammendo.plan.options import Options, spelled
from rammendo.scan.addresses import read_origin_map
from rammendo.scan.config import Config, Table, chosen_variants, resolve_sites
from rammendo.scan.sources import Sources
from rammendo.util.errors import UsageError

M = TypeVar("M", bound=Model)

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def check(options: Options) -> None:
    for option in fields(options):
        value, least = getattr(options, option.name), option.metadata["least"]
        if least is not None and value is not None and not (math.isfinite(value) and least <= value < 2**63):
            raise UsageError(f"{spelled(option.name)} must be a number from {least:g} up, not {value}.")
        if option.default == () and isinstance(value, str):
            raise UsageError(f"The option {option.name} takes a list of strings, not one string.")
    for name, known in (
        ("effort", EFFORTS),
        ("provider", tuple(ProviderName)),
        ("ask_about", ("own", "all")),
        ("scope", ("element", "cause")),
    ):
        if (value := getattr(options, name)) not in (None, *known):
            raise UsageError(f"{spelled(name)} is one of {', '.join(known)}, not {value!r}.")
    for one, other in (
        ("replies", "model"),
        ("rejudge", "model"),
        ("rejudge", "replies"),
        ("shard", "sample"),
        ("shard", "replies"),
        ("replies", "epochs"),
        ("screenshots", "text_only"),
    ):
        if getattr(options, one) and getattr(options, other):
            raise UsageError(f"{spelled(one)} and {spelled(other)} cannot be used together.")


def laid_over(settings: M, given: dict[str, Any]) -> M:
    """The settings, with each field replaced by the given option of the same name."""
    known = {name: value for name, value in given.items() if name in type(settings).model_fields}
    return type(settings).model_validate({**dict(settings), **known})


def listed(values: Any) -> tuple[str, ...]:
    return tuple(name for value in values for name in re.split(r"[,\s]+", value) if name)


def scan_settings(options: Options, config: Config, sources: Sources, usual_checks: str = "axe") -> ScanSettings:
    given = {name.replace("_url", "_urls"): value for name, value in options.given().items()}
    given = {"checks": usual_checks} | config.run | given
    if given["checks"] not in ("axe", "all"):
        raise UsageError(f"--checks is axe or all, not {given['checks']!r}.")
    given |= {name: listed(given[name]) for name in ("tags", "rules", "disable") if name in given}
    given["map_origins"] = read_origin_map([*given.get("map_origins", ()), *options.map_origin])
    given["variants"] = chosen_variants(config, listed(options.variant))
    origins = sources.origins(given["map_origins"])
    defaults, sites = resolve_sites(config, _site_flags(options), origins, sources.folders, given["variants"])
    derived = {
        "discovery": laid_over(Discovery(), given),
        "defaults": defaults,
        "sites": sites,
        "folders": sources.folders,
        "single_file_hosts": sorted(sources.folders.keys() - sources.site_hosts),
        "listed_folders": sources.listed_folders,
    }
    return laid_over(ScanSettings(), given | derived)


def _site_flags(options: Options) -> Table:
    given = options.given()
    flags: Table = {
        name: given[name]
        for name in ("viewport", "device", "color_scheme", "locale", "basic_auth", "include", "exclude", "insecure")
        if name in given
    }
    if options.record_private:
        flags["record_private"] = True
    if options.auth:
        flags["auth"] = str(options.auth.resolve())
    if options.accept_status:
        flags["accept_status"] = listed(map(str, options.accept_status))
    if options.own_origin:
        flags["own_origins"] = listed(options.own_origin)
    for header in options.header:
        name, colon, value = header.partition(":")
        if not colon:
            raise UsageError("--header is written 'Name: value'.")
        flags.setdefault("headers", {})[name.strip()] = value.strip()
    return flags


def faults(options: Options) -> tuple[Fault, ...]:
    found = []
    for text in options.inject_fault:
        parts = re.fullmatch(r"(?:(api|page)[:=])?(\d*\.?\d+)(%?)", text.strip())
        share = float(parts[2]) / (100 if parts[3] else 1) if parts else 0
        if not parts or not 0 < share <= 1:
            raise UsageError(f"--inject-fault is written like api:0.2 or page:0.1, with a share up to 1, not {text!r}.")
        found.append(Fault(where=parts[1] or "api", share=share))
    return tuple(found)


def shard(options: Options) -> Shard | None:
    if options.shard is None:
        return None
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", options.shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise UsageError(f"--shard is written like 2/4, counting from 1, not {options.shard!r}.")
    return Shard(index=int(parts[1]), count=int(parts[2]))


def judge_settings(options: Options, ask: AskSettings) -> JudgeSettings:
    # Nobody needs to see what a control did to a page.
    return laid_over(JudgeSettings(pictures=0) if ask.kind is FixerKind.CONTROL else JudgeSettings(), options.given())


def new_settings(options: Options, scan: ScanSettings, prompt: Prompt, ask: AskSettings, dry_run: bool) -> Settings:
    given = options.given()
    return Settings(
        dry_run=dry_run,
        seed=options.seed or 0,
        scan=scan,
        questions=laid_over(QuestionSettings(prompt=prompt.info), given | {"prompt": prompt.info}),
        ask=ask,
        judge=judge_settings(options, ask),
        shard=shard(options),
        faults=faults(options),
    )
