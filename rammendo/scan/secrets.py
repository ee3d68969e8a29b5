"""Keeps credentials out of a run: out of its settings, and out of whatever a page echoes back."""

import base64
import dataclasses
import html
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from rammendo.model.records import Model
from rammendo.model.settings import ScanSettings, SiteSettings
from rammendo.scan.config import is_under
from rammendo.util.errors import UsageError
from rammendo.util.nesting import parse_json

T = TypeVar("T")

VARIABLE = re.compile(r"\$\{(\w+)\}")
STAND_IN = "RAMMENDO_SECRET_"
SECRET_HEADER = re.compile("auth|token|key|secret|cookie|pass|session|bypass", re.IGNORECASE)
REDACTED = "REDACTED"
# Shorter values turn up in pages by chance, and replacing them would change the page.
SHORTEST_SECRET = 6
SHORTEST_COOKIE = 12


class Secrets:
    def __init__(self) -> None:
        self._literals: dict[str, str] = {}
        self._sensitive: set[str] = set()
        # By file. A cluster's workers get them from here, having no such file.
        self.logins: dict[str, dict[str, Any]] = {}
        self._pattern: re.Pattern[str] | None = None

    def withhold(self, settings: ScanSettings) -> ScanSettings:
        """The settings as a run may store them: each literal value becomes a variable that only this process knows."""

        def hide(text: str) -> str:
            if VARIABLE.fullmatch(re.sub(r"^(Bearer|Basic|Token) ", "", text)):
                return text
            known = next((name for name, value in self._literals.items() if value == text), None)
            name = known or f"{STAND_IN}{len(self._literals) + 1}"
            self._literals[name] = text
            return f"${{{name}}}"

        def hidden(site: SiteSettings) -> SiteSettings:
            return _with_values(site, hide)

        sites = {prefix: hidden(site) for prefix, site in settings.sites.items()}
        return settings.model_copy(update={"defaults": hidden(settings.defaults), "sites": sites})

    def site_for(self, settings: ScanSettings, address: str) -> SiteSettings:
        """The settings of one page, with their secrets filled in. Raises UsageError if one is not set."""
        prefix = max((prefix for prefix in settings.sites if is_under(address, prefix)), key=len, default=None)
        site = _with_values(settings.sites[prefix] if prefix else settings.defaults, self._expand)
        for name, value in self.headers(site).items():
            if SECRET_HEADER.search(name):
                self._guard(value, value.split(" ")[-1], *re.findall(r"=([^;]{12,})", value))
        if site.basic_auth:
            self._guard(site.basic_auth.partition(":")[2])
        if site.auth and site.auth not in self.logins:
            self.logins[site.auth], values = _read_login(Path(site.auth))
            self._guard(*(value for value in values if len(value) >= SHORTEST_COOKIE))
        return site

    @staticmethod
    def headers(site: SiteSettings) -> dict[str, str]:
        basic = (
            {"Authorization": f"Basic {base64.b64encode(site.basic_auth.encode()).decode()}"} if site.basic_auth else {}
        )
        return site.headers | basic

    def redact(self, value: T) -> T:
        """The same structure, with every secret replaced wherever it stands."""
        if not self._sensitive:
            return value
        if self._pattern is None:
            self._pattern = re.compile("|".join(map(re.escape, sorted(self._sensitive, key=len, reverse=True))))
        return _mapped(value, self._pattern)  # type: ignore[no-any-return]

    def _expand(self, text: str) -> str:
        def value_of(variable: re.Match[str]) -> str:
            name = variable[1]
            if name in self._literals:
                return self._expand(self._literals[name])
            if not os.environ.get(name):
                hint = (
                    " It stands for a value that runs do not store; run.json shows where."
                    if name.startswith(STAND_IN)
                    else ""
                )
                raise UsageError(f"The site settings need the environment variable {name}, which is not set.{hint}")
            if not name.startswith(STAND_IN):
                self._guard(os.environ[name])
            return os.environ[name]

        return VARIABLE.sub(value_of, text)

    def _guard(self, *values: str) -> None:
        for value in values:
            if len(value) >= SHORTEST_SECRET and value not in self._sensitive:
                escaped = (html.escape(value, quote=False), html.escape(value, quote=False).replace('"', "&quot;"))
                self._sensitive |= {
                    value,
                    *escaped,
                    json.dumps(value, ensure_ascii=False)[1:-1],
                    quote(value, ""),
                    quote_plus(value),
                }
                self._pattern = None


def _with_values(site: SiteSettings, change: Callable[[str], str]) -> SiteSettings:
    return site.model_copy(
        update={
            "headers": {name: change(value) for name, value in site.headers.items()},
            "basic_auth": site.basic_auth and change(site.basic_auth),
            "steps": tuple(
                step.model_copy(update={"value": change(step.value)}) if step.action == "fill" else step
                for step in site.steps
            ),
        }
    )


def _read_login(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The storage state, and the values in it."""
    try:
        state = parse_json(path.read_bytes())
        items = [*state["cookies"], *(item for origin in state.get("origins", ()) for item in origin["localStorage"])]
        return state, [str(item["value"]) for item in items]
    except OSError as error:
        raise UsageError(f"Cannot read the login state {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is not a login state as `rammendo login` saves it.") from error


def _mapped(value: Any, pattern: re.Pattern[str]) -> Any:
    if type(value) is str:
        return pattern.sub(REDACTED, value)
    if isinstance(value, bytes):
        return pattern.sub(REDACTED, value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if isinstance(value, dict):
        # Keys are our own field names, except those that are URLs.
        return {
            _mapped(key, pattern) if "://" in str(key) else key: _mapped(item, pattern) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return type(value)(_mapped(item, pattern) for item in value)
    if isinstance(value, Model):
        return value.model_copy(update=_mapped(dict(value), pattern))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **_mapped(vars(value), pattern))
    return value
