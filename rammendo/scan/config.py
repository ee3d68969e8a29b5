"""Reads rammendo.toml, and lays the command line's flags over it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rammendo.model.css import STATE_SELECTOR
from rammendo.model.records import DEFAULT_VARIANT
from rammendo.model.settings import ScanSettings, SiteSettings, Step, Variant, View
from rammendo.scan.addresses import BadAddress, address_of, is_under, listed_url
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.nesting import parse_toml
from rammendo.util.text_files import read_text
from rammendo.util.urls import origin_of

DEFAULT_FILE = Path("rammendo.toml")
SITE_KEYS: dict[str, type] = {
    "own_origins": list,
    "viewport": str,
    "device": str,
    "color_scheme": str,
    "locale": str,
    "headers": dict,
    "basic_auth": str,
    "auth": str,
    "include": list,
    "exclude": list,
    "steps": list,
    "insecure": bool,
    "accept_status": list,
    "record_private": bool,
    "unused_states": list,
    "variants": dict,
}
VARIANT_KEYS = {key: SITE_KEYS[key] for key in ("viewport", "device", "color_scheme", "locale", "steps")}
BUILT_IN_VARIANTS = {"phone": {"device": "Pixel 7"}, "dark": {"color_scheme": "dark"}}
RUN_KEYS: dict[str, type] = {
    "timeout": float,
    "per_host": int,
    "markup_cap": int,
    "tags": list,
    "rules": list,
    "disable": list,
    "checks": str,
    "max_pages": int,
    "include_urls": list,
    "exclude_urls": list,
    "map_origins": list,
    "send_private": bool,
}
TYPE_NAMES = {
    list: "a list",
    bool: "true or false",
    str: "a string",
    dict: "a table",
    float: "a number above 0",
    int: "a whole number above 0",
}
ACTIONS = ("click", "fill", "press", "wait_for")
CREDENTIALS = ("headers", "basic_auth")

Table = dict[str, Any]


@dataclass
class Config:
    run: Table = field(default_factory=dict)
    defaults: Table = field(default_factory=dict)
    # By URL prefix, or by the absolute path of a local folder.
    sites: dict[str, Table] = field(default_factory=dict)


def read_config(path: Path | None) -> Config:
    if path is None and not DEFAULT_FILE.is_file():
        return Config()
    path = path or DEFAULT_FILE
    try:
        table = parse_toml(read_text(path))
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    top = _checked(table, {**RUN_KEYS, **SITE_KEYS, "sites": dict}, str(path), path.parent)
    config = Config(
        run={key: value for key, value in top.items() if key in RUN_KEYS},
        defaults={key: value for key, value in top.items() if key in SITE_KEYS},
    )
    for name, site in top.get("sites", {}).items():
        where = f'{path}, [sites."{name}"]'
        if not isinstance(site, dict):
            raise UsageError(f"{where} must be a table of settings.")
        config.sites[_prefix(name, path.parent, where)] = _checked(site, SITE_KEYS, where, path.parent)
    return config


def _prefix(name: str, base: Path, where: str) -> str:
    if "://" not in name and (base / name).is_dir():
        return str((base / name).resolve())
    try:
        return address_of(listed_url(name))
    except BadAddress as error:
        raise UsageError(f"{where}: {error}. A name with dots needs quotes.") from error


def _checked(table: Table, keys: Mapping[str, type], where: str, base: Path) -> Table:
    checked = {}
    for spelled, given in table.items():
        key = spelled.replace("-", "_")
        if key not in keys:
            raise UsageError(f"{where}: unknown key {spelled!r}.{suggestion(key, keys)}")
        value = _typed(key, given, keys[key], f"{where}: {spelled}")
        if key == "variants":
            value = {name: _variant(name, one, f"{where}, variant {name!r}", base) for name, one in value.items()}
        elif key == "auth":
            value = str((base / Path(value).expanduser()).resolve())
        checked[key] = value
    # Built only for its errors, which can name this table now and could not once the tables are merged.
    site_settings([{key: value for key, value in checked.items() if key in SITE_KEYS}], where)
    return checked


def _typed(key: str, value: Any, kind: type, named: str) -> Any:
    """One item may stand for a list of it, and a status may be a number. Raises UsageError for any other type."""
    if kind is list and (type(value) is str or (key == "accept_status" and type(value) is int)):
        value = [value]
    if key == "accept_status" and isinstance(value, list):
        value = list(map(str, value))
    # Not isinstance, by which true is an int.
    has_type = type(value) is kind or (kind is float and type(value) is int)
    if not has_type or (kind in (int, float) and not value > 0):
        raise UsageError(f"{named} must be {TYPE_NAMES[kind]}.")
    if key == "headers" or (kind is list and key != "steps"):
        items = value.values() if key == "headers" else value
        if not all(isinstance(item, str) for item in items):
            raise UsageError(f"{named} must be {TYPE_NAMES[kind]} of strings.")
    return value


def _variant(name: str, table: object, where: str, base: Path) -> Table:
    if name == DEFAULT_VARIANT or not re.fullmatch(r"[\w-]{1,40}", name):
        raise UsageError(f"{where}: a name is one word of letters, digits and dashes, other than {DEFAULT_VARIANT}.")
    if not isinstance(table, dict) or not table:
        raise UsageError(f"{where} must be a table with some of: {', '.join(VARIANT_KEYS)}.")
    return _checked(table, VARIANT_KEYS, where, base)


def chosen_variants(config: Config, names: Sequence[str]) -> tuple[str, ...]:
    """In sorted order, so that the order of the flags changes no result."""
    tables = (config.defaults, *config.sites.values())
    known = sorted({*BUILT_IN_VARIANTS, *(name for table in tables for name in table.get("variants", ()))})
    if unknown := set(names) - {DEFAULT_VARIANT, *known}:
        name = min(unknown)
        raise UsageError(
            f"Unknown variant {name!r}.{suggestion(name, known)} There are {', '.join(known)}; "
            f"[variants.{name}] in rammendo.toml would add it."
        )
    return tuple(sorted(set(names) - {DEFAULT_VARIANT}))


def site_settings(layers: list[Table], where: str, variants: Sequence[str] = ()) -> SiteSettings:
    """Later layers win. Headers, own origins and variants add up."""
    merged: Table = {"headers": {}, "own_origins": [], "variants": BUILT_IN_VARIANTS}
    for layer in layers:
        if "viewport" in layer and "device" in layer:
            raise UsageError(f"{where}: a device has its own viewport, so give one or the other.")
        if "viewport" in layer or "device" in layer:
            merged = {key: value for key, value in merged.items() if key not in ("viewport", "device")}
        headers = {name.title(): value for name, value in layer.get("headers", {}).items()}
        added = {
            "headers": merged["headers"] | headers,
            "variants": merged["variants"] | layer.get("variants", {}),
            "own_origins": [*merged["own_origins"], *layer.get("own_origins", ())],
        }
        merged |= layer | added
    for name, value in merged["headers"].items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch(r"[\t -~]*", value):
            raise UsageError(f"{where}: the header {name!r} is not valid in HTTP.")
    if "basic_auth" in merged and ":" not in merged["basic_auth"] and "${" not in merged["basic_auth"]:
        raise UsageError(f"{where}: basic auth is written USER:PASSWORD.")
    for status in merged.get("accept_status", ()):
        if not re.fullmatch(r"[45][0-9][0-9]", status):
            raise UsageError(f"{where}: a status to accept is one from 400 to 599, not {status!r}.")
    for state in merged.get("unused_states", ()):
        if not STATE_SELECTOR.fullmatch(state):
            example = "such as .dark or [data-theme=dark]"
            raise UsageError(f"{where}: an unused state is one class or attribute, {example}, not {state!r}.")
    shown = {
        name: site_settings([*layers, {"steps": [], **merged["variants"][name]}], where)
        for name in variants
        if name in merged["variants"]
    }
    plain = SITE_KEYS.keys() & SiteSettings.model_fields.keys() - {"variants", "own_origins", "steps"}
    return SiteSettings(
        variants={name: Variant(view=site.view, steps=site.steps) for name, site in shown.items()},
        own_origins=tuple(dict.fromkeys(_own_origin(text, where) for text in merged["own_origins"])),
        view=_view(merged, where),
        steps=tuple(_step(step, f"{where}, step {number}") for number, step in enumerate(merged.get("steps", ()), 1)),
        **{key: merged[key] for key in plain if key in merged},
    )


def _own_origin(text: str, where: str) -> str:
    try:
        origin = origin_of(listed_url(text.replace("*.", "any-subdomain.", 1))) or ""
    except BadAddress as error:
        raise UsageError(f"{where}: the own origin {text!r} cannot be used: {error}.") from error
    return origin.replace("any-subdomain.", "*.", 1)


def _view(table: Table, where: str) -> View:
    fields: Table = {key: table[key] for key in ("device", "color_scheme", "locale") if key in table}
    if fields.get("color_scheme", "light") not in ("light", "dark"):
        raise UsageError(f"{where}: the colour scheme is light or dark, not {fields['color_scheme']!r}.")
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", fields.get("locale", "en")):
        raise UsageError(f"{where}: a locale is written like de-DE, not {fields['locale']!r}.")
    if "viewport" in table:
        size = re.fullmatch(r"([1-9]\d{1,3})\s*[x×]\s*([1-9]\d{1,3})", table["viewport"])
        if not size:
            raise UsageError(f"{where}: a viewport is written like 1280x720, not {table['viewport']!r}.")
        fields |= {"width": int(size[1]), "height": int(size[2])}
    return View(**fields)


def _step(step: object, where: str) -> Step:
    example = '{ click = "#accept" }, { fill = "#user", value = "ada" }, { press = "Enter" } or { wait_for = "main" }'
    if not isinstance(step, dict) or not all(isinstance(value, str) for value in step.values()):
        raise UsageError(f"{where} must look like {example}.")
    fields = {key.replace("-", "_"): value for key, value in step.items()}
    if unknown := fields.keys() - {*ACTIONS, "value", "on"}:
        key = min(unknown)
        raise UsageError(f"{where}: unknown key {key!r}.{suggestion(key, (*ACTIONS, 'value', 'on'))}")
    if fields.keys() in ({"press"}, {"press", "on"}):
        return Step(action="press", selector=fields.get("on", ""), value=fields["press"])
    if fields.keys() == {"fill", "value"}:
        return Step(action="fill", selector=fields["fill"], value=fields["value"])
    if fields.keys() in ({"click"}, {"wait_for"}):
        [(action, selector)] = fields.items()
        return Step(action=action, selector=selector)
    raise UsageError(f"{where} must look like {example}.")


def resolve_sites(
    config: Config, flags: Table, origins: set[str], folders: Mapping[str, str], variants: Sequence[str] = ()
) -> tuple[SiteSettings, dict[str, SiteSettings]]:
    """The settings for any page, and those for each URL prefix."""
    served = {str(Path(folder).resolve()): f"http://{host}/" for host, folder in folders.items()}
    sections = {served.get(prefix, prefix): table for prefix, table in config.sites.items()}
    sections = {prefix: table for prefix, table in sections.items() if origin_of(prefix)}
    # Credentials outside any section go to one origin only, which this prefix names.
    home = ""
    if any(layer.get(key) for layer in (config.defaults, flags) for key in CREDENTIALS):
        if len(origins) > 1:
            raise UsageError(
                f"Headers and basic auth would go to {len(origins)} different origins. "
                'Put them under [sites."https://…"] in rammendo.toml, for the site that they belong to.'
            )
        home = f"{min(origins, default='')}/"
        sections.setdefault(home, {})

    def settings_for(prefix: str) -> SiteSettings:
        below, above = config.defaults, flags
        if not (home and prefix.startswith(home)):
            below, above = _without_credentials(below), _without_credentials(above)
        own = [sections[other] for other in sorted(sections, key=len) if is_under(prefix, other)]
        return site_settings([below, *own, above], "The flags", variants)

    return settings_for(""), {prefix: settings_for(prefix) for prefix in sorted(sections)}


def _without_credentials(table: Table) -> Table:
    return {key: value for key, value in table.items() if key not in CREDENTIALS}


def site_of_address(settings: ScanSettings, address: str) -> SiteSettings:
    """The settings of the longest prefix that the address is under."""
    prefix = max((prefix for prefix in settings.sites if is_under(address, prefix)), key=len, default=None)
    return settings.sites[prefix] if prefix else settings.defaults
