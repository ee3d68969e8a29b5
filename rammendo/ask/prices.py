"""What a call cost, what it may cost at worst, and what a run is likely to cost."""

import re
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from rammendo.model.conversation import Conversation, TextPart
from rammendo.model.records import Usage
from rammendo.model.settings import Price
from rammendo.store.run import explain
from rammendo.util.errors import UsageError, suggestion
from rammendo.util.nesting import parse_toml
from rammendo.util.text_files import read_text
from rammendo.util.urls import is_loopback

BUILT_IN = Path(__file__).with_name("prices.toml")
FACTORS = ("cache_write", "cache_read", "batch", "us_only")
US_ONLY = "us"
# What the service adds around the messages, and the most that one of our pictures comes to.
FRAMING_TOKENS = 500
PICTURE_TOKENS = 5000
# For the estimate: bytes of markup in a token, a picture's tokens, and the thinking that goes into one answer.
BYTES_PER_TOKEN = (4.5, 2.5)
LIKELY_PICTURE_TOKENS = (100, 700)
THINKING_TOKENS = (0, 1500)


def price_for(model: str, base_url: str | None, given: str | None = None, file: Path | None = None) -> Price:
    if given is not None:
        if not (pair := re.fullmatch(r"\s*(\d*\.?\d+)\s*[,/]\s*(\d*\.?\d+)\s*", given)):
            raise UsageError(f"--price is written like 2,10 (input, output), not {given!r}.")
        return Price(input=float(pair[1]), output=float(pair[2]), source="--price")
    known = listed_prices(file)
    if price := known.get(model) or known.get(re.sub(r"-(\d{8}|\d{4}-\d\d-\d\d|latest)$", "", model)):
        return price
    if base_url and is_loopback(base_url):
        return Price(input=0, output=0, source="served on loopback, so counted as free")
    hint = suggestion(model, [*known, "rules"]) or f" Known models include {', '.join(list(known)[:3])}, and rules."
    raise UsageError(f"Unknown model {model!r}.{hint} For one that is not listed, give its --price IN,OUT.")


def listed_prices(file: Path | None = None) -> dict[str, Price]:
    return _read(BUILT_IN, "the built-in list") | (_read(file, file.name) if file else {})


def _read(path: Path, name: str) -> dict[str, Price]:
    try:
        table = parse_toml(read_text(path))
        for key in table.keys() - {"date", "models", *FACTORS}:
            raise UsageError(f"{path}: unknown key {key!r}.{suggestion(key, ('date', 'models', *FACTORS))}")
        shared = {key: table[key] for key in FACTORS if key in table}
        source = f"{name} of {table['date']}" if "date" in table else name
        return {
            model: Price.model_validate({**shared, **own, "source": source}, extra="forbid")
            for model, own in table.get("models", {}).items()
        }
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a price list in TOML: {error}.") from error


def cost_of(usage: Usage, price: Price, batch: bool = False) -> float:
    cached = usage.cache_creation_input_tokens * price.cache_write + usage.cache_read_input_tokens * price.cache_read
    rates = price.long_prompt if price.long_prompt and usage.prompt_tokens > price.long_prompt.over else price
    dollars = ((usage.input_tokens + cached) * rates.input + usage.output_tokens * rates.output) / 1e6
    if usage.inference_geo == US_ONLY:
        dollars *= price.us_only
    return round(dollars * (price.batch if batch else 1), 9)


class Size(NamedTuple):
    """Of a request: its bytes of text, how many of them can be cached, its pictures, and the limit on its answer."""

    text: int
    cacheable: int
    pictures: int
    max_tokens: int

    @classmethod
    def of(cls, conversation: Conversation) -> "Size":
        texts = [(part, len(part.text.encode())) for part in conversation.parts if isinstance(part, TextPart)]
        return cls(
            text=sum(length for _, length in texts),
            cacheable=sum(length for part, length in texts if part.cached),
            pictures=len(conversation.parts) - len(texts),
            max_tokens=conversation.max_tokens,
        )


def worst_case(size: Size, price: Price, batch: bool = False) -> float:
    """No token is shorter than a byte, no input dearer than a cache write, and no answer longer than its limit."""
    text, _, pictures, max_tokens = size
    tokens = (text + pictures * PICTURE_TOKENS + FRAMING_TOKENS) * max(price.cache_write, 1)
    # Only an answer says where the model ran.
    return cost_of(Usage(input_tokens=int(tokens) + 1, output_tokens=max_tokens, inference_geo=US_ONLY), price, batch)


def likely_usage(size: Size, element_bytes: int) -> tuple[Usage, Usage]:
    """A low and a high guess. An answer holds the element twice; the low guess finds the system text in the cache."""
    text, cacheable, pictures, max_tokens = size
    low, high = (
        Usage(
            input_tokens=int((text - cached) / per_token) + pictures * per_picture,
            cache_read_input_tokens=int(cached / per_token),
            output_tokens=min(int(2 * element_bytes / per_token) + 50 + thinking, max_tokens),
        )
        for per_token, per_picture, thinking, cached in zip(
            BYTES_PER_TOKEN, LIKELY_PICTURE_TOKENS, THINKING_TOKENS, (cacheable, 0), strict=True
        )
    )
    return low, high
