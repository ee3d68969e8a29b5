"""Values for the shell to complete. Where there is none, the shell offers file names."""

import re
from collections.abc import Callable

from rammendo.model.values import IMPACTS, Classification, Trial


def runs() -> list[str]:
    from rammendo.store.run import stored_manifests

    folders = sorted(str(path.parent) for path in stored_manifests())
    # Some shells evaluate what they are offered.
    return ["latest", *(folder for folder in folders if re.fullmatch(r"[\w./-]+", folder))] if folders else []


def models() -> list[str]:
    from rammendo.ask.controls import CONTROLS
    from rammendo.ask.prices import listed_prices

    return [*listed_prices(), "rules", *CONTROLS]


def efforts() -> list[str]:
    from rammendo.plan.resolve import EFFORTS

    return list(EFFORTS)


def report_formats() -> list[str]:
    from rammendo.report.publish import FORMATS

    return list(FORMATS)


def outcomes() -> list[str]:
    return [*map(str, Classification), *map(str, Trial), "untried"]


def impacts() -> list[str]:
    return list(IMPACTS)


# By field of Options.
OPTION_VALUES: dict[str, Callable[[], list[str]]] = {
    "model": models,
    "effort": efforts,
    "provider": lambda: ["anthropic", "openai"],
    "color_scheme": lambda: ["light", "dark"],
    "ask_about": lambda: ["own", "all"],
}
