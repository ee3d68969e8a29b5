"""Each provider's own service, and which key may go where. A key goes only to its own service, unless it is named."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec

from rammendo.model.settings import AskSettings, ProviderName
from rammendo.util.errors import UsageError
from rammendo.util.urls import origin_of

DUMMY_KEY = "rammendo-sends-no-key"


@dataclass(frozen=True)
class OwnService:
    url: str
    key_variable: str
    url_variable: str
    # The SDK adds the headers in this variable to every request, wherever it goes.
    headers_variable: str


SERVICES = {
    ProviderName.ANTHROPIC: OwnService(
        "https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"
    ),
    ProviderName.OPENAI: OwnService(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_CUSTOM_HEADERS"
    ),
}


def server_of(ask: AskSettings) -> str:
    return ask.base_url or SERVICES[ask.provider].url


def is_own_service(ask: AskSettings) -> bool:
    return origin_of(server_of(ask)) == origin_of(SERVICES[ask.provider].url)


def key_variable(ask: AskSettings) -> str | None:
    """None if the server gets the dummy key."""
    return ask.api_key_env or (SERVICES[ask.provider].key_variable if is_own_service(ask) else None)


def key_for(ask: AskSettings) -> str:
    """Raises UsageError if the model cannot be asked."""
    if ask.provider is ProviderName.OPENAI and not find_spec("openai"):
        raise UsageError("--provider openai needs its SDK: install rammendo[openai].")
    if not (name := key_variable(ask)):
        return DUMMY_KEY
    server = origin_of(server_of(ask))
    for owner in SERVICES.values():
        if name == owner.key_variable and server in {origin_of(s.url) for s in SERVICES.values() if s is not owner}:
            raise UsageError(f"{name} holds another service's key, so it is not sent to {server}.")
    if not (key := os.environ.get(name, "").strip()):
        raise UsageError(
            f"{name} is not set, so no model can be asked. Without a key, `scan --dry-run` writes the requests "
            "and prices them, and `--model rules` fixes offline."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError(f"{name} holds spaces or other characters that a key cannot have.")
    return key


def withheld_headers(ask: AskSettings) -> list[str]:
    """The environment's headers may hold credentials, so a server that gets no key gets none of them."""
    ambient = "" if key_variable(ask) else os.environ.get(SERVICES[ask.provider].headers_variable, "")
    return re.findall(r"(?m)^\s*([^:\s]+)\s*:", ambient)
