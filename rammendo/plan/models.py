"""Which fixers the options name, and for each model its provider, server, key and price."""

import os
import re
from urllib.parse import urlsplit

from rammendo.ask.controls import CONTROLS
from rammendo.ask.prices import price_for
from rammendo.ask.providers.keys import SERVICES
from rammendo.model.settings import DEFAULT_MODEL, AskSettings, FixerKind, ProviderName
from rammendo.plan.options import Options, spelled
from rammendo.plan.resolve import laid_over
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.urls import origin_of, with_scheme

FOR_MODELS_ONLY = ("batch", "effort", "api_key_env", "workspace_id", "attempts")
# Each of these describes one service, and so holds for the models of one provider.
OF_ONE_SERVICE = ("base_url", "api_key_env", "price")
WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"


def ask_settings(options: Options, stored: AskSettings | None = None, custom: str | None = None) -> list[AskSettings]:
    """One for each fixer. `stored` is that of the run whose requests are to be sent."""
    own_to_each = ("model", "provider", "workspace_id", *OF_ONE_SERVICE)
    given = {name: value for name, value in options.given().items() if name not in own_to_each}
    # The token limit and effort are inherited with the requests. The server and the cap must be given again.
    inherited = {"max_tokens": stored.max_tokens, "effort": stored.effort} if stored else {}
    base = laid_over(AskSettings(), inherited | given)
    if options.replies or custom:
        kind = FixerKind.CUSTOM if custom else FixerKind.REPLIES
        return [base.model_copy(update={"model": custom or "replies", "kind": kind})]
    default = ProviderName(options.provider or ProviderName.ANTHROPIC)
    named = [split_provider(name, default) for name in options.model] or [_planned_model(options, stored)]
    chosen = [_for_fixer(provider, name, base) for provider, name in dict.fromkeys(named)]
    if not (providers := {ask.provider for ask in chosen if ask.kind is FixerKind.MODEL}):
        for name in (name for name in FOR_MODELS_ONLY if name in options.given()):
            raise UsageError(f"{spelled(name)} is for language models, and {chosen[0].model} is not one.")
        return chosen
    if options.batch and providers != {ProviderName.ANTHROPIC}:
        raise UsageError("--batch uses Anthropic's Message Batches, so it cannot be used with the provider openai.")
    described = described_provider(options, providers)
    return [_served(ask, options, described) if ask.kind is FixerKind.MODEL else ask for ask in chosen]


def split_provider(name: str, default: ProviderName) -> tuple[ProviderName, str]:
    """Reads openai:NAME and anthropic:NAME. Any other colon is part of the name, as in llama3:8b."""
    prefix, _, rest = name.partition(":")
    return (ProviderName(prefix), rest) if rest and prefix in list(ProviderName) else (default, name)


def described_provider(options: Options, providers: set[ProviderName]) -> ProviderName | None:
    """The one whose service --base-url, --api-key-env and --price describe."""
    if len(providers) == 1 and not options.provider:
        return next(iter(providers))
    for name in (name for name in OF_ONE_SERVICE if name in options.given() and options.provider not in providers):
        choice = " or ".join(sorted(providers))
        raise UsageError(f"{spelled(name)} holds for one provider's models. Say which, with --provider {choice}.")
    return ProviderName(options.provider) if options.provider else None


def _planned_model(options: Options, stored: AskSettings | None) -> tuple[ProviderName, str]:
    if stored and stored.kind is FixerKind.MODEL and options.provider in (None, stored.provider):
        return stored.provider, stored.model
    if options.provider == ProviderName.OPENAI:
        raise UsageError("--provider openai has no default model. Name one with --model.")
    return ProviderName.ANTHROPIC, DEFAULT_MODEL


def _for_fixer(provider: ProviderName, name: str, base: AskSettings) -> AskSettings:
    if name.startswith("control") and name not in CONTROLS:
        raise UsageError(f"Unknown model {name!r}.{suggestion(name, CONTROLS)} The controls are {', '.join(CONTROLS)}.")
    if name == "rules" or name in CONTROLS:
        kind = FixerKind.RULES if name == "rules" else FixerKind.CONTROL
        return base.model_copy(update={"model": name, "kind": kind, "attempts": 1, "batch": False})
    return base.model_copy(update={"model": name, "provider": provider})


def _served(ask: AskSettings, options: Options, described: ProviderName | None) -> AskSettings:
    flags = options if ask.provider is described else Options()
    url = base_url(flags.base_url or os.environ.get(SERVICES[ask.provider].url_variable), ask.provider)
    price = price_for(ask.model, url, flags.price, options.prices)
    if flags.price and ask.provider is ProviderName.OPENAI:
        # What a cached token costs differs widely between these servers, so no discount is assumed.
        price = price.model_copy(update={"cache_read": 1})
    workspace = workspace_id(options) if ask.provider is ProviderName.ANTHROPIC else None
    return ask.model_copy(
        update={"base_url": url, "api_key_env": flags.api_key_env, "price": price, "workspace_id": workspace}
    )


def workspace_id(options: Options) -> str | None:
    given = (options.workspace_id or os.environ.get(WORKSPACE_VARIABLE, "")).strip()
    # The variable's name is stored in the run, so refuse a key that was pasted in its place.
    if given and (not re.fullmatch(r"[\w-]{1,64}", given, re.ASCII) or given.startswith("sk-")):
        raise UsageError(f"--workspace-id and {WORKSPACE_VARIABLE} take a workspace's id, such as wrkspc_01AbC.")
    return given or None


def base_url(text: str | None, provider: ProviderName) -> str | None:
    if not text:
        return None
    url = with_scheme(text.strip()).rstrip("/")
    if not origin_of(url) or "\\" in url or "@" in urlsplit(url).netloc or urlsplit(url).query:
        raise UsageError("--base-url must be an http or https address, with no password or query in it.")
    if provider is ProviderName.ANTHROPIC:
        return url.removesuffix("/v1")  # this SDK adds /v1 itself, and the other does not
    return url.removesuffix("/chat/completions") if urlsplit(url).path else f"{url}/v1"
