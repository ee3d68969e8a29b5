"""What someone else's run may not decide: which of this user's keys, files and money are used, and where they go."""

import re
from pathlib import Path

from rammendo.ask.prices import price_for
from rammendo.ask.providers.keys import key_variable
from rammendo.model.settings import AskSettings, ScanSettings
from rammendo.plan.options import Options
from rammendo.util.errors import UsageError


def scan_objection(folder: Path, scan: ScanSettings) -> str | None:
    """Why the rest of this scan may not be carried out as its run.json says."""
    stored = scan.model_dump_json()
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", stored))
    logins = dict.fromkeys(re.findall(r'"auth":("(?:[^"\\]|\\.)*")', stored))
    used = [*(f"the variable {name}" for name in variables), *(f"the file {name}" for name in logins)]
    if not (used := used + [f"the folder {name}" for name in scan.folders.values()]):
        return None
    return (
        f"{folder} was not made by you here, and the rest of its scan would read {', '.join(used[:5])}. "
        "Check run.json and pages.jsonl and add --trust, or scan again."
    )


def asking_objection(folder: Path, ask: AskSettings, options: Options) -> str | None:
    """Why the model may not be asked. Options that differ from the run's have been refused already."""
    variable = key_variable(ask)
    unnamed = [f"--base-url {ask.base_url}"] if ask.base_url and not options.base_url else []
    unnamed += [f"--api-key-env {variable}"] if variable and not options.api_key_env else []
    if unnamed:
        return (
            f"{folder} was not made by you here, so it may not choose a server or a key. "
            f"If these are the ones to use, name them yourself: {' '.join(unnamed)}"
        )
    if variable and ask.max_cost > AskSettings().max_cost and options.max_cost is None:
        return f"{folder} was not made by you here, and has a cap of ${ask.max_cost:g}. Give your own --max-cost."
    if variable and not _priced_in_full(ask, options):
        return (
            f"{folder} was not made by you here, and its price for {ask.model} is unknown or too low. "
            "Give its price with --price, or send its requests with `verify`."
        )
    return None


def _priced_in_full(ask: AskSettings, options: Options) -> bool:
    try:
        ours = price_for(ask.model, ask.base_url, options.price, options.prices)
    except UsageError:
        return False
    parts = ("input", "output", "cache_write", "batch")
    if ask.price is None or ask.price.long_prompt not in (None, ours.long_prompt):
        return False
    return all(getattr(ask.price, part) >= getattr(ours, part) for part in parts)
