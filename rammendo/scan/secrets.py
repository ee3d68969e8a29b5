"""Keeps credentials out of a run: out of its settings, its addresses, and whatever a page echoes back."""

import base64
import html
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from rammendo.browser.capture.responses import Answered
from rammendo.browser.capture.visit import Capture
from rammendo.model.records import Note, Page
from rammendo.model.settings import ScanSettings, SiteSettings, Step
from rammendo.model.values import REDACTED
from rammendo.scan.config import site_of_address
from rammendo.scan.redaction import Redactor
from rammendo.scan.secret_values import (
    SHORTEST,
    SWITCHES,
    assigned_secrets,
    header_secrets,
    is_named_secret,
    looks_random,
    secret_parameters,
    secrets_in,
)
from rammendo.util.errors import UsageError
from rammendo.util.nesting import parse_json
from rammendo.util.urls import origin_of

T = TypeVar("T")

VARIABLE = re.compile(r"\$\{(\w+)\}")
STAND_IN = "RAMMENDO_SECRET_"
# Any value of a saved login counts from this length up, whatever its name and shape.
SHORTEST_SAVED = 12


class Secrets:
    def __init__(self) -> None:
        self._literals: dict[str, str] = {}
        self._sensitive: set[str] = set()
        # By file. A cluster's workers get them from here, having no such file.
        self.logins: dict[str, dict[str, Any]] = {}

    def withhold(self, settings: ScanSettings) -> ScanSettings:
        """The settings as a run may store them: each literal value becomes a variable that only this process knows."""
        sites = {prefix: _with_values(site, self._stand_in) for prefix, site in settings.sites.items()}
        defaults = _with_values(settings.defaults, self._stand_in)
        return settings.model_copy(update={"defaults": defaults, "sites": sites})

    def withhold_addresses(self, settings: ScanSettings, pages: Sequence[Page]) -> tuple[ScanSettings, list[Page]]:
        """The pages as a run may store them. The settings then say how to load those whose address held a secret."""
        for page in pages:
            self._guard_parameters(page.url, page.address, page.identity, page.listed_in.rpartition(":")[0])
        redactor, stored, loaded_from = Redactor(self._sensitive), dict[str, Page](), {}
        for page in pages:
            kept, twins = redactor.redact(page), 1
            # Addresses that differ only in their secrets are still different pages.
            while kept.address in stored and kept.address != page.address:
                twins += 1
                fields = {name: getattr(redactor.redact(page), name) for name in ("url", "address", "identity")}
                numbered = {name: text.replace(REDACTED, f"{REDACTED}-{twins}") for name, text in fields.items()}
                kept = kept.model_copy(update=numbered)
            if kept.address != page.address and page.pending:
                loaded_from[kept.address] = self._stand_in(page.address)
            stored[kept.address] = kept
        return settings.model_copy(update={"secret_addresses": loaded_from}), list(stored.values())

    def check(self, settings: ScanSettings, addresses: Iterable[str]) -> None:
        """Raises UsageError if a variable that these pages need is not set. Other sections may lack theirs."""
        for site in (settings.defaults, *settings.sites.values()):
            with suppress(UsageError):  # what is set must be guarded before the first page can echo it
                self._filled_in(site)
        for address in addresses:
            self.site_for(settings, address)
            self.address_to_load(settings, address)

    def site_for(self, settings: ScanSettings, address: str) -> SiteSettings:
        """The settings of one page, with their secrets filled in. Raises UsageError if one is not set."""
        return self._filled_in(site_of_address(settings, address))

    def headers_for(self, settings: ScanSettings, address: str) -> dict[str, str]:
        """For a request that is made without a browser, and so needs no steps and no saved login."""
        site = site_of_address(settings, address).model_copy(update={"steps": (), "variants": {}, "auth": None})
        return self.headers(self._filled_in(site))

    def address_to_load(self, settings: ScanSettings, address: str) -> str:
        """A stored address with its secrets put back."""
        if address in settings.secret_addresses:
            real = self._expand(settings.secret_addresses[address], nested=False)
            self._guard_parameters(real)
            return real
        if REDACTED not in address:
            return address
        # This is a crawled link. A parameter that a listed page has too gets that page's value. Any other is taken
        # for a session id and dropped, since the site will set a new one.
        listed = (
            self.address_to_load(settings, one) for one in settings.secret_addresses if _same_origin(one, address)
        )
        known = {found["name"]: found["value"] for real in listed for found in secret_parameters(real)}

        def put_back(found: re.Match[str]) -> str:
            separator, name = found.groups()
            if name in known:
                return f"{separator}{name}={known[name]}"
            return "?" if separator == "?" else ""

        return re.sub(rf"([?&;])([^=&;?]+)={REDACTED}\b", put_back, address).replace("?&", "?").removesuffix("?")

    @staticmethod
    def headers(site: SiteSettings) -> dict[str, str]:
        basic = (
            {"Authorization": f"Basic {base64.b64encode(site.basic_auth.encode()).decode()}"} if site.basic_auth else {}
        )
        return site.headers | basic

    @staticmethod
    def is_private(site: SiteSettings, stored_address: str) -> bool:
        """Whether a page is loaded with a login or a secret, and so may show what is not public."""
        sends_secret = any(any(header_secrets(*header)) for header in Secrets.headers(site).items())
        types = any(step.action == "fill" for step in site.steps)
        return bool(site.auth) or sends_secret or types or REDACTED in stored_address

    @staticmethod
    def is_ever_private(site: SiteSettings, stored_address: str) -> bool:
        """In any of its variants."""
        return any(Secrets.is_private(one, stored_address) for one in (site, *map(site.in_variant, site.variants)))

    def redact(self, value: T) -> T:
        """The same structure, with every secret of the settings replaced wherever it stands."""
        return Redactor(self._sensitive).redact(value)

    def redact_address(self, url: str) -> str:
        """Also for an address that a redirect led to, which can hold a secret of its own."""
        return Redactor(self._sensitive | {found["value"] for found in secret_parameters(url)}).redact(url)

    def redact_capture(self, capture: Capture) -> Capture:
        """Also replaces the secrets that the site gave this visit, and counts the replacements in a note."""
        redactor = Redactor(self._sensitive | set(_given_by_the_site(capture)) | self._in_links(capture))
        stored = (frame.result.get("tree", "") + (frame.url or "") for frame in capture.frames)
        replaced, capture = sum(map(redactor.count, stored)), redactor.redact(capture)
        # These stand only in scripts and API answers, which only the recording holds.
        capture.answered = Redactor(_given_to_scripts(capture)).redact(_with_fields_masked(capture))
        if replaced:
            detail = f"the page held a credential, and the run holds {REDACTED} in its place"
            capture.notes.append(Note(kind="secrets_replaced", detail=detail, count=replaced))
        return capture

    def _in_links(self, capture: Capture) -> set[str]:
        """Such as the token of a link that logs out. Where the run holds no credential, every link is public."""
        links = capture.frames[0].result.get("links", ()) if self._sensitive and capture.frames else ()
        values = (found["value"] for link in links for found in secret_parameters(link["url"]))
        return set(filter(looks_random, values))

    def _filled_in(self, stored: SiteSettings) -> SiteSettings:
        site = _with_values(stored, self._expand)
        for name, value in self.headers(site).items():
            self._guard(*header_secrets(name, value))
        if site.basic_auth:
            self._guard(site.basic_auth.partition(":")[2])
        if site.auth and site.auth not in self.logins:
            self.logins[site.auth], values = _read_login(Path(site.auth))
            self._guard(*values)
        return site

    def _stand_in(self, text: str) -> str:
        """A variable to store in place of the text, unless the text is one of the user's own variables."""
        if VARIABLE.fullmatch(re.sub(r"^(Bearer|Basic|Token) ", "", text)):
            return text
        known = next((name for name, value in self._literals.items() if value == text), None)
        name = known or f"{STAND_IN}{len(self._literals) + 1}"
        self._literals[name] = text
        return f"${{{name}}}"

    def _expand(self, text: str, nested: bool = True) -> str:
        """Fills in each ${NAME}. With `nested`, also those in the value that a stand-in replaced."""

        def value_of(variable: re.Match[str]) -> str:
            name = variable[1]
            if name in self._literals:
                return self._expand(self._literals[name]) if nested else self._literals[name]
            if not os.environ.get(name):
                hint = " It stands for a value that runs do not store; run.json shows where."
                raise UsageError(
                    f"The site settings need the environment variable {name}, which is not set."
                    + (hint if name.startswith(STAND_IN) else "")
                )
            if not name.startswith(STAND_IN):
                self._guard(os.environ[name])
            return os.environ[name]

        return VARIABLE.sub(value_of, text)

    def _guard_parameters(self, *urls: str) -> None:
        for found in (found for url in urls for found in secret_parameters(url)):
            self._guard(found["value"], unquote(found["value"]))

    def _guard(self, *values: str) -> None:
        """From now on, these values are redacted."""
        self._sensitive.update(value for value in values if len(value) >= SHORTEST)


def _same_origin(one: str, other: str) -> bool:
    return origin_of(one) == origin_of(other)


def _given_by_the_site(capture: Capture) -> Iterator[str]:
    for name, value in capture.cookies:
        yield from secrets_in(name, value, by_shape=True)
    for frame in capture.frames:
        for name, value in frame.result.get("namedValues", ()):
            yield from secrets_in(name, value)
    yield from (found["value"] for found in secret_parameters(capture.final_url))


def _masked_values(capture: Capture) -> list[str]:
    """What stood in password and card fields."""
    return [value for frame in capture.frames for value in frame.result.get("maskedValues", ())]


def _with_fields_masked(capture: Capture) -> list[Answered]:
    """Such a value may be as short as a card's code, so it is replaced only where it is a field's value."""
    spellings = {re.escape(text) for value in _masked_values(capture) for text in (value, html.escape(value))}
    if not spellings:
        return capture.answered
    pattern = re.compile(rf"""(\bvalue\s*=\s*["']?)(?:{"|".join(spellings)})(?=["'\s>])""".encode(), re.IGNORECASE)
    masked = rb"\g<1>" + REDACTED.encode()
    return [replace(one, body=pattern.sub(masked, one.body)) if one.body else one for one in capture.answered]


def _given_to_scripts(capture: Capture) -> Iterator[str]:
    yield from (value for value in _masked_values(capture) if is_named_secret("password", value))
    for answer in capture.answered:
        if answer.body and re.search("html|json", answer.headers.get("content-type", "")):
            yield from assigned_secrets(answer.body.decode(errors="replace"))


def _with_values(site: SiteSettings, change: Callable[[str], str]) -> SiteSettings:
    def typed(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(s.model_copy(update={"value": change(s.value)}) if s.action == "fill" else s for s in steps)

    return site.model_copy(
        update={
            "headers": {name: change(value) for name, value in site.headers.items()},
            "basic_auth": site.basic_auth and change(site.basic_auth),
            "steps": typed(site.steps),
            "variants": {
                name: one.model_copy(update={"steps": typed(one.steps)}) for name, one in site.variants.items()
            },
        }
    )


def _read_login(path: Path) -> tuple[dict[str, Any], list[str]]:
    """The storage state, and the secrets in it."""
    try:
        state = parse_json(path.read_bytes())
        origins = state.get("origins", ())
        items = [*state["cookies"], *(item for origin in origins for item in origin["localStorage"])]
        whole = [str(item["value"]) for item in items]
        stored = [
            *({"name": item["name"], "value": item["value"]} for item in items),
            *(o.get("indexedDB") for o in origins),
        ]
    except OSError as error:
        raise UsageError(f"Cannot read the login state {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a login state as `rammendo login` saves it.") from error
    long = [value for value in whole if len(value) >= SHORTEST_SAVED and value.lower() not in SWITCHES]
    return state, [*long, *secrets_in("", stored, by_shape=True)]
